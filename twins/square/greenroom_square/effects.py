"""The movements of money in a transaction's changes."""

from collections.abc import Iterator, Sequence

from greenroom_core.effects import Effect
from greenroom_core.records import Change, Record, View
from greenroom_square.gift_card_ledger import ADDING
from greenroom_square.kinds import ACTIVITIES, GIFT_CARDS, PAYMENTS, REFUNDS, details_of


def effects(changes: Sequence[Change], view: View) -> Iterator[Effect]:
    cards = {change.id: change for change in changes if change.kind is GIFT_CARDS}
    for change in changes:
        if change.kind is PAYMENTS:
            yield from _payment(change)
        elif change.kind is REFUNDS:
            yield from _refund(change, view)
        elif change.kind is ACTIVITIES and change.before is None:
            yield from _credit(change.record, cards)


def _money(money: Record, customer: str | None) -> Record:
    return {"customer": customer, "amount": money["amount"], "currency": money["currency"].lower()}


def _payment(change: Change) -> Iterator[Effect]:
    fields = _money(change.record["total_money"], change.record.get("customer_id"))
    if change.became("status", "COMPLETED"):
        yield Effect("charge.made", change, fields)
    if change.became("status", "FAILED"):
        yield Effect("charge.failed", change, fields)


def _refund(change: Change, view: View) -> Iterator[Effect]:
    refund = change.record
    payment = view.get(PAYMENTS, refund["payment_id"]) or {}
    fields = _money(refund["amount_money"], payment.get("customer_id")) | {"charge": refund["payment_id"]}
    if change.before is None:
        yield Effect("refund.issued", change, fields)
    if change.became("status", "COMPLETED"):
        yield Effect("refund.completed", change, fields)
    if change.became("status", "FAILED", "REJECTED"):
        yield Effect("refund.failed", change, fields)


def _credit(activity: Record, cards: dict[str, Change]) -> Iterator[Effect]:
    details = details_of(activity)
    # An activity with a payment is that payment's refund arriving, which `refund.issued` has counted.
    if activity["type"] in ADDING and "payment_id" not in details:
        card = cards[activity["gift_card_id"]]
        customer = next(iter(card.record.get("customer_ids", ())), None)
        yield Effect("credit.issued", card, _money(details["amount_money"], customer) | {"form": "gift_card"})
