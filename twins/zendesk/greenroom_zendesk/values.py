"""Field types that the parameters of several resources share."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from greenroom_core.clock import from_iso, to_iso
from greenroom_core.values import Model, Whole

# Nothing that could end, add to or be decoded within a mail header.
_ADDRESS = re.compile(r'(?!.*=\?)[^\s@<>()\[\],;:"\\]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){1,8}')


class Params(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    def sent(self, *names: str) -> dict[str, Any]:
        """Those of these parameters that were sent, null or not."""
        return {name: getattr(self, name) for name in names if name in self.model_fields_set}

    def given(self, *names: str) -> dict[str, Any]:
        """Those of these parameters that were sent and are not null."""
        return {name: value for name, value in self.sent(*names).items() if value is not None}


def is_address(text: str) -> bool:
    return text.isprintable() and _ADDRESS.fullmatch(text) is not None


def clean_tags(tags: Iterable[str]) -> list[str]:
    """Tags as Zendesk keeps them: in lower case, split at spaces and commas, each once, in order."""
    return sorted({word for tag in tags for word in tag.lower().replace(",", " ").split()})


def blank_as_none(value: object) -> object:
    return None if value == "" else value


def _moment(text: str) -> str:
    try:
        return to_iso(from_iso(text))
    except (ValueError, OverflowError):
        raise ValueError("it must be a time such as 2026-12-25T10:00:00Z") from None


Id = Annotated[Whole, Field(ge=1, lt=2**53)]
Position = Annotated[Whole, Field(ge=0, lt=2**31)]
OptionalId = Annotated[Id | None, BeforeValidator(blank_as_none)]
OptionalText = Annotated[str | None, BeforeValidator(blank_as_none)]
Moment = Annotated[str, AfterValidator(_moment)]
Tags = Annotated[
    list[str], BeforeValidator(lambda tags: [tags] if isinstance(tags, str) else tags), AfterValidator(clean_tags)
]
