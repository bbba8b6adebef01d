"""Users: end users, agents and admins."""

from typing import Any, Literal

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk import webhooks
from greenroom_zendesk.account import GROUP_ID, new_id, save, stamps
from greenroom_zendesk.kinds import GROUPS, ORGANIZATIONS, USERS, is_agent
from greenroom_zendesk.memberships import IN_GROUPS, IN_ORGANIZATIONS
from greenroom_zendesk.values import OptionalId, OptionalText, Params, Tags, is_address
from greenroom_zendesk.wire.errors import invalid, referred, require

_NULLABLE = ("external_id", "phone", "alias", "details", "notes", "signature", "default_group_id")
_NEVER_NULL = ("name", "role", "verified", "suspended", "tags", "locale", "time_zone")
_BLANK: Record = dict.fromkeys(
    (*_NULLABLE, "email", "photo", "organization_id", "shared_phone_number", "last_login_at", "custom_role_id")
) | {
    "name": "",
    "role": "end-user",
    "time_zone": "UTC",
    "iana_time_zone": "Etc/UTC",
    "locale_id": 1,
    "locale": "en-US",
    "tags": [],
    "user_fields": {},
    "active": True,
    "verified": False,
    "suspended": False,
    "shared": False,
    "shared_agent": False,
    "moderator": False,
    "only_private_comments": False,
    "two_factor_auth_enabled": False,
}


class UserParams(Params):
    name: str | None = None
    email: OptionalText = None
    role: Literal["end-user", "agent", "admin"] | None = None
    external_id: OptionalText = None
    phone: str | None = None
    alias: str | None = None
    details: str | None = None
    notes: str | None = None
    signature: str | None = None
    locale: str | None = None
    time_zone: str | None = None
    verified: bool | None = None
    suspended: bool | None = None
    default_group_id: OptionalId = None
    organization_id: OptionalId = None
    tags: Tags | None = None
    user_fields: dict[str, Any] | None = None
    skip_verify_email: bool | None = None


def find_user(tx: Transaction, index: Literal["email", "external_id"], value: str | None) -> Record | None:
    return next(iter(tx.find(USERS, index, value.strip().casefold())), None) if value else None


def user_at(tx: Transaction, email: str, name: str | None = None) -> Record:
    """The user with this address. An unknown one becomes an end user."""
    name = (name or "").strip() or email.partition("@")[0].title() or email
    return find_user(tx, "email", email) or create_user(tx, UserParams(name=name, email=email))


def create_user(tx: Transaction, params: UserParams, id: int | None = None) -> Record:
    user = tx.create(USERS, _revised(tx, {"id": id or new_id(tx, USERS), **_BLANK, **stamps(tx)}, params))
    for organization in tx.find(ORGANIZATIONS, "domain", (user["email"] or "").partition("@")[2]):
        IN_ORGANIZATIONS.join(tx, user["id"], organization["id"])
    user = _enrolled(tx, user, params.organization_id)
    webhooks.send_subscribed(tx, USERS, "created", user)
    return user


def update_user(tx: Transaction, before: Record, params: UserParams) -> Record:
    user = save(tx, USERS, _revised(tx, before, params))
    if params.sent("organization_id") and params.organization_id != before["organization_id"]:
        IN_ORGANIZATIONS.dissolve(tx, "user", user["id"])  # the one that is named replaces all
    return _enrolled(tx, user, params.organization_id)


def _enrolled(tx: Transaction, user: Record, organization_id: int | None) -> Record:
    """The user, with the memberships that its record calls for."""
    if user["default_group_id"]:
        IN_GROUPS.settle(tx, user, user["default_group_id"])
    else:
        IN_GROUPS.dissolve(tx, "user", user["id"])
    if organization_id:
        IN_ORGANIZATIONS.settle(tx, user, organization_id)
    return require(tx, USERS, user["id"])


def _revised(tx: Transaction, before: Record, params: UserParams) -> Record:
    user = before | params.given(*_NEVER_NULL) | params.sent(*_NULLABLE)
    user["user_fields"] = before["user_fields"] | (params.user_fields or {})
    user["email"] = _email(before, params.email)
    if not user["name"].strip():
        raise invalid("name", "Name: is too short (minimum one character)", "ValueTooShort", field=("name",))
    for name, label in (("email", "Email"), ("external_id", "External")):
        if user[name] and any(other["id"] != user["id"] for other in tx.find(USERS, name, user[name].casefold())):
            taken = f"{label}: {user[name]} is already being used by another user"
            raise invalid(name, taken, "DuplicateValue", field=(name,))
    if params.default_group_id:
        referred(tx, GROUPS, params.default_group_id, "group", ("default_group_id",))
    agent, admin = is_agent(user), user["role"] == "admin"
    return user | {
        "default_group_id": (user["default_group_id"] or GROUP_ID) if agent else None,
        "role_type": 4 if admin else None,
        "restricted_agent": not agent,
        "ticket_restriction": None if agent else "requested",
        "report_csv": admin,
    }


def _email(user: Record, given: str | None) -> str | None:
    current: str | None = user["email"]
    if given is None:
        return current
    email = given.strip().lower()
    if not is_address(email):
        raise invalid("email", f"Email: {given} is not properly formatted", field=("email",))
    if current not in (None, email):
        raise Unsupported("a second e-mail address for a user")
    return email
