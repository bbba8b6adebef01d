"""Keeps launches of the app, one at a time, and kills all of one when Greenroom closes its socket or dies.

It runs by itself, under `python -I -S`. Standard input is a socket, over which come the descriptors of each launch: a
socket of its own, and the app's standard output and error. From that socket it reads its orders, and there it reports
`pid N`, `exit N` and, once no process of the app is left, `done`. On Linux it adopts the app's orphans, so that a
daemon cannot slip away from it. A signal during a launch has it kill the app and end without a `done`.

With the order `standby` it runs the command only once Greenroom has died, and for at most that many seconds.
"""

import marshal
import select
import sys

# A keeper may start with every start of the app. `os`, `typing`, `signal` and `socket` would double its cost.
TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    import signal
    import socket
    from typing import Any
else:
    import _signal as signal
    import _socket as socket
    import posix as os

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36


class Ignoring:
    def __init__(self, *errors: type[Exception]) -> None:
        self._errors = errors

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: object, __: object) -> bool:
        return isinstance(error, self._errors)


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        try:  # `ctypes` itself would add a quarter to the keeper's cost
            from _ctypes import call_function, dlopen, dlsym
        except ImportError:
            import ctypes

            ctypes.CDLL(None).prctl(option, value, 0, 0, 0)
        else:
            this_program: Any = None
            call_function(dlsym(dlopen(this_program), "prctl"), (option, value, 0, 0, 0))


def report(line: str) -> None:
    with Ignoring(OSError):
        os.write(1, f"{line}\n".encode())


def launch(orders: "dict[str, Any]", stdout: int) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.dup2(os.open("/dev/null", os.O_RDONLY), 0)
        os.dup2(stdout, 1)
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
    with Ignoring(OSError):
        os.killpg(main, number)


def listed_children(pid: int) -> list[int]:
    """One that this misses falls to the keeper when its parent is killed, and is found in the next round."""
    children: list[int] = []
    for thread in os.listdir(f"/proc/{pid}/task"):
        with open(f"/proc/{pid}/task/{thread}/children", "rb", buffering=0) as file:  # noqa: PTH123
            children += map(int, file.read().split())
    return children


def descendants(search_path: list[str]) -> list[int]:
    if sys.platform != "linux":
        sys.path[:] = search_path
        import psutil

        return [process.pid for process in psutil.Process().children(recursive=True)]
    with Ignoring(OSError):  # not every kernel lists children
        if family := listed_children(os.getpid()):
            for member in family:
                with Ignoring(OSError):
                    family += listed_children(member)
            return family
    children: dict[int, list[int]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with Ignoring(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", buffering=0) as stat:  # noqa: PTH123
            children.setdefault(int(stat.read(1024).rpartition(b")")[2].split(maxsplit=2)[1]), []).append(int(pid))
    family = children.pop(os.getpid(), [])
    for member in family:
        family += children.pop(member, [])
    return family


def kill_all(main: int, search_path: list[str]) -> None:
    signal_group(main, signal.SIGSTOP)  # stops the work at once, and leaves the family tree to be read
    try:
        while family := descendants(search_path):
            for pid in family:
                with Ignoring(OSError):
                    os.kill(pid, signal.SIGKILL)
            signal_group(main, signal.SIGKILL)
            with Ignoring(ChildProcessError):
                os.wait()
            if not reap(0):
                break
    finally:
        signal_group(main, signal.SIGKILL)


def keep(stdout: int, signals: int) -> None:
    """Descriptor 1 is the launch's socket, and 2 its standard error."""
    with open(1, "rb", closefd=False) as socket_file:
        try:
            orders = marshal.load(socket_file)
        except (EOFError, OSError):
            return
        with Ignoring(OSError):
            if orders["standby"] and socket_file.read(1):
                return
    while select.select([signals], [], [], 0)[0]:  # what came while it was idle was not meant for this launch
        os.read(signals, 4096)
    main = launch(orders, stdout)
    report(f"pid {main}")
    signal.alarm(orders["standby"])
    while reap(main):
        readable, _, _ = select.select([signals] if orders["standby"] else [1, signals], [], [])
        if 1 in readable:
            kill_all(main, orders["path"])
            return
        if set(os.read(signals, 4096)) - {signal.SIGCHLD}:
            kill_all(main, orders["path"])
            os._exit(1)  # a `done` would read as if the app had ended by itself
    signal_group(main, signal.SIGKILL)  # where orphans are not adopted, some may still be in the group


def next_launch(line: "socket.socket") -> list[int]:
    """No descriptor, once Greenroom has no more use for this keeper."""
    descriptors: list[int] = []
    with Ignoring(OSError):
        for _, _, packed in line.recvmsg(1, socket.CMSG_SPACE(64))[1]:
            descriptors += memoryview(packed).cast("i")
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return descriptors


def run() -> None:
    line, nowhere = socket.socket(fileno=0), os.dup(1)
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGALRM):
        signal.signal(number, lambda *_: None)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    while descriptors := next_launch(line):
        own, stdout, stderr = descriptors
        os.dup2(own, 1)
        os.dup2(stderr, 2)
        keep(stdout, signals)
        os.dup2(nowhere, 2)
        for descriptor in descriptors:
            os.close(descriptor)
        report("done")
        os.dup2(nowhere, 1)
    os._exit(0)  # there is nothing to flush
