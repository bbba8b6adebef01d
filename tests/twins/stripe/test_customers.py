from tests.twins.stripe.account import ids, refused


def credit(api, amount, **more):
    return api.customers.balance_transactions.create("cus_ana", {"amount": amount, "currency": "USD"} | more)


def test_create_update_and_list(api):
    bo = api.customers.create({"name": "Bo", "email": "bo@example.com", "address": {"city": "Oslo"}})
    assert (bo.balance, bo.currency, len(bo.id), len(bo.invoice_prefix)) == (0, None, 18, 8)
    bo = api.customers.update(bo.id, {"name": "", "address": {"line1": "1 Main St"}})
    assert (bo.name, bo.email, bo.address.city, bo.address.line1) == (None, "bo@example.com", "Oslo", "1 Main St")
    assert ids(api.customers.list({"email": "bo@example.com"})) == [bo.id]
    assert ids(api.customers.list({"email": "BO@example.com"})) == []
    assert api.news() == ["record.changed"] * 2
    api.customers.update(bo.id, {"email": "bo@example.com"})
    assert (api.news(), api.event_types()) == ([], ["customer.created", "customer.updated"])


def test_the_expansions_that_dj_stripe_asks_for(api):
    asked = {"expand": ["default_source", "sources"]}
    ana = api.customers.retrieve("cus_ana", asked)
    assert (ana.default_source, ana.sources.data) == (None, [])
    bo = api.customers.create({"source": "tok_visa"} | asked)
    assert (bo.default_source.object, bo.default_source.last4, bo.default_source.customer) == ("card", "4242", bo.id)
    assert ids(bo.sources) == [bo.default_source.id] == [api.customers.retrieve(bo.id).default_source]
    price = api.prices.retrieve("price_pro", {"expand": ["currency_options", "product", "tiers"]})
    assert list(price.currency_options.to_dict()) == ["usd"]
    assert price.currency_options["usd"].unit_amount == price.unit_amount
    assert "applies_to" not in api.coupons.create({"percent_off": 10, "expand": ["applies_to"]})


def test_delete_cancels_subscriptions_and_leaves_a_stub(api):
    assert ids(api.customers.retrieve("cus_ana", {"expand": ["subscriptions"]}).subscriptions) == ["sub_ana"]
    stub = {"id": "cus_ana", "object": "customer", "deleted": True}
    assert api.customers.delete("cus_ana").to_dict() == api.customers.retrieve("cus_ana").to_dict() == stub
    assert api.news() == ["subscription.canceled"]
    assert api.charges.retrieve("ch_ana", {"expand": ["customer"]}).customer.deleted
    assert ids(api.customers.list()) == []
    assert refused(credit, api, -100).status == refused(api.customers.delete, "cus_ana").status == 404
    assert api.refunds.create({"charge": "ch_ana"}).status == "succeeded"


def test_balance_transactions_add_and_only_credit_is_an_effect(api):
    first, second = credit(api, -1200, description="Sorry"), credit(api, 200)
    assert (first.type, first.ending_balance, second.ending_balance) == ("adjustment", -1200, -1000)
    customer = api.customers.retrieve("cus_ana", {"expand": ["invoice_credit_balance"]})
    assert (customer.balance, customer.invoice_credit_balance["usd"]) == (-1000, 1000)
    (effect,) = api.world.effects("credit.issued")
    wanted = {"id": first.id, "customer": "cus_ana", "amount": 1200, "currency": "usd", "form": "balance", "by": "app"}
    assert wanted.items() <= effect.items()
    rows = api.customers.balance_transactions
    assert ids(rows.list("cus_ana")) == [second.id, first.id]
    rows.update("cus_ana", first.id, {"metadata": {"case": "1"}})
    again = rows.retrieve("cus_ana", first.id)
    assert (again.description, again.metadata.case, api.amounts("credit.issued")) == ("Sorry", "1", [1200])
    assert refused(rows.retrieve, api.customers.create().id, first.id).status == 404
    assert refused(lambda: credit(api, -100, currency="eur")).status == 501


def test_the_balance_parameter_replaces_and_logs_the_difference(api):
    credit(api, -500)
    for _ in range(2):
        assert api.customers.update("cus_ana", {"balance": -1200}).balance == -1200
    assert api.customers.create({"balance": -300}).currency == "usd"
    assert api.amounts("credit.issued") == [500, 700, 300]


def test_attach_mints_a_method_and_sets_no_default(api):
    bo = api.customers.create().id
    visa, amex = (api.payment_methods.attach(f"pm_card_{brand}", {"customer": bo}) for brand in ("visa", "amex"))
    assert (visa.card.last4, api.payment_methods.retrieve(amex.id).card.brand) == ("4242", "amex")
    assert api.customers.retrieve(bo).invoice_settings.default_payment_method is None
    assert ids(api.payment_methods.list({"customer": bo, "type": "card"})) == [amex.id, visa.id]
    assert ids(api.customers.payment_methods.list(bo, {"limit": 1})) == [amex.id]
    assert api.customers.payment_methods.retrieve(bo, visa.id).customer == bo
    assert refused(api.customers.payment_methods.retrieve, "cus_ana", visa.id).status == 404
    assert api.payment_methods.attach(visa.id, {"customer": bo}).id == visa.id
    assert "already been attached" in refused(api.payment_methods.attach, visa.id, {"customer": "cus_ana"}).message
    default = {"invoice_settings": {"default_payment_method": visa.id}}
    assert "must be attached" in refused(api.customers.update, "cus_ana", default).message


def test_declining_cards_are_refused_at_attach(api):
    error = refused(api.payment_methods.attach, "pm_card_chargeDeclined", {"customer": "cus_ana"})
    assert (error.status, error.code, error.decline_code, error.param) == (402, "card_declined", "generic_decline", "")
    error = refused(api.payment_methods.attach, "nope", {"customer": "cus_ana"})
    assert (error.status, error.message) == (404, "No such PaymentMethod: 'nope'")
    assert api.news() == []


def test_a_detached_method_is_gone_for_good(api):
    method = api.payment_methods.create({"type": "card", "card": {"token": "tok_mastercard"}}).id
    bo = api.customers.create({"payment_method": method, "invoice_settings": {"default_payment_method": method}}).id
    assert api.payment_methods.detach(method).customer is None
    assert api.customers.retrieve(bo).invoice_settings.default_payment_method is None
    assert "detachment is impossible" in refused(api.payment_methods.detach, method).message
    assert "may not be used again" in refused(api.payment_methods.attach, method, {"customer": bo}).message
