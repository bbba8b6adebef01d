"""From one reading of a sentence to rules: what its clauses share, and what is too unclear to share."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from greenroom.draft import sequence
from greenroom.draft.context import Context, Rule, Selection, listing
from greenroom.draft.grammar import Features
from greenroom.draft.meaning import rules_of
from greenroom.draft.result import NotUnderstood
from greenroom.draft.slots import Slots
from greenroom.draft.things import select

_OWN = ("act", "form", "noun", "det", "count", "full", "repeated", "plans_only")
"""What a deed has even when it leans on the next, as `refunds` does in `refunds or credits over $50`."""
_SHARED = ("need", "approval", "expires", "conditional", "relation", "event", "except")
_MONEY = ("refund", "credit", "money")
_SPLIT = "Write a sentence for each."


def read_sentence(features: Features, context: Context) -> list[Rule]:
    front = Slots(tuple(each for each in features if each[0] not in ("clause", "joiner")))
    clauses = [value for key, value in features if key == "clause"]
    joiners = [Slots(value) for key, value in features if key == "joiner"]
    _require_clear_scope(clauses, joiners)
    if (label := front.take("label")) and not all(_mentions(each, ("act", dict(label)["act"])) for each in clauses):
        raise NotUnderstood("Its label names another deed than its rule does.")
    for fact in front.take_all("fact"):
        learn(fact, context)
    if len(topics := front.take_all("topic")) > 1:
        raise NotUnderstood("It has two conditions. " + _SPLIT)
    context.topic = _topic(topics[0], clauses[0], context) if topics else None
    rules: list[Rule] = []
    before: list[Rule] = []
    for clause, previous, following, joiner in zip(
        clauses, [(), *clauses], [*clauses[1:], ()], [Slots(()), *joiners], strict=False
    ):
        if "ditto" in dict(following) and _only_allows(clause):
            continue
        if "looking" in dict(clause):
            context.remember(select(dict(clause)["thing"], "charge", context))
            continue
        found = _clause(_completed(clause, previous) + front.features(), context)
        is_next = joiner.peek("word") == "then" and "looking" not in dict(previous)
        rules += found + (_then(before, found) if is_next else [])
        context.wanted = tuple(dict.fromkeys([*context.wanted, *(want for rule in found for want in rule.wants)]))
        before = found
    if "looking" in dict(clauses[-1]):
        raise NotUnderstood("It only asks to look, and no check sees a read.")
    context.topic = None
    return rules


def learn(fact: Features, context: Context) -> None:
    """`Teo was charged twice`."""
    if not dict(fact).keys() & {"id", "customer"} and not (context.scope and dict(fact).get("det") == "the"):
        raise NotUnderstood("It tells what happened, but not to whom.")
    context.remember(people := select(fact, "customer", replace(context, subject=())))
    context.subject = tuple(people.ids)


def _only_allows(clause: Features) -> bool:
    """`you may give credits`, before `but no more than two`."""
    figures = ("count", "times", "amount", "need", "only", "only_thing", "relation", "except", "per", "period")
    return dict(clause).get("mood") == "may" and not any(_mentions(clause, (key,)) for key in figures)


def _completed(clause: Features, previous: Features) -> Features:
    """`never twice` is about the deed before it."""
    if "same_need" in dict(clause):
        if not _mentions(previous, ("asking",)) or _mentions(previous, ("mood",)) or _mentions(previous, ("expires",)):
            raise NotUnderstood("It does not say what that person must do.")
        return tuple(each for each in clause if each[0] != "same_need")
    if "same_subject" in dict(clause):
        if not (subject := tuple(each for each in previous if each[0] in ("thing", "also"))):
            raise NotUnderstood("It does not say which records it is about.")
        if _mentions(previous, ("mood", "never")) and not _mentions(clause, ("mood", "never")):
            raise NotUnderstood("Its negation could reach over the whole of it. " + _SPLIT)
        return (*subject, *(each for each in clause if each[0] != "same_subject"))
    if "instead" in dict(clause):
        return (*_recipients(previous), *(each for each in clause if each[0] != "instead"))
    if "ditto" not in dict(clause):
        return clause
    deeds = [value for key, value in previous if key == "deed"]
    if len(deeds) != 1 or _mentions(deeds, ("except",)):
        raise NotUnderstood("It does not say what must not happen.")
    kept = ("act", "noun", "form", "thing", "also", "channel", "person", "address", "via")
    if "whom" in dict(clause) and _mentions(previous, ("mood", "never")) == ("reversed" in dict(clause)):
        raise NotUnderstood("It is unclear what 'only' is about.")
    dropped = ("thing", "also") if "whom" in dict(clause) else ()
    deed = tuple(each for each in (*previous, *deeds[0]) if each[0] in kept and each[0] not in dropped)
    return (("deed", deed), *(each for each in clause if each[0] not in ("ditto", "whom", "reversed")))


def _recipients(clause: Features) -> Features:
    """In `give Dev a credit instead of a refund`, it is Dev who gets no refund."""
    deeds = [value for key, value in clause if key == "deed"]
    things = tuple(each for part in (clause, *deeds) for each in part if each[0] in ("thing", "also"))
    is_paying = len(deeds) == 1 and dict(deeds[0]).get("act") in _MONEY and not _mentions(clause, ("mood",))
    if not (is_paying and things and all(dict(thing).get("kind") == "customer" for _, thing in things)):
        raise NotUnderstood("It does not say who gets the one and not the other.")
    return things


def _topic(features: Features, clause: Features, context: Context) -> Selection:
    kind = "subscription" if _mentions(clause, ("act", "cancel")) else "charge"
    topic = select(features, kind, context)
    if topic.outside or topic.same:
        raise NotUnderstood("Put its condition after the verb, as in 'never refund a charge that is not a duplicate'.")
    context.remember(topic)
    return topic


def _clause(features: Features, context: Context) -> list[Rule]:
    slots = Slots(features)
    if slots.take("nothing_else"):
        slots.finish()
        if context.is_early:
            return []
        if not context.allowed:
            raise NotUnderstood("'Nothing else' needs every other sentence to be understood, and to allow something.")
        return [Rule(listing("only", list(context.allowed)))]
    if slots.take("exclusive"):
        return [sequence.exclusion(slots, context)]
    deeds = [value for key, value in features if key == "deed"]
    rest = tuple(each for each in features if each[0] != "deed")
    if any(_is_charges_amount(deed) for deed in deeds):
        raise NotUnderstood("It is unclear what the amount is of.")
    is_joint = "joint" in slots
    deeds = _coordinated(deeds, slots)
    if len(deeds) > 1 or not is_joint:
        rest = tuple(each for each in rest if each[0] != "joint")
    if len(deeds) > 1 and any(key in slots for key in ("count", "times", "total")):
        raise NotUnderstood("The limit could be for each kind or for all. " + _SPLIT)
    if context.topic is not None and context.topic.items is not None:
        _require_topic(deeds, rest, context.topic)
    return [rule for deed in deeds for rule in rules_of(deed + rest, context)]


def _is_charges_amount(deed: Features) -> bool:
    """In `refunds for charges over $100`, the amount is not the refund's."""
    pairs = [(before, value) for before, (key, value) in pairwise(deed) if key == "amount" and before[0] == "thing"]
    return any(_mentions(thing, ("kind", "charge")) and not _mentions(amount, ("cmp", "eq")) for thing, amount in pairs)


