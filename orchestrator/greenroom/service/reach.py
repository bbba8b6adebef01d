"""The guard on what the service sends: where webhooks and `http` steps may go."""

import re
from collections.abc import Collection, Iterable

from yarl import URL

from greenroom.errors import InputError
from greenroom_relay.guards import Hosts, is_loopback, split_authority

LONGEST_URL = 2000
# Only what every parser reads alike: no login, fragment, backslash, space or letter beyond ASCII.
_PLAIN_URL = re.compile(r"https?://(?P<authority>(\[[^/?\]]*\]|[^/?:]*)(:[0-9]+)?)([/?][!\"$-\[\]-~]*)?")


class Reach:
    """Loopback is always allowed. Each of `hosts` is a name or an address, for any port or with `:port` for one."""

    def __init__(self, hosts: Iterable[str], own: Hosts, control_port: int, relay_ports: Collection[int]) -> None:
        self._own = own
        self._control_port = control_port
        self._relay_ports = relay_ports
        self._allowed: set[tuple[str, int | None]] = set()
        for host in hosts:
            if (allowed := split_authority(host)) is None:
                raise InputError(f"--webhook-host: {host!r} is not a host. Write a name, such as app or app:3000.")
            self._allowed.add(allowed)

    def mistake(self, url: str) -> str | None:
        """Why nothing may be sent to a URL that someone wrote, if that is so."""
        plain = _PLAIN_URL.fullmatch(url) if len(url) <= LONGEST_URL else None
        authority = split_authority(plain["authority"]) if plain else None
        if authority is None:
            return (
                f"it is not a plain http or https URL of at most {LONGEST_URL:,} characters, with no login and no #. "
                "Write it as http://127.0.0.1:3000/path."
            )
        host, port = authority
        return self._forbidden(host, port or (443 if url.startswith("https") else 80))

    def allows(self, url: URL) -> bool:
        """Asked again as each request leaves, since a run may have been opened under a wider list."""
        return url.scheme in ("http", "https") and self._forbidden((url.raw_host or "").lower(), url.port or 0) is None

    def _forbidden(self, host: str, port: int) -> str | None:
        # Any name may lead back here, so the control port is barred on them all.
        if port == self._control_port or (port in self._relay_ports and host in self._own):
            return f"port {port} is Greenroom's own. Give the app's."
        if is_loopback(host) or not self._allowed.isdisjoint([(host, None), (host, port)]):
            return None
        return f"{host}:{port} is not on the allow-list. The operator adds it with --webhook-host."
