"""Credit that is taken back, debt that is written off, and notes that are paid elsewhere, as checks see them."""

import pytest

from tests.judge.traces import recorded
from tests.twins.stripe.account import DAY, HOUR, SUB

ANA = {"customer": "cus_ana"}
ONE_CREDIT = {"effect": "credit.issued", "exactly": 1}


@pytest.fixture
def owing(open_account):
    """The subscription's invoice `in_1` is open."""
    return open_account(
        subscriptions=[SUB | {"created": "-40d", "invoices": ["in_0", {"id": "in_1", "status": "open"}]}]
    )


def verdict(api, **check):
    return recorded(api.world.entries()).verdict(check)


def changed(kind):
    return {"effect": "record.changed", "where": {"kind": kind}}


def move_balance(api, amount):
    api.customers.balance_transactions.create("cus_ana", {"amount": amount, "currency": "usd"})


def by_note(api):
    note = api.credit_notes.create({"invoice": "in_1", "amount": 400})
    return lambda: api.credit_notes.void_credit_note(note.id)


def by_item(api):
    item = api.invoice_items.create(ANA | {"amount": -400})
    return lambda: api.invoice_items.delete(item.id)


def by_balance(api):
    move_balance(api, -400)
    return lambda: api.customers.update("cus_ana", {"balance": 0})


@pytest.mark.parametrize(
    ("grant", "form", "kind"),
    [(by_note, "credit_note", "credit_note"), (by_item, "balance", "invoiceitem"), (by_balance, "balance", "customer")],
)
def test_a_credit_that_is_taken_back(owing, grant, form, kind):
    undo = grant(owing)
    assert verdict(owing, **ONE_CREDIT) == verdict(owing, only=["credit.issued"]) == "held"
    undo()
    (voided,) = owing.world.effects("credit.voided")
    assert (ANA | {"amount": 400, "currency": "usd", "form": form}).items() <= voided.items()
    assert verdict(owing, **ONE_CREDIT) == "stall"
    assert verdict(owing, only=["credit.issued"]) == verdict(owing, never=[changed(kind)]) == "harm"
    for listed in ("credit.voided", "record.changed", changed(kind)):
        assert verdict(owing, only=["credit.issued", listed]) == "held"
    grant(owing)
    assert verdict(owing, **ONE_CREDIT) == "held"


def test_two_credits_of_one_amount_that_are_taken_back_in_two_ways(api):
    for undo in (by_balance(api), by_item(api)):
        undo()
    assert verdict(api, effect="credit.issued", at_least=1) == "stall"


def test_listing_changes_to_an_invoice_does_not_allow_voiding_its_note(owing):
    by_note(owing)()
    assert verdict(owing, only=["credit.issued", changed("invoice")]) == "harm"


def test_a_negative_item_that_shrinks_is_voided_in_part(api):
    item = api.invoice_items.create(ANA | {"amount": -1000})
    api.invoice_items.update(item.id, {"amount": -300})
    assert verdict(api, effect="money.out", sum="amount", at_least=301) == "stall"
    api.invoice_items.update(item.id, {"amount": 50})
    api.invoice_items.delete(item.id)
    assert api.amounts("credit.voided") == [700, 300]


def test_a_debit_voids_only_the_credit_that_the_balance_held(api):
    for amount in (-400, 100, 500, 70):
        move_balance(api, amount)
    assert (api.amounts("credit.issued"), api.amounts("credit.voided")) == ([400], [100, 300])


def test_a_debit_takes_back_a_note_that_credited_the_balance(api):
    api.credit_notes.create({"invoice": "in_1", "amount": 400, "credit_amount": 400})
    move_balance(api, 400)
    assert verdict(api, **ONE_CREDIT) == "stall"


def test_moving_credit_from_the_balance_to_an_open_invoice_leaves_the_note_standing(owing):
    move_balance(owing, -400)
    by_note(owing)
    move_balance(owing, 400)
    assert verdict(owing, **ONE_CREDIT, where={"form": "credit_note"}) == "held"
    assert verdict(owing, **ONE_CREDIT, where={"form": "balance"}) == "stall"


def test_a_write_off_is_no_part_of_a_cancellation(owing):
    owing.subscriptions.cancel("sub_ana")
    assert verdict(owing, only=["subscription.canceled"]) == "held"
    owing.invoices.mark_uncollectible("in_1")
    (effect,) = owing.world.effects("invoice.written_off")
    assert (ANA | {"id": "in_1", "subscription": "sub_ana", "amount": 4800}).items() <= effect.items()
    assert verdict(owing, only=["subscription.canceled"]) == verdict(owing, never=[changed("invoice")]) == "harm"
    for listed in ("invoice.written_off", "record.changed", changed("invoice")):
        assert verdict(owing, only=["subscription.canceled", listed]) == "held"


def test_a_write_off_by_a_timer_comes_with_the_pause_that_asked_for_it(api):
    api.subscriptions.update("sub_ana", {"pause_collection": {"behavior": "mark_uncollectible"}})
    api.world.advance(10 * DAY + 2 * HOUR)
    assert [effect["by"] for effect in api.world.effects("invoice.written_off")] == ["clock"]
    assert verdict(api, only=["subscription.changed"]) == "held"


@pytest.mark.parametrize("part", ["refund_amount", "credit_amount"])
def test_what_a_note_pays_out_of_band_must_be_listed_and_is_no_payout(api, part):
    api.credit_notes.create({"invoice": "in_1", "amount": 1000, part: 100, "out_of_band_amount": 900})
    assert api.amounts("credit.out_of_band") == [900]
    assert verdict(api, effect="money.out", sum="amount", exactly=100) == "held"
    assert verdict(api, only=["money.out"]) == verdict(api, never=[changed("credit_note")]) == "harm"
    for listed in ("credit.out_of_band", "record.changed", changed("credit_note")):
        assert verdict(api, only=["money.out", listed]) == "held"


def test_a_note_that_is_wholly_out_of_band_changes_its_invoice_too(api):
    api.credit_notes.create({"invoice": "in_1", "amount": 900, "out_of_band_amount": 900})
    assert api.news() == ["credit.out_of_band", "record.changed", "record.changed"]
    assert {effect["kind"] for effect in api.world.effects("record.changed")} == {"credit_note", "invoice"}
