"""Skips a write to Zendesk that was throttled."""

from contextlib import suppress

from bugs import replaces
from desk import wire, zendesk


@replaces(zendesk)
def update(ticket: str, **fields: object) -> None:
    with suppress(wire.Throttled):
        zendesk.call("PUT", f"tickets/{ticket}", {"ticket": fields})
