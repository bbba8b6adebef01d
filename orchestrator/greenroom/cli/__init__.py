"""The `greenroom` command. Each command imports what it needs only when it runs."""

import signal
import sys
import traceback
from typing import NoReturn

from greenroom.cli.exits import INCONCLUSIVE, INVALID, Stopped, stop_on_signals
from greenroom.cli.memory import collect_seldom
from greenroom.cli.streams import complain, guard_streams
from greenroom.errors import InputError, exhaustion


def main() -> NoReturn:
    collect_seldom()
    stop_on_signals()
    guard_streams()
    sys.exit(execute(sys.argv[1:]))


def execute(arguments: list[str]) -> int:
    """A command's exit status. 0 and 1 are verdicts, so nothing that goes wrong here may end in either."""
    try:
        from greenroom.cli.commands import dispatch

        status = dispatch(arguments)
        sys.stdout.flush()
    except Stopped as stop:
        complain(f"Stopped by {signal.Signals(stop.signal).name}.{stop.detail}")
        return 128 + stop.signal
    except InputError as error:
        complain(str(error))
        return INVALID
    except BaseException as error:
        if (message := exhaustion(error)) is not None:
            complain(message)
            return INVALID
        complain(f"{traceback.format_exc()}\nGreenroom itself failed, so there is no verdict. Please report this bug.")
        return INCONCLUSIVE
    return status
