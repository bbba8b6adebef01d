import pytest

from tests.twins.stripe.account import ids, refused

PAYMENT = {"amount": 2900, "currency": "usd", "customer": "cus_ana"}


def pay(api, card, **more):
    return api.payment_intents.create(PAYMENT | {"payment_method": card, "confirm": True} | more)


def test_a_confirmed_intent_makes_a_charge(api):
    intent = pay(api, "pm_card_visa", off_session=True, metadata={"case": "1"}, expand=["latest_charge"])
    charge = intent.latest_charge
    assert (intent.status, intent.amount_received, charge.paid, charge.metadata.case) == ("succeeded", 2900, True, "1")
    assert (api.news(), api.amounts("charge.made")) == (["charge.made"], [2900])
    assert api.event_types() == [
        "payment_intent.created",
        "charge.succeeded",
        "payment_intent.succeeded",
        "charge.updated",
    ]
    assert api.payment_intents.list({"customer": "cus_ana"}).data[0].id == intent.id
    assert ids(api.charges.list({"payment_intent": intent.id})) == [charge.id]
    assert api.payment_intents.update(intent.id, {"description": "Pro"}).description == "Pro"
    assert refused(api.payment_intents.confirm, intent.id).code == "payment_intent_unexpected_state"
    assert refused(api.payment_intents.cancel, intent.id).code == "payment_intent_unexpected_state"
    assert "may not be used again" in refused(pay, api, intent.payment_method).message


def test_a_decline_is_a_402_that_still_writes(api):
    error = refused(pay, api, "pm_card_visa_chargeDeclinedInsufficientFunds")
    assert (error.status, error.type, error.decline_code) == (402, "card_error", "insufficient_funds")
    intent = api.payment_intents.retrieve(error.payment_intent["id"])
    assert (intent.status, intent.payment_method) == ("requires_payment_method", None)
    assert intent.last_payment_error.charge == intent.latest_charge == error.charge
    assert api.charges.retrieve(error.charge).failure_code == "card_declined"
    assert "does not have a successful charge" in refused(api.refunds.create, {"payment_intent": intent.id}).message
    assert refused(api.refunds.create, {"charge": error.charge}).status == 400
    assert api.payment_intents.confirm(intent.id, {"payment_method": "pm_card_visa"}).last_payment_error is None
    assert api.news() == ["charge.failed", "charge.made"]


def test_an_intent_needs_a_method_of_its_own_customer(api):
    intent = refused(api.payment_intents.create, PAYMENT | {"confirm": True}).payment_intent
    assert api.payment_intents.cancel(intent["id"], {"cancellation_reason": "abandoned"}).status == "canceled"
    card, bo = api.use_card("visa").id, api.customers.create().id
    assert "belongs to the Customer cus_ana" in refused(lambda: pay(api, card, customer=bo)).message
    assert refused(api.payment_intents.create, PAYMENT | {"off_session": True}).param == "off_session"
    assert api.amounts("charge.made") == []


@pytest.mark.parametrize(
    ("amount", "code"), [(0, "parameter_invalid_integer"), (49, "amount_too_small"), (10**8, "amount_too_large")]
)
def test_amounts_have_limits(api, amount, code):
    assert refused(lambda: pay(api, "pm_card_visa", amount=amount)).code == code


def test_direct_charges(api):
    charge = api.charges.create(PAYMENT)
    assert (charge.status, charge.payment_intent) == ("succeeded", None)
    assert api.charges.update(charge.id, {"description": "Pro"}).description == "Pro"
    bo = api.customers.create().id
    assert refused(api.charges.create, PAYMENT | {"customer": bo}).code == "missing"
    source = api.customers.update(bo, {"source": "tok_amex"}).default_source
    assert api.charges.create(PAYMENT | {"customer": bo}).payment_method == source
    assert api.amounts("charge.made") == [2900, 2900]
    assert api.disputes.list({"charge": charge.id}).data == []


def test_refunds_add_up_to_the_charge(api):
    intent = api.charges.retrieve("ch_ana").payment_intent
    first = api.refunds.create({"charge": "ch_ana", "amount": 1800, "reason": "duplicate"})
    assert (first.status, first.payment_intent, first.customer) == ("succeeded", intent, "cus_ana")
    assert api.news() == ["refund.issued", "refund.completed"]
    wanted = {"record": f"stripe/refund/{first.id}", "charge": "ch_ana", "customer": "cus_ana", "currency": "usd"}
    assert all(wanted.items() <= effect.items() for effect in api.world.effects())
    assert api.charges.retrieve("ch_ana").refunded is False
    error = refused(api.refunds.create, {"charge": "ch_ana", "amount": 4000})
    assert error.message == "Refund amount ($40.00) is greater than unrefunded amount on charge ($30.00)"
    rest = api.refunds.create({"payment_intent": intent})
    charge = api.charges.retrieve("ch_ana", {"expand": ["refunds"]})
    assert (charge.refunded, charge.amount_refunded, charge.status) == (True, 4800, "succeeded")
    assert ids(charge.refunds) == ids(charge.refunds.list()) == [rest.id, first.id]
    assert ids(api.refunds.list({"payment_intent": intent, "limit": 1})) == [rest.id]
    assert ids(api.refunds.list({"charge": "ch_1"})) == []
    assert refused(api.refunds.create, {"charge": "ch_ana"}).code == "charge_already_refunded"
    assert api.amounts("refund.issued") == [1800, 3000]


def test_refund_refusals(api):
    other = api.charges.retrieve("ch_1").payment_intent
    for params, expected in [
        ({}, (400, None, None)),
        ({"charge": "ch_x"}, (404, "resource_missing", "id")),
        ({"payment_intent": "pi_x"}, (400, "resource_missing", "payment_intent")),
        ({"charge": "ch_ana", "payment_intent": other}, (400, None, None)),
        ({"charge": "ch_ana", "amount": 0}, (400, "parameter_invalid_integer", "amount")),
        ({"charge": "ch_ana", "amount": -5}, (400, "parameter_invalid_integer", "amount")),
        ({"charge": "ch_ana", "amount": 4801}, (400, None, "amount")),
    ]:
        error = refused(api.refunds.create, params)
        assert (error.status, error.code, error.param) == expected
    assert refused(api.refunds.list, {"customer": "cus_ana"}).code == "parameter_unknown"
    assert api.news() == []


def test_only_a_refunds_metadata_can_change(api):
    id = api.raw("POST", "/v1/charges/ch_ana/refunds", "amount=100").json["id"]
    api.refunds.update(id, {"metadata": {"case": "1"}})
    assert api.refunds.retrieve(id).metadata.case == "1"
    assert [api.raw("GET", f"/v1/charges/{charge}/refunds/{id}").status for charge in ("ch_ana", "ch_1")] == [200, 404]
    assert refused(api.refunds.cancel, id).message == "Canceling this refund is unsupported."
    assert api.news() == ["refund.issued", "refund.completed", "record.changed"]


@pytest.mark.parametrize(
    ("card", "first", "then", "status", "refunded"),
    [
        ("pendingRefund", ["refund.issued"], ["refund.completed"], "succeeded", 2900),
        ("refundFail", ["refund.issued", "refund.completed"], ["refund.failed"], "failed", 0),
    ],
)
def test_refunds_that_settle_later(api, card, first, then, status, refunded):
    refund = api.refunds.create({"payment_intent": pay(api, f"pm_card_{card}").id})
    assert api.news() == ["charge.made", *first]
    api.world.advance(60)
    assert (api.news(), api.refunds.retrieve(refund.id).status) == (then, status)
    assert api.charges.retrieve(refund.charge).amount_refunded == refunded
