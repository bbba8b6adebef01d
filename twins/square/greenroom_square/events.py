"""The events that tell of a transaction's changes."""

from collections.abc import Iterator, Sequence

from greenroom_core.jsontree import without
from greenroom_core.records import Change, Record
from greenroom_core.transaction import Transaction
from greenroom_square import kinds
from greenroom_square.kinds import entry_of, new_uuid, timestamp, total
from greenroom_square.locations import merchant

_TOPICS = {
    kinds.LOCATIONS: ("location", "created updated"),
    kinds.CUSTOMERS: ("customer", "created updated deleted"),
    kinds.CARDS: ("card", "created disabled"),
    kinds.CATALOG: ("catalog.version", "updated"),
    kinds.ORDERS: ("order", "created updated"),
    kinds.PAYMENTS: ("payment", "created updated"),
    kinds.REFUNDS: ("refund", "created updated"),
    kinds.SUBSCRIPTIONS: ("subscription", "created updated"),
    kinds.INVOICES: (
        "invoice",
        "created published updated payment_made scheduled_charge_failed canceled refunded deleted",
    ),
    kinds.GIFT_CARDS: ("gift_card", "created updated customer_linked customer_unlinked"),
    kinds.ACTIVITIES: ("gift_card.activity", "created"),
}
TYPES = tuple(f"{topic}.{verb}" for topic, verbs in _TOPICS.values() for verb in verbs.split())


def publish(tx: Transaction) -> None:
    """Queue the events for all that a transaction changed."""
    if not tx.subscribed:
        return
    changes = [change for change in tx.changes() if change.kind in _TOPICS]
    if catalog := [change.ref for change in changes if change.kind is kinds.CATALOG]:
        version = {"catalog_version": {"updated_at": timestamp(tx.now)}}
        _send(tx, "catalog.version.updated", {"type": "catalog_version", "object": version}, catalog)
        return
    for change in changes:
        for verb, extra in _verbs(change, changes):
            where = {"location_id": change.id} if change.kind is kinds.LOCATIONS else {}
            _send(tx, f"{_TOPICS[change.kind][0]}.{verb}", _data(change, verb, extra), [change.ref], where)


def _send(tx: Transaction, type: str, data: Record, about: list[str], where: Record | None = None) -> None:
    event = {"merchant_id": merchant(tx)["id"], "type": type, "event_id": new_uuid(tx, "event")}
    tx.send_webhook(type, event | (where or {}) | {"created_at": timestamp(tx.now), "data": data}, about=about)


def _data(change: Change, verb: str, extra: Record) -> Record:
    name, record = change.kind.name, change.record
    data: Record = {"type": name, "id": change.id} | ({"deleted": True} if change.after is None else {})
    if change.kind is kinds.LOCATIONS or (change.kind is kinds.INVOICES and change.after is None):
        return data
    if change.kind is kinds.ORDERS:
        times = ("created_at", "updated_at") if verb == "updated" else ("created_at",)
        name, record = f"order_{verb}", entry_of(record) | {field: record[field] for field in ("state", *times)}
    return data | {"type": name, "object": {name: without(record, "actions")} | extra}


def _verbs(change: Change, changes: Sequence[Change]) -> Iterator[tuple[str, Record]]:
    if change.after is None:
        yield "deleted", {}
    elif change.kind is kinds.INVOICES:
        yield from ((verb, {}) for verb in _invoice_verbs(change, changes))
    elif change.before is None:
        yield "created", {}
        # Square completes a card payment and its order after creating them, and apps look for that in `.updated`.
        paid_by_card = change.after.get("status") == "COMPLETED" and "card_details" in change.after
        if paid_by_card or (change.kind is kinds.ORDERS and change.after["version"] > 1):
            yield "updated", {}
    elif change.kind is kinds.CARDS:
        yield "disabled", {}
    else:
        yield "updated", {}
        before, after = change.before.get("customer_ids", ()), change.after.get("customer_ids", ())
        yield from (("customer_linked", {"linked_customer_id": id}) for id in after if id not in before)
        yield from (("customer_unlinked", {"unlinked_customer_id": id}) for id in before if id not in after)


def _invoice_verbs(change: Change, changes: Sequence[Change]) -> list[str]:
    before, after = change.before or {"status": "DRAFT", "payment_requests": []}, change.record
    paid_before, paid = (total(each["payment_requests"], "total_completed_amount_money") for each in (before, after))
    declined = (each.record for each in changes if each.kind is kinds.PAYMENTS and each.became("status", "FAILED"))
    happened = {
        "created": change.before is None,
        "published": before["status"] == "DRAFT" != after["status"],
        "payment_made": paid > paid_before,
        "scheduled_charge_failed": any(payment["order_id"] == after["order_id"] for payment in declined),
        "canceled": change.became("status", "CANCELED"),
        "refunded": after["status"].endswith("REFUNDED"),
    }
    return [verb for verb, did in happened.items() if did] or ["updated"]
