"""No sequence of calls and clock jumps unbalances the books."""

from functools import cache
from urllib.parse import urlencode

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from greenroom_core.errors import Unsupported
from greenroom_core.wire import Request, Site
from greenroom_core.world import World
from greenroom_stripe import StripeTwin, effects, kinds
from greenroom_stripe.resources import credit_notes, invoices, refunds
from tests.support.served import make_seed
from tests.twins.stripe.account import ANA, DAY, HOUR, PRO
from tests.twins.stripe.books import Books

SITE = Site("stripe", "http://127.0.0.1", b"key")
SEED = {
    "customers": [ANA, {"id": "cus_bo", "card": "declined"}],
    "products": [{"id": "prod_pro", "name": "Pro"}],
    "prices": [PRO, PRO | {"id": "price_week", "unit_amount": 999, "recurring": {"interval": "week"}}],
    "coupons": [{"id": "THIRD", "percent_off": 33.3, "duration": "forever"}],
}
CUSTOMERS = st.sampled_from(["cus_ana", "cus_bo"])
PRICES = st.sampled_from(["price_pro", "price_week"])
CARDS = st.sampled_from(["visa", "chargeCustomerFail", "refundFail", "pendingRefund", "createDispute"])
AMOUNTS = st.sampled_from([30, 999, 2400, 4800]) | st.integers(1, 6000)
WHICH = st.integers(0, 3)
QUICK = settings(
    max_examples=40,
    stateful_step_count=30,
    derandomize=True,
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)


@cache
def seed():
    return make_seed({"stripe": SEED})


