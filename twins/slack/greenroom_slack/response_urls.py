"""The `response_url` of a click: it needs no token, and works five times within half an hour."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request, Response
from greenroom_slack import messages
from greenroom_slack.content import read_content
from greenroom_slack.kinds import CHANNELS, MESSAGES, RESPONSE_URLS, message_id
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.decode import decode, json_object
from greenroom_slack.wire.errors import PLAIN, SlackError, hook_refusal
from greenroom_slack.workspace import TEAM_ID

PREFIX = "/actions/"
TEMPLATE = PREFIX + "{team}/{click}/{nonce}"

_USES = 5
_LIFETIME = 30 * 60


def issue(tx: Transaction, message: Record, user: Record) -> str:
    """The path of a new URL, for this user's click on this message."""
    path = f"{PREFIX}{TEAM_ID}/{tx.count('click')}/{tx.token('response_url', 24)}"
    source = {"channel": message["channel"], "ts": message["ts"], "user": user["id"]}
    tx.create(RESPONSE_URLS, {"id": path, "expires": tx.now + _LIFETIME, "uses": 0} | source)
    return path


def respond(request: Request, tx: Transaction) -> Response:
    try:
        url = _use(tx, request.path if request.handout else "")
        _apply(tx, url, _payload(request))
    except SlackError as error:
        tx.rollback()
        return hook_refusal(error.code)
    return Response(200, b"ok", PLAIN)


def _use(tx: Transaction, path: str) -> Record:
    if (url := tx.get(RESPONSE_URLS, path)) is None:
        raise SlackError("no_service")
    if tx.now > url["expires"]:
        raise SlackError("expired_url")
    if url["uses"] >= _USES:
        raise SlackError("used_url")
    return tx.replace(RESPONSE_URLS, url, uses=url["uses"] + 1)


def _payload(request: Request) -> Args:
    """JSON under any content type, or in the form field `payload`, as older clients send it."""
    try:
        if request.method != "POST":
            raise SlackError("invalid_payload")
        body = (
            decode(request).form.get("payload", "").encode() if request.body.startswith(b"payload=") else request.body
        )
        return Args(json_object(body))
    except SlackError as cause:
        raise SlackError("invalid_payload") from cause


def _apply(tx: Transaction, url: Record, args: Args) -> None:
    if args.flag("delete_original"):
        messages.delete(tx, _source(tx, url))
        # Slack posts what came with the deletion as a message of its own.
        content = read_content(tx, args)
        if any(content.get(name) for name in ("text", "blocks", "attachments")):
            _post(tx, url, args, content)
    elif args.flag("replace_original", default=True):
        messages.edit(tx, _source(tx, url), {"text": "", "blocks": [], "attachments": []} | read_content(tx, args))
    else:
        _post(tx, url, args, read_content(tx, args))


def _source(tx: Transaction, url: Record) -> Record:
    message = tx.get(MESSAGES, message_id(url["channel"], url["ts"]))
    if message is None or messages.is_tombstone(message):
        raise SlackError("message_not_found")
    return message


def _post(tx: Transaction, url: Record, args: Args, content: Record) -> None:
    if (channel := tx.get(CHANNELS, url["channel"])) is None:
        raise SlackError("channel_not_found")
    author = messages.as_bot() | {"responds_to": url["ts"]}
    if args.text("response_type") != "in_channel":
        author["ephemeral_for"] = url["user"]
    messages.post(
        tx, channel, author, content, thread_ts=args.text("thread_ts"), broadcast=args.flag("reply_broadcast")
    )
