"""The `after` of a page. It names the last row given, so rows that come or go meanwhile shift nothing."""

import re

from greenroom.store.protocol import QueryError

MAX_RUN = 2**63 - 1
MAX_SEQ = 2**31 - 1


def entry_cursor(run: int, seq: int) -> str:
    return f"{run}.{seq}"


def read_entry_cursor(after: str | None) -> tuple[int, int]:
    if after is None:
        return 0, -1
    run, seq = _read(r"([0-9]{1,18})\.([0-9]{1,9})", after)
    return run, seq


def read_run_cursor(after: str | None) -> int:
    return MAX_RUN if after is None else _read(r"([0-9]{1,18})", after)[0]


def _read(form: str, after: str) -> list[int]:
    match = re.fullmatch(form, after)
    if match is None:
        raise QueryError(
            "after", f"{after[:100]!r} is not a cursor. Give `after` the one that the last page ended with."
        )
    return [int(part) for part in match.groups()]
