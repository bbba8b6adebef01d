"""conversations.history and conversations.replies."""

from collections.abc import Callable, Iterable

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.channels import require_channel, require_membership
from greenroom_slack.kinds import MESSAGES
from greenroom_slack.messages import find_message, replies_to, show_message
from greenroom_slack.timestamps import moment_of, parse_ts
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.paging import cursor_key, page
from greenroom_slack.wire.registry import method

_RANGE = "cursor limit oldest latest inclusive include_all_metadata"


@method("conversations.history", needs="channel", takes=_RANGE, json=True)
def history(tx: Transaction, args: Args) -> Record:
    channel = require_membership(require_channel(tx, args.text("channel")))
    start, within = _start(args), _range(args)
    newest_first = sorted(tx.find(MESSAGES, "history", channel["id"]), key=moment_of, reverse=True)
    found = (message for message in newest_first if within(message) and (start is None or moment_of(message) <= start))
    return _page(tx, args, found, default=100) | {"pin_count": len(tx.find(MESSAGES, "pinned", channel["id"]))}


@method("conversations.replies", needs="channel ts", takes=_RANGE)
def replies(tx: Transaction, args: Args) -> Record:
    channel = require_membership(require_channel(tx, args.text("channel")))
    start, within = _start(args), _range(args)
    if (parent := find_message(tx, channel["id"], args.text("ts"))) is None:
        raise SlackError("thread_not_found")
    thread = [parent, *filter(within, replies_to(tx, parent))]
    found = (message for message in thread if start is None or moment_of(message) >= start)
    return _page(tx, args, found, default=1000)


def _start(args: Args) -> int | None:
    if (key := cursor_key(args, "next_ts")) is None:
        return None
    if not (key.isascii() and key.isdigit() and len(key) < 20):
        raise SlackError("invalid_cursor")
    return int(key)


def _bound(args: Args, name: str) -> int:
    """Zero is no bound."""
    if (micros := parse_ts(args.text(name) or "0")) is None:
        raise SlackError(f"invalid_ts_{name}")
    return micros


def _range(args: Args) -> Callable[[Record], bool]:
    oldest, latest, edge = _bound(args, "oldest"), _bound(args, "latest"), int(args.flag("inclusive"))
    return lambda message: oldest - edge < moment_of(message) and (not latest or moment_of(message) < latest + edge)


def _page(tx: Transaction, args: Args, messages: Iterable[Record], *, default: int) -> Record:
    found, metadata = page(messages, args, "next_ts", lambda message: str(moment_of(message)), default=default)
    shown = [show_message(tx, message, payload=args.flag("include_all_metadata")) for message in found]
    return {"messages": shown, "has_more": bool(metadata["next_cursor"]), "response_metadata": metadata}
