"""Invoices, from draft to paid or void."""

from typing import Any, Literal

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import cards, history, timers
from greenroom_stripe.errors import Declined, StripeError, only_one
from greenroom_stripe.kinds import CHARGES, CUSTOMERS, INVOICES, SUBSCRIPTIONS, subscription_of
from greenroom_stripe.money import smallest_charge
from greenroom_stripe.objects import at_path, dead_link, now, nulls, require
from greenroom_stripe.periods import HOUR
from greenroom_stripe.resources import balances, drafts, invoice_payments, payment_intents, payment_methods, standing
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, Paged, Range, page, page_of, within
from greenroom_stripe.wire.params import Bool, Params

CollectionMethod = Literal["charge_automatically", "send_invoice"]
_NOT_OPEN = "You can only pass in open invoices. This invoice isn't open."


class ListInvoices(Dated):
    collection_method: CollectionMethod | None = None
    customer: str | None = None
    due_date: Range | None = None
    status: Literal["draft", "open", "paid", "uncollectible", "void"] | None = None
    subscription: str | None = None


class Finalize(Params):
    auto_advance: Bool | None = None


class Pay(Params):
    off_session: Bool = True
    paid_out_of_band: Bool = False
    payment_method: str | None = None


routes.retrieve("/v1/invoices/{id}", INVOICES, "invoice")
routes.search(
    "/v1/invoices/search",
    INVOICES,
    {
        "created": "number",
        "currency": "token",
        "customer": "token",
        "number": "string",
        "receipt_number": "string",
        "status": "token",
        "subscription": ("token", "parent.subscription_details.subscription"),
        "total": "number",
    },
)


@routes.get("/v1/invoices", ListInvoices)
def list_(tx: Transaction, params: ListInvoices) -> Page:
    filters = params.given("collection_method customer status subscription")
    return page(tx, INVOICES, params, "/v1/invoices", lambda each: within(each["due_date"], params.due_date), **filters)


@routes.get("/v1/invoices/{id}/lines", Paged)
def list_lines(tx: Transaction, params: Paged, id: str) -> Page:
    lines = at_path(tx, INVOICES, id, "invoice")["lines"]
    tx.show(INVOICES, id)
    return page_of("line_item", lines["data"], params, lines["url"])


@routes.post("/v1/invoices/{id}/finalize", Finalize)
def finalize_route(tx: Transaction, params: Finalize, id: str) -> Record:
    invoice = at_path(tx, INVOICES, id)
    if invoice["status"] != "draft":
        raise StripeError("This invoice is already finalized, you can't re-finalize a non-draft invoice.")
    if params.auto_advance is not None:
        fields = advance_by_itself(tx, invoice | {"auto_advance": params.auto_advance})
        invoice = tx.replace(INVOICES, invoice, auto_advance=params.auto_advance, **fields)
    return finalize(tx, invoice)


@routes.post("/v1/invoices/{id}/send")
def send(tx: Transaction, params: Params, id: str) -> Record:
    invoice = at_path(tx, INVOICES, id, "invoice")
    if invoice["collection_method"] != "send_invoice":
        raise StripeError("You can only manually send an invoice if its collection method is 'send_invoice'.")
    if invoice["status"] == "void":
        raise StripeError("You cannot send an invoice that is void.")
    return emit(tx, "invoice.sent", finalize(tx, invoice) if invoice["status"] == "draft" else invoice)


@routes.post("/v1/invoices/{id}/pay", Pay)
def pay(tx: Transaction, params: Pay, id: str) -> Record:
    invoice = at_path(tx, INVOICES, id)
    if params.paid_out_of_band and params.payment_method:
        raise only_one("paid_out_of_band", "payment_method")
    if invoice["status"] == "paid":
        raise StripeError("Invoice is already paid")
    if invoice["status"] == "void":
        raise StripeError("This invoice can no longer be paid, because it was voided.")
    if invoice["status"] == "draft" and (invoice := finalize(tx, invoice))["status"] == "paid":
        return invoice
    if params.paid_out_of_band:
        return settle(tx, invoice, amount_paid_off_stripe=invoice["amount_due"])
    method = method_for(tx, invoice)
    if params.payment_method:
        method = payment_methods.require_attached(tx, params.payment_method, invoice["customer"], "payment_method")
    if method is None:
        raise no_card()
    if decline := attempt(tx, invoice, method, attempt_count=invoice["attempt_count"] or 1):
        raise decline
    return require(tx, INVOICES, id)


