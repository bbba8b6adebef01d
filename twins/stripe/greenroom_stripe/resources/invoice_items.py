"""Invoice items: amounts that stand on a draft, or wait for the customer's next invoice."""

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest, StripeError, missing_param, only_one
from greenroom_stripe.kinds import CUSTOMERS, INVOICE_ITEMS, INVOICES, PRICES, PRODUCTS, SUBSCRIPTIONS
from greenroom_stripe.money import LARGEST_CHARGE
from greenroom_stripe.objects import at_path, deleted, new_id, now, nulls, owned, require
from greenroom_stripe.resources import balances, discounts, drafts, invoice_lines, prices, products
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import (
    Bool,
    Clearable,
    Currency,
    Int,
    Moment,
    Params,
    Quantity,
    Text,
    WholeDecimal,
    WithMetadata,
)


class Period(Params):
    start: Moment
    end: Moment


class Pricing(Params):
    price: str


class Line(WithMetadata, discounts.Discounted):
    amount: Int | None = None
    description: Clearable[Text] = None
    discountable: Bool | None = None
    period: Period | None = None
    price_data: prices.PriceData | None = None
    pricing: Pricing | None = None
    quantity: Quantity | None = None


class UpdateItem(Line):
    unit_amount_decimal: WholeDecimal | None = None


class CreateItem(UpdateItem):
    customer: str
    currency: Currency | None = None
    invoice: str | None = None
    subscription: str | None = None


class ListItems(Dated):
    customer: str | None = None
    invoice: str | None = None
    pending: Bool | None = None


_PRICED_BY = ("amount", "price_data", "pricing", "unit_amount_decimal")

routes.retrieve("/v1/invoiceitems/{id}", INVOICE_ITEMS)


@routes.get("/v1/invoiceitems", ListItems)
def list_(tx: Transaction, params: ListItems) -> Page:
    def wanted(item: Record) -> bool:
        return params.pending in (None, item["invoice"] is None)

    return page(tx, INVOICE_ITEMS, params, "/v1/invoiceitems", wanted, **params.given("customer invoice"))


@routes.post("/v1/invoiceitems", CreateItem)
def create(tx: Transaction, params: CreateItem, id: str | None = None) -> Record:
    customer = require(tx, CUSTOMERS, params.customer)
    invoice = drafts.editable(owned(tx, INVOICES, params.invoice, params.customer)) if params.invoice else None
    if params.subscription:
        owned(tx, SUBSCRIPTIONS, params.subscription, params.customer)
    currency = params.currency or (invoice or customer)["currency"]
    return add(tx, params, blank(tx, customer, currency, id, params.subscription), invoice)


@routes.post("/v1/invoiceitems/{id}", UpdateItem)
def modify(tx: Transaction, params: Line, id: str) -> Record:
    item = at_path(tx, INVOICE_ITEMS, id)
    invoice = require(tx, INVOICES, item["invoice"]) if item["invoice"] else None
    if invoice and params.model_fields_set - {"metadata"}:
        drafts.editable(invoice)
    item = tx.put(INVOICE_ITEMS, _edited(tx, params, item))
    if invoice and invoice["status"] == "draft":
        lines = [
            invoice_lines.for_item(tx, item, line["id"]) if _bills(line, id) else line
            for line in invoice["lines"]["data"]
        ]
        drafts.reline(tx, invoice, lines)
    return item


@routes.delete("/v1/invoiceitems/{id}")
def delete(tx: Transaction, params: Params, id: str) -> Record:
    item = at_path(tx, INVOICE_ITEMS, id)
    if item["invoice"]:
        invoice = drafts.editable(require(tx, INVOICES, item["invoice"]))
        drafts.reline(tx, invoice, [line for line in invoice["lines"]["data"] if not _bills(line, id)])
    discard(tx, item)
    return deleted(INVOICE_ITEMS, id)


def blank(
    tx: Transaction, customer: Record, currency: str | None, id: str | None = None, subscription: str | None = None
) -> Record:
    parent = {"subscription_details": {"subscription": subscription}, "type": "subscription_details"}
    return nulls("customer_account description invoice pricing") | {
        "id": id or new_id(tx, "ii"),
        "object": "invoiceitem",
        "currency": currency,
        "customer": customer["id"],
        "date": now(tx),
        "discounts": [],
        "livemode": False,
        "metadata": {},
        "parent": parent if subscription else None,
        "period": {"end": now(tx), "start": now(tx)},
        "proration": False,
        "quantity": 1,
        "tax_rates": [],
        "test_clock": customer["test_clock"],
    }


