"""views.*: modals and the Home tab."""

from typing import Any

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import triggers, views
from greenroom_slack.kinds import USERS, VIEWS
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError, explained
from greenroom_slack.wire.registry import method


@method("views.open", needs="view trigger_id", json=True)
def open_view(tx: Transaction, args: Args) -> Record:
    content = views.accept(tx, _given(args), "modal")
    trigger = triggers.exchange(tx, args.text("trigger_id"))
    return _reply(tx, views.open_modal(tx, trigger["user"], content, trigger["message"]))


@method("views.push", needs="view trigger_id", json=True)
def push(tx: Transaction, args: Args) -> Record:
    trigger = triggers.exchange(tx, args.text("trigger_id"))
    if trigger["view"] is None:
        raise SlackError("not_found")
    return _reply(tx, views.push(tx, trigger["user"], _given(args)))


@method("views.update", needs="view", takes="view_id external_id hash", json=True)
def update(tx: Transaction, args: Args) -> Record:
    if id := args.text("view_id"):
        view = tx.get(VIEWS, id)
    elif external_id := args.text("external_id"):
        view = next(iter(tx.find(VIEWS, "external_id", external_id)), None)
    else:
        raise explained("invalid_arguments", ["missing required field: view_id"])
    if view is None or not view["is_open"]:
        raise SlackError("not_found")
    return _reply(tx, views.update(tx, view, _given(args), args.text("hash")))


@method("views.publish", needs="user_id view", takes="hash", json=True)
def publish(tx: Transaction, args: Args) -> Record:
    if (user := tx.get(USERS, args.text("user_id"))) is None:
        raise explained("invalid_arguments", ["invalid `user_id` [json-pointer:/user_id]"])
    return _reply(tx, views.publish(tx, user["id"], _given(args), args.text("hash")))


def _given(args: Args) -> Any:
    return args.structured("view", "invalid_arguments")


def _reply(tx: Transaction, view: Record) -> Record:
    tx.show(VIEWS, view["id"])
    return {"view": views.render(view)}
