"""A keeper that is used again must be as good as a new one, and one that is disturbed must not go unnoticed."""

import asyncio
import os
import shlex
import signal
import socket
import sys

import psutil
import pytest

from greenroom.play.app import launch
from greenroom.play.app.keepers import Keepers
from greenroom.play.app.launch import Launch, Standby
from tests.play.stagehand import NO_REFUND, PYTHON

with_adoption = pytest.mark.skipif(sys.platform != "linux", reason="Only on Linux does a keeper adopt orphans.")


@pytest.fixture
def spare(monkeypatch):
    keepers = Keepers()
    monkeypatch.setattr(launch, "keepers", keepers)
    with keepers.sparing(1):
        yield


async def run(command, folder, **env):
    """The command's status, and the words that it printed."""
    printed = bytearray()
    started = await Launch.start(command, folder, {"PATH": os.environ["PATH"], **env}, printed.extend, lambda _: None)
    status = await started.ended()
    assert await started.kill()
    return status, printed.decode().split()


async def test_a_spare_keeper_passes_on_nothing_of_its_last_launch(spare, tmp_path):
    command = "echo $PPID ${MINE-unset} $PWD; ls /dev/fd >&2; exit $STATUS"
    first_status, first = await run(command, tmp_path, MINE="first", STATUS="3")
    second_status, second = await run(command, tmp_path.parent, STATUS="0")
    assert (first_status, second_status) == (3, 0)
    assert first[1:3] == ["first", str(tmp_path)]
    assert second == [first[0], "unset", str(tmp_path.parent), *first[3:]]
    assert first[3:] == ["0", "1", "2", "3"]  # the last is the listing's own


async def test_a_spare_keeper_kills_the_daemons_of_each_launch(spare, tmp_path):
    seen = [(await run("setsid sleep 600 & echo $PPID $!", tmp_path))[1] for _ in range(3)]
    assert len({keeper for keeper, _ in seen}) == 1
    assert not any(psutil.pid_exists(int(daemon)) for _, daemon in seen)


async def test_a_spare_keeper_that_was_killed_is_replaced(spare, tmp_path):
    _, [first] = await run("echo $PPID", tmp_path)
    os.kill(int(first), signal.SIGKILL)
    await asyncio.to_thread(os.waitid, os.P_PID, int(first), os.WEXITED | os.WNOWAIT)
    status, [second] = await run("echo $PPID", tmp_path)
    assert (status, second != first) == (0, True)


async def test_a_dismissed_standby_runs_nothing_later(spare, tmp_path):
    standby = await Standby.start(["touch ran"], tmp_path, os.environ, within=5)
    await standby.dismiss()
    await standby.dismiss()
    assert await run("ls", tmp_path) == (0, [])


async def test_without_spares_a_keeper_ends_with_its_launch(tmp_path):
    _, [keeper] = await run("echo $PPID", tmp_path)
    assert not psutil.pid_exists(int(keeper))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
async def test_a_signal_to_an_idle_keeper_does_not_kill_its_next_launch(spare, tmp_path, number):
    _, [keeper] = await run("echo $PPID", tmp_path)
    os.kill(int(keeper), number)
    assert await run('"$PYTHON" -c "print(1)"', tmp_path, PYTHON=sys.executable) == (0, ["1"])


async def test_a_large_environment_arrives_whole_whatever_the_default_timeout_of_sockets(spare, tmp_path):
    large = {f"PART{number}": "x" * 100_000 for number in range(8)}
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(60)
    try:
        seen = [await run("echo $PPID ${#PART0} ${#PART7}", tmp_path, **large) for _ in range(3)]
    finally:
        socket.setdefaulttimeout(before)
    assert seen == [(0, [*seen[0][1][:1], "100000", "100000"])] * 3


async def test_a_keeper_that_cannot_start_leaves_no_descriptor_open(tmp_path, monkeypatch):
    def sockets():
        return {each.fd for each in psutil.Process().net_connections("unix")}

    before = sockets()
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with pytest.raises(FileNotFoundError) as failure:  # it keeps the frames and their sockets from the collector
        await run("true", tmp_path)
    await asyncio.sleep(0)  # a transport closes in the loop's next turn
    assert (failure.value.filename, sockets()) == (sys.executable, before)


@with_adoption
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
async def test_what_an_exited_command_left_is_lost_with_its_keeper_and_killed(tmp_path, number):
    started = await Launch.start("sleep 40 &", tmp_path, os.environ, lambda _: None, lambda _: None)
    assert await started.ended() == 0
    os.kill(started._charge.keeper.pid, number)
    await started._reports
    assert started.lost
    assert await started._outputs[0].end(within=20)  # the pipe closes with its last writer


@with_adoption
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
async def test_a_job_whose_background_was_not_watched_to_its_end_does_not_hold(rehearse, name):
    source = f"""
        import signal
        parent, alive = os.pipe()
        if os.fork() == 0:
            os.close(alive)
            os.read(parent, 1)
            while os.path.exists(f"/proc/{{env['JOB']}}"):  # until the keeper has seen the job exit
                checkpoint("alone")
            checkpoint("alone")
            os.kill(int(env["KEEPER"]), signal.{name})
            signal.alarm(20)
            signal.pause()
    """
    app = {"command": f"KEEPER=$PPID JOB=$$ exec {PYTHON} app.py", "patience": "20s"}
    played = await rehearse(source, app=app, checks=[NO_REFUND])
    assert played.verdict == "inconclusive", played
    assert "the process that watches the app was killed" in played.of("step", event="halt")[0].data["reason"]


@with_adoption
async def test_a_run_does_not_hold_once_what_its_setup_left_is_lost(rehearse):
    source = """
        import signal
        checkpoint("ran")
        os.kill(int(open("keeper.pid").read()), signal.SIGKILL)
    """
    played = await rehearse(source, app={"setup": "echo $PPID > keeper.pid; sleep 20 &"}, checks=[NO_REFUND])
    assert played.verdict == "inconclusive", played


async def test_the_trace_says_so_if_the_last_kill_left_a_process(rehearse, tmp_path, monkeypatch):
    """The app hands its output to the test, which is out of the keeper's reach."""
    source = """
        import socket
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.connect("outsider")
            socket.send_fds(line, [b"."], [1])
        checkpoint("ran")
        serve()
    """
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as outsider:
        outsider.bind("outsider")
        played = await rehearse(source, checks=[NO_REFUND])
    assert played.end["untidy"] == "The app may have outlived the run: a process of it could not be killed."


async def test_the_cpu_time_of_a_spare_keepers_launch_is_counted(spare, tmp_path):
    before = launch.keepers.cpu_seconds()
    await run(f"{shlex.quote(sys.executable)} -c 'import time\nwhile time.process_time() < 0.3: pass'", tmp_path)
    assert launch.keepers.cpu_seconds() - before > 0.25


async def test_spare_keepers_end_with_their_block(tmp_path):
    with launch.keepers.sparing(1):
        _, [keeper] = await run("echo $PPID", tmp_path)
        assert psutil.pid_exists(int(keeper))
    assert not psutil.pid_exists(int(keeper))
