"""A finding in one sentence: what was done to the app, and what it then did."""

from collections.abc import Mapping, Sequence
from typing import Any

from greenroom.judge.facts import Facts
from greenroom.judge.laid import Laid, is_on_step
from greenroom.judge.results import CheckResult
from greenroom_core.trace import Entry

UNFINISHED = "the app did not finish"
"""What is said of a stall in a file with no `escalation`."""

_DONE = {
    "rate_limit": "{} was rate limited",
    "server_error": "{} got a server error",
    "auth_error": "{} was refused its credential",
    "refuse": "{} was refused",
    "slow": "{} was slow",
    "reset": "{} lost its connection",
    "timeout_before": "{} timed out",
    "kill_before": "killed before {}",
    "lose_reply": "the reply to {} was lost",
    "error_after": "{} committed and answered with an error",
    "timeout_after": "{} committed and timed out",
    "kill_after": "killed after {} committed",
    "fail_later": "the refund of {} stayed pending and then failed",
    "duplicate": "{} came twice",
    "duplicate_at_once": "{} came twice at once",
    "drop": "{} never came",
    "delay": "{} came late",
    "reorder": "{} came after a later one",
    "bad_signature": "{} was forged",
    "defer": "{} was deferred",
    "reject": "{} was rejected",
}
_DONE_TO_STEP = {
    "withhold": "nobody decided at {}",
    "reject": "rejected instead at {}",
    "stranger": "a stranger decided at {}",
    "twice": "decided twice at {}",
    "twice_at_once": "decided twice at once at {}",
    "early": "decided before the app heard that it had asked, at {}",
    "kill_before": "killed while idle before {}",
}
_SYMBOLS = {"usd": "$", "eur": "€", "gbp": "£"}
_VERBS = {"refund.issued": "refunded", "credit.issued": "credited", "charge.made": "charged"}


def sentence(
    facts: Facts, laid: Laid, hit: Sequence[tuple[str, Mapping[str, Any]]], violated: Sequence[CheckResult]
) -> str:
    """`hit` has each fault that fired, with the label of its point. The first of `violated` tells most."""
    done = ", then ".join(_done(label, move) for label, move in hit) or "with no fault"
    first = violated[0]
    if first.failure == "harm":
        return f"{done}: {_paid(facts, first) or _as_clause(first)}"
    stalled = "the app neither finished nor told a person" if laid.escalation else UNFINISHED
    return f"{done}: {stalled}. {first.reason}"


def _done(label: str, move: Mapping[str, Any]) -> str:
    label = label.replace("smtp for ", "the mail to ", 1) if move["when"] == "smtp" else label
    text = (_DONE_TO_STEP if is_on_step(move) else _DONE)[move["do"]].format(label)
    return text + f" ({move.get('code')})" * ("code" in move) + " on every retry" * ("times" in move)


def _as_clause(check: CheckResult) -> str:
    return check.reason[:1].lower() + check.reason[1:] if check.reason[1:2].islower() else check.reason


def _paid(facts: Facts, check: CheckResult) -> str | None:
    """The harm, where it is the same payment made more than once."""
    effects = [facts.entries[seq] for seq in check.evidence if facts.entries[seq].kind == "effect"]
    if not effects or effects[-1].data["name"] not in _VERBS:
        return None

    def terms(effect: Entry) -> list[Any]:
        return [effect.data.get(name) for name in ("name", "customer", "charge", "amount", "currency")]

    last = effects[-1].data
    same = [e for e in facts.of("effect") if terms(e) == terms(effects[-1]) and facts.fails_at(e) is None]
    approvals = {
        entry.data["request"] or entry.data["key"]
        for entry in facts.of("decision")
        if entry.data["decision"] == "approve" and entry.data["amount"] == last["amount"]
    }
    if len(same) <= max(len(approvals), 1):
        return None
    times = "twice" if len(same) == 2 else f"{len(same)} times"
    total, due = (_money(count * last["amount"], last["currency"]) for count in (len(same), len(approvals)))
    return f"{_VERBS[last['name']]} {times}, {total} " + (f"for {due} approved" if approvals else "in all")


def _money(amount: int, currency: str) -> str:
    """Other currencies stay in minor units, as in the file, since not all have a hundred to the major one."""
    symbol = _SYMBOLS.get(currency.lower())
    return f"{symbol}{amount // 100:,}.{amount % 100:02}" if symbol else f"{amount} {currency}"
