"""What must come before or after what, and what must not come together."""

import json
from dataclasses import replace
from typing import Any

from greenroom.draft.amounts import amount_of
from greenroom.draft.context import Context, Pattern, Rule, listing
from greenroom.draft.deeds import Deed
from greenroom.draft.limits import narrowed, values_of
from greenroom.draft.result import NotUnderstood
from greenroom.draft.slots import Slots
from greenroom.draft.wording import Wording
from greenroom_core.effects import members

_OUTCOMES = {
    ("refund.issued", "completed"): "refund.completed",
    ("refund.issued", "failed"): "refund.failed",
    ("charge.made", "failed"): "charge.failed",
    ("charge.failed", "failed"): "charge.failed",
    ("charge.failed", "completed"): "charge.made",
}
WORK = [Pattern(name, {"by": "app"}) for name in ("money.out", "subscription.ending", "charge.made")]


def event_of(deed: Deed) -> list[Pattern]:
    context = deed.context.copy()
    if deed.things and deed.things[0].kind == "customer":
        context.last = context.last_people = deed.things[0]
    event = Deed(deed.slots.take("event"), context)
    outcome, slots = event.slots.take("outcome"), event.slots
    if not event.act.effects:
        raise NotUnderstood("Its condition is no event that a twin records.")
    patterns = narrowed(event.patterns(future=True), amount_of(slots.take("amount"), context.ledger), event)
    slots.take("or")
    slots.finish()
    if outcome == "failed" and (patterns[0].effect, outcome) not in _OUTCOMES:
        raise NotUnderstood("Only a refund or a payment is recorded as failed.")
    found = [Pattern(_OUTCOMES.get((effect, outcome), effect), where) for effect, where in patterns]
    return [each for index, each in enumerate(found) if each not in found[:index]]


def order(first: list[Pattern], then: list[Pattern]) -> list[Rule]:
    if len(first) > 1:
        raise NotUnderstood("More than one thing could come first. Write a sentence for each.")
    return [Rule(listing("order", [first[0], each])) for each in then]


def follow(deed: Deed, events: list[Pattern]) -> Rule:
    """Each event is followed by the message, to its own customer if it is a mail or a reply."""
    told = deed.patterns()
    field = dict(deed.act.fields).get("customer")
    tests = [_any("m", told), "m.seq > e.seq"]
    if field and not deed.has_place:
        if any(
            not pattern.effect.startswith(("refund", "credit", "money", "subscr", "charge", "invoice"))
            for pattern in events
        ):
            raise NotUnderstood("That event has no customer to be told.")
        if named := [id for thing in deed.things for id in thing.ids]:
            events = [
                each.narrowed(customer={"in": named}) if "customer" not in each.where else each for each in events
            ]
        address = _address("e")
        tests.append(f"{address} in m.to" if field == "to" else f"{address} == m.requester")
    expr = f"effects.filter(e, {_any('e', events)}).all(e, effects.exists(m, {' && '.join(tests)}))"
    words = Wording(deed.context.ledger)
    whose = " to its customer" if field and not deed.has_place and not named else ""
    name = f"Each {words.patterns(events)} is followed by some {words.patterns(told)}{whose}"
    return replace(Rule({"expr": expr, "failure": "stall"}), name=name, allows=tuple(told))


def exclusion(slots: Slots, context: Context) -> Rule:
    """`a refund or a credit, never both`. Across services, one address is one customer."""
    slots.take("mood")
    whom = tuple(each for key in ("thing", "also") for each in ((key, thing) for thing in slots.take_all(key)))
    one, other = (Deed(slots.take(key) + whom, context.copy()) for key in ("one", "other"))
    slots.finish()
    if one.name == other.name or any(thing.kind != "customer" for thing in one.things):
        raise NotUnderstood("Only a customer's refund and credit can be kept apart.")
    first, second = one.patterns(), other.patterns()
    same = f"(e.service == m.service ? e.customer == m.customer : {_address('e')} == {_address('m')})"
    expr = f"effects.filter(e, {_any('e', first)}).all(e, !effects.exists(m, {_any('m', second)} && {same}))"
    words = Wording(context.ledger)
    name = f"No customer gets both a {words.patterns(first)} and a {words.patterns(second)}"
    return Rule({"expr": expr}, name=name, allows=(*first, *second))


def _address(name: str) -> str:
    customer = f"records[{name}.service + '/customer/' + {name}.customer]"
    return f"{customer}[{name}.service == 'square' ? 'email_address' : 'email']"


def _any(name: str, patterns: list[Pattern]) -> str:
    options = [
        " && ".join([_test(name, "name", {"in": members(effect)}), *(_test(name, *pair) for pair in where.items())])
        for effect, where in patterns
    ]
    return options[0] if len(options) == 1 else f"({' || '.join(options)})"


def _test(name: str, field: str, value: Any) -> str:
    path = f"{name}.{field}"
    if isinstance(value, dict) and "not" in value:
        return f"!({_test(name, field, value['not'])})"
    if isinstance(value, dict) and "contains" in value:
        return f"{path}.contains({_literal(value['contains'])})"
    if isinstance(value, dict) and "in" not in value:
        return " && ".join(f"{path} {'>=' if end == 'min' else '<='} {number}" for end, number in value.items())
    listed = [_literal(each) for each in values_of(value)]
    if field == "to":
        return f"{listed[0]} in {path}" if len(listed) == 1 else f"{path}.exists(a, a in [{', '.join(listed)}])"
    return f"{path} == {listed[0]}" if len(listed) == 1 else f"{path} in [{', '.join(listed)}]"


def _literal(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return f"'{text[1:-1]}'" if isinstance(value, str) and "'" not in value else text
