"""Charges: each attempt to take money from a card."""

from typing import Any, Literal

from greenroom_core.ids import DIGITS, derive
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.cards import DECLINES, advice, card_of, decline_error
from greenroom_stripe.errors import BadRequest, StripeError
from greenroom_stripe.kinds import CHARGES, CUSTOMERS
from greenroom_stripe.money import require_chargeable
from greenroom_stripe.objects import at_path, dead_link, head, nulls, require
from greenroom_stripe.periods import DAY
from greenroom_stripe.resources import account, ledger, payment_methods, tokens
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import (
    Address,
    Bool,
    Clearable,
    Currency,
    Email,
    Params,
    Positive,
    Text,
    WithMetadata,
)

PAYMENT_FIELDS = (
    "amount currency customer description receipt_email shipping transfer_group "
    "statement_descriptor statement_descriptor_suffix"
)
HOLD = 7 * DAY
_NULLS = (
    "application application_fee application_fee_amount destination dispute failure_balance_transaction on_behalf_of "
    "order payment_intent receipt_number review source source_transfer transfer_data"
)


class Shipping(Params):
    address: Address
    name: Text
    carrier: Text | None = None
    phone: Text | None = None
    tracking_number: Text | None = None


class Described(WithMetadata):
    shipping: Clearable[Shipping] = None
    transfer_group: Text | None = None
    description: Clearable[Text] = None
    receipt_email: Clearable[Email] = None


class Payment(Described):
    """What a charge and a payment intent are both made from."""

    amount: Positive
    currency: Currency
    customer: str | None = None
    statement_descriptor: Text | None = None
    statement_descriptor_suffix: Text | None = None

    def terms(self, tx: Transaction) -> Record:
        require_chargeable(self.amount, self.currency)
        if self.customer:
            require(tx, CUSTOMERS, self.customer)
        return self.model_dump(include=set(PAYMENT_FIELDS.split())) | {"metadata": self.metadata_over()}


class CreateCharge(Payment):
    source: str | None = None
    capture: Bool = True


class Capture(Params):
    amount: Positive | None = None


class FraudDetails(Params):
    user_report: Clearable[Literal["fraudulent", "safe"]]


class UpdateCharge(Described):
    fraud_details: FraudDetails | None = None


class ListCharges(Dated):
    customer: str | None = None
    payment_intent: str | None = None
    transfer_group: str | None = None


routes.retrieve("/v1/charges/{id}", CHARGES)
routes.search(
    "/v1/charges/search",
    CHARGES,
    {
        "amount": "number",
        "billing_details.address.postal_code": "token",
        "created": "number",
        "currency": "token",
        "customer": "token",
        "disputed": "token",
        "payment_method_details.card.brand": "token",
        "payment_method_details.card.exp_month": "token",
        "payment_method_details.card.exp_year": "token",
        "payment_method_details.card.fingerprint": "token",
        "payment_method_details.card.last4": "token",
        "refunded": "token",
        "status": "token",
    },
)


@routes.get("/v1/charges", ListCharges)
def list_(tx: Transaction, params: ListCharges) -> Page:
    return page(tx, CHARGES, params, "/v1/charges", **params.given("customer payment_intent transfer_group"))


@routes.post("/v1/charges", CreateCharge)
def create(tx: Transaction, params: CreateCharge) -> Record:
    terms = params.terms(tx) | {"capture_method": "automatic" if params.capture else "manual"}
    method = source_of(tx, params)
    charge = charge_card(
        tx, method, terms, source=tokens.as_source(method) if method["id"].startswith("card_") else None
    )
    if charge["status"] == "failed":
        raise decline_error(charge["outcome"]["reason"], charge=charge["id"])
    return charge


@routes.post("/v1/charges/{id}", UpdateCharge)
def modify(tx: Transaction, params: UpdateCharge, id: str) -> Record:
    charge = at_path(tx, CHARGES, id)
    fields = params.given("description receipt_email shipping transfer_group") | {
        "metadata": params.metadata_over(charge)
    }
    if params.fraud_details:
        fields["fraud_details"] = params.fraud_details.model_dump(exclude_none=True)
    return update(tx, CHARGES, charge, **fields)


@routes.post("/v1/charges/{id}/capture", Capture)
def capture_route(tx: Transaction, params: Capture, id: str) -> Record:
    charge = at_path(tx, CHARGES, id)
    if charge["captured"]:
        raise StripeError(f"Charge {id} has already been captured.", code="charge_already_captured")
    if charge["payment_intent"] or charge["status"] == "failed":
        raise StripeError(
            "You cannot capture a charge that failed, or that a PaymentIntent made. Capture the PaymentIntent instead."
        )
    if tx.now >= charge["created"] + HOLD:
        raise StripeError(f"Charge {id} has expired, and cannot be captured.", code="charge_expired_for_capture")
    return capture(tx, charge, params.amount, "amount")


