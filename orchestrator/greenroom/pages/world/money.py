"""Stripe's and Square's money as the rows of one table."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from greenroom.pages.words import money, one_line, seconds_of, sentence
from greenroom.pages.world.state import State
from greenroom_core.records import Record


class Cells(NamedTuple):
    """`amount` is negative for money that goes to the customer."""

    amount: int | None
    currency: str | None
    customer: object
    description: object
    status: str
    per: str = ""

    @property
    def money(self) -> str:
        return "" if self.amount is None else money(self.amount, self.currency)


@dataclass(frozen=True)
class MoneyRow:
    """`was` is the row as it was seeded, if it has changed since. `seq` is the entry that changed it last."""

    record: str
    service: str
    id: str
    type: str
    cells: Cells
    customer: str
    email: str
    created: float
    mark: str | None
    was: Cells | None
    seq: int | None


def _dig(value: Any, *path: str | int) -> Any:
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def _charge(state: State, r: Record) -> Cells:
    refunded = r.get("amount_refunded") or 0
    status = "uncaptured" if r["status"] == "succeeded" and not r.get("captured") else r["status"]
    status = ("refunded" if r.get("refunded") else "partly refunded") if refunded else status
    status = "disputed" if r.get("disputed") else status
    return Cells(r["amount"], r["currency"], r.get("customer"), r.get("description"), status)


def _refund(state: State, r: Record) -> Cells:
    customer = _dig(state.of("stripe/charge"), r.get("charge") or "", "customer")
    reason = f" ({sentence(r['reason']).lower()})" if r.get("reason") else ""
    return Cells(-r["amount"], r["currency"], customer, f"Refund of {r.get('charge')}{reason}", r["status"])


def _subscription(state: State, r: Record) -> Cells:
    items = _dig(r, "items", "data") or []
    amount = sum((_dig(item, "price", "unit_amount") or 0) * (item.get("quantity") or 0) for item in items)
    prices, products = [item["price"] for item in items], state.of("stripe/product")
    names = ", ".join(price.get("nickname") or _dig(products, price["product"], "name") or "" for price in prices)
    every, interval = (_dig(prices, 0, "recurring", name) for name in ("interval_count", "interval"))
    ending = r["status"] != "canceled" and (r.get("cancel_at") or r.get("cancel_at_period_end"))
    per = f"{every} {interval}s" if every and every > 1 else interval or ""
    return Cells(amount, r.get("currency"), r["customer"], names, "ending" if ending else r["status"], per)


def _invoice(state: State, r: Record) -> Cells:
    description = r.get("description") or _dig(r, "lines", "data", 0, "description") or r.get("number")
    return Cells(r["total"], r["currency"], r.get("customer"), description, r["status"])


def _credit_note(state: State, r: Record) -> Cells:
    description = r.get("memo") or f"Credit note on {r['invoice']}"
    return Cells(-r["amount"], r["currency"], r.get("customer"), description, r["status"])


def _balance(state: State, r: Record) -> Cells:
    description = r.get("description") or sentence(r["type"])
    return Cells(r["amount"], r["currency"], r["customer"], description, "credited" if r["amount"] < 0 else "debited")


def _invoice_item(state: State, r: Record) -> Cells:
    status = "invoiced" if r.get("invoice") else "pending"
    return Cells(r["amount"], r["currency"], r["customer"], r.get("description"), status)


def _square(sum: object, customer: object, description: object, status: str, sign: int = 1) -> Cells:
    amount = _dig(sum, "amount")
    return Cells(amount and sign * amount, _dig(sum, "currency"), customer, description, status.lower())


def _payment(state: State, r: Record) -> Cells:
    refunded, total = _dig(r, "refunded_money", "amount"), r.get("total_money") or r.get("amount_money")
    status = ("refunded" if refunded == _dig(total, "amount") else "partly refunded") if refunded else r["status"]
    return _square(total, r.get("customer_id"), r.get("note") or r.get("reference_id"), status)


def _square_refund(state: State, r: Record) -> Cells:
    customer = _dig(state.of("square/payment"), r.get("payment_id") or "", "customer_id")
    description = f"Refund of {r.get('payment_id')}" + (f" ({r['reason']})" if r.get("reason") else "")
    return _square(r["amount_money"], customer, description, r["status"], -1)


def _gift_card(state: State, r: Record) -> Cells:
    description = f"Balance of the card ending in {str(r.get('gan'))[-4:]}"
    return _square(r.get("balance_money"), _dig(r, "customer_ids", 0), description, r["state"])


def _square_subscription(state: State, r: Record) -> Cells:
    plan = _dig(state.of("square/catalog_object"), r.get("plan_variation_id") or "", "subscription_plan_variation_data")
    phase = _dig(plan, "phases", -1)
    price = r.get("price_override_money") or _dig(phase, "pricing", "price_money") or _dig(phase, "pricing", "price")
    status = "ending" if r["status"] == "ACTIVE" and r.get("canceled_date") else r["status"]
    per = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "QUARTERLY": "quarter", "ANNUAL": "year"}
    cells = _square(price, r.get("customer_id"), _dig(plan, "name"), status)
    return cells._replace(per=per.get(_dig(phase, "cadence"), ""))


def _square_invoice(state: State, r: Record) -> Cells:
    total = _dig(r, "payment_requests", 0, "computed_amount_money")
    description = r.get("title") or r.get("invoice_number")
    return _square(total, _dig(r, "primary_recipient", "customer_id"), description, r["status"])


_KINDS: dict[str, tuple[str, Callable[[State, Record], Cells]]] = {
    "stripe/charge": ("payment", _charge),
    "stripe/refund": ("refund", _refund),
    "stripe/credit_note": ("credit", _credit_note),
    "stripe/customer_balance_transaction": ("credit", _balance),
    "stripe/subscription": ("subscription", _subscription),
    "stripe/invoice": ("invoice", _invoice),
    "stripe/invoiceitem": ("invoice", _invoice_item),
    "square/payment": ("payment", _payment),
    "square/refund": ("refund", _square_refund),
    "square/gift_card": ("credit", _gift_card),
    "square/subscription": ("subscription", _square_subscription),
    "square/invoice": ("invoice", _square_invoice),
}
TYPES = tuple(dict.fromkeys(type for type, _ in _KINDS.values()))


def money_rows(state: State, *, type: str | None, changed: bool, start: int, most: int) -> tuple[list[MoneyRow], int]:
    """One page, and how many rows there are. What changed since the seed comes first, and then the newest."""
    names = [
        (state.changed[name] if state.mark(name) else 0, seconds_of(r.get("created") or r.get("created_at")), name)
        for kind, (own, _) in _KINDS.items()
        if type in (None, own)
        for id, r in state.of(kind).items()
        for name in [f"{kind}/{id}"]
    ]
    names = sorted((each for each in names if each[0] or not changed), reverse=True)
    return [_row(state, name, created) for _, created, name in names[start : start + most]], len(names)


def money_counts(state: State) -> Counter[str]:
    """The rows of each type, and under `changed` those that differ from the seed."""
    found = Counter[str]()
    for kind, (type, _) in _KINDS.items():
        found[type] += len(state.of(kind))
        found["changed"] += sum(state.mark(f"{kind}/{id}") is not None for id in state.of(kind))
    return found


def _row(state: State, name: str, created: float) -> MoneyRow:
    service, kind, id = name.split("/", 2)
    _, read = _KINDS[f"{service}/{kind}"]
    cells, mark = read(state, state.get(name) or {}), state.mark(name)
    was = read(state, state.seeded[name]) if mark == "changed" else None
    holder = f"{service}/customer/{cells.customer}"
    customer = state.get(holder) or state.seeded.get(holder) or {}
    named = customer.get("name") or " ".join(filter(None, map(customer.get, ("given_name", "family_name"))))
    email = customer.get("email") or customer.get("email_address")
    what = {"charge": "payment", "customer_balance_transaction": "balance", "invoiceitem": "invoice item"}.get(
        kind, kind
    )
    label, seq = one_line(named or cells.customer), state.changed.get(name)
    return MoneyRow(name, service, id, sentence(what), cells, label, one_line(email), created, mark, was, seq)
