"""Zendesk."""

import os
from typing import Any, Literal, TypedDict
from urllib.parse import urlsplit

from zenpy import Zenpy
from zenpy.lib import api_objects as zendesk

from acme.case import Ticket
from acme.config import Config
from acme.errors import Refused, http_failure

Status = Literal["open", "pending", "solved"]


class Reply(TypedDict):
    id: int
    text: str


class _Client(Zenpy):  # type: ignore[misc]
    @staticmethod
    def http_adapter_kwargs() -> dict[str, Any]:
        """Left to itself, zenpy repeats a PUT whose answer was lost, and so doubles its comment."""
        return {}


def _raise_failure(answer: Any, **_: Any) -> None:
    """Comes before zenpy's own handling, which would sleep through a rate limit while other cases wait."""
    if answer.status_code >= 400:
        raise http_failure("Zendesk", answer.status_code, None, answer.headers.get("Retry-After"))


class Helpdesk:
    """A comment takes no idempotency key, so each of Acme's ends in a reference, by which `find_comment` knows it."""

    def __init__(self, config: Config) -> None:
        origin = urlsplit(config.zendesk_url)
        # zenpy takes a base URL in no other way.
        os.environ.update(ZENPY_FORCE_SCHEME=origin.scheme, ZENPY_FORCE_NETLOC=origin.netloc)
        self._agent = config.zendesk_email
        self._client = _Client(
            subdomain="acme", email=self._agent, token=config.zendesk_key, timeout=10, disable_cache=True
        )
        self._client.tickets.session.hooks["response"].append(_raise_failure)

    def read_ticket(self, id: int) -> Ticket:
        requester = self._client.users(id=self._client.tickets(id=id).requester_id)
        if not requester.email:
            raise Refused("the ticket's requester has no e-mail address")
        return Ticket(id=id, requester=requester.id, email=requester.email)

    def open_ticket(self, key: str, email: str, subject: str, text: str) -> int:
        ticket = zendesk.Ticket(
            external_id=key,
            subject=subject,
            requester=zendesk.User(name=email, email=email),
            comment=zendesk.Comment(body=text, public=True),
        )
        return int(self._client.tickets.create(ticket).ticket.id)

    def find_ticket(self, key: str) -> int | None:
        """By the list, because search lags behind writes."""
        return next((ticket.id for ticket in self._client.tickets(external_id=key)), None)

    def comment(self, ticket: int, key: str, step: str, text: str, *, public: bool, status: Status) -> bool:
        comment = zendesk.Comment(body=f"{text}\n\n{_reference(key, step)}", public=public)
        update = zendesk.Ticket(id=ticket, external_id=key, status=status, comment=comment)
        if status == "solved":
            update.assignee_email = self._agent  # Zendesk solves no ticket that has no assignee.
        self._client.tickets.update(update)
        return True

    def find_comment(self, ticket: int, key: str, step: str) -> bool | None:
        comments = self._client.tickets.comments(ticket)
        return any(_is_from_step(comment, key, step) for comment in comments) or None

    def replies_after(self, ticket: Ticket, key: str, step: str) -> list[Reply]:
        """What the requester, and nobody else, has written since the comment of that step."""
        comments = iter(list(self._client.tickets.comments(ticket["id"])))
        next((comment for comment in comments if _is_from_step(comment, key, step)), None)
        return [
            Reply(id=comment.id, text=comment.body)
            for comment in comments
            if comment.public and comment.author_id == ticket["requester"]
        ]


def _reference(key: str, step: str) -> str:
    return f"Ref: {key} ({step})"


def _is_from_step(comment: Any, key: str, step: str) -> bool:
    """Zendesk may add the agent's signature below the reference."""
    return _reference(key, step) in comment.body
