"""Who calls: `{email}/token` with the API token over Basic, or the admin with a Bearer token."""

from greenroom_core.authorization import basic_login, bearer_token
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request
from greenroom_zendesk.account import ADMIN_EMAIL
from greenroom_zendesk.kinds import USERS
from greenroom_zendesk.wire.errors import unauthenticated


def is_bearer(request: Request) -> bool:
    return request.headers.get("authorization", "").lower().startswith("bearer")


def login(request: Request) -> tuple[str, str]:
    """The user name and the token that a request presents. Both are empty where it presents none."""
    return (f"{ADMIN_EMAIL}/token", token) if (token := bearer_token(request)) else basic_login(request)


def caller(request: Request, tx: Transaction) -> Record:
    """The user behind a request whose token the relay has accepted."""
    email, _, suffix = login(request)[0].rpartition("/")
    users = tx.find(USERS, "email", email.casefold()) if suffix == "token" else []
    if not users or users[0]["suspended"]:
        raise unauthenticated(bearer=is_bearer(request))
    return users[0]
