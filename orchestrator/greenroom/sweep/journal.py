"""What a sweep has done so far, on disk, so that it goes on where it stopped."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, fields, replace
from itertools import count
from pathlib import Path
from typing import Any, Self

import orjson

from greenroom.errors import InputError
from greenroom.judge.receipt import JudgedRun
from greenroom.receipts.reading import TRACES
from greenroom.store.locks import locked
from greenroom.sweep.points import Point
from greenroom.sweep.worker import Outcome


class Journal:
    """A folder with a line and a trace for each run that has ended. One sweep holds it at a time."""

    def __init__(self, parent: Path, name: str, fingerprint: str, *, fresh: bool) -> None:
        self.folder = parent / name
        self.outcomes: dict[str, Outcome] = {}
        """By the job's key."""
        self.resumed = 0
        self._fingerprint = fingerprint
        self._fresh = fresh
        self._alike: dict[object, Any] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with self._writing(), ExitStack() as cleanup:
            self._take_folder(cleanup)
            file = self.folder / "journal.jsonl"
            kept = 0 if self._fresh else self._recall(file)
            if not kept:
                shutil.rmtree(self.folder / TRACES, ignore_errors=True)
            (self.folder / TRACES).mkdir(exist_ok=True)
            self._file = cleanup.enter_context(file.open("ab", buffering=0))
            self._file.truncate(kept)
            self._cleanup = cleanup.pop_all()
        self.resumed = len(self.outcomes)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def add(self, key: str, outcome: Outcome, trace: bytes) -> Outcome:
        line = {"fingerprint": self._fingerprint, "key": key, **asdict(outcome)}
        with self._writing():
            (self.folder / outcome.judged.record["trace"]["file"]).write_bytes(trace)
            self._file.write(orjson.dumps(line, default=list, option=orjson.OPT_APPEND_NEWLINE))
        return self._keep(key, outcome)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _take_folder(self, cleanup: ExitStack) -> None:
        """The same file may be swept twice at once, say with two builds of the app. Each gets a folder."""
        first = self.folder
        for number in count(2):
            self.folder.mkdir(parents=True, exist_ok=True)
            with suppress(BlockingIOError, FileNotFoundError):
                cleanup.enter_context(locked(self.folder, wait=False))
                return
            self.folder = first.with_name(f"{first.name}-{number}")

    def _recall(self, file: Path) -> int:
        """Take up the lines that are whole and have their traces, and say how many bytes they are."""
        size = 0
        with suppress(OSError, ValueError, LookupError, TypeError), file.open("rb") as lines:
            for encoded in lines:
                line = orjson.loads(encoded)
                trace = line["judged"]["record"]["trace"]
                is_whole = hashlib.sha256((self.folder / trace["file"]).read_bytes()).hexdigest() == trace["sha256"]
                if line.pop("fingerprint") != self._fingerprint or not is_whole or not encoded.endswith(b"\n"):
                    break
                parts = {"judged": _judged(line["judged"]), "points": [Point(**point) for point in line["points"]]}
                self._keep(line.pop("key"), Outcome(**line | parts))
                size += len(encoded)
        return size

    def _keep(self, key: str, outcome: Outcome) -> Outcome:
        """Most runs of a scenario judge most checks alike, so each different result is in memory once."""

        def shared(value: Any) -> Any:
            return self._alike.setdefault(hashlib.sha256(orjson.dumps(value)).digest()[:16], value)

        record = outcome.judged.record
        checks = ({name: shared(value) for name, value in check.items()} for check in record["checks"])
        record["checks"] = [shared(check) for check in checks]
        rest = {name: getattr(outcome.judged, name) for name in ("idle_gates", "met_effects")}
        judged = replace(outcome.judged, **{name: self._alike.setdefault(value, value) for name, value in rest.items()})
        self.outcomes[key] = replace(outcome, judged=judged)
        return self.outcomes[key]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"{self.folder}: the sweep's progress cannot be kept here: {error.strerror}. "
                "Make room, or set GREENROOM_HOME to another folder."
            ) from error


def _judged(data: dict[str, Any]) -> JudgedRun:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    for field in fields(JudgedRun):
        if "frozenset" in str(field.type):
            data[field.name] = frozenset(frozen(data[field.name]))
        elif str(field.type).startswith("tuple"):
            data[field.name] = frozen(data[field.name])
    return JudgedRun(**data)
