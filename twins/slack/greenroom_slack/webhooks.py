"""What Slack sends to the app, and its signature."""

import hashlib
import hmac
from urllib.parse import urlencode

import orjson

from greenroom_core.ids import DIGITS, HEX
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Signed, Site, Webhook
from greenroom_slack import response_urls, workspace
from greenroom_slack.blocks.reading import Button, all_blocks, controls
from greenroom_slack.channels import type_of
from greenroom_slack.messages import render
from greenroom_slack.timestamps import next_ts

_UNNAMED = {"im": "directmessage", "private_channel": "privategroup"}

_STATE = {
    "plain_text_input": ("value", "initial_value"),
    "datepicker": ("selected_date", "initial_date"),
    "timepicker": ("selected_time", "initial_time"),
    "datetimepicker": ("selected_date_time", "initial_date_time"),
    "radio_buttons": ("selected_option", "initial_option"),
    "static_select": ("selected_option", "initial_option"),
    "external_select": ("selected_option", "initial_option"),
    "users_select": ("selected_user", "initial_user"),
    "channels_select": ("selected_channel", "initial_channel"),
    "conversations_select": ("selected_conversation", "initial_conversation"),
    "checkboxes": ("selected_options", "initial_options"),
    "multi_static_select": ("selected_options", "initial_options"),
    "multi_external_select": ("selected_options", "initial_options"),
    "multi_users_select": ("selected_users", "initial_users"),
    "multi_channels_select": ("selected_channels", "initial_channels"),
    "multi_conversations_select": ("selected_conversations", "initial_conversations"),
}
"""For each element that holds a value: its name in `state`, and the property that it starts from."""


def block_actions(tx: Transaction, user: Record, channel: Record, message: Record, button: Button) -> Record:
    """The payload of a click. Its `response_url` is only a path until `sign` completes it."""
    ephemeral = "ephemeral_for" in message
    container = {"type": "message", "message_ts": message["ts"], "channel_id": channel["id"], "is_ephemeral": ephemeral}
    if "thread_ts" in message:
        container["thread_ts"] = message["thread_ts"]
    if button.attachment is not None:
        container |= {"type": "message_attachment", "attachment_id": button.attachment, "is_app_unfurl": False}
    action = {name: value for name, value in button.element.items() if name not in ("confirm", "accessibility_label")}
    return {
        "type": "block_actions",
        "user": {"id": user["id"], "username": user["name"], "name": user["name"], "team_id": workspace.TEAM_ID},
        "api_app_id": workspace.APP_ID,
        "container": container,
        "trigger_id": ".".join(tx.token("trigger", *part) for part in ((13, DIGITS), (13, DIGITS), (32, HEX))),
        "team": {"id": workspace.TEAM_ID, "domain": workspace.DOMAIN},
        "enterprise": None,
        "is_enterprise_install": False,
        "channel": {"id": channel["id"], "name": _UNNAMED.get(type_of(channel)) or channel["name"]},
        **({} if ephemeral else {"message": render(message)}),
        "state": {"values": _state(message)},
        "response_url": response_urls.issue(tx, message, user),
        "actions": [action | {"block_id": button.block["block_id"], "action_ts": next_ts(tx)}],
    }


def sign(webhook: Webhook, site: Site, wall: float) -> Signed:
    handed = {
        "token": site.secret("verification", 24),
        "response_url": site.handout_url(webhook.payload["response_url"]),
    }
    body = urlencode({"payload": orjson.dumps(webhook.payload | handed)}).encode()
    timestamp = str(int(wall))
    digest = hmac.new(workspace.signing_secret(site).encode(), f"v0:{timestamp}:".encode() + body, hashlib.sha256)
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "User-Agent": "Slackbot 1.0 (+https://api.slack.com/robots)",
        "X-Slack-Request-Timestamp": timestamp,
        "X-Slack-Signature": f"v0={digest.hexdigest()}",
    }
    return Signed(headers, body)


def _state(message: Record) -> Record:
    """The message's inputs, which nobody has touched."""
    values: Record = {}
    for block, _ in all_blocks(message):
        for element in controls(block):
            if element["type"] in _STATE:
                name, initial = _STATE[element["type"]]
                held = element.get(initial, [] if name.endswith("s") else None)
                values.setdefault(block["block_id"], {})[element["action_id"]] = {"type": element["type"], name: held}
    return values
