import pytest

from tests.twins.square.seller import DAY, SEED, covers, ids, refused, usd


@covers("POST /v2/payments", "GET /v2/payments/{payment_id}")
def test_a_card_payment_completes_at_once(seller):
    payment = seller.pay(1000, tip_money=usd(150), customer_id="ANA", reference_id="order-1")
    assert seller.api.payments.get(payment.id).payment == payment
    assert (payment.status, payment.total_money.amount, payment.location_id) == ("COMPLETED", 1150, "LMAIN")
    assert (payment.card_details.status, payment.card_details.card.last4) == ("CAPTURED", "5858")
    assert payment.receipt_number == payment.id[:4] and payment.receipt_url.endswith(payment.id)
    (effect,) = seller.world.effects()
    assert {"name": "charge.made", "customer": "ANA", "amount": 1150, "currency": "usd"}.items() <= effect.items()
    assert seller.links(effect["record"]) == {
        "role": "case",
        "records": [f"square/order/{payment.order_id}"],
        "parties": ["square/customer/ANA"],
        "carries": ["order-1"],
    }


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("cnon:card-nonce-declined", "GENERIC_DECLINE"),
        ("cnon:card-nonce-rejected-cvv", "CVV_FAILURE"),
        ("cnon:card-nonce-rejected-postalcode", "ADDRESS_VERIFICATION_FAILURE"),
        ("cnon:card-nonce-rejected-expiration", "INVALID_EXPIRATION"),
        ("ccof:customer-card-id-declined", "GENERIC_DECLINE"),
    ],
)
def test_a_decline_keeps_a_failed_payment_and_uses_up_its_key(seller, source, code):
    for _ in range(2):
        with refused(code) as caught:
            seller.pay(source_id=source, customer_id="ANA", idempotency_key="k")
    assert caught.value.errors[0].category == "PAYMENT_METHOD_ERROR"
    assert seller.api.payments.get(caught.value.body["payment"]["id"]).payment.status == "FAILED"
    with refused("IDEMPOTENCY_KEY_REUSED"):
        seller.pay(customer_id="ANA", idempotency_key="k")
    assert seller.money_moved() == [("charge.failed", 1000)]
    assert seller.world.entries("call")[0].data["refused"] == code


def test_other_sources(seller):
    cash = seller.pay(source_id="CASH", cash_details={"buyer_supplied_money": usd(2000)})
    assert (cash.source_type, cash.cash_details.change_back_money.amount) == ("CASH", 1000)
    check = {"type": "CHECK", "source": "Bank"}
    assert seller.pay(source_id="EXTERNAL", external_details=check).external_details.type == "CHECK"
    assert seller.pay(external_details=check).external_details is None
    assert seller.pay(source_id="ccof:customer-card-id-ok", customer_id="ANA").card_details.entry_method == "ON_FILE"
    assert seller.pay(source_id="cnon:gift-card-nonce-ok").card_details.card.card_brand == "SQUARE_GIFT_CARD"


def test_paying_with_a_gift_card_redeems_it(seller):
    card = seller.card(1500, "ANA")
    payment = seller.pay(source_id=card, customer_id="ANA")
    assert seller.api.gift_cards.activities.list().items[0].redeem_activity_details.payment_id == payment.id
    with refused("INSUFFICIENT_FUNDS"):
        seller.pay(source_id=card, customer_id="ANA")
    with refused("BAD_REQUEST"):
        seller.pay(1, source_id=card, customer_id="BEN")
    with refused("GENERIC_DECLINE"):
        seller.pay(1, source_id=seller.card(customer="ANA"), customer_id="ANA")
    assert seller.standing(card) == ("ACTIVE", 500)


@pytest.mark.parametrize(
    ("params", "code", "status"),
    [
        ({"source_id": "cnon:card-nonce-already-used"}, "CARD_TOKEN_USED", 400),
        ({"source_id": "cnon:made-up"}, "NOT_FOUND", 404),
        ({"source_id": "ccof:customer-card-id-ok"}, "MISSING_REQUIRED_PARAMETER", 400),
        ({"source_id": "CASH"}, "MISSING_REQUIRED_PARAMETER", 400),
        ({"source_id": "EXTERNAL"}, "MISSING_REQUIRED_PARAMETER", 400),
        ({"source_id": "CASH", "cash_details": {"buyer_supplied_money": usd(999)}}, "VALUE_TOO_LOW", 400),
        ({"amount_money": {"amount": 1, "currency": "CAD"}}, "CURRENCY_MISMATCH", 400),
        ({"customer_id": "NOBODY"}, "NOT_FOUND", 404),
        ({"location_id": "NOWHERE"}, "NOT_FOUND", 404),
        ({"delay_duration": "PT1H"}, "BAD_REQUEST", 400),
        ({"delay_duration": "P8D", "autocomplete": False}, "INVALID_VALUE", 400),
        ({"delay_duration": "soon", "autocomplete": False}, "INVALID_VALUE", 400),
    ],
)
def test_a_refusal_changes_nothing_and_leaves_the_key_free(seller, params, code, status):
    with refused(code, status):
        seller.pay(idempotency_key="k", **params)
    assert seller.world.entries("change") == []
    assert seller.pay(idempotency_key="k").status == "COMPLETED"


