"""Posting, editing and deleting messages, and keeping their threads' counts.

Beside Slack's own fields a record holds its `channel`, and where they apply `ephemeral_for` (the one user who sees
it), `responds_to` (the `ts` of the message whose `response_url` made it), `typed_command` (it is a slash command that
the app's answer made public) and `webhook` (the id of the incoming webhook that posted it).
"""

from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import workspace
from greenroom_slack.content import CONTENT, with_content
from greenroom_slack.kinds import MESSAGES, message_id, parent_ts
from greenroom_slack.timestamps import moment_of, next_ts, reserve_ts
from greenroom_slack.wire.errors import SlackError

_OURS = ("channel", "ephemeral_for", "responds_to", "typed_command", "webhook")
_THREAD = ("thread_ts", "reply_count", "reply_users", "reply_users_count", "latest_reply")


def as_bot() -> Record:
    """The fields that name the app as a message's author."""
    ids = {"id": workspace.BOT_ID, "app_id": workspace.APP_ID, "team_id": workspace.TEAM_ID}
    profile = ids | {"name": workspace.BOT_NAME, "deleted": False}
    return {"user": workspace.BOT_USER, "bot_id": ids["id"], "app_id": ids["app_id"], "bot_profile": profile}


def as_integration() -> Record:
    """The older way to name the app as an author, with no `user`."""
    return {"subtype": "bot_message", "bot_id": workspace.BOT_ID, "app_id": workspace.APP_ID}


def find_message(tx: Transaction, channel: str, ts: str) -> Record | None:
    """A message as the Web API knows it, and so never an ephemeral one."""
    message = tx.get(MESSAGES, message_id(channel, ts))
    return None if message is None or "ephemeral_for" in message else message


def require_message(tx: Transaction, channel: Record, ts: str) -> Record:
    message = find_message(tx, channel["id"], ts)
    if message is None or is_tombstone(message):
        raise SlackError("message_not_found")
    return message


def is_tombstone(message: Record) -> bool:
    return message.get("subtype") == "tombstone"


def replies_to(tx: Transaction, parent: Record) -> list[Record]:
    return sorted(tx.find(MESSAGES, "thread", MESSAGES.id_of(parent)), key=moment_of)


def post(
    tx: Transaction,
    channel: Record,
    author: Record,
    content: Record,
    *,
    thread_ts: str = "",
    broadcast: bool = False,
    ts: str | None = None,
) -> Record:
    """A reply to a reply joins the same thread, and one to an unknown message lands in the channel."""
    head = {"type": "message", "ts": reserve_ts(tx, ts) if ts else next_ts(tx), "channel": channel["id"]}
    message = with_content(head | author | {"team": workspace.TEAM_ID}, content)
    parent = find_message(tx, channel["id"], thread_ts)
    if parent is not None and (root := parent_ts(parent)):
        parent = find_message(tx, channel["id"], root)
    if parent is None:
        return tx.create(MESSAGES, message)
    message["thread_ts"] = parent["ts"]
    if "user" in parent:
        message["parent_user_id"] = parent["user"]
    if broadcast:
        message["subtype"] = "thread_broadcast"
    tx.create(MESSAGES, message)
    if "ephemeral_for" not in message:
        users = dict.fromkeys([*parent.get("reply_users", ()), _author_id(message)])
        tx.put(MESSAGES, parent | _thread(parent, parent.get("reply_count", 0) + 1, list(users), message["ts"]))
    return message


def edit(tx: Transaction, message: Record, content: Record) -> Record:
    edited = with_content(message, content)
    if edited == message:
        return message
    return tx.put(MESSAGES, edited | {"edited": {"user": workspace.BOT_ID, "ts": f"{int(tx.now)}.000000"}})


def delete(tx: Transaction, message: Record) -> None:
    """A parent leaves a tombstone for as long as it has replies."""
    if message.get("reply_count"):
        kept = {name: message[name] for name in ("type", "ts", "channel", *_THREAD)}
        stone = {"subtype": "tombstone", "text": "This message was deleted.", "user": workspace.SLACKBOT}
        tx.put(MESSAGES, kept | stone | {"hidden": True})
        return
    tx.delete(MESSAGES, MESSAGES.id_of(message))
    if parent := find_message(tx, message["channel"], parent_ts(message) or ""):
        _recount(tx, parent)


def same_content(one: Record, other: Record) -> bool:
    return all(one.get(name) == other.get(name) for name in CONTENT)


def permalink(message: Record) -> str:
    link = f"{workspace.URL}archives/{message['channel']}/p{message['ts'].replace('.', '')}"
    return f"{link}?thread_ts={parent}&cid={message['channel']}" if (parent := parent_ts(message)) else link


def render(message: Record, *, payload: bool = True) -> Record:
    """A message in Slack's own shape. Without `payload`, its metadata shows only its type."""
    shown = without(message, *_OURS)
    if not payload and "metadata" in shown:
        shown["metadata"] = {"event_type": shown["metadata"]["event_type"]}
    return shown


def show_message(tx: Transaction, message: Record, *, payload: bool = True) -> Record:
    tx.show(MESSAGES, MESSAGES.id_of(message))
    return render(message, payload=payload)


def _author_id(message: Record) -> str:
    return str(message.get("user") or message["bot_id"])


def _thread(parent: Record, count: int, users: list[str], latest: str) -> Record:
    return dict(zip(_THREAD, (parent["ts"], count, users, len(users), latest), strict=True))


def _recount(tx: Transaction, parent: Record) -> None:
    if replies := replies_to(tx, parent):
        users = list(dict.fromkeys(map(_author_id, replies)))
        tx.put(MESSAGES, parent | _thread(parent, len(replies), users, replies[-1]["ts"]))
    elif is_tombstone(parent):
        tx.delete(MESSAGES, MESSAGES.id_of(parent))
    else:
        tx.put(MESSAGES, without(parent, *_THREAD))
