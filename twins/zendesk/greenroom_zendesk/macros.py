"""Macros. Applying one only shows what it would do: the caller must send that as an update."""

from collections.abc import Collection, Iterable

from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk import rule_actions
from greenroom_zendesk.account import new_id, save, stamps
from greenroom_zendesk.kinds import MACROS, TICKETS
from greenroom_zendesk.placeholders import Update, fill
from greenroom_zendesk.rule_actions import ActionParams
from greenroom_zendesk.ticket_writes import BLANK
from greenroom_zendesk.values import Params, Position
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import blank, require
from greenroom_zendesk.wire.paging import PAGING, SORTING, by_fields, listing
from greenroom_zendesk.wire.routes import route

RULE_SORTS = {
    **by_fields("position", "created_at", "updated_at"),
    "alphabetical": lambda rule: rule["title"].casefold(),
}

_OWN_ACTIONS = ("subject", "comment_value", "comment_value_html", "comment_mode_is_public")


class RuleParams(Params):
    title: str | None = None
    raw_title: str | None = None
    description: str | None = None
    active: bool | None = None
    position: Position | None = None
    actions: list[ActionParams] | None = None


def revised_rule(tx: Transaction, before: Record, params: RuleParams, own_actions: Collection[str]) -> Record:
    rule = before | params.given("active", "position") | params.sent("description")
    title = (params.raw_title or before["title"]) if params.title is None else params.title
    if not title.strip():
        raise blank("title")
    if params.actions is not None or not before["actions"]:
        rule["actions"] = rule_actions.read(tx, params.actions or (), own_actions)
    return rule | {"title": title, "raw_title": title}


def by_activity(rules: Iterable[Record], active: str | None) -> list[Record]:
    return [rule for rule in rules if not active or rule["active"] == (active.lower() == "true")]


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


def _listing(ctx: Context, macros: Iterable[Record], active: str | None) -> Record:
    return listing(ctx, MACROS, by_activity(macros, active), natural=RULE_SORTS["position"], sorts=RULE_SORTS)


@route("GET /macros", *PAGING, *SORTING, "active", "only_viewable")  # every macro is shared
def index(ctx: Context) -> Record:
    return _listing(ctx, ctx.tx.scan(MACROS), ctx.query.get("active"))


@route("GET /macros/active", *PAGING, *SORTING)
def active(ctx: Context) -> Record:
    return _listing(ctx, ctx.tx.scan(MACROS), "true")


@route("GET /macros/search", *PAGING, *SORTING, "active", "query")
def search(ctx: Context) -> Record:
    words = ctx.query.get("query", "").casefold()
    return _listing(ctx, (m for m in ctx.tx.scan(MACROS) if words in m["title"].casefold()), ctx.query.get("active"))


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
