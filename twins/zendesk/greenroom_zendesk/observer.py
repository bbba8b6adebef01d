"""Observing a real Zendesk account: the tickets that changed, newest first, and the audits of each.

The incremental export would need an admin, allows ten calls a minute and leaves out the latest minute.
"""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from greenroom_core.clock import from_iso
from greenroom_core.observing import (
    WEBHOOK_TOLERANCE,
    Observer,
    Page,
    Read,
    Seen,
    Sighting,
    Version,
    Watch,
    is_label,
    labels,
    pick,
    same_signature,
)
from greenroom_core.records import Kind, Record, mailto
from greenroom_zendesk.kinds import COMMENTS, TICKETS, USERS, is_agent
from greenroom_zendesk.webhooks import signature

_TICKETS = "/api/v2/tickets"
_PAGE = {"page[size]": "100"}
_USERS = {"include": "users"}
_AUDITED = "status priority type tags external_id requester_id assignee_id group_id"
_LATEST = "latest"


class ZendeskObserver(Observer):
    routes = (f"GET {_TICKETS}", f"GET {_TICKETS}/{{id}}", f"GET {_TICKETS}/{{id}}/audits")
    kinds = (TICKETS, COMMENTS, USERS)
    effects = ("ticket.opened", "ticket.replied", "ticket.noted", "ticket.solved")
    origin_variable = "ZENDESK_BASE_URL"
    token_variable = "ZENDESK_API_KEY"
    secret_variable = "ZENDESK_WEBHOOK_SECRET"
    lag = 10.0
    rate = 1.5
    retention = 120 * 86400.0  # A ticket that has been closed for so long is archived, and no longer listed.

    def headers(self, token: str, env: Mapping[str, str]) -> dict[str, str]:
        """With an agent's address it is an API token, and without one an OAuth token."""
        if email := env.get("ZENDESK_EMAIL"):
            return {"Authorization": "Basic " + base64.b64encode(f"{email}/token:{token}".encode()).decode()}
        return super().headers(token, env)

    def begin(self, watch: Watch) -> Iterable[Read]:
        return [Read(_TICKETS, _PAGE | _USERS | {"sort": "-updated_at"})]

    def fetch(self, name: str) -> Read | None:
        parts = re.fullmatch(r"(?:zendesk/ticket/)?([0-9]{1,18})", name)
        return Read(f"{_TICKETS}/{parts[1]}", _USERS, by_id=True, once=True) if parts else None

    def digest(self, read: Read, body: Record, watch: Watch) -> Page:
        if read.path.endswith("/audits"):
            before = read.place.get("before", 0)
            audits = enumerate(body["audits"], start=before)
            sightings = [each for order, audit in audits for each in _audit(audit, order, watch.bodies)]
            return Page(sightings, next=read.then("page[after]", _cursor(body), before=before + len(body["audits"])))
        tickets, next = _changed(read, body, watch) if read.path == _TICKETS else ([body["ticket"]], None)
        requesters = {ticket["requester_id"] for ticket in tickets}
        users = [_user(user) for user in body.get("users", ()) if user["id"] in requesters]
        reads = [Read(f"{_TICKETS}/{ticket['id']}/audits", _PAGE, by_id=True) for ticket in tickets]
        return Page([*users, *map(_ticket, tickets)], reads, next)

    def history(self, kind: Kind, seen: Sequence[Seen]) -> Sequence[Version]:
        if kind is TICKETS:
            return list(_ticket_history(seen))
        record = seen[0].data
        batch = str(record["audit_id"]) if kind is COMMENTS else None
        return [Version(record, from_iso(record["created_at"]), batch=batch)]

    def is_signed(
        self, headers: Mapping[str, str], body: bytes, secret: str, env: Mapping[str, str], now: float
    ) -> bool:
        stamp = headers.get("x-zendesk-webhook-signature-timestamp", "")
        try:
            recent = abs(now - from_iso(stamp)) <= WEBHOOK_TOLERANCE
            expected = signature(secret, stamp, body)
        except ValueError:
            return False
        return recent and same_signature(headers.get("x-zendesk-webhook-signature", ""), expected)

    def hinted(self, payload: Record) -> Iterable[str]:
        return [payload["subject"].replace("zen:ticket:", "zendesk/ticket/")]


def _cursor(body: Record) -> str | None:
    """The last page has a cursor too."""
    cursor: str | None = body["meta"]["after_cursor"] if body["meta"]["has_more"] else None
    return cursor


