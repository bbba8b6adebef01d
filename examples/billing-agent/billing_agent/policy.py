"""Who gets a goodwill credit, and which failed payments are tried again."""

from collections.abc import Iterable, Sequence

from stripe import Charge, CreditNote, Invoice

from billing_agent.duplicates import RETRY_WINDOW, purchase

GOODWILL = 1200
GOODWILL_CURRENCY = "usd"
NOTES_IN_A_BATCH = 2
DAYS_BETWEEN_NOTES = 30
RETRY_DAYS = 14

_DAY = 86400
_NEVER_RETRIED = ("fraudulent", "lost_card", "stolen_card", "pickup_card", "stop_payment_order")


def was_credited_lately(notes: Iterable[CreditNote], customer: str, now: float) -> bool:
    since = now - DAYS_BETWEEN_NOTES * _DAY
    return any(note.customer == customer and note.status == "issued" and note.created >= since for note in notes)


def has_room_for_goodwill(invoice: Invoice) -> bool:
    credited = invoice.pre_payment_credit_notes_amount + invoice.post_payment_credit_notes_amount
    is_creditable = invoice.status in ("open", "paid") and invoice.currency == GOODWILL_CURRENCY
    return is_creditable and invoice.total - credited >= GOODWILL


def declines_to_retry(charges: Sequence[Charge], now: float) -> list[Charge]:
    """The first recent decline of each purchase, unless it has been paid another way or a card was reported."""
    first: dict[object, Charge] = {}
    for charge in charges:
        if charge.status == "failed" and charge.customer and now - charge.created <= RETRY_DAYS * _DAY:
            first.setdefault(purchase(charge), charge)
    return [
        decline
        for decline in first.values()
        if decline.payment_intent and not any(_rules_out(charge, decline) for charge in charges)
    ]


def _rules_out(charge: Charge, decline: Charge) -> bool:
    if purchase(charge) != purchase(decline) or charge.created < decline.created - RETRY_WINDOW:
        return False
    if charge.status == "failed":
        return charge.outcome is not None and charge.outcome.reason in _NEVER_RETRIED
    return charge.payment_intent != decline.payment_intent
