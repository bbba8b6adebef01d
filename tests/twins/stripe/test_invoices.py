import pytest

from tests.twins.stripe.account import DAY, HOUR, ids, refused


@pytest.fixture
def unpaid(api):
    """A renewal that was declined, with 800 of credit applied to it."""
    api.use_card("chargeCustomerFail")
    api.customers.update("cus_ana", {"balance": -800})
    api.world.advance(10 * DAY + HOUR)
    api.news()
    return api.latest_invoice().id


def test_from_invoice_to_payment_and_back(api):
    (payment,) = api.invoices.retrieve("in_1", {"expand": ["payments"]}).payments.data
    intent = payment.payment.payment_intent
    assert api.payment_intents.retrieve(intent).latest_charge == "ch_1"
    by_intent = {"payment": {"type": "payment_intent", "payment_intent": intent}, "status": "paid"}
    assert (
        ids(api.invoice_payments.list(by_intent)) == ids(api.invoice_payments.list({"invoice": "in_1"})) == [payment.id]
    )
    assert api.invoice_payments.retrieve(payment.id).invoice == "in_1"
    assert api.invoice_payments.list({"payment": {"type": "payment_intent", "payment_intent": "pi_x"}}).data == []
    api.refunds.create({"payment_intent": intent})
    assert ids(api.invoices.list({"subscription": "sub_ana", "status": "paid"})) == ["in_1"]


@pytest.mark.parametrize(
    ("credit", "charged", "left"), [(1200, [3600], 0), (6000, [], -1200), (4790, [], 10), (-500, [5300], 0)]
)
def test_the_balance_is_applied_at_finalization_and_is_no_new_credit(api, credit, charged, left):
    api.customers.update("cus_ana", {"balance": -credit})
    api.news()
    api.world.advance(11 * DAY)
    invoice = api.latest_invoice()
    assert (invoice.status, invoice.starting_balance, invoice.ending_balance) == ("paid", -credit, left)
    assert (api.amounts("charge.made"), api.customers.retrieve("cus_ana").balance) == (charged, left)
    assert sum(row.amount for row in api.customers.balance_transactions.list("cus_ana")) == left
    assert "credit.issued" not in api.news()


def test_pay(api, unpaid):
    assert refused(api.invoices.pay, unpaid).status == 402
    assert (api.news(), api.invoices.retrieve(unpaid).attempt_count) == (["charge.failed"], 1)
    api.use_card("visa")
    assert api.invoices.pay(unpaid).amount_paid == 4000
    assert refused(api.invoices.pay, unpaid).message == "Invoice is already paid"
    assert "cannot be voided" in refused(api.invoices.void_invoice, unpaid).message
    api.world.advance(5 * DAY)
    assert (api.amounts("charge.made"), api.subscriptions.retrieve("sub_ana").status) == ([4000], "active")


def test_void_gives_the_balance_back_without_a_credit_effect(api, unpaid):
    assert api.invoices.void_invoice(unpaid).status == "void"
    assert sorted(api.news()) == ["invoice.voided", "subscription.changed"]
    assert (api.customers.retrieve("cus_ana").balance, api.subscriptions.retrieve("sub_ana").status) == (-800, "active")
    assert api.invoice_payments.list({"invoice": unpaid}).data[0].status == "canceled"
    assert refused(api.invoices.pay, unpaid).status == refused(api.invoices.void_invoice, unpaid).status == 400
    api.world.advance(5 * DAY)
    assert api.news() == []


def test_a_written_off_invoice_can_still_be_paid(api, unpaid):
    assert api.invoices.mark_uncollectible(unpaid).status == "uncollectible"
    assert "already been marked" in refused(api.invoices.mark_uncollectible, unpaid).message
    api.use_card("visa")
    assert api.invoices.pay(unpaid).status == "paid"
    assert "invoice.opened" not in api.news()


def changed_kinds(api):
    return [effect["kind"] for effect in api.world.effects("record.changed")]


def test_a_write_off_shows_beside_the_subscription_that_it_makes_active(api, unpaid):
    earlier = changed_kinds(api)
    api.invoices.mark_uncollectible(unpaid)
    assert api.news() == ["invoice.written_off", "subscription.changed", "record.changed"]
    assert changed_kinds(api) == [*earlier, "invoice"]


def test_finalize_does_not_charge(api):
    api.world.advance(10 * DAY)
    draft = api.latest_invoice().id
    assert "isn't open" in refused(api.invoices.void_invoice, draft).message
    assert "draft" in refused(api.credit_notes.create, {"invoice": draft, "amount": 100}).message
    assert (api.invoices.finalize_invoice(draft).status, api.amounts("charge.made")) == ("open", [])
    assert "already finalized" in refused(api.invoices.finalize_invoice, draft).message
    assert api.invoices.update(draft, {"metadata": {"case": "1"}}).metadata.case == "1"
    api.world.advance(HOUR)
    assert api.amounts("charge.made") == [4800]


