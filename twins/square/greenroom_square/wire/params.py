"""Models of what callers send. One model serves a route and a seed: on the wire it is as lenient as Square is."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from fractions import Fraction
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, ValidationInfo, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from greenroom_core.clock import from_iso
from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.values import Model, Whole
from greenroom_square.dates import zone
from greenroom_square.wire.errors import SquareError, dotted, missing_parameter

MAX_AMOUNT = 10**12

_LAST_MOMENT = from_iso("9999-01-01")
_WIRE = "wire"
_CODES = {
    "string_too_short": "VALUE_TOO_SHORT",
    "string_too_long": "VALUE_TOO_LONG",
    "string_pattern_mismatch": "INVALID_VALUE",
    "greater_than_equal": "VALUE_TOO_LOW",
    "less_than_equal": "VALUE_TOO_HIGH",
    "literal_error": "INVALID_ENUM_VALUE",
    "string_type": "EXPECTED_STRING",
    "bool_type": "EXPECTED_BOOLEAN",
    "bool_parsing": "EXPECTED_BOOLEAN",
    "int_type": "EXPECTED_INTEGER",
    "int_parsing": "EXPECTED_INTEGER",
    "value_error": "EXPECTED_INTEGER",  # from `Whole`; the validators here raise Square's codes instead
    "list_type": "EXPECTED_ARRAY",
    "too_short": "ARRAY_LENGTH_TOO_SHORT",
    "too_long": "ARRAY_LENGTH_TOO_LONG",
    "dict_type": "EXPECTED_OBJECT",
    "model_type": "EXPECTED_OBJECT",
}


class Params(Model):
    @model_validator(mode="before")
    @classmethod
    def _as_square_reads(cls, data: object, info: ValidationInfo) -> object:
        """Square passes over unknown and read-only fields, and takes null for absent where null cannot clear."""
        if info.context != _WIRE or not isinstance(data, dict):
            return data
        fields = cls.model_fields
        return {
            name: value
            for name, value in data.items()
            if name in fields and (value is not None or fields[name].default is None)
        }

    def given(self, *names: str) -> Record:
        """The fields that have a value, or those of them that are named, as they stand in a record."""
        return self.model_dump(include=set(names) or None, exclude_none=True)


P = TypeVar("P", bound=Params)


def parse(model: type[P], data: Mapping[str, Any], *, route: str, from_query: bool = False) -> P:
    try:
        return model.model_validate(data, strict=not from_query, context=_WIRE)
    except ValidationError as error:
        problems = error.errors()
    for problem in problems:
        if problem["type"] == "unsupported":
            raise Unsupported(f"the parameter {dotted(problem['loc'])} of {route}")
    raise _refusal(problems[0])


def _refusal(problem: ErrorDetails) -> SquareError:
    kind, field = problem["type"], problem["loc"]
    if kind == "missing":
        return missing_parameter(*field)
    if kind == "string_too_short" and problem["input"] == "":
        return SquareError("VALUE_EMPTY", "Field must not be blank.", *field)
    code = kind if kind.isupper() else _CODES.get(kind, "INVALID_VALUE")
    return SquareError(
        code, "Expected an integer value." if code == "EXPECTED_INTEGER" else f"{problem['msg']}.", *field
    )


def _lacking(value: object) -> None:
    if value not in (None, [], {}):
        raise PydanticCustomError("unsupported", "The square twin does not support this parameter")


def _currency(code: str, info: ValidationInfo) -> str:
    code = code if info.context == _WIRE else code.upper()  # rehearsal files write currencies in lower case
    if not re.fullmatch("[A-Z]{3}", code):
        raise PydanticCustomError("INVALID_ENUM_VALUE", "Expected a currency code such as USD")
    return code


def _moment(text: object) -> float | None:
    try:
        return min(max(from_iso(text), 0), _LAST_MOMENT)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise PydanticCustomError("INVALID_TIME", "Expected a time in RFC 3339 format") from None


def _day(text: str) -> str:
    with suppress(ValueError):
        if date.fromisoformat(text).isoformat() == text and "1970" < text < "9001":
            return text
    raise PydanticCustomError("INVALID_DATE", "Expected a date as YYYY-MM-DD, from the year 1970 to 9000")


def _zone(name: str) -> str:
    with suppress(KeyError, ValueError, OSError):
        if re.fullmatch(r"[A-Z][A-Za-z0-9_+-]{1,20}(/[A-Za-z0-9_+-]{1,20}){0,2}", name) and zone(name):
            return name
    raise PydanticCustomError("INVALID_VALUE", "Expected an IANA time zone such as America/New_York")


def _percentage(text: str) -> str:
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,6})?", text) or Fraction(text) > 100:
        raise PydanticCustomError("INVALID_VALUE", "Expected a percentage from 0 to 100, such as 7.5")
    return text


Lacking = Annotated[None, BeforeValidator(_lacking)]
"""A nested parameter of Square's that gets a 501. At the top level the catalog does this for any undeclared one."""

Currency = Annotated[str, AfterValidator(_currency)]
Country = Annotated[str, Field(pattern="^[A-Z]{2}$")]
Moment = Annotated[float, BeforeValidator(_moment)]
Id = Annotated[str, Field(min_length=1, max_length=255)]
Day = Annotated[str, AfterValidator(_day)]
Zone = Annotated[str, AfterValidator(_zone)]
Percentage = Annotated[str, AfterValidator(_percentage)]
Version = Annotated[Whole, Field(ge=0, le=2**63 - 1)]
SortOrder = Literal["ASC", "DESC"]


class Money(Params):
    amount: Whole = Field(ge=0, le=MAX_AMOUNT)
    currency: Currency


class PositiveMoney(Money):
    amount: Whole = Field(ge=1, le=MAX_AMOUNT)


class TimeRange(Params):
    start_at: Moment | None = None
    end_at: Moment | None = None


class Address(Params):
    address_line_1: str | None = None
    address_line_2: str | None = None
    address_line_3: str | None = None
    locality: str | None = None
    sublocality: str | None = None
    sublocality_2: str | None = None
    sublocality_3: str | None = None
    administrative_district_level_1: str | None = None
    administrative_district_level_2: str | None = None
    administrative_district_level_3: str | None = None
    postal_code: str | None = None
    country: Country | None = None
    first_name: str | None = None
    last_name: str | None = None
