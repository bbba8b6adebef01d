import json

import pytest
from square.utils.webhooks_helper import verify_signature

from greenroom_core.wire import Outcome, Site, Webhook
from greenroom_square import SquareTwin
from greenroom_square.webhooks import signature
from tests.support import SHARED
from tests.twins.square.seller import refused

VECTORS = SHARED / "data/square/webhook-signature-vector.json"


@pytest.fixture
def seller(open_seller):
    return open_seller(webhooks=["square"])


def events(seller):
    seller.world.drain()
    return [json.loads(received.body) for received in seller.world.inbox.take_all()]


@pytest.mark.skipif(not VECTORS.exists(), reason="Square's published vectors are not here")
def test_the_published_vectors():
    vectors = json.loads(VECTORS.read_text())["vectors"]
    made = [signature(case["signature_key"], case["notification_url"], case["body"].encode()) for case in vectors]
    assert made and made == [case["signature"] for case in vectors]


def test_the_sdk_verifies_a_delivery(seller):
    customer = seller.api.customers.create(given_name="Zoë").customer
    received, env = seller.world.inbox.take(), seller.world.env
    signed = {
        "signature_header": received.headers["x-square-hmacsha256-signature"],
        "signature_key": env["SQUARE_WEBHOOK_SECRET"],
        "notification_url": env["SQUARE_WEBHOOK_URL"],
    }
    assert verify_signature(request_body=received.body.decode(), **signed)
    assert not verify_signature(request_body=received.body.decode() + " ", **signed)
    event = json.loads(received.body)
    assert (event["type"], event["merchant_id"]) == ("customer.created", seller.api.merchants.get("me").merchant.id)
    record = seller.world.record(f"square/customer/{customer.id}")
    assert event["data"] == {"type": "customer", "id": customer.id, "object": {"customer": record}}


def test_payment_and_refund_events(seller):
    payment = seller.pay(idempotency_key="k")
    seller.pay(idempotency_key="k")
    with refused("REFUND_AMOUNT_INVALID"):
        seller.refund(payment.id, 5000)
    seller.refund(payment.id, 100)
    seller.world.advance(5)
    sent = [event for event in events(seller) if not event["type"].startswith("order.")]
    assert [(event["type"], event["data"]["object"][event["data"]["type"]]["status"]) for event in sent] == [
        ("payment.created", "COMPLETED"),
        ("payment.updated", "COMPLETED"),
        ("refund.created", "PENDING"),
        ("payment.updated", "COMPLETED"),
        ("refund.updated", "COMPLETED"),
    ]
    assert len({event["event_id"] for event in sent}) == 5


def test_gift_card_and_customer_events(seller):
    seller.card(100, "ANA")
    seller.api.customers.update("ANA", note="Leaving")
    seller.api.customers.delete("ANA")
    sent = events(seller)
    assert [event["type"].removeprefix("gift_card") for event in sent] == [
        *(".created", ".updated", ".customer_linked", ".updated", ".activity.created"),
        *("customer.updated", "customer.deleted", ".updated", ".customer_unlinked", "card.disabled"),
    ]
    assert sent[2]["data"]["object"]["linked_customer_id"] == sent[8]["data"]["object"]["unlinked_customer_id"] == "ANA"
    assert sent[6]["data"]["deleted"] is True


def test_a_failed_delivery_comes_again_after_a_minute(seller):
    world = seller.world
    world.inbox.answers.append(500)
    seller.card()
    first = world.inbox.take()
    world.drain()
    assert world.entries("delivery")[0].data["retry_in"] == 60
    world.advance(60)
    second = world.inbox.take()
    assert second.body == first.body and "square-retry-number" not in first.headers
    assert (second.headers["square-retry-number"], second.headers["square-retry-reason"]) == ("1", "http_error")


def test_eleven_retries_in_a_day():
    waits = [SquareTwin().retry_after(Webhook("id", "t", {}, 0, attempt), Outcome(500)) for attempt in range(1, 13)]
    assert waits == [minutes * 60 for minutes in (1, 2, 4, 8, 16, 32, 60, 120, 240, 480, 480)] + [None]


@pytest.mark.parametrize(("failure", "reason"), [("timeout", "http_timeout"), ("connection", "other_error")])
def test_a_retry_says_why(failure, reason):
    webhook = Webhook("id", "t", {}, 0, 2, Outcome(failure=failure))
    assert SquareTwin().sign(webhook, Site("square", "", b"key"), 0).headers["square-retry-reason"] == reason
