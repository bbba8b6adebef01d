"""How a twin says no."""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from greenroom_core.records import Kind


class Invalid(Exception):
    """The vendor would refuse this. A twin's API errors derive from it, so that seeds and steps can report them.

    `field` is the path of the parameter at fault. `missing` names a record that was asked for and does not exist,
    which lets the caller suggest the nearest id.
    """

    def __init__(
        self, message: str, *, field: tuple[str | int, ...] = (), missing: "tuple[Kind, str] | None" = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.missing = missing


class Unsupported(Exception):
    """The vendor has this route, parameter or behaviour and the twin lacks it. The call gets a 501."""

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.what = what


class NotYet(Exception):
    """What a person is to act on, such as a button, is not there yet. The message says what was looked for."""


class CapReached(Exception):
    """A run outgrew one of its limits."""

    def __init__(self, cap: str, limit: float) -> None:
        super().__init__(f"The run reached its cap of {limit:,.0f} {cap}.")
        self.cap = cap


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is most likely a slip for."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    return by_folded[close[0]] if close else None


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest candidate; empty when none is near."""
    close = nearest(name, candidates)
    return f" Did you mean {close!r}?" if close is not None else ""
