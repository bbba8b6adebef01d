"""conversations.*: making and changing channels, and who is in them."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import channels
from greenroom_slack.channels import is_member, members_of, require_channel, require_membership, show_channel
from greenroom_slack.kinds import CHANNELS, READ_MARKS, USERS
from greenroom_slack.markup import store_text
from greenroom_slack.timestamps import parse_ts
from greenroom_slack.users import require_user
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.registry import method
from greenroom_slack.workspace import BOT_USER

_MOST_INVITED = 100
_LONGEST_NOTE = 250


@method("conversations.create", needs="name", takes="is_private team_id", json=True)
def create(tx: Transaction, args: Args) -> Record:
    channel = channels.create_channel(tx, args.text("name"), members=[BOT_USER], is_private=args.flag("is_private"))
    return _reply(tx, channel)


@method("conversations.rename", needs="channel name", json=True)
def rename(tx: Transaction, args: Args) -> Record:
    channel, name = _writable(tx, args), args.text("name")
    if channel["creator"] != BOT_USER:
        raise SlackError("not_authorized")
    if name != channel["name"]:
        channels.check_name(tx, name)
        former = [channel["name"], *channel["previous_names"]]
        channel = tx.replace(CHANNELS, channel, name=name, name_normalized=name, previous_names=former)
    return _reply(tx, channel)


@method("conversations.setTopic", needs="channel topic", json=True)
def set_topic(tx: Transaction, args: Args) -> Record:
    return _set_note(tx, args, "topic")


@method("conversations.setPurpose", needs="channel purpose", json=True)
def set_purpose(tx: Transaction, args: Args) -> Record:
    return _set_note(tx, args, "purpose")


@method("conversations.archive", needs="channel", json=True)
def archive(tx: Transaction, args: Args) -> Record:
    channel = _channel(tx, args)
    if channel["is_archived"]:
        raise SlackError("already_archived")
    if channel["is_general"]:
        raise SlackError("cant_archive_general")
    tx.replace(CHANNELS, require_membership(channel), is_archived=True)
    return {}


@method("conversations.unarchive", needs="channel", json=True)
def unarchive(tx: Transaction, args: Args) -> Record:
    if not (channel := _channel(tx, args))["is_archived"]:
        raise SlackError("not_archived")
    tx.replace(CHANNELS, channel, is_archived=False)
    return {}


@method("conversations.invite", needs="channel users", takes="force", json=True)
def invite(tx: Transaction, args: Args) -> Record:
    """One user who cannot be invited stops them all, unless `force` is set."""
    channel, ids = _writable(tx, args), list(dict.fromkeys(args.items("users")))
    if not ids or len(ids) > _MOST_INVITED:
        raise SlackError("too_many_users" if ids else "no_user")
    refused = {id: code for id in ids if (code := _why_not_invited(tx, channel, id))}
    errors = [{"ok": False, "error": code, "user": id} for id, code in refused.items()]
    if refused and (not args.flag("force") or len(refused) == len(ids)):
        raise SlackError(next(iter(refused.values())), extra={"errors": errors})
    members = [*members_of(tx, channel), *(id for id in ids if id not in refused)]
    return _reply(tx, tx.replace(CHANNELS, channel, members=members)) | ({"errors": errors} if errors else {})


@method("conversations.kick", needs="channel", takes="user", json=True)
def kick(tx: Transaction, args: Args) -> Record:
    channel, user = _writable(tx, args), require_user(tx, args.text("user"))["id"]
    if user == BOT_USER:
        raise SlackError("cant_kick_self")
    if channel["is_general"]:
        raise SlackError("cant_kick_from_general")
    if not is_member(channel, user):
        raise SlackError("not_in_channel")
    _remove(tx, channel, user)
    return {"errors": {}}


@method("conversations.leave", needs="channel", json=True)
def leave(tx: Transaction, args: Args) -> Record:
    channel = _channel(tx, args)
    if channel["is_archived"]:
        raise SlackError("is_archived")
    if not is_member(channel, BOT_USER):
        return {"not_in_channel": True}
    if channel["is_general"]:
        raise SlackError("cant_leave_general")
    if channel["is_private"] and members_of(tx, channel) == [BOT_USER]:
        raise SlackError("last_member")
    _remove(tx, channel, BOT_USER)
    return {}


@method("conversations.close", needs="channel", json=True)
def close(tx: Transaction, args: Args) -> Record:
    channel = require_channel(tx, args.text("channel"))
    if not channels.is_direct(channel):
        raise SlackError("method_not_supported_for_channel_type")
    if not channel["is_open"]:
        return {"no_op": True, "already_closed": True}
    tx.replace(CHANNELS, channel, is_open=False)
    return {}


@method("conversations.mark", needs="channel ts", json=True)
def mark(tx: Transaction, args: Args) -> Record:
    channel = require_membership(require_channel(tx, args.text("channel")))
    if parse_ts(args.text("ts")) is None:
        raise SlackError("invalid_timestamp")
    tx.put(READ_MARKS, {"id": channel["id"], "ts": args.text("ts")})
    return {}


def _channel(tx: Transaction, args: Args) -> Record:
    channel = require_channel(tx, args.text("channel"))
    if channels.is_direct(channel):
        raise SlackError("method_not_supported_for_channel_type")
    return channel


def _writable(tx: Transaction, args: Args) -> Record:
    return channels.require_postable(tx, _channel(tx, args)["id"])


def _reply(tx: Transaction, channel: Record) -> Record:
    return {"channel": show_channel(tx, channel, alone=True)}


def _set_note(tx: Transaction, args: Args, name: str) -> Record:
    channel = _writable(tx, args)
    if len(args.text(name)) > _LONGEST_NOTE:
        raise SlackError("too_long")
    return _reply(tx, tx.replace(CHANNELS, channel, **{name: channels.note(tx, store_text(args.text(name)))}))


def _why_not_invited(tx: Transaction, channel: Record, id: str) -> str | None:
    if (user := tx.get(USERS, id)) is None:
        return "user_not_found"
    if id == BOT_USER:
        return "cant_invite_self"
    if user["deleted"]:
        return "cant_invite"
    return "already_in_channel" if is_member(channel, id) else None


def _remove(tx: Transaction, channel: Record, user: str) -> None:
    tx.replace(CHANNELS, channel, members=[id for id in members_of(tx, channel) if id != user])
