"""The one account that a world has."""

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import ACCOUNTS
from greenroom_stripe.objects import now, nulls
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import Params

NAME = "Sandbox"
COUNTRY = "US"


@routes.get("/v1/account")
def retrieve(tx: Transaction, params: Params) -> Record:
    return next(tx.scan(ACCOUNTS))


@routes.get("/v1/accounts/{id}")
def retrieve_by_id(tx: Transaction, params: Params, id: str) -> Record:
    account = tx.get(ACCOUNTS, id)
    if account is None:
        raise Unsupported("a connected account")
    return account


def open_account(tx: Transaction) -> None:
    account = {
        "id": f"acct_{tx.token('acct', 16)}",
        "object": "account",
        "business_profile": {"name": NAME} | nulls("mcc support_address support_email support_phone support_url url"),
        "business_type": "company",
        "capabilities": {"card_payments": "active"},
        "charges_enabled": True,
        "controller": {"type": "account"},
        "country": COUNTRY,
        "created": now(tx),
        "default_currency": "usd",
        "details_submitted": True,
        "email": None,
        "metadata": {},
        "payouts_enabled": True,
        "settings": {
            "branding": nulls("icon logo primary_color secondary_color"),
            "card_payments": {"statement_descriptor_prefix": None},
            "dashboard": {"display_name": NAME, "timezone": "Etc/UTC"},
            "payments": {"statement_descriptor": NAME.upper()},
        },
        "type": "standard",
    }
    tx.create(ACCOUNTS, account)
