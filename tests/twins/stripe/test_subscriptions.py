import pytest

from greenroom_core.clock import from_iso, to_iso
from greenroom_core.errors import Invalid
from greenroom_stripe.money import share
from greenroom_stripe.periods import next_boundary
from tests.twins.stripe.account import DAY, HOUR, PERIOD_END, PLAN, START, ids, refused


def period(subscription):
    item = subscription["items"].data[0]
    return item.current_period_start, item.current_period_end


def test_the_first_invoice_is_paid_inside_the_call(api):
    made = api.subscriptions.create(PLAN | {"items": [{"price": "price_pro", "quantity": 2}]})
    invoice = api.latest_invoice(made.id)
    assert (made.status, period(made)) == ("active", (START, START + 31 * DAY))
    assert (invoice.status, invoice.amount_paid, invoice.billing_reason) == ("paid", 9600, "subscription_create")
    assert invoice.number.endswith("-0002")
    assert api.invoices.line_items.list(invoice.id).data[0].description == "2 \u00d7 Pro (at $48.00 / month)"
    assert sorted(api.news()) == ["charge.made", "invoice.opened", "invoice.paid", "subscription.created"]
    assert {"customer.subscription.created", "invoice.paid", "invoice_payment.paid"} <= set(api.event_types())


def test_create_refusals(api):
    once = api.prices.create({"product": "prod_pro", "unit_amount": 100, "currency": "usd"}).id
    bo = api.customers.create().id
    api.news()
    for change, status, text in [
        ({"customer": "cus_x"}, 404, "No such customer"),
        ({"customer": bo}, 400, "no attached payment source"),
        ({"items": [{"price": once}]}, 400, "type=one_time"),
        ({"items": PLAN["items"] * 2}, 400, "the same price"),
        ({"currency": "eur"}, 400, "only supports `usd`"),
        ({"collection_method": "send_invoice"}, 400, "days_until_due"),
        ({"days_until_due": 3}, 400, "days_until_due"),
        ({"trial_end": START}, 400, "in the future"),
    ]:
        error = refused(api.subscriptions.create, PLAN | change)
        assert (error.status, text in error.message) == (status, True), error.message
    assert api.news() == []


def test_a_declined_first_payment_is_incomplete_until_paid_or_expired(api):
    good = api.use_card("visa").id
    api.use_card("chargeCustomerFail")
    api.news()
    assert refused(api.subscriptions.create, PLAN | {"payment_behavior": "error_if_incomplete"}).status == 402
    assert api.news() == []
    saved, lost, dropped = (api.subscriptions.create(PLAN) for _ in range(3))
    assert (saved.status, api.amounts("charge.failed")) == ("incomplete", [4800] * 3)
    api.invoices.pay(saved.latest_invoice, {"payment_method": good})
    assert api.subscriptions.cancel(dropped.id).status == "incomplete_expired"
    api.world.advance(23 * HOUR)
    assert [api.subscriptions.retrieve(each.id).status for each in (saved, lost)] == ["active", "incomplete_expired"]
    assert [api.latest_invoice(each.id).status for each in (lost, dropped)] == ["void", "void"]


def test_default_incomplete_charges_nothing(api):
    params = PLAN | {"payment_behavior": "default_incomplete", "expand": ["latest_invoice.confirmation_secret"]}
    made = api.subscriptions.create(params)
    assert (made.status, api.amounts("charge.made")) == ("incomplete", [])
    assert "_secret_" in made.latest_invoice.confirmation_secret.client_secret


def test_a_renewal_is_a_draft_for_an_hour(api):
    twin, view = api.world.world.twins["stripe"], api.world.world.begin("stripe", "person")
    assert twin.next_billing(view, "sub_ana") == PERIOD_END
    api.world.advance(10 * DAY + HOUR - 1)
    invoice = api.latest_invoice()
    assert (invoice.status, invoice.billing_reason, invoice.period_end) == ("draft", "subscription_cycle", PERIOD_END)
    assert invoice.lines.data[0].period.end == twin.next_billing(view, "sub_ana") == PERIOD_END + 31 * DAY
    assert set(api.news()) == {"record.changed"}
    api.world.advance(1)
    assert sorted(api.news()) == ["charge.made", "invoice.opened", "invoice.paid"]
    wanted = {"subscription": "sub_ana", "customer": "cus_ana", "amount": 4800, "by": "clock"}
    assert wanted.items() <= api.world.effects("invoice.paid")[0].items()
    with pytest.raises(Invalid, match="no subscription 'sub_x'"):
        twin.next_billing(view, "sub_x")


def test_a_declined_renewal_is_past_due_and_retried(api):
    api.use_card("chargeCustomerFail")
    api.world.advance(10 * DAY + HOUR)
    invoice = api.latest_invoice()
    assert (invoice.status, invoice.attempt_count, invoice.next_payment_attempt) == (
        "open",
        1,
        PERIOD_END + HOUR + 3 * DAY,
    )
    assert api.subscriptions.retrieve("sub_ana").status == "past_due"
    assert api.customers.retrieve("cus_ana").delinquent
    api.use_card("visa")
    api.world.advance(3 * DAY)
    assert (api.subscriptions.retrieve("sub_ana").status, api.latest_invoice().attempt_count) == ("active", 2)
    assert not api.customers.retrieve("cus_ana").delinquent


