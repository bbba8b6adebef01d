"""Field types for what people write in files: whole numbers and durations."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

_UNITS = {"ms": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0, "d": 86400.0}
_SPELLINGS = {
    "ms|msecs?|milliseconds?": _UNITS["ms"],
    "s|secs?|seconds?": _UNITS["s"],
    "(?-i:m)|mins?|minutes?": _UNITS["m"],  # M may be months
    "h|hrs?|hours?": _UNITS["h"],
    "d|days?": _UNITS["d"],
    "w|weeks?": 7 * _UNITS["d"],
}
_PART = rf"(?i:(\d{{1,12}}(?:\.\d{{1,9}})?)\s?(?:({')|('.join(_SPELLINGS)}))(?![a-z]))"
_LONGEST = 100 * 365 * _UNITS["d"]


class Model(BaseModel):
    """Input that refuses a key it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _whole(value: object) -> object:
    # pydantic would read 48.00 as 48, which for money is a hundredth of what was meant.
    if isinstance(value, bool | float) or (isinstance(value, str) and not re.fullmatch(r"[+-]?\d+", value.strip())):
        raise ValueError(f"{value} is not a whole number. Money is in minor units: write 4800 for 48.00")
    return value


def parse_duration(value: object) -> float:
    """Seconds in `500ms`, `30s`, `2h`, `20d`, `1h 30m` or `2 weeks`. Raises ValueError."""
    text = str(value).strip()
    if not isinstance(value, str) or not re.fullmatch(rf"(?:{_PART}\s?){{1,5}}", text):
        raise ValueError(f"{text!r} is not a duration. Write a number and ms, s, m, h or d, such as 500ms, 30s or 20d")
    seconds = sum(
        float(number) * size
        for number, *units in re.findall(_PART, text)
        for unit, size in zip(units, _SPELLINGS.values(), strict=True)
        if unit
    )
    if seconds > _LONGEST:
        raise ValueError(f"{text!r} is longer than the limit of 100 years")
    return seconds


def format_duration(seconds: float) -> str:
    """The largest unit that shows `seconds` whole, or else seconds to a tenth."""
    for unit in ("d", "h", "m", "s"):
        if seconds >= _UNITS[unit] and seconds % _UNITS[unit] == 0:
            return f"{seconds / _UNITS[unit]:.0f}{unit}"
    return f"{seconds * 1000:.0f}ms" if seconds < 1 else f"{seconds:.1f}s"


Whole = Annotated[int, BeforeValidator(_whole)]
Duration = Annotated[float, BeforeValidator(parse_duration)]
