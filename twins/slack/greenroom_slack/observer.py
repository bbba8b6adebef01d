"""Observing a real Slack workspace: the history of some channels, and the threads in it that have new replies."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from greenroom_core.jsontree import objects, without
from greenroom_core.observing import (
    Failure,
    Observer,
    Page,
    Read,
    Seen,
    Sighting,
    Unobservable,
    Version,
    Watch,
    is_label,
    is_recent,
    same_signature,
)
from greenroom_core.records import Kind, Record
from greenroom_core.values import Duration, Model
from greenroom_slack.blocks.reading import readable
from greenroom_slack.kinds import CHANNELS, MESSAGES, carried, message_id, parent_ts
from greenroom_slack.webhooks import signature

_CHANNELS, _HISTORY, _REPLIES = "/api/users.conversations", "/api/conversations.history", "/api/conversations.replies"
_PAGE = {"limit": "200"}
_MESSAGES = _PAGE | {"include_all_metadata": "true"}
_KEPT: Sequence[str] = ("type", "subtype", "ts", "thread_ts", "user", "bot_id")
_PASSING = ("ratelimited", "fatal_error", "internal_error", "request_timeout", "service_unavailable")
_MISSING = ("channel_not_found", "not_in_channel", "thread_not_found")
_DENIED = ("not_authed", "invalid_auth", "token_revoked", "token_expired", "account_inactive", "missing_scope")


class Options(Model):
    channels: list[str] | None = None
    """Names or ids of channels that the bot is in. Without it, all of those."""
    private: bool = False
    """Also look among private channels."""
    threads: Duration = 7 * 86400.0
    """How old a message may be for its new replies and edits to be found. Each pass lists that much history."""


class SlackObserver(Observer):
    routes = tuple(f"GET {path}" for path in (_CHANNELS, _HISTORY, _REPLIES))
    kinds = (MESSAGES, CHANNELS)
    effects = ("message.posted",)
    origin_variable = "SLACK_BASE_URL"
    origin = "https://slack.com"
    token_variable = "SLACK_BOT_TOKEN"
    secret_variable = "SLACK_SIGNING_SECRET"
    options = Options
    lag = 5.0
    rate = 0.5

    def failure(self, status: int, body: Any) -> Failure | None:
        """Slack refuses with a 200."""
        if status != 200 or not isinstance(body, dict) or body.get("ok"):
            return super().failure(status, body)
        code = str(body.get("error"))
        if code in _DENIED:
            return Failure("denied", f"{code}: {body['needed']}" if "needed" in body else code)
        return Failure("passing" if code in _PASSING else "missing" if code in _MISSING else "refused", code)

    def begin(self, watch: Watch) -> Iterable[Read]:
        types = "public_channel,private_channel" if watch.options.private else "public_channel"
        return [Read(_CHANNELS, _PAGE | {"types": types})]

    def fetch(self, name: str) -> Read | None:
        parts = re.fullmatch(r"(?:slack/message/)?(C[A-Z0-9]{1,40}):([0-9]{1,12}\.[0-9]{6})", name)
        return _thread(parts[1], parts[2]) if parts else None

    def digest(self, read: Read, body: Record, watch: Watch) -> Page:
        cursor = (body.get("response_metadata") or {}).get("next_cursor")
        if read.path == _CHANNELS:
            return _channels(read, body["channels"], cursor, watch)
        if (channel := read.query["channel"]) not in watch.chosen:  # A webhook may tell of any channel.
            return Page()
        since = int(watch.since if channel in watch.covered else watch.start) if read.path == _HISTORY else 0
        found = [message for message in body["messages"] if _touched(message) >= since]
        threads = [message["ts"] for message in found if message.get("reply_count") and read.path == _HISTORY]
        sightings = [_message(channel, message, watch.bodies) for message in found]
        return Page(sightings, [_thread(channel, ts) for ts in threads], read.then("cursor", cursor))

    def history(self, kind: Kind, seen: Sequence[Seen]) -> Sequence[Version]:
        if kind is CHANNELS:
            return [Version(seen[0].data, 0.0)]
        states = sorted((each.data for each in seen), key=_edited)
        posted = float(states[0]["ts"])
        second = int(posted)  # Slack promises only that the fraction sorts a channel's messages.
        versions = [Version(state, _edited(state)) for state in states]
        if "edited" not in states[0]:
            return [Version(states[0], posted, second), *versions[1:]]
        original = without(states[0], "edited") | {"text": ""}
        return [Version(original, posted, second, unknown=("text", "blocks")), *versions]

    def is_signed(
        self, headers: Mapping[str, str], body: bytes, secret: str, env: Mapping[str, str], now: float
    ) -> bool:
        stamp = headers.get("x-slack-request-timestamp", "")
        given = headers.get("x-slack-signature", "")
        return is_recent(stamp, now) and same_signature(given, signature(secret, stamp, body))

    def hinted(self, payload: Record) -> Iterable[str]:
        event = payload["event"]
        message = event.get("message", event)
        return [MESSAGES.ref(message_id(event["channel"], message.get("thread_ts") or message["ts"]))]

    def reply(self, payload: Record) -> Record:
        return {"challenge": payload.get("challenge")} if payload.get("type") == "url_verification" else {}


def _thread(channel: str, ts: str) -> Read:
    return Read(_REPLIES, _MESSAGES | {"channel": channel, "ts": ts}, by_id=True)


def _channels(read: Read, listed: Sequence[Record], cursor: str | None, watch: Watch) -> Page:
    asked = None if watch.options.channels is None else {name.removeprefix("#") for name in watch.options.channels}
    chosen = {each["id"]: each["name"] for each in listed if asked is None or asked & {each["id"], each["name"]}}
    sightings = [
        Sighting(CHANNELS, id, "latest", {"id": id, "name": name, "is_im": False}, shared=True)
        for id, name in chosen.items()
    ]
    chosen |= read.place.get("chosen", {})
    if cursor:
        return Page(sightings, next=read.then("cursor", cursor, chosen=chosen))
    covered = [*chosen, *chosen.values()]
    if absent := sorted((asked or set()) - set(covered)):
        raise Unobservable(
            f"The bot is in no channel {absent[0]!r}. Invite it there, and for a private channel set 'private: true'."
        )
    reads = []
    for id in chosen:  # A channel that is new to the coverage is read from the start of it.
        oldest = max((watch.since if id in watch.covered else watch.start) - watch.options.threads, 0)
        reads.append(Read(_HISTORY, _MESSAGES | {"channel": id, "oldest": str(int(oldest))}, by_id=True))
    return Page(sightings, reads, channels=covered)


def _edited(message: Record) -> float:
    return float(message.get("edited", {}).get("ts", 0))


def _touched(message: Record) -> float:
    return max(float(message["ts"]), float(message.get("latest_reply") or 0), _edited(message))


def _button_values(message: Record) -> list[str]:
    parts = objects([message.get("blocks"), message.get("attachments")])
    return [part["value"] for part in parts if part.get("type") == "button" and isinstance(part.get("value"), str)]


def _labels(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _labels(child) for name, child in value.items() if is_label(child)}
    return [_labels(child) for child in value if is_label(child)] if isinstance(value, list) else value


def _message(channel: str, found: Record, bodies: bool) -> Sighting:
    message = {name: found[name] for name in _KEPT if name in found}
    edited = found.get("edited", {}).get("ts", "")
    # Without its body, an edited message still has to differ from what it was.
    message |= {"channel": channel, "text": readable(found) if bodies else edited and f"[edited {edited}]"}
    if edited:
        message["edited"] = {"ts": edited}
    if "metadata" in found:
        message["metadata"] = _labels(found["metadata"])
    if values := list(filter(is_label, _button_values(found))):
        message["blocks"] = [{"type": "actions", "elements": [{"type": "button", "value": each} for each in values]}]
    parent = parent_ts(message)
    refers = [CHANNELS.ref(channel), *([MESSAGES.ref(message_id(channel, parent))] if parent else [])]
    name = f"edited {edited}" if edited else "posted"
    return Sighting(MESSAGES, MESSAGES.id_of(message), name, message, float(message["ts"]), refers, carried(message))
