"""Saving cards, holds, 3D Secure, disputes, and the account's balance."""

import pytest

from tests.twins.stripe.account import DAY, PLAN, ids, refused

PAYMENT = {"amount": 2500, "currency": "usd"}


def pay(api, card="visa", **params):
    return api.payment_intents.create(PAYMENT | {"payment_method": f"pm_card_{card}", "confirm": True} | params)


def test_a_setup_intent_saves_a_card_after_a_decline(api):
    id = api.setup_intents.create({"customer": "cus_ana"}).id
    error = refused(api.setup_intents.confirm, id, {"payment_method": "pm_card_chargeDeclined"})
    assert (error.status, api.setup_intents.retrieve(id).last_setup_error.code) == (402, "card_declined")
    assert api.setup_intents.update(id, {"payment_method": "pm_card_amex"}).status == "requires_confirmation"
    saved = api.setup_intents.confirm(id, {"expand": ["payment_method"]})
    assert (saved.status, saved.payment_method.customer) == ("succeeded", "cus_ana")
    assert [each.status for each in api.setup_attempts.list({"setup_intent": id})] == ["succeeded", "failed"]
    assert refused(api.setup_intents.cancel, id).code == "setup_intent_unexpected_state"
    assert api.setup_intents.cancel(api.setup_intents.create().id).status == "canceled"
    assert (ids(api.setup_intents.list({"customer": "cus_ana"})), api.amounts("charge.made")) == ([id], [])


def test_a_hold_moves_money_only_when_captured(api):
    held = pay(api, capture_method="manual")
    assert (held.status, held.amount_capturable, api.amounts("charge.made")) == ("requires_capture", 2500, [])
    assert "cancel the PaymentIntent" in refused(api.refunds.create, {"charge": held.latest_charge}).message
    assert refused(api.payment_intents.capture, held.id, {"amount_to_capture": 2501}).code == "amount_too_large"
    assert api.payment_intents.capture(held.id, {"amount_to_capture": 2000}).amount_received == 2000
    assert refused(api.payment_intents.capture, held.id).code == "payment_intent_unexpected_state"
    assert (api.amounts("charge.made"), api.refunds.create({"payment_intent": held.id}).amount) == ([2000], 2000)


def test_a_hold_lapses_after_a_week(api):
    held = pay(api, capture_method="manual")
    early, late = (api.charges.create(PAYMENT | {"source": "tok_visa", "capture": False}) for _ in range(2))
    assert api.charges.capture(early.id).captured
    assert refused(api.charges.capture, early.id).code == "charge_already_captured"
    api.world.advance(7 * DAY)
    assert api.payment_intents.retrieve(held.id).cancellation_reason == "automatic"
    assert refused(api.charges.capture, late.id).code == "charge_expired_for_capture"
    assert api.amounts("charge.made") == [2500]


@pytest.mark.parametrize(("outcome", "status"), [("succeed", "succeeded"), ("fail", "requires_payment_method")])
def test_3d_secure_waits_for_the_customer(api, outcome, status):
    waiting = pay(api, "authenticationRequired")
    setup = api.setup_intents.create({"payment_method": "pm_card_authenticationRequired", "confirm": True})
    assert (waiting.status, waiting.next_action.type, setup.status) == (
        "requires_action",
        "use_stripe_sdk",
        waiting.status,
    )
    assert api.raw("POST", f"/v1/greenroom/payment_intents/{waiting.id}/authenticate").status == 404
    assert api.amounts("charge.made") == []
    for path in (f"payment_intents/{waiting.id}/authenticate", f"setup_intents/{setup.id}/authenticate"):
        assert api.as_customer(path, outcome=outcome).body["status"] == status
        assert api.as_customer(path).status == 400
    assert len(api.amounts("charge.made")) == (outcome == "succeed")


def test_3d_secure_declines_off_session_and_leaves_a_subscription_incomplete(api):
    assert refused(lambda: pay(api, "authenticationRequired", off_session=True)).code == "authentication_required"
    api.use_card("authenticationRequired")
    subscription = api.subscriptions.create(PLAN | {"expand": ["latest_invoice.payments"]})
    invoice = subscription.latest_invoice
    assert (subscription.status, invoice.attempted, invoice.attempt_count) == ("incomplete", True, 0)
    assert refused(api.invoices.pay, invoice.id).code == "invoice_payment_intent_requires_action"
    api.as_customer(f"payment_intents/{invoice.payments.data[0].payment.payment_intent}/authenticate")
    assert api.subscriptions.retrieve(subscription.id).status == "active"


