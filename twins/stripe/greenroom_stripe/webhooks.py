"""Events, and their delivery to the app."""

import hashlib
import hmac
from typing import Any

import orjson

from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Signed, Webhook
from greenroom_stripe.kinds import EVENTS, KINDS
from greenroom_stripe.objects import head, present
from greenroom_stripe.wire.versions import API_VERSION

_EVENT_PREFIXES = {"subscription": "customer.subscription"}
# Stripe says only that it backs off exponentially for up to three days.
RETRY_DELAYS = (*(60 * 2**step for step in range(10)), *[12 * 3600] * 4)


def emit(tx: Transaction, type: str, record: Record, before: Record | None = None) -> Record:
    """Record an event about `record`, and return the record. A seed's history has no events."""
    if not tx.seeding:
        data = {"object": present(tx, record)}
        if before is not None:
            data["previous_attributes"] = _previous(before, record)
        about = {"type": type, "api_version": API_VERSION, "pending_webhooks": int(tx.subscribed), "data": data}
        tx.create(EVENTS, head(tx, "event", "evt") | about)
    return record


def update(tx: Transaction, kind: Kind, record: Record, /, **fields: Any) -> Record:
    """Change a record and emit its `updated` event, unless nothing differs."""
    before = tx.get(kind, record["id"]) or record
    after = before | fields
    if after == before:
        return before
    return emit(tx, f"{_EVENT_PREFIXES.get(kind.name, kind.name)}.updated", tx.put(kind, after), before)


def publish(tx: Transaction, request_id: str | None) -> None:
    """Stamp the transaction's events with the request that made them, and queue them for the app."""
    request = {"id": request_id, "idempotency_key": tx.idempotency_key}
    for change in tx.changes():
        if change.kind is EVENTS:
            event = tx.replace(EVENTS, change.record, request=request)
            subject = event["data"]["object"]
            tx.send_webhook(event["type"], event, about=[KINDS[subject["object"]].ref(subject["id"])])


def sign(webhook: Webhook, secret: str, wall: float) -> Signed:
    body = orjson.dumps(webhook.payload, option=orjson.OPT_INDENT_2)
    signature = hmac.new(secret.encode(), b"%d.%b" % (wall, body), hashlib.sha256).hexdigest()
    headers = {
        "Content-Type": "application/json; charset=utf-8",
        "User-Agent": "Stripe/1.0 (+https://stripe.com/docs/webhooks)",
        "Stripe-Signature": f"t={int(wall)},v1={signature}",
    }
    return Signed(headers, body)


def _previous(before: Record, after: Record) -> Record:
    changed = {}
    for name in after | before:
        old, new = before.get(name), after.get(name)
        if old != new:
            nested = isinstance(old, dict) and isinstance(new, dict) and name != "items"
            changed[name] = _previous(before[name], after[name]) if nested else old
    return changed
