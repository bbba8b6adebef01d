"""The `greenroom` command. Each command imports what it needs only when it runs."""

import signal
import sys
import traceback
from typing import NoReturn

from greenroom.cli.exits import INCONCLUSIVE, INVALID, Stopped, stop_on_signals
from greenroom.cli.streams import complain, guard_streams
from greenroom.errors import InputError


def main() -> NoReturn:
    """Status 0 and 1 are verdicts, so nothing that goes wrong here may end in either."""
    try:
        stop_on_signals()
        guard_streams()
        status = _run()
    except Stopped as stop:
        complain(f"Stopped by {signal.Signals(stop.signal).name}.{stop.detail}")
        status = 128 + stop.signal
    except InputError as error:
        complain(str(error))
        status = INVALID
    except BaseException:
        complain(f"{traceback.format_exc()}\nGreenroom itself failed, so there is no verdict. Please report this bug.")
        status = INCONCLUSIVE
    sys.exit(status)


def _run() -> int:
    from greenroom.cli.commands import dispatch

    status = dispatch(sys.argv[1:])
    sys.stdout.flush()
    return status
