"""The Events API: what a transaction's changes tell an app that subscribes to them, whoever made them."""

from collections.abc import Callable, Iterator

from greenroom_core.ids import UPPER
from greenroom_core.records import Change, Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_slack import messages, workspace
from greenroom_slack.channels import can_see, is_direct, is_member, members_of, type_of
from greenroom_slack.kinds import APPS, CHANNELS, MESSAGES
from greenroom_slack.reactions import reactions_of
from greenroom_slack.timestamps import next_ts
from greenroom_slack.workspace import BOT_USER

_CHANNEL_TYPES = {"public_channel": "channel", "private_channel": "group", "im": "im", "mpim": "mpim"}
_MESSAGES_IN = {"channel": "message.channels", "group": "message.groups", "im": "message.im", "mpim": "message.mpim"}

USUAL = ("message", "app_mention", "reaction_added", "reaction_removed")
"""What an app is sent unless the seed lists its `bot_events`."""
TYPES = (
    *USUAL,
    *("member_joined_channel", "member_left_channel", "pin_added", "pin_removed", "file_shared"),
    *("channel_created", "channel_rename", "channel_archive", "channel_unarchive"),
)
SUBSCRIPTIONS = (*TYPES, *_MESSAGES_IN.values())


def announce(tx: Transaction) -> None:
    """Queue the events of all that `tx` has changed. Call it once, last."""
    if not tx.subscribed:
        return
    wanted = (tx.get(APPS, workspace.APP_ID) or {"bot_events": USUAL})["bot_events"]
    for change in tx.changes():
        for event in _TELLERS[change.kind](tx, change) if change.kind in _TELLERS else ():
            if event["type"] in wanted or (
                event["type"] == "message" and _MESSAGES_IN[event["channel_type"]] in wanted
            ):
                tx.send_webhook(event["type"], _callback(tx, event), about=[change.ref])


def _callback(tx: Transaction, event: Record) -> Record:
    stamp = event.get("ts") or next_ts(tx)
    stamps = {"ts": stamp, "event_ts": stamp} if event["type"] == "message" else {"event_ts": stamp}
    install = {"enterprise_id": None, "team_id": workspace.TEAM_ID, "user_id": BOT_USER}
    return {
        "type": "event_callback",
        "team_id": workspace.TEAM_ID,
        "api_app_id": workspace.APP_ID,
        "event": event | stamps,
        "event_id": f"Ev0{tx.token('event', 9, UPPER)}",
        "event_time": int(tx.now),
        "event_context": f"4-{tx.token('event_context', 24)}",
        "authorizations": [install | {"is_bot": True, "is_enterprise_install": False}],
        "is_ext_shared_channel": False,
    }


def _of_message(tx: Transaction, change: Change) -> Iterator[Record]:
    before, after, channel = change.before, change.after, tx.get(CHANNELS, change.record["channel"])
    if channel is None or not is_member(channel, BOT_USER) or "ephemeral_for" in change.record:
        return
    where = {"type": "message", "channel": channel["id"], "channel_type": _CHANNEL_TYPES[type_of(channel)]}
    if before is None:
        yield from _of_new_message(change.record, where)
        return
    hidden = where | {"hidden": True, "previous_message": messages.render(before)}
    if after is None:
        yield hidden | {"subtype": "message_deleted", "deleted_ts": before["ts"]}
    elif not messages.same_content(before, after) or messages.is_tombstone(before) != messages.is_tombstone(after):
        yield hidden | {"subtype": "message_changed", "message": messages.render(after)}
    else:
        yield from _of_reactions(before, after)
        yield from _of_pin(before, after)


def _of_new_message(message: Record, where: Record) -> Iterator[Record]:
    shown, channel = messages.render(message), where["channel"]
    yield shown | where
    mentioned = any(f"<@{BOT_USER}{end}" in message["text"] for end in ">|")
    if mentioned and "bot_id" not in message and where["channel_type"] != "im":
        yield shown | {"type": "app_mention", "channel": channel}
    for file in message.get("files", ()):
        shared = {"file_id": file["id"], "file": {"id": file["id"]}, "user_id": file["user"], "channel_id": channel}
        yield {"type": "file_shared"} | shared


def _of_reactions(before: Record, after: Record) -> Iterator[Record]:
    about = {"item": {"type": "message", "channel": after["channel"], "ts": after["ts"]}}
    about |= {"item_user": after["user"]} if "user" in after else {}
    for type, without, having in (("reaction_added", before, after), ("reaction_removed", after, before)):
        for name, users in reactions_of(having).items():
            others = reactions_of(without).get(name, [])
            yield from ({"type": type, "user": user, "reaction": name} | about for user in users if user not in others)


def _of_pin(before: Record, after: Record) -> Iterator[Record]:
    if ("pinned_to" in before) != ("pinned_to" in after):
        item = {"type": "message", "channel": after["channel"], "message": messages.render(after)}
        type = "pin_added" if "pinned_to" in after else "pin_removed"
        yield {"type": type, "user": BOT_USER, "channel_id": after["channel"], "item": item}


def _of_channel(tx: Transaction, change: Change) -> Iterator[Record]:
    before, channel = change.before, change.record
    if is_direct(channel) or not can_see(channel, BOT_USER):
        return
    if type_of(channel) == "public_channel":
        if before is None or before["name"] != channel["name"]:
            brief = {name: channel[name] for name in ("id", "name", "created", "creator")}
            yield {"type": "channel_created" if before is None else "channel_rename", "channel": brief}
        elif before["is_archived"] != channel["is_archived"]:
            type = "channel_archive" if channel["is_archived"] else "channel_unarchive"
            yield {"type": type, "channel": channel["id"], "user": BOT_USER}
    if is_member(channel, BOT_USER):
        were, are = dict.fromkeys(members_of(tx, before) if before else ()), dict.fromkeys(members_of(tx, channel))
        where = {"channel": channel["id"], "channel_type": "G" if channel["is_private"] else "C"}
        for type, without, having in (("member_joined_channel", were, are), ("member_left_channel", are, were)):
            moved = (user for user in having if user not in without)
            yield from ({"type": type, "user": user, "team": workspace.TEAM_ID} | where for user in moved)


_TELLERS: dict[Kind, Callable[[Transaction, Change], Iterator[Record]]] = {MESSAGES: _of_message, CHANNELS: _of_channel}