@routes.post("/v1/invoices/{id}/void")
def void_route(tx: Transaction, params: Params, id: str) -> Record:
    invoice = at_path(tx, INVOICES, id)
    if invoice["status"] == "paid" and invoice["amount_paid"]:
        raise StripeError("Invoices with `paid` payments cannot be voided.")
    if invoice["status"] not in ("open", "uncollectible"):
        raise StripeError(_NOT_OPEN)
    if invoice["pre_payment_credit_notes_amount"]:
        raise StripeError("An invoice that has a credit note cannot be voided. Void the credit note first.")
    return void(tx, invoice)


@routes.post("/v1/invoices/{id}/mark_uncollectible")
def write_off_route(tx: Transaction, params: Params, id: str) -> Record:
    invoice = at_path(tx, INVOICES, id)
    if invoice["status"] == "uncollectible":
        raise StripeError("This invoice has already been marked uncollectible.")
    if invoice["status"] != "open":
        raise StripeError(_NOT_OPEN)
    return write_off(tx, invoice)


def no_card() -> StripeError:
    return StripeError(
        "This customer has no attached payment source or default payment method. Please consider adding a default "
        "payment method. For more information, visit "
        "https://stripe.com/docs/billing/subscriptions/payment-methods-setting#payment-method-priority.",
        code="resource_missing",
    )


def method_for(tx: Transaction, invoice: Record) -> Record | None:
    customer = require(tx, CUSTOMERS, invoice["customer"])
    preferred = invoice["default_payment_method"] or (standing.owner(tx, invoice) or {}).get("default_payment_method")
    return payment_methods.default_method(tx, customer, preferred)


def advance_by_itself(tx: Transaction, invoice: Record) -> Record:
    """Set or stop the timer that an invoice's `auto_advance` asks for, and return the fields that show it."""
    if not invoice["auto_advance"]:
        timers.stop(tx, invoice["id"], "collect")
        return nulls("automatically_finalizes_at next_payment_attempt")
    at = invoice["next_payment_attempt"] or invoice["automatically_finalizes_at"] or now(tx) + HOUR
    timers.start(tx, "collect", invoice["id"], at)
    return {
        "automatically_finalizes_at": at if invoice["status"] == "draft" else None,
        "next_payment_attempt": at if invoice["collection_method"] == "charge_automatically" else None,
    }


def finalize(tx: Transaction, invoice: Record) -> Record:
    """Open a draft. It is not charged, but with nothing due it is paid."""
    invoice = open_draft(tx, invoice)
    if invoice["amount_due"] == 0:
        return emit(tx, "invoice.payment_succeeded", settle(tx, invoice, attempted=True))
    return invoice


def open_draft(tx: Transaction, invoice: Record) -> Record:
    """Number a draft, apply the customer's balance, and ask for what is due."""
    id, currency = invoice["id"], invoice["currency"]
    customer = require(tx, CUSTOMERS, invoice["customer"])
    sequence, starting = customer["next_invoice_sequence"], customer["balance"]
    balances.require_currency(customer, currency)
    update(tx, CUSTOMERS, customer, currency=currency, next_invoice_sequence=sequence + (not invoice["number"]))
    owed = invoice["total"] + starting
    due, ending = max(owed, 0), min(owed, 0)
    if ending != starting:
        balances.move(tx, customer["id"], ending - starting, currency, "applied_to_invoice", invoice=id)
    if 0 < due < smallest_charge(currency):
        balances.move(tx, customer["id"], due, currency, "invoice_too_small", invoice=id)
        due, ending = 0, due
    fields = drafts.addressed_to(tx, customer) | {
        "amount_due": due,
        "amount_remaining": due,
        "automatically_finalizes_at": None,
        "effective_at": invoice["effective_at"] or now(tx),
        "ending_balance": ending,
        "hosted_invoice_url": dead_link("invoice", id),
        "invoice_pdf": dead_link("invoice", f"{id}/pdf"),
        "number": invoice["number"] or f"{customer['invoice_prefix']}-{sequence:04}",
        "starting_balance": starting,
        "status": "open",
        "status_transitions": invoice["status_transitions"] | {"finalized_at": now(tx)},
    }
    if invoice["rendering"]:
        fields["rendering"] = invoice["rendering"] | {"pdf": {"page_size": "letter"}}
    invoice = emit(tx, "invoice.finalized", tx.replace(INVOICES, invoice, **fields))
    if due == 0:
        return invoice
    invoice_payments.request(tx, invoice)
    if invoice["due_date"] is not None:
        timers.start(tx, "overdue", id, invoice["due_date"])
    return invoice


