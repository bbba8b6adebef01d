"""When Stripe added each field.

An added field shows at every API version from the day of its release: a recording of 2024-12-18.acacia has basil's
`invoice.parent`. So a field is left out only where both the version and the world's date are older than it.
"""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from greenroom_core.records import Record

_HOLDERS_OF_AN_ACCOUNT = (
    "billing_portal.session checkout.session credit_note customer customer_balance_transaction discount invoice "
    "invoiceitem payment_intent payment_method promotion_code setup_attempt setup_intent subscription tax_id"
)
_CARD = "payment_method_details.card"
# The dates are those of the versions in the SDKs' changelogs. The first is a recording's, five days before basil.
ADDED = {
    "2025-03-26": {
        "credit_note": "refunds total_taxes",
        "credit_note_line_item": "taxes",
        "customer_balance_transaction": "checkout_session",
        "invoice": "amount_overpaid parent total_taxes",
        "invoiceitem": "parent pricing",
        "line_item": "parent pricing taxes",
        "subscription_item": "current_period_end current_period_start",
    },
    "2025-04-30": {
        "charge": "billing_details.tax_id",
        "checkout.session": "automatic_tax.provider wallet_options",
        "invoice": "automatic_tax.provider",
        "payment_method": "billing_details.tax_id",
    },
    "2025-05-28": {"balance_transaction": "balance_type", "credit_note": "post_payment_amount pre_payment_amount"},
    "2025-06-30": {"subscription": "billing_mode"},
    "2025-07-30": {"checkout.session": "origin_context"},
    "2025-08-27": {"payment_intent": "excluded_payment_method_types"},
    "2025-09-30": {
        "checkout.session": "collected_information.business_name collected_information.individual_name "
        "customer_details.business_name customer_details.individual_name",
        "subscription": "billing_mode.flexible",
    },
    "2025-10-29": {
        "credit_note": "refunds.payment_record_refund refunds.type",
        "customer": "tax.provider",
        "payment_intent": "payment_details",
        "setup_intent": "excluded_payment_method_types",
    },
    "2025-12-15": dict.fromkeys(_HOLDERS_OF_AN_ACCOUNT.split(), "customer_account")
    | {"item": "metadata", "line_item": "subtotal"},
    "2026-03-25": {
        "checkout.session": "integration_identifier",
        "credit_note_line_item": "metadata",
        "invoiceitem": "quantity_decimal",
        "line_item": "quantity_decimal",
    },
    "2026-04-22": dict.fromkeys(("checkout.session", "setup_intent", "subscription"), "managed_payments")
    | {
        # No changelog has the token. Published answers have it by May.
        "payment_intent": "managed_payments shared_payment_granted_token",
        "payment_method": "shared_payment_granted_token",
    },
    "2026-05-27": {"invoice": "amount_paid_off_stripe", "subscription": "billing_schedules"},
    "2026-06-24": {
        "charge": f"{_CARD}.transaction_link_id",
        "subscription": "invoice_settings.custom_fields invoice_settings.description invoice_settings.footer",
    },
    "2026-07-29": {
        "payment_intent": "allowed_payment_method_types",
        "refund": "customer customer_account payment_method",
        "setup_intent": "allowed_payment_method_types",
    },
    "2026-08-26": {"subscription": "cancellation_details.feedback_option"},
    "2026-09-30": {
        "charge": f"{_CARD}.electronic_commerce_indicator",
        "checkout.session": "allowed_payment_method_types",
        "invoice": "status_details",
        "payment_intent": "payment_record",
        "subscription": "status_details",
        "subscription_item": "current_trial",
    },
    "2026-11-18": {"refund": "application"},
    "2026-12-16": {"subscription": "collection_details"},
}
# Recordings have an order's reference cut short in November 2025, and whole by this day.
_WHOLE_REFERENCES, _SHORT_REFERENCE = "2026-03-25", 25

Paths = dict[str, list[list[str]]]


def as_released(body: Record, version: str, now: float) -> Record:
    """An answer or a record without the fields that Stripe did not have yet, however deep."""
    day, later = _not_yet(version[:10], now // 86400)
    released: Record = _trimmed(body, later, day) if later else body
    return released


@lru_cache(256)
def _not_yet(released: str, days: float) -> tuple[str, Paths]:
    """The later of two days, and the fields that came after it."""
    day = max(released, datetime.fromtimestamp(days * 86400, UTC).date().isoformat())
    paths: Paths = {}
    for release in (release for release in ADDED if release > day):
        for object, fields in ADDED[release].items():
            paths.setdefault(object, []).extend(field.split(".") for field in fields.split())
    return day, paths


def _trimmed(value: Any, later: Paths, day: str) -> Any:
    if isinstance(value, list):
        return [_trimmed(item, later, day) for item in value]
    if not isinstance(value, dict):
        return value
    # Metadata is the app's own, and may well have a key named `object`.
    kept = {name: item if name == "metadata" else _trimmed(item, later, day) for name, item in value.items()}
    if day < _WHOLE_REFERENCES and kept.get("order_reference"):
        kept["order_reference"] = kept["order_reference"][:_SHORT_REFERENCE]
    if isinstance(object := kept.get("object"), str):
        for path in later.get(object, ()):
            _drop(kept, path)
    return kept


def _drop(copy: Any, path: list[str]) -> None:
    for each in copy if isinstance(copy, list) else [copy]:
        if isinstance(each, dict) and path[0] in each:
            if path[1:]:
                _drop(each[path[0]], path[1:])
            else:
                del each[path[0]]
