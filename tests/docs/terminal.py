"""A user's shell, in a network of its own: the manual's ports are free there, and no other host is in reach."""

import os
import re
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

from tests.cli.support import environment
from tests.docs.not_run import listed
from tests.proxy.sealed import SEALED

_READY = {
    r"^greenroom serve": "Greenroom is serving",
    r"^greenroom observe --follow": "Greenroom is observing",
    r"python app\.py": "The shop listens",
}
"""The commands that go on running, and what each prints once the next may be typed."""


@cache
def commands(example):
    """Each whole command of a shell example, however many lines it takes."""
    lines = example.text.splitlines()
    if example.language == "console":
        return [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    found, typed = [], ""
    for line in lines:
        if typed or line[:1] not in ("", "#"):
            typed += f"{line}\n"
            if line[-1:] != "\\" and not subprocess.run(["bash", "-nc", typed], capture_output=True).returncode:
                found.append(typed.strip())
                typed = ""
    assert not typed, f"{example.page}: the shell cannot read {typed!r}"
    return found


class Terminal:
    def __init__(self, folder):
        env = {name: value for name, value in environment().items() if not name.lower().endswith("_proxy")}
        env |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}", "BROWSER": "true", "COLUMNS": "200"}
        self._shell = subprocess.Popen(
            [*SEALED, "bash"],
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def follow(self, example, fill=None, status=0):
        """Type an example's commands, with `fill` in place of its placeholders. Returns all that they printed."""
        output = ""
        for command in commands(example):
            if not listed(example.page, command):
                for placeholder, value in (fill or {}).items():
                    command = command.replace(placeholder, str(value))
                ready = next((words for pattern, words in _READY.items() if re.search(pattern, command)), None)
                output += self.start(command, ready) if ready else self.type(command, status)
        return output

    def type(self, command, status=0):
        self._send(f"{{ {command}\n}} </dev/null; printf '\\n[status %s]\\n' $?")
        output, _, ending = self._read_until("[status ").rpartition("[status ")
        assert ending.strip() == f"{status}]", f"$ {command}\n{output}"
        return output

    def start(self, command, ready):
        """As in a second terminal. It must not end before the test does."""
        command = re.sub(r"\s*&?(\s+#.*)?$", "", command)
        self._send(f"{{ {command}; echo [ended]; }} </dev/null &")
        return self._read_until(ready)

    def close(self):
        os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate()

    def _send(self, text):
        print(text, file=self._shell.stdin, flush=True)

    def _read_until(self, words):
        output = ""
        for line in self._shell.stdout:
            print(line, end="")
            output += line
            if words in line:
                return output
            assert "[ended]" not in line, output
        raise AssertionError(f"The shell ended before {words!r}:\n{output}")
