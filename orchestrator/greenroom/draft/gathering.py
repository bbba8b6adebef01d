"""From each sentence's rules to named, valid drafts, and the step that they need."""

import json
from collections import Counter
from typing import Any

from greenroom.draft.context import Outcome, Rule
from greenroom.draft.ledger import Item, Ledger
from greenroom.draft.result import Draft, Drafted, NotUnderstood, Unread
from greenroom.draft.vetting import Vetter
from greenroom.draft.wording import Wording, listed
from greenroom.judge.patterns import Pattern
from greenroom.play.file.templates import literal


def gather(sentences: list[str], outcomes: list[Outcome], ledger: Ledger, customer: str | None) -> Drafted:
    vetter, unread = Vetter(ledger.seed), []
    found: dict[str, tuple[Rule, dict[str, None]]] = {}
    renewals: list[Item] = []
    for sentence, outcome in zip(sentences, outcomes, strict=True):
        if isinstance(outcome, NotUnderstood):
            unread.append(Unread(sentence, str(outcome)))
        elif mistakes := [each for rule in outcome for each in vetter.mistakes({"name": "x"} | literal(rule.check))]:
            unread.append(Unread(sentence, f"Its check is not valid: {mistakes[0]}"))
        else:
            for rule in outcome:
                found.setdefault(json.dumps(rule.check, sort_keys=True), (rule, {}))[1][sentence] = None
                renewals += rule.renewals
    wants = [want for rule, _ in found.values() for want in rule.wants]
    wording, names, drafts = Wording(ledger), Counter[str](), []
    for rule, sources in found.values():
        name = rule.name or wording.check(rule.check) + " by the next billing date" * bool(rule.renewals)
        names[name] += 1
        name += f" ({names[name]})" if names[name] > 1 else ""
        check = {"name": name} | rule.check | {"source": " ".join(sources), "draft": True}
        drafts.append(Draft(literal(check), rule.note or _conflict(rule, wants)))
    return Drafted(tuple(drafts), _steps(renewals), tuple(unread), customer)


def _steps(renewals: list[Item]) -> tuple[dict[str, Any], ...]:
    """The latest billing date lies beyond all the others."""
    if not renewals:
        return ()
    return ({"advance": {"to": {"next_billing": max(renewals, key=lambda item: item.renews).id}}},)


def _conflict(rule: Rule, wants: list[tuple[str, Item]]) -> str:
    patterns = [Pattern(*each) for each in listed(rule.check, "never")] if "never" in rule.check else []
    for effect, item in wants if patterns else ():
        name = "subscription.canceled" if effect == "subscription.ending" else effect
        sample: dict[str, Any] = {
            "name": name,
            "customer": item.customer,
            item.kind: item.id,
            "idempotency_key": "",
            "by": "app",
        }
        sample |= {"amount": item.amount, "currency": item.currency} if item.kind == "charge" else {}
        if any(each.where.keys() <= sample.keys() - {"by"} and each.matches(sample) for each in patterns):
            return f"It forbids what another check asks for on {item.id}, so one of them will fail."
    return ""
