"""Does not say that a note is private, so Zendesk makes it as public as the ticket's first comment."""

from bugs import replaces
from desk import zendesk


@replaces(zendesk)
def add_note(ticket: str, text: str) -> None:
    zendesk.update(ticket, comment={"body": text})
