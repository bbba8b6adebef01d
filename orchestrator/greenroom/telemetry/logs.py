"""Structured logs on standard error."""

import json
import logging
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from greenroom.report.summaries import summarize
from greenroom_core.trace import Entry

BACKLOG = 10_000
_OF_EVERY_RECORD = {*vars(logging.makeLogRecord({})), "message", "asctime"}

log = logging.getLogger("greenroom.run")


@contextmanager
def logging_to_stderr(level: str | None, form: str | None) -> Iterator[None]:
    """Without a `level` nothing is logged. `form` is `json`, or `text`, which is the default on a terminal."""
    if level is None:
        yield
        return
    as_text = form == "text" or (form is None and sys.stderr.isatty())
    handler = _Unblocking()
    handler.setFormatter(_AsText() if as_text else _AsJson())
    root = logging.getLogger("greenroom")
    root.addHandler(handler)
    root.setLevel(level.upper())
    try:
        yield
    finally:
        root.removeHandler(handler)
        root.setLevel(logging.NOTSET)
        handler.close()


def entry_logger(run: str) -> Callable[[Entry], None]:
    """A listener for a run's world. `key` is the one that an entry itself names: correlation comes later."""

    def log_entry(entry: Entry) -> None:
        level = _level(entry)
        if log.isEnabledFor(level) and log.hasHandlers():
            key = entry.data.get("key") or entry.data.get("named")
            about = {"run": run, "key": key, "seq": entry.seq, "service": entry.service, "summary": summarize(entry)}
            log.log(level, entry.kind, extra=about)

    return log_entry


def log_run(event: str, run: str, key: str | None, **more: object) -> None:
    log.info(event, extra={"run": run, "key": key, **more})


def _level(entry: Entry) -> int:
    event = entry.data.get("event")
    if event in ("halt", "bad_checkpoint", "never_ready", "survived") or "unsupported" in entry.data:
        return logging.WARNING
    return logging.INFO if entry.kind in ("checkpoint", "decision", "fault", "app") else logging.DEBUG


class _AsJson(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {"event": record.getMessage(), "level": record.levelname.lower(), "timestamp": _timestamp(record)}
        failure = {"exception": self.formatException(record.exc_info)} if record.exc_info else {}
        return json.dumps(line | _extras(record) | failure, default=repr)


class _AsText(logging.Formatter):
    """Values are quoted, since a key may hold line breaks and a terminal's escapes."""

    def format(self, record: logging.LogRecord) -> str:
        extras = " ".join(f"{name}={value!r}" for name, value in sorted(_extras(record).items()))
        line = f"{_timestamp(record)} [{record.levelname.lower():9}] {record.getMessage():30} {extras}".rstrip()
        return f"{line}\n{self.formatException(record.exc_info)}" if record.exc_info else line


def _timestamp(record: logging.LogRecord) -> str:
    return f"{datetime.fromtimestamp(record.created, UTC):%Y-%m-%dT%H:%M:%S.%f}Z"


def _extras(record: logging.LogRecord) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if name not in _OF_EVERY_RECORD}


class _Unblocking(logging.Handler):
    """Writes on a thread of its own, and drops lines before it would keep a world waiting for a slow reader."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[bytes | None] = queue.Queue(BACKLOG)
        self._writer = threading.Thread(target=self._write, name="greenroom-logs", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(f"{self.format(record)}\n".encode(errors="replace"))

    def close(self) -> None:
        with suppress(queue.Full):
            self._lines.put(None, timeout=1)
        self._writer.join(timeout=1)
        super().close()

    def _write(self) -> None:
        while (line := self._lines.get()) is not None:
            with suppress(OSError):
                while line:  # not through sys.stderr, whose lock a blocked write would still hold at exit
                    line = line[os.write(2, line) :]
