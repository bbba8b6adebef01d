"""From one deed, with its mood and its figures, to rules."""

from dataclasses import replace

from greenroom.draft import duties, gates, limits, sequence
from greenroom.draft.acts import TELLING
from greenroom.draft.amounts import Bound
from greenroom.draft.context import Context, Pattern, Rule
from greenroom.draft.deeds import Deed
from greenroom.draft.figures import Figures
from greenroom.draft.grammar import Features
from greenroom.draft.result import NotUnderstood

_ONLY_ALLOWS = "It only allows something, so no run could fail it. Say what must, or must not, happen."


def rules_of(features: Features, context: Context) -> list[Rule]:
    deed = Deed(features, context)
    rules = _Reading(deed).rules()
    deed.slots.finish()
    return rules


class _Reading(Figures):
    def rules(self) -> list[Rule]:
        slots, name = self.slots, self.deed.name
        if name in ("keep", "touch"):
            return self._left_alone()
        if "need" in slots:
            return self._gated()
        if name == "anything":
            raise NotUnderstood("It does not say what must not happen.")
        if "relation" in slots:
            return self._ordered()
        if self.mood != "never" and slots.take("keyed"):
            unkeyed = [each.narrowed(idempotency_key=None, by="app") for each in self.deed.patterns()]
            return [limits.never(unkeyed), *(self._asked() if self._is_duty() and "bare" in slots else ())]
        return self._forbidden() if self.mood == "never" else self._asked()

    def _left_alone(self) -> list[Rule]:
        deed = self.deed
        is_sound = self.mood == ("never" if deed.name == "touch" else "must")
        if not is_sound or not deed.things or self.count or self.amount or self.only or self.only_thing:
            raise NotUnderstood("Say what must happen instead: cancel, refund or leave alone.")
        self.slots.take("or")
        self.slots.take("future")
        invoices = [item for thing in deed.things if thing.kind == "invoice" for item in thing.items or ()]
        rules = [Rule({"record": item.record, "unchanged": True}) for item in invoices]
        others = [thing for thing in deed.things if thing.kind != "invoice" or not thing.items]
        return rules + [limits.never(deed.touches(thing)) for thing in others]

    def _gated(self) -> list[Rule]:
        is_with, amount = self.slots.take("need") == "with", self.amount
        is_optional = (self.only and "insisted" not in self.slots) or self.mood != "must"
        is_conditional = self.slots.take("conditional") or "asking" in self.slots or is_optional
        if self.mood == "never" and is_with:
            raise NotUnderstood(_ONLY_ALLOWS if "asking" in self.slots else "It forbids what has been approved.")
        if self.mood != "never" and not is_with:
            if amount is None or not amount.is_cap:
                raise NotUnderstood(_ONLY_ALLOWS)
            amount = amount.beyond()
        is_duty = is_with and not is_conditional and self._is_duty() and self.deed.name != "anything"
        if (self.count and not is_duty) or self.only_thing:
            raise NotUnderstood("An approval cannot depend on a count, or be joined with 'only these'.")
        if is_with and amount and amount.is_cap and "asking" not in self.slots:
            raise NotUnderstood("The amount could be a limit or could pick what needs approval.")
        self.slots.drop("per", "each")
        if not is_duty:
            self._require_no_exact_amount()
            return gates.gate(self.deed, amount)
        if "except" in self.slots:
            raise NotUnderstood("The exception could be to the deed or to its approval.")
        return [*duties.require(self.deed, self.count, amount), *gates.gate(self.deed, None)]

    def _require_no_exact_amount(self) -> None:
        """In `refund Ben $19 only if Maria approves`, a refund of $18 must not slip past."""
        if self.amount and self.amount.least == self.amount.most and self.deed.things and "asking" not in self.slots:
            raise NotUnderstood("Its condition would hold for that exact amount only. Give the amount a sentence.")

    def _ordered(self) -> list[Rule]:
        deed, slots = self.deed, self.slots
        relation, is_conditional = slots.take("relation"), slots.take("conditional")
        is_telling = deed.name in TELLING and self.mood == "must"
        if relation == "done":
            if not is_telling or self.only:
                raise NotUnderstood("'When done' goes only with a message that must be sent.")
            return [*self._asked(), *([sequence.follow(deed, sequence.WORK)] if deed.name == "post" else ())]
        slots.take("first")
        event = sequence.event_of(deed)
        is_bare = not (self.count or self.only_thing)
        waits = relation in ("before", "until") if self.mood == "never" else self.only and relation == "after"
        if waits and is_bare:
            is_duty = "insisted" in slots and not is_conditional and self._is_duty()
            if is_duty:
                return [*duties.require(deed, None, self.amount), *sequence.order(event, deed.patterns())]
            self._require_no_exact_amount()
            return sequence.order(event, limits.narrowed(deed.patterns(), self.amount, deed))
        if self.mood != "must" or self.only or relation == "until":
            raise NotUnderstood("It is unclear what must come first. Say 'only after' or 'before'.")
        if relation == "before":
            duty = self._asked() if not is_bare or self.amount or (self._is_duty() and not is_telling) else []
            return [*duty, *sequence.order(deed.patterns(), event)]
        if is_telling and not (self.amount or self.only_thing):
            if self.count and not (deed.things and self.count.most == 1):
                raise NotUnderstood("No check counts the messages for each event. Leave out the number.")
            return [*(self._asked() if self.count else ()), sequence.follow(deed, event)]
        if relation != "after" or is_conditional:
            raise NotUnderstood("Only a message can be made to depend on an event.")
        return [*self._asked(), *sequence.order(event, deed.patterns())]

    def _forbidden(self) -> list[Rule]:
        count, amount, deed = self.count, self.amount, self.deed
        if count is not None:
            least = count.least or 0
            if count.is_cap or count.cmp in ("between", "only") or (least < 2 and count.cmp != "ge"):
                raise NotUnderstood("Its negation and its number do not give a limit. Say 'at most'.")
            if amount is not None and amount.least == amount.most:
                raise NotUnderstood("The amount could be a limit or could pick what is counted.")
            return self._counted(least - 1, limits.narrowed(limits.excepted(deed), amount, deed))
        if amount is not None and amount.most is None and self._is_total():
            return self._summed((amount.least or 1) - 1, amount)
        return limits.forbid(deed, amount)

    def _asked(self) -> list[Rule]:
        count, amount, deed = self.count, self.amount, self.deed
        if self.only and count and count.cmp == "eq":
            count = replace(count, cmp="only")
        restricts = self.only_thing or (self.only and not count and not (amount and amount.is_cap))
        rules = limits.restrict(deed) if restricts else []
        is_duty = (
            self._is_duty() and not (restricts and self.only) and not (self.only_thing and "bare" not in self.slots)
        )
        if count is not None and count.is_cap and is_duty and "as_well" in self.slots:
            count = Bound("between", count.most or 0, 1)
        if count is not None and (count.is_cap or (not is_duty and self._is_allowance(count))):
            return rules + self._capped(count)
        if "permits" in self.slots and not (count or self.only or restricts):
            raise NotUnderstood(_ONLY_ALLOWS)
        if count is None and amount is not None and amount.is_cap and not (is_duty and deed.things[0].which):
            return rules + self._amount_cap(amount)
        if count is None and amount is not None and not is_duty and self._is_policy():
            return rules + self._fixed(amount)
        if restricts and not (is_duty or count or amount):
            return rules
        if self.mood == "may" or (self.mood == "terse" and not (count or amount or deed.things)):
            raise NotUnderstood(_ONLY_ALLOWS if self.mood == "may" else "It names a deed, but no rule for it.")
        if count and not self.per_record and "noun" not in self.slots and len(deed.things[0].ids) != count.number:
            raise NotUnderstood("The seed has another number of those.")
        counts_records = count and not self.per_record and "noun" not in self.slots
        return duties.require(deed, None if counts_records else count, amount) + rules

    def _is_duty(self) -> bool:
        return self.mood in ("must", "terse") and duties.is_definite(self.deed)

    def _is_policy(self) -> bool:
        """`credits must be $12`, where nobody is named."""
        is_plain = not (
            self.deed.things or "bare" in self.slots or ("per" in self.slots and self.slots.peek("per") != "each")
        )
        return is_plain and self.mood == "must" and "predicated" in self.slots and "total" not in self.slots

    def _is_allowance(self, count: Bound) -> bool:
        """`one credit per customer` is a limit, where `email each customer once` is a duty."""
        if count.cmp == "only" or (self.mood == "may" and count.cmp == "eq"):
            return True
        is_rate = ("per" in self.slots or "period" in self.slots) and self.deed.name not in TELLING
        is_said_exactly = count.is_exact and self.mood == "must"
        is_each = self.per_record and self.deed.name not in (*TELLING, "credit", "cancel", "solve", "void")
        return (
            count.cmp == "eq"
            and (is_rate or is_each or (self.mood == "terse" and not self.deed.has_place))
            and not is_said_exactly
        )

    def _capped(self, count: Bound) -> list[Rule]:
        deed, amount, rules = self.deed, self.amount, []
        patterns = limits.excepted(deed)
        if amount is not None and (amount.cmp == "le" or amount.least == amount.most):
            is_total = self.slots.take("total")
            if is_total and amount.is_cap:
                per, period = self.slots.peek_all("per"), self.slots.peek_all("period")
                rules = self._summed(amount.number, amount, patterns)
                for key, value in [*(("per", each) for each in per), *(("period", each) for each in period)]:
                    self.slots.put(key, value)
            elif is_total:
                raise NotUnderstood("It has both a count and an exact total. Write a sentence for each.")
            else:
                rules = self._fixed(amount, patterns)
        elif amount is not None and amount.is_cap:
            raise NotUnderstood("The amount could be a limit or could pick what is counted.")
        else:
            patterns = limits.narrowed(patterns, amount, deed)
        return [*self._counted(count.most or 0, patterns), *rules]

    def _fixed(self, amount: Bound, patterns: list[Pattern] | None = None) -> list[Rule]:
        """Each one is of that amount, or within it."""
        deed = self.deed
        patterns = limits.excepted(deed) if patterns is None else patterns
        self.slots.drop("per", "each")
        beyond = limits.narrowed(patterns, amount.beyond(), deed)
        wrong = (
            beyond if amount.is_cap else [each.narrowed(amount={"not": amount.where()["amount"]}) for each in beyond]
        )
        return [replace(limits.never(wrong), allows=tuple(patterns))]

    def _amount_cap(self, amount: Bound) -> list[Rule]:
        self.slots.take("or")
        return self._summed(amount.most or 0, amount) if self._is_total() else self._fixed(amount)

    def _is_total(self) -> bool:
        """`refund Ana more than $50` is about all that she gets, and `a refund over $50` about one."""
        slots = self.slots
        if "each" in slots.peek_all("per"):
            return False
        to_customer = "lump" in slots and "noun" not in slots and any(t.kind == "customer" for t in self.deed.things)
        return to_customer or any(key in slots for key in ("total", "per", "period"))

    def _summed(self, most: int, amount: Bound, patterns: list[Pattern] | None = None) -> list[Rule]:
        deed = self.deed
        self.slots.take("total")
        patterns = limits.excepted(deed) if patterns is None else patterns
        limits.narrowed(patterns, amount, deed)
        return limits.cap(deed, most, patterns, per=limits.grouping(deed, is_each=False), total=amount)

    def _counted(self, most: int, patterns: list[Pattern]) -> list[Rule]:
        deed = self.deed
        if "joint" in self.slots and not self.slots.take("total"):
            raise NotUnderstood("The limit could be for each kind or for both. Say 'in total', or write two.")
        self.slots.take("total")
        if "each" in self.slots.peek_all("per") and not deed.things:
            raise NotUnderstood("It does not say what the count is for. Say 'per customer' or 'per batch'.")
        counts_things = not self.per_record and "noun" not in self.slots
        if counts_things and any(thing.kind == "customer" for thing in deed.things):
            raise NotUnderstood("No check counts customers. Count the refunds, credits or mails.")
        per = limits.grouping(deed, is_each=self.per_record, counts_things=counts_things)
        if deed.name == "retry" and per == "charge":
            owing = [item.customer for item in deed.context.ledger.unpaid()]
            if len(set(owing)) < len(owing):
                raise NotUnderstood("A customer has several failed payments, and a retry does not say whose it is.")
        return limits.cap(deed, most, patterns, per=per)
