"""A twin under examination, with what it supplies."""

from collections.abc import Sequence
from functools import cached_property

from greenroom.errors import InputError
from greenroom.twins import installed_twins
from greenroom_core.errors import did_you_mean
from greenroom_core.fidelity import Ask, Fidelity
from greenroom_core.routes import RouteTable
from greenroom_core.twin import ApiTwin
from greenroom_core.wire import Request, Site


class Subject:
    def __init__(self, twin: ApiTwin, vendor: Fidelity) -> None:
        self.service = twin.service
        self.twin = twin
        self.vendor = vendor

    def route(self, ask: Ask) -> str:
        """`POST /v1/refunds/{id}`, with every variable written as `{id}`. A path that the vendor lacks is kept."""
        path = self.twin.describe(Request(Site(self.service, "", b""), ask.method, ask.path)).path
        if found := self._routes.match(ask.method, path):
            path = "/".join("{id}" if part.startswith("{") else part for part in found[0].template.split("/"))
        return f"{ask.method} {path}"

    @cached_property
    def _routes(self) -> RouteTable[None]:
        return RouteTable({f"{method} {template}": () for method, template in self.twin.paths()})


def subjects() -> dict[str, Subject]:
    """The installed twins that supply probes."""
    return {twin.service: Subject(twin, vendor) for twin in _apis() if (vendor := twin.fidelity()) is not None}


def subject_named(service: str) -> Subject:
    found = subjects()
    if service not in found:
        hint = "" if service in installed_twins() else did_you_mean(service, found)
        raise InputError(f"There are no probes for {service!r}.{hint} These have them: {', '.join(found) or 'none'}.")
    return found[service]


def owners(routes: Sequence[tuple[str, str]]) -> list[str]:
    """The services whose vendors have the most of these methods and paths; none if no vendor has any."""
    known = {twin.service: sum(twin.knows(*route) for route in routes) for twin in _apis()}
    return [service for service, number in known.items() if number and number == max(known.values())]


def _apis() -> list[ApiTwin]:
    return [twin for twin in installed_twins().values() if isinstance(twin, ApiTwin)]