def capture(tx: Transaction, charge: Record, amount: int | None, param: str) -> Record:
    """Take some or all of what is held. The rest is released."""
    if amount and amount > charge["amount"]:
        message = (
            "The payment could not be captured because the requested capture amount is greater than the "
            "amount you can capture for this charge."
        )
        raise StripeError(message, param, code="amount_too_large")
    captured = charge | {"amount_captured": amount or charge["amount"], "captured": True}
    captured["balance_transaction"] = ledger.post_charge(tx, captured)
    return emit(tx, "charge.captured", tx.put(CHARGES, captured), charge)


def source_of(tx: Transaction, params: CreateCharge) -> Record:
    if params.source and params.customer and not params.source.startswith("tok_"):
        return payment_methods.require_attached(tx, params.source, params.customer, "source")
    if params.source:
        if params.customer and not tx.seeding:
            message = f"Customer {params.customer} does not have a linked source with ID {params.source}."
            raise BadRequest(message, "source", code="missing")
        return payment_methods.mint(tx, tokens.spend(tx, params.source, "source"), "card")
    if params.customer is None:
        raise BadRequest("Must provide source or customer.", code="parameter_missing")
    customer = require(tx, CUSTOMERS, params.customer)
    method = payment_methods.default_method(tx, customer, customer["default_source"])
    if method is None:
        message = "Cannot charge a customer that has no active card"
        raise StripeError(message, "card", code="missing", status=402, type="card_error")
    return method


def charge_card(
    tx: Transaction, method: Record, terms: Record, id: str | None = None, *, authenticated: bool = False, **fields: Any
) -> Record:
    """Try a card, and record the charge whether it succeeds or fails.

    `terms` has `PAYMENT_FIELDS`, `capture_method` and `metadata`.
    """
    card = card_of(method)
    decline = card.decline or ("authentication_required" if card.authenticates and not authenticated else None)
    captured = not decline and terms["capture_method"] != "manual"
    code, message, _ = DECLINES[decline] if decline else (None, None, None)
    charge = head(tx, "charge", "ch", id) | nulls(_NULLS)
    charge |= {name: terms[name] for name in (*PAYMENT_FIELDS.split(), "metadata")} | {
        "amount_captured": terms["amount"] if captured else 0,
        "amount_refunded": 0,
        "balance_transaction": None,
        "billing_details": method["billing_details"],
        "calculated_statement_descriptor": account.NAME.upper(),
        "captured": captured,
        "disputed": False,
        "failure_code": code,
        "failure_message": message,
        "fraud_details": {},
        "outcome": _outcome(charge["id"], decline),
        "paid": not decline,
        "payment_method": method["id"],
        "payment_method_details": {"card": _card_details(charge, method["card"], terms, decline), "type": "card"},
        "radar_options": {},
        "receipt_url": None if decline else dead_link("pay", charge["id"]),
        "refunded": False,
        "status": "failed" if decline else "succeeded",
    }
    if captured and terms["capture_method"] == "automatic":  # Else the aftermath posts it.
        charge["balance_transaction"] = ledger.post_charge(tx, charge)
    return emit(tx, f"charge.{charge['status']}", tx.create(CHARGES, charge | fields))


def _outcome(id: str, decline: str | None) -> Record:
    said = f"The bank returned the decline code `{decline}`."
    if decline == "generic_decline":
        said = "The bank did not return any further details with this decline."
    return nulls("advice_code network_advice_code network_decline_code") | {
        **advice(decline),
        "network_status": "declined_by_network" if decline else "approved_by_network",
        "reason": decline,
        "risk_level": "normal",
        "risk_score": int(derive(id, 4, DIGITS)) % 65,  # From 65 up, the risk is not normal.
        "seller_message": said if decline else "Payment complete.",
        "type": "issuer_declined" if decline else "authorized",
    }


def _card_details(charge: Record, card: Record, terms: Record, decline: str | None) -> Record:
    same = "brand checks country exp_month exp_year fingerprint funding last4 regulated_status wallet"
    details = {name: card[name] for name in same.split()}
    details |= nulls("electronic_commerce_indicator installments mandate three_d_secure transaction_link_id")
    if terms["capture_method"] == "manual" and not decline:
        details["capture_before"] = charge["created"] + HOLD
    return details | {
        "amount_authorized": None if decline else terms["amount"],
        "authorization_code": derive(charge["id"], 6, DIGITS),
        "extended_authorization": {"status": "disabled"},
        "incremental_authorization": {"status": "unavailable"},
        "multicapture": {"status": "unavailable"},
        "network": card["brand"],
        "network_token": {"used": False},
        "network_transaction_id": derive(card["fingerprint"], 15, DIGITS),
        "overcapture": {"maximum_amount_capturable": terms["amount"], "status": "unavailable"},
    }
