import stripe

from tests.twins.stripe.account import PLAN, ids, refused


def test_an_endpoint_is_kept_but_gets_nothing(open_account):
    api = open_account(webhooks=["stripe"])
    endpoints = api.webhook_endpoints
    made = endpoints.create({"url": f"{api.world.origin}/elsewhere", "enabled_events": ["*"]})
    assert made.secret.startswith("whsec_") and made.secret != api.world.env["STRIPE_WEBHOOK_SECRET"]
    api.customers.create()
    api.world.drain()
    (delivery,) = api.world.inbox.take_all()
    assert (delivery.url.endswith("/hooks/stripe"), len(api.world.entries("call"))) == (True, 2)
    assert "secret" not in endpoints.retrieve(made.id)
    assert endpoints.update(made.id, {"disabled": True}).status == "disabled"
    assert ids(endpoints.list()) == [made.id]
    assert endpoints.delete(made.id).deleted
    assert refused(endpoints.create, {"url": "nowhere", "enabled_events": ["*"]}).param == "url"


def test_the_account_and_its_plans(api):
    account = api.accounts.retrieve_current()
    assert api.accounts.retrieve(account.id).country == "US"
    assert refused(api.accounts.retrieve, "acct_other").status == 501
    assert (ids(api.plans.list()), api.plans.retrieve("price_pro").amount) == (["price_pro"], 4800)
    assert isinstance(api.plans.retrieve("price_pro"), stripe.Plan)


def test_tax_ids_are_printed_on_invoices(api):
    tax_ids = api.customers.tax_ids
    made = tax_ids.create("cus_ana", {"type": "eu_vat", "value": "DE123456789"})
    assert (ids(tax_ids.list("cus_ana")), tax_ids.retrieve("cus_ana", made.id).country) == ([made.id], "DE")
    assert api.latest_invoice(api.subscriptions.create(PLAN).id).customer_tax_ids[0].value == "DE123456789"
    assert tax_ids.delete("cus_ana", made.id).deleted
    assert refused(tax_ids.retrieve, "cus_ana", made.id).status == 404


def test_a_product_has_no_features(api):
    features = api.products.features
    assert features.list("prod_pro").data == []
    assert refused(features.list, "prod_none").code == "resource_missing"
    assert refused(features.list, "prod_pro", {"starting_after": "prodft_1"}).param == "starting_after"
