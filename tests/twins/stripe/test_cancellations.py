import pytest

from greenroom_core.records import Change
from greenroom_stripe.effects import effects
from greenroom_stripe.kinds import SUBSCRIPTIONS
from tests.twins.stripe.account import DAY, HOUR, PERIOD_END, PLAN, START, ids, refused


def update(api, **params):
    return api.subscriptions.update("sub_ana", params)


def test_delete_cancels_now_and_refunds_nothing(api):
    ended = api.subscriptions.cancel("sub_ana", {"cancellation_details": {"feedback": "unused"}})
    assert (ended.status, ended.canceled_at, ended.ended_at, ended.cancel_at) == ("canceled", START, START, None)
    assert ended.cancellation_details.to_dict() == {
        "feedback_option": None,
        "comment": None,
        "feedback": "unused",
        "reason": "cancellation_requested",
    }
    api.world.advance(60 * DAY)
    assert api.news() == ["subscription.canceled"]
    assert {"subscription": "sub_ana", "customer": "cus_ana"}.items() <= api.world.effects()[0].items()


def test_a_canceled_subscription_can_be_read_and_annotated_only(api):
    api.subscriptions.cancel("sub_ana")
    error = refused(api.subscriptions.cancel, "sub_ana")
    assert (error.status, error.message) == (404, "No such subscription: 'sub_ana'")
    assert refused(lambda: update(api, cancel_at_period_end=False)).code == "invalid_canceled_subscription_fields"
    update(api, metadata={"case": "1"}, cancellation_details={"comment": "Moving"})
    assert api.subscriptions.retrieve("sub_ana").cancellation_details.comment == "Moving"
    assert api.news() == ["subscription.canceled", "subscription.changed"]


@pytest.mark.parametrize(
    "asked", [{"cancel_at_period_end": True}, {"cancel_at": PERIOD_END}, {"cancel_at": "min_period_end"}]
)
def test_a_period_end_cancellation_is_caused_by_the_write_that_asked(api, asked):
    scheduled = update(api, **asked)
    write = api.world.entries("call")[-1].seq
    assert (scheduled.status, scheduled.cancel_at, scheduled.canceled_at) == ("active", PERIOD_END, START)
    assert scheduled.cancellation_details.reason == "cancellation_requested"
    api.world.advance(DAY)
    update(api, **asked)
    update(api, metadata={"case": "1"})
    assert api.news() == ["subscription.cancel_scheduled", "subscription.changed"]
    api.world.advance(20 * DAY)
    assert api.news() == ["subscription.canceled"]
    effect = api.world.entries("effect")[-1]
    assert (effect.at, api.world.entries()[effect.cause].cause) == (PERIOD_END, write)
    assert api.subscriptions.retrieve("sub_ana").ended_at == PERIOD_END
    assert api.event_types()[-1] == "customer.subscription.deleted"


@pytest.mark.parametrize("undo", [{"cancel_at_period_end": False}, {"cancel_at": ""}])
def test_an_undone_cancellation_renews_by_the_seeds_timer(api, undo):
    update(api, cancel_at_period_end=True)
    resumed = update(api, **undo)
    assert (resumed.cancel_at, resumed.canceled_at, resumed.cancel_at_period_end) == (None, None, False)
    assert api.news() == ["subscription.cancel_scheduled", "subscription.resumed"]
    api.world.advance(11 * DAY)
    assert (api.amounts("charge.made"), api.world.effects("subscription.canceled")) == ([4800], [])
    assert [entry.cause for entry in api.world.entries("clock") if entry.data.get("action") == "renew"] == [0]


def test_delete_after_scheduling_keeps_the_first_date(api):
    update(api, cancel_at_period_end=True)
    api.world.advance(DAY)
    ended = api.subscriptions.cancel("sub_ana")
    assert (ended.canceled_at, ended.ended_at, ended.cancel_at_period_end) == (START, START + DAY, False)
    api.world.advance(20 * DAY)
    assert api.news() == ["subscription.cancel_scheduled", "subscription.canceled"]


def test_a_date_in_a_later_period_prorates_that_period(api):
    update(api, cancel_at=PERIOD_END + 10 * DAY)
    api.world.advance(60 * DAY)
    assert api.amounts("charge.made") == [1548]  # 10 days of 31
    assert api.subscriptions.retrieve("sub_ana").ended_at == PERIOD_END + 10 * DAY


