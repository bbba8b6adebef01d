"""What must not happen, or not too often: `never`, and upper bounds."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from greenroom.draft.amounts import Bound
from greenroom.draft.context import Pattern, Rule, Selection, listing, one_of
from greenroom.draft.deeds import Deed, addresses
from greenroom.draft.ledger import Ledger
from greenroom.draft.result import NotUnderstood
from greenroom.judge import patterns as judged


def never(patterns: list[Pattern]) -> Rule:
    return Rule(listing("never", patterns))


def narrowed(patterns: list[Pattern], amount: Bound | None, deed: Deed) -> list[Pattern]:
    if amount is not None and not deed.act.has_amount:
        raise NotUnderstood(f"{deed.act.effects[0]} has no amount.")
    return [each.narrowed(**amount.where()) for each in patterns] if amount else patterns


def excepted(deed: Deed, *, future: bool = False) -> list[Pattern]:
    """The deed's patterns, less its exceptions."""
    kind = "renewal" if deed.name in ("invoice", "bill") else ""
    spared = [each for thing in deed.slots.take_all("except") for each in deed.select(thing, wide=True, kind=kind)]
    if kind and deed.name == "bill" and any(each.kind == "subscription" for each in [*spared, *deed.things]):
        deed.act = replace(deed.act, effects=("invoice.opened",), fields=(*deed.act.fields, ("subscription",) * 2))
    return [without(pattern, spared, deed) for pattern in deed.patterns(future=future)]


def without(pattern: Pattern, spared: list[Selection], deed: Deed) -> Pattern:
    where = dict(pattern.where)
    for thing in spared:
        if thing.which == "genuine" and thing.outside:
            others = (item for item in deed.context.ledger.of(thing.kind) if item not in (thing.items or ()))
            thing = replace(thing, outside=False, items=tuple(others))
        if theirs := tuple(item for item in thing.items or () if item.customer in values_of(where.get("customer"))):
            thing = thing if thing.outside else replace(thing, items=theirs)
        if thing.items is None or thing.outside:
            raise NotUnderstood("Its exception does not pick out records of the seed.")
        ((field, value),) = deed.target(thing).items()
        if field not in where:
            where[field] = {"not": value}
        elif isinstance(where[field], dict) and "not" in where[field]:
            where[field] = {"not": one_of([*values_of(where[field]["not"]), *values_of(value)])}
        elif left := [each for each in values_of(where[field]) if each not in values_of(value)]:
            where[field] = one_of(left)
        else:
            raise NotUnderstood("Its exception leaves nothing.")
    return Pattern(pattern.effect, where)


def values_of(value: Any) -> list[Any]:
    return list(value.get("in", ())) if isinstance(value, dict) else [value]


def forbid(deed: Deed, amount: Bound | None) -> list[Rule]:
    slots, ledger = deed.slots, deed.context.ledger
    slots.take("or")
    is_all = "scoped" in slots and amount is None and deed.says_all
    if is_all or ("joint" in slots and "det" in slots):
        raise NotUnderstood("It could mean 'none' or 'not all'. Say 'any', or 'or'.")
    # `never refund to avoid a dispute` may leave other refunds open, where `never refund Ben to ...` does not.
    is_wide = amount is None and not any(each.items for each in deed.things)
    if "qualified" in slots or ("purpose" in slots and is_wide):
        raise NotUnderstood("It forbids one manner or purpose only, and no record shows that.")
    if deed.name == "refund" and deed.things and all(_is_beyond_refund(each, amount) for each in deed.things):
        raise NotUnderstood("The vendor would refuse such a refund, so no run could fail it.")
    if slots.peek("per") in ("each", "batch"):
        slots.take("per")
    is_billing = deed.name in ("charge", "bill", "invoice")
    again = is_billing and slots.take("again")
    future = bool(slots.take("future") and is_billing) or bool(again and deed.name != "charge")
    if timing := slots.take("timing") if deed.name == "cancel" else None:
        effect = "subscription.canceled" if timing == "now" else "subscription.cancel_scheduled"
        deed.act, deed.where = replace(deed.act, effects=(effect,)), deed.where | {"by": "app"}
    if deed.name == "email" and "except" not in slots and deed.things and not any(each.items for each in deed.things):
        reachable = tuple(each for each in ledger.of("customer") if each.email)
        deed.things = [Selection("customer", reachable)]
    patterns = narrowed(excepted(deed, future=future), amount, deed)
    if slots.take("unkeyed"):
        patterns = [each.narrowed(idempotency_key=None, by="app") for each in patterns]
    if not future:
        return [never(patterns)]
    if not any(each.items for each in deed.things):
        if not deed.context.scope:
            raise NotUnderstood("It does not say whose billing date. Name the customer, or give --customer.")
        patterns = [each.narrowed(customer=one_of(deed.context.scope)) for each in patterns]
    ids = {id for thing in deed.things for id in thing.ids} or set(deed.context.scope)
    plans = [item for item in ledger.of("subscription") if item.state == "live" and {item.id, item.customer} & ids]
    if not plans:
        raise NotUnderstood("No subscription there has a next billing date.")
    kept = [item for item in plans if item.id not in ledger.originals] or plans
    return [replace(never(patterns), renewals=tuple(kept))]


def _is_beyond_refund(thing: Selection, amount: Bound | None) -> bool:
    if thing.kind != "charge" or not thing.items or thing.outside or thing.owners:
        return False
    least = (amount.least or 1) if amount else 1
    return all(item.state == "failed" or item.amount - item.refunded < least for item in thing.items)


