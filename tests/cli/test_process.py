"""What only a process of its own can show: signals, pipes, a terminal and imports."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version

import psutil
import pytest

from tests.cli.support import GREENROOM, environment, greenroom, read_receipt, scenario, write_rehearsal


def start(folder, *arguments, env=None, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL} | streams
    return subprocess.Popen([*GREENROOM, *arguments], cwd=folder, env=environment(**env or {}), **streams)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_apps_first_and_leaves_no_receipt(tmp_path, number):
    write_rehearsal(tmp_path, scenario("hangs", "hang"), scenario("never starts", "refund"), patience="5m")
    os.mkfifo(tmp_path / "pids")
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under nohup
    process = start(tmp_path, "run", "--workers", "1", "--out", "out", "--json")
    signal.signal(signal.SIGHUP, inherited)
    app = psutil.Process(int((tmp_path / "pids").read_text()))
    process.send_signal(number)
    process.send_signal(number)
    out, err = process.communicate()
    assert (process.returncode, out) == (128 + number, b"")
    assert err.decode().endswith(f"Stopped by {number.name}. 0 of 2 runs had ended.\n")
    assert b"Traceback" not in err
    with suppress(psutil.NoSuchProcess):
        assert app.status() == psutil.STATUS_ZOMBIE
    assert not (tmp_path / "out").exists()


def test_a_closed_pipe_changes_neither_the_work_nor_the_status(project):
    reader, writer = os.pipe()
    os.close(reader)
    for arguments in (["run", "--out", "out"], ["trace"], ["trace", "--json"]):
        process = start(project, *arguments, stdout=writer, env={"PYTHONIOENCODING": "ascii"})
        assert (process.communicate()[1], process.returncode) == (b"", 0)
    os.close(writer)
    assert read_receipt(project / "out")["verdict"] == "held"


@pytest.mark.parametrize("closed", ["<&-", ">&-", "<&- >&- 2>&-"])
def test_a_closed_standard_stream_changes_neither_the_work_nor_the_status(project, closed):
    command = ["sh", "-c", f'exec "$@" {closed}', "sh", *GREENROOM, "run", "--out", "out"]
    done = subprocess.run(command, cwd=project, env=environment(), capture_output=True)
    assert (done.stderr, done.returncode) == (b"", 0)
    assert read_receipt(project / "out")["verdict"] == "held"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_that_is_lost_is_an_error(mixed):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        process = start(mixed.folder, "trace", "--json", stdout=full)
        assert process.communicate()[1] == b"The output cannot be written: No space left on device.\n"
    assert process.returncode == 2


def test_a_terminal_shows_the_step_under_way(tmp_path):
    write_rehearsal(tmp_path, scenario("[b]slow", "meet-right refund"), patience="5m")
    os.mkfifo(tmp_path / "meeting")
    screen, terminal = pty.openpty()
    process = start(tmp_path, "run", stdout=terminal, env={"TERM": "xterm", "COLUMNS": "100"})
    os.close(terminal)
    shown = b""
    while b"step 1: wait" not in shown:
        shown += os.read(screen, 65536)
    assert b"[b]slow" in shown
    assert b"0 of 1 done" in shown
    (tmp_path / "meeting").write_text("")
    with suppress(OSError):  # Linux ends a terminal with EIO
        while more := os.read(screen, 65536):
            shown += more
    os.close(screen)
    assert (process.communicate()[1], process.returncode) == (b"", 0)
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l"), "the cursor stays hidden"


def test_help_imports_nothing_heavy():
    result = subprocess.run([sys.executable, "-X", "importtime", *GREENROOM[1:], "--help"], capture_output=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.decode().splitlines()}
    assert (result.returncode, "typer" in imported) == (0, True)
    assert not imported & {"aiohttp", "asyncio", "pydantic", "jinja2", "rich", "ruamel", "sqlite3", "greenroom_core"}


def test_version_and_misuse(tmp_path):
    assert greenroom(tmp_path, "--version").out == f"greenroom {version('greenroom')}\n"
    assert [greenroom(tmp_path, *words).status for words in ([], ["nope"], ["run", "--nope"], ["seed"])] == [2] * 4
