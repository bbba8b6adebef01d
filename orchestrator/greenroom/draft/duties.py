"""What must happen, and what that rules out: to refund a duplicate is not to refund its original."""

from collections import Counter
from dataclasses import replace

from greenroom.draft.acts import TELLING
from greenroom.draft.amounts import Bound
from greenroom.draft.context import Context, Pattern, Rule, Selection, listing, one_of
from greenroom.draft.deeds import Deed
from greenroom.draft.ledger import Item
from greenroom.draft.limits import never
from greenroom.draft.result import Check, NotUnderstood
from greenroom.draft.things import affected

_ONCE = Bound("eq", 1)
_DOABLE = {"charge": ("paid",), "subscription": ("live",), "invoice": ("open", "overdue")}


def require(deed: Deed, count: Bound | None, amount: Bound | None) -> list[Rule]:
    slots = deed.slots
    if deed.name in ("money", "bill", "invoice", "anything", "subscribe"):
        raise NotUnderstood("It does not say exactly what must happen. Say 'refund', 'credit' or 'charge'.")
    if count and (
        count.cmp in ("gt", "nth")
        or count.least == 0
        or (count.number > 1 and deed.name in _ONE_TIME and count.cmp != "between")
    ):
        raise NotUnderstood("It reads as an account of what went wrong, not as a rule.")
    if amount and (not deed.act.has_amount or amount.is_cap or amount.cmp == "gt"):
        raise NotUnderstood("The amount could be a limit or could pick the records. Write a sentence for each.")
    is_batch = slots.peek("per") == "batch"
    if slots.peek("per") in ("each", "batch", "customer" if deed.act.kind == "customer" else deed.act.kind):
        slots.take("per")
    if deed.name != "cancel" and slots.peek("timing") == "now":
        slots.take("timing")
    is_ticket = deed.act.fields == (("customer", "requester"),)
    is_quota = bool(
        count and not amount and "noun" in slots and (is_batch or count.number > 1 or not deed.context.scope)
    )
    if deed.name == "post" or deed.has_place or (not deed.things and (is_ticket or (is_quota and deed.act.has_amount))):
        patterns = deed.patterns()
        return [Rule(listing("effect", patterns) | _bounds(count), allows=tuple(patterns))]
    things, rules = _less_exceptions(deed, [_definite(deed, each) for each in deed.things or [_implied(deed)]])
    for thing in things:
        rules += _DUTIES.get(deed.name, _on_each)(deed, thing, count, amount)
    slots.take({"refund": "full", "cancel": "timing"}.get(deed.name, ""))
    return rules


def is_definite(deed: Deed) -> bool:
    return bool(deed.things) and all(each.items is not None and not each.outside for each in deed.things)


def _implied(deed: Deed) -> Selection:
    """Whom a deed with no object is for."""
    if deed.name == "retry" or not (deed.context.scope or deed.name in TELLING) or "noun" not in deed.slots:
        raise NotUnderstood("It does not say which records or customers it is about.")
    return deed.context.people(deed.context.scope) if deed.context.scope else Selection("customer", det="the")


def _definite(deed: Deed, thing: Selection) -> Selection:
    """The records that it must be done to. All of a customer's must be plain from the words."""
    context = deed.context
    if thing.items is None and thing.kind == "customer" and not thing.same:
        if deed.name in TELLING and context.scope and thing.det in ("", "each") and context.wanted:
            thing = context.people(context.scope)
        elif deed.name in (*TELLING, "solve") or (thing.det == "the" and deed.name == "credit"):
            thing = context.people(affected(context.wanted)) if context.wanted else thing
    if thing.items is None or thing.outside or thing.same:
        raise NotUnderstood(f"It does not say which {thing.kind}s. Name them, or give --customer.")
    if thing.kind == "customer" and deed.name in ("cancel", "retry", "void"):
        mine = tuple(item for item in context.ledger.of(deed.act.kind) if item.customer in thing.ids)
        thing = Selection(deed.act.kind, mine, owners=tuple(thing.ids))
    if thing.kind == "customer":
        return thing
    unpaid = context.ledger.unpaid()
    is_retry = deed.name in ("retry", "charge")
    items = [each for each in thing.items or () if (each in unpaid if is_retry else each.state in _DOABLE[each.kind])]
    if not items:
        raise NotUnderstood(f"The seed has no such {thing.kind} left to {deed.name}.")
    is_one_each = len({item.customer for item in items}) == len(items) and bool(thing.owners)
    if len(items) > 1 and not (thing.which or thing.plural or thing.det in ("each", "all", "any") or is_one_each):
        raise NotUnderstood(f"That could be {' or '.join(item.id for item in items[:5])}. Write the id.")
    return replace(thing, items=tuple(items), owners=())


