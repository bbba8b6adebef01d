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


def _dispute_links(dispute: Record, view: View) -> Links:
    customer = (view.get(CHARGES, dispute["charge"]) or {}).get("customer")
    owners = _refs("charge", dispute["charge"]) + _intent_and_owners(dispute, view)
    return Links("case", owners, _refs("customer", customer), _carried(dispute))


def _ledger_links(row: Record, view: View) -> Links:
    kind = next(kind for kind in (CHARGES, REFUNDS, DISPUTES) if view.get(kind, row["source"]))
    source = kind.links(view.get(kind, row["source"]) or {}, view)
    return Links("case", (kind.ref(row["source"]), *source.records), source.parties)


def _by(*names: str) -> dict[str, Index]:
    return {name: by(name) for name in names}


ACCOUNTS = Kind("stripe", "account")
PRODUCTS = Kind("stripe", "product", searched=True)
PRICES = Kind("stripe", "price", indexes=_by("product", "lookup_key"), searched=True)
CUSTOMERS = Kind("stripe", "customer", indexes=_by("email", "test_clock"), links=_customer_links, searched=True)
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
    searched=True,
    indexes=_by("customer", "test_clock")
    | {
        "price": lambda record: [item["price"]["id"] for item in record["items"]["data"]],
        "item": lambda record: [item["id"] for item in record["items"]["data"]],
    },
    links=_case(),
)
INVOICES = Kind(
    "stripe",
    "invoice",
    searched=True,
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
    searched=True,
    indexes=_by("customer"),
    links=_case(lambda intent, view: _billed_by(view, intent["id"])),
)
CHARGES = Kind(
    "stripe", "charge", searched=True, indexes=_by("customer", "payment_intent"), links=_case(_intent_and_owners)
)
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
DISPUTES = Kind("stripe", "dispute", indexes=_by("charge", "payment_intent"), links=_dispute_links)
LEDGER = Kind("stripe", "balance_transaction", indexes=_by("source"), links=_ledger_links)
SETUP_INTENTS = Kind("stripe", "setup_intent", indexes=_by("customer", "payment_method"), links=_case())
SETUP_ATTEMPTS = Kind(
    "stripe",
    "setup_attempt",
    indexes=_by("setup_intent"),
    links=_case(lambda attempt, view: _refs("setup_intent", attempt["setup_intent"])),
)
CHECKOUTS = Kind(
    "stripe",
    "checkout.session",
    indexes=_by("customer", "payment_intent", "subscription"),
    links=_case(
        lambda session, view: (
            _refs("payment_intent", session["payment_intent"]) + _refs("subscription", session["subscription"])
        )
    ),
)
PORTAL_SESSIONS = Kind("stripe", "billing_portal.session", links=_case())
PORTAL_CONFIGURATIONS = Kind("stripe", "billing_portal.configuration", indexes=_by("is_default"))
TAX_IDS = Kind("stripe", "tax_id", indexes=_by("customer"), links=_case())
CLOCKS = Kind("stripe", "test_helpers.test_clock")
ENDPOINTS = Kind("stripe", "webhook_endpoint")
TOKENS = Kind("stripe", "token")

EVENTS = Kind("stripe", "event", internal=True)
REPLAYS = Kind("stripe", "idempotency", internal=True)
SPENT_METHODS = Kind("stripe", "spent_payment_method", internal=True)
DISCOUNT_TERMS = Kind("stripe", "discount_terms", internal=True)
UNLISTED = Kind("stripe", "unlisted", internal=True)
PRESENT = Kind("stripe", "present", internal=True)
FUNDS = Kind("stripe", "funds", internal=True)
CLOCK_TIMERS = Kind("stripe", "clock_timer", indexes=_by("clock"), internal=True)
CARTS = Kind("stripe", "cart", internal=True)
CREDITED_LINES = Kind("stripe", "credited_lines", internal=True)
SETTINGS = Kind("stripe", "settings", internal=True)
HISTORIES = Kind("stripe", "seeded_history", internal=True)

KINDS = {kind.name: kind for kind in list(globals().values()) if isinstance(kind, Kind)}
