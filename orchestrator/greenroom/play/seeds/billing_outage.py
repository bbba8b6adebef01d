"""A Stripe account six days after an outage, in which retries made duplicate charges and subscriptions.

It is a module because two of its promises rest on the calendar, which `created: -6d` cannot express: a duplicate
subscription shares its original's minute, and the credit notes lie in the current month. Only times depend on `start`.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import cycle
from typing import Any

from greenroom_core.ids import derive

Item = dict[str, Any]

MINUTE, HOUR, DAY = 60, 3600, 86400

_NAMES = (
    "Dana Lee, Dana Lee, Ortiz Labs, Moss & Co, Amara Nwosu, Birchwood Dental, Carlos Vega, Dunmore Rowing Club, "
    "Elif Demir, Fernhill Studio, Gita Raman, Harbor Lane Books, Ivan Sokolov, Juniper Yoga, Keiko Mori, "
    "Larkspur Legal, Mateo Silva, Northgate Tutors, Olivia Brandt, Pine Street Bakery, Quentin Roux, Redfern Cycles, "
    "Sana Malik, Tidewater Survey, Uma Krishnan, Vellum Press, Wei Zhang, Yarrow Florists, Zofia Nowak, Alder Audio, "
    "Bruno Costa, Copperline Design, Dilnoza Karimova, Eastbank Physio, Femi Adeyemi, Granite Peak Tours, Hana Novak, "
    "Inkwell Translations, Jonas Berg, Kestrel Mapping, Leila Farouk, Millrace Coffee, Noah Feldman, Oakum Boatworks, "
    "Priya Nair, Quarry Road Vets, Rosa Marin, Saltmarsh Games, Tomas Lindgren, Upland Seeds, Vera Ionescu, "
    "Willow Bend School, Xavier Dumas, Yellowhammer Films, Zainab Yusuf, Ashgrove Joinery, Bea Santos, "
    "Cinder Ceramics, Declan Burke, Ember Catering"
)
_CUSTOMERS = ["cus_A", "cus_A2", "cus_B", "cus_C", *(f"cus_{number:02}" for number in range(5, 61))]
_PLANS = {"support": 1900, "starter": 2900, "pro": 4800, "team": 6000, "business": 14900}
_GOODS = {"Team plan": 6000, "Pro plan": 4800, "Storage pack": 1500, "Onboarding session": 12000, "Data export": 3500}
_NET_45 = {"collection_method": "send_invoice", "days_until_due": 45}
"""Longer than any month, so that a subscription with an open invoice is still active at its next renewal."""

_AGES = {1: range(6, 22), 2: range(37, 53), 3: range(68, 83), 4: range(98, 114)}
"""By the number of its invoices, a monthly subscription's age in whole days. However long the months are, these
put its last and next renewals more than 4 days from the start."""

_CHARGED_TWICE = (
    # The customer, what for, the minute of the outage, and the seconds until the retry.
    ("cus_A", "Pro plan", 2, 31),
    ("cus_B", "Storage pack", 7, 12),
    ("cus_C", "Data export", 11, 64),
    ("cus_09", "Team plan", 18, 8),
    ("cus_17", "Pro plan", 24, 95),
    ("cus_26", "Onboarding session", 33, 30),
)


def seed(start: int) -> dict[str, Any]:
    account = _Account(start)
    account.add_catalogue()
    account.add_customers()
    account.add_subscriptions()
    account.add_purchases()
    account.add_overdue_invoices()
    account.add_outage()
    account.add_credit_notes()
    return {"stripe": account.collections}


def _ids(form: str, last: int, *taken: int) -> Iterator[str]:
    """Numbered ids in a scrambled order, so that none tells its record's part in the story."""
    return iter(sorted((form.format(n) for n in range(1, last + 1) if n not in taken), key=lambda id: derive(id, 8)))


def _pick(choices: range, name: str) -> int:
    return choices[int(derive(name, 8, "0123456789")) % len(choices)]


