"""Runs one launch of the app, and kills all of it when Greenroom closes standard input or dies.

This is a script for `python -I -S`. It reads its orders from standard input, gives the app its standard error, and
reports `pid N` and `exit N` on standard output. It ends once no process of the app is left. On Linux it adopts the
app's orphans, so that a daemon cannot slip away from it.

With the order `standby` it runs the command only once Greenroom has died, and for at most that many seconds.
"""

import marshal
import os
import select
import signal
import sys
from contextlib import suppress
from typing import Any

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def report(line: str) -> None:
    with suppress(OSError):
        os.write(1, f"{line}\n".encode())


def launch(orders: dict[str, Any]) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(orders["stdout"], 1)
        os.closerange(3, orders["stdout"] + 1)
        os.chdir(orders["folder"])
        os.execve("/bin/sh", ["sh", "-c", orders["command"]], orders["env"])
    except (OSError, ValueError) as error:
        os.write(2, f"The command could not be run: {error}\n".encode(errors="replace"))
    finally:
        os._exit(127)


def reap(main: int) -> bool:
    """Collect the children that have ended, and say whether any is left."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == main:
                status = os.waitstatus_to_exitcode(ended[1])
                report(f"exit {status if status >= 0 else 128 - status}")
    except ChildProcessError:
        return False
    return True


def signal_group(main: int, number: int) -> None:
    with suppress(OSError):
        os.killpg(main, number)


def kill_all(main: int, search_path: list[str]) -> None:
    signal_group(main, signal.SIGSTOP)  # stops the work at once, and leaves the family tree to be read
    try:
        sys.path[:] = search_path
        import psutil

        while descendants := psutil.Process().children(recursive=True):
            for process in descendants:
                with suppress(psutil.Error):
                    process.kill()
            signal_group(main, signal.SIGKILL)
            with suppress(ChildProcessError):
                os.wait()
            if not reap(0):
                break
    finally:
        signal_group(main, signal.SIGKILL)


def keep() -> None:
    try:
        orders = marshal.load(sys.stdin.buffer)
    except EOFError:
        return
    # uvloop leaves descriptors of its own open in a child.
    os.closerange(3, orders["stdout"])
    os.closerange(orders["stdout"] + 1, 1024)
    if orders["standby"] and sys.stdin.buffer.read(1):
        return
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGALRM):
        signal.signal(number, lambda *_: None)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    main = launch(orders)
    report(f"pid {main}")
    signal.alarm(orders["standby"])
    while reap(main):
        readable, _, _ = select.select([signals] if orders["standby"] else [0, signals], [], [])
        if 0 in readable or set(os.read(signals, 4096)) - {signal.SIGCHLD}:
            kill_all(main, orders["path"])
            return
    signal_group(main, signal.SIGKILL)  # where orphans are not adopted, some may still be in the group


if __name__ == "__main__":
    keep()
