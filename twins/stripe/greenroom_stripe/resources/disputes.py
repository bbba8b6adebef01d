"""Disputes, which some test cards raise as soon as they are charged."""

from typing import Annotated, Any

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import CHARGES, DISPUTES, LEDGER
from greenroom_stripe.objects import at_path, head, nulls, require
from greenroom_stripe.periods import DAY
from greenroom_stripe.resources import ledger
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Bool, Clearable, Params, WithMetadata

DECIDED_AFTER = 5
_VERDICTS = ("winning_evidence", "losing_evidence", "escalate_inquiry_evidence")
_FILES = (
    "cancellation_policy customer_communication customer_signature duplicate_charge_documentation receipt "
    "refund_policy service_documentation shipping_documentation uncategorized_file"
)
Statement = Annotated[str, Field(max_length=20_000)]


class Evidence(Params):
    access_activity_log: Clearable[Statement] = None
    billing_address: Clearable[Statement] = None
    cancellation_policy_disclosure: Clearable[Statement] = None
    cancellation_rebuttal: Clearable[Statement] = None
    customer_email_address: Clearable[Statement] = None
    customer_name: Clearable[Statement] = None
    customer_purchase_ip: Clearable[Statement] = None
    duplicate_charge_explanation: Clearable[Statement] = None
    duplicate_charge_id: Clearable[Statement] = None
    product_description: Clearable[Statement] = None
    refund_policy_disclosure: Clearable[Statement] = None
    refund_refusal_explanation: Clearable[Statement] = None
    service_date: Clearable[Statement] = None
    shipping_address: Clearable[Statement] = None
    shipping_carrier: Clearable[Statement] = None
    shipping_date: Clearable[Statement] = None
    shipping_tracking_number: Clearable[Statement] = None
    uncategorized_text: Clearable[Statement] = None


class UpdateDispute(WithMetadata):
    evidence: Evidence | None = None
    submit: Bool | None = None


class ListDisputes(Dated):
    charge: str | None = None
    payment_intent: str | None = None


routes.retrieve("/v1/disputes/{id}", DISPUTES, "dispute")


@routes.get("/v1/disputes", ListDisputes)
def list_(tx: Transaction, params: ListDisputes) -> Page:
    return page(tx, DISPUTES, params, "/v1/disputes", **params.given("charge payment_intent"))


@routes.post("/v1/disputes/{id}", UpdateDispute)
def modify(tx: Transaction, params: UpdateDispute, id: str) -> Record:
    dispute = at_path(tx, DISPUTES, id, "dispute")
    fields: Record = {"metadata": params.metadata_over(dispute)}
    if params.evidence or params.submit:
        _require_open(dispute)
        if not dispute["status"].endswith("needs_response"):
            raise StripeError("Evidence for this dispute has already been submitted.")
        evidence = dispute["evidence"] | (params.evidence.model_dump(exclude_unset=True) if params.evidence else {})
        details = dispute["evidence_details"] | {"has_evidence": True}
        fields |= {"evidence": evidence, "evidence_details": details}
        if params.submit is not False:
            details["submission_count"] += 1
            fields["status"] = dispute["status"].replace("needs_response", "under_review")
            if evidence["uncategorized_text"] in _VERDICTS:
                timers.start(tx, "decide_dispute", id, int(tx.now) + DECIDED_AFTER)
    return update(tx, DISPUTES, dispute, **fields)


@routes.post("/v1/disputes/{id}/close")
def close(tx: Transaction, params: Params, id: str) -> Record:
    dispute = at_path(tx, DISPUTES, id, "dispute")
    _require_open(dispute)
    return _end(tx, dispute, "lost")


def open_dispute(tx: Transaction, charge: Record, reason: str) -> None:
    """A chargeback takes the money back at once. An inquiry takes none."""
    inquiry = reason == "inquiry"
    card = {"brand": charge["payment_method_details"]["card"]["brand"], "network_reason_code": None}
    details = {"due_by": (int(tx.now) // DAY + 10) * DAY - 1, "enhanced_eligibility": {}, "submission_count": 0}
    dispute: Record = head(tx, "dispute", "du") | {
        "amount": charge["amount_captured"],
        "balance_transactions": [],
        "charge": charge["id"],
        "currency": charge["currency"],
        "enhanced_eligibility_types": [],
        "evidence": nulls(_FILES) | dict.fromkeys(Evidence.model_fields) | {"enhanced_evidence": {}},
        "evidence_details": details | {"has_evidence": False, "past_due": False},
        "is_charge_refundable": inquiry,
        "metadata": {},
        "payment_intent": charge["payment_intent"],
        "payment_method_details": {
            "card": card | {"case_type": "inquiry" if inquiry else "chargeback"},
            "type": "card",
        },
        "reason": "fraudulent" if inquiry else reason,
        "status": "warning_needs_response" if inquiry else "needs_response",
    }
    tx.replace(CHARGES, charge, disputed=True, dispute=dispute["id"])
    emit(tx, "charge.dispute.created", tx.create(DISPUTES, dispute))
    if not inquiry:
        _withdraw(tx, dispute)


@timers.on("decide_dispute")
def _decide(tx: Transaction, id: str) -> None:
    dispute = require(tx, DISPUTES, id)
    verdict, inquiry = dispute["evidence"]["uncategorized_text"], dispute["status"].startswith("warning")
    if verdict == "escalate_inquiry_evidence":
        if inquiry:
            card = dispute["payment_method_details"]["card"] | {"case_type": "chargeback"}
            fields = {"is_charge_refundable": False, "payment_method_details": {"card": card, "type": "card"}}
            _withdraw(tx, update(tx, DISPUTES, dispute, status="needs_response", **fields))
    elif verdict == "losing_evidence" or inquiry:
        _end(tx, dispute, "lost")
    else:
        _move(tx, dispute, "funds_reinstated", dispute["amount"], reporting_category="dispute_reversal")
        _end(tx, tx.replace(DISPUTES, dispute, is_charge_refundable=True), "won")


def _withdraw(tx: Transaction, dispute: Record) -> None:
    _move(tx, dispute, "funds_withdrawn", -dispute["amount"], fee=ledger.DISPUTE_FEE, reporting_category="dispute")


def _move(tx: Transaction, dispute: Record, event: str, amount: int, **fields: Any) -> None:
    rows = [
        *dispute["balance_transactions"],
        require(tx, LEDGER, ledger.post(tx, dispute, "adjustment", amount, **fields)),
    ]
    emit(tx, f"charge.dispute.{event}", tx.replace(DISPUTES, dispute, balance_transactions=rows))


def _end(tx: Transaction, dispute: Record, status: str) -> Record:
    timers.stop(tx, dispute["id"], "decide_dispute")
    status = "warning_closed" if dispute["status"].startswith("warning") else status
    return emit(tx, "charge.dispute.closed", tx.replace(DISPUTES, dispute, status=status))


def _require_open(dispute: Record) -> None:
    if dispute["status"] in ("won", "lost", "warning_closed"):
        raise StripeError("This dispute is already closed")
