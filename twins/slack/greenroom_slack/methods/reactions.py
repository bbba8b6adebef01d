"""reactions.*, on messages."""

import re

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.channels import require_channel
from greenroom_slack.kinds import MESSAGES
from greenroom_slack.messages import permalink, require_message, show_message
from greenroom_slack.timestamps import parse_ts
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.registry import method
from greenroom_slack.workspace import BOT_USER


@method("reactions.add", needs="channel timestamp name", json=True)
def add(tx: Transaction, args: Args) -> Record:
    message, name = _message(tx, args), _emoji(args)
    if require_channel(tx, message["channel"])["is_archived"]:
        raise SlackError("is_archived")
    if BOT_USER in (users := _reactions(message).get(name, [])):
        raise SlackError("already_reacted")
    _set_reaction(tx, message, name, [*users, BOT_USER])
    return {}


@method("reactions.remove", needs="name", takes="channel timestamp", json=True)
def remove(tx: Transaction, args: Args) -> Record:
    message, name = _message(tx, args), _emoji(args)
    if BOT_USER not in (users := _reactions(message).get(name, [])):
        raise SlackError("no_reaction")
    _set_reaction(tx, message, name, [user for user in users if user != BOT_USER])
    return {}


@method("reactions.get", takes="channel timestamp full")  # the list is always full
def get(tx: Transaction, args: Args) -> Record:
    message = _message(tx, args)
    shown = show_message(tx, message) | {"permalink": permalink(message)}
    return {"type": "message", "channel": message["channel"], "message": shown}


def _message(tx: Transaction, args: Args) -> Record:
    if not (args.text("channel") and args.text("timestamp")):
        raise SlackError("no_item_specified")
    channel = require_channel(tx, args.text("channel"))
    if parse_ts(args.text("timestamp")) is None:
        raise SlackError("bad_timestamp")
    return require_message(tx, channel, args.text("timestamp"))


def _emoji(args: Args) -> str:
    if not re.fullmatch(r"[a-z0-9_+'-]{1,100}(::skin-tone-[2-6])?", name := args.text("name")):
        raise SlackError("invalid_name")
    return name


def _reactions(message: Record) -> dict[str, list[str]]:
    return {reaction["name"]: reaction["users"] for reaction in message.get("reactions", ())}


def _set_reaction(tx: Transaction, message: Record, name: str, users: list[str]) -> None:
    everyone = _reactions(message) | {name: users}
    reactions = [{"name": emoji, "users": ids, "count": len(ids)} for emoji, ids in everyone.items() if ids]
    rest = {field: value for field, value in message.items() if field != "reactions"}
    tx.put(MESSAGES, rest | {"reactions": reactions} if reactions else rest)
