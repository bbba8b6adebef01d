"""The kinds of record, and what each offers to correlation."""

from collections.abc import Iterable, Iterator

from greenroom_core.records import Index, Kind, Links, Record, View, by, mailto

SERVICE = "zendesk"


def is_agent(user: Record) -> bool:
    return bool(user["role"] != "end-user")


def is_deleted(kind: Kind, record: Record) -> bool:
    """A deleted user or group can still be read by its id, and is found in no other way."""
    return bool(not record["active"] if kind is USERS else kind is GROUPS and record["deleted"])


def live(kind: Kind, records: Iterable[Record]) -> Iterator[Record]:
    return (record for record in records if not is_deleted(kind, record))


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


def _each(name: str) -> Index:
    return lambda record: record[name]


USERS = Kind(
    SERVICE,
    "user",
    indexes={"email": _folded("email"), "external_id": _folded("external_id")},
    links=_user_links,
    searched=True,
)
GROUPS = Kind(SERVICE, "group", searched=True)
ORGANIZATIONS = Kind(
    SERVICE,
    "organization",
    indexes={"name": _folded("name"), "external_id": _folded("external_id"), "domain": _each("domain_names")},
    searched=True,
)
GROUP_MEMBERSHIPS = Kind(SERVICE, "group_membership", indexes={"user": by("user_id"), "of": by("group_id")})
ORGANIZATION_MEMBERSHIPS = Kind(
    SERVICE, "organization_membership", indexes={"user": by("user_id"), "of": by("organization_id")}
)
MACROS = Kind(SERVICE, "macro")
TRIGGERS = Kind(SERVICE, "trigger")
WEBHOOKS = Kind(SERVICE, "webhook")
TICKET_FIELDS = Kind(SERVICE, "ticket_field")
TICKETS = Kind(
    SERVICE,
    "ticket",
    indexes={
        "external_id": _folded("external_id"),
        "encoded_id": by("encoded_id"),
        "requester": by("requester_id"),
        "assignee": by("assignee_id"),
        "group": by("group_id"),
        "organization": by("organization_id"),
        "cc": _each("email_cc_ids"),
        "follower": _each("follower_ids"),
    },
    links=_ticket_links,
    searched=True,
)
COMMENTS = Kind(SERVICE, "comment", indexes={"ticket": by("ticket_id")}, links=_comment_links)
SUSPENDED = Kind(SERVICE, "suspended_ticket")

# An audit only retells a write, so it must not count as a second change.
AUDITS = Kind(SERVICE, "audit", indexes={"ticket": by("ticket_id")}, internal=True)
ACCOUNT = Kind(SERVICE, "account", internal=True)
IDEMPOTENCY = Kind(SERVICE, "idempotency", internal=True)
MESSAGES = Kind(SERVICE, "message", internal=True)
DELETED = Kind(SERVICE, "deleted_ticket", internal=True)
UPLOADS = Kind(SERVICE, "upload", internal=True)
ATTACHMENTS = Kind(SERVICE, "attachment", internal=True)
JOBS = Kind(SERVICE, "job_status", internal=True)

KINDS = (
    *(USERS, GROUPS, ORGANIZATIONS, GROUP_MEMBERSHIPS, ORGANIZATION_MEMBERSHIPS),
    *(TICKET_FIELDS, TICKETS, COMMENTS, SUSPENDED, MACROS, TRIGGERS, WEBHOOKS),
    *(AUDITS, ACCOUNT, IDEMPOTENCY, MESSAGES, DELETED, UPLOADS, ATTACHMENTS, JOBS),
)
