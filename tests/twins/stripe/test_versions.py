import json

import pytest

from greenroom_core.clock import from_iso
from tests.twins.stripe.account import DAY, PERIOD_END, PLAN, PRO, SEED, Account, refused

ACACIA = "2025-02-24.acacia"


@pytest.fixture
def old(api):
    return api.client(api.key, stripe_version=ACACIA)


def test_acacia_ties_records_together_by_fields(old):
    subscription = old.subscriptions.retrieve("sub_ana", {"expand": ["latest_invoice.payment_intent"]})
    invoice = subscription.latest_invoice
    assert subscription.current_period_end == PERIOD_END
    assert (invoice.subscription, invoice.charge, invoice.paid) == ("sub_ana", "ch_1", True)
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


@pytest.mark.parametrize(
    ("today", "version", "known"),
    [
        ("2025-03-01", ACACIA, []),
        ("2025-11-10", ACACIA, ["parent"]),
        ("2025-11-10", "2025-10-29.clover", ["parent"]),
        ("2025-11-10", "2026-03-25.dahlia", ["parent", "customer_account"]),
        ("2026-11-04", "2025-10-29.clover", ["parent", "customer_account", "status_details"]),
    ],
)
def test_a_field_shows_once_the_version_or_the_date_has_it(serve, today, version, known):
    seed = {"stripe": SEED | {"account": [{"api_version": version}]}}
    api = Account(serve(seed, ["stripe"], start=from_iso(f"{today}T12:00:00Z")))
    notes = {"object": "invoice", "parent": "kept", "order_reference": "x" * 30}
    form = "&".join(f"metadata[{name}]={value}" for name, value in notes.items())
    answer = api.raw("POST", "/v1/invoices/in_1", f"{form}&expand[]=customer").json
    event = json.loads(api.world.inbox.take().body)["data"]["object"]
    for invoice in (answer, event):
        assert [name for name in ("parent", "customer_account", "status_details") if name in invoice] == known
        assert ("parent" in invoice["lines"]["data"][0]) == ("parent" in known)
        assert invoice["metadata"] == notes
    assert ("customer_account" in answer["customer"]) == ("customer_account" in known)
    assert "customer_account" in api.world.record("stripe/invoice/in_1")


def test_before_clover_a_subscription_is_classic(api, old):
    assert api.subscriptions.create(PLAN).billing_mode.type == "flexible"
    trial = old.subscriptions.create(PLAN | {"trial_period_days": 7, "expand": ["latest_invoice"]})
    assert trial.billing_mode.type == "classic"
    assert trial.latest_invoice.lines.data[0].description == "Trial period for Pro"


@pytest.mark.parametrize(("mode", "credit"), [("classic", -9600), ("flexible", -4800)])
def test_classic_credits_the_current_price_and_flexible_what_was_billed(api, mode, credit):
    subscription = api.subscriptions.create(PLAN | {"billing_mode": {"type": mode}})
    for quantity, behavior in ((2, "none"), (3, "always_invoice")):
        items = [{"id": subscription["items"].data[0].id, "quantity": quantity}]
        api.subscriptions.update(subscription.id, {"items": items, "proration_behavior": behavior})
    assert [line.amount for line in api.latest_invoice(subscription.id).lines.data] == [credit, 14400]


@pytest.mark.parametrize(("before", "interval"), [(4800, "year"), (0, "month")])
def test_classic_starts_a_new_period_for_a_new_interval_or_a_first_paid_price(open_account, before, interval):
    new = PRO | {"id": "price_new", "unit_amount": 50_000, "recurring": {"interval": interval}}
    api = open_account(prices=[PRO | {"unit_amount": before}, new], subscriptions=[])
    subscription = api.subscriptions.create(PLAN | {"billing_mode": {"type": "classic"}})
    api.world.advance(DAY)
    items = [{"id": subscription["items"].data[0].id, "price": "price_new"}]
    changed = api.subscriptions.update(subscription.id, {"items": items})
    assert changed.billing_cycle_anchor == subscription.billing_cycle_anchor + DAY
    assert api.latest_invoice(subscription.id).total == 50_000 - round(before * 30 / 31)
