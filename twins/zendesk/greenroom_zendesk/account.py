"""The one Zendesk account that a world holds: its fixed names, its settings and its ids."""

import re

from greenroom_core.clock import to_iso
from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk.kinds import ACCOUNT

ACCOUNT_ID = 18000001
ACCOUNT_NAME = "Greenroom"
DOMAIN = "greenroom.zendesk.com"
SUPPORT_ADDRESS = f"support@{DOMAIN}"
ADMIN_EMAIL = "admin@greenroom.example"

ADMIN_ID = 20000000000001
GROUP_ID = 20000000000002
BRAND_ID = 20000000000003
FORM_ID = 20000000000004
FIRST_FIELD_ID = 20000000000101
FIRST_STATUS_ID = 20000000000201
FIRST_RULE_ID = 20000000000301
CATEGORY_ID = 20000000000401
SYSTEM_USER_ID = -1

_IDS_START = 30000000000000
_IDS_STEP = 128


def is_support_address(address: str) -> bool:
    """Whether it is the support address, plain or with a `+` part."""
    return re.sub(r"\+[^@]*@", "@", address.strip().lower(), count=1) == SUPPORT_ADDRESS


def settings(tx: Transaction) -> Record:
    return tx.get(ACCOUNT, ACCOUNT_ID) or {"id": ACCOUNT_ID, "assign_tickets_upon_solve": True, "last_ticket": 0}


def new_id(tx: Transaction, kind: Kind | None = None) -> int:
    """A 14-digit id, larger than all before it, that a seed has not given to a record of `kind`."""
    while True:
        id = _IDS_START + _IDS_STEP * tx.count("id")
        if kind is None or not tx.ever(kind, id):
            return id


def new_ticket_id(tx: Transaction, given: int | None) -> int:
    """Tickets count up from 1, or from the largest id that a seed gave."""
    account = settings(tx)
    id: int = account["last_ticket"] + 1 if given is None else given
    tx.put(ACCOUNT, account | {"last_ticket": max(id, account["last_ticket"])})
    return id


def stamps(tx: Transaction) -> Record:
    """The times of a new record."""
    return dict.fromkeys(("created_at", "updated_at"), to_iso(tx.now))


def save(tx: Transaction, kind: Kind, record: Record) -> Record:
    """Store a record's next version. `updated_at` moves only if something else did."""
    return record if record == tx.get(kind, record["id"]) else tx.put(kind, record | {"updated_at": to_iso(tx.now)})
