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
from greenroom_stripe.wire.additions import as_released
from greenroom_stripe.wire.older_shapes import shaped
from greenroom_stripe.wire.versions import default_version

_EVENT_PREFIXES = {"subscription": "customer.subscription", "dispute": "charge.dispute"}
_EVENTS = {
    "billing_portal.configuration": "created updated",
    "billing_portal.session": "created",
    "charge": "captured expired failed refund.updated refunded succeeded updated",
    "charge.dispute": "closed created funds_reinstated funds_withdrawn updated",
    "checkout.session": "completed expired",
    "coupon": "created deleted updated",
    "credit_note": "created updated voided",
    "customer": "created deleted discount.created discount.deleted tax_id.created tax_id.deleted updated",
    "customer.subscription": "created deleted paused resumed trial_will_end updated",
    "invoice": "created deleted finalized marked_uncollectible paid sent updated voided "
    "payment_action_required payment_failed payment_succeeded",
    "invoice_payment": "paid",
    "invoiceitem": "created deleted",
    "payment_intent": "amount_capturable_updated canceled created payment_failed requires_action succeeded",
    "payment_method": "attached detached updated",
    "price": "created updated",
    "product": "created deleted updated",
    "promotion_code": "created updated",
    "refund": "created failed updated",
    "setup_intent": "canceled created requires_action setup_failed succeeded",
    "test_helpers.test_clock": "advancing created deleted ready",
}
EVENT_TYPES = tuple(f"{subject}.{verb}" for subject, verbs in _EVENTS.items() for verb in verbs.split())
# Stripe says only that it backs off exponentially for up to three days.
RETRY_DELAYS = (*(60 * 2**step for step in range(10)), *[12 * 3600] * 4)


def emit(tx: Transaction, type: str, record: Record, before: Record | None = None) -> Record:
    """Record an event about `record`, and return the record. A seed's history has no events."""
    if not tx.seeding:
        version = default_version(tx)
        data = {"object": _shown(tx, present(tx, record), version)}
        if before is not None:
            data["previous_attributes"] = _previous(_shown(tx, before, version), _shown(tx, record, version))
        about = {"type": type, "api_version": version, "pending_webhooks": int(tx.subscribed), "data": data}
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
    for change in tx.changes(EVENTS):
        event = tx.put(EVENTS, change.record | {"request": request})
        if tx.subscribed:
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


def _shown(tx: Transaction, record: Record, version: str) -> Record:
    return as_released(shaped(tx, record, version), version, tx.now)


def _previous(before: Record, after: Record) -> Record:
    changed = {}
    for name in after | before:
        old, new = before.get(name), after.get(name)
        if old != new:
            nested = isinstance(old, dict) and isinstance(new, dict) and name != "items"
            changed[name] = _previous(before[name], after[name]) if nested else old
    return changed