@covers("POST /v2/payments/{payment_id}/complete")
def test_money_moves_at_capture(seller):
    payment, payments = seller.pay(autocomplete=False), seller.api.payments
    assert (payment.status, payment.delayed_until, payment.receipt_url) == (
        "APPROVED",
        "2026-12-08T12:00:00.000Z",
        None,
    )
    assert seller.money_moved() == []
    with refused("VERSION_MISMATCH"):
        payments.complete(payment.id, version_token="stale")
    completed = payments.complete(payment.id, version_token=payment.version_token).payment
    assert completed.status == "COMPLETED" and completed.version_token != payment.version_token
    seller.world.advance(8 * DAY)
    assert payments.complete(payment.id).payment == completed
    with refused("BAD_REQUEST"):
        payments.cancel(payment.id)
    assert seller.money_moved() == [("charge.made", 1000)]


@covers("POST /v2/payments/{payment_id}/cancel")
def test_cancel(seller):
    payment = seller.api.payments.cancel(seller.pay(autocomplete=False).id).payment
    assert (payment.status, payment.card_details.status) == ("CANCELED", "VOIDED")
    with refused("BAD_REQUEST"):
        seller.api.payments.complete(payment.id)
    assert seller.money_moved() == []


def test_an_approval_runs_out(seller):
    week = seller.pay(autocomplete=False).id
    hour = seller.pay(5, autocomplete=False, delay_duration="PT1H", delay_action="COMPLETE").id
    seller.world.advance(3600)
    assert [seller.api.payments.get(id).payment.status for id in (week, hour)] == ["APPROVED", "COMPLETED"]
    seller.world.advance(7 * DAY)
    assert seller.api.payments.get(week).payment.status == "CANCELED"
    assert [(effect["amount"], effect["by"]) for effect in seller.world.effects("charge.made")] == [(5, "clock")]


@covers("GET /v2/payments")
def test_the_list_covers_a_year_at_the_main_location(open_seller):
    ages = {"old": "-400d", "first": "-3d", "second": "-2d"}
    payments = [{"id": id, "amount_money": usd(len(id)), "created": age} for id, age in ages.items()]
    payments.append({"id": "away", "amount_money": usd(1), "location_id": "LAIRPORT", "created": "-1d"})
    seller = open_seller(SEED | {"payments": payments})
    listed = seller.api.payments.list
    assert ids(listed(limit=1)) == ids(listed(limit=500, last4="5858", card_brand="VISA")) == ["second", "first"]
    assert ids(listed(location_id="LAIRPORT")) == ["away"]
    assert ids(listed(begin_time="2020-01-01T00:00:00Z", sort_order="ASC")) == ["old", "first", "second"]
    assert ids(listed(end_time="2026-11-29T00:00:00Z")) == ids(listed(total=5)) == ["first"]
    assert ids(listed(last4="1111")) == ids(listed(is_offline_payment=True)) == []
    seller.refund("first", 1)
    assert ids(listed(sort_field="UPDATED_AT", limit=1)) == ["first", "second"]
    assert ids(listed(updated_at_begin_time="2026-12-01T00:00:00Z")) == ["first"]
    with refused("INVALID_TIME", field="begin_time"):
        listed(begin_time="yesterday")
    with refused("INVALID_TIME_RANGE"):
        listed(begin_time="2026-02-01T00:00:00Z", end_time="2026-01-01T00:00:00Z")


@covers("PUT /v2/payments/{payment_id}")
def test_an_approved_payment_is_edited_with_its_order(seller):
    payment, payments = seller.pay(autocomplete=False), seller.api.payments
    edits = {"amount_money": usd(700), "tip_money": usd(50), "version_token": payment.version_token}
    assert payments.update(payment.id, idempotency_key="k", payment=edits).payment.total_money.amount == 750
    with refused("VERSION_MISMATCH"):
        payments.update(payment.id, idempotency_key="l", payment=edits)
    payments.complete(payment.id)
    with refused("BAD_REQUEST"):
        payments.update(payment.id, idempotency_key="m", payment={"tip_money": usd(1)})
    assert seller.api.orders.get(payment.order_id).order.total_money.amount == 750
    assert seller.money_moved() == [("charge.made", 750)]


@covers("POST /v2/payments/cancel")
def test_cancel_by_idempotency_key(seller):
    payment, payments = seller.pay(autocomplete=False, idempotency_key="held"), seller.api.payments
    for key in ("held", "held", "unknown"):
        payments.cancel_by_idempotency_key(idempotency_key=key)
    assert payments.get(payment.id).payment.status == seller.api.orders.get(payment.order_id).order.state == "CANCELED"
    seller.pay(idempotency_key="paid")
    with refused("BAD_REQUEST"):
        payments.cancel_by_idempotency_key(idempotency_key="paid")
