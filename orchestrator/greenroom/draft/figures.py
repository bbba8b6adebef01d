"""A deed's mood and its figures, with the many ways to state them brought to one."""

from dataclasses import replace

from greenroom.draft import conditions, duties
from greenroom.draft.amounts import Bound, amount_of, count_of
from greenroom.draft.deeds import Deed
from greenroom.draft.result import NotUnderstood

_MAYBE_MONEY = 10


def _require_units(deed: Deed, count: Bound | None, amount: Bound | None, *, is_trailing: bool) -> None:
    """`is_trailing` is whether the count follows its noun, as in `cap refunds at 50`."""
    may_be_money = is_trailing and deed.act.has_amount and deed.name != "retry"
    if count and ("valued" in deed.slots or (may_be_money and count.number >= _MAYBE_MONEY)):
        raise NotUnderstood(f"{count.number} could be a count or an amount. Add a currency, or say what it counts.")
    if (unit := deed.slots.take("per_one")) and (unit != deed.name or amount is None):
        raise NotUnderstood(f"Only its own amount can be limited per {unit}.")


class Figures:
    def __init__(self, deed: Deed) -> None:
        self.deed, self.slots = deed, deed.slots
        slots = deed.slots
        moods = [each for key, each in slots.features() if key == "mood"]
        slots.take_all("mood")
        if moods.count("never") > 1:
            raise NotUnderstood("It has two negations. Say it with one.")
        self.mood: str = next((each for each in ("never", "may", "terse") if each in moods), "must")
        self.only = bool(slots.take("only"))
        self.only_thing = bool(slots.take("only_thing"))
        self.amount = amount_of(slots.take("amount"), deed.context.ledger)
        keys = [key for key, _ in slots.features() if key in ("noun", "count")]
        is_trailing = keys[:1] == ["noun"] and "tally" not in slots
        self.count, self.times = count_of(slots.take("count")), count_of(slots.take("times"))
        self.per_record = self.times is not None
        _require_units(deed, self.count, self.amount, is_trailing=is_trailing)
        if self.count and self.times:
            raise NotUnderstood("It has two counts. Write a sentence for each.")
        self.count = self.count or self.times
        if slots.take("postfix") and (self.count or self.amount or "need" in slots or "relation" in slots):
            raise NotUnderstood("It is unclear what 'only' is about.")
        if slots.take("aside") and not (deed.things or self.count or "repeated" in slots):
            raise NotUnderstood("Its 'without' does not say which records it is about.")
        if slots.take("counted") and not self.count:
            raise NotUnderstood("It is unclear what 'only' is about.")
        if slots.take("at_most"):
            self._read_as_cap()
        if self.count and self.count.cmp == "nth" and duties.is_definite(deed):
            slots.put("since", "ever")
        if self.count == Bound("nth", 2) and not deed.things and deed.name == "refund":
            self.per_record = True  # `a second refund` is a second one of some charge, not the run's second.
        if self.count and self.count.most == 0 and self.mood != "never":
            self.mood, self.count = "never", None
        self._read_repetition()
        conditions.take_rerun(deed, self.mood, self.count)
        conditions.take_window(deed, self.mood, only=self.only)
        conditions.take_announcement(deed)
        if self.mood == "never" and (self.only or self.only_thing or "contrast" in slots):
            raise NotUnderstood("It mixes a negation with 'only' or another negation. Say it more plainly.")

    def _read_as_cap(self) -> None:
        """`two credits per batch, at most`."""
        figures = [each for each in (self.count, self.amount) if each is not None]
        if len(figures) != 1 or figures[0].cmp != "eq" or self.mood == "never":
            raise NotUnderstood("It is unclear which number is the most.")
        self.count = self.count and replace(self.count, cmp="le")
        self.amount = self.amount and replace(self.amount, cmp="le")

    def _read_repetition(self) -> None:
        """`the same charge again` and `double refunds` are both `more than once`."""
        things, slots = self.deed.things, self.slots
        is_same = any(each.same for each in things)
        is_any = self.deed.name == "refund" and bool(things) and all(each.items is None for each in things)
        is_same = is_same or (is_any and "again" in slots)
        if slots.take("repeated") or (is_same and (slots.take("again") or any(each.again for each in things))):
            if self.mood != "never" or (self.count and self.count.least != 2):
                raise NotUnderstood("It reads as an account of what went wrong, not as a rule.")
            self.count, self.per_record = Bound("gt", 1), True
        elif is_same and not self.count and not self.amount:
            raise NotUnderstood("'The same' needs a count, as in 'twice'.")
        if self.deed.name == "retry":
            slots.take("again")
