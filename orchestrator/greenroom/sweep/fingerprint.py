"""Telling whether the app has changed since a sweep was interrupted."""

import hmac
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from stat import S_ISREG

MOST_FILES = 20_000
_NOT_SOURCE = ("__pycache__", "node_modules", "venv")
_OF_THE_TERMINAL = ("_", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "WINDOWID", "GPG_TTY", "PYTEST_CURRENT_TEST")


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
