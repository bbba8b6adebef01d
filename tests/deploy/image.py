"""Performs a Dockerfile in a folder, which stands for the image's root. An instruction that it cannot perform fails."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from string import Template

from uv import find_uv_bin

_ABSOLUTE = re.compile(r"(?<![^\s=:])/[\w./-]*")


class Image:
    """`installer` holds the variables that lead pip and uv to packages. The running Python stands for the base's."""

    def __init__(self, context, dockerfile, folder, installer):
        self.root = folder / "root"
        self.bases = []
        self._folder = folder
        self._installer = installer
        self._stage = None
        self._context = folder / "context"
        send_context(context, self._context)
        text = re.sub(r"(?m)^\s*#.*\n", "", dockerfile.read_text()).replace("\\\n", "")
        for line in filter(None, map(str.strip, text.splitlines())):
            instruction, _, rest = line.partition(" ")
            getattr(self, f"_{instruction.lower()}")(rest)

    def local(self, text, mounts=None):
        """The text, with each absolute path moved into the root, or into the folder that is mounted there."""

        def move(found):
            path = Path(found[0])
            target = next((target for target in mounts or () if path.is_relative_to(target)), None)
            return str(mounts[target] / path.relative_to(target) if target else self.root / path.relative_to("/"))

        return _ABSOLUTE.sub(move, text)

    def environment(self, mounts=None):
        # The machine's own folders come last, for the shell and its tools.
        env = {name: self.local(value, mounts) for name, value in self.env.items()}
        return {"HOME": self.local("/nonexistent"), "LANG": "C.UTF-8"} | env | {"PATH": f"{env['PATH']}:/usr/bin:/bin"}

    def _from(self, rest):
        base, _, stage = rest.partition(" AS ")
        assert base.startswith("python:"), f"{base} has no stand-in"
        if self.bases:
            self.root.rename(self._folder / f"stage-{self._stage}")
        self.bases.append(base)
        self._stage = stage
        self.env, self.workdir, self.user, self.command = {"PATH": "/usr/local/bin"}, "/", "0:0", None
        self.owners, self.exposed = {}, []
        uv, prefix = [find_uv_bin(), "--quiet", "--no-cache"], self.local("/usr/local")
        _check([*uv, "venv", "--python", sys.executable, prefix], cwd=self._folder, env=self._installer)
        _check([*uv, "pip", "install", "--python", prefix, "pip"], cwd=self._folder, env=self._installer)

    def _env(self, rest):
        pairs = (word.split("=", 1) for word in shlex.split(rest))
        self.env |= {name: Template(value).substitute(self.env) for name, value in pairs}

    def _workdir(self, rest):
        self.workdir = str(Path(self.workdir, rest))
        Path(self.local(self.workdir)).mkdir(parents=True, exist_ok=True)

    def _copy(self, rest):
        words = rest.split()
        flags = dict(word.split("=") for word in words if word.startswith("--"))
        *sources, target = words[len(flags) :]
        origin = self._folder / f"stage-{flags.pop('--from')}" if "--from" in flags else self._context
        self.owners[target] = flags.pop("--chown", "0:0")
        assert not flags
        destination = Path(self.local(str(Path(self.workdir, target))))
        for source in (origin / source.lstrip("/") for source in sources):
            if source.is_dir():
                shutil.copytree(source, destination, symlinks=True, dirs_exist_ok=True)
            else:
                (destination if target.endswith("/") else destination.parent).mkdir(parents=True, exist_ok=True)
                shutil.copy2(source, destination)

    def _run(self, rest):
        env = self._installer | self.environment() | {"HOME": self._installer.get("HOME", str(self._folder))}
        _check(["/bin/sh", "-c", self.local(rest)], cwd=self.local(self.workdir), env=env)

    def _user(self, rest):
        self.user = rest

    def _expose(self, rest):
        self.exposed += map(int, rest.split())

    def _cmd(self, rest):
        self.command = json.loads(rest)


def send_context(source, destination):
    """Copies what .dockerignore leaves. A pattern covers all below what it matches, and the last to match decides."""
    lines = [line.strip() for line in (source / ".dockerignore").read_text().splitlines()]
    rules = [(line[0] == "!", line.lstrip("!").strip("/").split("/")) for line in lines if line and line[0] != "#"]

    def kept(parts):
        return next((keep for keep, pattern in reversed(rules) if _covers(pattern, parts)), True)

    def excepted_below(parts):
        return any(keep and pattern[: len(parts)] == parts for keep, pattern in rules)

    for parent, folders, files in os.walk(source):
        here = list(Path(parent).relative_to(source).parts)
        folders[:] = [name for name in folders if kept([*here, name]) or excepted_below([*here, name])]
        for name in (name for name in files if kept([*here, name])):
            destination.joinpath(*here).mkdir(parents=True, exist_ok=True)
            shutil.copy2(Path(parent, name), destination.joinpath(*here, name), follow_symlinks=False)


def _covers(pattern, parts):
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_covers(pattern[1:], parts[skipped:]) for skipped in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _covers(pattern[1:], parts[1:])


def _check(command, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
