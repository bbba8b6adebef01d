"""reactions.* and pins.*, on messages."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.channels import can_see, require_channel, require_postable
from greenroom_slack.kinds import CHANNELS, MESSAGES
from greenroom_slack.messages import permalink, require_message, show_message
from greenroom_slack.reactions import pin, react, unpin, unreact
from greenroom_slack.timestamps import parse_ts
from greenroom_slack.users import require_user
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.paging import cursor_key, page, starting_at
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
    return _item(tx, _message(tx, args))


@method("reactions.list", takes="user full cursor limit team_id")
def list_reactions(tx: Transaction, args: Args) -> Record:
    user, first = require_user(tx, args.text("user") or BOT_USER), cursor_key(args, "item")
    ids = [
        MESSAGES.id_of(message)
        for message in reversed(tx.find(MESSAGES, "reactor", user["id"]))
        if can_see(tx.get(CHANNELS, message["channel"]) or {}, BOT_USER)
    ]
    found, metadata = page(starting_at(ids, first), args, "item", str)
    return {"items": [_item(tx, tx.get(MESSAGES, id) or {}) for id in found], "response_metadata": metadata}


@method("pins.add", needs="channel", takes="timestamp", json=True)
def add_pin(tx: Transaction, args: Args) -> Record:
    message = _message(tx, args)
    require_postable(tx, message["channel"])
    pin(tx, message, BOT_USER)
    return {}


@method("pins.remove", needs="channel", takes="timestamp", json=True)
def remove_pin(tx: Transaction, args: Args) -> Record:
    unpin(tx, _message(tx, args))
    return {}


@method("pins.list", needs="channel")
def list_pins(tx: Transaction, args: Args) -> Record:
    pinned = tx.find(MESSAGES, "pinned", require_channel(tx, args.text("channel"))["id"])
    return {
        "items": [
            _item(tx, message)
            | {"created": message["pinned_info"]["pinned_ts"], "created_by": message["pinned_info"]["pinned_by"]}
            for message in reversed(pinned)
        ]
    }


def _item(tx: Transaction, message: Record) -> Record:
    shown = show_message(tx, message) | {"permalink": permalink(message)}
    return {"type": "message", "channel": message["channel"], "message": shown}


def _message(tx: Transaction, args: Args) -> Record:
    if not (args.text("channel") and args.text("timestamp")):
        raise SlackError("no_item_specified")
    channel = require_channel(tx, args.text("channel"))
    if parse_ts(args.text("timestamp")) is None:
        raise SlackError("bad_timestamp")
    return require_message(tx, channel, args.text("timestamp"))
