"""How a command ends: its exit status, and the signals that stop it."""

import signal
from typing import NoReturn

OK, VIOLATED, INVALID, INCONCLUSIVE = 0, 1, 2, 3
BY_VERDICT = {"held": OK, "violated": VIOLATED, "inconclusive": INCONCLUSIVE}


class Stopped(BaseException):
    """A signal asked Greenroom to stop. `detail` is a sentence, with its leading space, on what was left undone."""

    def __init__(self, signal: int) -> None:
        super().__init__(signal)
        self.signal = signal
        self.detail = ""


def stop_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])]


def stop_on_signals() -> None:
    def stop(number: int, _: object) -> NoReturn:
        ignore_signals()
        raise Stopped(number)

    for number in stop_signals():
        signal.signal(number, stop)


def ignore_signals() -> None:
    """Once Greenroom is stopping, a second Ctrl-C must not cut its clean-up short."""
    for number in stop_signals():
        signal.signal(number, signal.SIG_IGN)
