"""sub_ana pays 4800 a month, and 10 of its period's 30 days are left."""

import pytest

from tests.twins.stripe.account import DAY, HOUR, PERIOD_END, PLAN, PRO, START, ids, refused

TEAM = PRO | {"id": "price_team", "unit_amount": 9000}
YEARLY = PRO | {"id": "price_year", "unit_amount": 36500, "recurring": {"interval": "year"}}


@pytest.fixture
def api(open_account):
    return open_account(prices=[PRO, TEAM, YEARLY])


def item(api):
    return api.subscription_items.list({"subscription": "sub_ana"}).data[0].id


def swap(api, price, **params):
    return api.subscriptions.update("sub_ana", {"items": [{"id": item(api), "price": price}]} | params)


def amounts(invoice):
    return [line.amount for line in invoice.lines.data]


def pending(api):
    return [each.amount for each in api.invoice_items.list({"pending": True})][::-1]


def test_an_upgrade_is_prorated_on_the_next_invoice_as_its_preview_says(api):
    change = {"items": [{"id": item(api), "price": "price_team"}]}
    preview = api.invoices.create_preview({"subscription": "sub_ana", "subscription_details": change})
    assert (amounts(preview), preview.created, preview.id[:11]) == ([-1600, 3000, 9000], PERIOD_END, "upcoming_in")
    assert (api.world.entries("change"), pending(api)) == ([], [])
    assert api.subscriptions.update("sub_ana", change).plan.id == "price_team"
    assert (pending(api), api.news()) == ([-1600, 3000], ["subscription.changed"])
    api.world.advance(10 * DAY + HOUR)
    invoice = api.latest_invoice()
    assert (amounts(invoice), api.amounts("charge.made")) == (amounts(preview), [10400])
    assert invoice.lines.data[0].parent.subscription_item_details.proration_details.credited_items.invoice == "in_1"


def test_always_invoice_bills_now_and_a_downgrade_becomes_credit(api):
    swap(api, "price_team", proration_behavior="always_invoice")
    assert (api.latest_invoice().billing_reason, api.amounts("charge.made")) == ("subscription_update", [1400])
    assert "subscription.changed" in api.news()
    api.world.advance(5 * DAY)
    swap(api, "price_pro", proration_behavior="always_invoice")
    assert (amounts(api.latest_invoice()), api.amounts("credit.issued")) == ([-1500, 800], [700])
    assert api.customers.retrieve("cus_ana").balance == -700


def test_only_what_was_billed_is_credited(api):
    swap(api, "price_team", proration_behavior="none")
    assert pending(api) == []
    api.subscriptions.cancel("sub_ana", {"prorate": True, "invoice_now": True})
    assert (api.latest_invoice().total, api.amounts("credit.issued")) == (-1600, [1600])
    assert refused(api.invoices.create_preview, {"subscription": "sub_ana"}).code == "invoice_upcoming_none"


def test_a_plain_cancellation_drops_pending_prorations(api):
    swap(api, "price_team")
    api.subscriptions.cancel("sub_ana")
    assert pending(api) == []


def test_a_new_interval_keeps_the_anchor_unless_asked(api):
    period = swap(api, "price_year")["items"].data[0]
    assert (period.current_period_start, period.current_period_end) == (START - 20 * DAY, START + 345 * DAY)
    assert amounts(api.latest_invoice()) == [-1600, 34500]
    assert swap(api, "price_pro", billing_cycle_anchor={"type": "now"}).billing_cycle_anchor == START
    assert amounts(api.latest_invoice()) == [-34500, 4800]


def test_a_declined_upgrade_is_past_due_or_undone(api):
    api.use_card("chargeCustomerFail")
    now = {"proration_behavior": "always_invoice"}
    assert refused(lambda: swap(api, "price_team", payment_behavior="error_if_incomplete", **now)).status == 402
    assert (api.subscriptions.retrieve("sub_ana").plan.id, pending(api)) == ("price_pro", [])
    assert swap(api, "price_team", **now).status == "past_due"


def test_items_are_added_changed_and_deleted(api):
    first = item(api)
    assert "from 1 to" in refused(api.subscription_items.delete, first).message
    assert "same price" in refused(api.subscriptions.update, "sub_ana", {"items": [{"price": "price_pro"}]}).message
    added = api.subscription_items.create({"subscription": "sub_ana", "price": "price_team"})
    assert api.subscription_items.update(first, {"quantity": 2}).quantity == 2
    assert api.subscription_items.retrieve(added.id).current_period_end == PERIOD_END
    assert api.subscription_items.delete(added.id).deleted
    assert pending(api) == [3000, -1600, 3200, -3000]
    assert refused(api.subscription_items.retrieve, added.id).status == 404
    assert refused(api.subscription_items.update, first, {"proration_date": 1}).param == "proration_date"


