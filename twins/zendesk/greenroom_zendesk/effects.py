"""The business facts in a write to a ticket. Each is about the ticket's record."""

from collections.abc import Iterator, Sequence

from greenroom_core.effects import Effect
from greenroom_core.records import Change, Record, View
from greenroom_zendesk.kinds import COMMENTS, TICKETS, USERS
from greenroom_zendesk.ticket_rules import DONE


def effects(changes: Sequence[Change], view: View) -> Iterator[Effect]:
    added = [change.record for change in changes if change.kind is COMMENTS and change.before is None]
    for change in changes:
        if change.kind is TICKETS and change.after is not None:
            comments = [comment for comment in added if comment["ticket_id"] == change.after["id"]]
            if change.before is None and not comments:  # restored, not opened
                continue
            requester = view.get(USERS, change.after["requester_id"]) or {}
            about = {"ticket": change.after["id"], "requester": requester.get("email")}
            yield from (Effect(name, change, about | {"text": text}) for name, text in _facts(change, comments))


def _facts(change: Change, comments: list[Record]) -> Iterator[tuple[str, str | None]]:
    if change.before is None:
        yield "ticket.opened", change.record["description"]
    else:
        yield from (("ticket.replied" if c["public"] else "ticket.noted", c["body"]) for c in comments)
    # A ticket that is closed outright is solved by that; one that closes after it was solved is not solved again.
    if change.became("status", *DONE):
        yield "ticket.solved", comments[-1]["body"] if comments else None