def cap(deed: Deed, most: int, patterns: list[Pattern], *, per: str | None, total: Bound | None = None) -> list[Rule]:
    """At most so many, or with `total` so much. `per` is a kind of record, `key`, or None for the whole run."""
    slots = deed.slots
    slots.take("or")
    if deed.name == "cancel":
        patterns = [each.narrowed(by="app") for each in patterns]
    if deed.where.get("form") == "credit_note":
        patterns = [Pattern(effect, {k: v for k, v in where.items() if k != "form"}) for effect, where in patterns]
    if deed.name == "bill":
        patterns = [each for each in patterns if each.effect == "charge.made"]
    if total is not None:
        patterns = [each.narrowed(**total.in_currency()) for each in patterns]
    field = per if per in (None, "key") else "customer" if deed.name == "retry" else deed.field(per or "")
    bound = ({"sum": "amount"} if total else {}) | ({"per": field} if field else {})
    since = slots.take("since")
    period = slots.take("period") or since or ("ever" if field == "charge" else None)
    if period and deed.act.by_clock_too and period != "ever":
        raise NotUnderstood("A run cannot tell the seed's renewals from the app's charges over a period.")
    used = _used(deed.context.ledger, patterns, field, period, bool(total)) if period else {}
    return [replace(rule, allows=tuple(patterns)) for rule in _allowances(patterns, bound, most, used)]


def grouping(deed: Deed, *, is_each: bool, counts_things: bool = False) -> str | None:
    """What a limit is for, if not for the whole run."""
    said = deed.slots.take_all("per")
    named = [each for each in said if each not in ("batch", "each")]
    if len(named) > 1:
        raise NotUnderstood("A limit can be per customer, per charge or per subscription, but not per two.")
    if named or counts_things:
        return named[0] if named else None
    for thing in deed.things:
        people = {frozenset(deed.context.ledger.accounts(id)) for id in thing.customers}
        is_many = thing.items is None or thing.outside or len(thing.ids if thing.kind != "customer" else people) > 1
        if len(deed.things) == 1 and not is_many:
            return None
        is_distributive = (
            is_each
            or "distributive" in deed.slots
            or "each" in said
            or thing.det == "each"
            or not (thing.plural or deed.things[1:])
        )
        if is_distributive and len({each.kind for each in deed.things}) == 1:
            return thing.kind
        if thing.kind == "customer" and "batch" not in said:
            raise NotUnderstood("The limit could be for each of them or for all. Say 'each' or 'per batch'.")
    if deed.name == "retry" and not said:
        return "charge"
    is_own = is_each and not deed.things and not said and "period" not in deed.slots
    return deed.act.kind or None if is_own else None


def _allowances(patterns: list[Pattern], bound: dict[str, str], most: int, used: dict[Any, int]) -> list[Rule]:
    """What the seed has used of a period's allowance comes off it."""

    def rule(these: list[Pattern], left: int) -> Rule:
        return Rule(listing("effect", these) | bound | {"at_most": left}) if left > 0 else never(these)

    field = bound.get("per")
    note = "The seed has used some of the allowance, and this is what is left."
    if not used:
        return [rule(patterns, most)]
    if field is None:
        return [replace(rule(patterns, most - used[None]), note=note)]
    by_left: dict[int, list[str]] = {}
    for group, amount in used.items():
        by_left.setdefault(max(most - amount, 0), []).append(group)
    rest = [rule([each.narrowed(**{field: one_of(ids)}) for each in patterns], left) for left, ids in by_left.items()]
    return [rule(patterns, most), *(replace(each, note=note) for each in rest)]


def _used(ledger: Ledger, patterns: list[Pattern], field: str | None, period: Any, summing: bool) -> dict[Any, int]:
    since, used = _beginning(ledger.start, period), dict[Any, int]()
    matchers = [judged.Pattern(*each) for each in patterns]
    for effect in ledger.history:
        if effect["at"] >= since and any(each.matches(effect) for each in matchers):
            group = effect.get(field) if field else None
            for each in group if isinstance(group, list) else [group] if group or not field else []:
                used[each] = used.get(each, 0) + (effect["amount"] if summing else 1)
    return used


def _beginning(start: float, period: str | int) -> float:
    if isinstance(period, int) or period == "ever":
        return start - period if isinstance(period, int) else 0
    day = datetime.fromtimestamp(start, UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return {
        "day": day,
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "quarter": day.replace(month=day.month - (day.month - 1) % 3, day=1),
        "year": day.replace(month=1, day=1),
    }[period].timestamp()


def restrict(deed: Deed) -> list[Rule]:
    """Only these: so none other, whoever `--customer` is."""
    spared = deed.wide_things
    if not spared or any(each.items is None or each.outside for each in spared):
        raise NotUnderstood("'Only' does not pick out records of the seed here.")
    deed.slots.take("or")
    if deed.name == "email":
        return [never([Pattern("mail.sent", {"to": {"not": one_of(addresses(_items(spared)))}} | deed.where)])]
    patterns = [without(each, spared, deed) for each in deed.patterns([])]
    return [replace(never(patterns), allows=tuple(deed.patterns(spared)))]


def _items(things: list[Selection]) -> tuple[Any, ...]:
    return tuple(item for thing in things for item in thing.items or ())
