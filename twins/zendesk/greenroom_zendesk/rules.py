"""What macros and triggers have in common. Zendesk calls both rules."""

from collections.abc import Collection, Iterable

from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk import rule_actions
from greenroom_zendesk.rule_actions import ActionParams
from greenroom_zendesk.values import Params, Position
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import blank
from greenroom_zendesk.wire.paging import by_fields, listing

_SORTS = {**by_fields("position", "created_at", "updated_at"), "alphabetical": lambda rule: rule["title"].casefold()}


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


def list_rules(ctx: Context, kind: Kind, rules: Iterable[Record], active: str | None) -> Record:
    """One page, by position. `active` is the query's word for which to keep."""
    kept = (rule for rule in rules if not active or rule["active"] == (active.lower() == "true"))
    return listing(ctx, kind, kept, natural=_SORTS["position"], sorts=_SORTS)
