"""What must add up in a Stripe world, whatever was done to it. Each function reads records and effects only."""

from collections import Counter

from greenroom_stripe import kinds


class Books:
    def __init__(self, world):
        self._tx = world.begin("stripe", "app")
        self._effects = [entry.data for entry in world.entries if entry.kind == "effect"]

    def all(self, kind, **equal):
        return [record for record in self._tx.scan(kind) if all(record[name] == v for name, v in equal.items())]

    def moved(self, effect):
        return sum(each["amount"] for each in self._effects if each["name"] == effect)

    def check(self):
        self.refunds()
        self.invoices()
        self.balances()
        self.ledger()

    def refunds(self):
        for charge in self.all(kinds.CHARGES):
            refunds = self.all(kinds.REFUNDS, charge=charge["id"])
            refunded = sum(refund["amount"] for refund in refunds if refund["status"] != "failed")
            assert refunded <= charge["amount_captured"] <= charge["amount"], "refunds exceed a charge"
            assert charge["amount_refunded"] == refunded, "a charge miscounts its refunds"
            assert charge["refunded"] == (0 < refunded == charge["amount_captured"])

    def invoices(self):
        for invoice in self.all(kinds.INVOICES):
            lines = invoice["lines"]["data"]
            off = sum(part["amount"] for line in lines for part in line["discount_amounts"])
            assert invoice["total"] == sum(line["amount"] for line in lines) - off, "an invoice is not its lines"
            if invoice["status"] == "draft":
                continue
            before = self._notes(invoice)
            from_balance = invoice["starting_balance"] - invoice["ending_balance"]
            assert invoice["amount_due"] == invoice["total"] + from_balance - before >= 0, "what is due is wrong"
            assert invoice["amount_paid"] + invoice["amount_remaining"] == invoice["amount_due"]
            assert (invoice["status"] == "paid") == (invoice["amount_remaining"] == 0)
            payments = self.all(kinds.INVOICE_PAYMENTS, invoice=invoice["id"])
            charged = sum(
                charge["amount_captured"]
                for payment in payments
                for charge in self.all(kinds.CHARGES, payment_intent=payment["payment"]["payment_intent"])
            )
            assert charged + invoice["amount_paid_off_stripe"] == invoice["amount_paid"], "what is paid was not taken"

    def _notes(self, invoice):
        """Checks an invoice's credit notes, and returns by how much they lowered what was due."""
        notes = self.all(kinds.CREDIT_NOTES, invoice=invoice["id"], status="issued")
        before, after = (sum(note[f"{when}_payment_amount"] for note in notes) for when in ("pre", "post"))
        assert before + after == sum(note["amount"] for note in notes)
        assert before + after <= max(invoice["total"], 0), "credit notes exceed an invoice"
        assert before == invoice["pre_payment_credit_notes_amount"]
        assert after == invoice["post_payment_credit_notes_amount"]
        for note in notes:
            credited = -sum(row["amount"] for row in self.all(kinds.BALANCE_ROWS, credit_note=note["id"]))
            refunded = sum(part["amount_refunded"] for part in note["refunds"])
            assert credited + refunded + (note["out_of_band_amount"] or 0) == note["post_payment_amount"]
        return before

    def balances(self):
        for customer in self.all(kinds.CUSTOMERS):
            rows, running = self.all(kinds.BALANCE_ROWS, customer=customer["id"]), 0
            for row in rows:
                running += row["amount"]
                assert row["ending_balance"] == running
            assert customer["balance"] == running, "a balance is not its rows"
            standing = [
                invoice
                for invoice in self.all(kinds.INVOICES, customer=customer["id"])
                if invoice["status"] not in ("draft", "void")
            ]
            applied = sum(row["amount"] for row in rows if row["invoice"] and not row["credit_note"])
            moved = sum(invoice["ending_balance"] - invoice["starting_balance"] for invoice in standing)
            assert applied == moved, "invoices and a balance disagree"

    def ledger(self):
        rows, by_type = self.all(kinds.LEDGER), Counter()
        for row in rows:
            by_type[row["type"]] += row["amount"]
        effects = (self.moved("charge.made"), -self.moved("refund.issued"), self.moved("refund.failed"))
        assert effects == (by_type["charge"], by_type["refund"], by_type["refund_failure"]), "effects miss the ledger"
        funds = sum(each["available"] + sum(each["pending"].values()) for each in self.all(kinds.FUNDS))
        assert funds == sum(row["amount"] - row["fee"] for row in rows), "the account's balance is not its ledger"
