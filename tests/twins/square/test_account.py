"""Locations, groups, customers in bulk and webhook subscriptions."""

import json

from tests.twins.square.seller import SEED, covers, ids, refused

GROUP = "/v2/customers/groups/{group_id}"
MEMBER = "/v2/customers/{customer_id}/groups/{group_id}"
HOOK = "/v2/webhooks/subscriptions/{subscription_id}"


@covers("POST /v2/locations", "PUT /v2/locations/{location_id}", "GET /v2/merchants")
def test_a_location_is_opened_and_closed(seller):
    locations = seller.api.locations
    made = locations.create(location={"name": "Pier", "description": "By the sea"}).location
    assert ids(seller.api.merchants.list()) == [made.merchant_id]
    with refused("BAD_REQUEST", field="location.name"):
        locations.update(made.id, location={"name": "Airport"})
    closed = locations.update(made.id, location={"status": "INACTIVE", "description": None}).location
    assert (closed.name, closed.description, closed.currency) == ("Pier", None, "USD")
    with refused("INVALID_LOCATION"):
        seller.pay(location_id=made.id)


@covers("POST /v2/customers/groups", "GET /v2/customers/groups", f"GET {GROUP}", f"PUT {GROUP}", f"DELETE {GROUP}")
@covers(f"PUT {MEMBER}", f"DELETE {MEMBER}")
def test_groups(open_seller):
    ana, ben = SEED["customers"]
    seed = {"customer_groups": [{"id": "OLD", "name": "Old"}], "customers": [ana | {"group_ids": ["OLD"]}, ben]}
    customers = open_seller(seed).api.customers

    def members(**condition):
        return ids(customers.search(query={"filter": {"group_ids": condition}}).customers or [])

    groups = customers.groups
    new = groups.create(group={"name": "New"}).group.id
    with refused("BAD_REQUEST"):
        groups.update(new, group={"name": "Old"})
    assert groups.update(new, group={"name": "VIP"}).group.name == groups.get(new).group.name == "VIP"
    assert ids(groups.list(limit=1)) == ["OLD", new]
    groups.add("ANA", new), groups.add("BEN", new)
    assert (members(all=["OLD", new]), members(any=[new]), members(none=["OLD"])) == (["ANA"], ["ANA", "BEN"], ["BEN"])
    groups.remove("BEN", new), groups.delete("OLD")
    assert [customers.get(id).customer.group_ids for id in ("ANA", "BEN")] == [[new], None]


@covers(*(f"POST /v2/customers/bulk-{verb}" for verb in ("create", "retrieve", "update", "delete")))
def test_each_customer_of_a_bulk_call_has_its_own_result(seller):
    def codes(answer):
        return {key: each.errors and each.errors[0].code for key, each in answer.responses.items()}

    customers, sent = seller.api.customers, {"a": {"given_name": "Cy"}, "b": {"note": "Nameless"}}
    made = customers.batch_create(customers=sent)
    assert codes(made) == {"a": None, "b": "BAD_REQUEST"} and customers.batch_create(customers=sent) == made
    edits = {"ANA": {"note": "VIP"}, "BEN": {"note": "VIP", "version": 7}}
    assert codes(customers.bulk_update_customers(customers=edits)) == {"ANA": None, "BEN": "CONFLICT"}
    assert codes(customers.bulk_delete_customers(customer_ids=["BEN", "X"])) == {"BEN": None, "X": "NOT_FOUND"}
    found = customers.bulk_retrieve_customers(customer_ids=["ANA", "BEN"])
    assert (found.responses["ANA"].customer.note, codes(found)["BEN"]) == ("VIP", "NOT_FOUND")
    assert seller.world.entries("call")[-1].data["shown"] == ["square/customer/ANA"]


@covers("POST /v2/webhooks/subscriptions", "GET /v2/webhooks/subscriptions", "GET /v2/webhooks/event-types")
@covers(f"GET {HOOK}", f"PUT {HOOK}", f"DELETE {HOOK}")
def test_a_webhook_subscription_is_stored_and_redirects_nothing(open_seller):
    seller = open_seller(webhooks=["square"])
    hooks, env = seller.api.webhooks.subscriptions, seller.world.env
    sent = {"name": "Mine", "event_types": ["refund.updated"], "notification_url": env["SQUARE_WEBHOOK_URL"] + "/other"}
    assert "refund.updated" in seller.api.webhooks.event_types.list().event_types
    with refused("INVALID_VALUE"):
        hooks.create(subscription=sent | {"event_types": ["refund.completed"]})
    made = hooks.create(subscription=sent).subscription
    assert made == hooks.get(made.id).subscription and made.signature_key == env["SQUARE_WEBHOOK_SECRET"]
    assert made.signature_key not in json.dumps([entry.data for entry in seller.world.entries()])
    seller.card()
    assert seller.world.inbox.take().url == env["SQUARE_WEBHOOK_URL"]
    assert hooks.update(made.id, subscription={"enabled": False}).subscription.name == "Mine"
    assert (ids(hooks.list()), ids(hooks.list(include_disabled=True))) == ([], [made.id])
    hooks.delete(made.id)
    assert ids(hooks.list(include_disabled=True)) == []


def test_lists_trail_writes_by_the_seeds_lag(open_seller):
    seller = open_seller(lag={"search": "1m"})
    api, query = seller.api, {"filter": {"email_address": {"exact": "ana@example.com"}}}

    def seen():
        found = [api.customers.search(query=query).customers or [], api.payments.list(), api.refunds.list()]
        return [len(list(each)) for each in (*found, api.gift_cards.list(state="ACTIVE"))]

    api.customers.update("ANA", email_address="new@example.com")
    seller.refund(seller.pay().id, 1), seller.card(5)
    assert seen() == [1, 0, 0, 0] and api.customers.get("ANA").customer.email_address == "new@example.com"
    seller.world.advance(60)
    assert seen() == [0, 1, 1, 1]
