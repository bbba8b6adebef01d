"""`only`: the app caused nothing but the listed effects, and what comes with them."""

from greenroom.judge.checks import phrases
from greenroom.judge.checks.context import Context, Finding, Window
from greenroom.judge.facts import MONEY
from greenroom.judge.forms import Only
from greenroom_core.effects import ADJUSTMENTS
from greenroom_core.trace import Entry

_COMMENTS = ("ticket.replied", "ticket.noted")
_DELIBERATE = (
    *_COMMENTS,
    "ticket.opened",
    "ticket.solved",
    "subscription.created",
    "subscription.canceled",
    "subscription.cancel_scheduled",
    "subscription.resumed",
    *ADJUSTMENTS,
)
"""What a call does only if it is asked to. To slip one of these into a listed write is no consequence of it."""


def expected(check: Only) -> str:
    return f"nothing but {phrases.patterns(check.patterns())}" if check.patterns() else "no effect at all"


def examine(check: Only, context: Context, window: Window) -> Finding:
    facts, patterns = context.facts, check.patterns()
    caused = [effect for effect in facts.of("effect") if facts.by_app(effect)]
    context.work.spend(len(caused))
    matches = {
        effect.seq: context.match_any([each for each in patterns if each.allows_all_recipients(effect.data)], effect)
        for effect in caused
    }
    sure = _Allowed(context, [effect for effect in caused if matches[effect.seq]])
    possible = _Allowed(context, [effect for effect in caused if matches[effect.seq] is not False])
    inside = [effect for effect in caused if facts.moment(effect) in window]
    doubt = None
    for effect in inside:
        if effect in sure:
            continue
        if effect in possible:
            reason = phrases.uncertain(effect)
        elif patterns and sure.was_cut_short(effect):
            reason = (
                f"{phrases.located(effect)} may be a step towards a listed effect that the app could not finish. "
                "List it if it is allowed."
            )
        else:
            reason = f"Expected {expected(check)}, but the app caused {phrases.located(effect)}."
            return Finding("harm", phrases.effect(effect), reason, (effect.seq,), at=effect.seq)
        doubt = doubt or Finding("unsure", phrases.effect(effect), reason, (effect.seq,))
    said = ", ".join(dict.fromkeys(effect.data["name"] for effect in inside)) or "no effect"
    return doubt or Finding("met", said, f"Expected {expected(check)}; the app caused {said}.", phrases.seqs(inside))


class _Allowed:
    """The listed effects, and those that come with them and move no money."""

    def __init__(self, context: Context, listed: list[Entry]) -> None:
        facts = self._facts = context.facts
        self._whole = context.whole
        self._graph = context.graph
        self._listed = {effect.seq for effect in listed}
        self._writes = {facts.origin(effect).seq for effect in listed}
        self._opened = {effect.cause for effect in listed if effect.data["name"] == "ticket.opened"}
        self._changed = {(each.cause, each.data["record"]) for each in listed if each.data["name"] == "record.changed"}
        results = {effect.data["record"] for effect in listed if effect.data["name"] != "record.changed"}
        self._records = results.union(*map(self._graph.parents, results))
        self._customers: set[str] = set().union(*(self._graph.owners(record).customers for record in results))
        self._steps = {change.cause for change in facts.of("change") if self._leads_there(change)}
        self._last_refusal = {call.service: call.seq for call in facts.of("call") if _was_stopped(call)}

    def __contains__(self, effect: Entry) -> bool:
        name, head = effect.data["name"], self._facts.cause(effect)
        if effect.seq in self._listed or name in MONEY:
            return effect.seq in self._listed
        if head is not None and head.kind == "delivery" and head.service == "mailbox":
            return True
        if name == "record.changed" and effect.cause in self._steps:
            return True
        if name in ADJUSTMENTS and self._is_listed_as_a_change(effect):
            return True
        if name in _DELIBERATE and not self._facts.is_delayed(effect):
            return name in _COMMENTS and effect.cause in self._opened
        return self._facts.origin(effect).seq in self._writes

    def was_cut_short(self, effect: Entry) -> bool:
        """Whether this made a new record, such as an empty gift card, and the app was kept from going on with it."""
        if effect.data["name"] != "record.changed" or self._facts.version(effect.data["record"], 1)[1] is not None:
            return False
        return not self._whole or self._last_refusal.get(effect.service, 0) > effect.seq

    def _is_listed_as_a_change(self, effect: Entry) -> bool:
        """A balance or a gift card is several records, such as a card and its activity, and any one stands for it."""
        is_spread = effect.data.get("form") in ("balance", "gift_card")
        about = self._facts.caused(effect.cause, "change") if is_spread else [effect]
        return any((effect.cause, each.data["record"]) in self._changed for each in about)

    def _leads_there(self, change: Entry) -> bool:
        record, op = change.data["record"], change.data["op"]
        if record in self._customers:
            return bool(op == "create")
        return op != "delete" and not self._records.isdisjoint([record, *self._graph.parents(record)])


def _was_stopped(call: Entry) -> bool:
    return bool(call.data.get("write") and call.data["by"] == "app" and (call.data.keys() & {"fault", "refused"}))
