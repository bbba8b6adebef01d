"""Macros. Applying one only shows what it would do: the caller must send that as an update."""

from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk import rule_actions
from greenroom_zendesk.account import new_id, save, stamps
from greenroom_zendesk.kinds import MACROS, TICKETS
from greenroom_zendesk.placeholders import Update, fill
from greenroom_zendesk.rules import RuleParams, list_rules, revised_rule
from greenroom_zendesk.ticket_writes import BLANK
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import require
from greenroom_zendesk.wire.paging import PAGING, SORTING
from greenroom_zendesk.wire.routes import route

_OWN_ACTIONS = ("subject", "comment_value", "comment_value_html", "comment_mode_is_public")


def create_macro(tx: Transaction, params: RuleParams, id: int | None = None) -> Record:
    macro = {"id": id or new_id(tx, MACROS), "title": "", "active": True, "default": False, "position": 10000}
    macro |= {"description": None, "actions": [], "restriction": None, **stamps(tx)}
    return tx.create(MACROS, revised_rule(tx, macro, params, _OWN_ACTIONS))


def _applied(ctx: Context, macro_id: str, ticket: Record, *, filled: bool) -> Record:
    """The ticket as the macro would leave it, with the comment that it would add."""
    actions = require(ctx.tx, MACROS, macro_id)["actions"]
    result = rule_actions.apply(ctx.tx, ticket, actions, ctx.user)
    # A comment's value may be `[channel, text]`.
    own = {a["field"]: "".join(a["value"][-1:]) if isinstance(a["value"], list) else a["value"] for a in actions}
    texts = {
        name: fill(ctx.tx, own[name], Update(ticket, result, None, ctx.user)) if filled else own[name]
        for name in _OWN_ACTIONS
        if name in own
    }
    if "subject" in texts:
        result |= {"subject": texts["subject"], "raw_subject": texts["subject"]}
    comment = {"body": texts.get("comment_value"), "html_body": texts.get("comment_value_html")}
    if any(comment.values()):
        public = texts.get("comment_mode_is_public") != "false"
        result["comment"] = {name: text for name, text in comment.items() if text} | {"public": public}
    return result


@route("GET /macros", *PAGING, *SORTING, "active", "only_viewable")  # every macro is shared
def index(ctx: Context) -> Record:
    return list_rules(ctx, MACROS, ctx.tx.scan(MACROS), ctx.query.get("active"))


@route("GET /macros/active", *PAGING, *SORTING)
def active(ctx: Context) -> Record:
    return list_rules(ctx, MACROS, ctx.tx.scan(MACROS), "true")


@route("GET /macros/search", *PAGING, *SORTING, "active", "query")
def search(ctx: Context) -> Record:
    words = ctx.query.get("query", "").casefold()
    found = (macro for macro in ctx.tx.scan(MACROS) if words in macro["title"].casefold())
    return list_rules(ctx, MACROS, found, ctx.query.get("active"))


@route("GET /macros/{id}")
def show(ctx: Context, id: str) -> Record:
    return ctx.one(MACROS, require(ctx.tx, MACROS, id))


@route("POST /macros")
def create(ctx: Context) -> Response:
    return ctx.located(MACROS, create_macro(ctx.tx, ctx.wrapped("macro", RuleParams)))


@route("PUT /macros/{id}")
def update(ctx: Context, id: str) -> Record:
    macro = revised_rule(ctx.tx, require(ctx.tx, MACROS, id), ctx.wrapped("macro", RuleParams), _OWN_ACTIONS)
    return ctx.one(MACROS, save(ctx.tx, MACROS, macro))


@route("DELETE /macros/{id}")
def delete(ctx: Context, id: str) -> Response:
    ctx.tx.delete(MACROS, require(ctx.tx, MACROS, id)["id"])
    return Response(204)


@route("DELETE /macros/destroy_many", "ids")
def delete_many(ctx: Context) -> Response:
    for id in ctx.ids(MACROS):
        ctx.tx.delete(MACROS, id)
    return Response(204)


@route("GET /macros/{id}/apply")
def changes(ctx: Context, id: str) -> Record:
    result = _applied(ctx, id, BLANK, filled=False)
    changed = {name: value for name, value in result.items() if value != BLANK.get(name)}
    fields = [field for field in changed.pop("custom_fields", ()) if field["value"]]
    del changed["custom_status_id"]
    return {"result": {"ticket": changed | {"fields": fields or None}}}


@route("GET /tickets/{id}/macros/{macro}/apply")
def preview(ctx: Context, id: str, macro_id: str) -> Record:
    ticket = ctx.show(TICKETS, _applied(ctx, macro_id, require(ctx.tx, TICKETS, id), filled=True))
    unset = [name for name in ("assignee_id", "group_id") if ticket[name] is None]  # the spec takes no null for them
    return {"result": {"ticket": without(ticket, *unset)}}
