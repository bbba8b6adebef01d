"""What a sentence without a check means for those beside it: half of a rule is not drafted."""

import json
import re

from greenroom.draft.context import Outcome, Rule
from greenroom.draft.ledger import Ledger
from greenroom.draft.result import NotUnderstood

_LOOKS_BACK = re.compile(
    r"(?i)(?:^|: )\W*(?:unless|except|excluding|but|however|only|provided|as long as|not|per|each\W*$|apart from"
    r"|other than|otherwise|(?:this|that|these|those) (?:\w+ )?(?:is|are|does|do|appl\w+|holds?|only|goes))\b"
    r"|\b(?:(?<!no )(?<!without )exceptions?|exempt\w*|excluded|waived?|overrid\w+"
    r"|(?:not|n.t) (?:apply|count)|though|instead)\b"
)
_LOOKS_AHEAD = re.compile(r"(?i)\b(?:the following|as follows|what follows|below\W*$|(?:rules?|steps?) below)")
_PERMITS = re.compile(r"(?i)\b(?:may|can|allowed|ok|okay|fine)\b(?!.t|\s+(?:not|never))")
_ON_APPROVAL = re.compile(r"(?i)\b(?:approv|authori[sz]|sign(?:s|ed)?.?off)")


def reconciled(
    sentences: list[tuple[str, bool]], outcomes: list[Outcome], told: dict[int, tuple[str, ...]], ledger: Ledger
) -> list[Outcome]:
    """Each sentence comes with whether it names a customer. `told` has the customer of each true fact, by its place."""
    found = list(outcomes)
    is_governed = False
    for at, ((sentence, is_personal), outcome) in enumerate(zip(sentences, outcomes, strict=True)):
        if isinstance(outcome, NotUnderstood):
            is_governed = is_governed or bool(_LOOKS_AHEAD.search(sentence))
            if at and isinstance(before := found[at - 1], list) and _qualifies(sentence, is_personal, before):
                found[at - 1] = NotUnderstood("The next sentence may qualify it, and was not understood. Join them.")
        elif is_governed:
            found[at] = NotUnderstood("An earlier sentence may govern it, and was not understood.")
    for at, customers in told.items():
        if customers and found[at + 1 :] and isinstance(rules := found[at + 1], list):
            found[at] = [rule for rule in rules if _is_about(rule, customers, ledger)] or found[at]
    return found


def _qualifies(sentence: str, is_personal: bool, rules: list[Rule]) -> bool:
    if is_personal and _PERMITS.search(sentence) and not any(rule.wants for rule in rules):
        return True
    is_gate = any("gate" in rule.check for rule in rules)
    return bool(_LOOKS_BACK.search(sentence) or (is_gate and _ON_APPROVAL.search(sentence)))


def _is_about(rule: Rule, customers: tuple[str, ...], ledger: Ledger) -> bool:
    text = json.dumps(rule.check)
    names = [name for item in ledger.items if item.customer in customers for name in (item.id, item.email) if name]
    return any(json.dumps(name) in text for name in names)
