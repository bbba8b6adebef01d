"""Keeping web pages away from a listener that outlasts a run: the `Host` allow-list and the `Origin` check."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from ipaddress import ip_address

from aiohttp import hdrs, web

_AUTHORITY = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[0-9a-z_][0-9a-z_.-]*))(?::(?P<port>[0-9]{1,5}))?")


def split_authority(text: str) -> tuple[str, int | None] | None:
    """The host, in lower case, and the port of `host`, `host:port` or an IPv6 address. None for anything else."""
    bare_ipv6 = text.count(":") > 1 and not text.startswith("[")
    parts = _AUTHORITY.fullmatch((f"[{text}]" if bare_ipv6 else text).lower()) if text.isascii() else None
    if parts is None:
        return None
    try:
        host = parts["name"] or ip_address(parts["ipv6"]).compressed
    except ValueError:
        return None
    port = None if parts["port"] is None else int(parts["port"])
    return (host, port) if port is None or 0 < port < 2**16 else None


def matches(patterns: Sequence[str], host: str, port: int) -> bool:
    """A pattern is a host, which may begin with `*.`, and optionally a port."""
    for pattern in patterns:
        name = pattern.removeprefix("*.")
        parts, wild = split_authority(name), name != pattern
        if parts and parts[1] in (None, port) and (host.endswith(f".{parts[0]}") if wild else host == parts[0]):
            return True
    return False


def is_loopback(host: str) -> bool:
    """By its spelling alone. No name is looked up, since the answer could change."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def origin_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host and not host.startswith("[") else f"http://{host}:{port}"


class Hosts:
    """The names that a service answers to: loopback, and those given."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {parts[0] for name in names if (parts := split_authority(name))}
        self._allows = lru_cache(maxsize=16)(self._is_allowed)

    def __contains__(self, host: str) -> bool:
        return host in self._names or is_loopback(host)

    def refusal(self, request: web.BaseRequest) -> str | None:
        """A page can point a name of its own at this machine, or post to it across sites. Both show in the headers."""
        host = request.headers.get(hdrs.HOST, "")
        if not self._allows(host):
            return f"The Host {host[:100]!a} is not allowed. The operator adds it with --allowed-host."
        for origin in request.headers.getall(hdrs.ORIGIN, ()):
            if origin.lower() not in (f"http://{host}".lower(), f"https://{host}".lower()):
                return "A request from a page of another origin is refused."
        return None

    def _is_allowed(self, authority: str) -> bool:
        parts = split_authority(authority)
        return parts is not None and parts[0] in self
