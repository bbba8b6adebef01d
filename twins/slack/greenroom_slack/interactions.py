"""The payloads that tell the app what a person did. A `response_url` is only a path until it is sent."""

from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import messages, response_urls, triggers, views, workspace
from greenroom_slack.blocks.reading import Button
from greenroom_slack.blocks.state import HOLDS, state_of, stateful
from greenroom_slack.channels import type_of
from greenroom_slack.kinds import MESSAGES
from greenroom_slack.timestamps import next_ts

COMMAND = "slash_command"
TYPES = ("block_actions", "view_submission", COMMAND)

_UNNAMED = {"im": "directmessage", "private_channel": "privategroup"}


def message_click(tx: Transaction, user: Record, channel: Record, message: Record, button: Button) -> Record:
    ephemeral = "ephemeral_for" in message
    container = {"type": "message", "message_ts": message["ts"], "channel_id": channel["id"], "is_ephemeral": ephemeral}
    if "thread_ts" in message:
        container["thread_ts"] = message["thread_ts"]
    if button.attachment is not None:
        container |= {"type": "message_attachment", "attachment_id": button.attachment, "is_app_unfurl": False}
    return _head("block_actions", user) | {
        "container": container,
        "trigger_id": triggers.issue(tx, user, message=MESSAGES.ref(MESSAGES.id_of(message))),
        "channel": {"id": channel["id"], "name": _channel_name(channel)},
        **({} if ephemeral else {"message": messages.render(message)}),
        "state": {"values": state_of(message)},
        "response_url": response_urls.issue(tx, "actions", user, channel["id"], message["ts"]),
        "actions": [_action(tx, button)],
    }


def view_click(tx: Transaction, user: Record, view: Record, button: Button) -> Record:
    container = {"type": "view", "view_id": view["id"]}
    return _in_view(tx, "block_actions", user, view) | {"container": container, "actions": [_action(tx, button)]}


def view_submission(tx: Transaction, user: Record, view: Record) -> Record:
    state, urls = state_of(view), []
    for block, element in stateful(view):
        held = state[block["block_id"]][element["action_id"]][HOLDS[element["type"]][0]]
        if element.get("response_url_enabled") and isinstance(held, str):
            source = {"block_id": block["block_id"], "action_id": element["action_id"], "channel_id": held}
            urls.append(source | {"response_url": response_urls.issue(tx, "app", user, held)})
    return _in_view(tx, "view_submission", user, view) | {"response_urls": urls}


def slash_command(tx: Transaction, user: Record, channel: Record, command: str, text: str) -> Record:
    return {
        "team_id": workspace.TEAM_ID,
        "team_domain": workspace.DOMAIN,
        "channel_id": channel["id"],
        "channel_name": _channel_name(channel),
        "user_id": user["id"],
        "user_name": user["name"],
        "command": command,
        "text": text,
        "api_app_id": workspace.APP_ID,
        "is_enterprise_install": "false",
        "response_url": response_urls.issue(tx, "commands", user, channel["id"]),
        "trigger_id": triggers.issue(tx, user),
    }


def _head(type: str, user: Record) -> Record:
    return {
        "type": type,
        "user": {"id": user["id"], "username": user["name"], "name": user["name"], "team_id": workspace.TEAM_ID},
        "api_app_id": workspace.APP_ID,
        "team": {"id": workspace.TEAM_ID, "domain": workspace.DOMAIN},
        "enterprise": None,
        "is_enterprise_install": False,
    }


def _in_view(tx: Transaction, type: str, user: Record, view: Record) -> Record:
    return _head(type, user) | {
        "trigger_id": triggers.issue(tx, user, message=view["opened_from"], view=view["id"]),
        "view": views.render(view) | {"state": {"values": state_of(view)}},
    }


def _action(tx: Transaction, button: Button) -> Record:
    action = without(button.element, "confirm", "accessibility_label")
    return action | {"block_id": button.block["block_id"], "action_ts": next_ts(tx)}


def _channel_name(channel: Record) -> str:
    return _UNNAMED.get(type_of(channel)) or str(channel["name"])
