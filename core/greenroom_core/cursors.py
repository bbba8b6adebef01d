"""A place in a list, as a token that a caller hands back and cannot read."""

import base64
from collections.abc import Sequence
from typing import Any

import orjson


def pack(place: Sequence[str | int]) -> str:
    return base64.urlsafe_b64encode(orjson.dumps(place)).decode().rstrip("=")


def unpack(cursor: str) -> Any:
    """None for what is no cursor. A caller may have made it up, so check the shape of anything else."""
    try:
        return orjson.loads(base64.urlsafe_b64decode(cursor + "=="))
    except ValueError:
        return None
