"""What a sweep has done so far, on disk, so that it goes on where it stopped."""

import hashlib
import hmac
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, fields, replace
from itertools import count, islice
from pathlib import Path
from stat import S_ISREG
from typing import Any, Self

import orjson

from greenroom.errors import InputError
from greenroom.judge.receipt import JudgedRun
from greenroom.receipts.reading import TRACES
from greenroom.store.locks import locked
from greenroom.sweep.points import Point
from greenroom.sweep.worker import Outcome

MOST_FILES = 20_000
_NOT_SOURCE = ("__pycache__", "node_modules", "venv")
_OF_THE_TERMINAL = ("_", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "WINDOWID", "GPG_TTY", "PYTEST_CURRENT_TEST")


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


def fingerprint(folder: Path, secret: bytes, *, but: Iterable[Path]) -> str:
    """Of what the app may be made of: the files in its folder, and the environment. If either changes, start afresh."""
    digest = hmac.new(secret, digestmod="sha256")
    terminal = ("TERM", "SSH_", "TMUX", "XDG_SESSION")
    for name, value in sorted(os.environ.items()):
        if name not in _OF_THE_TERMINAL and not name.startswith(terminal):
            digest.update(os.fsencode(f"{name}={value}\0"))
    for path, stat in islice(_files(folder, {os.path.realpath(path) for path in but}), MOST_FILES):
        digest.update(os.fsencode(f"{path} {stat.st_size}\0"))
        with suppress(OSError):  # by content where that is quick, since a build writes the same files anew
            is_small = S_ISREG(stat.st_mode) and stat.st_size < 2**20
            digest.update(path.read_bytes() if is_small else str(stat.st_mtime_ns).encode())
    return digest.hexdigest()[:32]


def _files(folder: Path, but: set[str]) -> Iterator[tuple[Path, os.stat_result]]:
    outputs = set()
    for stream in (1, 2):
        with suppress(OSError):
            outputs.add(os.fstat(stream)[1:3])
    for parent, folders, names in os.walk(os.path.realpath(folder)):
        inside = (name for name in folders if not name.startswith(".") and name not in _NOT_SOURCE)
        folders[:] = sorted(name for name in inside if str(Path(parent, name)) not in but)
        for path in (Path(parent, name) for name in sorted(names) if not name.endswith(".log")):
            with suppress(OSError):
                if str(path) not in but and (stat := path.stat())[1:3] not in outputs:
                    yield path, stat
