"""Slack's kinds of record, their indexes, and what they offer to correlation."""

from greenroom_core.jsontree import nodes
from greenroom_core.records import Kind, Links, Record, View, by
from greenroom_slack.blocks.reading import buttons


def message_id(channel: str, ts: str) -> str:
    return f"{channel}:{ts}"


def parent_ts(message: Record) -> str | None:
    """The `ts` of the message that this one replies to. A parent's `thread_ts` is its own."""
    thread: str | None = message.get("thread_ts")
    return None if thread == message["ts"] else thread


def carried(surface: Record) -> tuple[str, ...]:
    payload = nodes(surface.get("metadata", {}).get("event_payload"))
    values = [*(str(node) for node in payload if type(node) in (str, int)), surface.get("private_metadata")]
    return tuple(dict.fromkeys(filter(None, [*values, *(one.value for one in buttons(surface))])))


def _message_links(message: Record, view: View) -> Links:
    owners = dict.fromkeys(ts for ts in (parent_ts(message), message.get("responds_to")) if ts)
    return Links(
        role="case",
        records=tuple(MESSAGES.ref(message_id(message["channel"], ts)) for ts in owners),
        carries=carried(message),
    )


def _scheduled_links(waiting: Record, view: View) -> Links:
    parent = [MESSAGES.ref(message_id(waiting["channel_id"], waiting["thread_ts"]))] if waiting["thread_ts"] else []
    return Links(role="case", records=tuple(parent), carries=carried(waiting["content"]))


def _view_links(modal: Record, view: View) -> Links:
    return Links(role="case", records=tuple(filter(None, [modal["opened_from"]])), carries=carried(modal))


def _in_history(message: Record) -> list[str]:
    listed = parent_ts(message) is None or message.get("subtype") == "thread_broadcast"
    return [message["channel"]] if listed and "ephemeral_for" not in message else []


def _in_thread(message: Record) -> list[str]:
    parent = parent_ts(message)
    return [message_id(message["channel"], parent)] if parent and "ephemeral_for" not in message else []


USERS = Kind(
    "slack",
    "user",
    indexes={
        "name": lambda user: [user["name"].casefold()],
        "bot": lambda user: [user["profile"]["bot_id"]] if user["is_bot"] else [],
        "email": lambda user: [user["profile"]["email"].casefold()] if "email" in user["profile"] else [],
    },
)
CHANNELS = Kind(
    "slack",
    "channel",
    indexes={
        "name": by("name"),
        "direct": lambda channel: [frozenset(channel["members"])] if channel["is_im"] or channel["is_mpim"] else [],
    },
)
MESSAGES: Kind = Kind(
    "slack",
    "message",
    id_of=lambda message: message_id(message["channel"], message["ts"]),
    indexes={
        "history": _in_history,
        "thread": _in_thread,
        "file": lambda message: [file["id"] for file in message.get("files", ())],
        "pinned": lambda message: message.get("pinned_to", ()),
        "reactor": lambda message: {user for one in message.get("reactions", ()) for user in one["users"]},
        "clickable": lambda message: [True] if "bot_id" in message and any(buttons(message)) else [],
    },
    links=_message_links,
)
VIEWS = Kind(
    "slack",
    "view",
    indexes={
        "open": lambda view: [(view["user"], view["type"])] if view["is_open"] else [],
        "external_id": lambda view: [view["external_id"]] if view["is_open"] and view["external_id"] else [],
    },
    links=_view_links,
)
SCHEDULED = Kind("slack", "scheduled_message", indexes={"channel": by("channel_id")}, links=_scheduled_links)
FILES = Kind("slack", "file")
USERGROUPS = Kind(
    "slack",
    "usergroup",
    indexes={
        "name": lambda group: [group["name"].casefold()],
        "handle": lambda group: [group["handle"]] if group["handle"] else [],
    },
)
INCOMING_WEBHOOKS = Kind("slack", "incoming_webhook")
APPS = Kind("slack", "app")
UPLOADS = Kind("slack", "upload", internal=True)
AWAY = Kind("slack", "away", internal=True)
READ_MARKS = Kind("slack", "read_mark", internal=True)
TRIGGERS = Kind("slack", "trigger", internal=True)
RESPONSE_URLS = Kind("slack", "response_url", internal=True)
LATEST_TS = Kind("slack", "latest_ts", internal=True)

KINDS = (
    *(USERS, CHANNELS, MESSAGES, VIEWS, SCHEDULED, FILES, USERGROUPS, INCOMING_WEBHOOKS, APPS),
    *(UPLOADS, AWAY, READ_MARKS, TRIGGERS, RESPONSE_URLS, LATEST_TS),
)