def test_confirming_an_invoices_intent_pays_the_invoice(api):
    wanted = {
        "payment_behavior": "default_incomplete",
        "payment_settings": {"save_default_payment_method": "on_subscription"},
    }
    id = api.subscriptions.create(PLAN | wanted).id
    intent = api.invoice_payments.list({"invoice": api.latest_invoice(id).id}).data[0].payment.payment_intent
    assert "voiding the invoice" in refused(api.payment_intents.cancel, intent).message
    method = api.payment_intents.confirm(intent, {"payment_method": "pm_card_amex"}).payment_method
    subscription = api.subscriptions.retrieve(id)
    assert (subscription.status, subscription.default_payment_method) == ("active", method)
    assert api.payment_methods.retrieve(method).customer == "cus_ana"


def test_a_chargeback_blocks_refunds_until_it_is_won(api):
    charge = pay(api, "createDispute").latest_charge
    (dispute,) = api.disputes.list({"charge": charge})
    assert (dispute.status, dispute.balance_transactions[0].net) == ("needs_response", -4000)
    assert refused(api.refunds.create, {"charge": charge}).code == "charge_disputed"
    evidence = {"evidence": {"uncategorized_text": "winning_evidence"}}
    assert api.disputes.update(dispute.id, evidence | {"submit": False}).status == "needs_response"
    assert api.disputes.update(dispute.id, {"submit": True}).status == "under_review"
    api.world.advance(5)
    assert (api.disputes.retrieve(dispute.id).status, api.charges.retrieve(charge).disputed) == ("won", True)
    assert api.refunds.create({"charge": charge}).amount == 2500


def test_an_inquiry_moves_no_money_until_it_escalates(api):
    (dispute,) = api.disputes.list({"payment_intent": pay(api, "createDisputeInquiry").id})
    assert (dispute.status, dispute.is_charge_refundable, dispute.balance_transactions) == (
        "warning_needs_response",
        True,
        [],
    )
    api.disputes.update(dispute.id, {"evidence": {"uncategorized_text": "escalate_inquiry_evidence"}})
    api.world.advance(5)
    lost = api.disputes.close(dispute.id)
    assert (lost.status, [row.amount for row in lost.balance_transactions]) == ("lost", [-2500])
    assert refused(api.disputes.close, dispute.id).message == "This dispute is already closed"


def test_the_balance_is_the_sum_of_its_transactions(open_account):
    api = open_account(subscriptions=[], charges=[])
    charge = pay(api, expand=["latest_charge"]).latest_charge
    assert charge.balance_transaction is None
    row = api.charges.retrieve(charge.id, {"expand": ["balance_transaction"]}).balance_transaction
    assert (row.fee, row.net, row.status) == (103, 2397, "pending")
    refund = api.refunds.create({"charge": charge.id, "amount": 500})
    assert ids(api.balance_transactions.list({"type": "refund"})) == [refund.balance_transaction]
    assert (api.balance.retrieve().available[0].amount, api.balance.retrieve().pending[0].amount) == (-500, 2397)
    api.world.advance(2 * DAY)
    assert (api.balance.retrieve().available[0].amount, api.balance_transactions.retrieve(row.id).status) == (
        1897,
        "available",
    )


def test_a_token_is_good_for_one_use(api):
    card = {"number": "5555555555554444", "exp_month": "3", "exp_year": "2030"}
    token = api.tokens.create({"card": card})
    charge = api.charges.create(PAYMENT | {"source": token.id})
    assert (charge.payment_method_details.card.exp_year, api.tokens.retrieve(token.id).used) == (2030, True)
    assert refused(api.charges.create, PAYMENT | {"source": token.id}).code == "token_already_used"
    assert refused(api.tokens.create, {"card": card | {"exp_year": "2020"}}).code == "invalid_expiry_year"
    assert refused(api.tokens.create, {"card": card | {"number": "1234"}}).status == 501


@pytest.mark.parametrize(
    ("currency", "good", "bad"), [("jpy", 50, 49), ("isk", 500, 550), ("kwd", 5120, 5124), ("huf", 17500, 17400)]
)
def test_amounts_follow_their_currency(api, currency, good, bad):
    assert refused(lambda: pay(api, currency=currency, amount=bad)).param == "amount"
    assert pay(api, currency=currency, amount=good).amount_received == good


def test_a_test_card_expires_in_a_year_and_a_direct_charge_shows_it_as_its_source(api):
    charge = api.charges.create({"amount": 500, "currency": "usd", "source": "tok_amex"})
    source = charge.source
    assert (source.id, source.brand, source.last4) == (charge.payment_method, "American Express", "8431")
    assert (source.exp_month, source.exp_year) == (12, 2027)


def test_a_decline_carries_the_networks_advice(api):
    payment = {"amount": 500, "currency": "usd", "confirm": True, "payment_method": "pm_card_chargeDeclined"}
    error = refused(api.payment_intents.create, payment)
    charge = api.charges.retrieve(error.charge)
    for told in (error, charge.outcome):
        assert (told.advice_code, told.network_decline_code) == ("try_again_later", "01")
    assert charge.payment_method_details.card.amount_authorized is None
