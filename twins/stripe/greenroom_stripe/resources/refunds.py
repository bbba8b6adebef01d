"""Refunds."""

from typing import Annotated, Literal

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.cards import card_of
from greenroom_stripe.errors import BadRequest, StripeError
from greenroom_stripe.kinds import CHARGES, DISPUTES, PAYMENT_INTENTS, REFUNDS
from greenroom_stripe.money import format_money
from greenroom_stripe.objects import at_path, embedded, new_id, no_such, nulls, require
from greenroom_stripe.resources import ledger
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.expand import includes
from greenroom_stripe.wire.paging import Dated, Page, Paged, page
from greenroom_stripe.wire.params import Bool, Currency, Params, Positive, WithMetadata, only

SETTLES_AFTER = 60


class RefundCharge(WithMetadata):
    amount: Positive | None = None
    currency: Currency | None = None
    reason: Literal["duplicate", "fraudulent", "requested_by_customer"] | None = None
    refund_application_fee: Annotated[Bool, only(False)] = False
    reverse_transfer: Annotated[Bool, only(False)] = False


class CreateRefund(RefundCharge):
    charge: str | None = None
    payment_intent: str | None = None


class ListRefunds(Dated):
    charge: str | None = None
    payment_intent: str | None = None


routes.retrieve("/v1/refunds/{id}", REFUNDS, "refund")


@routes.get("/v1/refunds", ListRefunds)
def list_(tx: Transaction, params: ListRefunds) -> Page:
    return page(tx, REFUNDS, params, "/v1/refunds", **params.given("charge payment_intent"))


@routes.get("/v1/charges/{id}/refunds", Paged)
def list_of_charge(tx: Transaction, params: Paged, id: str) -> Page:
    return page(tx, REFUNDS, params, f"/v1/charges/{id}/refunds", charge=at_path(tx, CHARGES, id)["id"])


@routes.get("/v1/charges/{id}/refunds/{refund}")
def retrieve_of_charge(tx: Transaction, params: Params, charge: str, id: str) -> Record:
    at_path(tx, CHARGES, charge)
    refund = at_path(tx, REFUNDS, id, "refund")
    if refund["charge"] != charge:
        raise no_such(REFUNDS, id, "refund", status=404)
    return refund


@routes.post("/v1/refunds", CreateRefund)
def create(tx: Transaction, params: CreateRefund, id: str | None = None) -> Record:
    return issue(tx, _target(tx, params), params, id)


@routes.post("/v1/charges/{id}/refunds", RefundCharge)
def create_for_charge(tx: Transaction, params: RefundCharge, id: str) -> Record:
    return issue(tx, at_path(tx, CHARGES, id), params)


@routes.post("/v1/refunds/{id}", WithMetadata)
def modify(tx: Transaction, params: WithMetadata, id: str) -> Record:
    refund = at_path(tx, REFUNDS, id, "refund")
    return _change(tx, refund, {"metadata": params.metadata_over(refund)})


@routes.post("/v1/refunds/{id}/cancel")
def cancel(tx: Transaction, params: Params, id: str) -> Record:
    at_path(tx, REFUNDS, id, "refund")
    # Only a refund that waits for the customer's bank details can be canceled, and a card's never does.
    raise StripeError("Canceling this refund is unsupported.")


@includes("charge", "refunds")
def _refunds(tx: Transaction, charge: Record) -> Record:
    refunds = tx.find(REFUNDS, "charge", charge["id"])[::-1]
    listed = embedded(refunds, f"/v1/charges/{charge['id']}/refunds")
    return listed | {"data": refunds[:10], "has_more": len(refunds) > 10}


