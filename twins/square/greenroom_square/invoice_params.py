"""An invoice as a seller sends it."""

from typing import Literal

from pydantic import Field

from greenroom_core.values import Whole
from greenroom_square.wire.params import Day, Id, Lacking, Moment, Params, Percentage, PositiveMoney


class Recipient(Params):
    customer_id: Id


class Reminder(Params):
    uid: Id | None = None
    relative_scheduled_days: Whole = Field(0, ge=-32767, le=32767)
    message: str | None = Field(None, max_length=1000)


class PaymentRequest(Params):
    uid: Id | None = None
    request_type: Literal["BALANCE", "DEPOSIT", "INSTALLMENT"]
    due_date: Day
    fixed_amount_requested_money: PositiveMoney | None = None
    percentage_requested: Percentage | None = None
    tipping_enabled: bool = False
    automatic_payment_source: Literal["NONE", "CARD_ON_FILE", "BANK_ON_FILE"] = "NONE"
    card_id: Id | None = None
    reminders: list[Reminder] | None = Field(None, max_length=5)
    request_method: Lacking = None


class Methods(Params):
    card: bool = False
    square_gift_card: bool = False
    bank_account: bool = False
    buy_now_pay_later: bool = False
    cash_app_pay: bool = False


class CustomField(Params):
    label: str | None = Field(None, max_length=30)
    value: str | None = Field(None, max_length=2000)
    placement: Literal["ABOVE_LINE_ITEMS", "BELOW_LINE_ITEMS"] = "ABOVE_LINE_ITEMS"


Delivery = Literal["EMAIL", "SHARE_MANUALLY"]


class Heading(Params):
    """What a route and a seed both may leave out, and the order."""

    order_id: Id
    location_id: Id | None = None
    primary_recipient: Recipient | None = None
    invoice_number: str | None = Field(None, min_length=1, max_length=191)
    title: str | None = Field(None, min_length=1, max_length=255)
    description: str | None = Field(None, min_length=1, max_length=65536)
    scheduled_at: Moment | None = None
    custom_fields: list[CustomField] | None = Field(None, max_length=2)
    sale_or_service_date: Day | None = None
    payment_conditions: str | None = Field(None, min_length=1, max_length=2000)
    store_payment_method_enabled: bool = False


class Invoice(Heading):
    payment_requests: list[PaymentRequest] = Field(min_length=1, max_length=13)
    delivery_method: Delivery
    accepted_payment_methods: Methods


class NewInvoice(Params):
    invoice: Invoice
