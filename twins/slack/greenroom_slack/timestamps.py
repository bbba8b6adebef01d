"""A `ts`: epoch seconds, a dot and six digits. It is a message's id, so it never passes through a float."""

import re

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.kinds import LATEST_TS

_MILLION = 1_000_000
_STEP = 100


def parse_ts(text: str) -> int | None:
    """Microseconds, or None for what is no timestamp."""
    found = re.fullmatch(r"([0-9]{1,19})(?:\.([0-9]*))?", text)
    return int(found[1]) * _MILLION + int((found[2] or "")[:6].ljust(6, "0")) if found else None


def moment_of(message: Record) -> int:
    return int(message["ts"].replace(".", ""))


def next_ts(tx: Transaction) -> str:
    """A `ts` later than every other in the workspace, also under a pinned clock."""
    micros = max(round(tx.now * 1000) * 1000, _latest(tx)) + _STEP
    ts = f"{micros // _MILLION}.{micros % _MILLION:06d}"
    return reserve_ts(tx, ts)


def reserve_ts(tx: Transaction, ts: str) -> str:
    """Have every `ts` made from now on come after this one."""
    tx.put(LATEST_TS, {"id": "workspace", "micros": max(_latest(tx), parse_ts(ts) or 0)})
    return ts


def _latest(tx: Transaction) -> int:
    return int((tx.get(LATEST_TS, "workspace") or {"micros": 0})["micros"])
