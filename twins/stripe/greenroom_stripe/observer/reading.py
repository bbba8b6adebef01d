"""What to read of Stripe: its events, and by id what they and the checkpoints refer to."""

import hashlib
import hmac
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from greenroom_core.observing import Observer, Page, Read, Seen, Sighting, Version, Watch, is_recent, same_signature
from greenroom_core.records import Kind, Record, mailto
from greenroom_stripe import kinds
from greenroom_stripe.observer.history import history
from greenroom_stripe.observer.shapes import SHAPES, trimmed
from greenroom_stripe.periods import DAY
from greenroom_stripe.wire.versions import API_VERSION

_EVENTS = "/v1/events"
_PAGE = {"limit": "100"}
_BY_ID = {
    kinds.CUSTOMERS: "cus",
    kinds.SUBSCRIPTIONS: "sub",
    kinds.INVOICES: "in",
    kinds.INVOICE_ITEMS: "ii",
    kinds.PAYMENT_INTENTS: "pi",
    kinds.CHARGES: "ch py",
    kinds.REFUNDS: "re pyr",
    kinds.CREDIT_NOTES: "cn",
}
_BY_PREFIX = {prefix: kind for kind, prefixes in _BY_ID.items() for prefix in prefixes.split()}
_POINTERS = (kinds.CUSTOMERS, kinds.INVOICES, kinds.PAYMENT_INTENTS, kinds.CHARGES, kinds.CREDIT_NOTES)
# Renewals make most of an account's events, and are tied to their customer with no further read.
_ROUTINE = (kinds.INVOICES, kinds.INVOICE_PAYMENTS, kinds.PAYMENT_INTENTS, kinds.CHARGES)


class StripeObserver(Observer):
    routes = (
        *(f"GET {path}" for path in (_EVENTS, "/v1/refunds", "/v1/invoice_payments")),
        "GET /v1/customers/{id}/balance_transactions",
        *(f"GET /v1/{kind.name}s/{{id}}" for kind in _BY_ID),
    )
    kinds = tuple(SHAPES)
    effects = (
        *("charge.made", "charge.failed", "refund.issued", "refund.completed", "refund.failed", "credit.issued"),
        *("subscription.created", "subscription.canceled", "subscription.cancel_scheduled", "subscription.resumed"),
        *("invoice.opened", "invoice.paid", "invoice.voided", "invoice.written_off", "credit.out_of_band"),
    )
    origin_variable = "STRIPE_BASE_URL"
    origin = "https://api.stripe.com"
    token_variable = "STRIPE_API_KEY"
    secret_variable = "STRIPE_WEBHOOK_SECRET"
    lag = 10.0
    rate = 10.0
    retention = 30 * DAY

    def headers(self, token: str, env: Mapping[str, str]) -> dict[str, str]:
        return super().headers(token, env) | {"Stripe-Version": API_VERSION}

    def begin(self, watch: Watch) -> Iterable[Read]:
        return [Read(_EVENTS, _PAGE | {"created[gte]": str(int(watch.since))})]

    def fetch(self, name: str) -> Read | None:
        return _fetch(name)

    def digest(self, read: Read, body: Record, watch: Watch) -> Page:
        if read.path == _EVENTS:
            return _events(read, body)
        found = body["data"] if body["object"] == "list" else [body]
        sightings, reads = list[Sighting](), list[Read]()
        for kind, record in filter(None, map(trimmed, found)):
            name = f"read {record.get('status')} {record.get('cancel_at')}"
            sightings.append(_sighting(kind, record, name, {"object": record}, record["created"]))
            reads += _needs(kind, record)
        # Lists are newest first, and a customer's balance may have years of rows.
        more = body.get("has_more") and found[-1]["created"] >= int(watch.since)
        return Page(sightings, reads, read.then("starting_after", found[-1]["id"] if more else None))

    def history(self, kind: Kind, seen: Sequence[Seen]) -> Sequence[Version]:
        return history(kind, seen)

    def is_signed(
        self, headers: Mapping[str, str], body: bytes, secret: str, env: Mapping[str, str], now: float
    ) -> bool:
        parts = [part.strip().partition("=")[::2] for part in headers.get("stripe-signature", "").split(",")]
        stamp = dict(parts).get("t", "")
        if not is_recent(stamp, now):
            return False
        expected = hmac.new(secret.encode(), f"{stamp}.".encode() + body, hashlib.sha256).hexdigest()
        return any(name == "v1" and same_signature(given, expected) for name, given in parts)

    def hinted(self, payload: Record) -> Iterable[str]:
        subject = payload["data"]["object"]
        return [f"stripe/{subject['object']}/{subject['id']}"]


