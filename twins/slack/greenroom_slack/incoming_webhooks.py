"""Incoming webhooks: URLs that each post to one channel, whether or not the bot is in it."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request
from greenroom_slack import messages
from greenroom_slack.channels import is_direct
from greenroom_slack.content import read_content
from greenroom_slack.kinds import CHANNELS, INCOMING_WEBHOOKS
from greenroom_slack.wire.decode import hook_payload
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.workspace import BOT_ID, TEAM_ID

TEMPLATES = ("/services/{team}/{bot}/{secret}", "/services/{team}/{bot}/{secret}/{id}")
PATH = f"/services/{TEAM_ID}/{BOT_ID}/hook"
"""That of the default webhook. Another has its id as one more segment."""
DEFAULT = "default"


def receive(request: Request, tx: Transaction) -> bytes:
    path = request.path.rstrip("/")
    id = DEFAULT if path == PATH else path.removeprefix(f"{PATH}/")
    channel, args = _channel(tx, id), hook_payload(request)
    if channel["is_archived"]:
        raise SlackError("channel_is_archived")
    author = messages.as_integration() | {"webhook": id}
    thread_ts, broadcast = args.text("thread_ts"), args.flag("reply_broadcast")
    messages.post(tx, channel, author, read_content(tx, args), thread_ts=thread_ts, broadcast=broadcast)
    return b"ok"


def _channel(tx: Transaction, id: str) -> Record:
    if hook := tx.get(INCOMING_WEBHOOKS, id):
        channel = tx.get(CHANNELS, hook["channel"])
    elif id == DEFAULT:
        channel = next((one for one in tx.scan(CHANNELS) if not is_direct(one)), None)
    else:
        raise SlackError("no_service")
    if channel is None:
        raise SlackError("channel_not_found")
    return channel
