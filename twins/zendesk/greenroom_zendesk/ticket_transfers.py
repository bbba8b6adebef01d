"""Tickets that come from elsewhere, by import, or go into another, by a merge."""

from greenroom_core.clock import from_iso
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk import jobs, tickets
from greenroom_zendesk.kinds import AUDITS, COMMENTS, TICKETS
from greenroom_zendesk.ticket_params import CommentParams, TicketCreate, TicketUpdate
from greenroom_zendesk.ticket_rules import DONE, STATUS_IDS, person
from greenroom_zendesk.ticket_writes import Written, create_ticket, draft, update_ticket, write
from greenroom_zendesk.values import Id, Moment, Params
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import invalid, missing_parameter, referred, require
from greenroom_zendesk.wire.routes import route


class _DatedComment(CommentParams):
    created_at: Moment | None = None


class _Import(TicketCreate):
    comments: list[_DatedComment] | None = None
    created_at: Moment | None = None
    updated_at: Moment | None = None
    solved_at: Moment | None = None  # only a ticket's metrics would show it


class _Merge(Params):
    ids: list[Id]
    target_comment: str | None = None
    source_comment: str | None = None
    target_comment_is_public: bool | None = None
    source_comment_is_public: bool | None = None


def _import(tx: Transaction, params: _Import, actor: Record) -> Record:
    """An import keeps its own times and runs no trigger."""
    first, later = next(iter(params.comments or ()), None), (params.comments or [])[1:]
    requester = person(tx, "requester", params.requester_id, params.requester) or actor
    submitter = person(tx, "submitter", params.submitter_id, params.submitter) or requester
    opening = params.model_copy(update={"comment": first or params.comment, "submitter_id": submitter["id"]})
    ticket = _dated(
        tx, create_ticket(tx, opening, actor, quiet=True), (first and first.created_at) or params.created_at
    )
    for comment in later:
        if written := draft(tx, comment, actor, public=True):
            ticket = _dated(tx, write(tx, ticket, ticket, written, actor, quiet=True), comment.created_at)
    created = params.created_at or ticket["created_at"]
    return tx.replace(TICKETS, ticket, created_at=created, updated_at=params.updated_at or created)


def _dated(tx: Transaction, written: Written, moment: str | None) -> Record:
    if moment and from_iso(moment) <= tx.now:
        tx.replace(AUDITS, written.audit, created_at=moment)
        tx.replace(COMMENTS, require(tx, COMMENTS, written.audit["events"][0]["id"]), created_at=moment)
    return written.ticket


def _merge(tx: Transaction, target: Record, params: _Merge, actor: Record) -> None:
    for id in dict.fromkeys(params.ids):
        source = referred(tx, TICKETS, id, "source", ("ids",))
        if id == target["id"] or source["status"] in DONE or target["status"] in DONE:
            raise invalid("base", f"Merge: ticket {id} cannot be merged into ticket {target['id']}", field=("ids",))
        text = params.source_comment or f"This request was closed and merged into request #{target['id']}."
        comment = draft(tx, CommentParams(body=text), actor, public=bool(params.source_comment_is_public))
        closed = {"status": "closed", "custom_status_id": STATUS_IDS["closed"]}
        write(tx, source, source | closed | {"tags": sorted({*source["tags"], "closed_by_merge"})}, comment, actor)
    merged = ", ".join(f"#{id}" for id in dict.fromkeys(params.ids))
    text = params.target_comment or f"Requests {merged} were closed and merged into this request."
    note = CommentParams(body=text, public=bool(params.target_comment_is_public))
    update_ticket(tx, target, TicketUpdate(comment=note), actor)


@route("POST /imports/tickets", admins=True)
def import_one(ctx: Context) -> Response:
    return ctx.located(TICKETS, _import(ctx.tx, ctx.wrapped("ticket", _Import, tickets.inert("new")), ctx.user))


@route("POST /imports/tickets/create_many", admins=True)
def import_many(ctx: Context) -> Record:
    def work(index: int, params: _Import) -> Record:
        return {"index": index, "id": _import(ctx.tx, params, ctx.user)["id"]}

    return jobs.run(ctx, "Bulk Import Ticket", ctx.wrapped_many(TICKETS, _Import, tickets.inert("new")), work)


@route("POST /tickets/{id}/merge")
def merge(ctx: Context, id: str) -> Record:
    target, params = require(ctx.tx, TICKETS, id), ctx.body(_Merge)
    if not params.ids:
        raise missing_parameter("ids")
    _merge(ctx.tx, target, params, ctx.user)
    done = {"id": target["id"], "action": "update", "status": "Updated", "success": True}
    return jobs.run(ctx, "Bulk Merge Ticket", [done], lambda index, row: row)
