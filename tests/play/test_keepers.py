"""A keeper that is used again must be as good as a new one."""

import asyncio
import os
import signal

import psutil
import pytest

from greenroom.play.app import launch
from greenroom.play.app.keepers import Keepers
from greenroom.play.app.launch import Launch, Standby


@pytest.fixture
def spare(monkeypatch):
    keepers = Keepers()
    keepers.spares = 1
    monkeypatch.setattr(launch, "keepers", keepers)
    yield
    for keeper in keepers._waiting:
        keeper.end()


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
