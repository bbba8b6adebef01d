"""Square's objects, cut down to what a comparison needs. A gift card's number is money, and is never kept."""

from collections.abc import Iterator

from greenroom_core.clock import from_iso
from greenroom_core.observing import Sighting, pick
from greenroom_core.records import Kind, Record, mailto
from greenroom_square import kinds
from greenroom_square.kinds import details_key, present

LATEST = "latest"
FIELDS = {
    kinds.CUSTOMERS: "email_address reference_id",
    kinds.ORDERS: "state customer_id reference_id total_money",
    kinds.PAYMENTS: "status customer_id order_id reference_id source_type amount_money total_money refunded_money",
    kinds.REFUNDS: "status payment_id customer_id amount_money destination_type",
    kinds.SUBSCRIPTIONS: "status version customer_id plan_variation_id start_date canceled_date charged_through_date",
    kinds.INVOICES: "status order_id subscription_id",
    kinds.GIFT_CARDS: "state type balance_money customer_ids",
    kinds.ACTIVITIES: "type gift_card_id gift_card_balance_money",
    kinds.CATALOG: "type is_deleted",
}
_POINTERS = {
    "customer_id": kinds.CUSTOMERS,
    "order_id": kinds.ORDERS,
    "payment_id": kinds.PAYMENTS,
    "subscription_id": kinds.SUBSCRIPTIONS,
    "gift_card_id": kinds.GIFT_CARDS,
    "plan_variation_id": kinds.CATALOG,
}


def sightings(kind: Kind, found: Record) -> Iterator[Sighting]:
    record = _some(found, f"id location_id created_at updated_at {FIELDS[kind]}") | _parts(kind, found)
    flat = record | record.get("primary_recipient", {}) | (kinds.details_of(record) if kind is kinds.ACTIVITIES else {})
    refers = [other.ref(flat[name]) for name, other in _POINTERS.items() if name in flat]
    refers += map(kinds.CUSTOMERS.ref, record.get("customer_ids", ()))
    refers += [mailto(record["email_address"])] if "email_address" in record else []
    carries = [flat["reference_id"]] if "reference_id" in flat else []
    at = from_iso(record.get("updated_at") or record["created_at"])
    name = f"{record.get('version') or at} {record['status']}" if "status" in record else LATEST
    yield Sighting(kind, record["id"], name, record, at, refers, carries, shared=kind is kinds.CATALOG)
    if kind is kinds.ACTIVITIES:  # It is also a change to its card.
        step = pick(record, "id type created_at gift_card_id gift_card_balance_money")
        yield Sighting(kinds.GIFT_CARDS, record["gift_card_id"], record["id"], step, at)


def _some(found: Record, names: str) -> Record:
    return present(pick(found, names))


def _parts(kind: Kind, found: Record) -> Record:
    if kind is kinds.PAYMENTS:
        timeline = _some(found.get("card_details", {}).get("card_payment_timeline", {}), "captured_at")
        return {"card_details": {"card_payment_timeline": timeline}} if timeline else {}
    if kind is kinds.ORDERS:
        return present({"refunds": [pick(refund, "tender_id") for refund in found.get("refunds", ())]})
    if kind is kinds.INVOICES:
        requests = [_some(each, "computed_amount_money") for each in found.get("payment_requests", ())]
        recipient = _some(found.get("primary_recipient", {}), "customer_id")
        return {"payment_requests": requests, "primary_recipient": recipient}
    if kind is kinds.ACTIVITIES:
        key = details_key(found["type"])
        return {key: _some(found.get(key, {}), "amount_money payment_id order_id reference_id")}
    if kind is kinds.CATALOG:
        data = found.get(key := kinds.data_key(found["type"]), {})
        phases = [_some(phase, "cadence ordinal periods pricing") for phase in data.get("phases", ())]
        return {key: _some(data, "name subscription_plan_id") | {"phases": phases}}
    return {}
