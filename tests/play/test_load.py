"""The meter finds an app's processes, whether or not the kernel lists each one's children."""

import subprocess
import sys

import pytest

from greenroom.play.app import keeper, load

FAMILY = """
import subprocess, sys, threading
def start():
    subprocess.run(["sh", "-c", "sh -c 'echo $$; exec cat' <&0; true"])
threading.Thread(target=start).start()
"""


@pytest.fixture
def family():
    """A process, and the grandchild of its second thread."""
    with subprocess.Popen([sys.executable, "-S", "-c", FAMILY], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as root:
        yield root.pid, int(root.stdout.readline())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("listed", sorted({False, load._LISTS_CHILDREN}))
def test_a_grandchild_of_a_second_thread_is_measured(family, listed, monkeypatch):
    monkeypatch.setattr(load, "_LISTS_CHILDREN", listed)
    root, grandchild = family
    meter = load.LoadMeter(root)
    while meter.busy_seconds() > 0:
        pass
    assert grandchild in meter._last
    assert len(meter._last) >= 4


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_keeper_finds_the_same_family_where_children_are_not_listed(family, monkeypatch):
    def unlisted(pid):
        raise FileNotFoundError

    assert set(family) <= set(keeper.descendants([]))
    monkeypatch.setattr(keeper, "listed_children", unlisted)
    assert set(family) <= set(keeper.descendants([]))