class Business(RuleBasedStateMachine):
    """Calls may be refused, as an app's would be. `WHICH` counts back from the newest record of a kind."""

    def __init__(self):
        super().__init__()
        self.world = World({"stripe": StripeTwin()}, seed())
        self.subscribe("cus_ana", "price_pro", {})
        self.adjust("cus_ana", 999, -1, as_item=False)
        self.bill("cus_ana", 4800, "finalize")

    def call(self, path, form=(), method="POST"):
        tx = self.world.begin("stripe", "app")
        try:
            answer = self.world.twins["stripe"].handle(Request(SITE, method, f"/v1/{path}", urlencode(form)), tx)
        except Unsupported:
            return {}
        self.world.commit(tx, "step", {"event": "act", "do": "call", "key": None, "target": None})
        assert answer.body.get("error", {}).get("code") not in ("parameter_unknown", "parameter_missing")
        return answer.body

    def pick(self, kind, which):
        records = Books(self.world).all(kind)
        return records[-1 - which % len(records)]

    @rule(customer=CUSTOMERS, card=CARDS)
    def change_card(self, customer, card):
        method = self.call(f"payment_methods/pm_card_{card}/attach", {"customer": customer})["id"]
        self.call(f"customers/{customer}", {"invoice_settings[default_payment_method]": method})

    @rule(card=CARDS, amount=AMOUNTS, capture=st.none() | AMOUNTS)
    def pay(self, card, amount, capture):
        form = {"amount": amount, "currency": "usd", "payment_method": f"pm_card_{card}", "confirm": "true"}
        intent = self.call("payment_intents", form | ({"capture_method": "manual"} if capture else {}))
        if capture and "id" in intent:
            self.call(f"payment_intents/{intent['id']}/capture", {"amount_to_capture": capture})

    @rule(which=WHICH, amount=st.none() | AMOUNTS)
    def refund(self, which, amount):
        self.call("refunds", {"charge": self.pick(kinds.CHARGES, which)["id"]} | ({"amount": amount} if amount else {}))

    @rule(customer=CUSTOMERS, amount=AMOUNTS, sign=st.sampled_from([-1, 1]), as_item=st.booleans())
    def adjust(self, customer, amount, sign, as_item):
        form = {"amount": sign * amount, "currency": "usd"}
        if as_item:
            self.call("invoiceitems", form | {"customer": customer})
        else:
            self.call(f"customers/{customer}/balance_transactions", form)

    @rule(customer=CUSTOMERS, amount=AMOUNTS, then=st.sampled_from(["finalize", "pay"]))
    def bill(self, customer, amount, then):
        self.call("invoiceitems", {"customer": customer, "amount": amount, "currency": "usd"})
        invoice = self.call("invoices", {"customer": customer, "pending_invoice_items_behavior": "include"})
        self.call(f"invoices/{invoice['id']}/{then}")

    @rule(which=WHICH, verb=st.sampled_from(["void", "pay", "finalize", "mark_uncollectible", "out of band"]))
    def settle(self, which, verb):
        path = f"invoices/{self.pick(kinds.INVOICES, which)['id']}"
        self.call(*((f"{path}/pay", {"paid_out_of_band": "true"}) if verb == "out of band" else (f"{path}/{verb}",)))

    @rule(which=WHICH, amount=AMOUNTS, by=st.sampled_from(["refund", "credit", "out_of_band"]), undo=st.booleans())
    def credit(self, which, amount, by, undo):
        invoice = self.pick(kinds.INVOICES, which)
        rest = max(amount - invoice["amount_remaining"], 0)
        note = self.call("credit_notes", {"invoice": invoice["id"], "amount": amount, f"{by}_amount": rest})
        if undo and "id" in note:
            self.call(f"credit_notes/{note['id']}/void")

    @rule(
        customer=CUSTOMERS,
        price=PRICES,
        terms=st.sampled_from(
            [
                {},
                {"trial_period_days": 3},
                {"discounts[0][coupon]": "THIRD"},
                {"billing_mode[type]": "classic"},
                {"collection_method": "send_invoice", "days_until_due": 5},
            ]
        ),
    )
    def subscribe(self, customer, price, terms):
        self.call("subscriptions", {"customer": customer, "items[0][price]": price} | terms)

    @rule(
        which=WHICH,
        price=PRICES,
        quantity=st.integers(0, 3),
        behavior=st.sampled_from(["always_invoice", "create_prorations", "none"]),
    )
    def revise(self, which, price, quantity, behavior):
        subscription = self.pick(kinds.SUBSCRIPTIONS, which)
        item = {"id": subscription["items"]["data"][0]["id"], "price": price, "quantity": quantity}
        form = {f"items[0][{name}]": value for name, value in item.items()}
        self.call(f"subscriptions/{subscription['id']}", form | {"proration_behavior": behavior})

    @rule(which=WHICH, later=st.booleans(), prorate=st.booleans(), invoice_now=st.booleans())
    def cancel(self, which, later, prorate, invoice_now):
        path = f"subscriptions/{self.pick(kinds.SUBSCRIPTIONS, which)['id']}"
        if later:
            self.call(path, {"cancel_at_period_end": "true"})
        else:
            self.call(path, {"prorate": prorate, "invoice_now": invoice_now}, "DELETE")

    @rule(seconds=st.sampled_from([60, HOUR, DAY, 8 * DAY, 31 * DAY]))
    def wait(self, seconds):
        self.world.advance(seconds)

    @invariant()
    def the_books_add_up(self):
        Books(self.world).check()


def test_the_books_add_up_after_any_calls_and_clock_jumps():
    run_state_machine_as_test(Business, settings=QUICK)


def _forget_earlier_refunds(monkeypatch):
    issue = refunds.issue
    monkeypatch.setattr(refunds, "issue", lambda tx, charge, *more: issue(tx, charge | {"amount_refunded": 0}, *more))


def _credit_without_limit(monkeypatch):
    monkeypatch.setattr(credit_notes, "_check_amounts", lambda *_: None)


def _keep_the_balance_of_a_void_invoice(monkeypatch):
    monkeypatch.setattr(invoices, "void", lambda tx, invoice: invoices._close(tx, invoice, "void", "voided"))


def _report_no_refund(monkeypatch):
    monkeypatch.delitem(effects._RULES, kinds.REFUNDS)


@pytest.mark.parametrize(
    ("break_rule", "complaint"),
    [
        (_forget_earlier_refunds, "refunds exceed a charge|miscounts its refunds"),
        (_credit_without_limit, "credit notes exceed an invoice"),
        (_keep_the_balance_of_a_void_invoice, "invoices and a balance disagree"),
        (_report_no_refund, "effects miss the ledger"),
    ],
)
def test_a_broken_rule_is_caught(monkeypatch, break_rule, complaint):
    break_rule(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        run_state_machine_as_test(Business, settings=settings(QUICK, max_examples=300, phases=[Phase.generate]))
