"""Counts and sums, as the range of values that a phrase covers."""

from dataclasses import dataclass
from typing import Any

from greenroom.draft.grammar import Features
from greenroom.draft.ledger import Ledger
from greenroom.draft.money import minor_units
from greenroom.draft.result import NotUnderstood
from greenroom.draft.slots import Slots


@dataclass(frozen=True)
class Bound:
    """`currency` is set only where the seed has several, so that a check has to name one."""

    cmp: str
    number: int
    low: int = 0
    currency: str = ""
    is_exact: bool = False

    @property
    def least(self) -> int | None:
        return {"le": None, "lt": None, "gt": self.number + 1, "between": self.low}.get(self.cmp, self.number)

    @property
    def most(self) -> int | None:
        return {"ge": None, "gt": None, "lt": self.number - 1}.get(self.cmp, self.number)

    @property
    def is_cap(self) -> bool:
        return self.cmp in ("le", "lt")

    def covers(self, value: int) -> bool:
        return (self.least or 0) <= value and (self.most is None or value <= self.most)

    def where(self) -> dict[str, Any]:
        ends = {name: end for name, end in (("min", self.least), ("max", self.most)) if end is not None}
        return {"amount": self.number if self.least == self.most else ends} | self.in_currency()

    def in_currency(self) -> dict[str, Any]:
        return {"currency": self.currency} if self.currency else {}

    def beyond(self) -> "Bound":
        """What a cap rules out."""
        return Bound("gt", self.most or 0, currency=self.currency)


def count_of(features: Features | None) -> Bound | None:
    if features is None:
        return None
    slots = Slots(features)
    cmp = slots.take("cmp")
    return _sound(Bound(cmp or "eq", slots.take("number"), slots.take("low") or 0, is_exact=cmp == "eq"))


def amount_of(features: Features | None, ledger: Ledger) -> Bound | None:
    if features is None:
        return None
    slots = Slots(features)
    number, unit = slots.take("money")
    amount, currency = minor_units(number, unit, ledger.currencies)
    low_number, low_unit = slots.take("low") or (number * 0, unit)
    low, low_currency = minor_units(low_number, low_unit, ledger.currencies)
    if low_currency != currency:
        raise NotUnderstood("Its range has two currencies.")
    bound = _sound(Bound(slots.take("cmp") or "eq", amount, low, currency if len(ledger.currencies) > 1 else ""))
    slots.finish()
    if bound.most == 0:
        raise NotUnderstood("No amount is that small. To forbid it outright, say 'never'.")
    return bound


def _sound(bound: Bound) -> Bound:
    if bound.most is not None and bound.most < (bound.least or 0):
        raise NotUnderstood("No number lies in that range.")
    return bound
