"""Each of the main resources through its whole life: what is written can be read, listed, searched and changed."""

import stripe

from tests.twins.stripe.account import DAY, PLAN, SEED, Account, ids, refused

TAG = {"metadata": {"case": "7"}}
PAYMENT = {"amount": 900, "currency": "usd", "customer": "cus_ana"}


def keeps(service, id, *, searched=True):
    assert service.update(id, TAG).metadata["case"] == service.retrieve(id).metadata["case"] == "7"
    assert id in ids(service.list())
    if searched:
        assert ids(service.search({"query": "metadata['case']:'7'"})) == [id]


def test_customers_and_their_balance(api):
    id = api.customers.create({"name": "Bo"}).id
    keeps(api.customers, id)
    rows = api.customers.balance_transactions
    row = rows.create(id, {"amount": -100, "currency": "usd"})
    assert rows.update(id, row.id, {"description": "Sorry"}).description == rows.retrieve(id, row.id).description
    assert [(each.ending_balance, each.description) for each in rows.list(id)] == [(-100, "Sorry")]
    assert api.customers.delete(id).deleted


def test_payment_methods(api):
    card = {"number": "4242424242424242", "exp_month": 1, "exp_year": 2031}
    id = api.payment_methods.create({"type": "card", "card": card, "billing_details": {"name": "Ana"}}).id
    assert "must save" in refused(api.payment_methods.update, id, TAG).message
    assert api.payment_methods.attach(id, {"customer": "cus_ana"}).billing_details.name == "Ana"
    assert api.payment_methods.update(id, {"card": {"exp_year": 2032}}).card.exp_year == 2032
    assert api.customers.payment_methods.retrieve("cus_ana", id).card.exp_month == 1
    assert ids(api.payment_methods.list({"customer": "cus_ana"})) == ids(api.customers.payment_methods.list("cus_ana"))
    assert api.payment_methods.detach(id).customer is api.payment_methods.retrieve(id).customer is None


def test_other_payment_methods_can_be_made_but_not_used(api):
    method = api.payment_methods.create({"type": "sepa_debit", "sepa_debit": {"iban": "DE89370400440532013000"}})
    assert (method.sepa_debit.last4, api.payment_methods.create({"type": "alipay"}).type) == ("3000", "alipay")
    assert refused(api.payment_methods.attach, method.id, {"customer": "cus_ana"}).status == 501


def test_products_and_prices(api):
    product = api.products.create({"name": "Team"}).id
    keeps(api.products, product)
    keeps(api.prices, api.prices.create({"product": product, "unit_amount": 100, "currency": "usd"}).id)
    assert "cannot be deleted" in refused(api.products.delete, product).message
    assert api.products.delete(api.products.create({"name": "Unsold"}).id).deleted


def test_subscriptions(api):
    id = api.subscriptions.create(PLAN).id
    keeps(api.subscriptions, id)
    assert api.subscriptions.cancel(id).status == "canceled"
    (event,) = api.events.list({"type": "customer.subscription.deleted"})
    assert api.events.retrieve(event.id).data.object.id == id


def test_invoices_and_credit_notes(api):
    paid, void, spare = (api.invoices.create({"customer": "cus_ana"}).id for _ in range(3))
    for id in (paid, void):
        api.invoice_items.create(PAYMENT | {"invoice": id})
        assert api.invoices.finalize_invoice(id).amount_due == api.invoices.line_items.list(id).data[0].amount == 900
    keeps(api.invoices, paid)
    assert (api.invoices.pay(paid).status, api.invoices.delete(spare).deleted) == ("paid", True)
    assert (api.invoices.mark_uncollectible(void).status, api.invoices.void_invoice(void).status) == (
        "uncollectible",
        "void",
    )
    (payment,) = api.invoice_payments.list({"invoice": paid})
    assert api.invoice_payments.retrieve(payment.id).amount_paid == 900
    note = api.credit_notes.create({"invoice": paid, "amount": 100, "credit_amount": 100}).id
    keeps(api.credit_notes, note, searched=False)
    assert [line.amount for line in api.credit_notes.line_items.list(note)] == [100]


def test_payment_intents(api):
    id, spare = (api.payment_intents.create(PAYMENT).id for _ in range(2))
    keeps(api.payment_intents, id)
    assert (
        api.payment_intents.update(id, {"amount": 700, "payment_method": "pm_card_visa"}).status
        == "requires_confirmation"
    )
    assert api.payment_intents.confirm(id).amount_received == 700
    assert refused(api.payment_intents.update, id, {"amount": 800}).code == "payment_intent_unexpected_state"
    assert api.payment_intents.cancel(spare).status == "canceled"


def test_charges_and_refunds(api):
    id = api.charges.create(PAYMENT).id
    keeps(api.charges, id)
    keeps(api.refunds, api.refunds.create({"charge": id, "amount": 100}).id, searched=False)
    raw = stripe.StripeClient(api.key, base_addresses={"api": api.world.origin}).raw_request
    refund = raw("post", f"/v1/charges/{id}/refunds", amount=200).data["id"]
    assert raw("get", f"/v1/charges/{id}/refunds/{refund}").data["amount"] == 200
    assert [each["amount"] for each in raw("get", f"/v1/charges/{id}/refunds").data["data"]] == [200, 100]
    assert refused(api.refunds.cancel, refund).message == "Canceling this refund is unsupported."


def test_search_trails_a_write_by_the_seeds_lag_and_a_list_does_not(serve):
    api = Account(serve({"stripe": SEED, "lag": {"search": "1m", "refund": "1d"}}))
    new = api.customers.create({"email": "bo@example.com"}).id
    api.subscriptions.cancel("sub_ana")
    assert (ids(api.customers.search({"query": "email:'bo@example.com'"})), ids(api.customers.list())[0]) == ([], new)
    assert [each.status for each in api.subscriptions.search({"query": "status:'active'"})] == ["canceled"]
    charge = api.charges.create({"amount": 100, "currency": "usd", "source": "tok_pendingRefund"})
    refund = api.refunds.create({"charge": charge.id})
    api.world.advance(60)
    assert ids(api.customers.search({"query": "email:'bo@example.com'"})) == [new]
    assert ids(api.subscriptions.search({"query": "status:'active'"})) == []
    assert api.refunds.retrieve(refund.id).status == "pending"
    api.world.advance(DAY)
    assert api.refunds.retrieve(refund.id).status == "succeeded"
