"""Whether a text names something, such that `cancel-1` is never found in `cancel-10`."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")

_ALNUM = r"[^\W_]"
_JOINER = r"[-_./@+]"


def _patterns(wanted: str) -> list[re.Pattern[str]]:
    """For a whole token, and then for a part of one that splits no word or number."""
    start = f"(?<!{_ALNUM})" if wanted[0].isalnum() else ""
    end = f"(?!{_ALNUM})" if wanted[-1].isalnum() else ""
    start += r"(?<!\d[.,])" if wanted[0].isdigit() else ""
    end += r"(?![.,]\d)" if wanted[-1].isdigit() else ""
    part = f"{start}{re.escape(wanted)}{end}"
    return [re.compile(f"(?<!{_ALNUM}{_JOINER}){part}(?!{_JOINER}{_ALNUM})"), re.compile(part)]


def mentioning(items: Sequence[Item], wanted: str, text_of: Callable[[Item], str]) -> list[Item]:
    """The items whose text holds `wanted` as a whole token, or failing any such, as part of one."""
    texts = [text_of(item) for item in items]
    for pattern in _patterns(wanted):
        if found := [item for item, text in zip(items, texts, strict=True) if pattern.search(text)]:
            return found
    return []