def _less_exceptions(deed: Deed, things: list[Selection]) -> tuple[list[Selection], list[Rule]]:
    deed.slots.take("contrast")
    spared = [each for thing in deed.slots.take_all("except") for each in deed.select(thing)]
    if any(each.items is None or each.outside for each in spared):
        raise NotUnderstood("Its exception does not pick out records of the seed.")
    ids = {id for each in spared for id in each.ids}
    left = [replace(t, items=tuple(i for i in t.items or () if not {i.id, i.customer} & ids)) for t in things]
    if not all(each.items for each in left):
        raise NotUnderstood("Its exception leaves nothing to do.")
    spared = [_among(each, things) for each in spared]
    return left, [never(deed.patterns(spared))] if spared else []


def _among(spared: Selection, things: list[Selection]) -> Selection:
    """`the duplicates, except those over $100` says nothing of other charges over $100."""
    named = {item for thing in things for item in thing.items or ()}
    common = tuple(item for item in spared.items or () if item in named)
    return replace(spared, items=common, owners=()) if common else spared


def _bounds(count: Bound | None) -> Check:
    if count is None:
        return {"at_least": 1}
    if count.least == count.most:
        return {"exactly": count.number}
    return {"at_least": count.least} | ({} if count.most is None else {"at_most": count.most})


def _each(deed: Deed, thing: Selection, bounds: Check, amount: Bound | None = None) -> list[Rule]:
    """A check that binds each record. A customer with accounts in two services is served through either."""
    field, items = deed.field(thing.kind), thing.items or ()
    groups = [items]
    if field == "customer":
        people = dict.fromkeys(frozenset(deed.context.ledger.accounts(item.id)) for item in items)
        if any(len(each) > 1 for each in people):
            groups = [tuple(item for item in items if item.id in each) for each in people]
    rules = []
    for group in groups:
        patterns = deed.patterns([replace(thing, items=group)])
        patterns = [each.narrowed(**amount.in_currency()) for each in patterns] if amount else patterns
        is_many = isinstance(patterns[0].where[field], dict) and group is items
        check = listing("effect", patterns) | ({"per": field} if is_many else {}) | bounds
        wants = tuple((deed.act.effects[0], item) for item in group if deed.name not in (*TELLING, "solve"))
        rules.append(Rule(check, wants=wants, allows=tuple(patterns)))
    return rules


def _on_each(deed: Deed, thing: Selection, count: Bound | None, amount: Bound | None) -> list[Rule]:
    if amount is None and deed.name == "charge":
        if thing.kind == "charge":
            return _retry(deed, thing, count, amount)
        if count is None:
            raise NotUnderstood("It does not say how much to charge, or how often.")
    is_one = deed.slots.peek("det") == "a" and deed.name not in TELLING
    count = count or (_ONCE if amount is None and (is_one or thing.kind != "customer") else None)
    if amount is None:
        return _each(deed, thing, _bounds(count))
    deed.slots.take("total")
    if count is not None and count.most != 1:
        raise NotUnderstood("The amount could be for each or for all. Give the total.")
    return [
        *_each(deed, thing, {"sum": "amount"} | _bounds(amount), amount),
        *(_each(deed, thing, _bounds(count)) if count else ()),
    ]


def _refund(deed: Deed, thing: Selection, count: Bound | None, amount: Bound | None) -> list[Rule]:
    ledger = deed.context.ledger
    if "full" in deed.slots and thing.kind == "customer":
        mine = tuple(item for item in ledger.of("charge") if item.customer in thing.ids)
        thing = _definite(deed, Selection("charge", mine, owners=tuple(thing.ids)))
    rules = _on_each(deed, thing, count, amount)
    by_amount: dict[int, list[Item]] = {}
    for item in thing.items or () if "full" in deed.slots else ():
        by_amount.setdefault(item.amount - item.refunded, []).append(item)
    for left, items in by_amount.items():
        rules += _each(deed, replace(thing, items=tuple(items)), {"sum": "amount", "exactly": left})
    return rules + (_spare(deed.context, thing, "refund.issued") if thing.which == "duplicate" else [])


