import pytest
from pydantic import ValidationError

from greenroom_core.seeding import SeedRefused
from tests.support.served import make_seed
from tests.twins.square.seller import CLUB, SEED, covers, ids, line, refused, usd

ORDER = {"id": "o", "customer_id": "ANA", "line_items": [line(1)]}


@covers("GET /v2/locations", "GET /v2/locations/{location_id}", "GET /v2/merchants/{merchant_id}")
def test_an_empty_account_has_a_location(open_seller):
    api = open_seller({}).api
    (location,) = api.locations.list().locations
    assert api.locations.get("main").location == api.locations.get(location.id).location == location
    assert (len(location.id), location.status, location.currency) == (13, "ACTIVE", "USD")
    assert api.merchants.get(location.merchant_id).merchant.main_location_id == location.id
    with refused("NOT_FOUND", 404):
        api.locations.get("NOWHERE")


def test_the_first_seeded_location_is_the_main_one(seller):
    assert ids(seller.api.locations.list().locations) == ["LAIRPORT", "LMAIN"]
    assert seller.api.locations.get("main").location.id == "LMAIN"


def test_the_default_location_stays_once_it_has_done_business(open_seller):
    later = {"id": "LNEW", "name": "New", "status": "INACTIVE", "created": "-1d"}
    seller = open_seller({"payments": [{"id": "old", "amount_money": usd(1), "created": "-2d"}], "locations": [later]})
    assert ids(seller.api.payments.list()) == ["old"]
    with refused("INVALID_LOCATION"):
        seller.pay(location_id="LNEW")


def test_a_seller_in_another_currency(open_seller):
    seller = open_seller({"locations": [{"name": "Toronto", "currency": "cad", "country": "CA"}]})
    seller.pay(amount_money={"amount": 5, "currency": "CAD"})
    assert seller.world.effects("charge.made")[0]["currency"] == "cad"
    with refused("CURRENCY_MISMATCH"):
        seller.pay()


def test_history_goes_through_the_rules(open_seller):
    money = {"amount": 500, "currency": "usd"}
    history = {
        "payments": [{"id": "paid", "amount_money": money, "customer_id": "ANA", "created": "-9d"}],
        "refunds": [{"id": "back", "payment_id": "paid", "amount_money": usd(200), "created": "-8d"}],
        "gift_cards": [{"id": "gftc:ana", "balance_money": money, "customer_ids": ["ANA"]}, {"id": "gftc:new"}],
    }
    seller = open_seller(SEED | history, webhooks=["square"])
    refund = seller.api.refunds.get("back").refund
    assert (refund.status, refund.updated_at) == ("COMPLETED", "2026-11-23T12:00:05.000Z")
    assert (seller.standing("gftc:ana"), seller.standing("gftc:new")) == (("ACTIVE", 500), ("PENDING", 0))
    assert [(effect["name"], effect["customer"]) for effect in seller.world.entries("seed")[0].data["history"]] == [
        (name, "ANA") for name in ("credit.issued", "charge.made", "refund.issued", "refund.completed")
    ]
    seller.world.drain()
    assert seller.world.effects() == seller.world.entries("delivery") == []
    assert make_seed({"square": SEED | history}) == make_seed({"square": SEED | history})


@pytest.mark.parametrize(
    ("items", "message", "field"),
    [
        ({"payments": [{"amount_money": usd(1), "customer_id": "ANNA"}]}, "Did you mean 'ANA'", ("customer_id",)),
        ({"gift_cards": [{"customer_ids": ["ANA", "BENN"]}]}, "Did you mean 'BEN'", ("customer_ids", 1)),
        ({"customers": [{"id": "A", "given_name": "A"}] * 2}, "already a customer", ("id",)),
        (
            {"subscriptions": [{"customer_id": "ANA", "plan_variation_id": "MONTLY"}]},
            "mean 'MONTHLY'",
            ("plan_variation_id",),
        ),
        (
            {"orders": [ORDER], "invoices": [{"order_id": "o", "status": "PAID", "scheduled_at": "2030-01-01"}]},
            "SCHEDULED",
            ("status",),
        ),
        ({"locations": [{"name": "A"}, {"name": "B", "currency": "eur"}]}, "one currency", ("currency",)),
    ],
)
def test_a_seed_that_square_would_refuse(items, message, field):
    with pytest.raises(SeedRefused, match=message) as caught:
        make_seed({"square": CLUB | items})
    assert caught.value.field == field


@pytest.mark.parametrize("payment", [{"amount_money": usd(48.0)}, {"amount_money": usd(1) | {"curency": "usd"}}])
def test_a_seed_is_stricter_than_the_wire(payment):
    with pytest.raises(ValidationError):
        make_seed({"square": {"payments": [payment]}})


def test_seeded_activities_move_a_cards_balance(open_seller):
    spent = {
        "type": "REDEEM",
        "location_id": "LMAIN",
        "gift_card_id": "g",
        "redeem_activity_details": {"amount_money": usd(3)},
    }
    cards = {"gift_cards": [{"id": "g", "balance_money": usd(10)}], "gift_card_activities": [spent | {"id": "a"}]}
    seller = open_seller(SEED | cards)
    assert seller.standing("g") == ("ACTIVE", 7) and ids(seller.api.gift_cards.activities.list(type="REDEEM")) == ["a"]