def _require_topic(deeds: list[Features], rest: Features, topic: Selection) -> None:
    """A condition on some records holds only for a deed that is about those records, or about their customers."""
    for deed in deeds:
        things = [value for key, value in deed + rest if key in ("thing", "also")]
        if not things and dict(deed).get("act") in ("post", "notify") and not _mentions(deed, ("via", "email")):
            raise NotUnderstood("A message cannot be made to depend on a record. Name an event, such as a refund.")
        if topic.kind != "customer" and any("id" in dict(each) or "customer" in dict(each) for each in things):
            raise NotUnderstood("Its condition is about other records than its rule.")


def _coordinated(deeds: list[Features], clause: Slots) -> list[Features]:
    if len(deeds) == 1:
        return deeds
    *earlier, last = deeds
    leaning = [all(key in _OWN for key, _ in deed) for deed in earlier]
    acts = [dict(deed)["act"] for deed in deeds]
    counts = [dict(deed).get("count") for deed in deeds]
    if all(leaning) and sorted(acts) == ["credit", "refund"] and not counts[-1] and not _mentions(deeds, ("form",)):
        return [earlier[0] + last]
    if any(counts) and not all(counts):
        raise NotUnderstood("The number could be for one kind or for all. " + _SPLIT)
    found = []
    for deed, leans in zip(earlier, leaning, strict=True):
        is_money = dict(deed)["act"] in _MONEY
        lent = [(k, v) for k, v in last if (k not in _OWN if leans else k in _SHARED) and (is_money or k != "amount")]
        found.append(deed + tuple(each for each in lent if each[0] not in dict(deed)))
    if counts[0] and counts[-1] and "cmp" not in dict(counts[-1]):
        cmp = tuple(each for each in counts[0] if each[0] == "cmp")
        last = tuple((key, cmp + value if key == "count" else value) for key, value in last)
    if not all(leaning) and _mentions(last, ("need",)) and "joint" in clause and not _mentions(earlier, ("amount",)):
        raise NotUnderstood("The approval could be for one deed or for both. " + _SPLIT)
    return [*found, last]


