"""The definitions of ticket fields: the system's own, and custom ones."""

from greenroom_core.clock import to_iso
from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk.account import FIRST_FIELD_ID, new_id, save
from greenroom_zendesk.kinds import TICKET_FIELDS
from greenroom_zendesk.values import OptionalId, OptionalText, Params, Position, clean_tags
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import Path, blank, invalid, require
from greenroom_zendesk.wire.paging import PAGING, any_page, listing
from greenroom_zendesk.wire.routes import route

_SYSTEM_FIELDS = {
    "subject": ("Subject", ()),
    "description": ("Description", ()),
    "status": ("Status", ("open", "pending", "hold", "solved")),
    "tickettype": ("Type", ("question", "incident", "problem", "task")),
    "priority": ("Priority", ("low", "normal", "high", "urgent")),
    "group": ("Group", ()),
    "assignee": ("Assignee", ()),
}
ASSIGNEE_FIELD_ID = FIRST_FIELD_ID + list(_SYSTEM_FIELDS).index("assignee")


_TEXTS = ("title", "description", "title_in_portal")
_FLAGS = ("required", "active", "collapsed_for_agents", "visible_in_portal", "editable_in_portal", "required_in_portal")
_TYPES = ("text", "textarea", "checkbox", "date", "integer", "decimal", "tagger", "multiselect")
_INERT = {"creator_user_id": (-1,)}


class Option(Params):
    id: OptionalId = None
    name: str | None = None
    raw_name: str | None = None
    value: str | None = None
    default: bool | None = None


class FieldParams(Params):
    title: str | None = None
    type: str | None = None
    description: str | None = None
    title_in_portal: str | None = None
    raw_title: str | None = None
    raw_description: str | None = None
    raw_title_in_portal: str | None = None
    agent_description: str | None = None
    position: Position | None = None
    required: bool | None = None
    active: bool | None = None
    collapsed_for_agents: bool | None = None
    visible_in_portal: bool | None = None
    editable_in_portal: bool | None = None
    required_in_portal: bool | None = None
    tag: OptionalText = None
    custom_field_options: tuple[Option, ...] | None = None


def create_system_fields(tx: Transaction) -> None:
    for id, (type, (title, values)) in enumerate(_SYSTEM_FIELDS.items(), FIRST_FIELD_ID):
        options = {"system_field_options": [{"name": value.title(), "value": value} for value in values]}
        own = {"required": type == "assignee", "removable": False} | (options if values else {})
        tx.create(TICKET_FIELDS, _field(tx, id, type, title, "") | own)


def create_field(tx: Transaction, params: FieldParams, id: int | None = None) -> Record:
    type, title = params.type or "text", params.title or params.raw_title or ""
    if type in ("regexp", "partialcreditcard", "lookup"):
        raise Unsupported(f"a ticket field of the type {type}")
    if type not in _TYPES:
        raise invalid("type", f"Type: is invalid. It is one of {', '.join(_TYPES)}", field=("type",))
    field = _field(tx, id or new_id(tx, TICKET_FIELDS), type, title, title) | {"position": 9999}
    return tx.create(TICKET_FIELDS, _revised(tx, field, params))


def _revised(tx: Transaction, before: Record, params: FieldParams) -> Record:
    field = before | params.given(*_FLAGS, "position") | params.sent("agent_description")
    for name in _TEXTS:
        sent = [text for text in params.given(name, f"raw_{name}").values() if text != before[name]]
        field[name] = field[f"raw_{name}"] = sent[0] if sent else before[name]
    if field["title_in_portal"] == before["title_in_portal"] == before["title"] and not params.title_in_portal:
        field["title_in_portal"] = field["raw_title_in_portal"] = field["title"]
    if not field["title"].strip():
        raise blank("title")
    if params.tag is not None and field["type"] != "checkbox":
        raise invalid("tag", "Tag: only a checkbox takes one", field=("tag",))
    if params.sent("tag"):
        field["tag"] = params.tag and _tag(params.tag, ("tag",))
    options = (
        before.get("custom_field_options") if params.custom_field_options is None else _options(tx, before, params)
    )
    if (field["type"] in ("tagger", "multiselect")) != bool(options):
        reason = "Field options: a tagger or a multiselect needs at least one, and no other type takes any"
        raise invalid("custom_field_options", reason, field=("custom_field_options",))
    return field | ({"custom_field_options": options} if options else {})


