"""Conversations: channels, direct messages, and who is in them.

A record's `members` is a list of user ids, or None for a channel that has everyone, whenever they joined Slack.
"""

import re
from collections.abc import Sequence

from greenroom_core.ids import UPPER
from greenroom_core.jsontree import without
from greenroom_core.records import Record, View
from greenroom_core.transaction import Transaction
from greenroom_slack.kinds import CHANNELS, READ_MARKS, USERS
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.workspace import BOT_NAME, BOT_USER, SLACKBOT, TEAM_ID

_LONGEST_NAME = 80


def create_channel(
    tx: Transaction,
    name: str,
    *,
    id: str | None = None,
    members: list[str] | None = None,
    is_private: bool = False,
    is_archived: bool = False,
    topic: str = "",
    purpose: str = "",
    creator: str = BOT_USER,
) -> Record:
    check_name(tx, name)
    about = {"topic": note(tx, topic), "purpose": note(tx, purpose)}
    state = {"is_private": is_private, "is_archived": is_archived, "members": members, "creator": creator}
    return tx.create(CHANNELS, _channel(tx, id, name) | about | state)


def find_direct(tx: Transaction, users: Sequence[Record]) -> Record | None:
    """The bot's direct conversation with exactly these users."""
    return next(iter(tx.find(CHANNELS, "direct", frozenset([BOT_USER, *(user["id"] for user in users)]))), None)


def open_direct(tx: Transaction, users: Sequence[Record]) -> Record:
    if existing := find_direct(tx, users):
        return existing
    if any(user["deleted"] for user in users):
        raise SlackError("user_disabled", "The user is deactivated")
    members = list(dict.fromkeys([BOT_USER, *(user["id"] for user in users)]))
    if len(users) > 1:
        name = f"mpdm-{'--'.join([BOT_NAME, *(user['name'] for user in users)])}-1"
        group = {"is_mpim": True, "is_private": True, "is_open": True, "members": members}
        return tx.create(CHANNELS, _channel(tx, None, name) | group)
    direct = {"id": f"D0{tx.token('im', 9, UPPER)}", "created": int(tx.now), "user": users[0]["id"], "priority": 0}
    traits = {"is_im": True, "is_mpim": False, "is_archived": False, "is_org_shared": False, "is_user_deleted": False}
    return tx.create(CHANNELS, direct | traits | {"is_open": True, "members": members})


def require_channel(tx: Transaction, id: str) -> Record:
    """A conversation by id. To the bot, a private one that it is not in does not exist."""
    channel = tx.get(CHANNELS, id)
    if channel is None or not can_see(channel, BOT_USER):
        raise no_channel(id)
    return channel


def find_destination(tx: Transaction, where: str) -> Record | None:
    """A conversation by id or name, or the direct message with a user, which this opens."""
    if channel := tx.get(CHANNELS, where):
        return channel
    by_name = tx.find(USERS, "name", where[1:].casefold()) if where.startswith("@") else []
    if user := tx.get(USERS, where) or next(iter(by_name), None):
        return None if user["deleted"] else open_direct(tx, [user])
    return next(iter(tx.find(CHANNELS, "name", where.removeprefix("#").lower())), None)


def named_channel(tx: Transaction, where: str) -> Record:
    """As `find_destination`, for a person or a seed: the bot need not see it."""
    if (channel := find_destination(tx, where)) is None:
        raise no_channel(where)
    return channel


def require_postable(tx: Transaction, where: str) -> Record:
    """The conversation that the bot means to write in."""
    channel = find_destination(tx, where)
    if channel is None or not can_see(channel, BOT_USER):
        raise no_channel(where)
    if channel["is_archived"]:
        raise SlackError("is_archived")
    return require_membership(channel)


def require_membership(channel: Record) -> Record:
    if not is_member(channel, BOT_USER):
        raise SlackError("not_in_channel")
    return channel


def no_channel(where: str) -> SlackError:
    why = f"Slack has no channel {where!r}"
    return SlackError("channel_not_found", why, field=("channel",), missing=(CHANNELS, where))


def is_member(channel: Record, user: str) -> bool:
    return user != SLACKBOT if channel["members"] is None else user in channel["members"]


def can_see(channel: Record, user: str) -> bool:
    return type_of(channel) == "public_channel" or is_member(channel, user)


def members_of(tx: Transaction, channel: Record) -> list[str]:
    if channel["members"] is not None:
        return list(channel["members"])
    return [user["id"] for user in tx.scan(USERS) if not user["deleted"] and is_member(channel, user["id"])]


def is_direct(channel: Record) -> bool:
    return bool(channel["is_im"] or channel["is_mpim"])


def type_of(channel: Record) -> str:
    if is_direct(channel):
        return "im" if channel["is_im"] else "mpim"
    return "private_channel" if channel["is_private"] else "public_channel"


def name_of(view: View, id: str) -> str:
    """A channel's name without #, or for a direct message the other user's."""
    channel = view.get(CHANNELS, id)
    named = view.get(USERS, channel["user"]) if channel and channel["is_im"] else channel
    return str(named["name"]) if named else id


def show_channel(tx: Transaction, channel: Record, *, count: bool = False, alone: bool = False) -> Record:
    """A conversation that is shown `alone`, and not in a list, says how far the bot has read."""
    tx.show(CHANNELS, channel["id"])
    shown = without(channel, "members")
    if not channel["is_im"]:
        shown["is_member"] = is_member(channel, BOT_USER)
    if alone and is_member(channel, BOT_USER):
        shown["last_read"] = (tx.get(READ_MARKS, channel["id"]) or {"ts": "0000000000.000000"})["ts"]
    return shown | {"num_members": len(members_of(tx, channel))} if count else shown


def check_name(tx: Transaction, name: str) -> None:
    if not name:
        code, why = "invalid_name_required", "A channel needs a name"
    elif len(name) > _LONGEST_NAME:
        code, why = "invalid_name_maxlength", f"A channel's name has at most {_LONGEST_NAME} characters"
    elif name != name.lower() or not re.fullmatch(r"[\w-]+", name):
        code, why = "invalid_name_specials", f"{name!r} may hold only lower-case letters, digits, - and _"
    elif not name.strip("-_"):
        code, why = "invalid_name_punctuation", f"{name!r} needs a letter or a digit"
    elif tx.find(CHANNELS, "name", name):
        code, why = "name_taken", f"There is already a channel named {name!r}"
    else:
        return
    raise SlackError(code, why, field=("name",))


def note(tx: Transaction, value: str) -> Record:
    return {"value": value, "creator": BOT_USER if value else "", "last_set": int(tx.now) if value else 0}


def _channel(tx: Transaction, id: str | None, name: str) -> Record:
    never = ("is_group", "is_im", "is_mpim", "is_private", "is_archived")
    unshared = ("is_shared", "is_org_shared", "is_ext_shared", "is_pending_ext_shared")
    return {
        "id": id or f"C0{tx.token('channel', 9, UPPER)}",
        "name": name,
        "name_normalized": name,
        "created": int(tx.now),
        "creator": BOT_USER,
        "is_channel": True,
        "is_general": name == "general",
        **dict.fromkeys((*never, *unshared), False),
        "unlinked": 0,
        "parent_conversation": None,
        "shared_team_ids": [TEAM_ID],
        "pending_shared": [],
        "pending_connected_team_ids": [],
        "previous_names": [],
        "topic": note(tx, ""),
        "purpose": note(tx, ""),
    }