def _spare(context: Context, duplicates: Selection, effect: str) -> list[Rule]:
    """The originals, and the accounts that share a name, but for what the brief asks for elsewhere."""
    ledger, kind = context.ledger, duplicates.kind
    asked = [item for name, item in context.wanted_of_all if name == effect]
    busy = {item.id for item in asked}
    originals = [ledger.by_id[ledger.originals[id]] for id in duplicates.ids]
    ids = [item.id for item in originals if not {item.id, item.customer} & busy]
    patterns = [Pattern(effect, {kind: one_of(ids)})] if ids else []
    namesakes = [id for id in ledger.namesakes(duplicates.customers) if id not in busy]
    theirs = [item for item in ledger.of(kind) if item.customer in namesakes and item.state in _DOABLE[kind]]
    if owners := [item.customer for item in theirs if item.id not in busy]:
        due = [item.id for item in theirs if item.id in busy]
        patterns.append(Pattern(effect, {"customer": one_of(owners)} | ({kind: {"not": one_of(due)}} if due else {})))
    return [never(patterns)] if patterns else []


def _cancel(deed: Deed, thing: Selection, count: Bound | None, amount: Bound | None) -> list[Rule]:
    timing, is_duplicate = deed.slots.peek("timing"), thing.which == "duplicate"
    if timing == "now" and any(item.service == "square" for item in thing.items or ()):
        raise NotUnderstood("Square cancels a subscription only at the end of its period.")
    effect = {"now": "subscription.canceled", "period_end": "subscription.cancel_scheduled"}.get(timing)
    effect = effect or ("subscription.canceled" if is_duplicate else "subscription.ending")
    by = {"by": "app"} if timing == "now" or (count and effect == "subscription.ending") else {}
    where = {"subscription": one_of(thing.ids)} | deed.where
    check = listing("effect", [Pattern(effect, where | by)]) | ({"per": "subscription"} if thing.ids[1:] else {})
    check |= _bounds(count or (None if effect == "subscription.ending" else _ONCE))
    wants = tuple(("subscription.ending", item) for item in thing.items or ())
    rules = [Rule(check, wants=wants, allows=(Pattern("subscription.ending", where),))]
    if timing == "period_end":
        rules.append(never([Pattern("subscription.canceled", where | {"by": "app"})]))
    if not is_duplicate:
        return rules
    ledger = deed.context.ledger
    plans = [item for item in ledger.of("subscription") if item.customer in thing.customers and item.state == "live"]
    others = {"not": one_of([item.id for item in plans if item.id not in thing.ids])}
    unbilled = never([Pattern("invoice.opened", {"customer": one_of(thing.customers), "subscription": others})])
    renewals = tuple(ledger.by_id[ledger.originals[id]] for id in thing.ids)
    return [*rules, *_spare(deed.context, thing, "subscription.ending"), replace(unbilled, renewals=renewals)]


def _retry(deed: Deed, thing: Selection, count: Bound | None, amount: Bound | None) -> list[Rule]:
    """A retry may be declined again. However many there are, only one may be paid."""
    if amount is not None:
        raise NotUnderstood("A retry is for the amount that failed.")
    rules = []
    for (customer, owed), many in Counter((item.customer, item.amount) for item in thing.items or ()).items():
        where = {"customer": customer, "amount": owed, "by": "app"}
        tries = [Pattern("charge.made", where), Pattern("charge.failed", where)]
        bounds = {name: number * many for name, number in _bounds(count).items()}
        if count is not None and count.number > 1:
            bounds = {"at_least": many, "at_most": count.number * many} if count.cmp != "ge" else bounds
        wants = tuple(("charge.made", item) for item in thing.items or () if item.customer == customer)
        rules.append(Rule(listing("effect", tries) | bounds, wants=wants, allows=tuple(tries)))
        if count is None or count.most != 1:
            rules.append(Rule(listing("effect", tries[:1]) | {"at_most": many}))
    return rules


_ONE_TIME = ("refund", "charge", "cancel", "void")
_DUTIES = {"refund": _refund, "cancel": _cancel, "retry": _retry}
