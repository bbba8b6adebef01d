"""What a user declares for a comparison, in the file's `compare` section, on the command line or in a request."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from greenroom.judge.business import COUNTED, STATES, Value
from greenroom_core.errors import did_you_mean
from greenroom_core.values import Model

MAX_AGE = 15 * 60.0
REPORTED = "checkpoint"
"""`checkpoint.NAME` is the fact that the app reported a checkpoint which the scenario lacks."""

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


def spelled(value: Value) -> str:
    return "none" if value is None else str(value)


def _a_fact(fact: str) -> str:
    service, _, name = fact.partition(".")
    known = [*COUNTED.values(), *STATES]
    if not name or (service != REPORTED and name not in known):
        hint = did_you_mean(fact[:200], [f"{service}.{each}" for each in known])
        raise ValueError(f"{fact!r} is not a fact.{hint or ' Write it as compare shows it, such as stripe.refunds'}")
    return fact


Written = Annotated[Text, BeforeValidator(lambda value: spelled(value) if isinstance(value, int | None) else value)]


class Acceptance(Model):
    """A known change of policy: where the rehearsal has one value of a fact, production may have this other one."""

    fact: Annotated[Text, AfterValidator(_a_fact)]
    rehearsal: Written
    production: Written
    reason: Text
    scenario: Text | None = Field(None, description="Only against this scenario.")
    version: Text | None = Field(None, description="Only for cases of this workflow version.")

    @model_validator(mode="after")
    def _is_a_change(self) -> Self:
        if self.rehearsal == self.production:
            raise ValueError("'rehearsal' and 'production' are equal, so there is nothing to accept")
        return self

    def holds_for(self, scenario: str, versions: Collection[str | None]) -> bool:
        return self.scenario in (None, scenario) and (self.version is None or set(versions) - {None} == {self.version})


class Declared(Model):
    comparable: list[Text] | list[list[Text]] = []
    """Workflow versions that may be compared with each other, or several such lists."""
    accept: list[Acceptance] = []

    @property
    def groups(self) -> list[frozenset[str]]:
        alone = frozenset(item for item in self.comparable if isinstance(item, str))
        return [alone, *(frozenset(item) for item in self.comparable if isinstance(item, list))]


@dataclass(frozen=True)
class Terms:
    """`versions` are declared comparable with the receipt's, whichever that is."""

    declared: Declared = Declared()  # noqa: RUF009 - it is frozen
    versions: frozenset[str] = frozenset()
    scenario: str | None = None
    max_age: float = MAX_AGE

    def comparable(self, rehearsed: str, version: str) -> bool:
        grouped = any({rehearsed, version} <= group for group in self.declared.groups)
        return version == rehearsed or version in self.versions or grouped
