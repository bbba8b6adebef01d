"""Errors that the user can mend. The command line prints them without a traceback and exits with status 2."""


class InputError(Exception):
    """A mistake in a file, an argument or the set-up. The message gives the place, the cause and what to do."""
