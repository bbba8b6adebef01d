"""The routes of invoices. A new one is a DRAFT, and nothing happens until it is published."""

from typing import Any, Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square import invoice_billing, orders
from greenroom_square.invoice_drafts import create_invoice, drafted
from greenroom_square.invoice_params import NewInvoice
from greenroom_square.kinds import INVOICES, LOCATIONS, ORDERS, present
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.paging import Paged, page
from greenroom_square.wire.params import Id, Params, SortOrder, Version, parse
from greenroom_square.wire.sparse import check_version, merged

routes = Routes()


class Versioned(Params):
    version: Version | None = None


class InvoiceUpdate(Params):
    invoice: dict[str, Any]
    fields_to_clear: list[str] = Field(default_factory=list, max_length=100)


class InvoicePage(Paged):
    limit: Whole = Field(100, ge=1, le=200)


class ListInvoices(InvoicePage):
    location_id: Id


class Filter(Params):
    location_ids: list[Id] = Field(min_length=1, max_length=1)
    customer_ids: list[Id] = Field(default_factory=list, max_length=1)


class Sort(Params):
    field: Literal["INVOICE_SORT_DATE"] = "INVOICE_SORT_DATE"
    order: SortOrder = "DESC"


class Query(Params):
    filter: Filter
    sort: Sort = Field(default_factory=Sort)


class SearchInvoices(InvoicePage):
    query: Query


@routes("POST /v2/invoices", NewInvoice, key=Key(128, required=False))
def create(tx: Transaction, params: NewInvoice) -> Record:
    return {"invoice": create_invoice(tx, params.invoice)}


@routes("GET /v2/invoices/{invoice_id}")
def retrieve(tx: Transaction, id: str) -> Record:
    return {"invoice": require(tx, INVOICES, id)}


@routes("GET /v2/invoices", ListInvoices)
def list_invoices(tx: Transaction, params: ListInvoices) -> Record:
    return _find(tx, params, Query(filter=Filter(location_ids=[params.location_id])))


@routes("POST /v2/invoices/search", SearchInvoices)
def search(tx: Transaction, params: SearchInvoices) -> Record:
    return _find(tx, params, params.query)


@routes("PUT /v2/invoices/{invoice_id}", InvoiceUpdate, key=Key(128, required=False))
def update(tx: Transaction, id: str, params: InvoiceUpdate) -> Record:
    invoice = require(tx, INVOICES, id)
    check_version(invoice, params.invoice.get("version"), "invoice", "version")
    if invoice["status"] not in ("DRAFT", "SCHEDULED", *invoice_billing.PAYABLE):
        raise SquareError("BAD_REQUEST", f"The invoice is {invoice['status']} and cannot be updated.")
    asked = merged(invoice, params.invoice, params.fields_to_clear)
    fixed = ["order_id", "location_id"]
    fixed += ["primary_recipient"] if invoice["status"] != "DRAFT" else []
    fixed += ["payment_requests"] if invoice["status"] == "PARTIALLY_PAID" else []
    for name in fixed:
        if asked.get(name) != invoice[name]:
            raise SquareError("BAD_REQUEST", f"The {name} of this invoice cannot change.", "invoice", name)
    sent = parse(NewInvoice, {"invoice": asked}, route="PUT /v2/invoices/{invoice_id}").invoice
    edited = drafted(tx, sent, id, invoice["location_id"]) | {name: invoice[name] for name in fixed}
    if invoice["status"] == "DRAFT":
        return {"invoice": invoice_billing.revise(tx, invoice, **edited)}
    invoice_billing.check_deliverable(present(edited))
    return {"invoice": invoice_billing.proceed(tx, invoice_billing.revise(tx, invoice, **edited))}


@routes("DELETE /v2/invoices/{invoice_id}", Versioned)
def delete(tx: Transaction, id: str, params: Versioned) -> Record:
    invoice = require(tx, INVOICES, id)
    if params.version is not None:
        check_version(invoice, params.version, "version")
    if invoice["status"] != "DRAFT":
        raise SquareError("BAD_REQUEST", "Can only delete a draft invoice.")
    tx.delete(INVOICES, id)
    orders.revise(tx, require(tx, ORDERS, invoice["order_id"]), state="CANCELED")
    return {}


@routes("POST /v2/invoices/{invoice_id}/publish", Versioned, key=Key(128, required=False))
def publish(tx: Transaction, id: str, params: Versioned) -> Record:
    return {"invoice": invoice_billing.publish(tx, _at_version(tx, id, params))}


@routes("POST /v2/invoices/{invoice_id}/cancel", Versioned)
def cancel(tx: Transaction, id: str, params: Versioned) -> Record:
    return {"invoice": invoice_billing.cancel(tx, _at_version(tx, id, params))}


def _at_version(tx: Transaction, id: str, params: Versioned) -> Record:
    invoice = require(tx, INVOICES, id)
    check_version(invoice, params.version, "version")
    return invoice


def _find(tx: Transaction, params: InvoicePage, query: Query) -> Record:
    location, customers = require(tx, LOCATIONS, query.filter.location_ids[0]), query.filter.customer_ids

    def wanted(invoice: Record) -> bool:
        customer_id = invoice.get("primary_recipient", {}).get("customer_id")
        return invoice["location_id"] == location["id"] and (not customers or customer_id in customers)

    among = tx.find(INVOICES, "customer", customers[0]) if customers else None
    return page(tx, INVOICES, params, wanted, most=200, descending=query.sort.order == "DESC", among=among)
