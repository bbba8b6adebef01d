"""reactions.*, on messages."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.channels import require_channel
from greenroom_slack.messages import permalink, require_message, show_message
from greenroom_slack.reactions import react, unreact
from greenroom_slack.timestamps import parse_ts
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.registry import method
from greenroom_slack.workspace import BOT_USER


@method("reactions.add", needs="channel timestamp name", json=True)
def add(tx: Transaction, args: Args) -> Record:
    message = _message(tx, args)
    if require_channel(tx, message["channel"])["is_archived"]:
        raise SlackError("is_archived")
    react(tx, message, args.text("name"), BOT_USER)
    return {}


@method("reactions.remove", needs="name", takes="channel timestamp", json=True)
def remove(tx: Transaction, args: Args) -> Record:
    unreact(tx, _message(tx, args), args.text("name"), BOT_USER)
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