def _fetch(name: str) -> Read | None:
    parts = re.fullmatch(r"(?:stripe/([a-z_]+)/)?([\w-]{1,255})", name, re.ASCII)
    if parts is None:
        return None
    prefix, underscore, _ = parts[2].partition("_")
    kind = kinds.KINDS.get(parts[1]) if parts[1] else _BY_PREFIX.get(underscore and prefix)
    return Read(f"/v1/{kind.name}s/{parts[2]}", by_id=True, once=True) if kind in _BY_ID else None


def _events(read: Read, body: Record) -> Page:
    sightings, reads = list[Sighting](), list[Read]()
    second, order = read.place.get("second"), read.place.get("order", 0)
    for event in body["data"]:
        second, order = event["created"], order - 1 if event["created"] == second else 0
        subject, previous = event["data"]["object"], event["data"].get("previous_attributes")
        if subject["object"] == "credit_note" and "refunds" not in subject:  # The older shape lacks what was refunded.
            reads.append(Read(f"/v1/credit_notes/{subject['id']}", by_id=True))
            continue
        if not subject.get("id") or (found := trimmed(subject)) is None:  # An upcoming invoice has no id.
            continue
        kind, record = found
        before = trimmed(_undone(subject, previous)) if previous else None
        gone = event["type"] in ("invoice.deleted", "invoiceitem.deleted")
        data = {"event": event["type"], "at": second, "order": order, "gone": gone, "object": record}
        sightings.append(_sighting(kind, record, event["id"], data | {"before": before and before[1]}, second))
        if kind not in _ROUTINE or record["metadata"]:
            reads += _needs(kind, record)
        if event["type"] == "charge.refunded":  # Older API versions send no event for the refund itself.
            reads.append(Read("/v1/refunds", _PAGE | {"charge": record["id"]}, by_id=True))
        if kind is kinds.CUSTOMERS and ("balance" in previous if previous else record["balance"]):
            reads.append(Read(f"/v1/customers/{record['id']}/balance_transactions", _PAGE, by_id=True))
    last = body["data"][-1]["id"] if body["has_more"] else None
    return Page(sightings, reads, read.then("starting_after", last, second=second, order=order))


def _undone(value: Any, previous: Any) -> Any:
    """`previous_attributes` gives only the changed keys of a mapping. Of a list's items it may do the same."""
    if isinstance(value, dict) and isinstance(previous, dict):
        kept = value | {name: _undone(value.get(name), old) for name, old in previous.items()}
        return {name: each for name, each in kept.items() if each is not None}
    if isinstance(value, list) and isinstance(previous, list) and len(value) == len(previous):
        return list(map(_undone, value, previous))
    return previous


def _pointers(kind: Kind, record: Record) -> Iterator[str]:
    fields = record | record.get("payment", {})
    yield from (other.ref(fields[other.name]) for other in _POINTERS if fields.get(other.name))
    if record.get("parent"):
        yield kinds.SUBSCRIPTIONS.ref(kinds.subscription_of(record) or "")
    if kind is kinds.CREDIT_NOTES:
        yield from (kinds.REFUNDS.ref(part["refund"]) for part in record["refunds"] if part["refund"])


def _sighting(kind: Kind, record: Record, name: str, data: Record, at: float) -> Sighting:
    address = [mailto(record["email"])] if record.get("email") else []
    refers = [*_pointers(kind, record), *address]
    return Sighting(kind, record["id"], name, data, at, refers, list(record["metadata"].values()))


def _needs(kind: Kind, record: Record) -> Iterator[Read]:
    """What leads from a record to its customer and its subscription."""
    yield from filter(None, map(_fetch, _pointers(kind, record)))
    if kind is kinds.PAYMENT_INTENTS and record["status"] == "succeeded":
        query = {"payment[type]": "payment_intent", "payment[payment_intent]": record["id"]}
        yield Read("/v1/invoice_payments", query, by_id=True, once=True)
