"""A `trigger_id`: leave to open one modal for the person who has just acted."""

from greenroom_core.ids import DIGITS, HEX
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.kinds import TRIGGERS
from greenroom_slack.wire.errors import SlackError

LIFETIME = 3
"""Seconds of `advance` and of slow calls."""
ON_THE_CLOCK = 60
"""A running clock also counts the time that a busy machine takes, so by that a trigger lives far longer."""


def issue(tx: Transaction, user: Record, *, message: str | None = None, view: str | None = None) -> str:
    """`message` is the reference of the message that the act goes back to, and `view` the id of the view it was in."""
    id = ".".join(tx.token("trigger", *part) for part in ((13, DIGITS), (13, DIGITS), (32, HEX)))
    source = {"user": user["id"], "message": message, "view": view}
    life = {"expires": tx.now + ON_THE_CLOCK, "imposed": tx.imposed, "used": False}
    tx.create(TRIGGERS, {"id": id} | life | source)
    return id


def exchange(tx: Transaction, id: str) -> Record:
    if (trigger := tx.get(TRIGGERS, id)) is None:
        raise SlackError("invalid_trigger_id")
    if trigger["used"]:
        raise SlackError("exchanged_trigger_id")
    if tx.now > trigger["expires"] or tx.imposed - trigger["imposed"] > LIFETIME:
        raise SlackError("expired_trigger_id")
    return tx.replace(TRIGGERS, trigger, used=True)
