"""Reading a ticket's comments, and taking back what one says."""

import html

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk.account import save
from greenroom_zendesk.kinds import ATTACHMENTS, AUDITS, COMMENTS, TICKETS
from greenroom_zendesk.values import Params
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import coded, described, invalid, require
from greenroom_zendesk.wire.paging import PAGING, SORTING, listing
from greenroom_zendesk.wire.routes import route

_TEXTS = ("body", "html_body", "plain_body")


class _Redaction(Params):
    text: str


def _comments(ctx: Context, id: str) -> list[Record]:
    return ctx.tx.find(COMMENTS, "ticket", require(ctx.tx, TICKETS, id)["id"])


def _changeable(tx: Transaction, id: str, comment_id: str) -> tuple[Record, Record]:
    ticket, comment = require(tx, TICKETS, id), require(tx, COMMENTS, comment_id)
    if comment["ticket_id"] != ticket["id"]:
        raise coded("RecordNotFound")
    if ticket["status"] == "closed":
        raise invalid("status", "closed prevents ticket update", field=("status",))
    return ticket, comment


def _amend(tx: Transaction, ticket: Record, comment: Record, fields: Record) -> Record:
    """Change a comment, its event in the audit, and what the ticket shows of it."""
    audit, amended = require(tx, AUDITS, comment["audit_id"]), tx.put(COMMENTS, comment | fields)
    tx.replace(AUDITS, audit, events=[e | fields if e["id"] == comment["id"] else e for e in audit["events"]])
    comments = tx.find(COMMENTS, "ticket", ticket["id"])
    save(tx, TICKETS, ticket | {"description": comments[0]["body"], "is_public": any(c["public"] for c in comments)})
    return amended


@route("GET /tickets/{id}/comments", *PAGING, *SORTING, "include", "include_inline_images")  # none is inline
def index(ctx: Context, id: str) -> Record:
    return listing(ctx, COMMENTS, _comments(ctx, id))


@route("GET /tickets/{id}/comments/count")
def count(ctx: Context, id: str) -> Record:
    return ctx.count(_comments(ctx, id))


@route("PUT /tickets/{id}/comments/{comment}/make_private")
def make_private(ctx: Context, id: str, comment_id: str) -> Response:
    _amend(ctx.tx, *_changeable(ctx.tx, id, comment_id), {"public": False})
    return Response(200, {})


@route("PUT /tickets/{id}/comments/{comment}/redact")
def redact(ctx: Context, id: str, comment_id: str) -> Record:
    (ticket, comment), text = _changeable(ctx.tx, id, comment_id), ctx.body(_Redaction).text
    if not text.strip() or text not in comment["body"]:
        raise described(400, "InvalidValue", "The text was not found in the comment")
    cover = "".join(char if char.isspace() else "▇" for char in text)
    fields = {name: comment[name].replace(text, cover) for name in _TEXTS}
    fields["html_body"] = fields["html_body"].replace(html.escape(text, quote=False), cover)
    return ctx.one(COMMENTS, _amend(ctx.tx, ticket, comment, fields))


@route("PUT /tickets/{id}/comments/{comment}/attachments/{attachment}/redact")
def redact_attachment(ctx: Context, id: str, comment_id: str, attachment_id: str) -> Record:
    """The answer still shows the file as it was."""
    ticket, comment = _changeable(ctx.tx, id, comment_id)
    stored = require(ctx.tx, ATTACHMENTS, attachment_id)
    if stored["file"] not in comment["attachments"]:
        raise coded("RecordNotFound")
    empty = stored["file"] | {"file_name": "redacted.txt", "content_type": "text/plain", "size": 0, "thumbnails": []}
    ctx.tx.replace(ATTACHMENTS, stored, file=empty, content="")
    files = [empty if file == stored["file"] else file for file in comment["attachments"]]
    _amend(ctx.tx, ticket, comment, {"attachments": files})
    return {"attachment": ctx.attached([stored["file"]])[0]}
