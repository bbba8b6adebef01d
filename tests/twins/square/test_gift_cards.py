import re

import pytest

from tests.judge.traces import recorded
from tests.twins.square.seller import DAY, SEED, covers, ids, refused, usd


@covers("POST /v2/gift-cards", "GET /v2/gift-cards/{id}", "POST /v2/gift-cards/from-gan")
def test_a_new_card_is_pending_and_empty_whatever_was_sent(seller):
    id = seller.card(balance_money=usd(5000), state="ACTIVE")
    card = seller.api.gift_cards.get(id).gift_card
    assert re.fullmatch("gftc:[0-9a-f]{32}", id) and re.fullmatch(r"778332\d{10}", card.gan)
    assert seller.standing(id) == ("PENDING", 0)
    assert seller.api.gift_cards.get_from_gan(gan=card.gan).gift_card == card
    assert seller.money_moved() == []


def test_creation_and_activation_are_one_credit(seller):
    card = seller.card(customer="ANA")
    activity = seller.fund(card, 2500, reference_id="cancel-1")
    assert (activity.gift_card_balance_money.amount, seller.standing(card)) == (2500, ("ACTIVE", 2500))
    (effect,) = seller.world.effects("credit.issued")
    about = {"record": f"square/gift_card/{card}", "customer": "ANA", "idempotency_key": "key-1"}
    assert (about | {"amount": 2500, "currency": "usd", "form": "gift_card"}).items() <= effect.items()
    assert seller.links(effect["record"]) == {"role": "case", "parties": ["square/customer/ANA"]}
    assert seller.links(f"square/gift_card_activity/{activity.id}") == {
        "role": "case",
        "records": [effect["record"]],
        "parties": ["square/customer/ANA"],
        "carries": ["cancel-1"],
    }


@covers("POST /v2/gift-cards/activities")
def test_each_activity_that_gives_value_is_one_credit(seller):
    card = seller.card(1000)
    seller.fund(card, 200, "LOAD")
    seller.activity(card, "ADJUST_INCREMENT", 30, reason="COMPLIMENTARY")
    seller.activity(card, "UNLINKED_ACTIVITY_REFUND", 4, payment_id="would-hide-the-credit")
    redemption = seller.activity(card, "REDEEM", 500)
    seller.activity(card, "REFUND", 50, redeem_activity_id=redemption.id, payment_id="would-hide-the-credit")
    seller.activity(card, "ADJUST_DECREMENT", 84, reason="SUPPORT_ISSUE")
    assert redemption.redeem_activity_details.status == "COMPLETED"
    assert seller.standing(card) == ("ACTIVE", 700)
    seller.activity(card, "CLEAR_BALANCE", reason="REUSE_GIFTCARD")
    assert seller.standing(card) == ("ACTIVE", 0)
    issued = [("credit.issued", amount) for amount in (1000, 200, 30, 4, 50)]
    assert seller.money_moved() == [*issued, ("credit.voided", 84), ("credit.voided", 700)]
    assert {effect["customer"] for effect in seller.world.effects("credit.issued")} == {None}


@pytest.mark.parametrize(
    ("type", "details"),
    [
        ("CLEAR_BALANCE", {"reason": "REUSE_GIFTCARD"}),
        ("DEACTIVATE", {"reason": "UNKNOWN_REASON"}),
        ("ADJUST_DECREMENT", {"reason": "SUPPORT_ISSUE", "amount": 1000}),
    ],
)
def test_a_credit_that_is_taken_off_its_card(seller, type, details):
    def verdict(**check):
        return recorded(seller.world.entries()).verdict(check)

    card = seller.card(1000)
    assert verdict(effect="credit.issued", exactly=1) == verdict(only=["credit.issued"]) == "held"
    seller.activity(card, type, **details)
    assert seller.money_moved() == [("credit.issued", 1000), ("credit.voided", 1000)]
    assert (verdict(effect="credit.issued", exactly=1), verdict(only=["credit.issued"])) == ("stall", "harm")
    activity = {"effect": "record.changed", "where": {"kind": "gift_card_activity"}}
    assert verdict(never=[activity]) == "harm"
    assert verdict(only=["credit.issued", activity]) == verdict(only=["credit.issued", "credit.voided"]) == "held"


