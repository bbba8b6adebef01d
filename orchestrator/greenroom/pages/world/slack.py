"""Slack as one of its users sees it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from greenroom.pages.words import seconds_of
from greenroom.pages.world.buttons import buttons_of
from greenroom.pages.world.mrkdwn import Mrkdwn
from greenroom.pages.world.state import State
from greenroom_core.records import Record

MAX_REPLIES = 100


@dataclass(frozen=True)
class Channel:
    """`waiting` counts its messages that have a button."""

    id: str
    label: str
    messages: int
    waiting: int


class Workspace:
    """`user` is a person's id or name. Without one, the first person looks."""

    def __init__(self, state: State, user: str | None) -> None:
        users = state.of("slack/user")
        self.people = [u for u in users.values() if not (u.get("is_bot") or u.get("deleted") or u["id"] == "USLACKBOT")]
        self.user = next((one for one in self.people if user in (one["id"], one["name"])), None)
        self.user = self.user or next(iter(self.people), None)
        self._me = self.user["id"] if self.user else None
        channels = state.of("slack/channel")
        self.names = {id: str(record.get("name") or id) for id, record in (users | channels).items()}
        self.format = Mrkdwn(self.names)
        self._messages = [m for m in state.of("slack/message").values() if m.get("ephemeral_for", self._me) == self._me]
        counts = Counter(message["channel"] for message in self._messages)
        waiting = Counter(message["channel"] for message in self._messages if any(buttons_of(message)))
        self.channels = [
            Channel(id, self._label(channel), counts[id], waiting[id])
            for id, channel in channels.items()
            if self._sees(channel)
        ]
        views = [(id, view) for id, view in state.of("slack/view").items() if view["is_open"]]
        mine = {view["type"]: (f"slack/view/{id}", view) for id, view in views if view["user"] == self._me}
        self.modal, self.home = mine.get("modal"), mine.get("home")

    def channel(self, id: str | None) -> Channel | None:
        """Without an id, the one that most wants a look."""
        named = next((channel for channel in self.channels if channel.id == id), None)
        return named or max(self.channels, key=lambda channel: (channel.waiting, channel.messages), default=None)

    def threads(self, channel: str) -> list[tuple[Record, list[Record]]]:
        """Each message with its latest replies, the newest first."""
        messages = sorted((m for m in self._messages if m["channel"] == channel), key=lambda m: seconds_of(m["ts"]))
        known = {message["ts"] for message in messages}
        replies: dict[str, list[Record]] = defaultdict(list)
        tops: list[Record] = []
        for message in messages:
            parent = message.get("thread_ts", "")
            (replies[parent] if parent in known and parent != message["ts"] else tops).append(message)
        return [(top, replies[top["ts"]][-MAX_REPLIES:]) for top in reversed(tops)]

    def author(self, message: Record) -> str:
        named = message.get("username") or self.names.get(message.get("user", ""))
        return str(named or message.get("bot_profile", {}).get("name") or "app")

    def _sees(self, channel: Record) -> bool:
        closed = channel.get("is_private") or channel.get("is_im") or channel.get("is_mpim")
        return not closed or self._me in channel.get("members", ())

    def _label(self, channel: Record) -> str:
        if channel.get("is_im") or channel.get("is_mpim"):
            others = [self.names.get(id, id) for id in channel.get("members", ()) if id != self._me]
            return "@" + (", ".join(others) or "you")
        return f"#{channel['name']}"
