"""Saving and reading triggers. The stock ones are listed, and cannot be changed."""

import re

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk import rule_actions
from greenroom_zendesk.account import ADMIN_ID, CATEGORY_ID, new_id, save, stamps
from greenroom_zendesk.kinds import TRIGGERS, USERS, WEBHOOKS
from greenroom_zendesk.notifications import STOCK
from greenroom_zendesk.rule_actions import ActionParams, bad_value
from greenroom_zendesk.rule_conditions import compiled
from greenroom_zendesk.rules import RuleParams, list_rules, revised_rule
from greenroom_zendesk.triggering import RECIPIENTS
from greenroom_zendesk.values import Params
from greenroom_zendesk.webhook_settings import require_deliverable
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import blank, require
from greenroom_zendesk.wire.paging import PAGING, SORTING
from greenroom_zendesk.wire.routes import route

_PARTS = {"notification_user": 3, "notification_webhook": 2}
_INERT = {"category_id": (CATEGORY_ID, str(CATEGORY_ID))}


class Condition(ActionParams):
    operator: str = "is"


class Conditions(Params):
    all: list[Condition] | None = None
    any: list[Condition] | None = None


class TriggerParams(RuleParams, Conditions):
    conditions: Conditions | None = None


def create_trigger(tx: Transaction, params: TriggerParams, id: int | None = None) -> Record:
    last = max((trigger["position"] for trigger in tx.scan(TRIGGERS)), default=len(STOCK))
    return tx.create(TRIGGERS, _revised(tx, _blank(id or new_id(tx, TRIGGERS), last + 1) | stamps(tx), params))


def _blank(id: int, position: int) -> Record:
    trigger = {"id": id, "title": "", "active": True, "default": False, "description": None, "position": position}
    return trigger | {"actions": [], "conditions": {"all": [], "any": []}, "category_id": str(CATEGORY_ID)}


def _revised(tx: Transaction, before: Record, params: TriggerParams) -> Record:
    trigger, given = revised_rule(tx, before, params, _PARTS), params.conditions or params
    if given.all is not None or given.any is not None:
        trigger["conditions"] = {"all": _conditions(given.all), "any": _conditions(given.any)}
    if not any(trigger["conditions"].values()):
        raise blank("conditions")
    for action in trigger["actions"] if params.actions else ():
        if action["field"] in _PARTS:
            _check_notice(tx, action["field"], action["value"])
    return trigger


def _conditions(given: list[Condition] | None) -> list[Record]:
    stored = [
        {"field": c.field, "operator": c.operator, "value": None if c.value is None else rule_actions.text(c.value)}
        for c in given or ()
    ]
    for condition in stored:
        compiled(condition)
    return stored


def _check_notice(tx: Transaction, field: str, value: str | list[str]) -> None:
    if isinstance(value, str) or len(value) != _PARTS[field]:
        raise bad_value("actions", field)
    if field == "notification_user":
        if value[0] not in RECIPIENTS and not re.fullmatch("[0-9]{1,16}", value[0]):
            raise Unsupported(f"a trigger's mail to {value[0]}")
    elif webhook := tx.get(WEBHOOKS, value[0]):
        require_deliverable(webhook)
    else:
        raise bad_value("actions", field)


def _stock(tx: Transaction) -> list[Record]:
    founded = require(tx, USERS, ADMIN_ID)["created_at"]
    return [
        _blank(stock.id, position)
        | {
            "title": stock.title,
            "raw_title": stock.title,
            "default": True,
            "created_at": founded,
            "updated_at": founded,
        }
        | {"actions": [{"field": "notification_user", "value": ["requester_and_ccs", stock.subject, stock.body]}]}
        | {"conditions": {"all": [{"field": f, "operator": "is", "value": v} for f, v in stock.conditions], "any": []}}
        for position, stock in enumerate(STOCK, 1)
    ]


def _own(ctx: Context, id: str) -> Record:
    if any(str(stock.id) == id for stock in STOCK):
        raise Unsupported("a change to a stock trigger")
    return require(ctx.tx, TRIGGERS, id)


def _listing(ctx: Context, active: str | None) -> Record:
    return list_rules(ctx, TRIGGERS, [*_stock(ctx.tx), *ctx.tx.scan(TRIGGERS)], active)


@route("GET /triggers", *PAGING, *SORTING, "active")
def index(ctx: Context) -> Record:
    return _listing(ctx, ctx.query.get("active"))


@route("GET /triggers/active", *PAGING, *SORTING)
def active(ctx: Context) -> Record:
    return _listing(ctx, "true")


@route("GET /triggers/{id}")
def show(ctx: Context, id: str) -> Record:
    stock = {str(trigger["id"]): trigger for trigger in _stock(ctx.tx)}
    return ctx.one(TRIGGERS, stock.get(id) or require(ctx.tx, TRIGGERS, id))


@route("POST /triggers", admins=True)
def create(ctx: Context) -> Response:
    return ctx.located(TRIGGERS, create_trigger(ctx.tx, ctx.wrapped("trigger", TriggerParams, _INERT)))


@route("PUT /triggers/{id}", admins=True)
def update(ctx: Context, id: str) -> Record:
    trigger = _revised(ctx.tx, _own(ctx, id), ctx.wrapped("trigger", TriggerParams, _INERT))
    return ctx.one(TRIGGERS, save(ctx.tx, TRIGGERS, trigger))


@route("DELETE /triggers/{id}", admins=True)
def delete(ctx: Context, id: str) -> Response:
    ctx.tx.delete(TRIGGERS, _own(ctx, id)["id"])
    return Response(204)
