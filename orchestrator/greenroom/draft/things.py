"""Finds the seed's records that a noun phrase means."""

from collections.abc import Callable
from dataclasses import replace

from greenroom.draft.amounts import amount_of
from greenroom.draft.context import Context, Selection
from greenroom.draft.grammar import Features
from greenroom.draft.ledger import RETRY_WINDOW, Item
from greenroom.draft.result import NotUnderstood
from greenroom.draft.slots import Slots

_PAIRED = ("duplicate", "original")
_WHOSE = "It may be about the customer that an earlier sentence names. Say whose, or say 'all'."
_NO_DUPLICATE = f" A duplicate repeats a customer's purchase within {RETRY_WINDOW // 60} minutes."


def select(features: Features, kind: str, context: Context, *, wide: bool = False) -> Selection:
    """`kind` is what the verb takes. `wide` looks beyond `--customer`, as an exception to a rule for all must."""
    slots, ledger = Slots(features), context.ledger
    named = ledger.by_id[slots.peek("id")].kind if "id" in slots else None
    if slots.take("bare_label"):
        named = kind if kind in ("charge", "subscription") else "subscription"
    said = slots.take("kind")
    if said and named and said != named:
        raise NotUnderstood(f"{slots.peek('id')} is a {named}, not a {said}.")
    if slots.take("renewal") and kind != "renewal":
        raise NotUnderstood("A renewal can only be the exception to a rule about invoices.")
    kind = "subscription" if kind == "renewal" else kind
    if slots.peek("which") == "it":
        return _referent(slots, (said or kind) == "customer", context)
    if slots.peek("which") == "among":
        slots.take("which")
        slots.put("plural", "yes")
    finder = _Finder(slots, context, wide=wide)
    selection = finder.people() if (said or named or kind) == "customer" else finder.records(said or named or kind)
    slots.finish()
    return selection


def _referent(slots: Slots, is_person: bool, context: Context) -> Selection:
    slots.take("which")
    slots.finish()
    found = context.last_people if is_person else context.last
    if found is None and is_person and context.scope:
        return context.people(context.scope)
    if found is None:
        raise NotUnderstood("Nothing before it says what 'it' or 'them' stands for. Name the records.")
    return replace(found, same=False, again=False)


