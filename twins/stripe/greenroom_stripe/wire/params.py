"""The types of parameters. One model reads both a request's form and a seed's item."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from greenroom_core.records import Record
from greenroom_core.values import Model, Whole
from greenroom_stripe.money import CURRENCIES
from greenroom_stripe.objects import merged_metadata
from greenroom_stripe.wire.form import as_list, is_list

T = TypeVar("T")
_CLEARABLE = object()
_SCALARS = frozenset([str, int, bool, type(None)])
_LOCALES = """
auto bg cs da de el en en-GB es es-419 et fi fil fr fr-CA hr hu id it ja ko lt lv ms mt nb nl pl pt pt-BR ro ru sk sl
sv th tr vi zh zh-HK zh-TW
"""


def _refusal(message: str, type: str = "refused") -> PydanticCustomError:
    return PydanticCustomError(type, "{message}", {"message": message})


def _boolean(value: object) -> object:
    if str(value).lower() not in ("true", "false"):
        raise _refusal(f"Invalid boolean: {value}")
    return value


def _currency(value: str) -> str:
    if value.lower() not in CURRENCIES:
        raise _refusal(
            f"Invalid currency: {value}. Stripe currently supports these currencies: {', '.join(CURRENCIES)}"
        )
    return value.lower()


def _email(value: str) -> str:
    if len(value) > 512 or not re.fullmatch(r"[^@\s]+@[^@\s]+", value.strip()):
        raise _refusal(f"Invalid email address: {value}", "email_invalid")
    return value


def _metadata_text(value: object) -> object:
    return str(value).lower() if isinstance(value, int) else value


def _metadata(sent: dict[str, str]) -> dict[str, str]:
    for key, value in sent.items():
        if len(key) > 40 or "[" in key or "]" in key:
            raise _refusal(f"Metadata keys can have up to 40 characters and no square brackets. Invalid key: {key}")
        if len(value) > 500:
            raise _refusal(
                "Metadata values can have up to 500 characters, but you passed in a value that is "
                f"{len(value)} characters. Invalid value: {value}"
            )
    return sent


def _id(value: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,254}", value, re.ASCII) or value == "search":
        raise _refusal(f"Invalid id: {value}. An id has up to 255 letters, digits, dots, hyphens and underscores")
    return value


def _whole_decimal(value: object) -> object:
    if isinstance(value, str) and (match := re.fullmatch(r"(-?[0-9]+)\.([0-9]+)", value)):
        if match[2].strip("0"):
            raise _refusal("the Stripe twin does not support fractions of a minor unit", "unsupported")
        return match[1]
    return value


def language(*more: str) -> AfterValidator:
    """A language of Stripe's hosted pages."""

    def check(value: str) -> str:
        if value not in (*_LOCALES.split(), *more):
            raise _refusal(f"Invalid locale: {value}")
        return value

    return AfterValidator(check)


def only(*served: object) -> AfterValidator:
    """Marks a parameter of which the twin serves only these values. Stripe's others get a 501."""

    def check(value: object) -> object:
        if value not in served:
            raise _refusal(f"the Stripe twin does not support the value {value}", "unsupported")
        return value

    return AfterValidator(check)


Clearable = Annotated[T | None, _CLEARABLE]
"""A parameter that an empty value unsets."""
Listed = BeforeValidator(lambda value: as_list(value) if is_list(value) else value)
Many = Annotated[list[T], Listed]
Bool = Annotated[bool, BeforeValidator(_boolean)]
Int = Annotated[Whole, Field(ge=-999_999_999_999, le=999_999_999_999)]
Natural = Annotated[Whole, Field(ge=0, le=999_999_999_999)]
Positive = Annotated[Whole, Field(ge=1, le=999_999_999_999)]
Quantity = Annotated[Whole, Field(ge=0, le=999_999_999)]
WholeDecimal = Annotated[Int, BeforeValidator(_whole_decimal)]
Days = Annotated[Whole, Field(ge=0, le=730)]
Moment = Annotated[Whole, Field(ge=0, le=9_999_999_999)]
Text = Annotated[str, Field(max_length=5000)]
Id = Annotated[str, AfterValidator(_id)]
Currency = Annotated[str, AfterValidator(_currency)]
Email = Annotated[str, AfterValidator(_email)]
Metadata = Annotated[dict[str, Annotated[str, BeforeValidator(_metadata_text)]], AfterValidator(_metadata)]


class Params(Model):
    """The parameters that the twin serves. The catalog says which of any others are Stripe's."""

    @field_validator("*", mode="before")
    @classmethod
    def _empty_unsets(cls, value: object, info: ValidationInfo) -> object:
        if value != "":
            return value
        if _CLEARABLE not in cls.model_fields[info.field_name or ""].metadata:
            raise _refusal("it cannot be empty", "empty")
        return None

    def sent(self, name: str) -> bool:
        return name in self.model_fields_set

    def given(self, names: str) -> Record:
        """Those of the named parameters that were sent."""
        sent = self.model_fields_set.intersection(names.split())
        given = {name: value for name, value in self.__dict__.items() if name in sent}
        return given if _SCALARS.issuperset(map(type, given.values())) else self.model_dump(include=sent)

    def relayed(self, names: str) -> Record:
        """As `given`, but as input for another model: nested parameters keep which of theirs were sent."""
        return {name: getattr(self, name) for name in self.model_fields_set.intersection(names.split())}


class WithMetadata(Params):
    metadata: Clearable[Metadata] = Field(default_factory=dict)

    def metadata_over(self, record: Mapping[str, Any] | None = None) -> dict[str, str]:
        """The metadata of `record`, or of a new one, after this request."""
        return merged_metadata(record["metadata"] if record else None, self.metadata)


class Address(Params):
    city: Clearable[Text] = None
    country: Clearable[Text] = None
    line1: Clearable[Text] = None
    line2: Clearable[Text] = None
    postal_code: Clearable[Text] = None
    state: Clearable[Text] = None


CardOnly = Many[Annotated[str, only("card")]]


class NoTax(Params):
    enabled: Annotated[Bool, only(False)]