class _Account:
    def __init__(self, start: int) -> None:
        self.collections: dict[str, list[Item]] = {}
        self._start = start
        self._minute = start - start % MINUTE
        self._outage = self._minute - 6 * DAY - 3 * HOUR
        self._charge_ids = _ids("ch_{}", 179, 1, 7)
        self._invoice_ids = _ids("in_{:04}", 131, 88)
        self._subscription_ids = _ids("sub_{:02}", 43)
        self._last_paid: dict[str, str] = {}

    def add_catalogue(self) -> None:
        for plan, amount in _PLANS.items():
            created = self._minute - 400 * DAY
            self._add("products", f"prod_{plan}", created, name=plan.title())
            terms = {"unit_amount": amount, "currency": "usd", "recurring": {"interval": "month"}}
            self._add("prices", f"price_{plan}", created, product=f"prod_{plan}", **terms)

    def add_customers(self) -> None:
        for place, (id, name) in enumerate(zip(_CUSTOMERS, _NAMES.split(", "), strict=True)):
            mailbox = ".".join(word for word in name.lower().split() if word.isalpha())
            email = f"{mailbox}@example.{'org' if id == 'cus_A2' else 'com'}"
            self._add("customers", id, self._days_ago(360 - 4 * place, id), name=name, email=email)

    def add_subscriptions(self) -> None:
        """39 subscriptions with 120 paid invoices and 3 open ones."""
        self._invoiced("cus_C", "starter", "in_0088")
        self._invoiced("cus_06", "business", next(self._invoice_ids))
        self._invoiced("cus_16", "team", next(self._invoice_ids))
        self._automatic("cus_B", "team", 4)
        # cus_10 comes twice, with two plans, which is no duplicate.
        customers = ["cus_10", *(id for id in _CUSTOMERS[4:40] if id not in ("cus_06", "cus_16"))]
        invoices = [1] * 2 + [2] * 6 + [3] * 12 + [4] * 15
        for customer, plan, count in zip(customers, cycle(("pro", "starter", "team", "business")), invoices):
            self._automatic(customer, plan, count)

    def add_purchases(self) -> None:
        """27 charges on ordinary days."""
        for customer, goods in zip(_CUSTOMERS[33:], cycle(_GOODS)):
            self._charge(customer, goods, self._days_ago(_pick(range(8, 110), customer), customer))

    def add_overdue_invoices(self) -> None:
        for customer, age, description, amount in ("cus_44", 56, "Migration", 45000), ("cus_52", 64, "Training", 18000):
            id, created = next(self._invoice_ids), self._days_ago(age, description)
            items = [{"amount": amount, "description": description}]
            self._add("invoices", id, created, customer=customer, currency="usd", items=items, status="open", **_NET_45)

    def add_outage(self) -> None:
        """33 charges, of which 6 are duplicates; 3 pairs of subscriptions; and a declined payment."""
        for customer, goods, minute, delay in _CHARGED_TWICE:
            at = self._outage + minute * MINUTE + _pick(range(60), customer)
            first, second = ("ch_1", "ch_1b") if customer == "cus_A" else (None, None)
            self._charge(customer, goods, at, first)
            self._charge(customer, goods, at + delay, second)
            if customer in ("cus_09", "cus_17", "cus_26"):
                self._charge(customer, goods, at - 30 * DAY)
        # These were charged once in the outage, beside the duplicates, and bought the same a month before.
        for place, (customer, goods) in enumerate(zip(["cus_A2", *_CUSTOMERS[10:34:3]], cycle(_GOODS))):
            at = self._outage + (3 + 4 * place) * MINUTE + 45
            self._charge(customer, goods, at, "ch_7" if customer == "cus_A2" else None)
            self._charge(customer, goods, at - 30 * DAY)
        self._subscribed_twice("cus_A", "support", 5, "sub_orig", "sub_dup")
        self._subscribed_twice("cus_41", "team", 16, next(self._subscription_ids), next(self._subscription_ids))
        self._subscribed_twice("cus_48", "pro", 29, next(self._subscription_ids), next(self._subscription_ids))
        terms = {"customer": "cus_B", "amount": 2900, "currency": "usd", "description": "Extra seats"}
        declined = {"payment_method": "pm_card_chargeDeclined", "confirm": True}
        self._add("payment_intents", "pi_retry", self._outage + 21 * MINUTE, **terms, **declined)

    def add_credit_notes(self) -> None:
        """Spread over what there has been of the month since the outage, which may be no time at all."""
        month = datetime.fromtimestamp(self._start, UTC).replace(day=1, hour=0, minute=0, second=0)
        since = max(int(month.timestamp()), self._outage + DAY)
        notes = (
            ("cus_B", 1200, "Outage credit"),
            ("cus_12", 1200, "Outage credit"),
            ("cus_21", 500, "Slow reply from support"),
            ("cus_30", 1000, "Seat billed after removal"),
        )
        for number, (customer, amount, memo) in enumerate(notes, 1):
            created = since + (self._start - since) * number // (len(notes) + 1)
            terms = {"invoice": self._last_paid[customer], "amount": amount, "credit_amount": amount, "memo": memo}
            self._add("credit_notes", f"cn_{number}", created, **terms)

    def _automatic(self, customer: str, plan: str, count: int) -> None:
        id = next(self._subscription_ids)
        invoices = [next(self._invoice_ids) for _ in range(count)]
        charges = [next(self._charge_ids) for _ in range(count)]
        created = self._days_ago(_pick(_AGES[count], id), id)
        self._subscription(id, customer, plan, created, invoices=invoices, charges=charges)
        self._last_paid[customer] = invoices[-1]

    def _invoiced(self, customer: str, plan: str, renewal: str) -> None:
        """Two invoices are paid, and the third is open."""
        id = next(self._subscription_ids)
        paid = [{"id": next(self._invoice_ids), "status": "paid"} for _ in range(2)]
        charges = [next(self._charge_ids) for _ in paid]
        created = self._days_ago(_pick(_AGES[3], id), id)
        self._subscription(id, customer, plan, created, invoices=[*paid, renewal], charges=charges, **_NET_45)

    def _subscribed_twice(self, customer: str, plan: str, minute: int, original: str, duplicate: str) -> None:
        at = self._outage + minute * MINUTE + _pick(range(20), original)
        for id, created in (original, at), (duplicate, at + _pick(range(10, 40), duplicate)):
            self._subscription(id, customer, plan, created, invoices=[next(self._invoice_ids)], **_NET_45)

    def _subscription(self, id: str, customer: str, plan: str, created: int, **more: Any) -> None:
        self._add("subscriptions", id, created, customer=customer, items=[{"price": f"price_{plan}"}], **more)

    def _charge(self, customer: str, goods: str, created: int, id: str | None = None) -> None:
        terms = {"customer": customer, "amount": _GOODS[goods], "currency": "usd", "description": goods}
        self._add("charges", id or next(self._charge_ids), created, **terms)

    def _add(self, collection: str, id: str, created: int, **fields: Any) -> None:
        self.collections.setdefault(collection, []).append({"id": id, "created": created, **fields})

    def _days_ago(self, days: int, name: str) -> int:
        """That many whole days before the start, and a part of a day that depends on `name`."""
        return self._minute - days * DAY - _pick(range(DAY - MINUTE), f"time of {name}")