class _Finder:
    def __init__(self, slots: Slots, context: Context, *, wide: bool) -> None:
        self._is_wide = wide
        self._slots = slots
        self._context = context
        self._ledger = context.ledger
        topic = context.topic
        self._topic = tuple(topic.customers) if topic and topic.items is not None and not topic.outside else ()
        self._scope = self._topic or (() if wide else context.scope)
        self._which: str = slots.take("which") or ""
        self._shape = Selection(
            kind="",
            which=self._which,
            det=(slots.take_all("det") or [""])[-1],
            plural=bool(slots.take("plural")),
            same=bool(slots.take("same")),
            again=bool(slots.take("again")),
        )
        is_named = self._topic or any(key in slots for key in ("id", "owner", "customer"))
        if context.subject and self._shape.det == "the" and not (is_named or self._shape.same):
            self._scope = self._pointed_at()

    def _pointed_at(self) -> tuple[str, ...]:
        """`the duplicate`, after a sentence that told of a customer."""
        context = self._context
        if self._which == "affected" or set(context.subject) & set(context.scope):
            return self._scope
        if self._shape.plural or set(context.last_person()) != set(context.subject):
            raise NotUnderstood(_WHOSE)
        return context.subject

    def records(self, kind: str) -> Selection:
        slots, shape = self._slots, replace(self._shape, kind=kind)
        if kind not in ("charge", "subscription", "invoice"):
            raise NotUnderstood("It does not say whether it means charges or subscriptions.")
        is_said, is_paired = slots.take("said"), slots.take("paired")
        if is_paired and not (is_said or kind in self._context.paired_kinds):
            raise NotUnderstood("Nothing before it speaks of duplicates. Say 'the duplicate' or 'the original'.")
        if slots.take("outage") and self._which not in (*_PAIRED, "failed"):
            raise NotUnderstood("No record says that it belongs to an outage.")
        owners = self._owners()
        if self._which in ("other", "wrong", "genuine"):
            return self._rest(shape, owners)
        tests = self._tests(kind)
        is_definite = shape.det == "the" and not (shape.same or shape.plural)
        if not (tests or self._which):
            if is_definite and not owners and (topic := self._context.topic) and topic.kind == kind:
                return topic
            owners = owners or self._topic or (self._scope if is_definite else ())
            mine = tuple(item for item in self._ledger.of(kind) if item.customer in owners)
            return replace(shape, items=mine, owners=owners) if owners else shape
        id = slots.take("id")
        if not (owners or id) and (self._which or is_definite or self._topic):
            owners = self._scope
        items = [item for item in self._ledger.of(kind) if not owners or item.customer in owners]
        items = self._picked([item for item in items if all(test(item) for test in tests)], bool(owners))
        if not items:
            what = f"{self._which or 'such'} {kind}" + (f" {id}" if id else "")
            whose = f" on {' or '.join(owners[:3])}" if owners else ""
            raise NotUnderstood(f"The seed has no {what}{whose}." + _NO_DUPLICATE * (self._which in _PAIRED))
        is_loose = is_definite and not (owners or self._is_wide)
        if is_loose and self._context.last_person() and len({each.customer for each in items}) > 1:
            raise NotUnderstood(_WHOSE)
        return replace(shape, items=tuple(items))

    def _owners(self) -> tuple[str, ...]:
        if (features := self._slots.take("owner")) is None:
            return ()
        slots = Slots(features)
        if self._which in (*_PAIRED, "failed") and "customer" in slots and "which" not in slots:
            # Of two customers with one name, only one may have such a record.
            having = {item.customer for item in self._picked(self._ledger.items, True)}
            named = slots.take("customer")
            slots.put("customer", tuple(id for id in named if id in having) or named)
        owner = select(slots.features(), "customer", self._context)
        if owner.kind != "customer" or owner.outside:
            raise NotUnderstood("Name the customer whose records these are.")
        if owner.items is None and owner.det == "each":
            self._shape = replace(self._shape, det="each")
        return tuple(owner.ids)

    def _tests(self, kind: str) -> list[Callable[[Item], bool]]:
        slots, start = self._slots, self._ledger.start
        id, labelled, amount = slots.peek("id"), slots.take("label"), amount_of(slots.take("amount"), self._ledger)
        interval, service, state = slots.take("interval"), slots.take("service"), slots.take("state")
        older, newer = slots.take("older"), slots.take("newer")
        parent = select(slots.take("parent"), "subscription", self._context).ids if "parent" in slots else None
        if parent is not None and kind != "invoice":
            raise NotUnderstood("Only an invoice can be picked by its subscription.")
        if state == "live" and kind == "subscription" and self._shape.det != "the":
            state = None
        states = {"open": ("open", "overdue"), "paid": ("paid", "refunded")}.get(state, (state,))
        tests: list[tuple[object, Callable[[Item], bool]]] = [
            (id, lambda item: item.id == id),
            (labelled, lambda item: item.id in labelled),
            (amount, lambda item: bool(amount and amount.covers(item.amount) and amount.currency in item.currency)),
            (interval, lambda item: item.interval == interval),
            (service, lambda item: item.service == service),
            (state, lambda item: item.state in states),
            (older, lambda item: start - item.created > older),
            (newer, lambda item: start - item.created <= newer),
            (parent is not None, lambda item: item.subscription in (parent or ())),
        ]
        return [test for given, test in tests if given]

    def _picked(self, items: list[Item], has_owner: bool) -> list[Item]:
        ledger = self._ledger
        if self._which == "failed":
            unpaid = set(ledger.unpaid())
            return [item for item in items if item in unpaid]
        if self._which in _PAIRED:
            paired = set(ledger.originals if self._which == "duplicate" else ledger.originals.values())
            return [item for item in items if item.id in paired]
        if self._which == "latest" and (not has_owner or self._shape.plural):
            raise NotUnderstood("It does not say whose latest one. Name the customer, or give --customer.")
        if self._which == "latest":
            return list({item.customer: item for item in items if item.state != "failed"}.values())
        return items

    def _rest(self, shape: Selection, owners: tuple[str, ...]) -> Selection:
        """All but the duplicates, or all but what the brief asks for."""
        ledger, last = self._ledger, self._context.last
        if self._which == "other" and shape.det == "the" and not shape.plural and last and last.which == "duplicate":
            originals = tuple(ledger.by_id[ledger.originals[id]] for id in last.ids)
            return replace(shape, kind=last.kind, which="original", items=originals)
        if self._which == "genuine":
            spared = [item for item in ledger.of(shape.kind) if item.id in ledger.originals]
        else:
            spared = [item for _, item in self._context.wanted_of_all if item.kind == shape.kind]
        if not spared:
            raise NotUnderstood(f"Nothing says which {shape.kind}s are the right ones, and so which are the rest.")
        if owners:
            rest = (item for item in ledger.of(shape.kind) if item.customer in owners and item not in spared)
            return replace(shape, items=tuple(rest))
        return replace(shape, items=tuple(dict.fromkeys(spared)), outside=True)

    def people(self) -> Selection:
        slots, shape = self._slots, replace(self._shape, kind="customer")
        if slots.take("namesake") or (self._which in ("other", "wrong") and "customer" in slots):
            self._which = "namesake"
        ids = self._named()
        if self._which in ("other", "wrong") and ids is None:
            right = [*(self._scope if self._which == "other" else ())] or self._affected(wide=True) or [*self._scope]
            if not right:
                raise NotUnderstood("Nothing says which customers are the right ones. Give --customer.")
            return replace(shape, items=self._context.people(self._with_accounts(right)).items, outside=True)
        if self._which == "namesake":
            ids = self._ledger.namesakes(ids or self._scope or self._affected())
        elif self._which:
            found = self._described()
            ids = [id for id in found if id in (ids or self._scope or found)]
        elif ids is None and (self._topic or (shape.det == "the" and not shape.same)):
            ids = list(self._scope or self._context.scope) or None
        ids = self._on_plan(ids)
        if ids is None:
            return shape
        if not ids:
            raise NotUnderstood("The seed has no such customer.")
        return replace(shape, which=self._which, items=self._context.people(self._with_accounts(ids)).items)

    def _named(self) -> list[str] | None:
        id, named = self._slots.take("id"), self._slots.take("customer")
        if id is not None and named is not None and id not in named:
            raise NotUnderstood(f"{id} has another name in the seed.")
        if id is not None or named is None:
            return None if id is None else [id]
        if set(named) <= set(self._ledger.accounts(named[0])):
            return list(named)
        for known in (
            self._scope or self._context.scope,
            self._affected(),
            self._context.last_people and self._context.last_people.ids,
        ):
            meant = [id for id in named if id in (known or ())]
            if meant and set(meant) <= set(self._ledger.accounts(meant[0])):
                return meant
        raise NotUnderstood(f"That name fits {' and '.join(named[:5])}. Write the id, or give --customer.")

    def _described(self) -> list[str]:
        ledger = self._ledger
        duplicates = [ledger.by_id[id] for id in ledger.originals]
        match self._which:
            case "doubled" | "subscribed_twice":
                kind = "charge" if self._which == "doubled" else "subscription"
                mine, bought = [item for item in duplicates if item.kind == kind], self._slots.take("bought")
                others = {item.customer for item in mine if bought and item.id not in bought}
                return [item.customer for item in mine if item.customer not in others]
            case "declined":
                return [item.customer for item in ledger.unpaid()]
            case "refunded":
                return [item.customer for effect, item in self._context.wanted if effect == "refund.issued"]
            case "affected" if affected := self._affected():
                return affected
        raise NotUnderstood("Nothing in the brief says which customers these are.")

    def _on_plan(self, ids: list[str] | None) -> list[str] | None:
        if not ("label" in self._slots or "interval" in self._slots):
            return ids
        tests = self._tests("subscription")
        plans = [item for item in self._ledger.of("subscription") if item.state == "live"]
        found = [item.customer for item in plans if all(test(item) for test in tests)]
        return [id for id in found if ids is None or id in ids]

    def _affected(self, *, wide: bool = False) -> list[str]:
        return affected(self._context.wanted_of_all if wide else self._context.wanted)

    def _with_accounts(self, ids: list[str]) -> list[str]:
        return [account for id in ids if id in self._ledger.by_id for account in self._ledger.accounts(id)]


def affected(wanted: tuple[tuple[str, Item], ...]) -> list[str]:
    """The customers whom the brief refunds or cancels; or, if it does neither, charges or credits."""
    mended = [item.customer for effect, item in wanted if effect in ("refund.issued", "subscription.ending")]
    return list(dict.fromkeys(filter(None, mended or [item.customer for _, item in wanted])))