def _options(tx: Transaction, before: Record, params: FieldParams) -> list[Record]:
    """The options that are sent replace all. One that was there keeps its id."""
    old, options = before.get("custom_field_options", ()), []
    for number, sent in enumerate(params.custom_field_options or ()):
        where = ("custom_field_options", number)
        kept: Record = next((option for option in old if sent.id == option["id"] or sent.value == option["value"]), {})
        name, value = sent.name or sent.raw_name or kept.get("name"), sent.value or kept.get("value")
        if sent.default:
            raise Unsupported("a default option of a ticket field")
        if not name or not value:
            raise invalid("custom_field_options", "Field options: each needs a name and a value", field=where)
        option = {"id": kept.get("id") or new_id(tx), "name": name, "raw_name": name, "default": False}
        options.append(option | {"value": _tag(value, (*where, "value"))})
    return options


def _tag(text: str, field: Path) -> str:
    if clean_tags([text]) != [text]:
        raise invalid("tag", f"Tag: {text!r} must be in lower case, without spaces or commas", field=field)
    return text


def _field(tx: Transaction, id: int, type: str, title: str, description: str) -> Record:
    now = to_iso(tx.now)
    return {
        "id": id,
        "type": type,
        **dict.fromkeys(("title", "raw_title", "title_in_portal", "raw_title_in_portal"), title),
        **dict.fromkeys(("description", "raw_description"), description),
        **dict.fromkeys(("collapsed_for_agents", "visible_in_portal", "editable_in_portal"), False),
        "position": tx.count("field_position"),
        "active": True,
        "required": False,
        "required_in_portal": False,
        "regexp_for_validation": None,
        "tag": None,
        "key": None,
        "agent_description": None,
        "removable": True,
        "created_at": now,
        "updated_at": now,
    }


@route("GET /ticket_fields", *PAGING)
def index(ctx: Context) -> Record:
    return listing(ctx, TICKET_FIELDS, ctx.tx.scan(TICKET_FIELDS), natural=lambda field: field["position"])


@route("GET /ticket_fields/{id}")
def show(ctx: Context, id: str) -> Record:
    return ctx.one(TICKET_FIELDS, require(ctx.tx, TICKET_FIELDS, id))


def _custom(ctx: Context, id: str) -> Record:
    field = require(ctx.tx, TICKET_FIELDS, id)
    if not field["removable"]:
        raise Unsupported("a change to a system ticket field")
    return field


@route("POST /ticket_fields", admins=True)
def create(ctx: Context) -> Response:
    return ctx.located(TICKET_FIELDS, create_field(ctx.tx, ctx.wrapped("ticket_field", FieldParams, _INERT)))


@route("PUT /ticket_fields/{id}", admins=True)
def update(ctx: Context, id: str) -> Record:
    field = _revised(ctx.tx, _custom(ctx, id), ctx.wrapped("ticket_field", FieldParams, _INERT))
    return ctx.one(TICKET_FIELDS, save(ctx.tx, TICKET_FIELDS, field))


@route("DELETE /ticket_fields/{id}", admins=True)
def delete(ctx: Context, id: str) -> Response:
    ctx.tx.delete(TICKET_FIELDS, _custom(ctx, id)["id"])
    return Response(204)


@route("GET /ticket_fields/{id}/options", *PAGING)
def options(ctx: Context, id: str) -> Record:
    field = ctx.show(TICKET_FIELDS, require(ctx.tx, TICKET_FIELDS, id))
    rows = [option | {"position": number} for number, option in enumerate(field.get("custom_field_options", ()))]
    page, beside = any_page(ctx, rows, lambda row: row["position"])
    return {"custom_field_options": page} | beside
