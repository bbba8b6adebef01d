"""Keeping credentials out of what is recorded."""

import re
from collections.abc import Iterable

REDACTED = b"[redacted]"


class Scrubber:
    """Blanks known secrets, and whatever has the form of a real credential.

    Neither may hold a character that JSON escapes, so scrubbed JSON is still JSON.
    """

    def __init__(self, patterns: Iterable[str] = (), secrets: Iterable[str] = ()) -> None:
        self._patterns = [re.compile(pattern.encode()) for pattern in patterns]
        self._secrets = [secret.encode() for secret in secrets]

    def __call__(self, text: bytes) -> bytes:
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        for pattern in self._patterns:
            text = pattern.sub(REDACTED, text)
        return text

    def finds(self, text: str) -> bool:
        encoded = text.encode(errors="replace")
        return self(encoded) != encoded
