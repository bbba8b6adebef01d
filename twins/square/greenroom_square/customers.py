"""Customer profiles. Square lets any number of them share an e-mail address."""

import re
from datetime import date

from pydantic import Field

from greenroom_core.clock import to_iso
from greenroom_core.ids import UPPER
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square import cards
from greenroom_square.gift_cards import unlink
from greenroom_square.kinds import CARDS, CUSTOMERS, GIFT_CARDS, present, timestamp
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.params import Address, Lacking, Params

_IDENTIFYING = ("given_name", "family_name", "company_name", "email_address", "phone_number")

routes = Routes()


class Profile(Params):
    given_name: str | None = Field(None, max_length=300)
    family_name: str | None = Field(None, max_length=300)
    company_name: str | None = Field(None, max_length=500)
    nickname: str | None = Field(None, max_length=100)
    email_address: str | None = Field(None, max_length=254)
    address: Address | None = None
    phone_number: str | None = None
    reference_id: str | None = Field(None, max_length=100)
    note: str | None = None
    birthday: str | None = None
    tax_ids: Lacking = None


class Versioned(Params):
    version: Whole | None = Field(None, ge=-1, le=2**63 - 1)


class ProfileUpdate(Profile, Versioned):
    pass


@routes("POST /v2/customers", Profile, key=Key(required=False))
def create(tx: Transaction, params: Profile) -> Record:
    return {"customer": create_customer(tx, params)}


@routes("GET /v2/customers/{customer_id}")
def retrieve(tx: Transaction, id: str) -> Record:
    return {"customer": require(tx, CUSTOMERS, id)}


@routes("PUT /v2/customers/{customer_id}", ProfileUpdate)
def update(tx: Transaction, id: str, params: ProfileUpdate) -> Record:
    customer = _at_version(tx, id, params)
    return {"customer": revise(tx, customer, _edited(customer, params))}


@routes("DELETE /v2/customers/{customer_id}", Versioned)
def delete(tx: Transaction, id: str, params: Versioned) -> Record:
    _at_version(tx, id, params)
    tx.delete(CUSTOMERS, id)
    for card in tx.find(GIFT_CARDS, "customer", id):
        unlink(tx, card, id)
    for card in tx.find(CARDS, "customer", id):
        cards.disable(tx, card["id"])
    return {}


def create_customer(tx: Transaction, profile: Profile, id: str | None = None) -> Record:
    blank = {
        "id": id or tx.token("customer", 26, UPPER),
        "created_at": timestamp(tx.now),
        "updated_at": to_iso(tx.now),
        "preferences": {"email_unsubscribed": False},
        "creation_source": "THIRD_PARTY",
        "version": 0,
    }
    return tx.create(CUSTOMERS, _edited(blank, profile))


def revise(tx: Transaction, customer: Record, edited: Record) -> Record:
    """Store a customer's next version, if it differs."""
    if edited == customer:
        return customer
    return tx.put(CUSTOMERS, edited | {"updated_at": to_iso(tx.now), "version": customer["version"] + 1})


def _at_version(tx: Transaction, id: str, params: Versioned) -> Record:
    customer = require(tx, CUSTOMERS, id)
    if params.version not in (None, -1, customer["version"]):
        detail = f"Version {params.version} is stale: the customer is at version {customer['version']}."
        raise SquareError("CONFLICT", detail, "version")
    return customer


def _edited(customer: Record, profile: Profile) -> Record:
    """Only what was sent changes, within the address too, and null or an empty text clears."""
    sent = profile.model_dump(include=set(Profile.model_fields), exclude_unset=True)
    if profile.address is not None:
        names_ignored = {"first_name": None, "last_name": None}
        sent["address"] = present(customer.get("address", {}) | sent["address"] | names_ignored)
    if profile.birthday:
        sent["birthday"] = _birthday(profile.birthday)
    if profile.email_address and not re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", profile.email_address):
        raise SquareError("INVALID_EMAIL_ADDRESS", "Expected a valid email address.", "email_address")
    if profile.phone_number and not re.fullmatch(r"\+?[0-9]{9,16}", re.sub(r"[ ().-]", "", profile.phone_number)):
        raise SquareError("INVALID_PHONE_NUMBER", "Expected a phone number of 9 to 16 digits.", "phone_number")
    edited = present(customer | sent)
    if edited.keys().isdisjoint(_IDENTIFYING):
        raise SquareError("BAD_REQUEST", f"At least one of {', '.join(_IDENTIFYING)} is required for a customer.")
    return edited


def _birthday(text: str) -> str:
    """`YYYY-MM-DD`, where the year 0000 stands for none."""
    if found := re.fullmatch(r"(?:([0-9]{4})-)?([0-9]{2})-([0-9]{2})(?:T.*)?", text):
        year, month, day = (int(part or 0) for part in found.groups())
        try:
            return f"{year:04}-{date(year or 2000, month, day):%m-%d}"  # 2000 has a 29 February
        except ValueError:
            pass
    raise SquareError("INVALID_VALUE", "Expected a birthday as YYYY-MM-DD or MM-DD.", "birthday")
