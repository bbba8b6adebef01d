"""The mistakes that a file can make in `app.proxy` and `app.allow`."""

from collections.abc import Iterator, Mapping

from greenroom.play.file.mistakes import Problem
from greenroom.play.wiring import PROXIES
from greenroom.twins import installed_twins
from greenroom_core.twin import ApiTwin
from greenroom_relay.guards import matches, split_authority


def proxy_problems(proxy: object, allow: object, env: object) -> Iterator[Problem]:
    if allow and not proxy:
        yield ("allow",), "'allow' lists the hosts that the proxy lets through. Add 'proxy: true', or remove it."
    for name in env if proxy and isinstance(env, Mapping) else ():
        if str(name).lower() in (*PROXIES, "no_proxy"):
            yield ("env", name), f"{name} would lead the app past the proxy. Remove it, and list hosts in 'allow'."
    for index, pattern in enumerate(allow if isinstance(allow, list) else ()):
        if isinstance(pattern, str) and (mistake := _pattern_mistake(pattern)):
            yield ("allow", index), mistake


def _pattern_mistake(pattern: str) -> str | None:
    parts = split_authority(pattern.removeprefix("*."))
    if parts is None:
        return f"{pattern!r} is not a host. Write one as api.example.com, *.example.com or example.com:8443."
    port, sample = parts[1] or 443, f"any.{parts[0]}" if pattern.startswith("*.") else parts[0]
    hosts = [host for twin in installed_twins().values() if isinstance(twin, ApiTwin) for host in twin.hosts]
    if matches(hosts, sample, port) or any(matches([pattern], host.replace("*", "any"), port) for host in hosts):
        return f"{pattern!r} covers a host that a twin answers for. The real vendor is never called: remove it."
    return None
