import pytest
from pydantic import ValidationError

from greenroom_core.seeding import SeedRefused
from tests.support.served import make_seed
from tests.twins.stripe.account import ANA, DAY, PRO, SEED, START, SUB, ids


def seeded(**collections):
    return make_seed({"stripe": SEED | collections})


def test_a_subscription_has_its_history_and_makes_no_effect(open_account):
    api = open_account(subscriptions=[SUB | {"created": "-70d"}])
    assert [invoice.status for invoice in api.invoices.list({"subscription": "sub_ana"})] == ["paid"] * 3
    assert len(api.charges.list({"customer": "cus_ana"}).data) == 4
    assert api.subscriptions.retrieve("sub_ana").created == START - 70 * DAY
    assert api.news() == []


def test_a_seed_is_the_same_every_time():
    assert seeded() == seeded()


def test_invoices_and_charges_take_their_names_and_statuses(open_account):
    invoices = ["in_a", {"id": "in_b", "status": "void"}, {"id": "in_c", "status": "uncollectible"}]
    invoices += [{"id": "in_d", "status": "open"}, "in_next"]
    api = open_account(subscriptions=[SUB | {"created": "-110d", "invoices": invoices, "charges": ["ch_a", "ch_d"]}])
    found = {invoice.id: invoice.status for invoice in api.invoices.list()}
    assert found == {"in_a": "paid", "in_b": "void", "in_c": "uncollectible", "in_d": "open"}
    assert [api.charges.retrieve(id).status for id in ("ch_a", "ch_d")] == ["succeeded", "failed"]
    assert api.subscriptions.retrieve("sub_ana").status == "past_due"
    api.world.advance(20 * DAY)
    assert api.latest_invoice().id == "in_next"


def test_invoices_that_were_sent_can_be_seeded_as_paid(open_account):
    sent = {"collection_method": "send_invoice", "days_until_due": 30, "invoices": [{"id": "in_a", "status": "paid"}]}
    api = open_account(subscriptions=[SUB | sent | {"created": "-40d"}])
    assert [invoice.status for invoice in api.invoices.list()] == ["open", "paid"]
    assert api.subscriptions.retrieve("sub_ana").status == "active"


def test_a_declined_card_fails_all_but_the_first_invoice(open_account):
    api = open_account(customers=[ANA | {"card": "declined"}])
    assert (api.subscriptions.retrieve("sub_ana").status, api.charges.retrieve("ch_ana").status) == ("active", "failed")
    api.world.advance(11 * DAY)
    assert api.subscriptions.retrieve("sub_ana").status == "past_due"


def test_money_that_went_out_is_history(open_account):
    api = open_account(
        refunds=[{"id": "re_1", "charge": "ch_ana", "amount": 100, "created": "-1d", "metadata": {"n": 1}}],
        credit_notes=[{"id": "cn_1", "invoice": "in_1", "amount": 200, "credit_amount": 200, "created": "-1d"}],
        customer_balance_transactions=[
            {"id": "cbtxn_1", "customer": "cus_ana", "amount": -300, "currency": "usd", "created": "-1h"}
        ],
    )
    history = api.world.entries("seed")[0].data["history"]
    paid_out = [(each["id"], each["amount"]) for each in history if each["name"].endswith(".issued")]
    assert paid_out == [("re_1", 100), ("cn_1", 200), ("cbtxn_1", 300)]
    assert (api.customers.retrieve("cus_ana").balance, ids(api.refunds.list())) == (-500, ["re_1"])


@pytest.mark.parametrize(
    ("collections", "message", "field"),
    [
        (
            {"subscriptions": [SUB | {"items": [{"price": "price_pr"}]}]},
            "Did you mean 'price_pro'",
            ("items", 0, "price"),
        ),
        ({"refunds": [{"charge": "ch_an", "created": "-1d"}]}, "Did you mean 'ch_ana'", ("charge",)),
        ({"refunds": [{"charge": "ch_ana", "amount": 9999, "created": "-1d"}]}, "greater than charge", ("amount",)),
        ({"customers": [ANA, ANA]}, "already a customer", ("id",)),
        ({"customers": [ANA | {"card": "declined", "source": "tok_visa"}]}, "either card", ("card",)),
        ({"subscriptions": [SUB | {"charges": ["ch_ana"]}]}, "already a charge", ("id",)),
        ({"subscriptions": [SUB | {"invoices": [{"id": "in_1", "status": "open"}]}]}, "cannot stay open", ()),
    ],
)
def test_a_mistake_names_its_cause(collections, message, field):
    with pytest.raises(SeedRefused, match=message) as caught:
        seeded(**collections)
    assert caught.value.field == field


