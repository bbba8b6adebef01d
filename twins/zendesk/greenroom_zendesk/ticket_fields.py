"""The definitions of ticket fields: the system's own, and custom ones from a seed."""

from typing import Literal

from greenroom_core.clock import to_iso
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk.account import FIRST_FIELD_ID, new_id
from greenroom_zendesk.kinds import TICKET_FIELDS
from greenroom_zendesk.values import Params, clean_tags
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import Path, invalid, require
from greenroom_zendesk.wire.paging import PAGING, listing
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


class Option(Params):
    name: str
    value: str


class FieldParams(Params):
    title: str
    type: Literal["text", "textarea", "checkbox", "date", "integer", "decimal", "tagger", "multiselect"] = "text"
    description: str = ""
    required: bool = False
    tag: str | None = None
    custom_field_options: tuple[Option, ...] = ()


def create_system_fields(tx: Transaction) -> None:
    for id, (type, (title, values)) in enumerate(_SYSTEM_FIELDS.items(), FIRST_FIELD_ID):
        options = {"system_field_options": [{"name": value.title(), "value": value} for value in values]}
        own = {"required": type == "assignee", "removable": False} | (options if values else {})
        tx.create(TICKET_FIELDS, _field(tx, id, type, title, "") | own)


def create_field(tx: Transaction, params: FieldParams, id: int | None = None) -> Record:
    field = _field(tx, id or new_id(tx, TICKET_FIELDS), params.type, params.title, params.description)
    if (params.type in ("tagger", "multiselect")) != bool(params.custom_field_options):
        reason = "Field options: a tagger or a multiselect needs at least one, and no other type takes any"
        raise invalid("custom_field_options", reason, field=("custom_field_options",))
    if params.tag is not None and params.type != "checkbox":
        raise invalid("tag", "Tag: only a checkbox takes one", field=("tag",))
    options = [
        {"id": new_id(tx), "name": option.name, "raw_name": option.name, "default": False}
        | {"value": _tag(option.value, ("custom_field_options", number, "value"))}
        for number, option in enumerate(params.custom_field_options)
    ]
    own = {"required": params.required, "tag": params.tag and _tag(params.tag, ("tag",))}
    return tx.create(TICKET_FIELDS, field | own | ({"custom_field_options": options} if options else {}))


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
