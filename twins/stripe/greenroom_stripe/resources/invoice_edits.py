"""Making, changing and deleting an invoice by hand."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.errors import BadRequest, StripeError, missing_param, only_one
from greenroom_stripe.kinds import CUSTOMERS, INVOICE_ITEMS, INVOICES, SUBSCRIPTIONS
from greenroom_stripe.objects import at_path, deleted, merged_metadata, now, nulls, owned, require, require_future
from greenroom_stripe.periods import DAY, current_period
from greenroom_stripe.resources import (
    balances,
    discounts,
    drafts,
    invoice_items,
    invoice_lines,
    invoices,
    payment_methods,
)
from greenroom_stripe.resources.invoices import CollectionMethod
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import (
    Bool,
    Clearable,
    Currency,
    Days,
    Listed,
    Metadata,
    Moment,
    NoTax,
    Params,
    Text,
    WithMetadata,
)

_PLAIN = (
    "auto_advance collection_method custom_fields default_payment_method description effective_at footer "
    "number statement_descriptor"
)
_AFTER_FINALIZING = {"auto_advance", "custom_fields", "default_payment_method", "description", "footer", "metadata"}


class CustomField(Params):
    name: Annotated[str, Field(max_length=40)]
    value: Annotated[str, Field(max_length=140)]


class UpdateInvoice(WithMetadata, discounts.Discounted):
    auto_advance: Bool = False
    automatic_tax: NoTax | None = None
    collection_method: CollectionMethod = "charge_automatically"
    custom_fields: Clearable[Annotated[list[CustomField], Field(max_length=4), Listed]] = None
    days_until_due: Days | None = None
    default_payment_method: Clearable[str] = None
    description: Clearable[Text] = None
    due_date: Moment | None = None
    effective_at: Clearable[Moment] = None
    footer: Clearable[Text] = None
    number: Clearable[Annotated[str, Field(max_length=26)]] = None
    statement_descriptor: Annotated[str, Field(max_length=22)] | None = None


class CreateInvoice(UpdateInvoice):
    customer: str | None = None
    currency: Currency | None = None
    pending_invoice_items_behavior: Literal["exclude", "include"] = "exclude"
    subscription: str | None = None


class ChangedLine(invoice_items.Line):
    id: str


class RemovedLine(Params):
    id: str
    behavior: Literal["delete", "unassign"]


class _Lines(Params):
    invoice_metadata: Clearable[Metadata] = Field(default_factory=dict)


class AddLines(_Lines):
    lines: Annotated[list[invoice_items.Line], Field(max_length=drafts.MAX_LINES), Listed]


class UpdateLines(_Lines):
    lines: Annotated[list[ChangedLine], Field(max_length=drafts.MAX_LINES), Listed]


class RemoveLines(_Lines):
    lines: Annotated[list[RemovedLine], Field(max_length=drafts.MAX_LINES), Listed]


@routes.post("/v1/invoices", CreateInvoice)
def create(tx: Transaction, params: CreateInvoice, id: str | None = None) -> Record:
    subscription = require(tx, SUBSCRIPTIONS, params.subscription) if params.subscription else {}
    if not params.customer and not subscription:
        raise missing_param("customer")
    customer = require(tx, CUSTOMERS, params.customer or subscription["customer"])
    invoice = drafts.blank(tx, customer, params.currency or customer["currency"] or "usd", id)
    balances.require_currency(customer, invoice["currency"])
    if subscription:
        owned(tx, SUBSCRIPTIONS, subscription["id"], customer["id"])
        invoice |= {"parent": drafts.parent(subscription), "period_start": current_period(subscription)[0]}
    invoice["rendering"] = nulls("amount_tax_display template template_version") | {"pdf": {"page_size": "auto"}}
    invoice |= _fields(tx, params, invoice)
    swept = subscription or params.pending_invoice_items_behavior == "include"
    return drafts.store(tx, invoice, drafts.sweep(tx, invoice) if swept else [])


@routes.post("/v1/invoices/{id}", UpdateInvoice)
def modify(tx: Transaction, params: UpdateInvoice, id: str) -> Record:
    invoice = at_path(tx, INVOICES, id)
    allowed = _AFTER_FINALIZING if invoice["status"] == "open" else {"metadata"}
    if invoice["status"] == "open" and params.model_fields_set & {"days_until_due", "due_date"}:
        raise Unsupported("changing the due date of an open invoice")
    if invoice["status"] != "draft" and params.model_fields_set - allowed:
        raise StripeError("Finalized invoices can't be updated in this way")
    fields = _fields(tx, params, invoice)
    if invoice["status"] == "draft":
        fields |= drafts.totals(tx, invoice | fields, invoice["lines"]["data"])
    return update(tx, INVOICES, invoice, **fields)


@routes.delete("/v1/invoices/{id}")
def delete(tx: Transaction, params: Params, id: str) -> Record:
    invoice = at_path(tx, INVOICES, id, "invoice")
    if invoice["status"] != "draft":
        raise StripeError("You can only delete draft invoices.")
    if invoice["billing_reason"] != "manual":
        raise StripeError("You can't delete invoices created by subscriptions.")
    for item in tx.find(INVOICE_ITEMS, "invoice", id):
        invoice_items.discard(tx, item)
    timers.stop(tx, id, "collect")
    emit(tx, "invoice.deleted", invoice)
    tx.delete(INVOICES, id)
    return deleted(INVOICES, id)


@routes.post("/v1/invoices/{id}/add_lines", AddLines)
def add_lines(tx: Transaction, params: AddLines, id: str) -> Record:
    return add_items(tx, _draft(tx, params, id), params.lines)


@routes.post("/v1/invoices/{id}/update_lines", UpdateLines)
def update_lines(tx: Transaction, params: UpdateLines, id: str) -> Record:
    _draft(tx, params, id)
    for line in params.lines:
        update_line(tx, line, id, line.id)
    return require(tx, INVOICES, id)


@routes.post("/v1/invoices/{id}/lines/{line}", invoice_items.Line)
def update_line(tx: Transaction, params: invoice_items.Line, invoice_id: str, id: str) -> Record:
    invoice_items.modify(tx, params, _item_of(drafts.editable(at_path(tx, INVOICES, invoice_id, "invoice")), id))
    tx.show(INVOICES, invoice_id)
    return _line(require(tx, INVOICES, invoice_id), id)


@routes.post("/v1/invoices/{id}/remove_lines", RemoveLines)
def remove_lines(tx: Transaction, params: RemoveLines, id: str) -> Record:
    invoice = _draft(tx, params, id)
    for line in params.lines:
        item = require(tx, INVOICE_ITEMS, _item_of(invoice, line.id))
        if line.behavior == "delete":
            invoice_items.discard(tx, item)
        else:
            tx.replace(INVOICE_ITEMS, item, invoice=None)
    gone = {line.id for line in params.lines}
    return drafts.reline(tx, invoice, [line for line in invoice["lines"]["data"] if line["id"] not in gone])


def add_items(tx: Transaction, invoice: Record, wanted: Sequence[invoice_items.Line]) -> Record:
    customer, lines = require(tx, CUSTOMERS, invoice["customer"]), list(invoice["lines"]["data"])
    for each in wanted:
        blank = invoice_items.blank(tx, customer, invoice["currency"])
        item = invoice_items.stored(tx, each, blank, invoice | {"lines": {"data": lines}})
        lines.append(invoice_lines.for_item(tx, item))
    return drafts.reline(tx, invoice, lines)


def _draft(tx: Transaction, params: _Lines, id: str) -> Record:
    invoice = drafts.editable(at_path(tx, INVOICES, id, "invoice"))
    return update(tx, INVOICES, invoice, metadata=merged_metadata(invoice["metadata"], params.invoice_metadata))


def _line(invoice: Record, id: str) -> Record:
    for line in invoice["lines"]["data"]:
        if line["id"] == id:
            return dict(line)
    raise BadRequest(f"No such line item: '{id}'", "id", code="resource_missing", status=404)


def _item_of(invoice: Record, line: str) -> str:
    item: str | None = invoice_lines.source_of(_line(invoice, line))["invoice_item"]
    if item is None:
        raise Unsupported("changing the line for a subscription's period")
    return item


def _fields(tx: Transaction, params: UpdateInvoice, invoice: Record) -> Record:
    if method := params.default_payment_method:
        payment_methods.require_attached(tx, method, invoice["customer"], "default_payment_method")
    fields = params.given(_PLAIN) | {"metadata": params.metadata_over(invoice)}
    fields["discounts"] = discounts.grant(tx, params, invoice)
    fields["due_date"] = _due_date(tx, params, invoice | fields)
    if params.sent("auto_advance") or params.sent("collection_method"):
        fields |= invoices.advance_by_itself(tx, invoice | fields)
    return fields


def _due_date(tx: Transaction, params: UpdateInvoice, invoice: Record) -> int | None:
    if params.sent("due_date") and params.sent("days_until_due"):
        raise only_one("days_until_due", "due_date")
    if params.due_date is not None:
        require_future(tx, params.due_date, "due_date")
    asked = params.due_date if params.days_until_due is None else now(tx) + params.days_until_due * DAY
    if invoice["collection_method"] != "send_invoice":
        if asked is not None:
            raise BadRequest(
                "You can only specify 'due_date' or 'days_until_due' if invoice collection method is 'send_invoice'."
            )
        return None
    due: int | None = asked or invoice["due_date"]
    if due is None:
        raise BadRequest(
            "If invoice collection method is 'send_invoice', you must specify 'due_date' or 'days_until_due'."
        )
    return due
