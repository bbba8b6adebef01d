"""Work that outlives the process. A job is added once, by its id, and after a restart skips the steps it has done."""

import json
import os
import queue
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from desk import wire
from desk.wire import Json

_FILE = Path(os.environ["DESK_STATE"])
_lock = threading.RLock()

state: dict[str, dict[str, Json]] = json.loads(_FILE.read_text()) if _FILE.exists() else {"jobs": {}, "waiting": {}}
due: queue.SimpleQueue[Json] = queue.SimpleQueue()


def record(holder: Json, name: str, value: object) -> None:
    """Change a part of the state, and save all of it."""
    with _lock:
        holder[name] = value
        draft = _FILE.with_suffix(".new")
        draft.write_text(json.dumps(state))
        draft.replace(_FILE)


def claim(id: str, do: str, **fields: object) -> bool:
    """Whether the job is new. Of two callers at once, one wins."""
    with _lock:
        if id in state["jobs"]:
            return False
        record(state["jobs"], id, {"id": id, "do": do, "steps": {}, "finished": False, **fields})
        return True


def add(id: str, do: str, **fields: object) -> None:
    with _lock:
        if claim(id, do, **fields):
            due.put(state["jobs"][id])


def resume() -> None:
    with _lock:
        for job in state["jobs"].values():
            if not job["finished"]:
                due.put(job)


def step(job: Json, name: str, work: Callable[[], object]) -> Any:
    """A kill can come between the work and its record, so `work` must be safe to repeat."""
    if name not in job["steps"]:
        record(job["steps"], name, work())
    return job["steps"][name]


def write_once(job: Json, name: str, write: Callable[[], object], is_there: Callable[[], bool]) -> None:
    """A step for a write that takes no idempotency key: after an attempt with no clear end, look first."""

    def attempt() -> None:
        if f"{name} begun" not in job["steps"] or not is_there():
            record(job["steps"], f"{name} begun", True)
            write()

    step(job, name, lambda: wire.retrying(attempt))
