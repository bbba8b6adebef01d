"""Decoding JSON that came from outside."""

from typing import Any

import orjson

MAX_DEPTH = 64


def decode_json(body: bytes | str) -> Any:
    """Decode JSON that a trace can hold. Raises ValueError, with the cause."""
    value = orjson.loads(body.removeprefix(b"\xef\xbb\xbf") if isinstance(body, bytes) else body)
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [
            child
            for item in level
            if isinstance(item, dict | list)
            for child in (item.values() if isinstance(item, dict) else item)
        ]
        if not level:
            return value
    raise ValueError(f"nested deeper than the limit of {MAX_DEPTH} levels")


def json_or_text(body: bytes) -> Any:
    """A body as a trace shows it: decoded if it is JSON, else as text, and None if it is empty."""
    try:
        return decode_json(body) if body else None
    except ValueError:
        return body.decode(errors="replace")
