"""chat.scheduleMessage, and the methods that list and take back what it scheduled."""

from operator import itemgetter

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import messages, scheduled
from greenroom_slack.channels import require_channel, require_postable
from greenroom_slack.content import ARGUMENTS, read_content
from greenroom_slack.kinds import CHANNELS, SCHEDULED
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.paging import cursor_key, page, scan_from
from greenroom_slack.wire.registry import method
from greenroom_slack.workspace import TEAM_ID

_POSTING = f"{ARGUMENTS} thread_ts reply_broadcast as_user unfurl_links unfurl_media"


@method("chat.scheduleMessage", needs="channel post_at", takes=_POSTING, json=True)
def schedule(tx: Transaction, args: Args) -> Record:
    channel, post_at = require_postable(tx, args.text("channel")), args.whole("post_at", "invalid_time")
    thread_ts, broadcast = args.text("thread_ts"), args.flag("reply_broadcast")
    waiting = scheduled.schedule(tx, channel, post_at, read_content(tx, args), thread_ts=thread_ts, broadcast=broadcast)
    message = {"type": "message", "team": TEAM_ID} | messages.as_bot() | waiting["content"]
    return {"channel": channel["id"], "scheduled_message_id": waiting["id"], "post_at": post_at, "message": message}


@method("chat.deleteScheduledMessage", needs="channel scheduled_message_id", takes="as_user", json=True)
def delete(tx: Transaction, args: Args) -> Record:
    scheduled.cancel(tx, require_channel(tx, args.text("channel")), args.text("scheduled_message_id"))
    return {}


@method("chat.scheduledMessages.list", takes="channel oldest latest cursor limit team_id", json=True)
def list_scheduled(tx: Transaction, args: Args) -> Record:
    channel, oldest, latest = args.text("channel"), args.whole("oldest"), args.whole("latest")
    if channel and tx.get(CHANNELS, channel) is None:
        raise SlackError("invalid_channel")
    waiting = (
        one
        for one in scan_from(tx, SCHEDULED, cursor_key(args, "id"))
        if channel in ("", one["channel_id"]) and oldest <= one["post_at"] <= (latest or one["post_at"])
    )
    found, metadata = page(waiting, args, "id", itemgetter("id"))
    return {"scheduled_messages": [_show(tx, one) for one in found], "response_metadata": metadata}


def _show(tx: Transaction, waiting: Record) -> Record:
    tx.show(SCHEDULED, waiting["id"])
    shown = {name: waiting[name] for name in ("id", "channel_id", "post_at", "date_created")}
    return shown | {"text": waiting["content"]["text"]}
