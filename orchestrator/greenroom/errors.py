"""Errors that the user can mend. The command line prints them without a traceback and exits with status 2."""

import errno

_ROOM = "Free some space, or set TMPDIR and GREENROOM_HOME to folders that have it."
_FILES = "Raise `ulimit -n`, or lower --workers."
_REMEDIES = {errno.ENOSPC: _ROOM, errno.EDQUOT: _ROOM, errno.EFBIG: _ROOM, errno.EMFILE: _FILES, errno.ENFILE: _FILES}


class InputError(Exception):
    """A mistake in a file, an argument or the set-up. The message gives the place, the cause and what to do."""


def exhaustion(error: BaseException) -> str | None:
    """The message for a machine that ran out of disk or of open files, which any line of code may meet."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(exhaustion, error.exceptions)), None)
    if not isinstance(error, OSError) or error.errno not in _REMEDIES:
        return None
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror}, so Greenroom cannot go on. {_REMEDIES[error.errno]}"
