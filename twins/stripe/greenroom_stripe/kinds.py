"""The kinds of record, each named by Stripe's `object`, and how they refer to each other."""

from collections.abc import Callable, Iterable

from greenroom_core.records import Index, Kind, Links, Record, View, by, mailto


def subscription_of(invoice: Record) -> str | None:
    id: str | None = invoice["parent"] and invoice["parent"]["subscription_details"]["subscription"]
    return id


def _refs(kind: str, *ids: str | None) -> tuple[str, ...]:
    return tuple(f"stripe/{kind}/{id}" for id in ids if id)


def _carried(record: Record) -> tuple[str, ...]:
    return tuple((record.get("metadata") or {}).values())


def _case(owners: Callable[[Record, View], Iterable[str]] = lambda record, view: ()) -> Callable[[Record, View], Links]:
    return lambda record, view: Links(
        "case", tuple(owners(record, view)), _refs("customer", record["customer"]), _carried(record)
    )


def _customer_links(customer: Record, view: View) -> Links:
    return Links("party", (), (mailto(customer["email"]),) if customer["email"] else (), _carried(customer))


def _invoice_and_owner(view: View, id: str | None) -> tuple[str, ...]:
    invoice = view.get(INVOICES, id) if id else None
    return _refs("invoice", id) + _refs("subscription", subscription_of(invoice) if invoice else None)


def _billed_by(view: View, intent: str | None) -> tuple[str, ...]:
    payments = view.find(INVOICE_PAYMENTS, "intent", intent)
    return _invoice_and_owner(view, payments[0]["invoice"]) if payments else ()


def _intent_and_owners(record: Record, view: View) -> tuple[str, ...]:
    return _refs("payment_intent", record["payment_intent"]) + _billed_by(view, record["payment_intent"])


def _invoice_payment_links(payment: Record, view: View) -> Links:
    invoice = view.get(INVOICES, payment["invoice"]) or {}
    return Links("case", _invoice_and_owner(view, payment["invoice"]), _refs("customer", invoice.get("customer")))


def _by(*names: str) -> dict[str, Index]:
    return {name: by(name) for name in names}


ACCOUNTS = Kind("stripe", "account")
PRODUCTS = Kind("stripe", "product")
PRICES = Kind("stripe", "price", indexes=_by("product", "lookup_key"))
CUSTOMERS = Kind("stripe", "customer", indexes=_by("email"), links=_customer_links)
PAYMENT_METHODS = Kind("stripe", "payment_method", indexes=_by("customer"), links=_case())
BALANCE_ROWS = Kind(
    "stripe",
    "customer_balance_transaction",
    indexes=_by("customer"),
    links=_case(lambda row, view: _refs("credit_note", row["credit_note"]) + _invoice_and_owner(view, row["invoice"])),
)
SUBSCRIPTIONS = Kind(
    "stripe",
    "subscription",
    indexes=_by("customer") | {"price": lambda record: [item["price"]["id"] for item in record["items"]["data"]]},
    links=_case(),
)
INVOICES = Kind(
    "stripe",
    "invoice",
    indexes=_by("customer") | {"subscription": lambda invoice: [subscription_of(invoice)]},
    links=_case(lambda invoice, view: _refs("subscription", subscription_of(invoice))),
)
INVOICE_ITEMS = Kind(
    "stripe",
    "invoiceitem",
    indexes=_by("customer", "invoice"),
    links=_case(
        lambda item, view: _refs("subscription", subscription_of(item)) + _invoice_and_owner(view, item["invoice"])
    ),
)
INVOICE_PAYMENTS = Kind(
    "stripe",
    "invoice_payment",
    indexes=_by("invoice") | {"intent": lambda payment: [payment["payment"]["payment_intent"]]},
    links=_invoice_payment_links,
)
PAYMENT_INTENTS = Kind(
    "stripe",
    "payment_intent",
    indexes=_by("customer"),
    links=_case(lambda intent, view: _billed_by(view, intent["id"])),
)
CHARGES = Kind("stripe", "charge", indexes=_by("customer", "payment_intent"), links=_case(_intent_and_owners))
REFUNDS = Kind(
    "stripe",
    "refund",
    indexes=_by("charge", "payment_intent"),
    links=_case(lambda refund, view: _refs("charge", refund["charge"]) + _intent_and_owners(refund, view)),
)
CREDIT_NOTES = Kind(
    "stripe",
    "credit_note",
    indexes=_by("customer", "invoice"),
    links=_case(
        lambda note, view: (
            _invoice_and_owner(view, note["invoice"]) + _refs("refund", *(part["refund"] for part in note["refunds"]))
        )
    ),
)
COUPONS = Kind("stripe", "coupon")
PROMOTION_CODES = Kind(
    "stripe",
    "promotion_code",
    indexes={"code": lambda code: [code["code"].casefold()], "coupon": lambda code: [code["promotion"]["coupon"]]},
)
DISCOUNTS = Kind(
    "stripe",
    "discount",
    links=_case(lambda each, view: _refs("subscription", each["subscription"]) + _refs("invoice", each["invoice"])),
)
DISPUTES = Kind("stripe", "dispute")

EVENTS = Kind("stripe", "event", internal=True)
REPLAYS = Kind("stripe", "idempotency", internal=True)
SPENT_METHODS = Kind("stripe", "spent_payment_method", internal=True)
DISCOUNT_TERMS = Kind("stripe", "discount_terms", internal=True)
UNLISTED = Kind("stripe", "unlisted", internal=True)
HISTORIES = Kind("stripe", "seeded_history", internal=True)

KINDS = {kind.name: kind for kind in list(globals().values()) if isinstance(kind, Kind)}