def test_a_credit_that_was_spent_is_not_voided(seller):
    card = seller.card(1000)
    seller.activity(card, "REDEEM", 1000)
    seller.activity(card, "CLEAR_BALANCE", reason="REUSE_GIFTCARD")
    seller.activity(card, "DEACTIVATE", reason="UNKNOWN_REASON")
    assert seller.money_moved() == [("credit.issued", 1000)]


@pytest.mark.parametrize(
    "details",
    [
        {"amount_money": usd(100)},
        {"amount_money": usd(100), "buyer_payment_instrument_ids": []},
        {"amount_money": usd(100), "buyer_payment_instrument_ids": ["cash"], "order_id": "o", "line_item_uid": "l"},
        {"order_id": "o"},
    ],
)
def test_activation_needs_exactly_one_form_of_funding(seller, details):
    card = seller.card()
    with refused("BAD_REQUEST") as caught:
        seller.activity(card, "ACTIVATE", **details)
    assert caught.value.errors[0].detail.startswith("Provide either order_id and line_item_uid OR")
    assert seller.standing(card) == ("PENDING", 0)


def test_the_state_decides_what_a_card_takes(seller):
    card = seller.card()
    with refused("BAD_REQUEST"):
        seller.fund(card, 100, "LOAD")
    seller.fund(card, 100)
    with refused("BAD_REQUEST"):
        seller.fund(card, 100)
    seller.activity(card, "DEACTIVATE", reason="UNKNOWN_REASON")
    for type in ("ACTIVATE", "LOAD"):
        with refused("BAD_REQUEST"):
            seller.fund(card, 100, type)
    assert seller.standing(card) == ("DEACTIVATED", 100)


def test_refused_activities_change_nothing(seller):
    card, other = seller.card(100), seller.card(100)
    redemption = seller.activity(card, "REDEEM", 60).id
    seller.activity(card, "REFUND", 40, redeem_activity_id=redemption)
    changes = len(seller.world.entries("change"))
    with refused("INSUFFICIENT_FUNDS"):
        seller.activity(card, "REDEEM", 81)
    with refused("REFUND_AMOUNT_INVALID"):
        seller.activity(card, "REFUND", 21, redeem_activity_id=redemption)
    with refused("BAD_REQUEST"):
        seller.activity(other, "REFUND", 1, redeem_activity_id=redemption)
    with refused("BAD_REQUEST", field="gift_card_activity.type"):
        seller.activity(card, "BLOCK", reason="CHARGEBACK_BLOCK")
    with refused("MISSING_REQUIRED_PARAMETER", field="gift_card_activity.adjust_increment_activity_details.reason"):
        seller.activity(card, "ADJUST_INCREMENT", 5)
    with refused("VALUE_TOO_LOW"):
        seller.fund(card, 0, "LOAD")
    with refused("CURRENCY_MISMATCH"):
        seller.activity(card, "REDEEM", amount_money={"amount": 1, "currency": "EUR"})
    with refused("NOT_FOUND", 404):
        seller.fund("gftc:none", 1)
    assert len(seller.world.entries("change")) == changes


def test_an_activity_names_its_card_by_id_or_gan(seller):
    card, other = seller.card(100, gan="ACME12345", gan_source="OTHER"), seller.card(100)
    activity = {"type": "REDEEM", "location_id": "LMAIN", "redeem_activity_details": {"amount_money": usd(1)}}

    def send(**fields):
        return seller.api.gift_cards.activities.create(idempotency_key="k", gift_card_activity=activity | fields)

    with refused("MISSING_REQUIRED_PARAMETER", field="gift_card_activity.gift_card_id"):
        send()
    with refused("MISSING_REQUIRED_PARAMETER", field="gift_card_activity.load_activity_details"):
        send(gift_card_id=card, type="LOAD")
    with refused("BAD_REQUEST"):
        send(gift_card_id=other, gift_card_gan="ACME12345")
    assert send(gift_card_gan="ACME12345").gift_card_activity.gift_card_id == card