def _changed(read: Read, body: Record, watch: Watch) -> tuple[list[Record], Read | None]:
    since = read.place.get("since", int(watch.since))
    tickets = [ticket for ticket in body["tickets"] if from_iso(ticket["updated_at"]) >= since]
    newest = read.place.get("newest") or max((from_iso(ticket["updated_at"]) for ticket in tickets), default=since)
    if len(tickets) == len(body["tickets"]) and _cursor(body):
        return tickets, read.then("page[after]", _cursor(body), **read.place | {"newest": newest})
    # A ticket that changed between two pages moved to the front, behind the cursor. So read the front again.
    again = read.cursor and newest != read.place.get("since")
    return tickets, replace(read, cursor={}, place={"since": newest}) if again else None


def _texts(values: Iterable[Any]) -> list[str]:
    return [value for value in values if value and isinstance(value, str)]


def _user(found: Record) -> Sighting:
    user = pick(found, "id role email external_id active created_at")
    user |= {"tags": found.get("tags") or [], "user_fields": labels(found.get("user_fields"))}
    if is_agent(user):
        return Sighting(USERS, str(user["id"]), _LATEST, user, shared=True)
    address = [mailto(user["email"])] if user["email"] else []
    carries = _texts([user["external_id"], *user["tags"], *user["user_fields"].values()])
    return Sighting(USERS, str(user["id"]), _LATEST, user, refers=address, carries=carries)


def _ticket(found: Record) -> Sighting:
    via = found.get("via") or {}
    source = ((via.get("source") or {}).get("from") or {}).get("ticket_id")
    fields = [pick(each, "id value") for each in found.get("custom_fields") or () if is_label(each.get("value"))]
    ticket = pick(found, f"id created_at updated_at {_AUDITED}")
    ticket["tags"] = found.get("tags") or []
    ticket["via"] = {"channel": via.get("channel"), "source": {"from": {"ticket_id": source} if source else {}}}
    ticket["custom_fields"] = fields
    refers = [USERS.ref(ticket["requester_id"]), *([TICKETS.ref(source)] if source else [])]
    carries = _texts([ticket["external_id"], *ticket["tags"], *(field["value"] for field in fields)])
    return Sighting(TICKETS, str(ticket["id"]), _LATEST, ticket, from_iso(ticket["updated_at"]), refers, carries)


def _audit(audit: Record, order: int, bodies: bool) -> Iterator[Sighting]:
    ticket, at = audit["ticket_id"], from_iso(audit["created_at"])
    values, previous, text = Record(), Record(), None
    for event in audit["events"]:
        if event["type"] in ("Create", "Change") and (name := event["field_name"]) in _AUDITED.split():
            values[name] = _typed(name, event.get("value"))
            if event["type"] == "Change":
                previous.setdefault(name, _typed(name, event.get("previous_value")))
        elif event["type"] in ("Comment", "VoiceComment"):
            text = event.get("body") if bodies else None
            comment = pick(event, "id author_id public") | {"ticket_id": ticket, "audit_id": audit["id"]}
            comment |= {"created_at": audit["created_at"], "body": text}
            yield Sighting(COMMENTS, str(event["id"]), _LATEST, comment, at, [TICKETS.ref(ticket)])
    data = {"at": audit["created_at"], "order": order, "values": values, "previous": previous}
    data["description"] = text if order == 0 else None
    carries = _texts([values.get("external_id"), *values.get("tags", ())])
    yield Sighting(TICKETS, str(ticket), str(audit["id"]), data, at, carries=carries)


def _typed(name: str, value: Any) -> Any:
    """An audit gives ids as strings."""
    if name == "tags":
        return value.split() if isinstance(value, str) else value or []
    return int(value) if name != "external_id" and isinstance(value, str) and value.isdigit() else value


def _ticket_history(seen: Sequence[Seen]) -> Iterator[Version]:
    """Undo the audits from the ticket as it was last read, then play them again."""
    audits = sorted((each for each in seen if each.name != _LATEST), key=lambda each: each.data["order"])
    ticket = next((each.data for each in seen if each.name == _LATEST), None)
    if ticket is None or not audits:
        return
    for audit in reversed(audits):
        ticket = ticket | audit.data["previous"]
    ticket["description"] = audits[0].data["description"]
    for audit in audits:
        ticket = ticket | audit.data["values"] | {"updated_at": audit.data["at"]}
        yield Version(ticket, from_iso(audit.data["at"]), order=audit.data["order"], batch=audit.name)
