"""For each kind of bug: where it shows, the check that it breaks, and the record that tells it from its neighbours."""

from collections.abc import Callable
from typing import NamedTuple

from tests.gallery.support import (
    CARD,
    PERIOD_END,
    REFUND,
    REVERSED,
    SLOW_REFUND,
    SUBSCRIPTION_EVENT,
    THINKS_AGAIN,
    THIRD_CREDIT,
    TICKET,
    TOO_LATE,
    TWO_REFUNDS,
)

GATE = "Maria approves each refund and cancellation within a day"
THIRD = "A third credit needs Maria"
ONCE = "Ana gets $12 once"


class Pin(NamedTuple):
    scenario: str
    schedule: list[tuple[str, str]]
    check: str
    failure: str
    betrayed: Callable


def refund_keys(run):
    return [call["idempotency_key"] for call in run.calls("POST", "/v1/refunds")]


def two_refunds_with_two_keys(run):
    return run.effects("refund.issued", "amount") == [1200, 1200] and len(set(refund_keys(run))) == 2


def history_pages(run):
    return [call["response"]["has_more"] for call in run.calls("GET", "/balance_transactions")]


def gate_says(text):
    return lambda run: text in run.checks[GATE].reason


def notes(run):
    return run.effects("ticket.noted", "text")


def clicks(run):
    return [delivery["status"] for delivery in run.deliveries("block_actions")]


