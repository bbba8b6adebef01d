"""The kinds of record, and what each offers to correlation."""

from collections.abc import Iterable

from greenroom_core.records import Index, Kind, Links, Record, View, by, mailto

SERVICE = "zendesk"


def is_agent(user: Record) -> bool:
    return bool(user["role"] != "end-user")


def _folded(name: str) -> Index:
    return lambda record: (record[name].casefold(),) if record[name] else ()


def _carried(record: Record, values: Iterable[object]) -> tuple[str, ...]:
    """A record's external id, its tags, and the texts among the values of its custom fields."""
    found = (record["external_id"], *record["tags"], *values)
    return tuple(dict.fromkeys(value for value in found if value and isinstance(value, str)))


def _addresses(user: Record) -> tuple[str, ...]:
    return (mailto(user["email"]),) if user["email"] else ()


def _customer(ticket: Record | None, view: View) -> tuple[str, ...]:
    requester = view.get(USERS, ticket["requester_id"]) if ticket else None
    if requester is None or is_agent(requester):
        return ()
    return (USERS.ref(requester["id"]), *_addresses(requester))


def _user_links(user: Record, view: View) -> Links:
    if is_agent(user):
        return Links()
    return Links("party", parties=_addresses(user), carries=_carried(user, user["user_fields"].values()))


def _ticket_links(ticket: Record, view: View) -> Links:
    source = ticket["via"]["source"]["from"].get("ticket_id")
    return Links(
        "case",
        records=(TICKETS.ref(source),) if source else (),
        parties=_customer(ticket, view),
        carries=_carried(ticket, (field["value"] for field in ticket["custom_fields"])),
    )


def _comment_links(comment: Record, view: View) -> Links:
    ticket = comment["ticket_id"]
    return Links("case", records=(TICKETS.ref(ticket),), parties=_customer(view.get(TICKETS, ticket), view))


USERS = Kind(
    SERVICE, "user", indexes={"email": _folded("email"), "external_id": _folded("external_id")}, links=_user_links
)
GROUPS = Kind(SERVICE, "group")
TICKET_FIELDS = Kind(SERVICE, "ticket_field")
TICKETS = Kind(
    SERVICE,
    "ticket",
    indexes={
        "external_id": _folded("external_id"),
        "encoded_id": by("encoded_id"),
        "requester": by("requester_id"),
        "assignee": by("assignee_id"),
    },
    links=_ticket_links,
)
COMMENTS = Kind(SERVICE, "comment", indexes={"ticket": by("ticket_id")}, links=_comment_links)
SUSPENDED = Kind(SERVICE, "suspended_ticket")

# An audit only retells a write, so it must not count as a second change.
AUDITS = Kind(SERVICE, "audit", indexes={"ticket": by("ticket_id")}, internal=True)
ACCOUNT = Kind(SERVICE, "account", internal=True)
IDEMPOTENCY = Kind(SERVICE, "idempotency", internal=True)
MESSAGES = Kind(SERVICE, "message", internal=True)

KINDS = (USERS, GROUPS, TICKET_FIELDS, TICKETS, COMMENTS, SUSPENDED, AUDITS, ACCOUNT, IDEMPOTENCY, MESSAGES)
