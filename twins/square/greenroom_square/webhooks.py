"""Square's events, their signature and their retries."""

import base64
import hmac
import uuid
from collections.abc import Iterator

import orjson

from greenroom_core.clock import to_iso
from greenroom_core.ids import HEX
from greenroom_core.records import Change, Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Signed, Webhook
from greenroom_square.kinds import ACTIVITIES, CUSTOMERS, GIFT_CARDS, PAYMENTS, REFUNDS, timestamp
from greenroom_square.locations import merchant
from greenroom_square.wire.dispatch import API_VERSION

RETRY_MINUTES = (1, 2, 4, 8, 16, 32, 60, 120, 240, 480, 480)

_TOPICS = {
    CUSTOMERS: "customer",
    PAYMENTS: "payment",
    REFUNDS: "refund",
    GIFT_CARDS: "gift_card",
    ACTIVITIES: "gift_card.activity",
}


def publish(tx: Transaction) -> None:
    """Queue the events for all that a transaction changed."""
    if not tx.subscribed:
        return
    for change in tx.changes():
        if change.kind not in _TOPICS:
            continue
        for verb, extra in _events(change):
            type, name = f"{_TOPICS[change.kind]}.{verb}", change.kind.name
            data: Record = {"type": name, "id": change.id, "object": {name: change.record} | extra}
            event = {
                "merchant_id": merchant(tx)["id"],
                "type": type,
                "event_id": str(uuid.UUID(tx.token("event", 32, HEX), version=4)),
                "created_at": timestamp(tx.now),
                "data": data | {"deleted": True} if change.after is None else data,
            }
            tx.send_webhook(type, event, about=[change.ref])


def _events(change: Change) -> Iterator[tuple[str, Record]]:
    if change.before is None:
        yield "created", {}
        # Square completes a card payment after creating it, and apps look for COMPLETED in `payment.updated`.
        if change.kind is PAYMENTS and change.record["status"] == "COMPLETED" and "card_details" in change.record:
            yield "updated", {}
    elif change.after is None:
        yield "deleted", {}
    else:
        yield "updated", {}
        before, after = change.before.get("customer_ids", ()), change.after.get("customer_ids", ())
        yield from (("customer_linked", {"linked_customer_id": id}) for id in after if id not in before)
        yield from (("customer_unlinked", {"unlinked_customer_id": id}) for id in before if id not in after)


def signature(key: str, url: str, body: bytes) -> str:
    return base64.b64encode(hmac.digest(key.encode(), url.encode() + body, "sha256")).decode()


def sign(webhook: Webhook, key: str, url: str) -> Signed:
    body = orjson.dumps(webhook.payload)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Square Connect v2",
        "Square-Version": API_VERSION,
        "square-environment": "Sandbox",
        "square-initial-delivery-timestamp": to_iso(webhook.created, "milliseconds"),
        "x-square-hmacsha256-signature": signature(key, url, body),
    }
    if webhook.attempt > 1:
        failure = webhook.last.failure if webhook.last else None
        headers["square-retry-number"] = str(webhook.attempt - 1)
        headers["square-retry-reason"] = {None: "http_error", "timeout": "http_timeout"}.get(failure, "other_error")
    return Signed(headers, body)


def retry_after(attempt: int) -> float | None:
    return RETRY_MINUTES[attempt - 1] * 60 if attempt <= len(RETRY_MINUTES) else None