def test_a_trial_can_be_granted_and_ended(api):
    granted = api.subscriptions.update("sub_ana", {"trial_end": START + 40 * DAY, "proration_behavior": "none"})
    assert (granted.status, granted["items"].data[0].current_period_end) == ("trialing", START + 40 * DAY)
    api.world.advance(15 * DAY)
    assert api.amounts("charge.made") == []
    assert api.subscriptions.update("sub_ana", {"trial_end": "now"}).status == "active"
    assert api.amounts("charge.made") == [4800]


@pytest.mark.parametrize(("wanted", "status"), [("pause", "paused"), ("cancel", "canceled")])
def test_a_trial_without_a_card_ends_as_asked(api, wanted, status):
    trial = {"trial_period_days": 1, "trial_settings": {"end_behavior": {"missing_payment_method": wanted}}}
    id = api.subscriptions.create(PLAN | trial | {"customer": api.customers.create().id}).id
    api.world.advance(DAY)
    assert api.subscriptions.retrieve(id).status == status


@pytest.mark.parametrize(
    ("behavior", "status"), [("void", "void"), ("keep_as_draft", "draft"), ("mark_uncollectible", "uncollectible")]
)
def test_paused_collection_charges_nothing_until_it_resumes(api, behavior, status):
    pause = {"behavior": behavior, "resumes_at": START + 20 * DAY}
    assert api.subscriptions.update("sub_ana", {"pause_collection": pause}).status == "active"
    api.world.advance(11 * DAY)
    assert (api.latest_invoice().status, api.amounts("charge.made")) == (status, [])
    api.world.advance(31 * DAY)
    assert api.amounts("charge.made") == [4800]


@pytest.mark.parametrize(("anchor", "billed"), [("now", [-1600, 4800]), ("unchanged", [-1600, 2477])])
def test_a_paused_subscription_bills_nothing_until_it_resumes(api, anchor, billed):
    assert "only resume" in refused(api.subscriptions.resume, "sub_ana").message
    assert api.subscriptions.pause("sub_ana").status == "paused"
    api.world.advance(25 * DAY)
    assert ids(api.invoices.list()) == ["in_1"]
    resume = {"billing_cycle_anchor": {"type": anchor}, "proration_behavior": "always_invoice"}
    assert api.subscriptions.resume("sub_ana", resume).status == "active"
    assert (amounts(api.latest_invoice()), api.amounts("charge.made")) == (billed, [sum(billed)])


def test_previews_of_a_cancellation_and_of_a_new_subscription(api):
    ending = api.invoices.create_preview({"subscription": "sub_ana", "subscription_details": {"cancel_now": True}})
    new = {"customer": "cus_ana", "subscription_details": {"items": [{"price": "price_team", "quantity": 2}]}}
    assert (ending.total, api.invoices.create_preview(new).total) == (-1600, 18000)
    assert "at least one" in refused(api.invoices.create_preview, {"customer": "cus_ana"}).message
    assert api.world.entries("change") == []


def test_an_upgrade_in_a_period_that_was_cut_short_prorates_both_prices_to_the_cut(api):
    api.subscriptions.update("sub_ana", {"cancel_at": START + 2 * DAY, "proration_behavior": "none"})
    swap(api, "price_team")
    assert pending(api) == [-320, 600]


def test_a_downgrade_that_is_billed_by_invoice_charges_no_card_for_a_debt(api):
    api.subscriptions.update("sub_ana", {"collection_method": "send_invoice", "days_until_due": 30})
    api.customers.update("cus_ana", {"balance": 5000})
    api.subscription_items.update(item(api), {"quantity": 0, "proration_behavior": "always_invoice"})
    api.world.advance(DAY)
    invoice = api.latest_invoice()
    assert (invoice.status, invoice.amount_due, api.amounts("charge.made")) == ("open", 3400, [])


def test_a_renewal_that_a_pause_voids_uses_up_no_credit(api):
    api.customers.update("cus_ana", {"balance": -5000})
    api.subscriptions.update("sub_ana", {"pause_collection": {"behavior": "void"}})
    api.world.advance(11 * DAY)
    assert (api.latest_invoice().status, api.customers.retrieve("cus_ana").balance) == ("void", -5000)


def test_a_preview_shows_the_discount_and_the_price_that_it_made_and_keeps_neither(open_account):
    api = open_account(coupons=[{"id": "HALF", "percent_off": 50}])
    price = {name: PRO[name] for name in ("currency", "product", "recurring")} | {"unit_amount": 700}
    wanted = {"discounts": [{"coupon": "HALF"}], "subscription_details": {"items": [{"price_data": price}]}}
    wanted |= {"subscription": "sub_ana"}
    assert api.invoices.create_preview(wanted | {"expand": ["discounts"]}).discounts[0].source.coupon == "HALF"
    older = api.invoices.create_preview(wanted, {"stripe_version": "2025-02-24.acacia"})
    assert (older.discount.coupon.id, older.lines.data[-1].price.unit_amount) == ("HALF", 700)
    assert (api.world.entries("change"), api.coupons.retrieve("HALF").times_redeemed) == ([], 0)
