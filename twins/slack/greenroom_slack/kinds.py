"""Slack's kinds of record, their indexes, and what they offer to correlation."""

from collections.abc import Iterator
from typing import Any

from greenroom_core.records import Kind, Links, Record, View, by
from greenroom_slack.blocks.reading import buttons


def message_id(channel: str, ts: str) -> str:
    return f"{channel}:{ts}"


def parent_ts(message: Record) -> str | None:
    """The `ts` of the message that this one replies to. A parent's `thread_ts` is its own."""
    thread: str | None = message.get("thread_ts")
    return None if thread == message["ts"] else thread


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _leaves(child)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield str(value)


def _message_links(message: Record, view: View) -> Links:
    owners = dict.fromkeys(ts for ts in (parent_ts(message), message.get("responds_to")) if ts)
    values = [*_leaves(message.get("metadata", {}).get("event_payload")), *(one.value for one in buttons(message))]
    return Links(
        role="case",
        records=tuple(MESSAGES.ref(message_id(message["channel"], ts)) for ts in owners),
        carries=tuple(dict.fromkeys(value for value in values if value)),
    )


def _view_links(modal: Record, view: View) -> Links:
    values = [modal["private_metadata"], *(one.value for one in buttons(modal))]
    return Links(
        role="case",
        records=tuple(filter(None, [modal["opened_from"]])),
        carries=tuple(dict.fromkeys(value for value in values if value)),
    )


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
APPS = Kind("slack", "app")
TRIGGERS = Kind("slack", "trigger", internal=True)
RESPONSE_URLS = Kind("slack", "response_url", internal=True)
LATEST_TS = Kind("slack", "latest_ts", internal=True)

KINDS = (USERS, CHANNELS, MESSAGES, VIEWS, APPS, TRIGGERS, RESPONSE_URLS, LATEST_TS)
