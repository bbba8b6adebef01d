"""Which world a call to a vendor enters, by its credential and its path."""

import re
from dataclasses import dataclass

from greenroom_core.twin import ApiTwin
from greenroom_core.wire import Request, is_minted
from greenroom_relay.directory import Directory, Door
from greenroom_relay.guards import matches, split_authority
from greenroom_relay.tenant import Closed, Tenant, Unavailable


@dataclass(frozen=True)
class Barred:
    """The call gets the vendor's auth error. `witness` is the world that records it, where it is known to be its."""

    service: str
    reason: str
    witness: Tenant | None = None


def find_door(directory: Directory, request: Request) -> Door | Barred | None:
    """None for a path that is no vendor's."""
    door = _minted_door(directory, request)
    if door is not None and door.tenant.apis[door.service].knows(request.method, request.path):
        return door
    owner = owner_of(directory, request)
    if owner is None and door is None:
        return _door_by_host(directory, request)
    # A minted credential opens its own service, but not a route that is plainly another vendor's.
    if owner is None or (door is not None and not directory.apis[owner].knows(request.method, request.path)):
        return door
    twin = directory.apis[owner]
    presented = twin.presented(request)
    reason = "a credential that this run did not mint" if presented else "no credential"
    if not directory.shared:
        if directory.default is None:
            raise Closed
        return Barred(owner, reason, directory.default)
    if (holder := door or directory.credentials.get(presented or "")) is not None:
        return Barred(owner, "a credential for another service", holder.tenant)
    # One that looks minted is some other world's. Not even its refusal may show in the default one.
    if not presented or is_minted(presented) or any(_is_live(each, presented) for each in directory.apis.values()):
        return Barred(owner, reason)
    if directory.default is None:
        raise Unavailable
    return Door(directory.default, owner)


def owner_of(directory: Directory, request: Request) -> str | None:
    """The service whose path this is: one that has the very route, or else the one with the longest prefix."""
    claims = [
        (twin.knows(request.method, request.path), len(prefix), service)
        for service, twin in directory.apis.items()
        for prefix in twin.prefixes
        if request.path.startswith(prefix)
    ]
    return max(claims)[2] if claims else None


def _door_by_host(directory: Directory, request: Request) -> Door | None:
    """Under the proxy, the host tells whose call it is, also at a path that the twin has never heard of."""
    host, _ = split_authority(request.headers.get("host", "")) or ("", None)
    if directory.shared or directory.default is None:
        return None
    owners = (service for service, twin in directory.apis.items() if matches(twin.hosts, host.rstrip("."), 443))
    return next((Door(directory.default, service) for service in owners), None)


def _minted_door(directory: Directory, request: Request) -> Door | None:
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    door = directory.credentials.get(bearer)
    if door is not None and directory.apis[door.service].presented(request) == bearer:
        return door
    for service, twin in directory.apis.items():
        door = directory.credentials.get(twin.presented(request) or "")
        if door is not None and door.service == service:
            return door
    return None


def _is_live(twin: ApiTwin, credential: str) -> bool:
    pattern = twin.live_pattern or twin.secret_pattern
    return pattern is not None and re.search(pattern, credential) is not None
