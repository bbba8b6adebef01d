"""A person runs a slash command, and the app answers it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from greenroom_core.errors import Invalid
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Acted
from greenroom_slack import interactions, messages, response_urls
from greenroom_slack.content import read_content, says_something
from greenroom_slack.kinds import CHANNELS, RESPONSE_URLS
from greenroom_slack.markup import store_text
from greenroom_slack.people.person import names_of, person, place_to_write
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.decode import json_object
from greenroom_slack.wire.errors import SlackError


def command(tx: Transaction, fields: Mapping[str, Any]) -> Acted:
    """`user` types `command` and `text` in `channel`."""
    user, name, text = person(tx, fields["user"], "run a command"), fields["command"], fields.get("text") or ""
    if not re.fullmatch(r"/[^\s/]{1,32}", name):
        advice = "Write it like /refund, and put what follows it in `text`."
        raise Invalid(f"{name!r} is not a slash command. {advice}", field=("command",))
    channel = place_to_write(tx, user, fields.get("channel"))
    payload = interactions.slash_command(tx, user, channel, name, text)
    delivery = tx.send_webhook(interactions.COMMAND, payload, prompt=True)
    saved = {"channel": channel["id"], "command": name, "text": text}
    return Acted(saved=saved, person=names_of(user), delivery=delivery)


def answered(tx: Transaction, payload: Record, body: bytes) -> None:
    """The body is a message, as JSON or plain text. One for the whole channel also shows what was typed."""
    url, channel = tx.get(RESPONSE_URLS, payload["response_url"]), tx.get(CHANNELS, payload["channel_id"])
    assert url is not None and channel is not None
    args = Args({"text": body.decode(errors="replace").strip()})
    with suppress(SlackError):
        args = Args(json_object(body))
    content = read_content(tx, args)
    if args.text("response_type") == "in_channel":
        typed = store_text(f"{payload['command']} {payload['text']}".strip())
        messages.post(tx, channel, {"user": payload["user_id"], "typed_command": True}, {"text": typed})
    if says_something(content):
        response_urls.post(tx, url, args, content)
