"""What the requests to one run have come to so far. It is read from the trace, and so outlives the process."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import orjson

from greenroom.play.file.naming import Named
from greenroom.play.outcomes import Outcome
from greenroom.service.errors import Refused
from greenroom_core.trace import Entry
from greenroom_core.world import World


class Script:
    """`planned` holds what all steps named, played or not; a check may use that. A later step may use only `played`."""

    def __init__(self, world: World) -> None:
        self.steps = 0
        self.planned = Named()
        self.saved: dict[str, Any] = {}
        self.taken: set[int] = set()
        self.kept: list[dict[str, Any]] = []
        """The checks that were judged on the way, each bounded by its mark."""
        self.failure: Outcome | None = None
        self.halted: str | None = None
        self.ended = False
        self.records: dict[str, Any] = {item["record"]: item["after"] for item in world.entries[0].data["records"]}
        """Every record that the world has held, as it was last seen."""
        self._marks: list[str] = []
        self._unfinished: dict[int, Entry] = {}
        self._world = world
        for entry in world.entries:
            self._read(entry)
        world.listen(self._read)

    @property
    def played(self) -> Named:
        saves = {name: tuple(value) if isinstance(value, dict) else None for name, value in self.saved.items()}
        return replace(self.planned, marks=[*self._marks], saves=saves)

    def record_plan(self, steps: int, named: Named) -> None:
        """Only the news is recorded, so that many requests cost no more than one long one."""
        old = self.planned
        lists = {
            name: sorted({*getattr(named, name)} - {*getattr(old, name)})
            for name in ("marks", "saves", "deciders", "made")
        }
        self._world.record("step", {"event": "plan", "steps": steps} | lists)

    def abandon(self, reason: str) -> None:
        """End each step that began and will not go on."""
        for begin in reversed([*self._unfinished.values()]):
            about = {"step": begin.data["step"], "do": begin.data["do"]}
            done = {"event": "done", **about, "outcome": "unknown", "reason": reason}
            self._world.record("step", done, cause=begin.seq)

    def _read(self, entry: Entry) -> None:
        data = entry.data
        if entry.kind == "change" and data["after"] is not None:
            self.records[data["record"]] = data["after"]
        match data["event"] if entry.kind == "step" else None:
            case "plan":
                self._plan(data)
            case "begin":
                self._unfinished[entry.seq] = entry
            case "done":
                self._done(entry)
            case "mark":
                self._marks.append(data["mark"])
                self.kept += data.get("checks", ())
            case "halt":
                self.halted, self.failure = data["reason"], "unknown"
            case "end":
                self.ended = True

    def _plan(self, data: dict[str, Any]) -> None:
        self.steps += data["steps"]
        lists = {name: [*getattr(self.planned, name), *data[name]] for name in ("marks", "deciders", "made")}
        self.planned = Named(saves={**self.planned.saves, **dict.fromkeys(data["saves"])}, **lists)

    def _done(self, entry: Entry) -> None:
        data = entry.data
        self._unfinished.pop(entry.cause or 0, None)
        if "save" in data:
            self.saved[data["save"]] = data["saved"]
        if "took" in data:
            self.taken.add(data["took"])
        if data["outcome"] in ("stalled", "unknown") and self.failure != "unknown":
            self.failure = data["outcome"]


def count_played(done: Iterable[Entry]) -> int:
    """Of steps' `done` entries, those that ended well. A `together` counts as one."""
    return sum(entry.data["step"].isdecimal() and entry.data["outcome"] in ("ok", "skipped") for entry in done)


def digest_of(checks: object) -> str:
    """Of the checks as they were sent. The trace has them with their `${...}` filled in."""
    return hashlib.sha256(orjson.dumps(checks, option=orjson.OPT_SORT_KEYS)).hexdigest()


def require_same_checks(entries: Sequence[Entry], checks: object) -> None:
    """A run is judged once. Its receipt must not pass for the answer to checks that were never judged."""
    end = next((entry.data for entry in reversed(entries) if entry.kind == "step" and entry.data["event"] == "end"), {})
    if checks and end.get("asked_sha256") != digest_of(checks):
        raise Refused(409, "This run has finished with other checks. Read its receipt, or open another run for these.")
