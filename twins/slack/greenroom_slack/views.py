"""Modals and Home tabs.

Beside Slack's own fields a record holds its `user`, `is_open`, the `errors` that the app last answered with, and
`opened_from` (the reference of the message whose button led to it).
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from greenroom_core.ids import UPPER
from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import workspace
from greenroom_slack.blocks.state import state_of
from greenroom_slack.blocks.surfaces import accept_view
from greenroom_slack.kinds import VIEWS
from greenroom_slack.wire.errors import SlackError

_OURS = ("user", "is_open", "errors", "opened_from")
_DEEPEST = 3


def accept(tx: Transaction, given: Any, type: str) -> Record:
    return accept_view(given, type, partial(tx.token, "block", 5))


def stack_of(tx: Transaction, user: str) -> list[Record]:
    """The user's open modals. They see the last."""
    return tx.find(VIEWS, "open", (user, "modal"))


def home_of(tx: Transaction, user: str) -> Record | None:
    return next(iter(tx.find(VIEWS, "open", (user, "home"))), None)


def open_modal(tx: Transaction, user: str, content: Record, opened_from: str | None) -> Record:
    """A person sees one modal at a time, so this one takes the place of any other."""
    close(tx, stack_of(tx, user))
    return _create(tx, user, content | {"opened_from": opened_from})


def push(tx: Transaction, user: str, given: Any) -> Record:
    content = accept(tx, given, "modal")
    if not (stack := stack_of(tx, user)):
        raise SlackError("not_found")
    if len(stack) == _DEEPEST:
        raise SlackError("push_limit_reached")
    below = {name: stack[-1][name] for name in ("root_view_id", "opened_from")}
    return _create(tx, user, content | below | {"previous_view_id": stack[-1]["id"]})


def update(tx: Transaction, view: Record, given: Any, hash: str = "") -> Record:
    content = accept(tx, given, view["type"])
    if hash and hash != view["hash"]:
        raise SlackError("hash_conflict")
    content["external_id"] = content["external_id"] or view["external_id"]
    _check_external_id(tx, content, view["id"])
    updated = view | content | {"hash": _new_hash(tx), "errors": {}}
    return tx.put(VIEWS, updated | {"state": {"values": state_of(updated)}} if view["state"]["values"] else updated)


def publish(tx: Transaction, user: str, given: Any, hash: str = "") -> Record:
    if home := home_of(tx, user):
        return update(tx, home, given, hash)
    return _create(tx, user, accept(tx, given, "home"))


def close(tx: Transaction, views: Iterable[Record]) -> None:
    for view in views:
        tx.replace(VIEWS, view, is_open=False)


def request_of(view: Record) -> str:
    """The reference of the record that a decision made in this view is about."""
    return view["opened_from"] or VIEWS.ref(view["id"])


def is_target(view: Record, target: str | None) -> bool:
    return target in (None, VIEWS.ref(view["id"]), view["opened_from"])


def render(view: Record) -> Record:
    return without(view, *_OURS)


def _create(tx: Transaction, user: str, content: Record) -> Record:
    id = f"V0{tx.token('view', 9, UPPER)}"
    _check_external_id(tx, content, id)
    owners = {"team_id": workspace.TEAM_ID, "app_id": workspace.APP_ID, "bot_id": workspace.BOT_ID}
    owners["app_installed_team_id"] = workspace.TEAM_ID
    fresh: Record = {"hash": _new_hash(tx), "state": {"values": {}}, "root_view_id": id, "previous_view_id": None}
    ours = {"user": user, "is_open": True, "errors": {}, "opened_from": None}
    return tx.create(VIEWS, {"id": id} | owners | fresh | ours | content)


def _check_external_id(tx: Transaction, content: Record, id: str) -> None:
    if any(other["id"] != id for other in tx.find(VIEWS, "external_id", content["external_id"])):
        raise SlackError("duplicate_external_id")


def _new_hash(tx: Transaction) -> str:
    return f"{int(tx.now)}.{tx.token('hash', 8)}"
