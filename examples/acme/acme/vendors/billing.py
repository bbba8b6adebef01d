"""Stripe."""

from collections.abc import Iterator
from contextlib import contextmanager

import stripe

from acme.case import Account, Method, Payment, Payout, Plan
from acme.config import Config
from acme.errors import Refused, http_failure

_METHODS: tuple[Method, ...] = ("refund", "credit", "gift_card")
_INTERVAL_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except stripe.StripeError as error:
        if error.http_status is None:
            raise
        wait = (error.headers or {}).get("Retry-After")
        raise http_failure("Stripe", error.http_status, error.code, wait) from error


class Billing:
    """Stripe forgets an idempotency key after a day, so a payout also carries its case, by which it can be found."""

    def __init__(self, config: Config) -> None:
        self._api = stripe.StripeClient(
            config.stripe_key,
            base_addresses={"api": config.stripe_url},
            http_client=stripe.new_default_http_client(timeout=10),
            max_network_retries=0,
        ).v1

    @_translated()
    def find_account(self, email: str) -> Account:
        """Refuses to guess: there must be one customer with this exact address, who has one live subscription."""
        customers = list(self._api.customers.list({"email": email}).auto_paging_iter())
        if len(customers) != 1:
            raise Refused(f"{len(customers) or 'no'} Stripe customers have the address {email}")
        customer = customers[0]
        subscriptions = list(self._api.subscriptions.list({"customer": customer.id}).auto_paging_iter())
        if len(subscriptions) != 1:
            raise Refused(f"{customer.id} has {len(subscriptions) or 'no'} live subscriptions")
        subscription = subscriptions[0]
        if subscription.currency != "usd" or len(subscription["items"].data) != 1:
            raise Refused(f"{subscription.id} is not a single plan billed in dollars")
        return Account(
            customer=customer.id,
            name=customer.name or email,
            subscription=subscription.id,
            status=subscription.status,
            plan=_plan(subscription["items"].data[0].price),
            payment=self._last_payment(subscription.id),
        )

    def _last_payment(self, subscription: str) -> Payment | None:
        invoices = self._api.invoices.list({"subscription": subscription, "status": "paid"}).auto_paging_iter()
        invoice = next((invoice for invoice in invoices if invoice.amount_paid > 0), None)
        if invoice is None:
            return None
        payments = self._api.invoice_payments.list({"invoice": invoice.id, "status": "paid"}).data
        if len(payments) != 1 or payments[0].payment.type != "payment_intent":
            raise Refused(f"{invoice.id} was not paid by a single charge")
        charges = self._api.charges.list({"payment_intent": str(payments[0].payment.payment_intent)})
        charge = next(charge for charge in charges.auto_paging_iter() if charge.paid)
        return Payment(charge=charge.id, paid_at=charge.created, amount=charge.amount, refunded=charge.amount_refunded)

    @_translated()
    def is_untouched(self, payment: Payment) -> bool:
        charge = self._api.charges.retrieve(payment["charge"])
        return charge.amount_refunded == payment["refunded"] and not charge.disputed

    @_translated()
    def cancel(self, key: str, subscription: str) -> None:
        """Safe to repeat: the answer to the first call says whether the second is still needed."""
        if self._api.subscriptions.update(subscription, {"metadata": {"case": key}}).status != "canceled":
            self._api.subscriptions.cancel(subscription)

    @_translated()
    def refund(self, key: str, charge: str, amount: int) -> Payout:
        refund = self._api.refunds.create(
            {"charge": charge, "amount": amount, "reason": "requested_by_customer", "metadata": {"case": key}},
            {"idempotency_key": f"{key}:refund"},
        )
        return _succeeded(refund)

    @_translated()
    def find_refund(self, key: str, charge: str) -> Payout | None:
        refunds = self._api.refunds.list({"charge": charge}).auto_paging_iter()
        return next((_succeeded(refund) for refund in refunds if _case_of(refund) == key), None)

    @_translated()
    def credit(self, key: str, customer: str, amount: int) -> Payout:
        row = self._api.customers.balance_transactions.create(
            customer,
            {"amount": -amount, "currency": "usd", "description": "Cancellation credit", "metadata": {"case": key}},
            {"idempotency_key": f"{key}:credit"},
        )
        return Payout(method="credit", id=row.id, code=None)

    @_translated()
    def find_credit(self, key: str, customer: str) -> Payout | None:
        rows = self._api.customers.balance_transactions.list(customer).auto_paging_iter()
        return next((Payout(method="credit", id=row.id, code=None) for row in rows if _case_of(row) == key), None)


def _metadata(record: stripe.StripeObject) -> dict[str, str]:
    return record.to_dict().get("metadata") or {}


def _case_of(record: stripe.StripeObject) -> str | None:
    return _metadata(record).get("case")


def _plan(price: stripe.Price) -> Plan:
    """A price's metadata holds its rules: `contract`, and the `payouts` that it allows if not all three."""
    assert price.recurring is not None
    rules = _metadata(price)
    allowed = rules["payouts"].replace(",", " ").split() if "payouts" in rules else _METHODS
    return Plan(
        name=price.nickname or "Acme",
        contract=rules.get("contract") == "true",
        interval=price.recurring.interval,
        term_days=_INTERVAL_DAYS[price.recurring.interval] * price.recurring.interval_count,
        methods=[method for method in _METHODS if method in allowed],
    )


def _succeeded(refund: stripe.Refund) -> Payout:
    """An accepted refund is not a finished one, and the customer is told only what has happened."""
    if refund.status != "succeeded":
        raise Refused(f"Stripe has the refund {refund.id} as {refund.status}")
    return Payout(method="refund", id=refund.id, code=None)
