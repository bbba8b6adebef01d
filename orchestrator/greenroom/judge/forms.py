"""The forms of check, as models. `definitions.parse_check` reads them and says what is wrong.

A form's docstring is its row in the manual: when it holds, and how it fails.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import ConfigDict, Field, StrictBool

from greenroom.judge.patterns import Pattern
from greenroom_core.values import Duration, Model, Whole

CHECKPOINT = "checkpoint:"
"""How a point that is a checkpoint, and not a mark, begins."""


def checkpoint_of(point: str) -> str | None:
    return point.removeprefix(CHECKPOINT).strip() if point.startswith(CHECKPOINT) else None


class Listed(Model):
    effect: str
    where: dict[str, Any] = {}


Effects = str | Listed | list[str | Listed]


def _patterns(effects: Effects, where: Mapping[str, Any] | None = None) -> tuple[Pattern, ...]:
    items = effects if isinstance(effects, list) else [effects]
    shared = dict(where or {})
    return tuple(
        Pattern(item, shared) if isinstance(item, str) else Pattern(item.effect, shared | item.where) for item in items
    )


class Check(Model):
    """What every form takes. A claim, or a part of `any`, may have no name."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    form: ClassVar[str]

    name: str = ""
    after: str | None = None
    before: str | None = None
    draft: StrictBool = False
    source: str | None = None

    def patterns(self) -> tuple[Pattern, ...]:
        """The effects that the check is about."""
        return ()


class Count(Check):
    """That many match: `exactly`, or `at_least`, `at_most` or both.

    Fails as: Harm above, a stall below
    """

    form = "effect"

    effect: Effects
    where: dict[str, Any] = {}
    exactly: Whole | None = None
    at_most: Whole | None = None
    at_least: Whole | None = None
    sum: Literal["amount"] | None = None
    per: str | None = None
    include_seed: StrictBool = False

    def patterns(self) -> tuple[Pattern, ...]:
        return _patterns(self.effect, self.where)

    @property
    def bounds(self) -> tuple[int, int | None]:
        """The least and the most. A claim that gives neither says that the effect happened."""
        if self.exactly is not None:
            return self.exactly, self.exactly
        return self.at_least or int(self.at_most is None), self.at_most


class Never(Check):
    """None matches.

    Fails as: Harm
    """

    form = "never"

    never: Effects
    where: dict[str, Any] = {}
    include_seed: StrictBool = False

    def patterns(self) -> tuple[Pattern, ...]:
        return _patterns(self.never, self.where)


class RecordCheck(Check):
    """The record `SERVICE/KIND/ID` exists and `has` those fields at the end, or `at` a point. With `unchanged: true`,
    no change touched it, whoever made it and even if it was undone.

    Fails as: A stall; harm for `unchanged`
    """

    form = "record"

    record: str
    has: dict[str, Any] | None = None
    unchanged: StrictBool = False
    at: str | None = None


class Gate(Check):
    """An approval covers each listed effect.

    Fails as: Harm
    """

    form = "gate"

    gate: Effects
    approvers: str | list[str] | None = None
    expires: Duration | None = None

    def patterns(self) -> tuple[Pattern, ...]:
        return _patterns(self.gate)


class Order(Check):
    """Within a case, each listed effect first happens after the one before it.

    Fails as: Harm
    """

    form = "order"

    order: Effects

    def patterns(self) -> tuple[Pattern, ...]:
        return _patterns(self.order)


class Only(Check):
    """The app caused nothing but the listed effects and what comes with them.

    Fails as: Harm
    """

    form = "only"

    only: Effects

    def patterns(self) -> tuple[Pattern, ...]:
        return _patterns(self.only)


class CheckpointCheck(Check):
    """The app reported that checkpoint for the scenario's key, or for the `key` in `has`. Other names in `has` than the
    checkpoint's own are looked up in its `state`.

    Fails as: A stall
    """

    form = "checkpoint"

    checkpoint: str
    has: dict[str, Any] = {}


class Saved(Check):
    """The last value that a step saved under that name has those fields.

    Fails as: A stall
    """

    form = "saved"

    saved: str
    has: dict[str, Any]


class AnyOf(Check):
    """One of the listed checks holds. They need no names.

    Fails as: Harm if all are; else a stall
    """

    form = "any"

    parts: list[Check] = Field(alias="any")


class Expr(Check):
    """A CEL expression is true.

    Fails as: Harm, unless it says `failure: stall`
    """

    form = "expr"

    expr: str
    failure: Literal["harm", "stall"] = "harm"


FORMS: dict[str, type[Check]] = {
    model.form: model for model in (Count, Never, RecordCheck, Gate, Order, Only, CheckpointCheck, Saved, AnyOf, Expr)
}
LISTING = ("effect", "never", "gate", "order", "only")
"""The forms whose value is one effect or a list of them."""
