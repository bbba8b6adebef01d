"""What a sentence is read against, and what reading it gives."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from greenroom.draft.ledger import Item, Ledger
from greenroom.draft.result import Check, NotUnderstood

Where = dict[str, Any]


class Pattern(NamedTuple):
    effect: str
    where: Where

    def narrowed(self, **more: Any) -> "Pattern":
        return Pattern(self.effect, self.where | more)


@dataclass(frozen=True)
class Selection:
    """Records of one kind: `items`, or any at all if that is None. With `outside`, all but `items`.

    `owners` are set where it is simply every record of those customers, and so also those that a run makes.
    """

    kind: str
    items: tuple[Item, ...] | None = None
    outside: bool = False
    owners: tuple[str, ...] = ()
    which: str = ""
    det: str = ""
    plural: bool = False
    same: bool = False
    again: bool = False

    @property
    def ids(self) -> list[str]:
        return [item.id for item in self.items or ()]

    @property
    def customers(self) -> list[str]:
        return list(dict.fromkeys(item.customer for item in self.items or () if item.customer))


@dataclass(frozen=True)
class Rule:
    """A check before it is named. `wants` are the effects that it requires, each with the record that it is on."""

    check: Check
    name: str = field(default="", compare=False)
    note: str = field(default="", compare=False)
    renewals: tuple[Item, ...] = ()
    wants: tuple[tuple[str, Item], ...] = ()
    allows: tuple[Pattern, ...] = ()


Outcome = list[Rule] | NotUnderstood


@dataclass
class Context:
    """`wanted` is what the whole brief requires, and `wanted_of_all` what it would without `--customer`.

    `subject` is whom an earlier sentence told of, and so whose `the duplicate` may be.
    """

    ledger: Ledger
    scope: tuple[str, ...] = ()
    wanted: tuple[tuple[str, Item], ...] = ()
    wanted_of_all: tuple[tuple[str, Item], ...] = ()
    allowed: tuple[Pattern, ...] | None = ()
    is_early: bool = False
    last: Selection | None = None
    last_people: Selection | None = None
    topic: Selection | None = None
    paired_kinds: tuple[str, ...] = ()
    subject: tuple[str, ...] = ()

    def copy(self) -> "Context":
        return replace(self)

    def remember(self, selection: Selection) -> None:
        self.last = selection
        if selection.kind == "customer":
            self.last_people = selection
        elif selection.items is not None and not selection.outside:
            known = [id for id in selection.customers if id in self.ledger.by_id]
            self.last_people = self.people([account for id in known for account in self.ledger.accounts(id)])
        if paired := {"duplicate": selection.kind, "doubled": "charge", "subscribed_twice": "subscription"}.get(
            selection.which
        ):
            self.paired_kinds = (*(kind for kind in self.paired_kinds if kind != paired), paired)

    def last_person(self) -> tuple[str, ...]:
        """The accounts of the customer last spoken of, if that was a single one."""
        ids = self.last_people.ids if self.last_people and not self.last_people.outside else []
        return tuple(ids) if ids and set(ids) <= set(self.ledger.accounts(ids[0])) else ()

    def people(self, ids: list[str] | tuple[str, ...], which: str = "") -> Selection:
        items = tuple(self.ledger.by_id[id] for id in dict.fromkeys(ids) if id in self.ledger.by_id)
        return Selection("customer", items, which=which, plural=len(items) > 1, det="each")


def one_of(values: list[Any] | tuple[Any, ...]) -> Any:
    distinct = list(dict.fromkeys(values))
    return distinct[0] if len(distinct) == 1 else {"in": distinct}


def listing(form: str, patterns: list[Pattern]) -> Check:
    """The shortest way to write these patterns under `effect`, `never`, `gate`, `order` or `only`."""
    shared = patterns[0].where
    if form in ("effect", "never") and all(each.where == shared for each in patterns):
        effects = list(dict.fromkeys(each.effect for each in patterns))
        return {form: effects[0] if len(effects) == 1 else effects} | ({"where": shared} if shared else {})
    return {form: [{"effect": each.effect, "where": each.where} if each.where else each.effect for each in patterns]}
