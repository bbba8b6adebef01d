"""From the ways in which a step may be written to its long form."""

from collections.abc import Mapping
from dataclasses import dataclass

from greenroom.play.file.mistakes import Mistakes, unknown
from greenroom.play.file.step_rules import METHODS
from greenroom.play.file.steps import STEPS
from greenroom.play.file.validation import fields_of
from greenroom.play.file.values import Map, Node, Place, describe, is_scalar
from greenroom_core.errors import nearest

_EXAMPLES = {
    "http": "{get: /path}",
    "call": "{service: stripe, post: /v1/refunds}",
    "ticket": "{from: ana@example.com, body: Hello}",
    "reply": "{from: ana@example.com, body: Hello}",
    "click": "{user: maria, button: Approve}",
    "email": "{from: ana@example.com, subject: Please cancel, body: Hello}",
    "say": "{user: maria, channel: support, text: Hello}",
    "command": "{user: maria, command: /refund, text: ch_1}",
    "submit": "{user: maria, values: {Amount: 12}}",
    "wait": "{checkpoint: done}, or {quiet: 1s}",
    "fault": "{when: effect refund.issued, do: lose_reply}",
    "kill": "{process: worker}",
    "exec": "{command: ./report, save: report}",
    "start": "{command: ./app}",
    "restart": "{command: ./app}",
}


@dataclass(frozen=True)
class WrittenStep:
    """`fields` is a mapping. A step that is not `sound` has been reported, and is kept only for its `save`."""

    do: str
    number: str
    place: Place
    fields: Node
    children: tuple["WrittenStep", ...] = ()
    sound: bool = True


def read_steps(node: Node, what: str, prefix: str, mistakes: Mistakes) -> tuple[WrittenStep, ...]:
    items = mistakes.items(node, what)
    return tuple(_read_step(item, f"{prefix}{number}", mistakes) for number, item in enumerate(items, 1))


def _read_step(node: Node, number: str, mistakes: Mistakes) -> WrittenStep:
    do = _name(node, mistakes)
    if do is None:
        return WrittenStep("", number, node.place, _salvage(node), sound=False)
    own = node[do]
    beside = [key for key in node.value if key != do] if isinstance(node.value, Mapping) else []
    for key in beside:
        mistakes.add(node[key], _beside(do, key))
    fields = _long_form(do, own, mistakes)
    if fields is None or beside:
        return WrittenStep(do, number, node.place, _salvage(node), sound=False)
    if do != "together":
        return WrittenStep(do, number, node.place, fields)
    children = read_steps(fields["steps"], "'together'", f"{number}.", mistakes)
    if not fields["steps"].value:
        mistakes.add(own, "'together' has no steps. List them under it, indented")
    for child in children:
        if child.do == "together":
            mistakes.add(child.place, "a 'together' cannot hold another. List all their steps in one")
    return WrittenStep(do, number, node.place, fields.without("steps"), children)


def _name(node: Node, mistakes: Mistakes) -> str | None:
    if not node.value or not isinstance(node.value, str | Mapping):
        mistakes.add(node, f"a step is {describe(node.value or None)}. Write '- NAME' or '- NAME: {{fields}}'")
        return None
    keys = [node.value] if isinstance(node.value, str) else list(node.value)
    if named := [key for key in keys if key in STEPS]:
        # `command` and `ticket` are also fields of other steps.
        return str(next((key for key in named if key not in ("command", "ticket")), named[0]))
    if keys[0] in METHODS:
        mistakes.add(node, f"{keys[0]!r} is a field of the step 'http'. Write 'http: {{{keys[0]}: /path}}'")
    elif isinstance(node.value, str) and (first := node.value.replace(":", " ").split()[:1]) and first[0] in STEPS:
        mistakes.add(node, f"{describe(node.value)} is not a step. Put a colon and a space after {first[0]!r}")
    else:
        slip = next((key for key in keys if nearest(key[:200], STEPS)), keys[0])
        mistakes.add(node[slip], unknown("step", slip, STEPS))
    return None


def _beside(do: str, key: str) -> str:
    fields = fields_of(STEPS[do])
    if key in fields or (do, key) == ("together", "steps"):
        bare = f"{STEPS[do].shorthand}: ..., " if STEPS[do].shorthand not in (None, key) else ""
        return f"{key!r} stands beside {do!r}, and belongs inside it. Indent it, or write '{do}: {{{bare}{key}: ...}}'"
    if key in STEPS:
        return f"{do!r} and {key!r} are two steps in one item. Start each with '- '"
    return f"{unknown('key', key, fields)} A step's fields go inside {do!r}, not beside it"


def _long_form(do: str, own: Node, mistakes: Mistakes) -> Node | None:
    if isinstance(own.value, Mapping):
        return own
    fields, shorthand = Map(), STEPS[do].shorthand
    if own.value is None:
        return Node(fields, own.place)
    if shorthand is not None and (is_scalar(own.value) or do == "together"):
        fields[shorthand] = own.value
        return Node(fields, own.place)
    example = f" Write, for example, {_EXAMPLES[do]}" if do in _EXAMPLES else ""
    mistakes.add(own, f"{do!r} takes a mapping of fields, not {describe(own.value)}.{example}")
    return None


def _salvage(node: Node) -> Node:
    """What a mistaken step meant to save or mark, so that each use of the name is not reported as well."""
    fields = Map()
    for value in [node.value, *node.value.values()] if isinstance(node.value, Mapping) else ():
        if isinstance(value, Mapping):
            fields.update((name, value[name]) for name in ("save", "name") if name in value)
    if is_scalar(node["mark"].value):
        fields["name"] = node["mark"].value
    return Node(fields, node.place)
