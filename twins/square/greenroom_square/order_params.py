"""An order as a seller sends it."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_square.wire.params import Id, Lacking, Money, Params, Percentage, Version

Uid = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,60}$")]
Metadata = Annotated[
    dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,60}$")], Annotated[str, Field(max_length=255)]],
    Field(max_length=10),
]
State = Literal["OPEN", "DRAFT", "COMPLETED", "CANCELED"]


class Source(Params):
    name: str | None = Field(None, max_length=255)


class AppliedTax(Params):
    uid: Uid | None = None
    tax_uid: Uid


class AppliedDiscount(Params):
    uid: Uid | None = None
    discount_uid: Uid


class LineItem(Params):
    uid: Uid | None = None
    name: str | None = Field(None, max_length=512)
    quantity: str = Field(max_length=12, pattern=r"^[0-9]+(\.0+)?$")
    note: str | None = Field(None, max_length=2000)
    catalog_object_id: Id | None = None
    catalog_version: Version | None = None
    variation_name: str | None = Field(None, max_length=400)
    item_type: Literal["ITEM", "CUSTOM_AMOUNT", "GIFT_CARD"] | None = None
    metadata: Metadata | None = None
    base_price_money: Money | None = None
    applied_taxes: list[AppliedTax] | None = Field(None, max_length=50)
    applied_discounts: list[AppliedDiscount] | None = Field(None, max_length=50)
    quantity_unit: Lacking = None
    modifiers: Lacking = None
    applied_service_charges: Lacking = None
    pricing_blocklists: Lacking = None


class Adjustment(Params):
    uid: Uid | None = None
    name: str | None = Field(None, max_length=255)
    scope: Literal["ORDER", "LINE_ITEM"] = "ORDER"
    metadata: Metadata | None = None
    catalog_object_id: Lacking = None
    catalog_version: Lacking = None


class Tax(Adjustment):
    type: Literal["ADDITIVE", "INCLUSIVE"] = "ADDITIVE"
    percentage: Percentage


class Discount(Adjustment):
    type: Literal["FIXED_PERCENTAGE", "FIXED_AMOUNT"] | None = None
    percentage: Percentage | None = None
    amount_money: Money | None = None


class PricingOptions(Params):
    """The twin's catalog has no taxes or pricing rules, so these apply nothing."""

    auto_apply_discounts: bool | None = None
    auto_apply_taxes: bool | None = None


class Contents(Params):
    reference_id: str | None = Field(None, max_length=40)
    customer_id: str | None = Field(None, max_length=191)
    source: Source | None = None
    ticket_name: str | None = Field(None, max_length=30)
    metadata: Metadata | None = None
    state: State = "OPEN"
    line_items: list[LineItem] | None = Field(None, max_length=500)
    taxes: list[Tax] | None = Field(None, max_length=50)
    discounts: list[Discount] | None = Field(None, max_length=50)
    pricing_options: PricingOptions | None = None
    service_charges: Lacking = None
    fulfillments: Lacking = None


class Order(Contents):
    location_id: Id


class NewOrder(Params):
    order: Order