def note(api, invoice="in_1", **params):
    return api.credit_notes.create({"invoice": invoice} | params)


def test_a_note_with_a_refund_is_one_refund(api):
    made = note(api, amount=500, refund_amount=500)
    assert (made.type, made.status, made.number[-11:]) == ("post_payment", "issued", "-0001-CN-01")
    assert api.refunds.retrieve(made.refunds[0].refund).charge == "ch_1"
    assert api.news() == ["refund.issued", "refund.completed"]


def test_a_note_counts_each_part_once(api):
    made = note(api, amount=1000, refund_amount=500, credit_amount=300, out_of_band_amount=200)
    assert (api.amounts("refund.issued"), api.amounts("credit.issued")) == ([500], [300])
    assert {"form": "credit_note", "id": made.id}.items() <= api.world.effects("credit.issued")[0].items()
    assert api.customers.retrieve("cus_ana").balance == -300
    assert api.invoices.retrieve("in_1").post_payment_credit_notes_amount == 1000
    api.credit_notes.update(made.id, {"memo": "Sorry"})
    assert (api.credit_notes.retrieve(made.id).memo, api.amounts("credit.issued")) == ("Sorry", [300])
    assert ids(api.credit_notes.list({"customer": "cus_ana"})) == [made.id]


def test_the_out_of_band_part_of_a_note_shows_beside_its_refund(api):
    note(api, amount=1000, refund_amount=100, out_of_band_amount=900)
    assert api.news() == ["refund.issued", "refund.completed", "credit.out_of_band", "record.changed"]
    assert changed_kinds(api) == ["credit_note"]


def test_a_linked_refund_moves_no_more_money(api):
    refund, other = (api.refunds.create({"charge": charge, "amount": 700}).id for charge in ("ch_1", "ch_ana"))
    api.news()
    note(api, amount=700, refunds=[{"refund": refund}])
    assert set(api.news()) == {"record.changed"}
    assert "more than the refund" in refused(lambda: note(api, amount=700, refunds=[{"refund": refund}])).message
    assert "not for a payment" in refused(lambda: note(api, amount=700, refunds=[{"refund": other}])).message


def test_notes_lower_an_open_invoice(api, unpaid):
    assert note(api, unpaid, amount=1000).type == "pre_payment"
    assert api.invoices.retrieve(unpaid).amount_remaining == 3000
    assert api.invoice_payments.list({"invoice": unpaid}).data[0].amount_requested == 3000
    assert "no successful charge" in refused(lambda: note(api, unpaid, amount=3800, refund_amount=800)).message
    assert note(api, unpaid, amount=3800, credit_amount=800).type == "mixed"
    assert (api.invoices.retrieve(unpaid).status, api.amounts("credit.issued")) == ("paid", [800, 1000, 3800])


def test_note_refusals_and_the_trap_of_an_earlier_refund(api):
    api.refunds.create({"charge": "ch_1"})
    api.news()
    assert refused(note, api).code == "parameter_missing"
    assert "must equal" in refused(lambda: note(api, amount=200, credit_amount=100)).message
    assert (
        refused(lambda: note(api, amount=200, refund_amount=100, credit_amount=100)).code == "charge_already_refunded"
    )
    assert api.news() == []
    note(api, amount=4800, credit_amount=4800)
    assert "must not exceed" in refused(lambda: note(api, amount=1, credit_amount=1)).message


def test_note_lines(api):
    billed = {"type": "invoice_line_item", "invoice_line_item": api.invoices.retrieve("in_1").lines.data[0].id}
    custom = {"type": "custom_line_item", "description": "Outage", "unit_amount": 150, "quantity": 2}
    made = note(api, lines=[billed | {"amount": 1000}, custom], credit_amount=1300)
    assert [line.amount for line in api.credit_notes.line_items.list(made.id, {"limit": 1}).auto_paging_iter()] == [
        1000,
        300,
    ]
    for line, text in [
        (billed | {"quantity": 1}, "both by amount and by quantity"),
        (billed | {"amount": 3801}, "exceed the amount of the invoice line"),
        (billed | {"invoice_line_item": "il_x"}, "No such line item"),
        (custom | {"unit_amount": -1}, "must be positive"),
    ]:
        assert text in refused(api.credit_notes.create, {"invoice": "in_1", "lines": [line]}).message
