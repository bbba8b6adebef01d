"""The shapes of a modal and a Home tab."""

from typing import Any

import orjson

from greenroom_core.records import Record
from greenroom_slack.blocks.elements import IDENTIFIER, plain_text
from greenroom_slack.blocks.layout import VIEW_BLOCKS, NewId, identify, refuse
from greenroom_slack.blocks.schema import BOOLEAN, Problem, fields, string, tagged
from greenroom_slack.wire.errors import SlackError

_LARGEST = 250_000
_COMMON = {
    "blocks": VIEW_BLOCKS,
    "private_metadata": string(3000, empty=True),
    "callback_id": IDENTIFIER,
    "external_id": IDENTIFIER,
}
_MODAL = (
    _COMMON
    | dict.fromkeys(("title", "submit", "close"), plain_text(24))
    | dict.fromkeys(("clear_on_close", "notify_on_close", "submit_disabled"), BOOLEAN)
)
_BLANK = (
    dict.fromkeys(("private_metadata", "callback_id", "external_id"), "")
    | dict.fromkeys(("submit", "close"))
    | dict.fromkeys(("clear_on_close", "notify_on_close"), False)
)
_HOME_TITLE = {"type": "plain_text", "text": "View Title", "emoji": True}
_SHAPES = {
    "modal": fields(_MODAL, "title blocks", defaults=_BLANK),
    "home": fields(_COMMON, "blocks", defaults=_BLANK | {"title": _HOME_TITLE}),
}


def accept_view(view: Any, type: str, new_id: NewId) -> Record:
    """What the app says of a view, as Slack stores it. Raises `SlackError`."""
    if len(orjson.dumps(view)) > _LARGEST:
        raise SlackError("view_too_large")
    problems: list[Problem] = []
    accepted: Record = tagged({type: _SHAPES[type]})(view, ("view",), problems)
    refuse("invalid_arguments", problems)
    problems = identify(accepted["blocks"], ("view", "blocks"), new_id)
    has_input = any(block["type"] == "input" for block in accepted["blocks"])
    if type == "modal" and has_input and accepted["submit"] is None:
        problems.append(Problem(("view",), "must define `submit` to use an input block in modals"))
    refuse("invalid_arguments", problems)
    return accepted
