"""Each route gets a good request with one value spoiled. The twin never fails, and a refusal changes nothing."""

import re

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from greenroom_core.errors import Unsupported
from tests.twins.square.direct import Direct
from tests.twins.square.seller import DAY, line, phase, plan, usd, variation
from tests.twins.square.spec import SERVED, answer_problems

IDS = {
    "locations": "LMAIN",
    "customers": "ANA",
    "groups": "VIP",
    "cards": "ccof:ANA",
    "object": "WEEKLY",
    "orders": "open",
    "payments": "held",
    "refunds": "back",
    "invoices": "draft",
    "gift-cards": "gftc:ana",
    "subscriptions": "sub",
    "merchants": "me",
    "actions": "none",
}
ORDER = {
    "location_id": "LMAIN",
    "version": 1,
    "line_items": [line(5, uid="a", applied_taxes=[{"tax_uid": "t"}])],
    "taxes": [{"uid": "t", "percentage": "5"}],
    "discounts": [{"amount_money": usd(1)}],
}
INVOICE = {
    "order_id": "open",
    "delivery_method": "EMAIL",
    "accepted_payment_methods": {"card": True},
    "primary_recipient": {"customer_id": "ANA"},
    "scheduled_at": "2027-01-01T00:00:00Z",
    "payment_requests": [{"request_type": "BALANCE", "due_date": "2027-01-01", "reminders": [{"message": "Soon"}]}],
}
HOOK = {"event_types": ["refund.updated"], "notification_url": "http://127.0.0.1/"}
LOAD = {"amount_money": usd(5), "buyer_payment_instrument_ids": ["cash"]}
GOOD = {
    "idempotency_key": "k",
    "limit": 5,
    "version": 0,
    "location_id": "LMAIN",
    "location_ids": ["LMAIN"],
    "customer_id": "ANA",
    "customer_ids": ["BEN"],
    "customers": {"ANA": {"given_name": "A"}},
    "given_name": "A",
    "birthday": "02-29",
    "location": {"name": "N", "timezone": "Asia/Tokyo"},
    "group": {"name": "G"},
    "source_id": "cnon:card-nonce-ok",
    "card": {"customer_id": "ANA"},
    "amount_money": usd(5),
    "payment_id": "paid",
    "payment": {"tip_money": usd(1)},
    "payment_ids": ["held"],
    "order": ORDER,
    "order_ids": ["open"],
    "invoice": INVOICE,
    "fields_to_clear": ["line_items[a].note"],
    "object_ids": ["GYM"],
    "gan": "1",
    "object": plan("#p", variation("#v", phase(5, periods=2))),
    "batches": [{"objects": [plan("#p")]}],
    "plan_variation_id": "MONTHLY",
    "old_plan_variation_id": "MONTHLY",
    "new_plan_variation_id": "TRIAL",
    "start_date": "2027-01-31",
    "timezone": "Asia/Tokyo",
    "tax_percentage": "5",
    "pause_cycle_duration": 1,
    "pause_effective_date": "2027-03-01",
    "subscription": HOOK | {"price_override_money": usd(5)},
    "query": {"filter": {"location_ids": ["LMAIN"], "email_address": {"fuzzy": "a"}}},
    "gift_card": {"type": "DIGITAL"},
    "gift_card_activity": {
        "type": "LOAD",
        "location_id": "LMAIN",
        "gift_card_id": "gftc:ana",
        "load_activity_details": LOAD,
    },
}
SPECIAL = {
    "POST /v2/refunds": {"location_id": None, "customer_id": None},
    "POST /v2/orders/clone": {"order_id": "open", "version": 1},
    "POST /v2/locations/{location_id}/checkouts": {"order": {"order": ORDER}},
    "PUT /v2/invoices/{invoice_id}": {
        "invoice": INVOICE | {"order_id": "billed", "version": 0, "payment_requests": []}
    },
}
EDGES = [
    "",
    "9000-12-31",
    "0001-01-01",
    "9999-12-31T23:59:59-23:00",
    "America",
    "../x",
    "#p",
    "ANA",
    "open",
    "paid",
    "0",
    "1e9",
]
scalars = st.sampled_from([None, True, -1, 0, 400, 1.5, 10**12, 2**63, 10**30, "x" * 300, *EDGES]) | st.text(max_size=5)
junk = (
    scalars
    | st.lists(scalars, max_size=2)
    | st.dictionaries(st.sampled_from(["uid", "name", "amount"]), scalars, max_size=2)
)


def places(value, path=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, key)
        yield from places(item, (*path, key))


def spoiled(value, path, bad):
    if not path:
        return bad
    copy = value.copy()
    copy[path[0]] = spoiled(value[path[0]], path[1:], bad)
    return copy


@pytest.mark.parametrize("name", [name for name, route in SERVED.items() if route.handler.model])
def test_bad_input_gets_squares_error_and_changes_nothing(name):
    route = SERVED[name]
    path = re.sub(r"([\w-]+)/\{\w+\}", lambda found: f"{found[1]}/{IDS[found[1]]}", route.template)
    path = path.replace("webhooks/subscriptions/sub", "webhooks/subscriptions/hook")
    good = {param: (GOOD | SPECIAL.get(name, {})).get(param) for param in sorted(route.params)}

    @seed(5)
    @settings(
        max_examples=min(4 * len(list(places(good))), 40),
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.sampled_from(list(places(good))), junk)
    def check(place, bad):
        twin, params = Direct(), {key: value for key, value in spoiled(good, place, bad).items() if value is not None}
        try:
            response, tx = twin.ask(route.method, path, params)
        except Unsupported:
            return
        if response.status == 200:
            twin.world.commit(tx, "call", {})
            twin.world.advance(
                62 * DAY if tx.changes() or route.method != "GET" else 0
            )  # what it took must not fail later
        else:
            assert 400 <= response.status < 500 and response.refused and tx.changes() == []
            assert answer_problems(route.method, path, response.body) == []

    check()
