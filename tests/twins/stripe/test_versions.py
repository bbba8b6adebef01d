import json

import pytest

from tests.twins.stripe.account import PERIOD_END, PLAN, refused

ACACIA = "2025-02-24.acacia"


@pytest.fixture
def old(api):
    return api.client(api.key, stripe_version=ACACIA)


def test_acacia_ties_records_together_by_fields(old):
    subscription = old.subscriptions.retrieve("sub_ana", {"expand": ["latest_invoice.payment_intent"]})
    invoice = subscription.latest_invoice
    assert subscription.current_period_end == PERIOD_END and "current_period_end" not in subscription["items"].data[0]
    assert (invoice.subscription, invoice.charge, invoice.paid, "parent" in invoice) == ("sub_ana", "ch_1", True, False)
    assert invoice.payment_intent.invoice == old.charges.retrieve("ch_1").invoice == "in_1"
    line = old.invoices.retrieve("in_1", {"expand": ["lines.data.price.product"]}).lines.data[0]
    assert (line.type, line.price.product.name, line.proration) == ("subscription", "Pro", False)


def test_acacia_takes_its_own_parameters(api, old):
    old.coupons.create({"id": "HALF", "percent_off": 50, "duration": "forever"})
    assert old.promotion_codes.create({"coupon": "HALF"}).coupon.percent_off == 50
    assert old.subscriptions.create(PLAN | {"coupon": "HALF"}).discount.coupon.id == "HALF"
    assert refused(api.subscriptions.create, PLAN | {"coupon": "HALF"}).code == "parameter_unknown"
    assert refused(old.customers.create, {"coupon": "HALF"}).status == 501
    assert old.invoice_items.create({"customer": "cus_ana", "unit_amount": 100, "quantity": 2}).unit_amount == 100
    refund = old.refunds.create({"charge": "ch_1", "amount": 100}).id
    assert old.credit_notes.create({"invoice": "in_1", "amount": 100, "refund": refund}).refund == refund
    assert old.subscriptions.update("sub_ana", {"billing_cycle_anchor": "now"}).current_period_end > PERIOD_END


def test_only_acacia_has_the_upcoming_invoice(api, old):
    upcoming = old.invoices.retrieve("upcoming", {"customer": "cus_ana"})
    assert (upcoming.total, upcoming.subscription) == (4800, "sub_ana")
    assert (
        old.invoices.retrieve("upcoming", {"subscription": "sub_ana", "subscription_cancel_now": True}).total == -1600
    )
    assert refused(api.invoices.retrieve, "upcoming", {"customer": "cus_ana"}).status == 404


def test_a_seed_sets_the_version_of_events_and_of_requests_that_name_none(open_account):
    api = open_account(webhooks=["stripe"], account=[{"api_version": ACACIA}])
    assert "current_period_end" not in api.subscriptions.update("sub_ana", {"cancel_at_period_end": True})
    event = json.loads(api.world.inbox.take().body)
    assert (event["api_version"], event["data"]["object"]["current_period_end"]) == (ACACIA, PERIOD_END)
    answer = api.raw("GET", "/v1/invoices/in_1")
    assert (answer.headers["Stripe-Version"], answer.json["subscription"]) == (ACACIA, "sub_ana")
