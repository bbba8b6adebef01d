"""The lines of a credit note."""

from typing import Any, Literal

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest, StripeError, missing_param, only_one
from greenroom_stripe.money import share
from greenroom_stripe.objects import new_id, nulls
from greenroom_stripe.resources import discounts
from greenroom_stripe.wire.params import Int, Params, Positive, Quantity, Text


class Line(Params):
    type: Literal["custom_line_item", "invoice_line_item"]
    amount: Positive | None = None
    description: Text | None = None
    invoice_line_item: str | None = None
    quantity: Quantity | None = None
    unit_amount: Int | None = None


def build(
    tx: Transaction, invoice: Record, earlier: list[Record], lines: list[Line] | None, amount: int | None
) -> list[Record]:
    """The lines of a new note on `invoice`, which has the `earlier` notes. A bare `amount` makes one line."""
    if amount:
        return [_custom(tx, Line(type="custom_line_item", description="Credit", unit_amount=amount), 0)]
    credited = [line for note in earlier for line in note["lines"]["data"]]
    built: list[Record] = []
    for place, line in enumerate(lines or ()):
        custom = line.type == "custom_line_item"
        built.append(_custom(tx, line, place) if custom else _of_invoice(tx, invoice, credited + built, line, place))
    return built


def _custom(tx: Transaction, line: Line, place: int) -> Record:
    if line.amount or line.invoice_line_item:
        raise BadRequest(
            "A custom_line_item takes unit_amount, and neither amount nor invoice_line_item.", "lines", place
        )
    if line.unit_amount is None:
        raise missing_param("lines", place, "unit_amount")
    quantity = 1 if line.quantity is None else line.quantity
    if abs(line.unit_amount * quantity) >= 10**12:
        raise BadRequest("The amount of this line is too large.", "lines", place, code="amount_too_large")
    return _line(tx, line, description=line.description, **_counted(line.unit_amount, quantity))


def _of_invoice(tx: Transaction, invoice: Record, credited: list[Record], line: Line, place: int) -> Record:
    id, field = line.invoice_line_item, ("lines", place, "invoice_line_item")
    if id is None:
        raise missing_param(*field)
    billed = next((each for each in invoice["lines"]["data"] if each["id"] == id), None)
    if billed is None:
        raise BadRequest(f"No such line item: '{id}'", *field, code="resource_missing")
    if line.unit_amount is not None or line.description:
        raise BadRequest("Only a custom_line_item takes unit_amount and description.", "lines", place)
    if line.amount and line.quantity:
        raise only_one(f"lines[{place}][amount]", f"lines[{place}][quantity]")
    if line.quantity:
        fields = _counted(billed["amount"] // max(billed["quantity"], 1), line.quantity)
    elif line.amount:
        fields = {"amount": line.amount} | nulls("quantity unit_amount unit_amount_decimal")
    else:
        raise missing_param("lines", place, "amount")
    before = [each for each in credited if each.get("invoice_line_item") == id]
    if any((each["quantity"] is None) != (fields["quantity"] is None) for each in before):
        raise StripeError("A line cannot be credited both by amount and by quantity.", "lines", place)
    if fields["amount"] + sum(each["amount"] for each in before) > billed["amount"]:
        raise StripeError(f"Credit notes would exceed the amount of the invoice line {id}.", "lines", place)
    off = [
        part | {"amount": share(part["amount"], fields["amount"], billed["amount"] or 1)}
        for part in billed["discount_amounts"]
    ]
    fields |= {"discount_amounts": off, "discount_amount": sum(part["amount"] for part in off)}
    fields["pretax_credit_amounts"] = discounts.as_credits(off)
    return _line(tx, line, description=billed["description"], invoice_line_item=id, **fields)


def _counted(unit_amount: int, quantity: int) -> Record:
    unit = {"unit_amount": unit_amount, "unit_amount_decimal": str(unit_amount)}
    return {"amount": unit_amount * quantity, "quantity": quantity} | unit


def _line(tx: Transaction, line: Line, **fields: Any) -> Record:
    empty: Record = {name: [] for name in ("discount_amounts", "pretax_credit_amounts", "tax_rates", "taxes")}
    named = {"id": new_id(tx, "cnli"), "object": "credit_note_line_item", "type": line.type}
    return named | empty | {"discount_amount": 0, "livemode": False} | fields
