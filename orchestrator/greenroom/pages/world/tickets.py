"""Zendesk's tickets, with their people and comments."""

from dataclasses import dataclass

from greenroom.pages.world.state import State
from greenroom_core.records import Record

MAX_COMMENTS = 200


@dataclass(frozen=True)
class Desk:
    state: State

    def tickets(self) -> list[Record]:
        """The newest first."""
        return [*reversed(self.state.of("zendesk/ticket").values())]

    def comments(self, ticket: Record) -> list[Record]:
        found = [
            comment for comment in self.state.of("zendesk/comment").values() if comment["ticket_id"] == ticket["id"]
        ]
        return found[-MAX_COMMENTS:]

    def person(self, id: object) -> Record:
        user = self.state.of("zendesk/user").get(str(id), {})
        return {"name": user.get("name") or "Someone", "email": user.get("email"), "role": user.get("role")}
