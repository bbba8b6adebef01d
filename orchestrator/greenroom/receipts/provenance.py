"""What a receipt says of where it came from, beyond its traces: the workflow's commit, and the twins that answered."""

import os
import subprocess
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import orjson

from greenroom.judge.receipt import Git
from greenroom.twins import installed_twins
from greenroom_core.twin import ApiTwin

SUMMARY = "summary.json"
_GIT_SECONDS = 60


class Checkout:
    """The git work tree around a rehearsal file, as it was before anything ran."""

    def __init__(self, rehearsal: Path, receipt: Path) -> None:
        file = rehearsal.resolve()
        self._folder = file.parent
        self._commit = self._git("rev-parse", "--verify", "HEAD")
        if self._commit is not None:
            top, out = Path(self._git("rev-parse", "--show-toplevel") or "").resolve(), receipt.resolve()
            # A receipt is no part of the workflow, unless its folder also holds the workflow.
            apart = out.is_relative_to(top) and not file.is_relative_to(out)
            self._paths = [":/", *([f":(top,literal,exclude){out.relative_to(top)}"] if apart else [])]
            tracked = self._git("ls-files", "--", f":(literal){file.name}")
            self._dirty = not tracked or self._changed("normal")

    def state(self) -> Git | None:
        """A commit or an edit made during the rehearsal counts as dirty. A new file may be the app's, and does not."""
        if self._commit is None:
            return None
        dirty = self._dirty or self._git("rev-parse", "--verify", "HEAD") != self._commit or self._changed("no")
        return {"commit": self._commit, "dirty": dirty}

    def edits(self) -> str | None:
        """The commit and what differs from it, in tracked files anywhere in the work tree."""
        if self._commit is None:
            return None
        return f"{self._commit} {self._git('diff', '--no-ext-diff', '--no-textconv', 'HEAD', '--', *self._paths)!a}"

    def _changed(self, untracked: str) -> bool:
        return self._git("status", "--porcelain", f"--untracked-files={untracked}", "--", *self._paths) != ""

    def _git(self, *arguments: str) -> str | None:
        # In a git hook, these variables point at the hook's repository, wherever the command runs.
        ours = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        env = {name: value for name, value in os.environ.items() if name not in ours}
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
        try:
            done = subprocess.run(
                command, cwd=self._folder, env=env, input=b"", capture_output=True, timeout=_GIT_SECONDS, check=True
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return os.fsdecode(done.stdout).rstrip("\n")


@cache
def about_twin(service: str) -> dict[str, Any]:
    """Its package's version, and the summary of its probes that it ships with. Either may be None."""
    twin = installed_twins().get(service)
    points = [point for point in entry_points(group="greenroom.twins") if point.load() is type(twin)]
    vendor = twin.fidelity() if isinstance(twin, ApiTwin) else None
    summary = vendor.folder / SUMMARY if vendor else None
    return {
        "version": next((point.dist.version for point in points if point.dist), None),
        "fidelity": orjson.loads(summary.read_bytes()) if summary and summary.is_file() else None,
    }
