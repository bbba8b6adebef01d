"""Requests: tickets as the people who asked see them, without private comments."""

from collections.abc import Iterable

from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.wire import Response
from greenroom_zendesk import ticket_rules, tickets
from greenroom_zendesk.kinds import COMMENTS, ORGANIZATIONS, TICKET_FIELDS, TICKETS, USERS, is_agent
from greenroom_zendesk.memberships import IN_ORGANIZATIONS
from greenroom_zendesk.ticket_params import CommentParams, Copy, FieldValue, Named, TicketCreate, TicketUpdate
from greenroom_zendesk.ticket_rules import DONE
from greenroom_zendesk.ticket_writes import create_ticket, update_ticket
from greenroom_zendesk.values import Moment, OptionalId, OptionalText, Params, Tags
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import blank, coded, described, forbidden, require
from greenroom_zendesk.wire.paging import PAGING, SORTING, by_fields, listing
from greenroom_zendesk.wire.routes import route

_LISTING = (*PAGING, *SORTING, "include")
_SHOWN = (
    *("id", "status", "priority", "type", "subject", "description", "organization_id", "via", "requester_id"),
    *("collaborator_ids", "email_cc_ids", "is_public", "due_at", "created_at", "updated_at"),
    *("assignee_id", "ticket_form_id", "custom_status_id"),
)


class _Written(Params):
    comment: CommentParams | None = None
    custom_fields: list[FieldValue] | None = None
    email_ccs: list[Copy] | None = None


class _Create(_Written):
    subject: str | None = None
    description: str | None = None
    requester: Named | None = None
    priority: OptionalText = None
    type: OptionalText = None
    recipient: OptionalText = None
    due_at: Moment | None = None
    tags: Tags | None = None
    collaborators: list[Named] | None = None
    via_followup_source_id: OptionalId = None


class _Update(_Written):
    solved: bool | None = None
    additional_collaborators: list[Named] | None = None


def _as_ticket(ctx: Context, params: _Written, author: Record) -> Record:
    """A request's comment is public and the author's own, and an end user sets only the fields that are open to one."""
    fields = params.given(*type(params).model_fields)
    if params.comment:
        fields["comment"] = params.comment.model_copy(update={"public": True, "author_id": author["id"]})
    if not is_agent(ctx.user):
        fields["custom_fields"] = [f for f in params.custom_fields or () if _portal(ctx, f.id, "editable_in_portal")]
    return without(fields, "requester", "solved")


def _portal(ctx: Context, id: int, flag: str) -> bool:
    return bool((ctx.tx.get(TICKET_FIELDS, id) or {}).get(flag))


def _solvable(ctx: Context, ticket: Record) -> bool:
    own = ticket["requester_id"] == ctx.user["id"]
    return own and ticket["assignee_id"] is not None and ticket["status"] not in DONE and ticket["type"] != "problem"


def _request(ctx: Context, ticket: Record) -> Record:
    whole = ctx.show(TICKETS, ticket)
    fields = [field for field in whole["custom_fields"] if _portal(ctx, field["id"], "visible_in_portal")]
    maybe = {"recipient": ticket["recipient"], "followup_source_id": ticket["via"]["source"]["from"].get("ticket_id")}
    return (
        {name: whole[name] for name in _SHOWN}
        | {name: value for name, value in maybe.items() if value}
        | {
            "url": ctx.link(f"requests/{ticket['id']}"),
            "status": "open" if ticket["status"] == "hold" else ticket["status"],
            "can_be_solved_by_me": _solvable(ctx, ticket),
            "custom_fields": fields,
            "fields": fields,
        }
    )


def _reachable(ctx: Context, id: str, shared: str = "shared_tickets") -> Record:
    """`shared` is the setting that opens a ticket to others in its organization."""
    ticket = require(ctx.tx, TICKETS, id)
    if not ticket["is_public"]:
        raise coded("RecordNotFound")
    organization = ctx.tx.get(ORGANIZATIONS, ticket["organization_id"])
    colleague = organization and organization[shared] and organization["id"] in IN_ORGANIZATIONS.ids(ctx.tx, ctx.user)
    if not (is_agent(ctx.user) or colleague or ctx.user["id"] in (ticket["requester_id"], *ticket["email_cc_ids"])):
        raise forbidden()
    return ticket


def _listing(ctx: Context, found: Iterable[Record]) -> Record:
    statuses = ctx.listed("status")
    seen = (t for t in found if t["is_public"] and (not statuses or t["status"].replace("hold", "open") in statuses))
    answer = listing(ctx, TICKETS, seen, sorts=by_fields("created_at", "updated_at"), show=lambda t: _request(ctx, t))
    return {"requests" if name == "tickets" else name: value for name, value in answer.items()}


def _own(ctx: Context, index: str = "requester") -> list[Record]:
    return ctx.tx.find(TICKETS, index, ctx.user["id"])


@route("POST /requests", end_users=True)
def create(ctx: Context) -> Response:
    params = ctx.wrapped("request", _Create, tickets.inert("new"))
    if not (params.subject or "").strip():
        raise blank("subject")
    named = ticket_rules.person(ctx.tx, "requester", None, params.requester) if is_agent(ctx.user) else None
    author = named or ctx.user
    request = _request(ctx, create_ticket(ctx.tx, TicketCreate(**_as_ticket(ctx, params, author)), author).ticket)
    return Response(201, {"request": request}, {"Location": request["url"]})


@route("PUT /requests/{id}", end_users=True)
def update(ctx: Context, id: str) -> Record:
    """`solved` counts only on a ticket that has an assignee. Elsewhere the call succeeds and the status stays."""
    ticket = _reachable(ctx, id, "shared_comments")
    params = ctx.wrapped("request", _Update, {name: (ticket[name],) for name in (*_SHOWN, "recipient")})
    if params.comment is None and not params.solved:
        raise described(406, "CommentRequired", "A comment is required to update your request.")
    status = {"status": "solved"} if params.solved and _solvable(ctx, ticket) else {}
    change = TicketUpdate(**_as_ticket(ctx, params, ctx.user) | status)
    return {"request": _request(ctx, update_ticket(ctx.tx, ticket, change, ctx.user).ticket)}


@route("GET /requests/{id}", end_users=True)
def show(ctx: Context, id: str) -> Record:
    return {"request": _request(ctx, _reachable(ctx, id))}


@route("GET /requests/{id}/comments", *PAGING, *SORTING, end_users=True)
def comments(ctx: Context, id: str) -> Record:
    return listing(
        ctx, COMMENTS, (c for c in ctx.tx.find(COMMENTS, "ticket", _reachable(ctx, id)["id"]) if c["public"])
    )


@route("GET /requests", *_LISTING, "status", end_users=True)
def index(ctx: Context) -> Record:
    return _listing(ctx, _own(ctx))


@route("GET /requests/open", *_LISTING, end_users=True)
def unsolved(ctx: Context) -> Record:
    return _listing(ctx, (ticket for ticket in _own(ctx) if ticket["status"] not in DONE))


@route("GET /requests/solved", *_LISTING, end_users=True)
def solved(ctx: Context) -> Record:
    return _listing(ctx, (ticket for ticket in _own(ctx) if ticket["status"] in DONE))


@route("GET /requests/ccd", *_LISTING, end_users=True)
def copied(ctx: Context) -> Record:
    return _listing(ctx, _own(ctx, "cc"))


@route("GET /users/{id}/requests", *_LISTING, "status")
def of_user(ctx: Context, id: str) -> Record:
    return _listing(ctx, ctx.tx.find(TICKETS, "requester", require(ctx.tx, USERS, id)["id"]))