def test_retries_end(api):
    api.use_card("chargeCustomerFail")
    api.world.advance(40 * DAY)
    assert (len(api.amounts("charge.failed")), api.latest_invoice().next_payment_attempt) == (4, None)


def test_a_trial_bills_at_its_end(api):
    made = api.subscriptions.create(PLAN | {"trial_period_days": 7})
    assert (made.status, made.billing_cycle_anchor, period(made)[1]) == ("trialing", *[START + 7 * DAY] * 2)
    assert (api.latest_invoice(made.id).total, api.amounts("charge.made")) == (0, [])
    api.world.advance(7 * DAY + HOUR)
    assert (api.subscriptions.retrieve(made.id).status, api.amounts("charge.made")) == ("active", [4800])
    assert "customer.subscription.trial_will_end" in api.event_types()


def test_send_invoice_waits_to_be_paid(api):
    made = api.subscriptions.create(PLAN | {"collection_method": "send_invoice", "days_until_due": 5})
    assert (made.status, api.latest_invoice(made.id).status) == ("active", "draft")
    api.world.advance(5 * DAY)
    assert (api.subscriptions.retrieve(made.id).status, api.amounts("charge.made")) == ("past_due", [])
    assert ids(api.invoices.list({"due_date": {"lte": START + 5 * DAY}})) == [made.latest_invoice]
    api.invoices.pay(made.latest_invoice, {"paid_out_of_band": True})
    assert (api.subscriptions.retrieve(made.id).status, api.amounts("charge.made")) == ("active", [])


def test_list_filters(api):
    second = api.subscriptions.create(PLAN).id
    api.subscriptions.cancel("sub_ana")
    statuses = (None, "active", "canceled", "ended", "all", "past_due")
    found = [ids(api.subscriptions.list({"customer": "cus_ana", "status": status})) for status in statuses]
    assert found == [[second], [second], ["sub_ana"], ["sub_ana"], [second, "sub_ana"], []]
    filters = {"price": "price_pro", "status": "all", "current_period_end": {"lte": PERIOD_END}}
    assert ids(api.subscriptions.list(filters)) == ["sub_ana"]


def test_a_subscriptions_own_card_comes_first(api):
    amex = api.payment_methods.attach("pm_card_amex", {"customer": "cus_ana"}).id
    api.subscriptions.update("sub_ana", {"default_payment_method": amex})
    assert api.news()[-1] == "subscription.changed"
    api.world.advance(11 * DAY)
    assert api.charges.list().data[0].payment_method == amex


def test_a_short_month_does_not_move_the_anchor():
    anchor = end = int(from_iso("2027-12-31T09:00"))
    ends = [to_iso(end := next_boundary(anchor, {"interval": "month", "interval_count": 1}, end)) for _ in range(3)]
    assert ends == ["2028-01-31T09:00:00Z", "2028-02-29T09:00:00Z", "2028-03-31T09:00:00Z"]
    assert next_boundary(anchor, {"interval": "week", "interval_count": 2}, anchor + 14 * DAY) == anchor + 28 * DAY
    assert next_boundary(anchor, {"interval": "year", "interval_count": 1}, anchor + DAY) == anchor + 366 * DAY


def test_shares_round_to_nearest_and_halves_down():
    assert [share(amount, 1, 10) for amount in (-25, 45, 46, -24, 44)] == [-3, 4, 5, -2, 4]


def test_a_card_that_was_detached_is_not_charged_for_an_invoice_that_names_it(api):
    card = api.payment_methods.attach("pm_card_mastercard", {"customer": "cus_ana"})
    invoice = api.invoices.create({"customer": "cus_ana", "default_payment_method": card.id})
    api.invoice_items.create({"customer": "cus_ana", "invoice": invoice.id, "amount": 900})
    api.payment_methods.detach(card.id)
    api.invoices.pay(invoice.id)
    assert api.charges.list().data[0].payment_method_details.card.last4 == "4242"


def test_a_new_card_that_pays_a_late_renewal_is_saved_where_the_subscription_asks(api):
    api.subscriptions.update("sub_ana", {"payment_settings": {"save_default_payment_method": "on_subscription"}})
    api.use_card("chargeCustomerFail")
    api.world.advance(11 * DAY)
    payment = api.invoice_payments.list({"invoice": api.latest_invoice().id}).data[0].payment
    api.payment_intents.confirm(payment.payment_intent, {"payment_method": "pm_card_mastercard"})
    saved = api.subscriptions.retrieve("sub_ana", {"expand": ["default_payment_method"]}).default_payment_method
    assert (saved.card.last4, saved.customer) == ("4444", "cus_ana")