def test_a_date_in_this_period_is_served_without_proration_only(api):
    assert refused(lambda: update(api, cancel_at=START)).param == "cancel_at"
    assert "both" in refused(lambda: update(api, cancel_at=PERIOD_END, cancel_at_period_end=True)).message
    assert refused(lambda: update(api, cancel_at=START + DAY)).status == 501
    update(api, cancel_at=START + DAY, proration_behavior="none")
    assert refused(lambda: update(api, cancel_at="")).status == 501
    api.world.advance(DAY)
    assert api.news() == ["subscription.cancel_scheduled", "subscription.canceled"]


def test_prorate_leaves_a_pending_item_and_grants_no_credit(api):
    api.subscriptions.cancel("sub_ana", {"prorate": True})
    (id,) = ids(api.invoice_items.list({"customer": "cus_ana", "pending": True}))
    item = api.invoice_items.retrieve(id)
    assert (item.amount, item.invoice, item.description) == (-1600, None, "Unused time on Pro after 01 Dec 2026")
    assert (api.news(), api.customers.retrieve("cus_ana").balance) == (["subscription.canceled"], 0)


def test_a_cancellation_stops_collection_but_the_invoice_stays_payable(api):
    api.world.advance(10 * DAY)
    assert refused(api.subscriptions.cancel, "sub_ana", {"prorate": True}).status == 501
    api.subscriptions.cancel("sub_ana")
    api.world.advance(2 * HOUR)
    invoice = api.latest_invoice()
    assert (invoice.status, invoice.auto_advance) == ("draft", False)
    assert api.invoices.pay(invoice.id).status == "paid"
    assert api.subscriptions.retrieve("sub_ana").status == "canceled"


@pytest.mark.parametrize(
    "offer", [{"discounts": [{"coupon": "FREE"}]}, {"pause_collection": {"behavior": "void"}}], ids=["coupon", "pause"]
)
def test_an_offer_made_while_undoing_a_cancellation_is_a_change_too(open_account, offer):
    api = open_account(coupons=[{"id": "FREE", "percent_off": 100}])
    update(api, cancel_at_period_end=True, metadata={"why": "price"})
    assert api.news() == ["subscription.cancel_scheduled"]
    update(api, cancel_at_period_end=False, **offer)
    assert api.news() == ["subscription.resumed", "subscription.changed"]


def test_a_classic_trial_has_no_time_to_prorate_even_once_it_has_paused(api):
    trial = {"trial_period_days": 1, "trial_settings": {"end_behavior": {"missing_payment_method": "pause"}}}
    id = api.subscriptions.create(
        PLAN | trial | {"customer": api.customers.create().id, "billing_mode": {"type": "classic"}}
    ).id
    assert api.invoices.create_preview({"subscription": id, "subscription_details": {"cancel_now": True}}).total == 0
    assert refused(api.subscriptions.update, id, {"trial_end": "now"}).status == 501
    api.world.advance(4 * DAY)
    api.subscriptions.cancel(id, {"prorate": True, "invoice_now": True})
    assert [invoice.total for invoice in api.invoices.list({"subscription": id})] == [0]


@pytest.mark.parametrize(("pays", "status"), [(True, "canceled"), (False, "incomplete_expired")])
def test_a_subscription_that_waits_for_its_first_payment_can_have_an_end(api, pays, status):
    made = api.subscriptions.create(PLAN | {"payment_behavior": "default_incomplete", "cancel_at_period_end": True})
    assert (made.status, made.cancel_at) == ("incomplete", START + 31 * DAY)
    if pays:
        api.invoices.pay(made.latest_invoice)
    api.world.advance(32 * DAY)
    assert (api.subscriptions.retrieve(made.id).status, api.latest_invoice(made.id).id) == (status, made.latest_invoice)


def test_an_observed_subscription_needs_only_the_fields_that_are_kept():
    before = {"id": "sub_1", "customer": "cus_1", "status": "active", "items": {"data": []}}
    before |= dict.fromkeys(("cancel_at", "ended_at", "latest_invoice", "trial_end"))
    change = Change(SUBSCRIPTIONS, "sub_1", before, before | {"cancel_at": PERIOD_END})
    assert [effect.name for effect in effects([change])] == ["subscription.cancel_scheduled"]
