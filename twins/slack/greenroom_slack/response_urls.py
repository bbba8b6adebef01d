"""A `response_url`: it needs no token, and works five times within half an hour."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request
from greenroom_slack import messages
from greenroom_slack.content import read_content, says_something
from greenroom_slack.kinds import CHANNELS, MESSAGES, RESPONSE_URLS, message_id
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.decode import hook_payload
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.workspace import TEAM_ID

TEMPLATES = tuple(f"/{family}/{{team}}/{{number}}/{{nonce}}" for family in ("actions", "commands", "app"))

_USES = 5
_LIFETIME = 30 * 60


def issue(tx: Transaction, family: str, user: Record, channel: str, ts: str | None = None) -> str:
    """The path of a new URL. `ts` is that of the message that the user clicked in."""
    path = f"/{family}/{TEAM_ID}/{tx.count('click')}/{tx.token('response_url', 24)}"
    source = {"channel": channel, "ts": ts, "user": user["id"]}
    tx.create(RESPONSE_URLS, {"id": path, "expires": tx.now + _LIFETIME, "uses": 0} | source)
    return path


def respond(request: Request, tx: Transaction) -> bytes:
    url, args = _use(tx, request.path), hook_payload(request)
    if url["ts"] is None:
        _follow_up(tx, url, args)
    else:
        _apply(tx, url, args)
    return b"ok"


def post(tx: Transaction, url: Record, args: Args, content: Record) -> None:
    """Post a new message where the person acted, for them alone unless `args` say `in_channel`."""
    if (channel := tx.get(CHANNELS, url["channel"])) is None:
        raise SlackError("channel_not_found")
    if channel["is_archived"]:
        raise SlackError("channel_is_archived")
    author = messages.as_bot() | ({"responds_to": url["ts"]} if url["ts"] else {})
    if args.text("response_type") != "in_channel":
        author["ephemeral_for"] = url["user"]
    thread_ts, broadcast = args.text("thread_ts"), args.flag("reply_broadcast")
    message = messages.post(tx, channel, author, content, thread_ts=thread_ts, broadcast=broadcast)
    tx.replace(RESPONSE_URLS, url, answer=message["ts"])


def _use(tx: Transaction, path: str) -> Record:
    if (url := tx.get(RESPONSE_URLS, path)) is None:
        raise SlackError("no_service")
    if tx.now > url["expires"]:
        raise SlackError("expired_url")
    if url["uses"] >= _USES:
        raise SlackError("used_url")
    return tx.replace(RESPONSE_URLS, url, uses=url["uses"] + 1)


def _follow_up(tx: Transaction, url: Record, args: Args) -> None:
    """With no clicked message, the original is the app's own last answer, and it is replaced only on request."""
    if "answer" in url and (args.flag("replace_original") or args.flag("delete_original")):
        _apply(tx, url, args)
    elif says_something(content := read_content(tx, args)) or not args.flag("delete_original"):
        post(tx, url, args, content)


def _apply(tx: Transaction, url: Record, args: Args) -> None:
    if args.flag("delete_original"):
        messages.delete(tx, _source(tx, url))
        # Slack posts what came with the deletion as a message of its own.
        content = read_content(tx, args)
        if says_something(content):
            post(tx, url, args, content)
    elif args.flag("replace_original", default=True):
        messages.edit(tx, _source(tx, url), {"text": "", "blocks": [], "attachments": []} | read_content(tx, args))
    else:
        post(tx, url, args, read_content(tx, args))


def _source(tx: Transaction, url: Record) -> Record:
    message = tx.get(MESSAGES, message_id(url["channel"], url["ts"] or url["answer"]))
    if message is None or messages.is_tombstone(message):
        raise SlackError("message_not_found")
    return message