@pytest.mark.parametrize("change", [{"unit_amount": 48.0}, {"amount": 1}, {"id": "a/b"}, {"billing_scheme": "tiered"}])
def test_an_item_is_held_to_its_model(change):
    with pytest.raises(ValidationError) as caught:
        seeded(prices=[PRO | change])
    assert caught.value.errors()[0]["loc"] == tuple(change)


def test_links_lead_from_a_refund_to_its_case(api):
    refund = api.refunds.create({"charge": "ch_1", "metadata": {"case": "cancel-1"}})
    links = {item["record"]: item["links"] for item in api.world.entries("seed")[0].data["records"]}
    links |= {entry.data["record"]: entry.data["links"] for entry in api.world.entries("change")}
    owners = ["charge/ch_1", f"payment_intent/{refund.payment_intent}", "invoice/in_1", "subscription/sub_ana"]
    assert links[f"stripe/refund/{refund.id}"] == {
        "role": "case",
        "records": [f"stripe/{owner}" for owner in owners],
        "parties": ["stripe/customer/cus_ana"],
        "carries": ["cancel-1"],
    }
    assert links["stripe/customer/cus_ana"] == {"role": "party", "parties": ["mailto:ana@example.com"]}
    assert links["stripe/price/price_pro"] == {"role": "shared"}


SENT = {"collection_method": "send_invoice", "days_until_due": 30}


def test_sent_invoices_can_be_paid_without_a_charge(open_account):
    invoices = [{"paid_out_of_band": True}, {"id": "in_open", "status": "open"}]
    api = open_account(subscriptions=[SUB | SENT | {"created": "-40d", "invoices": invoices}], charges=[])
    assert [(each.status, each.amount_paid) for each in api.invoices.list()] == [("open", 0), ("paid", 4800)]
    assert (api.latest_invoice().id, api.latest_invoice().billing_reason) == ("in_open", "subscription_cycle")
    assert (ids(api.charges.list()), api.subscriptions.retrieve("sub_ana").status) == ([], "active")


def test_one_off_invoices_take_items_and_a_status(open_account):
    one = {"customer": "cus_ana", "items": [{"amount": 2000, "description": "Setup"}], "created": "-40d"}
    fates = [{"status": status} for status in ("draft", "void", "uncollectible")]
    fates += [{"status": "paid", "charge": "ch_setup"}, {"paid_out_of_band": True}]
    fates += [SENT | {"status": "open", "discounts": [{"coupon": "HALF"}]}]
    api = open_account(
        coupons=[{"id": "HALF", "percent_off": 50}],
        promotion_codes=[{"id": "promo_1", "code": "HI", "promotion": {"type": "coupon", "coupon": "HALF"}}],
        invoices=[one | fate for fate in fates],
        invoiceitems=[{"id": "ii_1", "customer": "cus_ana", "amount": 300, "created": "-1d"}],
        subscriptions=[],
        charges=[],
    )
    invoices = api.invoices.list().data[::-1]
    assert [each.status for each in invoices] == ["draft", "void", "uncollectible", "paid", "paid", "open"]
    assert (invoices[-1].total, invoices[-1].due_date) == (1000, START - 10 * DAY)
    assert (ids(api.charges.list()), ids(api.invoice_items.list({"pending": True}))) == (["ch_setup"], ["ii_1"])
    assert ids(api.promotion_codes.list({"code": "hi"})) == ["promo_1"]


def test_a_declined_intent_can_be_retried_with_a_card_that_works(open_account):
    payment = {"customer": "cus_ana", "amount": 2900, "currency": "usd", "confirm": True, "created": "-1d"}
    api = open_account(
        payment_methods=[{"id": "pm_new", "customer": "cus_ana", "default": True, "created": "-1h"}],
        payment_intents=[
            payment | {"id": "pi_no", "payment_method": "pm_card_chargeDeclined", "charge": "ch_no"},
            payment | {"id": "pi_yes"},
        ],
    )
    declined = api.payment_intents.retrieve("pi_no")
    assert (declined.status, declined.last_payment_error.charge) == ("requires_payment_method", "ch_no")
    assert api.payment_intents.retrieve("pi_yes").status == "succeeded"
    assert api.customers.retrieve("cus_ana").invoice_settings.default_payment_method == "pm_new"
    assert api.payment_intents.confirm("pi_no", {"payment_method": "pm_new"}).status == "succeeded"
    assert api.news() == ["charge.made"]
