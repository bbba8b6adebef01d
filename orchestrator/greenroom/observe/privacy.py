"""Keeping e-mail addresses and credentials out of what is stored."""

import hmac
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

import orjson

from greenroom.twins import installed_twins
from greenroom_core.scrub import Scrubber
from greenroom_core.twin import ApiTwin

_DOMAIN = "@pseudonym.invalid"
_ADDRESS = re.compile(r"\w[\w.+%'-]{0,63}(?:@|%40)(?:[\w-]{1,63}\.){1,8}[^\W\d_][\w-]{1,62}")
_MAILTO = "mailto:"


class Privacy:
    """An address becomes a pseudonym, the same in every service, so that it still joins one customer's records."""

    def __init__(self, salt: str | None, secrets: Iterable[str] = ()) -> None:
        """Without a `salt`, addresses are kept."""
        self._salt = salt
        patterns = (twin.secret_pattern for twin in installed_twins().values() if isinstance(twin, ApiTwin))
        self._scrub = Scrubber(filter(None, patterns), (secret for secret in secrets if len(secret) >= 16))

    def __call__(self, value: Any) -> Any:
        """Any JSON, as it may be stored."""
        encoded = self._scrub(orjson.dumps(value))
        value = orjson.loads(encoded)
        return self._masked(value) if self._salt is not None and (b"@" in encoded or b"%40" in encoded) else value

    def _masked(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {self._masked(key): self._masked(child, key) for key, child in value.items()}
        if isinstance(value, list):
            return [self._masked(child) for child in value]
        if not isinstance(value, str) or not ("@" in value or "%40" in value):
            return value
        if value.startswith(_MAILTO):
            return _MAILTO + self._pseudonym(value.removeprefix(_MAILTO))
        if name in ("email", "email_address"):  # whatever its form
            return self._pseudonym(value)
        return _ADDRESS.sub(lambda found: self._pseudonym(found[0] if "@" in found[0] else unquote(found[0])), value)

    def _pseudonym(self, address: str) -> str:
        if address.endswith(_DOMAIN):
            return address
        digest = hmac.digest(str(self._salt).encode(), address.strip().casefold().encode(), "sha256")
        return digest.hex()[:20] + _DOMAIN
