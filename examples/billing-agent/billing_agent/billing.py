"""Stripe. The job keeps no state of its own: each write is looked for before it is made, and again after."""

import time
from collections.abc import Callable
from typing import TypeVar

import stripe
from stripe import Charge, CreditNote, Invoice, ListObject, StripeObject, Subscription

PAUSES = (0.25, 0.5, 1.0, 2.0, 4.0)
"""The seconds between the tries of one call."""

T = TypeVar("T")
Listed = TypeVar("Listed", bound=StripeObject)


class NeedsPerson(Exception):
    """The job cannot settle this safely."""


class Billing:
    def __init__(self, key: str, url: str, batch: str, on_throttled: Callable[[], None]) -> None:
        http = stripe.new_default_http_client(timeout=20)
        self._api = stripe.StripeClient(key, base_addresses={"api": url}, http_client=http, max_network_retries=0).v1
        self._batch = batch
        self._on_throttled = on_throttled

    def names(self) -> dict[str, str]:
        return {each.id: each.name or each.id for each in self._all(lambda: self._api.customers.list({"limit": 100}))}

    def charges(self) -> list[Charge]:
        return self._all(lambda: self._api.charges.list({"limit": 100}))

    def subscriptions(self) -> list[Subscription]:
        return self._all(lambda: self._api.subscriptions.list({"status": "all", "limit": 100}))

    def credit_notes(self) -> list[CreditNote]:
        return self._all(lambda: self._api.credit_notes.list({"limit": 100}))

    def invoices_of_customer(self, customer: str) -> list[Invoice]:
        return self._all(lambda: self._api.invoices.list({"customer": customer, "limit": 100}))

    def invoices_of_subscription(self, subscription: str) -> list[Invoice]:
        return self._all(lambda: self._api.invoices.list({"subscription": subscription, "limit": 100}))

    def is_for_an_invoice(self, charge: Charge) -> bool:
        intent = charge.payment_intent
        if not isinstance(intent, str):
            return False
        payments = self._api.invoice_payments
        return bool(self._all(lambda: payments.list({"payment": {"type": "payment_intent", "payment_intent": intent}})))

    def is_ours(self, note: CreditNote) -> bool:
        return (note.to_dict().get("metadata") or {}).get("batch") == self._batch

    def refund(self, charge: str) -> None:
        """Stripe counts a pending refund as made, but it may yet fail, and the job will not be there to see it."""

        def find() -> Charge | None:
            found = self._api.charges.retrieve(charge, {"expand": ["refunds"]})
            return found if found.refunded else None

        refunds = self._ensure(
            find,
            lambda: self._api.refunds.create(
                {"charge": charge, "reason": "duplicate"}, {"idempotency_key": f"refund:{charge}"}
            ),
        ).refunds
        for refund in refunds.data if refunds else ():
            if refund.status in ("pending", "requires_action"):
                raise NeedsPerson(f"its refund {refund.id} has not gone through yet")

    def cancel(self, subscription: str) -> None:
        """Stripe takes no idempotency key for this, and answers a second cancellation with a 404."""
        self._ensure(
            lambda: self._api.subscriptions.retrieve(subscription).status == "canceled",
            lambda: self._api.subscriptions.cancel(subscription),
        )

    def void(self, invoice: str) -> None:
        self._ensure(
            lambda: self._api.invoices.retrieve(invoice).status == "void",
            lambda: self._api.invoices.void_invoice(invoice, options={"idempotency_key": f"void:{invoice}"}),
        )

    def credit(self, invoice: Invoice, amount: int) -> CreditNote:
        """The note lowers what is still due, and the rest goes to the customer's balance."""

        def find() -> CreditNote | None:
            notes = self._api.credit_notes.list({"invoice": invoice.id}).auto_paging_iter()
            return next(filter(self.is_ours, notes), None)

        return self._ensure(
            find,
            lambda: self._api.credit_notes.create(
                {
                    "invoice": invoice.id,
                    "amount": amount,
                    "credit_amount": max(amount - invoice.amount_remaining, 0),
                    "memo": "With our apologies for charging you twice",
                    "metadata": {"batch": self._batch},
                },
                {"idempotency_key": f"{self._batch}:goodwill:{invoice.customer}"},
            ),
        )

    def is_canceled(self, intent: str) -> bool:
        return self._patiently(lambda: self._api.payment_intents.retrieve(intent)).status == "canceled"

    def collect(self, intent: str, customer: str) -> None:
        """Confirms the intent that failed, never a new one: Stripe lets an intent succeed only once."""

        def confirm() -> None:
            card = self._default_card(customer)
            self._api.payment_intents.confirm(
                intent, {"payment_method": card, "off_session": True}, {"idempotency_key": f"retry:{intent}:{card}"}
            )

        self._ensure(lambda: self._api.payment_intents.retrieve(intent).status == "succeeded", confirm)

    def _default_card(self, customer: str) -> str:
        settings = self._api.customers.retrieve(customer).to_dict().get("invoice_settings") or {}
        if not settings.get("default_payment_method"):
            raise NeedsPerson("the customer has no default card")
        return str(settings["default_payment_method"])

    def _ensure(self, find: Callable[[], T | None], write: Callable[[], object]) -> T:
        """A write whose answer was lost may have happened, so each try begins by looking."""

        def attempt() -> T:
            if found := find():
                return found
            write()
            if found := find():
                return found
            raise NeedsPerson("Stripe took the request, but its records do not show the result")

        return self._patiently(attempt)

    def _all(self, first_page: Callable[[], ListObject[Listed]]) -> list[Listed]:
        """Every page, oldest first. Stripe's order also tells apart what was created in one second."""
        return self._patiently(lambda: list(first_page().auto_paging_iter()))[::-1]

    def _patiently(self, call: Callable[[], T]) -> T:
        """The SDK's own retries leave out a 429, and never look before they write again."""
        for pause in PAUSES:
            try:
                return call()
            except stripe.RateLimitError as error:
                self._on_throttled()
                wait = (error.headers or {}).get("Retry-After", "")
                time.sleep(int(wait) if wait.isdecimal() else pause)
            except (stripe.APIConnectionError, stripe.APIError):
                time.sleep(pause)
        return call()
