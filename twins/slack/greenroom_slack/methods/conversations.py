"""conversations.*: finding, joining and opening conversations."""

from operator import itemgetter

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import channels
from greenroom_slack.channels import require_channel, show_channel
from greenroom_slack.kinds import CHANNELS
from greenroom_slack.users import require_user
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.paging import by_id_from, cursor_key, page, starting_at
from greenroom_slack.wire.registry import method
from greenroom_slack.workspace import BOT_USER, LOCALE

_TYPES = {"public_channel", "private_channel", "mpim", "im"}
_LISTING = "cursor limit types exclude_archived team_id"  # Slack ignores `team_id` with a workspace's token
_MOST_USERS = 8


@method("conversations.list", takes=_LISTING)
def list_conversations(tx: Transaction, args: Args) -> Record:
    found, metadata = _listing(tx, args)
    shown = [show_channel(tx, channel, count=not channel["is_im"]) for channel in found]
    return {"channels": shown, "response_metadata": metadata}


@method("users.conversations", takes=f"{_LISTING} user exclude_muted")  # nobody mutes a channel here
def conversations_of_user(tx: Transaction, args: Args) -> Record:
    found, metadata = _listing(tx, args, member=require_user(tx, args.text("user") or BOT_USER)["id"])
    return {"channels": [show_channel(tx, channel) for channel in found], "response_metadata": metadata}


@method("conversations.info", needs="channel", takes="include_locale include_num_members")
def info(tx: Transaction, args: Args) -> Record:
    channel = require_channel(tx, args.text("channel"))
    shown = show_channel(tx, channel, count=args.flag("include_num_members"), alone=True)
    return {"channel": shown | {"locale": LOCALE} if args.flag("include_locale") else shown}


@method("conversations.members", needs="channel", takes="cursor limit")
def members(tx: Transaction, args: Args) -> Record:
    ids = channels.members_of(tx, require_channel(tx, args.text("channel")))
    found, metadata = page(starting_at(ids, cursor_key(args, "user")), args, "user", str)
    return {"members": found, "response_metadata": metadata}


@method("conversations.join", needs="channel", json=True)
def join(tx: Transaction, args: Args) -> Record:
    channel = require_channel(tx, args.text("channel"))
    if channels.type_of(channel) != "public_channel":
        raise SlackError("method_not_supported_for_channel_type")
    if channel["is_archived"]:
        raise SlackError("is_archived")
    if channels.is_member(channel, BOT_USER):
        return {"channel": show_channel(tx, channel), "warning": "already_in_channel"}
    return {"channel": show_channel(tx, tx.replace(CHANNELS, channel, members=[*channel["members"], BOT_USER]))}


@method("conversations.open", takes="channel users return_im prevent_creation", json=True)
def open_conversation(tx: Transaction, args: Args) -> Record:
    users = [] if args.text("channel") else _invited(tx, args)
    existing = channels.find_direct(tx, users) if users else require_channel(tx, args.text("channel"))
    if existing is None and args.flag("prevent_creation"):
        raise SlackError("channel_not_found")
    channel = existing or channels.open_direct(tx, users)
    if not channels.is_direct(channel):
        raise SlackError("method_not_supported_for_channel_type")
    shown = show_channel(tx, tx.replace(CHANNELS, channel, is_open=True))
    reply = {"channel": shown if args.flag("return_im") or channel["is_mpim"] else {"id": channel["id"]}}
    return {"no_op": True, "already_open": True, **reply} if existing and existing["is_open"] else reply


def _invited(tx: Transaction, args: Args) -> list[Record]:
    ids = dict.fromkeys(args.items("users"))
    if not ids:
        raise SlackError("users_list_not_supplied")
    others = [id for id in ids if id != BOT_USER] or [BOT_USER]
    if len(others) > _MOST_USERS:
        raise SlackError("too_many_users")
    return [require_user(tx, id) for id in others]


def _listing(tx: Transaction, args: Args, *, member: str | None = None) -> tuple[list[Record], dict[str, str]]:
    types = set(args.items("types")) or {"public_channel"}
    if not types <= _TYPES:
        raise SlackError("invalid_types")
    found = (
        channel
        for channel in by_id_from(tx, CHANNELS, cursor_key(args, "team"))
        if channels.type_of(channel) in types
        and channels.can_see(channel, BOT_USER)
        and not (channel["is_archived"] and args.flag("exclude_archived"))
        and (member is None or channels.is_member(channel, member))
    )
    return page(found, args, "team", itemgetter("id"))
