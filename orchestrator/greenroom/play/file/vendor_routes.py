"""Holding the routes that faults and `call` steps name against the vendors' own."""

from collections.abc import Mapping
from difflib import get_close_matches

from greenroom.play.file.mistakes import unknown
from greenroom.play.file.values import describe
from greenroom_core.twin import ApiTwin, Twin
from greenroom_core.wire import Request, Site
from greenroom_relay.faults import OnCall
from greenroom_relay.faults.spec import OnWebhook, Trigger, parse_when

_STAR = "0wildcard0"
"""Stands in for a * while a twin spells a path, since it might percent-encode one."""


class VendorRoutes:
    """Each look-up gives a mistake, or None."""

    def __init__(self, twins: Mapping[str, Twin]) -> None:
        self.apis = {service: twin for service, twin in twins.items() if isinstance(twin, ApiTwin)}
        self._routes: dict[str, list[tuple[str, list[str]]]] = {}

    def service(self, name: str) -> str | None:
        return None if name in self.apis else unknown("service", name, self.apis)

    def spelling(self, service: str, path: str) -> str:
        """The path as the trace shows it, which is what a fault is matched against."""
        request = Request(Site(service, "http://127.0.0.1", b""), "GET", path.replace("*", _STAR))
        return self.apis[service].describe(request).path.replace(_STAR, "*") if path.startswith("/") else path

    def matching(self, call: OnCall) -> list[tuple[str, list[str]]]:
        """The method and the segments of each route that the call can match."""
        wanted = call.path.strip("/").split("/")
        on_path = (route for route in self._of(call.service) if _can_match(wanted, route[1]))
        return [
            (method, template) for method, template in on_path if method == call.method or "*" in (method, call.method)
        ]

    def route(self, call: OnCall) -> str | None:
        """The path is in the twin's spelling."""
        routes, wanted = self._of(call.service), call.path.strip("/").split("/")
        methods = {method for method, template in routes if _can_match(wanted, template)}
        if call.method in methods or (methods and "*" in {call.method, *methods}):
            return None
        lacks = f"{call.service} has no route {describe(f'{call.method} {call.path}')}."
        if methods:
            return f"{lacks} That path takes {', '.join(sorted(methods))}."
        shapes = {"/" + "/".join("*" if part.startswith("{") else part for part in template) for _, template in routes}
        near = get_close_matches(call.path[:200], shapes, 1, 0.5)
        return f"{lacks} Did you mean {near[0]!r}?" if near else f"{lacks} Check the path in the vendor's reference."

    def respelled(self, when: str) -> str:
        """A fault's `when` in the spelling that calls will match."""
        match when.split():
            case [service, method, path] if service.lower() in self.apis and "?" not in path:
                return f"{service} {method} {self.spelling(service.lower(), path)}"
        return when

    def fault(self, when: str) -> str | None:
        """`when` may hold `${...}` for what is not known yet. Its syntax is for `FaultSpec` to refuse."""
        call = trigger_of(when)
        if not isinstance(call, OnCall | OnWebhook) or "${" in call.service:
            return None
        if isinstance(call, OnWebhook):
            return self.service(call.service) or self._webhook(call)
        if any(part.startswith(("{", ":")) for part in call.path.split("/")):
            return f"{describe(call.path)} would match only those very characters. Write * for any one segment."
        return self.service(call.service) or self.call(call.service, call.method, call.path)

    def call(self, service: str, method: str, target: str) -> str | None:
        """`target` may hold a query, and `${...}` for what is not known yet."""
        if not target.startswith(("/", "**")):
            return None
        path = "/".join("*" if "${" in part else part for part in target.partition("?")[0].split("/"))
        return self.route(OnCall(service, method, self.spelling(service, path)))

    def _of(self, service: str) -> list[tuple[str, list[str]]]:
        if service not in self._routes:
            paths = self.apis[service].paths()
            self._routes[service] = [(method, template.strip("/").split("/")) for method, template in paths]
        return self._routes[service]

    def _webhook(self, wanted: OnWebhook) -> str | None:
        types = self.apis[wanted.service].webhook_types
        if not types or "${" in wanted.type or any(wanted.matches(wanted.service, type) for type in types):
            return None
        return unknown(f"type of {wanted.service} webhook", wanted.type, types)


def trigger_of(when: str) -> Trigger | None:
    try:
        return parse_when(when)
    except ValueError:
        return None


def _can_match(wanted: list[str], template: list[str]) -> bool:
    if wanted[-1] == "**":
        wanted, template = wanted[:-1], template[: len(wanted) - 1]
    return len(wanted) == len(template) and all(
        part in ("*", theirs) or theirs.startswith("{") for part, theirs in zip(wanted, template, strict=True)
    )
