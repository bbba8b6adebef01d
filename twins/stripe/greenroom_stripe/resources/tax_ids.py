"""A customer's tax ids, which invoices print. They change no amount."""

from typing import Annotated

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import CUSTOMERS, TAX_IDS
from greenroom_stripe.objects import at_path, deleted, embedded, head, nulls, under_customer
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.expand import includes
from greenroom_stripe.wire.paging import Page, Paged, page
from greenroom_stripe.wire.params import Params, Text

_IDS = "/v1/customers/{id}/tax_ids"


class CreateTaxId(Params):
    type: Annotated[str, Field(pattern=r"^[a-z]{2}_[a-z_]{2,10}$")]
    value: Text


@routes.get(_IDS, Paged)
def list_(tx: Transaction, params: Paged, id: str) -> Page:
    return page(tx, TAX_IDS, params, _IDS.format(id=id), customer=at_path(tx, CUSTOMERS, id, "customer")["id"])


@routes.get(_IDS + "/{tax_id}")
def retrieve(tx: Transaction, params: Params, customer: str, id: str) -> Record:
    return under_customer(tx, TAX_IDS, customer, id)


@routes.post(_IDS, CreateTaxId)
def create(tx: Transaction, params: CreateTaxId, customer: str) -> Record:
    at_path(tx, CUSTOMERS, customer, "customer")
    country = params.value[:2] if params.type == "eu_vat" else params.type[:2]
    tax_id = (
        head(tx, "tax_id", "txi")
        | params.model_dump()
        | {
            "country": country.upper(),
            "customer": customer,
            "customer_account": None,
            "owner": {"customer": customer, "type": "customer"},
            "verification": nulls("verified_address verified_name") | {"status": "unavailable"},
        }
    )
    return emit(tx, "customer.tax_id.created", tx.create(TAX_IDS, tax_id))


@routes.delete(_IDS + "/{tax_id}")
def delete(tx: Transaction, params: Params, customer: str, id: str) -> Record:
    emit(tx, "customer.tax_id.deleted", under_customer(tx, TAX_IDS, customer, id))
    tx.delete(TAX_IDS, id)
    return deleted(TAX_IDS, id)


@includes("customer", "tax_ids")
def _tax_ids(tx: Transaction, customer: Record) -> Record:
    return embedded(tx.find(TAX_IDS, "customer", customer["id"])[::-1], _IDS.format(id=customer["id"]))
