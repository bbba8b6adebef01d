"""The seller: one merchant, its currency and its locations."""

from typing import Any, Literal

from pydantic import Field

from greenroom_core.clock import to_iso
from greenroom_core.ids import UPPER
from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square.kinds import LOCATIONS, MERCHANTS, present, timestamp
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.params import Address, Lacking, Money, Params, Zone, parse
from greenroom_square.wire.sparse import merged

DEFAULT_NAME = "Default Test Account"

routes = Routes()


class NewLocation(Params):
    name: str = Field(min_length=1, max_length=255)
    address: Address | None = None
    timezone: Zone = "UTC"
    status: Literal["ACTIVE", "INACTIVE"] = "ACTIVE"
    type: Literal["PHYSICAL", "MOBILE"] = "PHYSICAL"
    language_code: str = Field("en-US", min_length=2, max_length=5)
    business_name: str | None = Field(None, max_length=255)
    business_email: str | None = Field(None, max_length=255)
    phone_number: str | None = Field(None, max_length=17)
    website_url: str | None = Field(None, max_length=255)
    description: str | None = Field(None, max_length=1024)
    twitter_username: str | None = Field(None, min_length=1, max_length=15)
    instagram_username: str | None = Field(None, min_length=1, max_length=30)
    facebook_url: str | None = Field(None, max_length=255)
    mcc: str | None = Field(None, pattern="^[0-9]{4}$")
    business_hours: Lacking = None
    custom_receipt_text: Lacking = None
    return_policy: Lacking = None
    coordinates: Lacking = None


class LocationBody(Params):
    location: NewLocation


class LocationUpdate(Params):
    location: dict[str, Any]


@routes("POST /v2/locations", LocationBody)
def create(tx: Transaction, params: LocationBody) -> Record:
    return {"location": create_location(tx, params.location)}


@routes("PUT /v2/locations/{location_id}", LocationUpdate)
def update(tx: Transaction, id: str, params: LocationUpdate) -> Record:
    old = require(tx, LOCATIONS, id)
    sent = parse(LocationBody, {"location": merged(old, params.location)}, route="PUT /v2/locations/{location_id}")
    _check_name(tx, sent.location.name, id)
    kept = without(old, *NewLocation.model_fields)
    return {"location": tx.put(LOCATIONS, present(kept | sent.location.given()))}


@routes("GET /v2/locations")
def list_locations(tx: Transaction) -> Record:
    return {"locations": sorted(tx.scan(LOCATIONS), key=lambda location: location["name"].casefold())}


@routes("GET /v2/locations/{location_id}")
def retrieve_location(tx: Transaction, id: str) -> Record:
    return {"location": require(tx, LOCATIONS, merchant(tx)["main_location_id"] if id == "main" else id)}


@routes("GET /v2/merchants")
def list_merchants(tx: Transaction) -> Record:
    return {"merchant": [merchant(tx)]}


@routes("GET /v2/merchants/{merchant_id}")
def retrieve_merchant(tx: Transaction, id: str) -> Record:
    return {"merchant": merchant(tx) if id == "me" else require(tx, MERCHANTS, id)}


def merchant(tx: Transaction) -> Record:
    return next(tx.scan(MERCHANTS))


def open_account(tx: Transaction) -> None:
    """A seller in the United States with one location, as a new sandbox has."""
    location_id = "L" + tx.token("default_location", 12, UPPER)
    seller = {"id": "ML" + tx.token("merchant", 11, UPPER), "business_name": DEFAULT_NAME, "status": "ACTIVE"}
    home = {"country": "US", "language_code": "en-US", "currency": "USD", "main_location_id": location_id}
    tx.create(MERCHANTS, seller | home | {"created_at": timestamp(tx.now)})
    location = {"id": location_id, "name": DEFAULT_NAME, "timezone": "UTC", "status": "ACTIVE", "type": "PHYSICAL"}
    _store(tx, location | {"language_code": "en-US"})


def create_location(tx: Transaction, params: NewLocation, id: str | None = None) -> Record:
    _check_name(tx, params.name, None)
    return _store(tx, {"id": id or "L" + tx.token("location", 12, UPPER)} | params.given(*NewLocation.model_fields))


def _check_name(tx: Transaction, name: str, id: str | None) -> None:
    if any(other["name"] == name and other["id"] != id for other in tx.scan(LOCATIONS)):
        raise SquareError("BAD_REQUEST", "The seller has a location with this name.", "location", "name")


def _store(tx: Transaction, location: Record) -> Record:
    seller = merchant(tx)
    inherited = {"merchant_id": seller["id"], "country": seller["country"], "currency": seller["currency"]}
    opened = {"capabilities": ["CREDIT_CARD_PROCESSING"], "created_at": to_iso(tx.now)}
    return tx.create(LOCATIONS, location | inherited | opened)


def active_location(tx: Transaction, id: str | None, *field: str) -> Record:
    """The location at which to do business: the one named, or else the main one."""
    location = require(tx, LOCATIONS, id or merchant(tx)["main_location_id"], *field)
    if location["status"] != "ACTIVE":
        raise SquareError("INVALID_LOCATION", f"Location `{location['id']}` is not active.", *field)
    return location


def amount_of(tx: Transaction, sent: Money, *field: str) -> int:
    """The amount, provided that it is in the seller's currency."""
    currency = merchant(tx)["currency"]
    if sent.currency != currency:
        detail = f"This business can only process money in {currency} but the amount was in {sent.currency}."
        raise SquareError("CURRENCY_MISMATCH", detail, *field, "currency")
    return sent.amount


def money(tx: Transaction, amount: int) -> Record:
    return {"amount": amount, "currency": merchant(tx)["currency"]}
