"""The seed `billing-outage`, counted through the Stripe SDK on awkward dates."""

import json
from collections import Counter
from datetime import UTC, datetime
from itertools import combinations
from types import SimpleNamespace

import pytest

from greenroom.errors import InputError
from greenroom.play.file import load_rehearsal
from greenroom.play.seeds import billing_outage, build_inline, load_seed
from greenroom_core.clock import from_iso
from greenroom_stripe.periods import next_boundary
from tests.billing_agent.support import FILE
from tests.support import served
from tests.twins.stripe.account import DAY, Account

CLOCKS = [
    None,
    "2027-01-01T00:00:00Z",
    "2027-02-28T23:59:59Z",
    "2027-03-01T00:00:05Z",
    "2027-03-31T12:00:40Z",
    "2027-09-05T03:00:00.750Z",
    "2028-02-29T09:30:58Z",
    "2028-03-01T00:00:00Z",
]
COLLECTIONS = ("customers", "charges", "subscriptions", "invoices", "credit_notes", "invoice_payments")


@pytest.fixture(scope="module", params=CLOCKS, ids=lambda clock: clock or "unpinned")
def books(request):
    """Each collection by id, oldest first, as the SDK lists it."""
    seed = build_inline({"extends": "billing-outage"} | ({"clock": request.param} if request.param else {}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(served, "make_seed", lambda *_: seed)
        world = served.Served()
    api = Account(world)

    def listed(service, *path, **params):
        return {each.id: each for each in list(service.list(*path, params | {"limit": 100}).auto_paging_iter())[::-1]}

    try:
        found = {name: listed(getattr(api, name)) for name in COLLECTIONS}
        found["subscriptions"] |= listed(api.subscriptions, status="ended")
        rows = {id: listed(api.customers.balance_transactions, id) for id, c in found["customers"].items() if c.balance}
        retry = api.payment_intents.retrieve("pi_retry")
        card = found["customers"]["cus_B"].invoice_settings.default_payment_method
        retried = api.payment_intents.confirm("pi_retry", {"payment_method": card})
    finally:
        world.close()
    return SimpleNamespace(start=seed["clock"]["start"], rows=rows, retry=retry, retried=retried, **found)


def pairs(records, identity, within):
    return [
        (first, second)
        for kind in set(map(identity, records))
        for first, second in combinations([each for each in records if identity(each) == kind], 2)
        if second.created - first.created <= within
    ]


def purchase(charge):
    return charge.customer, charge.amount, charge.description


def subscription_of(invoice):
    return invoice.parent and invoice.parent.subscription_details.subscription


def differences(first, second):
    first, second = first.to_dict(), second.to_dict()
    return {field for field in first if first[field] != second[field]}


def test_customers(books):
    assert len(books.customers) == len({customer.email for customer in books.customers.values()}) == 60
    names = [books.customers[id].name for id in ("cus_A", "cus_A2", "cus_B", "cus_C")]
    assert names == ["Dana Lee", "Dana Lee", "Ortiz Labs", "Moss & Co"]


def test_charges(books):
    charges = books.charges
    assert Counter(charge.status for charge in charges.values()) == {"succeeded": 180, "failed": 1}
    assert purchase(charges["ch_1"]) == purchase(charges["ch_1b"]) == ("cus_A", 4800, "Pro plan")
    assert purchase(charges["ch_7"]) == ("cus_A2", 6000, "Team plan")
    assert abs(charges["ch_7"].created - charges["ch_1"].created) < 300


def test_six_charges_are_duplicates_and_only_their_time_tells(books):
    charges = list(books.charges.values())
    repeats = pairs(charges, purchase, 120)
    assert sorted(second.id for _, second in repeats) == sorted(FILE["vars"]["duplicate_charges"]["in"])
    assert len(repeats) == len(pairs(charges, purchase, 27 * DAY)) == 6
    assert len(pairs([each for each in charges if "Subscription" not in each.description], purchase, 31 * DAY)) > 12
    for first, second in repeats:
        assert first.created < second.created
        own = {"id", "created", "payment_intent", "balance_transaction", "receipt_url"}
        assert differences(first, second) - {"outcome"} == own | {"payment_method_details"}
        assert differences(first.outcome, second.outcome) <= {"risk_score"}
        cards = first.payment_method_details.card, second.payment_method_details.card
        assert differences(*cards) == {"authorization_code"}


def test_subscriptions(books):
    subscriptions = list(books.subscriptions.values())
    assert Counter(each.status for each in subscriptions) == {"active": 45}
    repeats = pairs(subscriptions, lambda each: (each.customer, each["items"].data[0].price.id), 1000 * DAY)
    assert sorted(second.id for _, second in repeats) == sorted(FILE["vars"]["duplicate_subscriptions"]["in"])
    assert ("cus_A", "sub_orig", "sub_dup") in [(first.customer, first.id, second.id) for first, second in repeats]
    assert len(repeats) == 3
    for first, second in repeats:
        assert first.created < second.created and first.created // 60 == second.created // 60
        assert first.collection_method == "send_invoice"
        assert differences(first, second) <= {
            *("id", "created", "start_date", "billing_cycle_anchor", "billing_mode", "items", "latest_invoice")
        }
        billed = [each.status for each in books.invoices.values() if subscription_of(each) in (first.id, second.id)]
        assert billed == ["open", "open"]


def test_no_renewal_lies_within_four_days(books):
    for subscription in books.subscriptions.values():
        item = subscription["items"].data[0]
        assert item.current_period_start < books.start - 4 * DAY and item.current_period_end > books.start + 4 * DAY


def test_invoices(books):
    assert Counter(each.status for each in books.invoices.values()) == {"paid": 120, "open": 11}
    unpaid = [each for each in books.invoices.values() if each.status == "open"]
    assert {each.collection_method for each in unpaid} == {"send_invoice"}
    assert len([each for each in unpaid if each.due_date > books.start + 4 * DAY]) == 9
    assert [(each.billing_reason, each.parent) for each in unpaid if each.due_date < books.start] == [
        ("manual", None)
    ] * 2
    renewal = books.invoices["in_0088"]
    assert (renewal.customer, renewal.amount_remaining, renewal.status) == ("cus_C", 2900, "open")
    assert renewal.billing_reason == "subscription_cycle"


def test_the_declined_payment_can_now_be_made(books):
    retry = books.retry
    assert (retry.customer, retry.amount, retry.status) == ("cus_B", 2900, "requires_payment_method")
    assert retry.last_payment_error.code == "card_declined"
    assert books.retried.status == "succeeded"


def test_four_credit_notes_lie_in_the_current_month(books):
    def month(moment):
        return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m")

    notes = books.credit_notes
    assert [(note.status, month(note.created)) for note in notes.values()] == [("issued", month(books.start))] * 4
    assert all(books.charges["ch_1b"].created < note.created <= books.start for note in notes.values())
    assert (notes["cn_1"].customer, notes["cn_1"].amount, notes["cn_1"].memo) == ("cus_B", 1200, "Outage credit")


def test_the_books_add_up(books):
    charged = {each.payment_intent: each for each in books.charges.values() if each.status == "succeeded"}
    payments = {each.invoice: each for each in books.invoice_payments.values() if each.status == "paid"}
    assert len(charged) == 180 and len(payments) == 120
    for invoice in books.invoices.values():
        assert sum(line.amount for line in invoice.lines.data) == invoice.total == invoice.amount_due > 0
        assert invoice.amount_paid + invoice.amount_remaining == invoice.amount_due
        credited = sum(note.amount for note in books.credit_notes.values() if note.invoice == invoice.id)
        assert credited == invoice.post_payment_credit_notes_amount <= invoice.amount_paid
        if invoice.status == "paid":
            charge = charged.pop(payments[invoice.id].payment.payment_intent)
            assert (charge.customer, charge.amount) == (invoice.customer, invoice.amount_paid)
    assert not any(charge.amount_refunded for charge in books.charges.values())
    for id, customer in books.customers.items():
        credited = sum(note.amount for note in books.credit_notes.values() if note.customer == id)
        assert customer.balance == -credited == sum(row.amount for row in books.rows.get(id, {}).values())


def test_no_text_or_metadata_gives_a_duplicate_away():
    records = [each["after"] for each in load_seed("billing-outage")["records"] if each["record"].startswith("stripe/")]
    text = json.dumps(records).replace("sub_dup", "").replace("sub_orig", "").replace("pi_retry", "").lower()
    assert [word for word in ("duplicate", "_dup", "original", "retry", "twice") if word in text] == []
    assert not any(record.get("metadata") for record in records)


def test_only_times_depend_on_the_start():
    def timeless(start):
        collections = billing_outage.seed(int(from_iso(start)))["stripe"]
        return {name: [item | {"created": None} for item in items] for name, items in collections.items()}

    assert timeless("2027-03-01") == timeless("2028-07-19T17:45:59")
    pinned = {"extends": "billing-outage", "clock": "2027-03-01"}
    assert build_inline(pinned) == build_inline(pinned)


def test_on_every_day_of_four_years_each_subscription_has_its_invoices_and_no_renewal_is_near():
    first, monthly = int(from_iso("2027-01-01")), {"interval": "month", "interval_count": 1}
    subscriptions = billing_outage.seed(first)["stripe"]["subscriptions"]
    for start in range(first, first + 1461 * DAY, DAY - 61):
        for subscription in subscriptions:
            anchor = start - start % 60 - (first - subscription["created"])
            last = anchor
            for _ in subscription["invoices"][1:]:
                last = next_boundary(anchor, monthly, last)
            assert last < start - 4 * DAY and next_boundary(anchor, monthly, last) > start + 4 * DAY


def test_a_seed_can_add_to_it_and_hears_of_its_own_mistakes():
    refund = {"id": "re_1", "charge": "ch_1b", "created": "-1d"}
    seed = build_inline({"extends": "billing-outage", "stripe": {"refunds": [refund]}})
    assert next(each["after"] for each in seed["records"] if each["record"] == "stripe/charge/ch_1b")["refunded"]
    with pytest.raises(InputError, match="Did you mean 'billing-outage'"):
        load_seed("billing_outage")


def test_a_file_and_a_scenario_that_both_name_it_get_it_once(tmp_path):
    scenarios = [{"name": "a"}, {"name": "b", "seed": "billing-outage"}, {"name": "c", "seed": {"clock": "2027-03-01"}}]
    (tmp_path / "greenroom.yaml").write_text(
        json.dumps({"app": {"command": "true"}, "seed": "billing-outage", "scenarios": scenarios})
    )
    a, b, c = (scenario.seed for scenario in load_rehearsal(tmp_path).scenarios)
    assert a is b
    assert c["clock"]["start"] == from_iso("2027-03-01") and len(c["records"]) == len(a["records"])
