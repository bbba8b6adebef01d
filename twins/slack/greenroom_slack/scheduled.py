"""Messages that wait for their time."""

from greenroom_core.ids import UPPER
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import messages
from greenroom_slack.channels import is_member
from greenroom_slack.content import with_content
from greenroom_slack.kinds import CHANNELS, SCHEDULED
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.workspace import BOT_USER

_FURTHEST = 120 * 86400
_MOST, _WINDOW = 30, 300
_LAST_CALL = 60


def schedule(
    tx: Transaction,
    channel: Record,
    post_at: int,
    content: Record,
    *,
    thread_ts: str = "",
    broadcast: bool = False,
    id: str | None = None,
) -> Record:
    if post_at <= tx.now:
        raise SlackError("time_in_past", "The time has passed")
    if post_at > tx.now + _FURTHEST:
        raise SlackError("time_too_far", "A message is scheduled at most 120 days ahead")
    if sum(abs(one["post_at"] - post_at) < _WINDOW for one in tx.find(SCHEDULED, "channel", channel["id"])) >= _MOST:
        raise SlackError("restricted_too_many", f"A channel takes {_MOST} scheduled messages in 5 minutes")
    id = id or f"Q0{tx.token('scheduled', 9, UPPER)}"
    head = {"id": id, "channel_id": channel["id"], "post_at": post_at, "date_created": int(tx.now)}
    rest = {"content": with_content({}, content), "thread_ts": thread_ts, "reply_broadcast": broadcast}
    tx.set_timer(f"scheduled/{id}", post_at, "post", id)
    return tx.create(SCHEDULED, head | rest)


def cancel(tx: Transaction, channel: Record, id: str) -> None:
    """Slack does not take back a message that is within a minute of being posted."""
    waiting = tx.get(SCHEDULED, id)
    if waiting is None or waiting["channel_id"] != channel["id"] or waiting["post_at"] - tx.now < _LAST_CALL:
        raise SlackError("invalid_scheduled_message_id")
    tx.delete(SCHEDULED, id)
    tx.cancel_timer(f"scheduled/{id}")


def post(tx: Transaction, id: str) -> None:
    """The message is dropped where the bot can no longer write."""
    waiting = tx.get(SCHEDULED, id)
    assert waiting is not None
    tx.delete(SCHEDULED, id)
    channel = tx.get(CHANNELS, waiting["channel_id"])
    if channel is not None and is_member(channel, BOT_USER) and not channel["is_archived"]:
        thread_ts, broadcast = waiting["thread_ts"], waiting["reply_broadcast"]
        messages.post(tx, channel, messages.as_bot(), waiting["content"], thread_ts=thread_ts, broadcast=broadcast)
