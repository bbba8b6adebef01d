"""Reading `stubs`. Each route that one can match must be a read, and one that its twin lacks."""

from collections.abc import Iterator, Mapping

from greenroom.play.file.mistakes import Mistakes
from greenroom.play.file.validation import validate
from greenroom.play.file.values import Node, describe, leaves, with_numbers
from greenroom.play.file.vendor_routes import VendorRoutes, trigger_of
from greenroom_core.errors import Unsupported
from greenroom_core.twin import Twin
from greenroom_core.wire import Request, Site
from greenroom_core.world import World
from greenroom_relay.faults import OnCall
from greenroom_relay.stubs import Stub

MOST_STUBS = 100


def read_stubs(
    listed: Node, twins: Mapping[str, Twin], seed: dict[str, object] | None, mistakes: Mistakes
) -> tuple[Stub, ...]:
    """The twins are asked in a world of this `seed`, which is None where the file's seeds have mistakes."""
    nodes = mistakes.items(listed, "'stubs'")
    if len(nodes) > MOST_STUBS:
        mistakes.add(listed, f"a file has at most {MOST_STUBS} stubs. Write * for an id, to make one of several")
        return ()
    routes = VendorRoutes(twins)
    world = World(twins, seed) if nodes and seed else None
    stubs: dict[str, Stub] = {}
    for node in nodes:
        stub = _read(node, routes, mistakes)
        if stub is None:
            continue
        if stub.when in stubs:
            mistakes.add(node["when"], f"{describe(stub.when)} already has a stub. Keep one of them")
        elif mistake := routes.fault(stub.when) or (world and next(_unfit(stub, routes, world), None)):
            mistakes.add(node["when"], mistake)
        stubs[stub.when] = stub
    return tuple(stubs.values())


def _read(node: Node, routes: VendorRoutes, mistakes: Mistakes) -> Stub | None:
    written = node.value
    for trail, leaf in leaves(written):
        if isinstance(leaf, str) and "${" in leaf:
            mistakes.add(node.at(trail), "${...} is not filled in within a stub. Write the value itself")
    if isinstance(written, Mapping):
        written = {**written, **({"json": with_numbers(written["json"])} if "json" in written else {})}
        if isinstance(written.get("when"), str):
            written["when"] = routes.respelled(written["when"])
    stub, _, problems = validate(Stub, written, "a stub")
    mistakes.extend(node, problems)
    return stub


def _unfit(stub: Stub, routes: VendorRoutes, world: World) -> Iterator[str]:
    call = trigger_of(stub.when)
    assert isinstance(call, OnCall)
    twin, site = routes.apis[call.service], Site(call.service, "http://127.0.0.1", b"")
    for method, template in routes.matching(call):
        given = [*call.path.strip("/").split("/"), *["*"] * len(template)]
        own = [mine if "{" in part and "*" not in mine else part for part, mine in zip(template, given, strict=False)]
        path = "/" + "/".join("1" if "{" in part else part for part in own)
        method = next(each for each in (method, call.method, "POST") if each != "*")
        request = Request(site, method, path, headers={"authorization": f"Bearer {twin.credentials(site)[0]}"})
        route = f"{method} /{'/'.join(own)}"
        if twin.describe(request).write:
            yield f"{route} is a write, and a stub would hide what it does. Only a read can have one"
            continue
        try:
            twin.handle(request, world.begin(call.service, "app"))
        except Unsupported:
            continue
        yield f"the {call.service} twin serves {route}, so it cannot have a stub. Put what it should answer in the seed"
