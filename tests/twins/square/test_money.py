"""Whatever is called and however the clock jumps, the records agree with each other and with the effects."""

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from greenroom_square.kinds import ACTIVITIES, GIFT_CARDS, INVOICES, ORDERS, PAYMENTS, REFUNDS, SUBSCRIPTIONS
from tests.twins.square.direct import CUSTOMERS, PLANS, Direct
from tests.twins.square.seller import DAY, line, usd

amounts = st.sampled_from([1, 333, 500, 1000, 3100])
picks = st.integers(0, 7)
customers = st.sampled_from(CUSTOMERS)


def total(records, field="amount_money", *statuses):
    return sum(
        each[field]["amount"] for each in records if field in each and (not statuses or each["status"] in statuses)
    )


class Books(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.twin = Direct()
        self.call, self.all = self.twin.call, self.twin.all

    def pick(self, kind, back):
        records = self.all(kind)
        return records[-1 - back % len(records)]

    def moved(self, name):
        entries = self.twin.world.entries
        effects = [*entries[0].data["history"], *(entry.data for entry in entries if entry.kind == "effect")]
        return sum(effect["amount"] for effect in effects if effect["name"] == name)

    @rule(
        amount=amounts,
        who=customers,
        gift=st.booleans(),
        now=st.booleans(),
        order=st.none() | picks,
        tip=st.sampled_from([0, 7]),
    )
    def pay(self, amount, who, gift, now, order, tip):
        source = {"source_id": "gftc:ana" if gift and now else f"ccof:{who}", "customer_id": who, "autocomplete": now}
        order_id = None if order is None else self.pick(ORDERS, order)["id"]
        self.call("POST", "/v2/payments", amount_money=usd(amount), tip_money=usd(tip), order_id=order_id, **source)

    @rule(back=picks, verb=st.sampled_from(["complete", "cancel", "edit", "pay"]), amount=amounts)
    def finish(self, back, verb, amount):
        payment = self.pick(PAYMENTS, back)
        if verb == "edit":
            self.call("PUT", f"/v2/payments/{payment['id']}", payment={"amount_money": usd(amount)})
        elif verb == "pay":
            held = [
                each
                for each in self.all(PAYMENTS)
                if (each["order_id"], each["status"]) == (payment["order_id"], "APPROVED")
            ]
            self.call("POST", f"/v2/orders/{payment['order_id']}/pay", payment_ids=[each["id"] for each in held])
        else:
            self.call("POST", f"/v2/payments/{payment['id']}/{verb}")

    @rule(back=picks, amount=amounts, to=st.sampled_from([None, None, "gftc:ana"]))
    def refund(self, back, amount, to):
        self.call(
            "POST",
            "/v2/refunds",
            payment_id=self.pick(PAYMENTS, back)["id"],
            amount_money=usd(amount),
            destination_id=to,
        )

    @rule(amount=amounts, type=st.sampled_from(["LOAD", "REDEEM", "LOAD", "REDEEM", "DEACTIVATE"]))
    def use_gift_card(self, amount, type):
        details = {"amount_money": usd(amount), "buyer_payment_instrument_ids": ["cash"], "reason": "UNKNOWN_REASON"}
        activity = {
            "type": type,
            "location_id": "LMAIN",
            "gift_card_id": "gftc:ana",
            f"{type.lower()}_activity_details": details,
        }
        self.call("POST", "/v2/gift-cards/activities", gift_card_activity=activity)

    @rule(amount=amounts, off=amounts, who=customers, invoiced=st.booleans())
    def order(self, amount, off, who, invoiced):
        rules = {"discounts": [{"amount_money": usd(off)}], "taxes": [{"percentage": "8.25"}]} if invoiced else {}
        order = {"location_id": "LMAIN", "line_items": [line(amount), line(500)]} | rules
        id = self.call("POST", "/v2/orders", order=order)["order"]["id"]
        card = {"automatic_payment_source": "CARD_ON_FILE", "card_id": f"ccof:{who}"}
        deposit = {"request_type": "DEPOSIT", "due_date": "2026-12-01", "percentage_requested": "33.3"}
        requests = [deposit | card, {"request_type": "BALANCE", "due_date": "2026-12-20"} | card]
        terms = {"delivery_method": "EMAIL", "accepted_payment_methods": {"card": True}, "payment_requests": requests}
        invoice = terms | {"order_id": id, "primary_recipient": {"customer_id": who}}
        if invoiced and (made := self.call("POST", "/v2/invoices", invoice=invoice).get("invoice")):
            self.call("POST", f"/v2/invoices/{made['id']}/publish", version=0)

    @rule(back=picks)
    def cancel_invoice(self, back):
        invoice = self.pick(INVOICES, back)
        self.call("POST", f"/v2/invoices/{invoice['id']}/cancel", version=invoice["version"])

    @rule(who=customers, plan=st.sampled_from(PLANS), start=st.sampled_from([None, "2027-01-31"]))
    def subscribe(self, who, plan, start):
        terms = {"customer_id": who, "card_id": f"ccof:{who}", "plan_variation_id": plan, "start_date": start}
        self.call("POST", "/v2/subscriptions", location_id="LMAIN", tax_percentage="7.5", **terms)

    @rule(
        back=picks,
        verb=st.sampled_from(["cancel", "pause", "resume", "swap-plan", "undo"]),
        plan=st.sampled_from(PLANS),
    )
    def change(self, back, verb, plan):
        subscription = self.pick(SUBSCRIPTIONS, back)
        path = f"/v2/subscriptions/{subscription['id']}"
        if verb != "undo":
            self.call("POST", f"{path}/{verb}", new_plan_variation_id=plan)
        elif "actions" in subscription:
            self.call("DELETE", f"{path}/actions/{subscription['actions'][0]['id']}")

    @rule(seconds=st.sampled_from([5, DAY / 2, 8 * DAY, 31 * DAY]))
    def advance(self, seconds):
        self.twin.world.advance(seconds)

    @invariant()
    def effects_are_the_records_money(self):
        assert self.moved("charge.made") == total(self.all(PAYMENTS), "total_money", "COMPLETED")
        refunds = self.all(REFUNDS)
        assert self.moved("refund.issued") - self.moved("refund.failed") == total(self.all(PAYMENTS), "refunded_money")
        assert self.moved("refund.completed") == total(refunds, "amount_money", "COMPLETED")
        for payment in self.all(PAYMENTS):
            standing = total(
                [each for each in refunds if each["payment_id"] == payment["id"]],
                "amount_money",
                "PENDING",
                "COMPLETED",
            )
            assert standing == total([payment], "refunded_money") <= total([payment], "total_money", "COMPLETED")

    @invariant()
    def the_gift_card_holds_what_went_in_less_what_came_out(self):
        spent = total([each["redeem_activity_details"] for each in self.all(ACTIVITIES) if each["type"] == "REDEEM"])
        returned = total(
            [each for each in self.all(REFUNDS) if "destination_details" in each], "amount_money", "COMPLETED"
        )
        assert total(self.all(GIFT_CARDS), "balance_money") == self.moved("credit.issued") + returned - spent >= 0

    @invariant()
    def orders_and_invoices_are_paid_exactly(self):
        payments, taken, prices = self.all(PAYMENTS), {}, {}
        for order in self.all(ORDERS):
            id, lines = order["id"], order.get("line_items", [])
            taken[id] = total([each for each in payments if each["order_id"] == id], "amount_money", "COMPLETED")
            prices[id] = (
                total(lines, "gross_sales_money")
                - total([order], "total_discount_money")
                + total([order], "total_tax_money")
            )
            assert taken[id] <= prices[id] == total(lines, "total_money")
            assert order["state"] != "COMPLETED" or taken[id] == prices[id]
        for invoice in self.all(INVOICES):
            id, requests = invoice["order_id"], invoice["payment_requests"]
            assert (total(requests, "computed_amount_money"), total(requests, "total_completed_amount_money")) == (
                prices[id],
                taken[id],
            )
            assert (invoice["status"] in ("PAID", "PARTIALLY_REFUNDED", "REFUNDED")) == (taken[id] == prices[id])

    @invariant()
    def no_day_is_billed_twice_or_after_the_end(self):
        due = {invoice["id"]: invoice["payment_requests"][0]["due_date"] for invoice in self.all(INVOICES)}
        for subscription in self.all(SUBSCRIPTIONS):
            days = [due[id] for id in subscription.get("invoice_ids", ())]
            assert len(set(days)) == len(days) and all(day < subscription.get("canceled_date", "9999") for day in days)


def test_money_adds_up():
    quick = settings(
        max_examples=25, stateful_step_count=35, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(seed(5)(Books), settings=quick)
