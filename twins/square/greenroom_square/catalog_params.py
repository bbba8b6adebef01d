"""Catalog objects as a seller sends them: subscription plans, items, and the variations of both."""

from typing import Literal

from pydantic import Field

from greenroom_core.values import Whole
from greenroom_square.wire.params import Id, Lacking, Money, Params, Version

ObjectType = Literal[
    "SUBSCRIPTION_PLAN",
    "SUBSCRIPTION_PLAN_VARIATION",
    "ITEM",
    "ITEM_VARIATION",
    "IMAGE",
    "CATEGORY",
    "TAX",
    "DISCOUNT",
    "MODIFIER_LIST",
    "MODIFIER",
    "PRICING_RULE",
    "PRODUCT_SET",
    "TIME_PERIOD",
    "MEASUREMENT_UNIT",
    "ITEM_OPTION",
    "ITEM_OPTION_VAL",
    "CUSTOM_ATTRIBUTE_DEFINITION",
    "QUICK_AMOUNTS_SETTINGS",
    "AVAILABILITY_PERIOD",
]
Cadence = Literal[
    "DAILY",
    "WEEKLY",
    "EVERY_TWO_WEEKS",
    "THIRTY_DAYS",
    "SIXTY_DAYS",
    "NINETY_DAYS",
    "MONTHLY",
    "EVERY_TWO_MONTHS",
    "QUARTERLY",
    "EVERY_FOUR_MONTHS",
    "EVERY_SIX_MONTHS",
    "ANNUAL",
    "EVERY_TWO_YEARS",
]


class Pricing(Params):
    type: Literal["STATIC", "RELATIVE"] = "STATIC"
    price_money: Money | None = None
    discount_ids: Lacking = None


class Phase(Params):
    uid: str | None = None
    cadence: Cadence
    periods: Whole | None = Field(None, ge=1, le=2**31 - 1)
    ordinal: Whole | None = Field(None, ge=0, le=2**31 - 1)
    pricing: Pricing | None = None
    recurring_price_money: Money | None = None


class PlanVariation(Params):
    name: Id
    phases: list[Phase] = Field(min_length=1, max_length=100)
    subscription_plan_id: str | None = None
    can_prorate: bool | None = None
    monthly_billing_anchor_date: Lacking = None
    successor_plan_variation_id: Lacking = None


class ItemVariation(Params):
    item_id: str | None = None
    name: str | None = Field(None, max_length=255)
    kitchen_name: str | None = None
    sku: str | None = None
    upc: str | None = None
    user_data: str | None = Field(None, max_length=255)
    pricing_type: Literal["FIXED_PRICING", "VARIABLE_PRICING"] = "FIXED_PRICING"
    price_money: Money | None = None
    sellable: bool = True
    stockable: bool = True
    track_inventory: bool | None = None
    location_overrides: Lacking = None
    inventory_alert_type: Lacking = None
    inventory_alert_threshold: Lacking = None
    service_duration: Lacking = None
    available_for_booking: Lacking = None
    item_option_values: Lacking = None
    measurement_unit_id: Lacking = None
    image_ids: Lacking = None
    team_member_ids: Lacking = None
    vendor_information: Lacking = None
    stockable_conversion: Lacking = None


class Variation(Params):
    """An object that holds no others."""

    type: ObjectType
    id: Id
    version: Version | None = None
    is_deleted: bool = False
    present_at_all_locations: bool = True
    present_at_location_ids: list[Id] | None = None
    absent_at_location_ids: list[Id] | None = None
    subscription_plan_variation_data: PlanVariation | None = None
    item_variation_data: ItemVariation | None = None
    custom_attribute_values: Lacking = None
    catalog_v1_ids: Lacking = None


class Plan(Params):
    name: Id
    subscription_plan_variations: list[Variation] | None = Field(None, max_length=250)
    all_items: bool | None = None
    eligible_item_ids: list[Id] | None = None
    eligible_category_ids: Lacking = None
    phases: Lacking = None


class Item(Params):
    name: str = Field(min_length=1, max_length=512)
    variations: list[Variation] = Field(min_length=1, max_length=250)
    description: str | None = Field(None, max_length=4096)
    description_html: str | None = Field(None, max_length=65535)
    abbreviation: str | None = Field(None, max_length=24)
    label_color: str | None = None
    kitchen_name: str | None = None
    buyer_facing_name: str | None = None
    sort_name: str | None = None
    product_type: Literal["REGULAR", "FOOD_AND_BEV", "EVENT", "DIGITAL", "DONATION", "APPOINTMENTS_SERVICE"] = "REGULAR"
    is_taxable: bool = True
    is_archived: bool = False
    is_alcoholic: bool | None = None
    skip_modifier_screen: bool | None = None
    category_id: Lacking = None
    categories: Lacking = None
    reporting_category: Lacking = None
    tax_ids: Lacking = None
    modifier_list_info: Lacking = None
    item_options: Lacking = None
    image_ids: Lacking = None
    channels: Lacking = None
    ecom_uri: Lacking = None
    ecom_image_uris: Lacking = None
    ecom_seo_data: Lacking = None
    food_and_beverage_details: Lacking = None


class CatalogObject(Variation):
    subscription_plan_data: Plan | None = None
    item_data: Item | None = None
