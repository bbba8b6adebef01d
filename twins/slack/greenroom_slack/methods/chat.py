"""chat.*: the bot's own messages."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import messages
from greenroom_slack.channels import is_member, require_channel, require_postable
from greenroom_slack.content import ARGUMENTS, read_content
from greenroom_slack.kinds import MESSAGES, USERS, parent_ts
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.registry import method
from greenroom_slack.workspace import BOT_ID

_POSTING = f"{ARGUMENTS} thread_ts as_user username icon_emoji icon_url"
_DRAWING = "mrkdwn unfurl_links unfurl_media unfurl_app_links"  # these change only how Slack's clients draw a message
_LONGEST_UPDATE = 4000


@method("chat.postMessage", needs="channel", takes=f"{_POSTING} {_DRAWING} reply_broadcast", json=True)
def post_message(tx: Transaction, args: Args) -> Record:
    channel = require_postable(tx, args.text("channel"))
    thread_ts, broadcast = args.text("thread_ts"), args.flag("reply_broadcast")
    message = messages.post(
        tx, channel, _author(args), read_content(tx, args), thread_ts=thread_ts, broadcast=broadcast
    )
    return {"channel": channel["id"], "ts": message["ts"], "message": messages.show_message(tx, message)}


@method("chat.postEphemeral", needs="channel user", takes=_POSTING, json=True)
def post_ephemeral(tx: Transaction, args: Args) -> Record:
    channel, user = require_postable(tx, args.text("channel")), tx.get(USERS, args.text("user"))
    if user is None or user["deleted"] or not is_member(channel, user["id"]):
        raise SlackError("user_not_in_channel")
    author = _author(args) | {"ephemeral_for": user["id"]}
    content: Record = read_content(tx, args) | {"metadata": {}}  # Slack keeps no event metadata on an ephemeral message
    return {"message_ts": messages.post(tx, channel, author, content, thread_ts=args.text("thread_ts"))["ts"]}


@method("chat.meMessage", needs="channel text", json=True)
def me_message(tx: Transaction, args: Args) -> Record:
    channel, content = require_postable(tx, args.text("channel")), read_content(tx, Args({"text": args.text("text")}))
    message = messages.post(tx, channel, messages.as_bot() | {"subtype": "me_message"}, content)
    return {"channel": channel["id"], "ts": message["ts"]}


@method("chat.update", needs="channel ts", takes=f"{ARGUMENTS} as_user reply_broadcast", json=True)
def update(tx: Transaction, args: Args) -> Record:
    channel = require_channel(tx, args.text("channel"))
    message = _own_message(tx, channel, args, "cant_update_message")
    if channel["is_archived"]:
        raise SlackError("is_inactive")
    if len(args.text("text")) > _LONGEST_UPDATE:
        raise SlackError("msg_too_long")
    content = read_content(tx, args)
    if args.flag("reply_broadcast"):
        message = _broadcast(tx, message, content)
    else:
        message = messages.edit(tx, message, {"blocks": []} | content if "text" in content else content)
    shown = messages.show_message(tx, message)
    return {"channel": channel["id"], "ts": message["ts"], "text": message["text"], "message": shown}


@method("chat.delete", needs="channel ts", takes="as_user", json=True)
def delete(tx: Transaction, args: Args) -> Record:
    channel = require_channel(tx, args.text("channel"))
    message = _own_message(tx, channel, args, "cant_delete_message")
    if channel["is_archived"]:
        raise SlackError("cant_delete_message")
    messages.delete(tx, message)
    return {"channel": channel["id"], "ts": message["ts"]}


@method("chat.getPermalink", needs="channel message_ts")
def get_permalink(tx: Transaction, args: Args) -> Record:
    channel = require_channel(tx, args.text("channel"))
    message = messages.require_message(tx, channel, args.text("message_ts"))
    return {"channel": channel["id"], "permalink": messages.permalink(message)}


def _author(args: Args) -> Record:
    """Under another name or icon, a message has the older shape."""
    emoji, url = args.text("icon_emoji"), args.text("icon_url")
    icons = {"emoji": emoji} if emoji else {"image_48": url} if url else {}
    guise = {name: value for name, value in {"username": args.text("username"), "icons": icons}.items() if value}
    return messages.as_integration() | guise if guise else messages.as_bot()


def _own_message(tx: Transaction, channel: Record, args: Args, code: str) -> Record:
    message = messages.require_message(tx, channel, args.text("ts"))
    if message.get("bot_id") != BOT_ID or "webhook" in message:
        raise SlackError(code)
    return message


def _broadcast(tx: Transaction, message: Record, content: Record) -> Record:
    if content:
        raise SlackError("no_dual_broadcast_content_update")
    if parent_ts(message) is None:
        raise SlackError("cant_broadcast_message")
    return tx.replace(MESSAGES, message, subtype="thread_broadcast")
