"""Slack."""

import json
import os
from collections.abc import Iterator
from urllib.parse import urlencode

from desk import wire
from desk.wire import Json


def send(method: str, arguments: Json) -> Json:
    headers = {
        "Authorization": f"Bearer {os.environ['SLACK_BOT_TOKEN']}",
        "Content-Type": "application/x-www-form-urlencoded",
    }
    return wire.call("POST", f"{os.environ['SLACK_BASE_URL']}/api/{method}", headers, urlencode(arguments))


def call(method: str, **arguments: str) -> Json:
    answer = send(method, arguments)
    if not answer["ok"]:
        raise wire.Refused(f"Slack refused {method}: {answer['error']}.")
    return answer


def history(channel: str, oldest: str = "0") -> Iterator[Json]:
    query = {"channel": channel, "oldest": oldest, "inclusive": "true"}
    while True:
        page = wire.retrying(lambda: call("conversations.history", **query))
        yield from page["messages"]
        if not page["has_more"]:
            return
        query["cursor"] = page["response_metadata"]["next_cursor"]


def post_card(channel: str, text: str, request: str) -> None:
    buttons = [
        {"type": "button", "action_id": label.lower(), "value": request, "text": {"type": "plain_text", "text": label}}
        for label in ("Approve", "Reject")
    ]
    blocks = [
        {"type": "section", "block_id": request, "text": {"type": "plain_text", "text": text}},
        {"type": "actions", "elements": buttons},
    ]
    call("chat.postMessage", channel=channel, text=text, blocks=json.dumps(blocks))


def has_card(channel: str, request: str) -> bool:
    """A request's id is the time of the message that made it, so no older message can be its card."""
    blocks = (block for message in history(channel, request) for block in message.get("blocks", ()))
    return any(block["block_id"] == request for block in blocks)


def close_card(channel: str, ts: str, text: str) -> None:
    wire.retrying(lambda: call("chat.update", channel=channel, ts=ts, text=text))
