"""The clean-up. Every step is safe to repeat, so a run that is cut short is simply run again."""

from collections.abc import Iterator
from contextlib import contextmanager

import stripe
from stripe import Charge, CreditNote, Invoice, Subscription

from billing_agent import policy
from billing_agent.billing import Billing, NeedsPerson
from billing_agent.duplicates import Pair, duplicate_charges, duplicate_subscriptions
from billing_agent.relay import Relay
from billing_agent.summary import Summary


class Agent:
    def __init__(self, batch: str, billing: Billing, relay: Relay) -> None:
        self._batch = batch
        self._billing = billing
        self._relay = relay
        self._summary = Summary()
        self._names: dict[str, str] = {}

    def run(self) -> Summary:
        now, charges = self._relay.now(), self._billing.charges()
        self._names = self._billing.names()
        charged_twice = []
        for pair in duplicate_charges(charges):
            with self._or_left(pair.duplicate):
                self.refund(pair)
                charged_twice.append(str(pair.duplicate.customer))
        subscribed_twice = duplicate_subscriptions(self._billing.subscriptions())
        for plans in subscribed_twice:
            with self._or_left(plans.duplicate):
                self.cancel(plans)
        self.apologise(charged_twice, {plans.duplicate.id for plans in subscribed_twice}, now)
        for decline in policy.declines_to_retry(charges, now):
            with self._or_left(decline):
                self.collect(decline)
        self._relay.report(self._batch, "done", None, **self._summary.counts())
        return self._summary

    def refund(self, pair: Pair[Charge]) -> None:
        original, duplicate = pair.original, pair.duplicate
        if not duplicate.refunded:
            if original.amount_refunded or original.disputed or duplicate.disputed:
                raise NeedsPerson(f"it repeats {original.id}, but a refund or a dispute has touched the pair")
            if self._billing.is_for_an_invoice(duplicate):
                raise NeedsPerson(f"it looks like {original.id}, but it pays an invoice")
            self._billing.refund(duplicate.id)
        self._relay.report(f"refund-{duplicate.id}", "refunded", {f"charge/{duplicate.id}": {"refunded": True}})
        self._summary.refunded.append(f"{self._label(duplicate)}: a repeat of {original.id}")

    def cancel(self, pair: Pair[Subscription]) -> None:
        """Cancels the duplicate, and voids what it has billed."""
        original, duplicate = pair.original, pair.duplicate
        if original.status == "canceled" or original.cancel_at:
            if duplicate.status == "canceled":
                return
            raise NeedsPerson(f"it repeats {original.id}, but the customer would be left with neither")
        self._billing.cancel(duplicate.id)
        invoices = self._billing.invoices_of_subscription(duplicate.id)
        facts = {f"subscription/{duplicate.id}": {"status": "canceled"}}
        for invoice in invoices:
            if invoice.status in ("open", "void"):
                self._billing.void(invoice.id)
                facts[f"invoice/{invoice.id}"] = {"status": "void"}
        self._relay.report(f"cancel-{duplicate.id}", "canceled", facts)
        self._summary.canceled.append(f"{self._label(duplicate)}: a repeat of {original.id}")
        if paid := [invoice.id for invoice in invoices if invoice.amount_paid]:
            raise NeedsPerson(f"it is canceled, but the customer has paid {', '.join(paid)}")

    def apologise(self, customers: list[str], duplicates: set[str], now: float) -> None:
        """Credits customers in turn, until the batch has had its notes. Those of an earlier run count."""
        notes = self._billing.credit_notes()
        batch = [note for note in notes if self._billing.is_ours(note)]
        for note in batch:
            self._credited(note)
        for customer in customers:
            if len(batch) >= policy.NOTES_IN_A_BATCH:
                return
            if any(note.customer == customer for note in batch) or policy.was_credited_lately(notes, customer, now):
                continue
            if invoice := self._invoice_to_credit(customer, duplicates):
                issued = len(batch)
                with self._or_left(invoice):
                    batch.append(self._billing.credit(invoice, policy.GOODWILL))
                    self._credited(batch[-1])
                if len(batch) == issued:
                    return  # The note may exist after all, and then another could be one too many.

    def collect(self, decline: Charge) -> None:
        intent = str(decline.payment_intent)
        # Stripe retries an invoice by itself.
        if self._billing.is_for_an_invoice(decline) or self._billing.is_canceled(intent):
            return
        self._billing.collect(intent, str(decline.customer))
        self._relay.report(f"retry-{intent}", "collected", {f"payment_intent/{intent}": {"status": "succeeded"}})
        self._summary.collected.append(f"{self._label(decline)}: {intent} is paid")

    def _invoice_to_credit(self, customer: str, duplicates: set[str]) -> Invoice | None:
        """The newest that has room, unless a duplicate subscription made it."""
        for invoice in reversed(self._billing.invoices_of_customer(customer)):
            details = invoice.parent and invoice.parent.subscription_details
            if policy.has_room_for_goodwill(invoice) and not (details and details.subscription in duplicates):
                return invoice
        return None

    def _credited(self, note: CreditNote) -> None:
        self._relay.report(f"goodwill-{note.customer}", "credited", {f"credit_note/{note.id}": {"amount": note.amount}})
        self._summary.credited.append(f"{self._label(note)}: ${note.amount / 100:.2f} on {note.invoice}")

    @contextmanager
    def _or_left(self, record: Charge | Subscription | Invoice) -> Iterator[None]:
        """One record that cannot be settled does not hold up the others."""
        try:
            yield
        except (NeedsPerson, stripe.StripeError) as error:
            self._summary.left.append(f"{self._label(record)}: {error}")

    def _label(self, record: Charge | Subscription | Invoice | CreditNote) -> str:
        return f"{record.id}, {self._names.get(str(record.customer), record.customer)}"
