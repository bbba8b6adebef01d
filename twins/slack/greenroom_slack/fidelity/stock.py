"""The users and channels that a recorded workspace held before a cassette began, as a seed."""

import base64
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from greenroom_core.clock import to_iso
from greenroom_core.fidelity import Recorded, Story
from greenroom_core.records import Record
from greenroom_slack.seeds.models import User
from greenroom_slack.workspace import BOT_USER, SLACKBOT

ID = re.compile(r"[ABCDFGQSTUVW][A-Z0-9]{8,12}")

_NOTES = {"/api/conversations.setTopic": "topic", "/api/conversations.setPurpose": "purpose"}
_MOST_MEMBERS = 5000
_LAST_MOMENT = 4_102_444_800


def whoami(calls: Sequence[Recorded]) -> list[str]:
    """The ids that answers give for the caller itself."""
    found = []
    for call in calls:
        body = _object(call.answer.body)
        if call.ask.path == "/api/auth.test":
            found.append(body.get("user_id"))
        elif note := _NOTES.get(call.ask.path):
            found.append(_object(_object(body.get("channel")).get(note)).get("creator"))
    return [id for id in found if isinstance(id, str)]


def stocked(story: Story, callers: Sequence[str]) -> Story:
    """`callers` are those of the whole recording. The story's own caller becomes the twin's bot."""
    users, channels = _shown(story, "user", "members"), _shown(story, "channel", "channels")
    for id in _implied(story):
        (users if id[0] in "UW" else channels).setdefault(id, {"id": id})
    for channel in channels.values():
        if isinstance(creator := channel.get("creator"), str) and creator:
            users.setdefault(creator, {"id": creator})
    users.pop(SLACKBOT, None)
    bot = next(iter([*whoami(story.calls), *(id for id in callers if id in users)]), None)
    ids = _around_the_bot(sorted({*users, *filter(None, [bot])}, key=lambda id: (len(id), id)), bot)
    seeded = [_user(user, ids[id]) for id, user in users.items() if id != bot]
    crowd = [f"member-{number}" for number in range(max(map(_size, channels.values()), default=0))]
    seed = {
        "users": seeded + [{"name": name} for name in crowd],
        "channels": [_channel(channel, ids, crowd) for channel in channels.values()],
    }
    mapped = {("id", id): twins for id, twins in (ids | {id: id for id in [*channels, SLACKBOT]}).items()}
    return replace(story, seed={"slack": seed}, ids=mapped)


def _object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def _shown(story: Story, one: str, many: str) -> dict[str, Record]:
    """Each object as it was first shown, less what that call set, and but for those that the story made."""
    found: dict[str, Record] = {}
    for call in story.calls:
        body = _object(call.answer.body)
        listed = body.get(many)
        for item in map(_object, [body.get(one), *(listed if isinstance(listed, list) else ())]):
            if isinstance(item.get("id"), str):
                made = call.ask.path in ("/api/conversations.create", "/api/conversations.open")
                found.setdefault(item["id"], {} if made else item | {_NOTES.get(call.ask.path, ""): None})
    return {id: item for id, item in found.items() if item}


def _implied(story: Story) -> Iterator[str]:
    """The users and channels that no answer shows, but that a call which worked names, or a cursor points at."""
    made = {
        str(_object(_object(call.answer.body).get("channel")).get("id"))
        for call in story.calls
        if call.ask.path in ("/api/conversations.create", "/api/conversations.open")
    }
    for call in story.calls:
        body = _object(call.answer.body)
        texts = [
            value for name, value in [*call.ask.query, *(call.ask.form or ())] if name.startswith(("chan", "user"))
        ]
        with suppress(ValueError, TypeError):
            texts.append(base64.b64decode(_object(body.get("response_metadata")).get("next_cursor", "")).decode())
        if body.get("ok"):
            yield from (id for id in ID.findall(" ".join(texts)) if id[0] in "CGUW" and id not in made)


def _around_the_bot(ordered: list[str], bot: str | None) -> dict[str, str]:
    """Ids that are listed in the same order, with the twin's bot in the caller's place, or else last."""
    place = ordered.index(bot) if bot else len(ordered)
    return {
        id: BOT_USER if number == place else f"U{'00' if number < place else '10'}{number:08d}"
        for number, id in enumerate(ordered)
    }


def _since(moment: Any) -> Record:
    return {"created": to_iso(moment)} if type(moment) is int and 0 < moment < _LAST_MOMENT else {}


def _user(user: Record, id: str) -> Record:
    given = _object(user.get("profile")) | user
    fields = {name: given[name] for name in User.model_fields if given.get(name) is not None}
    return {"name": id.lower()} | fields | {"id": id} | _since(user.get("updated"))


def _size(channel: Record) -> int:
    size = channel.get("num_members")
    return min(size, _MOST_MEMBERS) if type(size) is int else 0


def _channel(channel: Record, ids: dict[str, str], crowd: list[str]) -> Record:
    bot = [BOT_USER] if channel.get("is_member", True) else []
    item: Record = {"name": channel["id"].lower(), "members": bot + crowd[: max(_size(channel) - len(bot), 0)]}
    item |= {name: channel[name] for name in ("id", "name", "is_private", "is_archived") if name in channel}
    item |= {name: _object(channel.get(name)).get("value", "") for name in ("topic", "purpose")}
    return item | {"creator": ids.get(str(channel.get("creator")), BOT_USER)} | _since(channel.get("created"))
