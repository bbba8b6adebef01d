"""A deed: one act, on some records, and the effects that it shows as."""

from dataclasses import replace

from greenroom.draft.acts import ACTS, TELLING, TOUCHES
from greenroom.draft.context import Context, Pattern, Selection, Where, one_of
from greenroom.draft.grammar import Features
from greenroom.draft.ledger import Item
from greenroom.draft.result import NotUnderstood
from greenroom.draft.slots import Slots
from greenroom.draft.things import select


class Deed:
    """Takes the features that say what is done to whom, and leaves the rest in `slots`."""

    def __init__(self, features: Features, context: Context) -> None:
        self.slots = slots = Slots(features)
        self.context = context
        self.name = _act(slots)
        self.act = ACTS[self.name]
        self.where: Where = {key: value for key in ("form", "service") if (value := slots.take(key))}
        self._places = self._read_places()
        _require_records_amount(slots)
        self._phrases, self._before = _phrases(slots), context.copy()
        slots.take("narrowing")
        self.things = self._things(wide=False)
        if context.topic is not None and not self.things and self.name != "post":
            self.things = [self._fitted(context.topic)]
        if slots.take("plans_only") and not (self.things and all(each.kind == "subscription" for each in self.things)):
            raise NotUnderstood("That verb means 'cancel' only for a subscription.")
        if self.things and not (self.act.fields or self.name in ("keep", "touch")):
            raise NotUnderstood("A Slack message is not tied to a customer or a record.")
        if service := self.where.get("service"):
            named = [item for thing in self.things if not thing.outside for item in thing.items or ()]
            if not any(item.service == service for item in named or context.ledger.items):
                raise NotUnderstood(f"The seed has no such record in {service.title()}.")
        for thing in self.things:
            context.remember(thing)

    @property
    def wide_things(self) -> list[Selection]:
        """Its records, whoever `--customer` is."""
        return self._things(wide=True)

    def _things(self, *, wide: bool) -> list[Selection]:
        """A list names several things. Two phrases, as in `refund Ana for the duplicate`, narrow each other."""
        named = [thing for phrase in self._phrases for thing in phrase if dict(thing).keys() & {"id", "customer"}]
        wide = wide or bool(named and self._phrases[1:])
        found = [[each for thing in phrase for each in self.select(thing, wide=wide)] for phrase in self._phrases]
        if len(found) < 2:
            return found[0] if found else []
        if len(found) > 2 or (len(found[0]) > 1 and len(found[1]) > 1):
            raise NotUnderstood("It is unclear which records it is about.")
        return [self._within(first, second) for first in found[0] for second in found[1]]

    def _within(self, first: Selection, second: Selection) -> Selection:
        if first.kind != second.kind and "customer" not in (first.kind, second.kind):
            raise NotUnderstood(f"It ties a {first.kind} to a {second.kind}, which the seed does not.")
        wide, narrow = (second, first) if second.kind == "customer" != first.kind else (first, second)
        if wide.items is None and not wide.same and (narrow.which or narrow.kind != "subscription"):
            both = narrow
        elif wide.items is None or wide.outside or narrow.outside:
            raise NotUnderstood("It is unclear which records it is about.")
        else:
            among = self.context.ledger.of(narrow.kind) if narrow.items is None else narrow.items
            items = tuple(each for each in among if each in wide.items or each.customer in wide.ids)
            owners = tuple(wide.ids) if narrow.items is None and wide.kind != narrow.kind else ()
            both = replace(narrow, items=items, owners=owners)
        is_about_people = self.name in ("credit", "email") and wide.kind == "customer"
        return self.context.people(both.customers) if is_about_people and both.items and not both.outside else both

    def select(self, features: Features, *, wide: bool = False, kind: str = "") -> list[Selection]:
        context, slots = (
            self._before if any(features in each for each in self._phrases) else self.context,
            Slots(features),
        )
        kinds = [kind or self.act.kind]
        if self.name in ("keep", "touch"):
            paired = slots.peek("which") in ("original", "duplicate", "other")
            kinds = list(context.paired_kinds if paired else ()) or [context.last.kind if context.last else ""]
            kinds = kinds[-1:] if self.name == "keep" or "kind" in slots or "id" in slots else kinds
        return [self._fitted(select(features, each, context, wide=wide)) for each in kinds]

    def _fitted(self, thing: Selection) -> Selection:
        """To refund a customer who was charged twice is to refund the duplicate."""
        is_bare = thing.kind == "customer" and thing.items is None and not (thing.det or thing.plural or thing.same)
        if is_bare and self.name in TELLING and self.context.scope and "never" not in self.slots.peek_all("mood"):
            return self.context.people(self.context.scope)
        wanted = {("refund", "doubled"): "duplicate", ("cancel", "subscribed_twice"): "duplicate"}
        which = (wanted | {("retry", "declined"): "failed"}).get((self.name, thing.which))
        if which is None:
            return thing
        found = select((("which", which), ("plural", "yes")), self.act.kind, replace(self._before, topic=thing))
        return replace(found, det="each")

    def _read_places(self) -> list[Where]:
        slots, places = self.slots, list[Where]()
        if self.name == "post":
            places += [{"channel": name} for names in slots.take_all("channel") for name in names]
            for names in slots.take_all("person") if not places else ():
                user = next(each for each in self.context.ledger.people if each["name"] == only_person(names))
                places += [{"channel": user["name"]}, {"text": {"contains": f"<@{user['id']}"}}]
        if self.name == "email":
            places += [{"to": address} for address in slots.take_all("address")]
            self.where |= {"subject": {"contains": text}} if (text := slots.take("subject")) else {}
        if self.name in TELLING and (quote := slots.take("quote")):
            places = [place for place in places if "text" not in place]
            self.where["text"] = {"contains": quote}
        return places

    @property
    def says_all(self) -> bool:
        return any(dict(thing).get("det") in ("all", "each") for phrase in self._phrases for thing in phrase)

    @property
    def ages(self) -> set[str]:
        return {key for phrase in self._phrases for thing in phrase for key, _ in thing if key in ("older", "newer")}

    @property
    def has_place(self) -> bool:
        return bool(self._places)

    def field(self, kind: str) -> str:
        if (field := dict(self.act.fields).get(kind)) is None:
            article = "an" if kind == "invoice" else "a"
            raise NotUnderstood(f"{self.act.effects[0]} does not happen to {article} {kind}.")
        return field

    def patterns(self, things: list[Selection] | None = None, *, future: bool = False) -> list[Pattern]:
        """Renewals are the clock's doing, and count only where the sentence is about the future."""
        wheres = _merged([self.target(thing) for thing in (self.things if things is None else things)]) or [{}]
        by = {"by": "app"} if self.act.by_clock_too and not future else {}
        places = self._places or [{}]
        if self._places and any(wheres):
            raise NotUnderstood("It names both a customer and an address.")
        return [Pattern(e, w | p | self.where | by) for w in wheres for p in places for e in self.act.effects]

    def target(self, thing: Selection) -> Where:
        if self.name in ("retry", "charge") and thing.kind == "charge":
            if thing.outside or (self.name == "charge" and thing.items is None):
                raise NotUnderstood("A new charge does not say which earlier one it repeats. Name the customer.")
            return {"customer": one_of(thing.customers)} if thing.items else {}
        field = self.field(thing.kind)
        if thing.items is None:
            return {}
        if thing.owners:
            return {self.field("customer"): one_of(thing.owners)}
        values = addresses(thing.items) if field in ("to", "requester") else thing.ids
        if not values:
            raise NotUnderstood(f"The seed has no such {thing.kind}.")
        return {field: {"not": one_of(values)} if thing.outside else one_of(values)}

    def touches(self, thing: Selection) -> list[Pattern]:
        """What `keep` and `leave alone` rule out."""
        if thing.kind not in TOUCHES or (self.name == "keep" and thing.kind == "customer"):
            raise NotUnderstood(f"It is unclear what must not happen to the {thing.kind}.")
        effects = TOUCHES[thing.kind][: 1 if self.name == "keep" else None]
        field, values = ("customer", thing.owners) if thing.owners else (thing.kind, tuple(thing.ids))
        where = {field: {"not": one_of(values)} if thing.outside else one_of(values)} if values else {}
        if thing.items is not None and not values:
            raise NotUnderstood(f"The seed has no such {thing.kind}.")
        return [Pattern(each, where | self.where | ({"by": "app"} if len(effects) > 2 else {})) for each in effects]


