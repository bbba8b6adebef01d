import pytest
import stripe

from greenroom_core.wire import Outcome, Webhook
from greenroom_stripe import StripeTwin
from tests.twins.stripe.account import DAY, START, refused


def verified(api, hook, secret=None):
    secret = secret or api.world.env["STRIPE_WEBHOOK_SECRET"]
    return stripe.Webhook.construct_event(hook.body, hook.headers["Stripe-Signature"], secret)


def test_the_sdk_verifies_an_event_that_names_its_request(open_account):
    api = open_account(["stripe"])
    answer = api.subscriptions.update(
        "sub_ana", {"metadata": {"a": "1"}, "expand": ["customer"]}, {"idempotency_key": "k"}
    )
    hook = api.world.inbox.take()
    event = verified(api, hook)
    assert (event.type, event.created, event.data.object.customer) == (
        "customer.subscription.updated",
        START,
        "cus_ana",
    )
    assert event.data.previous_attributes.to_dict() == {"metadata": {"a": None}}
    assert event.request.to_dict() == {"id": answer.last_response.request_id, "idempotency_key": "k"}
    assert api.events.retrieve(event.id).to_dict() == event.to_dict()
    api.world.drain()
    assert api.world.entries("delivery")[0].data["about"] == ["stripe/subscription/sub_ana"]
    with pytest.raises(stripe.SignatureVerificationError):
        verified(api, hook, "whsec_other")


def test_timers_send_events_without_a_request(open_account):
    api = open_account(["stripe"])
    api.world.advance(11 * DAY)
    api.world.drain()
    events = {event.type: event for event in (verified(api, hook) for hook in api.world.inbox.take_all())}
    assert [events[f"invoice.{name}"].data.object.status for name in ("created", "finalized", "paid")] == [
        "draft",
        "open",
        "paid",
    ]
    assert {event.request.id for event in events.values()} == {None}


def test_a_failed_delivery_is_sent_again(open_account):
    api = open_account(["stripe"])
    api.world.inbox.answers += [500, 302]
    api.customers.create()
    for wait in (60, 120, 0):
        api.world.drain()
        api.world.advance(wait)
    assert [entry.data["retry_in"] for entry in api.world.entries("delivery")] == [60, 120, None]
    assert len({verified(api, hook).id for hook in api.world.inbox.take_all()}) == 1


def test_retries_end_within_three_days():
    hooks = (Webhook("id", "type", {}, START, attempt) for attempt in range(1, 30))
    delays = [StripeTwin().retry_after(hook, Outcome(500)) for hook in hooks]
    assert 2 * DAY < sum(delays[: delays.index(None)]) <= 3 * DAY


def test_events_are_filtered_and_kept_for_30_days(open_account):
    api = open_account(subscriptions=[])
    assert api.event_types() == []
    api.refunds.create({"charge": "ch_ana"})
    assert [event.type for event in api.events.list({"type": "charge.*"})] == ["charge.refunded"]
    (event,) = api.events.list({"types": ["refund.created", "invoice.paid"]}).data
    api.world.advance(30 * DAY)
    assert (api.event_types(), refused(api.events.retrieve, event.id).status) == ([], 404)
