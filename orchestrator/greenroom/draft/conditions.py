"""Phrases that mean one thing in a limit and another elsewhere. One that is not taken here refuses its sentence."""

from greenroom.draft.acts import TELLING
from greenroom.draft.amounts import Bound
from greenroom.draft.deeds import Deed


def take_rerun(deed: Deed, mood: str, count: Bound | None) -> None:
    """`if the job is rerun` adds nothing to `never twice`, but `if the job is rerun, never refund` is no plain ban."""
    if count and (count.least == 2 if mood == "never" else count.cmp in ("le", "only") and count.number == 1):
        deed.slots.take("rerun")


def take_window(deed: Deed, mood: str, *, only: bool) -> None:
    """`no refunds after 30 days` is about a charge's age, where `refund Ben after 30 days` is about when to act."""
    is_limit = deed.ages == {"older"} if mood == "never" else only and deed.ages == {"newer"}
    if is_limit and deed.name == "refund" and "need" not in deed.slots:
        deed.slots.take("window")


def take_announcement(deed: Deed) -> None:
    """`each refund needs ...` asks for what follows it only where that is a message."""
    if deed.name in TELLING:
        deed.slots.take("announced")
