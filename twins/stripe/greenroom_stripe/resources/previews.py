"""Previews of invoices. Each does the real work, and then undoes it."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest, StripeError
from greenroom_stripe.kinds import CUSTOMERS, INVOICES, SUBSCRIPTIONS
from greenroom_stripe.objects import as_of, embedded, now, owned, require
from greenroom_stripe.periods import current_period, full_period_end, in_period
from greenroom_stripe.resources import discounts, drafts, prorations, revisions, subscriptions
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import Bool, Currency, Listed, NoTax, only


class Details(revisions.Revision):
    cancel_now: Bool = False


class Preview(discounts.Discounted):
    automatic_tax: NoTax | None = None
    currency: Currency | None = None
    customer: str | None = None
    invoice_items: Annotated[list[subscriptions.ExtraItem], Field(max_length=drafts.MAX_LINES), Listed] = Field(
        default_factory=list
    )
    preview_mode: Annotated[Literal["next", "recurring"], only("next")] = "next"
    subscription: str | None = None
    subscription_details: Details = Field(default_factory=Details)


@routes.post("/v1/invoices/create_preview", Preview)
def create(tx: Transaction, params: Preview) -> routes.Sketch:
    invoice = _drafted(tx, params)
    tx.show(CUSTOMERS, invoice["customer"])
    if params.subscription:
        tx.show(SUBSCRIPTIONS, params.subscription)
    id = f"upcoming_{invoice['id']}"
    lines = [line | {"id": line["id"].replace("_", "_tmp_", 1), "invoice": id} for line in invoice["lines"]["data"]]
    fields = {
        "id": id,
        "billing_reason": "upcoming"
        if invoice["billing_reason"] == "subscription_cycle"
        else invoice["billing_reason"],
        "ending_balance": min(invoice["total"] + invoice["starting_balance"], 0),
        "lines": embedded(lines, f"/v1/invoices/{id}/lines"),
    }
    return routes.Sketch(invoice | fields)


@routes.get("/v1/invoices/upcoming", Preview)
def upcoming(tx: Transaction, params: Preview) -> routes.Sketch:
    """Before basil. Given only a customer, it previews the subscription that renews first."""
    if (customer := params.customer) and not params.subscription and not params.subscription_details.items:
        theirs = tx.find(SUBSCRIPTIONS, "customer", require(tx, CUSTOMERS, params.customer)["id"])
        running = [each for each in theirs if each["ended_at"] is None and each["status"] != "paused"]
        if running:
            params = params.model_copy(
                update={"subscription": min(running, key=lambda each: current_period(each)[1])["id"]}
            )
        elif drafts.pending(tx, customer):
            raise Unsupported("pending items without a subscription")
        elif not params.invoice_items:
            raise nothing_upcoming(customer)
    return create(tx, params)


def _drafted(tx: Transaction, params: Preview) -> Record:
    if params.subscription:
        subscription = require(tx, SUBSCRIPTIONS, params.subscription)
        owned(tx, SUBSCRIPTIONS, params.subscription, params.customer or subscription["customer"])
        if subscription["ended_at"] is not None or subscription["status"] == "paused":
            raise nothing_upcoming(subscription["customer"])
        _add_items(tx, params, subscription["customer"], subscription["currency"])
        return _next(
            tx, subscription | {"discounts": discounts.grant(tx, params, subscription)}, params.subscription_details
        )
    if not params.subscription_details.items and not params.invoice_items:
        raise BadRequest(
            "You must provide at least one of: subscription, schedule, subscription_details.items, "
            "schedule_details.phases, invoice_items."
        )
    if params.customer is None:
        raise Unsupported("a preview without a customer")
    customer = require(tx, CUSTOMERS, params.customer)
    _add_items(tx, params, params.customer, params.currency or customer["currency"])
    if params.subscription_details.items:
        return drafts.draft(tx, _proposed(tx, params), "subscription_create", now(tx))
    invoice = drafts.blank(tx, customer, require(tx, CUSTOMERS, params.customer)["currency"])
    invoice["discounts"] = discounts.grant(tx, params, invoice)
    return drafts.store(tx, invoice, drafts.sweep(tx, invoice))


def nothing_upcoming(customer: str) -> StripeError:
    return StripeError(f"No upcoming invoices for customer: {customer}", code="invoice_upcoming_none", status=404)


def _add_items(tx: Transaction, params: Preview, customer: str, currency: str | None) -> None:
    for item in params.invoice_items:
        subscriptions.add_pending(tx, {"id": params.subscription, "customer": customer, "currency": currency}, item)


def _proposed(tx: Transaction, params: Preview) -> Record:
    details = params.subscription_details
    if others := details.model_fields_set - {"items", "proration_behavior", "trial_end"}:
        raise Unsupported(f"subscription_details[{min(others)}] for a new subscription")
    trial = {"trial_end": details.trial_end} if (details.trial_end or 0) > 0 else {}
    wanted: Record = params.relayed("currency customer discounts") | trial | {"items": details.items}
    return subscriptions.new(tx, subscriptions.CreateSubscription.model_construct(**wanted))


def _next(tx: Transaction, old: Record, details: Details) -> Record:
    since, start = current_period(old)
    if details.cancel_now:
        if details.proration_behavior != "none":
            at = min(max(details.proration_date or now(tx), since), start)
            prorations.credit_unused_time(tx, old, old["items"]["data"], at)
        return drafts.draft(tx, old, "subscription_update", now(tx), period=False)
    new = revisions.revise(tx, old, details)
    if new["latest_invoice"] != old["latest_invoice"]:
        return require(tx, INVOICES, new["latest_invoice"])
    start = current_period(new)[1]
    end = full_period_end(new, start)
    end = min(end, new["cancel_at"] or end)
    with as_of(tx, start):
        renewed = in_period(new, start, end) | {"status": "active"}
        invoice = drafts.draft(tx, renewed, "subscription_cycle", since, period=end > start)
    if not invoice["lines"]["data"]:
        raise nothing_upcoming(old["customer"])
    return invoice
