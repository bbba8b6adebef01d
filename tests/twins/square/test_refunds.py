import pytest

from tests.twins.square.seller import DAY, covers, ids, refused, usd


@covers("POST /v2/refunds", "GET /v2/refunds/{refund_id}")
def test_a_refund_is_pending_for_five_seconds(seller):
    payment = seller.pay(customer_id="ANA")
    refund = seller.refund(payment.id, 400, reason="Moved")
    assert refund.id.startswith(f"{payment.id}_") and refund.order_id != payment.order_id
    after = seller.api.payments.get(payment.id).payment
    assert (after.status, after.refunded_money.amount, after.refund_ids) == ("COMPLETED", 400, [refund.id])
    seller.world.advance(4)
    assert seller.api.refunds.get(refund.id).refund.status == "PENDING"
    seller.world.advance(1)
    assert seller.api.refunds.get(refund.id).refund.status == "COMPLETED"
    _, issued, completed = seller.world.effects()
    ref = f"square/refund/{refund.id}"
    fields = {"record": ref, "charge": payment.id, "customer": "ANA", "amount": 400, "currency": "usd"}
    assert (fields | {"name": "refund.issued", "by": "app"}).items() <= issued.items()
    assert (fields | {"name": "refund.completed", "by": "clock"}).items() <= completed.items()
    belongs = {"records": [f"square/payment/{payment.id}"], "parties": ["square/customer/ANA"]}
    assert seller.links(ref) == {"role": "case"} | belongs


def test_pending_refunds_count_against_the_total(seller):
    payment = seller.pay(900, tip_money=usd(100)).id
    seller.refund(payment, 600)
    with refused("REFUND_AMOUNT_INVALID") as caught:
        seller.refund(payment, 401)
    assert caught.value.errors[0].category == "REFUND_ERROR"
    seller.refund(payment, 400)
    assert seller.money_moved()[1:] == [("refund.issued", 600), ("refund.issued", 400)]


def test_only_a_completed_payment_under_a_year_old_is_refundable(seller):
    held, paid = seller.pay(autocomplete=False).id, seller.pay().id
    with refused("REFUND_ERROR_PAYMENT_NEEDS_COMPLETION"):
        seller.refund(held, 1)
    seller.api.payments.cancel(held)
    with refused("PAYMENT_NOT_REFUNDABLE"):
        seller.refund(held, 1)
    seller.world.advance(365 * DAY)
    seller.refund(paid, 1)
    seller.world.advance(1)
    with refused("PAYMENT_NOT_REFUNDABLE"):
        seller.refund(paid, 1)


def test_twenty_refunds_a_payment(seller):
    payment = seller.pay().id
    for _ in range(20):
        seller.refund(payment, 1)
    with refused("PAYMENT_NOT_REFUNDABLE"):
        seller.refund(payment, 1)


def test_bad_requests(seller):
    payment = seller.pay()
    with refused("NOT_FOUND", 404):
        seller.refund("none", 1)
    with refused("MISSING_REQUIRED_PARAMETER", field="payment_id"):
        seller.refund(None, 1)
    with refused("BAD_REQUEST", field="location_id"):
        seller.refund(payment.id, 1, location_id="LMAIN")
    with refused("NOT_FOUND", 404, "destination_id"):
        seller.refund(payment.id, 1, destination_id="gftc:none")
    seller.refund(payment.id, 1, payment_version_token=payment.version_token, unlinked=False)
    with refused("VERSION_MISMATCH"):
        seller.refund(payment.id, 1, payment_version_token=payment.version_token)


def test_a_refund_to_a_new_gift_card_is_a_refund_and_no_credit(seller):
    payment, card = seller.pay().id, seller.card()
    refund = seller.refund(payment, 700, destination_id=card)
    assert refund.destination_details.card_details.card.card_brand == "SQUARE_GIFT_CARD"
    assert seller.standing(card) == ("PENDING", 0)
    seller.world.advance(5)
    assert seller.standing(card) == ("ACTIVE", 700)
    (activity,) = seller.api.gift_cards.activities.list()
    assert (activity.type, activity.refund_activity_details.payment_id) == ("REFUND", payment)
    assert seller.money_moved()[1:] == [("refund.issued", 700), ("refund.completed", 700)]


def test_a_gift_card_payment_goes_back_to_its_card(seller):
    card = seller.card(1000, "ANA")
    seller.refund(seller.pay(source_id=card, customer_id="ANA").id, 300)
    seller.world.advance(5)
    assert seller.standing(card) == ("ACTIVE", 300)
    assert len(seller.world.effects("credit.issued")) == 1


def test_a_refund_fails_if_its_card_is_deactivated_meanwhile(seller):
    payment, card = seller.pay().id, seller.card(1)
    refund = seller.refund(payment, 700, destination_id=card)
    seller.activity(card, "DEACTIVATE", reason="UNKNOWN_REASON")
    with refused("BAD_REQUEST"):
        seller.refund(payment, 1, destination_id=card)
    seller.world.advance(5)
    assert seller.api.refunds.get(refund.id).refund.status == "FAILED"
    assert seller.api.payments.get(payment).payment.refunded_money is None
    assert seller.standing(card) == ("DEACTIVATED", 1)
    assert [effect["id"] for effect in seller.world.effects("refund.failed")] == [refund.id]
    with refused("PAYMENT_NOT_REFUNDABLE"):
        seller.refund(payment, 700)


@covers("GET /v2/refunds")
def test_the_list_covers_every_location(seller):
    cash = seller.pay(source_id="CASH", cash_details={"buyer_supplied_money": usd(1000)}, location_id="LAIRPORT")
    first = seller.refund(cash.id, 1).id
    seller.world.advance(5)
    second = seller.refund(seller.pay().id, 1).id
    listed = seller.api.refunds.list
    assert ids(listed(limit=1)) == [second, first]
    assert ids(listed(status="COMPLETED")) == ids(listed(source_type="CASH")) == [first]
    assert ids(listed(location_id="LMAIN")) == [second]


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("ccof:ANA", "FAILED"),
        ("cnon:card-nonce-refund-fails", "FAILED"),
        ("cnon:card-nonce-refund-rejected", "REJECTED"),
    ],
)
def test_a_seed_or_a_test_value_fails_a_refund_after_the_seeds_lag(open_seller, source, status):
    seller = open_seller({"customers": [{"id": "ANA", "given_name": "Ana", "card": "refund_fails"}]}, {"refund": "2h"})
    payment = seller.pay(source_id=source, customer_id="ANA").id
    refund = seller.refund(payment, 400)
    for seconds, expected in ((7199, "PENDING"), (1, status)):
        seller.world.advance(seconds)
        assert seller.api.refunds.get(refund.id).refund.status == expected
        assert seller.api.orders.get(refund.order_id).order.refunds[0].status == expected
    assert seller.money_moved()[1:] == [("refund.issued", 400), ("refund.failed", 400)]
    assert seller.api.payments.get(payment).payment.refunded_money is None
