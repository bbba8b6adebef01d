"""Each process of the app holds a socket to the test, which therefore sees it die."""

import os
import signal
import socket
import subprocess
import sys

import pytest

from tests.play.stagehand import NO_REFUND, write_rehearsal

FAMILY = """
    import signal, socket
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    here, born = os.pipe()

    def report():
        global line
        line = socket.create_connection(("127.0.0.1", int(env["WITNESS"])))
        os.write(born, b".")

    for daemon in (False, True):
        if os.fork() == 0:
            if daemon:
                os.setsid()
                os.closerange(0, 3)
                if os.fork():
                    os._exit(0)
            report()
            time.sleep(600)
        os.read(here, 1)
    report()
    serve()
"""


@pytest.fixture
def start(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as witness:
        witness.settimeout(60)

        def start_greenroom(steps):
            path = write_rehearsal(tmp_path, FAMILY, {"steps": steps, "checks": [NO_REFUND]})
            env = {"WITNESS": str(witness.getsockname()[1]), "GREENROOM_HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
            command = [sys.executable, "-m", "greenroom", "run", str(path)]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            return subprocess.Popen(command, env=os.environ | env, start_new_session=True, **pipes)

        yield start_greenroom, lambda: [witness.accept()[0] for _ in range(3)]


def assert_dead(family, within):
    for line in family:
        with line:
            line.settimeout(within)
            assert line.recv(1) == b""


def test_none_is_left_after_a_restart_or_at_the_end(start):
    start_greenroom, next_family = start
    greenroom = start_greenroom(["restart", {"http": {"get": "/"}}])
    first, second = next_family(), next_family()
    assert_dead(first, within=0)
    output, _ = greenroom.communicate()
    assert greenroom.returncode == 0, output
    assert_dead(second, within=0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_none_is_left_when_greenroom_is_interrupted_or_killed(start, number):
    start_greenroom, next_family = start
    greenroom = start_greenroom([{"wait": {"quiet": "200s"}}])
    family = next_family()
    os.killpg(greenroom.pid, number)
    output, _ = greenroom.communicate()
    assert_dead(family, within=60 if number == signal.SIGKILL else 0)
    assert greenroom.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert "Traceback" not in output
