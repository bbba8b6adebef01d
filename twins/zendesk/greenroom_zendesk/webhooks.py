"""Events: their payloads, their signature and when Zendesk sends one again."""

import base64
import hmac
import uuid
from collections.abc import Iterator

import orjson

from greenroom_core.clock import to_iso
from greenroom_core.ids import HEX, derive
from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Outcome, Signed, Site, Webhook
from greenroom_zendesk.account import ACCOUNT_ID
from greenroom_zendesk.custom_fields import values_of
from greenroom_zendesk.kinds import TICKET_FIELDS, TICKETS, USERS, WEBHOOKS, is_agent
from greenroom_zendesk.wire.errors import require

ULID = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_FIRST_WAIT = 5.0
_CHANGED = {
    "status": "status_changed",
    "priority": "priority_changed",
    "type": "type_changed",
    "subject": "subject_changed",
    "external_id": "external_id_changed",
    "requester_id": "requester_changed",
    "assignee_id": "agent_assignment_changed",
    "group_id": "group_assignment_changed",
}
_IDS = ("id", "requester_id", "submitter_id", "assignee_id", "group_id", "organization_id", "brand_id")
_PLAIN = ("subject", "description", "external_id", "tags", "is_public", "created_at", "updated_at")
_UPPER = ("status", "priority", "type")
_PARTY = ("id", "name", "email", "external_id", "role", "organization_id", "group_id", "created_at", "updated_at")

EVENT = "zen:event-type:"
TRIGGERED = "trigger"
_TICKET_EVENTS = ("created", "comment_added", "tags_changed", "custom_field_changed", "soft_deleted", "undeleted")
TYPES = (
    *(f"ticket.{name}" for name in (*_TICKET_EVENTS, *_CHANGED.values())),
    *("user.created", "user.deleted", "organization.created", "organization.deleted", TRIGGERED),
)


def announce(tx: Transaction, before: Record | None, ticket: Record, comment: Record | None, actor_id: int) -> None:
    """Tell the app of one write to a ticket, whoever made it."""
    for name, event in [("created", {})] if before is None else _events(tx, before, ticket, comment):
        send_event(tx, name, ticket, event, actor_id)


def send_event(tx: Transaction, name: str, ticket: Record, event: Record, actor_id: int) -> None:
    if not tx.subscribed:
        return
    channel = ticket["via"]["channel"]
    detail = {field: _spelled(ticket, field) for field in (*_IDS, *_PLAIN, *_UPPER)} | {
        "actor_id": str(actor_id),
        "form_id": str(ticket["ticket_form_id"]),
        "custom_status": str(ticket["custom_status_id"]),
        "via": {"channel": {"api": "web_service", "email": "mail"}.get(channel, channel)},
    }
    _send(tx, TICKETS, name, detail, event)


def send_subscribed(tx: Transaction, kind: Kind, name: str, record: Record) -> None:
    """Tell of a user or an organization, if a webhook of the account asks for that."""
    type = f"{EVENT}{kind.name}.{name}"
    if tx.subscribed and any(
        hook["status"] == "active" and type in hook["subscriptions"] for hook in tx.scan(WEBHOOKS)
    ):
        detail = {field: record[field] and str(record[field]) for field in _PARTY if field in record}
        _send(tx, kind, name, detail, {})


def send_triggered(tx: Transaction, webhook_id: str, body: str, ticket: Record) -> None:
    """A trigger's template is the whole body, be it JSON or not."""
    tx.send_webhook(TRIGGERED, {"webhook_id": webhook_id, "body": body}, about=[TICKETS.ref(ticket["id"])])


def _send(tx: Transaction, kind: Kind, name: str, detail: Record, event: Record) -> None:
    payload = {
        "account_id": ACCOUNT_ID,
        "id": str(uuid.UUID(tx.token("event", 32, HEX), version=4)),
        "type": f"{EVENT}{kind.name}.{name}",
        "subject": f"zen:{kind.name}:{detail['id']}",
        "time": to_iso(tx.now),
        "zendesk_event_version": "2022-11-06",
        "detail": detail,
        "event": event,
    }
    tx.send_webhook(f"{kind.name}.{name}", payload, about=[kind.ref(detail["id"])])


def _events(tx: Transaction, before: Record, ticket: Record, comment: Record | None) -> Iterator[tuple[str, Record]]:
    if comment is not None:
        user = require(tx, USERS, comment["author_id"])
        author = {"id": str(user["id"]), "name": user["name"], "is_staff": is_agent(user)}
        text = {"id": str(comment["id"]), "body": comment["body"], "html_body": comment["html_body"]}
        yield "comment_added", {"comment": text | {"is_public": comment["public"], "author": author}}
    for field, name in _CHANGED.items():
        if before[field] != ticket[field]:
            yield name, {"current": _spelled(ticket, field), "previous": _spelled(before, field)}
    old, new = set(before["tags"]), set(ticket["tags"])
    if old != new:
        yield "tags_changed", {"tags_added": sorted(new - old), "tags_removed": sorted(old - new)}
    previous = values_of(before)
    for id, value in values_of(ticket).items():
        if (value or None) != (previous.get(id) or None):
            definition = require(tx, TICKET_FIELDS, id)
            about = {"custom_field": {"id": str(id), "title": definition["title"], "type": definition["type"]}}
            yield "custom_field_changed", about | {"current": {"value": value}, "previous": {"value": previous.get(id)}}


def _spelled(ticket: Record, field: str) -> object:
    """Events give ids as strings and choices in upper case."""
    value = ticket[field]
    if value is None or field in _PLAIN:
        return value
    return value.upper() if field in _UPPER else str(value)


def signing_secret(site: Site) -> str:
    return site.secret("webhook", 44)


def signature(secret: str, stamp: str, body: bytes) -> str:
    return base64.b64encode(hmac.digest(secret.encode(), stamp.encode() + body, "sha256")).decode()


def sign(webhook: Webhook, site: Site, wall: float) -> Signed:
    triggered, stamp = webhook.type == TRIGGERED, to_iso(wall)
    body = webhook.payload["body"].encode() if triggered else orjson.dumps(webhook.payload)
    hook = webhook.payload["webhook_id"] if triggered else "01" + derive("zendesk/webhook", 24, ULID)
    headers = {
        "Content-Type": "application/json; charset=utf-8",
        "User-Agent": "Zendesk Webhook",
        "X-Zendesk-Account-Id": str(ACCOUNT_ID),
        "X-Zendesk-Webhook-Id": hook,
        "X-Zendesk-Webhook-Invocation-Id": "01" + derive(f"zendesk/invocation/{webhook.id}", 24, ULID),
        "X-Zendesk-Webhook-Signature": signature(signing_secret(site), stamp, body),
        "X-Zendesk-Webhook-Signature-Timestamp": stamp,
    }
    return Signed(headers, body)


def retry_after(webhook: Webhook, outcome: Outcome) -> float | None:
    """Only some failures are retried. A 500 is not one of them."""
    wait, retries = _FIRST_WAIT * 2 ** (webhook.attempt - 1), 0
    if outcome.failure is not None:
        retries = 5
    elif outcome.status == 409:
        retries = 3
    elif outcome.status in (429, 503):
        asked = next((value.strip() for name, value in outcome.headers.items() if name.lower() == "retry-after"), "")
        if asked.isascii() and asked.isdigit() and float(asked) < 60:
            wait, retries = float(asked), 5
    return wait if webhook.attempt <= retries else None
