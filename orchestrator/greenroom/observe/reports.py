"""Checkpoints as production sends them: in a request, or as the lines of a file."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from greenroom.errors import InputError
from greenroom_relay.checkpoints import MAX_BYTES, Checkpoint, Malformed, decode_checkpoints, read_checkpoints

_FURTHEST_AHEAD = 3600
_LINES_AT_ONCE = 200


def parse_checkpoints(body: bytes) -> tuple[list[Checkpoint], bool]:
    """Also says whether they came as a list. Raises `Malformed`."""
    sent = decode_checkpoints(body)
    checkpoints = read_checkpoints(sent, lambda claim: None)
    if any((checkpoint.at or 0) > time.time() + _FURTHEST_AHEAD for checkpoint in checkpoints):
        raise Malformed("at", "It is more than an hour ahead. Give seconds, not milliseconds, or a time with its zone.")
    return checkpoints, isinstance(sent, list)


def batches_in(path: Path) -> Iterator[list[Checkpoint]]:
    """A file of JSON Lines, a little at a time. Raises InputError at its first mistake."""
    checkpoints = _lines(path)
    while batch := list(islice(checkpoints, _LINES_AT_ONCE)):
        yield batch


def _lines(path: Path) -> Iterator[Checkpoint]:
    number = 0
    try:
        with path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_BYTES + 1), b""), start=1):
                if number == 1 and line.startswith((b"\xff\xfe", b"\xfe\xff")):
                    raise Malformed("", "The file is UTF-16. Save it as UTF-8.")
                for checkpoint in parse_checkpoints(line)[0] if line.removeprefix(b"\xef\xbb\xbf").strip() else ():
                    if checkpoint.at is None:
                        raise Malformed("at", "A checkpoint in a file has to say when it was reached.")
                    yield checkpoint
    except OSError as error:
        raise InputError(f"{path}: the checkpoints cannot be read: {error.strerror}.") from error
    except Malformed as error:
        raise InputError(f"{path}:{number}: {error} Each line holds one checkpoint, or a list.") from error
