import json

import pytest
from square.utils.webhooks_helper import verify_signature

from greenroom_core.wire import Outcome, Site, Webhook
from greenroom_square import SquareTwin
from greenroom_square.webhooks import signature
from tests.support import SHARED
from tests.twins.square.seller import CLUB, DAY, refused
from tests.twins.square.spec import event_problems

VECTORS = SHARED / "data/square/webhook-signature-vector.json"


@pytest.fixture
def seller(open_seller):
    return open_seller(webhooks=["square"])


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
    sent = [event for event in seller.events() if not event["type"].startswith("order.")]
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
    sent = seller.events()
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


def test_every_event_is_sent_and_fits_the_spec(open_seller):
    seller = open_seller(CLUB, webhooks=["square"])
    api = seller.api
    api.locations.update(api.locations.create(location={"name": "Pier"}).location.id, location={"mcc": "5814"})
    customer = api.customers.create(given_name="Cy").customer.id
    api.cards.create(idempotency_key="k", source_id="cnon:card-nonce-ok", card={"customer_id": customer})
    seller.card(5, customer), api.customers.update(customer, note="VIP"), api.customers.delete(customer)
    api.catalog.object.delete("WEEKLY"), api.invoices.delete(seller.invoice().id)
    api.subscriptions.cancel(seller.subscribe().id)
    seller.refund(api.payments.list().items[0].id, 1)
    later = {"request_type": "BALANCE", "due_date": "2026-12-02", "automatic_payment_source": "CARD_ON_FILE"}
    id = seller.invoice(later | {"card_id": "ccof:ANA"}).id
    api.invoices.update(id, invoice={"version": 0, "title": "Tea"}), api.invoices.publish(id, version=1)
    api.cards.disable("ccof:ANA"), seller.world.advance(DAY)
    api.invoices.cancel(id, version=api.invoices.get(id).invoice.version)
    sent = seller.events()
    assert {event["type"] for event in sent} == set(SquareTwin.webhook_types)
    assert [problem for event in sent for problem in event_problems(event)] == []
    verbs = [event["type"].removeprefix("invoice.") for event in sent if event["data"].get("id") == id]
    assert verbs == ["created", "updated", "published", "scheduled_charge_failed", "canceled"]