def needs_action(what: str) -> Declined:
    message = f"Payment for this {what} requires additional user action before it can be completed successfully."
    return Declined(message, code=f"{what}_payment_intent_requires_action", status=402, type="card_error")


def attempt(
    tx: Transaction, invoice: Record, method: Record | None, *, authenticated: bool = False, **counted: Any
) -> StripeError | None:
    """Try to collect an open invoice, and return why that failed. `counted` are the fields that the try changes."""
    invoice = tx.replace(INVOICES, invoice, attempted=True, **counted)
    intent = invoice_payments.intent_of(tx, invoice)
    failure: StripeError | None = no_card()
    if method and intent and cards.card_of(method).authenticates and not authenticated:
        payment_intents.challenge(tx, intent, method)
        emit(tx, "invoice.payment_action_required", invoice)
        failure = needs_action("invoice")
    elif method and intent:
        named = history.next_id(tx, invoice["id"], CHARGES) or history.next_id(
            tx, subscription_of(invoice) or "", CHARGES
        )
        failure = payment_intents.attempt(tx, intent, method, named, authenticated=authenticated)
    if method and failure is None:
        subscription = standing.owner(tx, invoice)
        if subscription and subscription["payment_settings"]["save_default_payment_method"] == "on_subscription":
            update(tx, SUBSCRIPTIONS, subscription, default_payment_method=method["id"])
        emit(tx, "invoice.payment_succeeded", settle(tx, invoice))
    else:
        standing.review(tx, emit(tx, "invoice.payment_failed", invoice))
    return failure


def settle(tx: Transaction, invoice: Record, **fields: Any) -> Record:
    set_delinquent(tx, invoice, False)
    return _close(tx, invoice, "paid", "paid", amount_paid=invoice["amount_due"], amount_remaining=0, **fields)


def void(tx: Transaction, invoice: Record) -> Record:
    applied = invoice["starting_balance"] - invoice["ending_balance"]
    if applied and tx.get(CUSTOMERS, invoice["customer"]):
        currency = invoice["currency"]
        balances.move(tx, invoice["customer"], applied, currency, "unapplied_from_invoice", invoice=invoice["id"])
    return _close(tx, invoice, "void", "voided")


def write_off(tx: Transaction, invoice: Record) -> Record:
    set_delinquent(tx, invoice, False)
    return _close(tx, invoice, "uncollectible", "marked_uncollectible")


def set_delinquent(tx: Transaction, invoice: Record, delinquent: bool) -> None:
    if customer := tx.get(CUSTOMERS, invoice["customer"]):
        update(tx, CUSTOMERS, customer, delinquent=delinquent)


def _close(tx: Transaction, invoice: Record, status: str, event: str, **fields: Any) -> Record:
    timers.stop(tx, invoice["id"], "collect", "overdue")
    fields["status_transitions"] = invoice["status_transitions"] | {f"{event}_at": now(tx)}
    invoice = update(tx, INVOICES, invoice, status=status, auto_advance=False, next_payment_attempt=None, **fields)
    if status != "uncollectible":
        invoice_payments.close(tx, invoice)
    standing.review(tx, emit(tx, f"invoice.{event}", invoice))
    return invoice