def add(tx: Transaction, params: Line, item: Record, invoice: Record | None = None) -> Record:
    """Fill in a `blank` item and store it, on a draft if one is given."""
    item = stored(tx, params, item, invoice)
    if invoice:
        drafts.reline(tx, invoice, [*invoice["lines"]["data"], invoice_lines.for_item(tx, item)])
    return item


def stored(tx: Transaction, params: Line, item: Record, invoice: Record | None) -> Record:
    """As `add`, but the caller gives the draft its line."""
    if not params.model_fields_set.intersection(_PRICED_BY):
        raise missing_param("amount")
    item = _edited(tx, params, item) | {"invoice": invoice and invoice["id"]}
    if invoice and invoice["currency"] != item["currency"]:
        raise StripeError(f"The invoice is in {invoice['currency']}, and takes no {item['currency']}.", "currency")
    if invoice and len(invoice["lines"]["data"]) >= drafts.MAX_LINES:
        raise StripeError(f"An invoice can have up to {drafts.MAX_LINES} items.", "invoice")
    balances.bill_in(tx, item["customer"], item["currency"])
    return emit(tx, "invoiceitem.created", tx.create(INVOICE_ITEMS, item))


def discard(tx: Transaction, item: Record) -> None:
    emit(tx, "invoiceitem.deleted", item)
    tx.delete(INVOICE_ITEMS, item["id"])


def _bills(line: Record, item: str) -> bool:
    return bool(invoice_lines.source_of(line)["invoice_item"] == item)


def _edited(tx: Transaction, params: Line, item: Record) -> Record:
    if params.period and params.period.end < params.period.start:
        raise BadRequest("The end of a period cannot be before its start.", "period", "end")
    item = item | params.given("description discountable period") | {"metadata": params.metadata_over(item)}
    if params.model_fields_set.intersection((*_PRICED_BY, "quantity")):
        if item["proration"]:
            raise Unsupported("changing the amount of a proration")
        item |= _priced(tx, params, item)
    item.setdefault("discountable", item["amount"] >= 0)
    return item | {"discounts": discounts.grant(tx, params, item)}


def _priced(tx: Transaction, params: Line, item: Record) -> Record:
    ways = [name for name in _PRICED_BY if params.sent(name)]
    if len(ways) > 1:
        raise only_one(ways[0], ways[1])
    if params.amount is not None and params.quantity is not None:
        raise only_one("amount", "quantity")
    price = _price(tx, params, item)
    if item["currency"] not in (None, price["currency"]):
        raise BadRequest(f"The price specified only supports `{price['currency']}`.", "currency")
    quantity = 1 if params.sent("amount") else item["quantity"] if params.quantity is None else params.quantity
    if abs(price["unit_amount"] * quantity) > LARGEST_CHARGE:
        raise Unsupported(f"an invoice item of more than {LARGEST_CHARGE}")
    named = params.pricing or params.price_data
    return {
        "amount": price["unit_amount"] * quantity,
        "currency": price["currency"],
        "description": item["description"] or (require(tx, PRODUCTS, price["product"])["name"] if named else None),
        "pricing": invoice_lines.pricing(price, price["unit_amount"]),
        "quantity": quantity,
        "quantity_decimal": str(quantity),
    }


def _price(tx: Transaction, params: Line, item: Record) -> Record:
    if params.pricing:
        return prices.active(tx, params.pricing.price, "pricing", "price", type="one_time")
    if params.price_data:
        return prices.inline(tx, params.price_data)
    unit_amount = (
        params.unit_amount_decimal if isinstance(params, UpdateItem) and params.amount is None else params.amount
    )
    if unit_amount is None:
        return require(tx, PRICES, item["pricing"]["price_details"]["price"])
    product = products.inline(tx, item["description"] or "One-time item")
    data = prices.PriceData(currency=item["currency"] or "usd", product=product["id"], unit_amount=0)
    return prices.inline(tx, data, unit_amount)
