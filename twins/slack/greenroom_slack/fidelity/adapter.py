"""Slack's ids, times and errors, for a replay."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from greenroom_core.fidelity import CURSOR, LINK, Answer, Ask, Fidelity, Id, Recorded, Story
from greenroom_slack.fidelity.stock import ID, stocked, whoami
from greenroom_slack.workspace import SLACKBOT

_TIMES = ("created", "timestamp", "last_set", "updated", "date_create", "date_update", "date_created", "post_at")
_TOKENS = {"not_authed": "", "invalid_auth": "Bearer xoxb-wrong"}


class SlackFidelity(Fidelity):
    folder = Path(__file__).parent
    encoding = "form"

    def stories(self, recording: Sequence[Recorded]) -> Iterator[Story]:
        bots = whoami(recording)
        return (stocked(story, bots) for story in super().stories(recording))

    def request(self, call: Recorded) -> Ask:
        """A recording keeps no token, so only the answer tells that a call had none, or a wrong one."""
        ask, token = call.ask, _TOKENS.get(self.error(call.answer) or "")
        ask = replace(ask, form=[pair for pair in ask.form if pair[0] != "token"]) if ask.form else ask
        return ask if token is None else replace(ask, headers={**ask.headers, "authorization": token})

    def kind(self, field: str, value: str | int) -> str | None:
        name = field.rpartition(".")[2]
        if name in ("cursor", "next_cursor"):
            return CURSOR
        if name == "upload_url":
            return LINK
        if name == "hash" or re.fullmatch(r"[1-9][0-9]{9}\.[0-9]{6}", str(value)):
            return "ts"
        return "id" if ID.fullmatch(str(value)) else None

    def needs(self, call: Recorded, named: Sequence[Id]) -> Iterable[Id]:
        """Slack takes a reply to a message that it does not know, and what it did not find need not exist."""
        if (self.error(call.answer) or "").endswith("not_found"):
            return ()
        thread = dict(call.ask.form or ()).get("thread_ts")
        return [id for id in named if id[1] != thread]

    def time(self, field: str, value: str | float) -> float | None:
        return value if isinstance(value, int) and field.rpartition(".")[2] in _TIMES else None

    def scope(self, value: Mapping[str, Any]) -> str | None:
        """In the answer to auth.test, `user` and `team` are names. Anywhere else they are objects or ids."""
        return "auth" if {"url", "user_id"} <= value.keys() else None

    def comparable(self, call: Recorded, body: Any) -> Any:
        """Slack has listed Slackbot both first and last, so a probe checks its place and a replay does not."""
        if not isinstance(body, dict) or not isinstance(members := body.get("members"), list):
            return body
        return body | {"members": sorted(members, key=lambda one: isinstance(one, dict) and one.get("id") == SLACKBOT)}

    def error(self, answer: Answer) -> str | None:
        if isinstance(answer.body, dict):
            return str(answer.body.get("error", "")) if answer.body.get("ok") is False else None
        return str(answer.body or "") if answer.status >= 400 else None
