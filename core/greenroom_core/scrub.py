"""Keeping credentials out of what is recorded."""

import email
import email.policy
import re
from collections.abc import Iterable, Mapping, Sequence
from email.headerregistry import BaseHeader, HeaderRegistry
from functools import lru_cache
from typing import Any

REDACTED = b"[redacted]"


class _Headers(HeaderRegistry):
    """`email` parses a header anew each time it is read, and most mails have the same few. A parsed one is fixed."""

    def __call__(self, name: str, value: Any) -> BaseHeader:
        return _header(name, value) if type(value) is str and len(value) < 200 else super().__call__(name, value)


_header = lru_cache(maxsize=64)(HeaderRegistry())
_POLICY = email.policy.SMTPUTF8.clone(header_factory=_Headers())


class Scrubber:
    """Blanks known secrets, and whatever has the form of a real credential.

    Neither may hold a character that JSON escapes, so scrubbed JSON is still JSON. A search for a literal is far
    quicker than one for a pattern, so a pattern with `marks` is tried only on a text that holds one of them.
    """

    def __init__(
        self,
        patterns: Iterable[str] = (),
        secrets: Iterable[str] = (),
        marks: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._patterns = [
            (mark.encode(), re.compile(pattern.encode()))
            for pattern in patterns
            for mark in (marks or {}).get(pattern) or [""]
        ]
        self._secrets = [secret.encode() for secret in secrets]

    def __call__(self, text: bytes) -> bytes:
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        for mark, pattern in self._patterns:
            if mark in text:
                text = pattern.sub(REDACTED, text)
        return text

    def finds(self, text: str) -> bool:
        encoded = text.encode(errors="replace")
        return self(encoded) != encoded

    def mail(self, content: bytes) -> bytes:
        """A well-formed mail, with its headers and text scrubbed as a reader would see them."""
        message = email.message_from_bytes(content, policy=_POLICY)
        headers = [(name, str(value)) for name, value in message.items() if self.finds(str(value))]
        texts = [part for part in message.walk() if part.get_content_maintype() == "text"]
        texts = [part for part in texts if self.finds(part.get_content())]
        for name, value in headers:
            message.replace_header(name, self(value.encode()).decode())
        for part in texts:
            part.set_content(self(part.get_content().encode()).decode(), subtype=part.get_content_subtype())
        return message.as_bytes() if headers or texts else content