def issue(tx: Transaction, charge: Record, params: RefundCharge, id: str | None = None) -> Record:
    """Refund `params.amount` of a charge, or all that remains."""
    currency, remaining = charge["currency"], charge["amount_captured"] - charge["amount_refunded"]
    amount = params.amount or remaining
    if params.currency not in (None, currency):
        raise Unsupported("a currency other than the charge's")
    if charge["status"] != "succeeded":
        raise StripeError(
            f"This charge ({charge['id']}) failed, so there is nothing to refund.", code="charge_not_refundable"
        )
    if not charge["captured"]:
        if charge["payment_intent"] is None:
            raise Unsupported("releasing an uncaptured charge")
        raise StripeError(
            "This uncaptured Charge was created by a PaymentIntent. You must cancel the PaymentIntent to "
            "reverse the authorization instead of refunding the Charge directly."
        )
    if charge["dispute"] and not require(tx, DISPUTES, charge["dispute"])["is_charge_refundable"]:
        raise StripeError(
            f"Charge {charge['id']} has been charged back; cannot issue a refund.", code="charge_disputed"
        )
    if remaining == 0:
        raise StripeError(f"Charge {charge['id']} has already been refunded.", code="charge_already_refunded")
    if amount > remaining:
        limit = "unrefunded amount on charge" if charge["amount_refunded"] else "charge amount"
        asked, left = format_money(amount, currency), format_money(remaining, currency)
        raise StripeError(f"Refund amount ({asked}) is greater than {limit} ({left})", "amount")
    fate = card_of(charge["payment_method_details"]).refunds if tx.fails_after is None else "wait"
    reference = {"reference_status": "pending", "reference_type": "acquirer_reference_number", "type": "refund"}
    refund = {
        "id": id or new_id(tx, "re"),
        "object": "refund",
        "amount": amount,
        "charge": charge["id"],
        "created": int(tx.now),
        "destination_details": {"card": reference, "type": "card"},
        "metadata": params.metadata_over(),
        "reason": params.reason,
        "status": "pending" if fate == "wait" else "succeeded",
    }
    refund |= {name: charge[name] for name in ("currency", "customer", "payment_intent", "payment_method")}
    refund |= nulls("application customer_account receipt_number source_transfer_reversal transfer_reversal")
    refund["balance_transaction"] = ledger.post(tx, refund, "refund", -amount, description="REFUND FOR CHARGE")
    emit(tx, "refund.created", tx.create(REFUNDS, refund))
    emit(tx, "charge.refunded", tx.replace(CHARGES, charge, **_refunded(charge, amount)), charge)
    if tx.fails_after is not None:
        timers.start(tx, "fail_refund", refund["id"], tx.now + tx.fails_after)
    elif fate != "succeed":
        timers.start(tx, "settle_refund", refund["id"], tx.now + tx.lag.get("refund", SETTLES_AFTER))
    return refund


@timers.on("settle_refund")
def _settle(tx: Transaction, id: str) -> None:
    refund = require(tx, REFUNDS, id)
    if refund["status"] == "pending":
        _change(tx, refund, {"status": "succeeded"})
    else:
        _fail(tx, id)


@timers.on("fail_refund")
def _fail(tx: Transaction, id: str) -> None:
    refund = require(tx, REFUNDS, id)
    returned = ledger.post(tx, refund, "refund_failure", refund["amount"])
    failure = {"failure_reason": "expired_or_canceled_card", "failure_balance_transaction": returned}
    emit(tx, "refund.failed", _change(tx, refund, {"status": "failed"} | failure))
    charge = require(tx, CHARGES, refund["charge"])
    update(tx, CHARGES, charge, **_refunded(charge, -refund["amount"]))


def _refunded(charge: Record, more: int) -> Record:
    total = charge["amount_refunded"] + more
    return {"amount_refunded": total, "refunded": total == charge["amount_captured"]}


def _change(tx: Transaction, refund: Record, fields: Record) -> Record:
    after = update(tx, REFUNDS, refund, **fields)
    return after if after == refund else emit(tx, "charge.refund.updated", after, refund)


def _target(tx: Transaction, params: CreateRefund) -> Record:
    intent = require(tx, PAYMENT_INTENTS, params.payment_intent) if params.payment_intent else None
    if params.charge:
        if tx.get(CHARGES, params.charge) is None:
            refusal = no_such(CHARGES, params.charge, "charge", status=404)
            refusal.error["param"] = "id"
            raise refusal
        charge = require(tx, CHARGES, params.charge)
        if intent and charge["payment_intent"] != intent["id"]:
            raise BadRequest(f"The charge {charge['id']} does not belong to the PaymentIntent {intent['id']}.")
        return charge
    if intent is None:
        raise BadRequest("One of the following params should be provided for this request: payment_intent or charge.")
    if intent["status"] != "succeeded":
        raise StripeError(f"This PaymentIntent ({intent['id']}) does not have a successful charge to refund.")
    return require(tx, CHARGES, intent["latest_charge"])