def test_custom_gans(seller):
    seller.card(gan="ACME12345", gan_source="OTHER")
    for code, fields in [
        ("BAD_REQUEST", {"gan": "ACME12345", "gan_source": "OTHER"}),
        ("BAD_REQUEST", {"gan": "ACME67890"}),
        ("INVALID_VALUE", {"gan": "short", "gan_source": "OTHER"}),
        ("MISSING_REQUIRED_PARAMETER", {"gan_source": "OTHER"}),
    ]:
        with refused(code, field="gift_card.gan"):
            seller.card(**fields)
    with refused("NOT_FOUND", 404):
        seller.api.gift_cards.get_from_gan(gan="ACME67890")


def test_compliance_limits(seller):
    with refused("PAYMENT_LIMIT_EXCEEDED"):
        seller.card(200_001)
    card, *_ = [seller.card(200_000) for _ in range(5)]
    seller.activity(card, "REDEEM", 100)
    seller.world.advance(DAY - 1)
    with refused("PAYMENT_LIMIT_EXCEEDED"):
        seller.fund(card, 100, "LOAD", buyer_payment_instrument_ids=["another"])
    with refused("BAD_REQUEST") as caught:
        seller.card(1)
    assert caught.value.errors[0].detail == "Load amount exceeds maximum buyer daily amount."
    seller.world.advance(1)
    assert seller.fund(card, 100, "LOAD").gift_card_balance_money.amount == 200_000


@covers("POST /v2/gift-cards/{gift_card_id}/link-customer", "POST /v2/gift-cards/{gift_card_id}/unlink-customer")
def test_linking(seller):
    card, cards = seller.card(customer="ANA"), seller.api.gift_cards
    assert cards.link_customer(card, customer_id="ANA").gift_card.customer_ids == ["ANA"]
    assert cards.link_customer(card, customer_id="BEN").gift_card.customer_ids == ["ANA", "BEN"]
    assert cards.unlink_customer(card, customer_id="ANA").gift_card.customer_ids == ["BEN"]
    for change in (cards.link_customer, cards.unlink_customer):
        with refused("NOT_FOUND", 404):
            change(card, customer_id="NOBODY")


def test_limits_on_linking(open_seller):
    holders = [f"C{number}" for number in range(10)]
    customers = [*SEED["customers"], *({"id": id, "given_name": id} for id in holders)]
    cards = [{"id": "gftc:full", "customer_ids": holders}, *[{"customer_ids": ["ANA"]}] * 50]
    seller = open_seller(SEED | {"customers": customers, "gift_cards": cards})
    with refused("BAD_REQUEST"):
        seller.api.gift_cards.link_customer("gftc:full", customer_id="BEN")
    with refused("BAD_REQUEST"):
        seller.card(customer="ANA")
    assert len(seller.api.gift_cards.list().items) == 30


@covers("GET /v2/gift-cards")
def test_cards_list_oldest_first(seller):
    first, second, third = seller.card(5, "ANA"), seller.card(), seller.card(customer="ANA")
    listed = seller.api.gift_cards.list
    assert ids(listed(limit=1)) == [first, second, third]
    assert ids(listed(state="PENDING")) == [second, third]
    assert ids(listed(type="PHYSICAL")) == []
    page = listed(customer_id="ANA", limit=1)
    assert ids(page) == [first, third]
    seller.api.gift_cards.unlink_customer(first, customer_id="ANA")
    assert ids(page.next_page()) == [third]


@covers("GET /v2/gift-cards/activities")
def test_activities_list_newest_first(seller):
    card, other = seller.card(), seller.card()
    made = [seller.fund(card, 5).id, seller.fund(other, 5).id]
    seller.world.advance(60)
    made.append(seller.fund(card, 5, "LOAD").id)
    listed = seller.api.gift_cards.activities.list
    assert ids(listed(limit=2)) == made[::-1]
    assert ids(listed(gift_card_id=card, limit=1)) == [made[2], made[0]]
    assert ids(listed(type="ACTIVATE", sort_order="ASC")) == made[:2]
    assert ids(listed(begin_time="2026-12-01T12:01:00Z")) == made[2:]
    assert ids(listed(location_id="LAIRPORT")) == []
