"""What the indexes hold. Stored terms depend on these functions, so a change to one needs a migration."""

import hashlib
from collections.abc import Mapping
from typing import Any

_LONGEST = 200


def term(text: str) -> str:
    """The text, or for a long one a stand-in that no short one equals. PostgreSQL indexes no more than 2,704 bytes."""
    return text if len(text) <= _LONGEST else text[:_LONGEST] + hashlib.sha256(text.encode()).hexdigest()


def split_record(name: object) -> tuple[str, str] | tuple[None, None]:
    """`service/kind`, and the term of the id, of a record's full name."""
    parts = name.split("/", 2) if isinstance(name, str) else []
    return (f"{parts[0]}/{parts[1]}", term(parts[2])) if len(parts) == 3 else (None, None)


def subject(kind: str, data: Mapping[str, Any]) -> tuple[str | None, str | None, str | None]:
    """An entry's `effect`, `record_kind` and `record_term`."""
    if kind not in ("change", "effect"):
        return None, None, None
    record_kind, record_term = split_record(data.get("record"))
    return data.get("name") if kind == "effect" else None, record_kind, record_term


def is_text(text: str) -> bool:
    """False for a string with a lone surrogate, which is how Python hands over bytes that were not UTF-8."""
    return text.encode(errors="replace").decode() == text
