"""What a ticket is created or updated with."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

from greenroom_zendesk.values import Id, Moment, OptionalId, OptionalText, Params, Tags, blank_as_none

Status = Literal["new", "open", "pending", "hold", "solved", "closed"]
Priority = Literal["low", "normal", "high", "urgent"]
Type = Literal["question", "incident", "problem", "task"]

STATUSES: tuple[str, ...] = get_args(Status)
PRIORITIES: tuple[str, ...] = get_args(Priority)
TYPES: tuple[str, ...] = get_args(Type)


class CommentParams(Params):
    body: str | None = None
    value: str | None = None  # the old name of `body`
    html_body: str | None = None
    public: bool | None = None
    author_id: OptionalId = None
    uploads: Annotated[
        list[str] | None, BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
    ] = None


class Person(Params):
    id: OptionalId = None
    email: OptionalText = None
    name: str | None = None


class FieldValue(Params):
    id: Id
    value: Any = None


def _person(value: object) -> object:
    """A person may be given by a bare id or address."""
    if isinstance(value, int) or (isinstance(value, str) and value.isdigit()):
        return {"id": value}
    return {"email": value} if value and isinstance(value, str) else blank_as_none(value)


class Copy(Params):
    """One change to a ticket's CCs or followers."""

    user_id: OptionalId = None
    user_email: OptionalText = None
    user_name: str | None = None
    action: Literal["put", "delete"] = "put"


Named = Annotated[Person, BeforeValidator(_person)]


class TicketParams(Params):
    """What both a create and an update take. The rules check the choices, since a wrong one is a 422, not a 400."""

    subject: str | None = None
    raw_subject: str | None = None
    description: str | None = None
    comment: Annotated[CommentParams | None, BeforeValidator(lambda c: {"body": c} if isinstance(c, str) else c)] = None
    status: OptionalText = None
    priority: OptionalText = None
    type: OptionalText = None
    requester: Annotated[Person | None, BeforeValidator(_person)] = None
    requester_id: OptionalId = None
    submitter: Annotated[Person | None, BeforeValidator(_person)] = None
    submitter_id: OptionalId = None
    assignee_id: OptionalId = None
    assignee_email: OptionalText = None
    group_id: OptionalId = None
    organization_id: OptionalId = None
    email_ccs: list[Copy] | None = None
    followers: list[Copy] | None = None
    email_cc_ids: list[Id] | None = None
    follower_ids: list[Id] | None = None
    collaborator_ids: list[Id] | None = None
    collaborators: list[Named] | None = None
    additional_collaborators: list[Named] | None = None
    external_id: OptionalText = None
    recipient: OptionalText = None
    due_at: Moment | None = None
    tags: Tags | None = None
    custom_fields: list[FieldValue] | None = None
    fields: list[FieldValue] | None = None
    metadata: dict[str, Any] | None = None


class TicketCreate(TicketParams):
    via_followup_source_id: OptionalId = None


class TicketUpdate(TicketParams):
    safe_update: bool | None = None
    updated_stamp: Moment | None = None
