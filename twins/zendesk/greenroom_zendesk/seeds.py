"""What every account starts with, and what a seed may add."""

from typing import Annotated

from pydantic import Field

from greenroom_core.transaction import Transaction
from greenroom_core.twin import Collection
from greenroom_zendesk.account import ADMIN_EMAIL, ADMIN_ID, GROUP_ID, settings
from greenroom_zendesk.groups import GroupParams, create_group
from greenroom_zendesk.kinds import ACCOUNT, TICKET_FIELDS, TICKETS, USERS
from greenroom_zendesk.macros import create_macro
from greenroom_zendesk.membership_routes import GroupMember, OrganizationMember, create_membership
from greenroom_zendesk.organizations import OrganizationParams, create_organization
from greenroom_zendesk.rules import RuleParams
from greenroom_zendesk.ticket_fields import FieldParams, create_field, create_system_fields
from greenroom_zendesk.ticket_params import CommentParams, TicketCreate, TicketUpdate
from greenroom_zendesk.ticket_rules import person
from greenroom_zendesk.ticket_writes import create_ticket, update_ticket
from greenroom_zendesk.triggers import TriggerParams, create_trigger
from greenroom_zendesk.users import UserParams, create_user
from greenroom_zendesk.values import Id, Params
from greenroom_zendesk.webhook_settings import WebhookParams, create_webhook
from greenroom_zendesk.wire.errors import blank, referred, require


class SettingsSeed(Params):
    assign_tickets_upon_solve: bool


class GroupSeed(GroupParams):
    id: Id | None = None


class UserSeed(UserParams):
    id: Id | None = None


class FieldSeed(FieldParams):
    id: Id | None = None


class TicketSeed(TicketCreate):
    id: Id | None = None


class CommentSeed(CommentParams):
    ticket_id: Id


class MacroSeed(RuleParams):
    id: Id | None = None


class TriggerSeed(TriggerParams):
    id: Id | None = None


class WebhookSeed(WebhookParams):
    id: Annotated[str, Field(pattern=r"^[0-9A-Za-z_-]{1,64}$")] | None = None


def found(tx: Transaction) -> None:
    create_group(tx, GroupParams(name="Support"), GROUP_ID)
    create_user(tx, UserParams(name="Greenroom Admin", email=ADMIN_EMAIL, role="admin", verified=True), ADMIN_ID)
    create_system_fields(tx)


def _ticket(tx: Transaction, item: TicketSeed) -> None:
    # The API drops a value for an unknown field. In a seed that is a slip, and is reported.
    for number, entry in enumerate(item.custom_fields or ()):
        referred(tx, TICKET_FIELDS, entry.id, "field", ("custom_fields", number, "id"))
    requester = person(tx, "requester", item.requester_id, item.requester)
    if requester and item.submitter is None and item.submitter_id is None:
        item = item.model_copy(update={"submitter_id": requester["id"]})
    create_ticket(tx, item, require(tx, USERS, ADMIN_ID), id=item.id)


def _comment(tx: Transaction, item: CommentSeed) -> None:
    ticket = referred(tx, TICKETS, item.ticket_id, "ticket", ("ticket_id",))
    if not (item.body or item.value or item.html_body or "").strip():
        raise blank("body")
    update_ticket(tx, ticket, TicketUpdate(comment=item), require(tx, USERS, ADMIN_ID))


COLLECTIONS = {
    "settings": Collection(SettingsSeed, lambda tx, item: tx.put(ACCOUNT, settings(tx) | item.model_dump())),
    "groups": Collection(GroupSeed, lambda tx, item: create_group(tx, item, item.id)),
    "organizations": Collection(OrganizationParams, lambda tx, item: create_organization(tx, item, item.id)),
    "users": Collection(UserSeed, lambda tx, item: create_user(tx, item, item.id)),
    "group_memberships": Collection(GroupMember, create_membership),
    "organization_memberships": Collection(OrganizationMember, create_membership),
    "ticket_fields": Collection(FieldSeed, lambda tx, item: create_field(tx, item, item.id)),
    "tickets": Collection(TicketSeed, _ticket),
    "comments": Collection(CommentSeed, _comment),
    "macros": Collection(MacroSeed, lambda tx, item: create_macro(tx, item, item.id)),
    "webhooks": Collection(WebhookSeed, lambda tx, item: create_webhook(tx, item, ADMIN_ID, item.id)),
    "triggers": Collection(TriggerSeed, lambda tx, item: create_trigger(tx, item, item.id)),
}