def addresses(customers: tuple[Item, ...]) -> list[str]:
    if lacking := [each.id for each in customers if not each.email]:
        raise NotUnderstood(f"{lacking[0]} has no e-mail address in the seed.")
    return list(dict.fromkeys(each.email for each in customers))


def only_person(names: tuple[str, ...]) -> str:
    if len(names) > 1:
        raise NotUnderstood(f"That name fits the Slack users {' and '.join(names[:5])}. Write one of those.")
    return names[0]


def _act(slots: Slots) -> str:
    names, via = set(slots.take_all("act")), slots.take("via")
    in_slack = via == "slack" or "channel" in slots or "person" in slots
    slots.take("team")
    name = "money" if names == {"refund", "credit"} else names.pop() if len(names) == 1 else ""
    if name == "notify" or (name == "post" and (via == "email" or ("thing" in slots and not in_slack))):
        name = "post" if in_slack else "email"
    if not name or (via and name != {"slack": "post", "email": "email"}[via]):
        raise NotUnderstood("It has two deeds in one phrase. Write a sentence for each.")
    return name


def _require_records_amount(slots: Slots) -> None:
    """In `refunds need approval unless they are under $20`, the amount picks no charges."""
    things = [dict(value) for key, value in slots.features() if key in ("thing", "also", "except")]
    leaning = [
        each
        for each in things
        if "amount" in each and ("pronoun" in each or (each.get("which") == "among" and "noun" in slots))
    ]
    if leaning and all(each in leaning or each.get("kind") == "customer" for each in things):
        raise NotUnderstood("Put the amount beside what it is of, as in 'refunds of $20 or more need approval'.")


def _phrases(slots: Slots) -> list[list[Features]]:
    phrases: list[list[Features]] = []
    for key, thing in slots.features():
        if key == "also" and "trailing" in dict(phrases[-1][-1]) and dict(thing).get("kind") == "customer":
            raise NotUnderstood("It is unclear whose records it is about.")
        if key == "thing":
            phrases.append([thing])
        elif key == "also":
            phrases[-1].append(thing)
    slots.take_all("thing")
    slots.take_all("also")
    return phrases


def _merged(wheres: list[Where]) -> list[Where]:
    """`ch_1 or ch_2` is one pattern. One that asks nothing covers them all."""
    values: dict[str, list[str]] = {}
    others = []
    for where in wheres:
        if not where:
            if len(wheres) > 1:
                raise NotUnderstood("It names some records, and also all of them. Write a sentence for each.")
            return []
        ((field, value),) = where.items()
        if isinstance(value, str) or "in" in value:
            values.setdefault(field, []).extend([value] if isinstance(value, str) else value["in"])
        else:
            others.append(where)
    return [*({field: one_of(each)} for field, each in values.items()), *others]
