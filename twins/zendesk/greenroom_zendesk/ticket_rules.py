"""What the parameters of a write do to a ticket: its people, its choices and its status."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk import copies, custom_fields
from greenroom_zendesk.account import FIRST_STATUS_ID, settings
from greenroom_zendesk.comments import Draft
from greenroom_zendesk.kinds import GROUPS, ORGANIZATION_MEMBERSHIPS, USERS, is_agent
from greenroom_zendesk.ticket_fields import ASSIGNEE_FIELD_ID
from greenroom_zendesk.ticket_params import PRIORITIES, STATUSES, TYPES, Person, TicketParams
from greenroom_zendesk.users import find_user, user_at
from greenroom_zendesk.values import is_address
from greenroom_zendesk.wire.errors import invalid, invalid_record, referred, require

DONE = ("solved", "closed")
STATUS_IDS = {status: FIRST_STATUS_ID + STATUSES.index(status) for status in STATUSES}
STATUS_IDS["closed"] = STATUS_IDS["solved"]


def person(tx: Transaction, role: str, id: int | None, given: Person | None) -> Record | None:
    """The requester or the submitter that a write names. An unknown address becomes an end user."""
    label = role.capitalize()
    if id is not None:
        user = referred(tx, USERS, id, role, (f"{role}_id",))
    elif given is None:
        return None
    elif given.id is not None:
        user = referred(tx, USERS, given.id, role, (role,))
    elif given.email and is_address(given.email.strip()):
        user = user_at(tx, given.email.strip(), given.name)
    else:
        reason = f"{given.email} is not properly formatted" if given.email else "cannot be blank"
        raise invalid(role, f"{label}: Email: {reason}", field=(role,))
    if user["suspended"]:
        raise invalid(role, f"{label}: {user['name']} is suspended", "UserSuspended", field=(role,))
    return user


def revised(tx: Transaction, before: Record, params: TicketParams, comment: Draft | None, actor: Record) -> Record:
    """The ticket as a write would leave it, but for its comment and its time."""
    for name, choices in (("status", STATUSES), ("priority", PRIORITIES), ("type", TYPES)):
        if getattr(params, name) not in (None, *choices):
            reason = f"{name.capitalize()}: is invalid. It is one of {', '.join(choices)}"
            raise invalid(name, reason, field=(name,))
    ticket = before | params.sent("type", "external_id", "recipient", "due_at", "group_id")
    ticket["priority"] = params.priority or before["priority"]  # once set, it cannot be cleared
    if (subject := params.raw_subject if params.subject is None else params.subject) is not None:
        ticket["subject"] = ticket["raw_subject"] = subject
    if params.group_id is not None:
        referred(tx, GROUPS, params.group_id, "group", ("group_id",))
    tags = before["tags"] if params.tags is None else params.tags
    ticket |= custom_fields.revise(tx, before, params.custom_fields or params.fields or (), tags)
    ticket |= copies.revised(tx, before, params, noted=comment is not None and not comment.public)

    status = _asked_status(before["status"], params.status, comment)
    ticket["assignee_id"] = _assignee_id(tx, before, params)
    # A bare comment on a solved ticket, such as a mail, solves nothing and so needs nothing.
    solving = status in DONE and bool(params.sent("status", "assignee_id", "tags", "custom_fields", "fields"))
    if solving and ticket["assignee_id"] is None and settings(tx)["assign_tickets_upon_solve"]:
        ticket["assignee_id"] = actor["id"] if is_agent(actor) else None
    if ticket["assignee_id"] is not None:
        ticket["group_id"] = ticket["group_id"] or require(tx, USERS, ticket["assignee_id"])["default_group_id"]
        status = "open" if status == "new" else status
    if solving:
        _require_solvable(tx, ticket)
    return ticket | {"status": status, "custom_status_id": STATUS_IDS[status]}


def _asked_status(current: str, asked: str | None, comment: Draft | None) -> str:
    if asked is not None and asked != current:
        return "open" if asked == "new" else asked  # nothing returns to new
    answered = comment is not None and comment.public and not is_agent(comment.author)
    return "open" if answered and asked is None and current in ("pending", "hold", "solved") else current


def _assignee_id(tx: Transaction, before: Record, params: TicketParams) -> int | None:
    if params.assignee_id is not None:
        name, user = "assignee_id", referred(tx, USERS, params.assignee_id, "assignee", ("assignee_id",))
    elif params.assignee_email is not None:
        name, user = "assignee_email", find_user(tx, "email", params.assignee_email) or {}
    else:
        return None if params.sent("assignee_id") else before["assignee_id"]
    if not user or not is_agent(user):
        raise invalid("assignee", f"Assignee: {getattr(params, name)} is not an agent", field=(name,))
    return int(user["id"])


def organization_id(tx: Transaction, requester: Record, given: int | None) -> int | None:
    """A ticket is in one of its requester's organizations: the one given, or else the default one."""
    own = [member["organization_id"] for member in tx.find(ORGANIZATION_MEMBERSHIPS, "user", requester["id"])]
    if given is not None and given not in own:
        raise invalid("organization", "Organization: the requester is not in it", field=("organization_id",))
    return given or requester["organization_id"]


def _needed(field: Record) -> bool:
    return bool(field["required"] and field["active"])


def _require_solvable(tx: Transaction, ticket: Record) -> None:
    values = custom_fields.values_of(ticket)
    lacking = [field for field in custom_fields.definitions(tx) if _needed(field) and not values[field["id"]]]
    if ticket["assignee_id"] is None:
        lacking.insert(0, {"id": ASSIGNEE_FIELD_ID, "title": "Assignee", "type": "assignee"})
    entries = [
        {"description": f"{field['title']}: is required when solving a ticket", "error": None}
        | {"ticket_field_id": field["id"], "ticket_field_type": f"Field{field['type'].capitalize()}"}
        for field in lacking
    ]
    if entries:
        raise invalid_record("base", entries, field=("status",))
