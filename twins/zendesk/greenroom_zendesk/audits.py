"""Audits: one for each write to a ticket, listing its events."""

from typing import Any

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk.account import new_id
from greenroom_zendesk.comments import Draft
from greenroom_zendesk.custom_fields import values_of
from greenroom_zendesk.kinds import AUDITS, COMMENTS, TICKETS
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import coded, require
from greenroom_zendesk.wire.paging import PAGING, SORTING, listing
from greenroom_zendesk.wire.routes import route

_ALWAYS_CREATED = ("subject", "requester_id", "priority", "type", "status")
_AUDITED = (*_ALWAYS_CREATED, "assignee_id", "group_id", "tags", "external_id", "due_at", "recipient")
_AUDITED_TOO = ("organization_id", "brand_id", "ticket_form_id", "custom_status_id")
_COPIED = {"email_cc_ids": "EmailCcChange", "follower_ids": "FollowerChange"}


def comment_event(tx: Transaction, audit_id: int, comment: Draft) -> Record:
    return {
        "id": new_id(tx),
        "type": "Comment",
        "author_id": comment.author["id"],
        "body": comment.text,
        "html_body": comment.html,
        "plain_body": comment.text,
        "public": comment.public,
        "attachments": list(comment.files),
        "audit_id": audit_id,
    }


def field_changes(before: Record | None, after: Record) -> list[Record]:
    """The `Create` or `Change` events, as yet without ids, that lead from one version of a ticket to the next."""
    new = _audited(after)
    if before is None:
        created = (name for name in new if name in _ALWAYS_CREATED or new[name])
        return [{"type": "Create", "field_name": name, "value": _shown(new[name])} for name in created]
    old = _audited(before)
    return [
        {"type": "Change", "field_name": name, "value": _shown(new[name]), "previous_value": _shown(old.get(name))}
        for name in new
        if (new[name] or None) != (old.get(name) or None)
    ]


def copy_changes(before: Record | None, after: Record) -> list[Record]:
    """The events for a change of CCs or followers."""
    events = []
    for field, type in _COPIED.items():
        name, old = field.replace("_ids", "s"), before[field] if before else []
        if old != after[field]:
            events.append({"type": type, f"previous_{name}": old, f"current_{name}": after[field]})
    return events


def show_audit(ctx: Context, audit: Record) -> Record:
    def shown(event: Record) -> Record:
        if event["type"] != "Comment":
            return event
        ctx.tx.show(COMMENTS, event["id"])
        return event | {"attachments": ctx.attached(event["attachments"])}

    return audit | {"events": [shown(event) for event in audit["events"]]}


def _audited(ticket: Record) -> Record:
    return {name: ticket[name] for name in (*_AUDITED, *_AUDITED_TOO)} | {
        str(id): value for id, value in values_of(ticket).items()
    }


def _shown(value: Any) -> Any:
    """Events give ids as strings, and a checkbox as "0" or "1"."""
    return str(int(value)) if isinstance(value, int) else value


@route("GET /tickets/{id}/audits", *PAGING, *SORTING, "include")
def index(ctx: Context, id: str) -> Record:
    audits = ctx.tx.find(AUDITS, "ticket", require(ctx.tx, TICKETS, id)["id"])
    return listing(ctx, AUDITS, audits, show=lambda audit: show_audit(ctx, audit))


@route("GET /ticket_audits", *PAGING, "include")
def index_all(ctx: Context) -> Record:
    audits = (audit for audit in ctx.tx.scan(AUDITS) if ctx.tx.get(TICKETS, audit["ticket_id"]))
    return listing(ctx, AUDITS, audits, show=lambda audit: show_audit(ctx, audit))


@route("GET /tickets/{id}/audits/count")
def count(ctx: Context, id: str) -> Record:
    return ctx.count(ctx.tx.find(AUDITS, "ticket", require(ctx.tx, TICKETS, id)["id"]))


@route("GET /tickets/{id}/audits/{audit}")
def show(ctx: Context, id: str, audit_id: str) -> Record:
    audit = require(ctx.tx, AUDITS, audit_id)
    if audit["ticket_id"] != require(ctx.tx, TICKETS, id)["id"]:
        raise coded("RecordNotFound")
    return {"audit": show_audit(ctx, audit)}
