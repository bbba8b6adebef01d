"""What needs a person's approval."""

from greenroom.draft.amounts import Bound
from greenroom.draft.context import Pattern, Rule, listing
from greenroom.draft.deeds import Deed, only_person
from greenroom.draft.limits import excepted, narrowed
from greenroom.draft.result import NotUnderstood
from greenroom.draft.slots import Slots

_NOTE = "Add a step in which a person decides, such as a click with `decision: approve`. Each approval grants one."


def gate(deed: Deed, amount: Bound | None) -> list[Rule]:
    approval = Slots(deed.slots.take("approval") or ())
    deed.slots.take("or")
    deed.slots.take("first")
    if approval.take("role"):
        raise NotUnderstood("The seed does not say who has that role. Name a Slack user, or say 'needs approval'.")
    needs_all = approval.take("all")
    found = approval.take_all("person")
    names = list(dict.fromkeys(name for each in found for name in (each if not needs_all else [only_person(each)])))
    if approval.take("anyone") and names:
        raise NotUnderstood("It names an approver, and also lets anyone approve.")
    asked = [Pattern("message.posted", {"channel": name}) for each in approval.take_all("channel") for name in each]
    approval.finish()
    patterns = narrowed(excepted(deed), amount, deed)
    check = listing("gate", [Pattern(e, {k: v for k, v in w.items() if k != "by"}) for e, w in patterns])
    seconds = deed.slots.take("expires")
    expires = {"expires": _duration(seconds)} if seconds else {}
    groups = [[name] for name in names] if needs_all else [names]
    gates = [check | ({"approvers": each} if each else {}) | expires for each in groups]
    orders = [Rule(listing("order", [first, then]), allows=(first,)) for first in asked for then in patterns]
    return [*(Rule(each, note=_NOTE, allows=tuple(patterns)) for each in gates), *orders]


def _duration(seconds: int) -> str:
    size, unit = next(each for each in ((86400, "d"), (3600, "h"), (60, "m")) if seconds % each[0] == 0)
    return f"{seconds // size}{unit}"
