import inspect
import json
import re
from urllib.error import HTTPError
from urllib.parse import parse_qs, parse_qsl
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from greenroom_slack.wire.registry import SERVED

BOT = "U0GREENROOM"
SEED = {
    "users": [
        {"id": "UMARIA", "name": "maria", "real_name": "Maria Sol", "email": "Maria@example.com"},
        {"id": "USAM", "name": "sam"},
        {"id": "UGONE", "name": "gone", "email": "gone@example.com", "deleted": True},
    ],
    "channels": [
        {"id": "CAPPROVALS", "name": "#approvals"},
        {"id": "COUTSIDE", "name": "outside", "members": ["maria"]},
        {"id": "CFINANCE", "name": "finance", "is_private": True, "members": ["bot", "@maria"]},
        {"id": "CSECRET", "name": "secret", "is_private": True, "members": ["UMARIA"]},
        {"id": "COLD", "name": "old", "is_archived": True},
    ],
    "messages": [
        {"channel": "finance", "user": "maria", "text": "Mine", "ts": "1790000000.000100"},
        {"channel": "old", "text": "Long ago", "ts": "1790000000.000200"},
    ],
}


def client_of(world, token=None):
    return WebClient(token or world.env["SLACK_BOT_TOKEN"], base_url=world.env["SLACK_API_URL"])


def failure(method, *args, **kwargs):
    """The response to a call that must fail."""
    with pytest.raises(SlackApiError) as raised:
        method(*args, **kwargs)
    return raised.value.response


def error(method, *args, **kwargs):
    """The code of an `ok: false` under a 200."""
    response = failure(method, *args, **kwargs)
    assert response.status_code == 200
    return response["error"]


def send(url, body=None, headers=None):
    """The status and body of a request that no SDK would make."""
    try:
        response = build_opener(ProxyHandler({})).open(Request(url, body, headers or {}))
    except HTTPError as refused:
        response = refused
    with response:
        text = response.read().decode()
    return response.status, json.loads(text) if text.startswith("{") else text


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}} | more


def button(label="Approve", **more):
    return {"type": "button", "text": plain(label)} | more


def actions(*elements, **more):
    return {"type": "actions", "elements": list(elements)} | more


def card(key):
    choices = [button(label, action_id=label.lower(), value=key) for label in ("Approve", "Reject")]
    return {"text": f"Cancel {key}?", "blocks": [section(f"Cancel {key}?"), actions(*choices, block_id="decide")]}


def click(world, **fields):
    return world.act("slack", "click", {"user": "maria", "button": "Approve", "message": None} | fields)


def payload_of(received):
    return json.loads(parse_qs(received.body.decode())["payload"][0])


def texts(response):
    return [message["text"] for message in response["messages"]]


def field(name, type="plain_text_input", optional=False, **more):
    element = {"type": type, "action_id": f"{name}_input"} | more
    return {"type": "input", "block_id": name, "label": plain(name.title()), "element": element, "optional": optional}


def modal(*blocks, title="Refund", **more):
    head = {"type": "modal", "callback_id": title.lower(), "title": plain(title), "submit": plain("Go")}
    return head | {"blocks": list(blocks)} | more


def act(world, action, **fields):
    return world.act("slack", action, {"user": "maria"} | fields)


def command(world, **fields):
    """The form that the app gets for a slash command, once it has answered."""
    act(world, "command", **{"command": "/refund"} | fields)
    world.drain()
    return dict(parse_qsl(world.inbox.take_all()[-1].body.decode(), keep_blank_values=True))


def answering(world, body, status=200):
    world.inbox.answers.append((status, {}, body if isinstance(body, str) else json.dumps(body)))


def methods_named_in(function):
    """The served methods that a test spells out as the SDK does, such as `slack.views_open(`."""
    source = inspect.getsource(function)
    return {name for name in SERVED if re.search(rf"\.{name.replace('.', '_')}[(,]", source)}
