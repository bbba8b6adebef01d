"""Zendesk's ids, times and errors, for a replay."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from greenroom_core.fidelity import CUT, Answer, Ask, Fidelity, Id, Recorded, Story
from greenroom_core.jsontree import objects
from greenroom_zendesk.account import ADMIN_ID
from greenroom_zendesk.fidelity import shapes
from greenroom_zendesk.fidelity.linking import linked

# Zendesk's API has no versions, and its answers gain fields. These came between 2023 and today.
_NEWER = frozenset({"encoded_id", "generated_timestamp", "job_type"})
_RETIRED = frozenset({"chat_only"})
_LONG_AGO = 1_577_836_800  # 2020
_ORGANIZATION_ID = 20000000000900
_UNUSED_ID = 2**52


class ZendeskFidelity(Fidelity):
    folder = Path(__file__).parent

    def __init__(self) -> None:
        self._made: dict[str, Collection[str]] = {}
        self._cut_jobs: set[str] = set()
        """The cassettes in whose world a job made more than the recording kept."""
        self._moments: dict[int, float | None] = {}

    def stories(self, recording: Sequence[Recorded]) -> Iterator[Story]:
        for story in linked([story.calls for story in super().stories(recording)]):
            cassettes = {call.cassette for call in story.calls}
            self._made |= dict.fromkeys(cassettes, shapes.made(story.calls))
            if any(shapes.is_poll(call) and shapes.cuts(call) for call in story.calls):
                self._cut_jobs |= cassettes
            later = None
            for call in reversed(story.calls):  # a bulk call shows no time, so it takes that of the next answer
                later = self._moments[call.line] = shapes.moment(call) or later
            yield replace(story, seed=_account(story.calls))

    def request(self, call: Recorded) -> Ask:
        """An upload gets a stand-in of its size, and a list that the recording cut gets its length back."""
        ask, cuts = call.ask, shapes.cuts(call)
        if ask.method == "POST" and ask.path.removesuffix(".json").endswith("/uploads") and ask.text is None:
            file = next((each for each in objects(call.answer.body) if "file_name" in each), {})
            size = file["size"] if type(file.get("size")) is int else 1
            query = {"filename": str(file.get("file_name", ""))} | dict(ask.query)
            media = re.fullmatch(r"[\w.+-]+/[\w.+-]+", str(file.get("content_type")), re.ASCII)
            headers = {"content-type": media[0] if media else "application/octet-stream", **ask.headers}
            return replace(ask, json=None, text="x" * min(size, 2**20), query=list(query.items()), headers=headers)
        if isinstance(ask.json, dict):
            ask = replace(ask, json={key: _padded(rows, cuts.get(f"body.{key}")) for key, rows in ask.json.items()})
        return replace(ask, query=[(name, _more_ids(text, cuts.get(f"query.{name}"))) for name, text in ask.query])

    def kind(self, field: str, value: str | int) -> str | None:
        return shapes.id_kind(field, value)

    def needs(self, call: Recorded, named: Sequence[Id]) -> Iterable[Id]:
        """What it names, and what a read shows. A list that was cut also needs the rows that are not shown."""
        made, cuts = self._made[call.cassette], shapes.cuts(call)
        needed = [id for id in super().needs(call, named) if not (id[1].isdigit() and int(id[1]) >= _UNUSED_ID)]
        if call.ask.method != "GET" or call.answer.status != 200 or shapes.is_poll(call):
            if cuts and call.cassette in self._cut_jobs and not shapes.is_poll(call):
                return [id if id[1] in made else (CUT, id[1]) for id in needed]
            return needed
        if cuts and call.cassette in self._cut_jobs:
            return [(CUT, name) for name in cuts]
        shown = [each for each in shapes.records(call.answer.body) if isinstance(each, dict)]
        names = [str(each.get("id", each.get("name"))) for each in shown if "id" in each or "count" in each]
        older = [("older", name) for name in names if name not in made]
        return needed + (older or [(CUT, name) for name in cuts])

    def moment(self, call: Recorded, before: float | None) -> float | None:
        return super().moment(call, before) or self._moments.get(call.line)

    def error(self, answer: Answer) -> str | None:
        if answer.status < 400:
            return None
        code = answer.body.get("error") if isinstance(answer.body, dict) else None
        return code if isinstance(code, str) else ""

    def comparable(self, call: Recorded, body: Any) -> Any:
        """Without the fields that came or went since the recording, and with lists cut as its own were."""
        old = (self._moments.get(call.line) or _LONG_AGO) < _LONG_AGO
        cut = {name.removeprefix("response.") for name in shapes.cuts(call) if name.startswith("response.")}

        def trimmed(value: Any, recorded: Any, path: str) -> Any:
            if isinstance(value, dict) and isinstance(recorded, dict):
                kept = (key for key in value if key in recorded or not (old or key in _NEWER))
                kept = (key for key in kept if not (old and key in _RETIRED))
                return {key: trimmed(value[key], recorded.get(key), f"{path}.{key}".lstrip(".")) for key in kept}
            if isinstance(value, list) and isinstance(recorded, list):
                paired = [trimmed(item, other, path) for item, other in zip(value, recorded, strict=False)]
                return paired if path in cut else paired + value[len(paired) :]
            return value

        return trimmed(body, call.answer.body, "")


def _account(calls: Sequence[Recorded]) -> dict[str, Any]:
    """Where the recorded tickets show that the caller was in an organization, so is the twin's admin."""
    shown = (each for call in calls for each in objects(call.answer.body))
    if not any("requester_id" in each and each.get("organization_id") for each in shown):
        return {}
    organization = {"id": _ORGANIZATION_ID, "name": "The caller's organization"}
    membership = {"user_id": ADMIN_ID, "organization_id": _ORGANIZATION_ID}
    return {"zendesk": {"organizations": [organization], "organization_memberships": [membership]}}


def _padded(rows: Any, length: int | None) -> Any:
    if not (length and isinstance(rows, list) and rows and isinstance(last := rows[-1], dict)):
        return rows
    # A name may have to be unique, and a change must not undo that of the row that it copies.
    more = (last | ({"name": f"Cut {n}"} if "name" in last and not last.get("id") else {}) for n in range(length))
    return [*rows, *more][:length]


def _more_ids(text: str, length: int | None) -> str:
    ids = text.split(",")
    return ",".join([*ids, *(str(_UNUSED_ID + n) for n in range((length or 0) - len(ids)))])
