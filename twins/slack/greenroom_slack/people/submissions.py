"""A person submits a modal, and the app answers with what is to become of it."""

from collections.abc import Mapping
from typing import Any

from greenroom_core.errors import NotYet
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Acted
from greenroom_slack import interactions, views
from greenroom_slack.blocks.state import state_of
from greenroom_slack.kinds import VIEWS
from greenroom_slack.markup import unescape
from greenroom_slack.people.filling import fill_in
from greenroom_slack.people.person import names_of, person
from greenroom_slack.wire.decode import json_object
from greenroom_slack.wire.errors import SlackError


def submit(tx: Transaction, fields: Mapping[str, Any]) -> Acted:
    """`user` enters `values` in their top modal, once that is `view` and `target`, and submits it."""
    user = person(tx, fields["user"], "submit a modal")
    view = _top_modal(tx, user, fields.get("view"), fields.get("target"))
    state = {"values": fill_in(tx, view, fields.get("values") or {})}
    view, ref = tx.replace(VIEWS, view, state=state, errors={}), VIEWS.ref(view["id"])
    about = [*filter(None, [view["opened_from"]]), ref]
    payload = interactions.view_submission(tx, user, view)
    delivery = tx.send_webhook("view_submission", payload, about=about, prompt=True)
    saved = {name: view[name] for name in ("id", "callback_id", "private_metadata")}
    saved |= {"record": ref, "values": state_of(view)}
    return Acted(saved=saved, person=names_of(user), target=views.request_of(view), delivery=delivery)


def answered(tx: Transaction, payload: Record, body: bytes) -> None:
    """Where this raises `SlackError`, Slack shows an error and leaves the modal open."""
    view = tx.get(VIEWS, payload["view"]["id"])
    if view is None or not view["is_open"]:
        return
    answer = json_object(body) if body.strip() else {}
    match answer.get("response_action"):
        case None:
            views.close(tx, [view])
        case "clear":
            views.close(tx, views.stack_of(tx, view["user"]))
        case "update":
            views.update(tx, view, answer.get("view"))
        case "push":
            views.push(tx, view["user"], answer.get("view"))
        case "errors" if isinstance(answer.get("errors"), dict):
            tx.replace(VIEWS, view, errors=answer["errors"])
        case _:
            raise SlackError("invalid_arguments")


def _top_modal(tx: Transaction, user: Record, name: str | None, target: str | None) -> Record:
    if not (stack := views.stack_of(tx, user["id"])):
        raise NotYet(f"{user['name']} has no modal open.")
    view = stack[-1]
    title = unescape(view["title"]["text"])
    seen = f"{user['name']} sees the modal {title!r}" + (f" ({view['callback_id']})" if view["callback_id"] else "")
    if name not in (None, title, view["callback_id"]):
        raise NotYet(f"{seen}, not {name!r}.")
    if not views.is_target(view, target):
        raise NotYet(f"{seen}, not {target}.")
    if view["submit"] is None:  # such as one that says "Loading", and is about to be updated
        raise NotYet(f"{seen}, which has no submit button.")
    return view
