"""Credit notes. One first lowers what is still due; the rest is refunded, credited or settled elsewhere."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest, StripeError, only_one
from greenroom_stripe.kinds import CHARGES, CREDIT_NOTES, INVOICES, REFUNDS
from greenroom_stripe.money import format_money
from greenroom_stripe.objects import at_path, dead_link, head, now, nulls, require, uncounted
from greenroom_stripe.resources import balances, credit_note_lines, discounts, invoice_payments, invoices, refunds
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, Paged, page, page_of
from greenroom_stripe.wire.params import Clearable, Many, Moment, Natural, Params, Positive, Text, WithMetadata, only


class LinkedRefund(Params):
    refund: str
    amount_refunded: Positive | None = None
    type: Annotated[Literal["payment_record_refund", "refund"], only("refund")] = "refund"


class UpdateNote(WithMetadata):
    memo: Clearable[Text] = None


class CreateNote(UpdateNote):
    invoice: str
    amount: Positive | None = None
    credit_amount: Natural = 0
    effective_at: Moment | None = None
    email_type: Literal["credit_note", "none"] = "credit_note"
    lines: Annotated[Many[credit_note_lines.Line], Field(max_length=250)] | None = None
    out_of_band_amount: Natural = 0
    reason: Literal["duplicate", "fraudulent", "order_change", "product_unsatisfactory"] | None = None
    refund_amount: Natural = 0
    refunds: Annotated[Many[LinkedRefund], Field(max_length=250)] | None = None


class PreviewLines(CreateNote, Paged):
    pass


class ListNotes(Dated):
    customer: str | None = None
    invoice: str | None = None


routes.retrieve("/v1/credit_notes/{id}", CREDIT_NOTES)


@routes.get("/v1/credit_notes", ListNotes)
def list_(tx: Transaction, params: ListNotes) -> Page:
    return page(tx, CREDIT_NOTES, params, "/v1/credit_notes", **params.given("customer invoice"))


@routes.get("/v1/credit_notes/{id}/lines", Paged)
def list_lines(tx: Transaction, params: Paged, id: str) -> Page:
    lines = at_path(tx, CREDIT_NOTES, id)["lines"]
    tx.show(CREDIT_NOTES, id)
    return page_of("credit_note_line_item", lines["data"], params, lines["url"])


@routes.post("/v1/credit_notes/{id}", UpdateNote)
def modify(tx: Transaction, params: UpdateNote, id: str) -> Record:
    note = at_path(tx, CREDIT_NOTES, id)
    return update(tx, CREDIT_NOTES, note, **params.given("memo"), metadata=params.metadata_over(note))


@routes.post("/v1/credit_notes", CreateNote)
def create(tx: Transaction, params: CreateNote, id: str | None = None) -> Record:
    invoice = _creditable(tx, params)
    numbered = tx.find(CREDIT_NOTES, "invoice", invoice["id"])
    earlier = [note for note in numbered if note["status"] == "issued"]
    lines = credit_note_lines.build(tx, invoice, earlier, params.lines, params.amount)
    amount, subtotal = sum(map(discounts.net, lines)), sum(line["amount"] for line in lines)
    refunded = _linked(tx, invoice, earlier, params.refunds or [])
    before = min(amount, invoice["amount_remaining"])
    _check_amounts(invoice, params, amount, amount - before, refunded)
    note = head(tx, "credit_note", "cn", id)
    note |= nulls("customer_account customer_balance_transaction shipping_cost voided_at")
    if params.refund_amount:
        refunded.append(_part(_refund(tx, invoice, params.refund_amount)["id"], params.refund_amount))
    if params.credit_amount:
        sources = {"credit_note": note["id"], "invoice": invoice["id"]}
        row = balances.move(
            tx, invoice["customer"], -params.credit_amount, invoice["currency"], "credit_note", **sources
        )
        note["customer_balance_transaction"] = row["id"]
    note |= dict.fromkeys(("subtotal", "subtotal_excluding_tax"), subtotal)
    note |= dict.fromkeys(("amount", "total", "total_excluding_tax"), amount) | {
        "amount_shipping": 0,
        "currency": invoice["currency"],
        "customer": invoice["customer"],
        "discount_amount": subtotal - amount,
        "discount_amounts": discounts.summed(lines),
        "effective_at": params.effective_at or now(tx),
        "invoice": invoice["id"],
        "lines": uncounted(lines, f"/v1/credit_notes/{note['id']}/lines"),
        "memo": params.memo,
        "metadata": params.metadata_over(),
        "number": f"{invoice['number']}-CN-{len(numbered) + 1:02}",
        "out_of_band_amount": params.out_of_band_amount or None,
        "pdf": dead_link("pay", note["id"]),
        "post_payment_amount": amount - before,
        "pre_payment_amount": before,
        "pretax_credit_amounts": discounts.as_credits(discounts.summed(lines)),
        "reason": params.reason,
        "refunds": refunded,
        "status": "issued",
        "total_taxes": [],
        "type": "pre_payment" if before == amount else "mixed" if before else "post_payment",
    }
    _apply(tx, invoice, tx.create(CREDIT_NOTES, note))
    return emit(tx, "credit_note.created", note)


@routes.get("/v1/credit_notes/preview", CreateNote)
def preview(tx: Transaction, params: CreateNote) -> Record:
    note = create(tx, params)
    tx.rollback()
    tx.show(INVOICES, params.invoice)
    return note | {"customer_balance_transaction": None, "refunds": note["refunds"][: len(params.refunds or ())]}


@routes.get("/v1/credit_notes/preview/lines", PreviewLines)
def preview_lines(tx: Transaction, params: PreviewLines) -> Page:
    lines = preview(tx, params)["lines"]["data"]
    return page_of("credit_note_line_item", lines, params, "/v1/credit_notes/preview/lines")


@routes.post("/v1/credit_notes/{id}/void")
def void(tx: Transaction, params: Params, id: str) -> Record:
    note = at_path(tx, CREDIT_NOTES, id)
    invoice = require(tx, INVOICES, note["invoice"])
    if note["status"] == "void":
        raise StripeError("This credit note has already been voided.")
    if invoice["status"] != "open":
        raise StripeError("You can only void a credit note if the associated invoice is open.")
    _apply(tx, invoice, {"pre_payment_amount": -note["pre_payment_amount"], "post_payment_amount": 0})
    return emit(tx, "credit_note.voided", tx.replace(CREDIT_NOTES, note, status="void", voided_at=now(tx)))


def _creditable(tx: Transaction, params: CreateNote) -> Record:
    invoice = require(tx, INVOICES, params.invoice)
    if params.amount and params.lines:
        raise only_one("amount", "lines")
    if not params.amount and not params.lines:
        raise BadRequest("One of `amount`, `lines`, or `shipping_cost` must be provided.", code="parameter_missing")
    if invoice["status"] in ("draft", "void"):
        raise StripeError(f"You cannot create a credit note for a {invoice['status']} invoice.", "invoice")
    return invoice


def _check_amounts(invoice: Record, params: CreateNote, amount: int, after: int, linked: list[Record]) -> None:
    def money(value: int) -> str:
        return format_money(value, invoice["currency"])

    left = invoice["total"] - invoice["pre_payment_credit_notes_amount"] - invoice["post_payment_credit_notes_amount"]
    if amount <= 0:
        raise StripeError("The amount of a credit note must be positive.", "lines")
    if amount > left:
        raise StripeError(
            f"The credit note amount ({money(amount)}) must not exceed the invoice's remaining creditable amount "
            f"({money(left)}).",
            "amount" if params.amount else "lines",
        )
    settled = params.refund_amount + params.credit_amount + params.out_of_band_amount
    settled += sum(part["amount_refunded"] for part in linked)
    if settled != after:
        raise StripeError(
            f"The sum of credit amount, refund amount and out of band amount ({money(settled)}) must equal the credit "
            f"note's post-payment amount ({money(after)})."
        )


def _charge(tx: Transaction, invoice: Record) -> str | None:
    intent = invoice_payments.intent_of(tx, invoice)
    return intent["latest_charge"] if intent and intent["status"] == "succeeded" else None


def _refund(tx: Transaction, invoice: Record, amount: int) -> Record:
    charge = _charge(tx, invoice)
    if charge is None:
        raise StripeError("This invoice has no successful charge to refund.", "refund_amount")
    return refunds.issue(tx, require(tx, CHARGES, charge), refunds.RefundCharge(amount=amount))


def _linked(tx: Transaction, invoice: Record, earlier: list[Record], links: list[LinkedRefund]) -> list[Record]:
    """Refunds that were made before, which the note only accounts for."""
    parts: list[Record] = []
    used = [part for note in earlier for part in note["refunds"]]
    for place, link in enumerate(links):
        refund = require(tx, REFUNDS, link.refund, "refunds", place, "refund")
        if refund["status"] != "succeeded":
            raise Unsupported(f"linking a {refund['status']} refund")
        if refund["charge"] != _charge(tx, invoice):
            raise StripeError(f"The refund {link.refund} is not for a payment of this invoice.", "refunds", place)
        amount = link.amount_refunded or refund["amount"]
        if amount + sum(p["amount_refunded"] for p in used + parts if p["refund"] == link.refund) > refund["amount"]:
            raise StripeError(f"Credit notes would account for more than the refund {link.refund}.", "refunds", place)
        parts.append(_part(link.refund, amount))
    return parts


def _part(refund: str, amount: int) -> Record:
    return {"amount_refunded": amount, "payment_record_refund": None, "refund": refund, "type": "refund"}


def _apply(tx: Transaction, invoice: Record, note: Record) -> None:
    before = note["pre_payment_amount"]
    invoice = update(
        tx,
        INVOICES,
        invoice,
        amount_due=invoice["amount_due"] - before,
        amount_remaining=invoice["amount_remaining"] - before,
        pre_payment_credit_notes_amount=invoice["pre_payment_credit_notes_amount"] + before,
        post_payment_credit_notes_amount=invoice["post_payment_credit_notes_amount"] + note["post_payment_amount"],
    )
    if invoice["amount_remaining"]:
        invoice_payments.follow(tx, invoice)
    elif before:
        invoices.settle(tx, invoice)
