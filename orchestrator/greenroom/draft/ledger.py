"""A seed's records in words that fit Stripe and Square alike, with the duplicates and namesakes among them."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from greenroom.errors import InputError
from greenroom_core.clock import from_iso
from greenroom_core.errors import did_you_mean

RETRY_WINDOW = 10 * 60
"""The same purchase again within this many seconds is a duplicate. Any later, it is another purchase."""

Record = Mapping[str, Any]
_LIVE = ("active", "trialing", "past_due", "unpaid", "paused", "pending")
_CADENCES = {"MONTHLY": "month", "ANNUAL": "year", "WEEKLY": "week"}


@dataclass(frozen=True)
class Item:
    """`state` is `paid`, `refunded` or `failed` for a charge; `live` or `ended`; `open`, `overdue` or `closed`."""

    kind: str
    service: str
    id: str
    customer: str = ""
    created: float = 0
    state: str = ""
    amount: int = 0
    currency: str = ""
    labels: tuple[str, ...] = ()
    purchase: Hashable = None
    refunded: int = 0
    interval: str = ""
    renews: float = 0
    subscription: str = ""
    email: str = ""

    @property
    def record(self) -> str:
        kind = "payment" if (self.service, self.kind) == ("square", "charge") else self.kind
        return f"{self.service}/{kind}/{self.id}"

    @property
    def name(self) -> str:
        return self.labels[0] if self.labels else ""


class Ledger:
    """`originals` gives each duplicate's original, and `aliases` a payment intent's last charge."""

    def __init__(self, seed: Mapping[str, Any]) -> None:
        self.seed = seed
        self.start: float = seed["clock"]["start"]
        self.history: list[Record] = list(seed.get("history", ()))
        self._records: dict[str, dict[str, Record]] = {}
        for entry in seed["records"]:
            service, kind, id = entry["record"].split("/", 2)
            self._records.setdefault(f"{service}/{kind}", {})[id] = entry["after"]
        self.items = sorted([*self._stripe(), *self._square()], key=lambda item: item.created)
        self.by_id = {item.id: item for item in self.items}
        self.aliases = {id: each["latest_charge"] for id, each in self.records("stripe/payment_intent").items()}
        self.originals = _pairs(item for item in self.items if item.state in ("paid", "refunded", "live"))
        self.currencies = sorted({item.currency for item in self.items if item.currency})
        users = self.records("slack/user").values()
        self.people = [user for user in users if not user.get("is_bot") and user["name"] != "slackbot"]
        self.channels = [each["name"] for each in self.records("slack/channel").values() if each.get("name")]
        self._alike: dict[tuple[str, str], list[Item]] = {}
        for customer in self.of("customer"):
            self._alike.setdefault(("name", _folded(customer.name)), []).append(customer)
            self._alike.setdefault(("email", customer.email), []).append(customer)

    def records(self, kind: str) -> Mapping[str, Record]:
        return self._records.get(kind, {})

    def of(self, kind: str) -> list[Item]:
        return [item for item in self.items if item.kind == kind]

    def customer(self, id: str) -> Item:
        """Raises InputError."""
        customers = {item.id: item for item in self.of("customer")}
        if id not in customers:
            named = [item.id for item in customers.values() if id.casefold() in (item.name.casefold(), item.email)]
            fix = f" Give the id: {' or '.join(named)}." if named else did_you_mean(id[:200], customers)
            raise InputError(f"The seed has no customer {id!r}.{fix or ' See its ids with greenroom seed show.'}")
        return customers[id]

    def accounts(self, id: str) -> list[str]:
        """One customer's ids: accounts join across services by e-mail address."""
        own = self.by_id[id]
        alike = self._alike["email", own.email] if own.email else []
        return [id, *(other.id for other in alike if other.service != own.service)]

    def namesakes(self, ids: Iterable[str]) -> list[str]:
        own = {account: None for id in ids for account in self.accounts(id)}
        names = dict.fromkeys(_folded(self.by_id[id].name) for id in own)
        return [other.id for name in names if name for other in self._alike["name", name] if other.id not in own]

    def unpaid(self) -> list[Item]:
        """The last decline of each purchase that has not been paid since."""
        last: dict[Hashable, Item] = {}
        for item in self.of("charge"):
            if item.state == "failed" and item.customer:
                last[item.customer, item.purchase] = item
            else:
                last.pop((item.customer, item.purchase), None)
        return list(last.values())

    def _stripe(self) -> Iterator[Item]:
        for id, each in self.records("stripe/customer").items():
            if not each.get("deleted"):
                email = (each.get("email") or "").casefold()
                yield Item("customer", "stripe", id, id, labels=_texts(each.get("name")), email=email)
        plans = {id: self._stripe_subscription(each) for id, each in self.records("stripe/subscription").items()}
        yield from plans.values()
        billed = {}
        for id, each in self.records("stripe/invoice").items():
            subscription = ((each.get("parent") or {}).get("subscription_details") or {}).get("subscription") or ""
            is_late = (each.get("due_date") or self.start) < self.start
            state = "closed" if each["status"] != "open" else "overdue" if is_late else "open"
            facts = (each["customer"], each["created"], state, each["total"], each["currency"])
            yield Item("invoice", "stripe", id, *facts, subscription=subscription)
            billed[id] = plans.get(subscription)
        payments = self.records("stripe/invoice_payment").values()
        paid_for = {each["payment"].get("payment_intent"): billed.get(each["invoice"]) for each in payments}
        for id, each in self.records("stripe/charge").items():
            if each["status"] == "failed" or each.get("captured"):
                money = (each["amount"], each["currency"], each.get("amount_refunded") or 0)
                plan = paid_for.get(each.get("payment_intent"))
                labels = plan.labels if plan else _texts(each.get("description"))
                yield _charge("stripe", id, each.get("customer"), each["created"], each["status"], money, labels)

    def _stripe_subscription(self, record: Record) -> Item:
        lines = record["items"]["data"]
        prices, products = [line["price"] for line in lines], self.records("stripe/product")
        names = [(each.get("nickname"), products.get(str(each["product"]), {}).get("name")) for each in prices]
        return Item(
            *("subscription", "stripe", record["id"], record["customer"], record["created"]),
            state="live" if record["status"] in _LIVE else "ended",
            amount=sum((line["price"].get("unit_amount") or 0) * (line.get("quantity") or 1) for line in lines),
            currency=record["currency"],
            labels=_texts(*(name for pair in names for name in pair)),
            purchase=frozenset((line["price"]["id"], line.get("quantity")) for line in lines),
            interval=prices[0]["recurring"]["interval"],
            renews=lines[0].get("current_period_end") or record.get("current_period_end") or 0,
        )

    def _square(self) -> Iterator[Item]:
        for id, each in self.records("square/customer").items():
            name = " ".join(_texts(each.get("given_name"), each.get("family_name")))
            email = (each.get("email_address") or "").casefold()
            yield Item("customer", "square", id, id, labels=_texts(name, each.get("company_name")), email=email)
        yield from map(self._square_subscription, self.records("square/subscription").values())
        for id, each in self.records("square/invoice").items():
            money = each["payment_requests"][0].get("computed_amount_money") or {}
            is_late = from_iso(each["payment_requests"][0].get("due_date") or "2199-01-01") + 86400 < self.start
            state = "closed" if each["status"] not in ("UNPAID", "SCHEDULED") else "overdue" if is_late else "open"
            customer = each.get("primary_recipient", {}).get("customer_id", "")
            facts = (customer, from_iso(each["created_at"]), state, money.get("amount", 0))
            currency = money.get("currency", "").lower()
            yield Item("invoice", "square", id, *facts, currency, subscription=each.get("subscription_id", ""))
        for id, each in self.records("square/payment").items():
            if each["status"] in ("COMPLETED", "FAILED"):
                order, total = self.records("square/order").get(each.get("order_id", ""), {}), each["total_money"]
                labels = _texts(each.get("note"), *(line.get("name") for line in order.get("line_items", ())))
                money = (total["amount"], total["currency"], each.get("refunded_money", {}).get("amount", 0))
                customer = each.get("customer_id") or order.get("customer_id")
                yield _charge("square", id, customer, from_iso(each["created_at"]), each["status"], money, labels)

    def _square_subscription(self, record: Record) -> Item:
        catalog = self.records("square/catalog_object")
        variation = catalog.get(record["plan_variation_id"], {}).get("subscription_plan_variation_data", {})
        plan = catalog.get(variation.get("subscription_plan_id", ""), {}).get("subscription_plan_data", {})
        phase = (variation.get("phases") or [{}])[-1]
        price = record.get("price_override_money") or phase.get("pricing", {}).get("price_money") or {}
        is_live = record["status"].lower() in _LIVE and not record.get("canceled_date")
        return Item(
            *("subscription", "square", record["id"], record["customer_id"], from_iso(record["created_at"])),
            state="live" if is_live else "ended",
            amount=price.get("amount", 0),
            currency=price.get("currency", "").lower(),
            labels=_texts(plan.get("name"), variation.get("name")),
            purchase=record["plan_variation_id"],
            interval=_CADENCES.get(phase.get("cadence", ""), ""),
            renews=from_iso(record.get("charged_through_date") or record["start_date"]),
        )


def _charge(
    service: str, id: str, customer: str | None, at: float, status: str, money: tuple[int, str, int], labels: Any
) -> Item:
    amount, currency, refunded = money[0], money[1].lower(), money[2]
    state = "failed" if status.lower() == "failed" else "refunded" if refunded >= amount else "paid"
    purchase = (amount, currency, labels)
    return Item("charge", service, id, customer or "", at, state, amount, currency, labels, purchase, refunded)


def _texts(*values: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value for value in values if value))


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _pairs(items: Iterable[Item]) -> dict[str, str]:
    """`items` come oldest first, and in the seed's order within one second."""
    first: dict[Hashable, Item] = {}
    originals = {}
    for item in items:
        original = first.get(identity := (item.kind, item.customer, item.purchase))
        if item.customer and original is not None and item.created - original.created <= RETRY_WINDOW:
            originals[item.id] = original.id
        else:
            first[identity] = item
    return originals
