from tests.twins.stripe.account import DAY, ids, refused

SHIRTS = {"price_data": {"currency": "usd", "unit_amount": 1500, "product_data": {"name": "Shirt"}}, "quantity": 2}
PRO = {"price": "price_pro", "quantity": 1}


def complete(api, session, **form):
    return api.as_customer(f"checkout/sessions/{session.id}/complete", **form)


def test_a_payment_is_made_when_the_customer_completes_it(api):
    coupon = api.coupons.create({"percent_off": 10})
    wanted = {"mode": "payment", "line_items": [SHIRTS], "discounts": [{"coupon": coupon.id}]}
    session = api.checkout.sessions.create(wanted | {"payment_intent_data": {"metadata": {"order": "7"}}})
    assert (session.payment_status, session.payment_intent, session.amount_total) == ("unpaid", None, 2700)
    assert [(line.description, line.quantity) for line in api.checkout.sessions.line_items.list(session.id)] == [
        ("Shirt", 2)
    ]
    assert api.raw("POST", f"/v1/greenroom/checkout/sessions/{session.id}/complete").status == 404
    assert complete(api, session, payment_method="pm_card_chargeDeclined").status == 402
    assert complete(api, session, email="bo@example.com").body["customer_details"]["email"] == "bo@example.com"
    done = api.checkout.sessions.retrieve(session.id, {"expand": ["payment_intent", "line_items"]})
    assert (done.status, done.payment_status, done.payment_intent.metadata["order"]) == ("complete", "paid", "7")
    assert complete(api, session).status == 400
    assert (api.amounts("charge.made"), api.coupons.retrieve(coupon.id).times_redeemed) == ([2700], 1)
    assert api.event_types()[-1] == "checkout.session.completed"
    assert ids(api.checkout.sessions.list({"payment_intent": done.payment_intent.id})) == [session.id]


def test_a_subscription_gets_its_customer_and_card(api):
    wanted = {"mode": "subscription", "line_items": [PRO, SHIRTS], "customer_email": "bo@example.com"}
    done = complete(api, api.checkout.sessions.create(wanted)).body
    subscription = api.subscriptions.retrieve(done["subscription"], {"expand": ["customer"]})
    assert (subscription.status, subscription.customer.email) == ("active", "bo@example.com")
    assert api.amounts("charge.made") == [done["amount_total"]] == [7800]
    assert refused(api.checkout.sessions.create, wanted | {"mode": "payment"}).param == "line_items"


def test_setup_mode_saves_a_card(api):
    session = api.checkout.sessions.create({"mode": "setup", "customer": "cus_ana", "currency": "usd"})
    complete(api, session)
    method = api.setup_intents.retrieve(session.setup_intent).payment_method
    assert method in ids(api.customers.payment_methods.list("cus_ana"))


def test_a_session_expires(api):
    first, second = (api.checkout.sessions.create({"mode": "payment", "line_items": [SHIRTS]}) for _ in range(2))
    assert api.checkout.sessions.update(first.id, {"metadata": {"a": "1"}}).metadata["a"] == "1"
    assert api.checkout.sessions.expire(first.id).status == "expired"
    api.world.advance(DAY)
    assert "expired" in refused(api.checkout.sessions.expire, second.id).message
    assert (complete(api, second).status, api.event_types().count("checkout.session.expired")) == (400, 2)


def test_the_portal(api):
    portal = api.billing_portal
    default = portal.sessions.create({"customer": "cus_ana", "return_url": "http://127.0.0.1/"}).configuration
    own = portal.configurations.create({"features": {"subscription_cancel": {"enabled": True, "mode": "immediately"}}})
    assert portal.configurations.retrieve(own.id).features.subscription_cancel.mode == "immediately"
    assert ids(portal.configurations.list({"is_default": True})) == [default]
    assert not portal.configurations.update(own.id, {"active": False}).active
    assert refused(portal.sessions.create, {"customer": "cus_ana", "configuration": own.id}).param == "configuration"