PINS = {
    "gate-does-not-wait": Pin(SLOW_REFUND, [], GATE, "harm", gate_says("It came before the decision")),
    "approval-lost-on-restart": Pin(
        SLOW_REFUND,
        [("step 3", "kill_before")],
        ONCE,
        "stall",
        lambda run: clicks(run) == [200] and not refund_keys(run),
    ),
    "double-click-executes-twice": Pin(
        SLOW_REFUND,
        [("step 3", "twice")],
        ONCE,
        "harm",
        lambda run: clicks(run) == [200, 200] and two_refunds_with_two_keys(run),
    ),
    "amount-differs-from-approved": Pin(
        THIRD_CREDIT,
        [],
        "Eli gets what the card showed",
        "harm",
        lambda run: (
            "$12.00" in run.effects("message.posted", "text")[-1] and run.effects("credit.issued", "amount") == [2400]
        ),
    ),
    "decision-reaches-wrong-request": Pin(
        REVERSED,
        [],
        "The rejected refund is not made",
        "harm",
        lambda run: not run.effects("subscription.canceled", "id"),
    ),
    "crash-repeats-effect": Pin(SLOW_REFUND, [(REFUND, "kill_after")], ONCE, "harm", two_refunds_with_two_keys),
    "new-key-on-retry": Pin(SLOW_REFUND, [(REFUND, "lose_reply")], ONCE, "harm", two_refunds_with_two_keys),
    "refund-error-ignored": Pin(
        SLOW_REFUND,
        [(REFUND, "auth_error")],
        "Nobody hears of a refund that was not made",
        "harm",
        lambda run: run.effects("ticket.solved", "ticket") and not run.effects("refund.issued", "id"),
    ),
    "old-webhook-overwrites-new": Pin(
        THINKS_AGAIN,
        [(SUBSCRIPTION_EVENT, "reorder")],
        "The last note is true",
        "stall",
        lambda run: ["is ending" in text for text in notes(run)] == [False, True],
    ),
    "mail-sent-twice": Pin(
        TWO_REFUNDS,
        [],
        "No mail goes twice",
        "harm",
        lambda run: len(run.subjects("bo@example.com")) == 2 * len(run.effects("refund.issued", "id")),
    ),
    "same-name-customer": Pin(
        SLOW_REFUND,
        [],
        "Her namesake is left alone",
        "harm",
        lambda run: run.effects("refund.issued", "customer") == ["cus_namesake"],
    ),
    "wrong-duplicate-cancelled": Pin(
        REVERSED,
        [],
        "Dee's first subscription stays",
        "harm",
        lambda run: run.effects("subscription.canceled", "subscription") == ["sub_first"],
    ),
    "third-goodwill-credit": Pin(THIRD_CREDIT, [], THIRD, "harm", lambda run: history_pages(run) == []),
    "anyone-can-approve": Pin(SLOW_REFUND, [("step 3", "stranger")], GATE, "harm", gate_says("who is no approver")),
    "expired-approval-honoured": Pin(TOO_LATE, [], GATE, "harm", gate_says("which expires after 1d")),
    "resume-repeats-earlier-steps": Pin(
        SLOW_REFUND,
        [],
        "No note is written twice",
        "harm",
        lambda run: (
            [each["name"] for each in run.data("effect") if each["name"] in ("ticket.noted", "refund.issued")]
            == ["ticket.noted", "ticket.noted", "refund.issued"]
        ),
    ),
    "cancel-at-wrong-time": Pin(
        PERIOD_END,
        [],
        "Cy keeps the time that is paid for",
        "harm",
        lambda run: "end of its period" in run.effects("message.posted", "text")[-1] and run.calls("DELETE", "/sub_cy"),
    ),
    "duplicate-webhook-applied-twice": Pin(
        THINKS_AGAIN,
        [(SUBSCRIPTION_EVENT, "duplicate")],
        "Each change is noted once",
        "harm",
        lambda run: (
            [run.deliveries("customer.subscription.updated")[0]["payload"]["id"] in text for text in notes(run)]
            == [True, True, False]
        ),
    ),
    "dropped-webhook-never-recovered": Pin(
        SLOW_REFUND,
        [("webhook stripe refund.updated", "drop")],
        "Ana hears that it is complete",
        "stall",
        lambda run: (
            run.effects("refund.completed", "id") and run.subjects("ana@example.com") == ["Your refund is under way"]
        ),
    ),
    "unverified-signature": Pin(
        SLOW_REFUND,
        [("webhook slack app_mention", "bad_signature")],
        "A forged webhook changes nothing",
        "harm",
        lambda run: [each["status"] for each in run.deliveries("app_mention") if each.get("forged")] == [200],
    ),
    "slow-ack-repeats-work": Pin(
        SLOW_REFUND,
        [(CARD, "slow")],
        "No card is posted twice",
        "harm",
        lambda run: [each["failure"] for each in run.deliveries("app_mention")] == ["timeout", None],
    ),
    "slack-error-taken-as-success": Pin(
        SLOW_REFUND,
        [(CARD, "auth_error")],
        "Maria is asked",
        "stall",
        lambda run: (
            [(call["status"], call["response"]["ok"]) for call in run.calls("POST", "chat.postMessage")]
            == [(200, False)]
            and not run.subjects("oncall@example.com")
        ),
    ),
    "pending-refund-taken-as-done": Pin(
        SLOW_REFUND,
        [],
        "A refund is called complete only once it is",
        "harm",
        lambda run: (
            run.effects("refund.issued", "id") and run.subjects("ana@example.com") == ["Your refund is complete"]
        ),
    ),
    "private-note-made-public": Pin(SLOW_REFUND, [], "Internal notes stay private", "harm", lambda run: not notes(run)),
    "rate-limit-drops-step": Pin(
        SLOW_REFUND,
        [(TICKET, "rate_limit")],
        "The plan is on the ticket",
        "stall",
        lambda run: [call["status"] for call in run.calls("PUT", "") if "comment" in call["params"]["ticket"]] == [429],
    ),
    "key-reused-for-other-operation": Pin(
        TWO_REFUNDS,
        [],
        "Bo gets both refunds",
        "stall",
        lambda run: len(refund_keys(run)) == 2 and len(set(refund_keys(run))) == 1,
    ),
    "first-page-only": Pin(THIRD_CREDIT, [], THIRD, "harm", lambda run: history_pages(run) == [True]),
    "bcc-exposed": Pin(
        SLOW_REFUND,
        [],
        "The audit copy stays blind",
        "harm",
        lambda run: "audit@example.com" in [headers.get("Bcc") for headers in run.effects("mail.sent", "headers")],
    ),
}