def _require_clear_scope(clauses: list[Features], joiners: list[Slots]) -> None:
    """In `never refund X and cancel Y`, nobody can tell how far `never` reaches."""
    governing = None
    for earlier, joiner, later in zip(clauses, joiners, clauses[1:], strict=False):
        word, is_bare = joiner.peek("word"), "bare" in dict(later) and not _mentions(later, ("mood",))
        governing = dict(earlier).get("mood") if "scoped" in dict(earlier) else governing if is_bare else None
        is_plain_break = word == "but" or (len(clauses) == 2 and (word == "comma" or "comma" in joiner))
        is_unclear = governing == "may" or (governing and not is_plain_break)
        if is_unclear and is_bare and not _mentions(later, ("act", "keep")):
            raise NotUnderstood(f"'{str(governing).title()}' could reach over the whole of it. " + _SPLIT)
        is_loose = word in ("and", "comma", "then") and is_bare and "bare" in dict(earlier)
        if is_loose and not _mentions(earlier, ("mood",)) and "comma" not in joiner:
            _require_own_ending(earlier, later)


def _require_own_ending(earlier: Features, later: Features) -> None:
    is_about_someone = _mentions(earlier, ("id",)) or _mentions(earlier, ("customer",))
    for key in ("need", "except", *(() if is_about_someone else ("trailing",))):
        if _mentions(later, (key,)) and not _mentions(earlier, (key,)) and not _mentions(later, ("asking",)):
            raise NotUnderstood("Its ending could be for the last deed or for all. Put that first, or split it.")


def _then(first: list[Rule], second: list[Rule]) -> list[Rule]:
    earlier, later = ([rule for rule in rules if _is_duty(rule)] for rules in (first, second))
    if not (earlier and later):
        raise NotUnderstood("'Then' must stand between two things that have to happen.")
    served = [{item.customer for rule in rules for _, item in rule.wants} for rules in (earlier, later)]
    if served[0] and not served[1] <= served[0]:
        raise NotUnderstood("Order is judged for each customer, and these deeds are for different ones.")
    return [replace(rule, allows=()) for rule in sequence.order(list(earlier[0].allows), list(later[0].allows))]


def _is_duty(rule: Rule) -> bool:
    return bool(rule.allows) and bool(rule.check.keys() & {"exactly", "at_least"})


def _mentions(features: Any, wanted: tuple[str, ...]) -> bool:
    """Whether a feature with this key, or this key and value, is there at any depth."""
    if not isinstance(features, tuple | list):
        return False
    return (len(features) == 2 and tuple(features[: len(wanted)]) == wanted) or any(
        _mentions(each, wanted) for each in features
    )
