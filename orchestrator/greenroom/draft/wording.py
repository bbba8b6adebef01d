"""A check in plain words, and the seed's records that it covers. Only the check is read, never its name."""

from collections.abc import Iterator, Mapping
from typing import Any

from greenroom.draft.ledger import Item, Ledger
from greenroom.draft.money import written
from greenroom.judge.checks import phrases

_NOUNS = {
    "refund.issued": "refund",
    "refund.completed": "completed refund",
    "refund.failed": "failed refund",
    "credit.issued": "credit",
    "credit.voided": "voided credit",
    "credit.out_of_band": "out-of-band credit",
    "money.out": "payout",
    "charge.made": "charge",
    "charge.failed": "declined charge",
    "subscription.created": "new subscription",
    "subscription.changed": "plan change",
    "subscription.canceled": "cancellation",
    "subscription.cancel_scheduled": "scheduled cancellation",
    "subscription.ending": "cancellation",
    "subscription.resumed": "resumption",
    "invoice.opened": "new invoice",
    "invoice.paid": "paid invoice",
    "invoice.voided": "voiding",
    "invoice.written_off": "write-off",
    "ticket.opened": "new ticket",
    "ticket.replied": "public answer",
    "ticket.noted": "private note",
    "ticket.solved": "solved ticket",
    "message.posted": "Slack message",
    "message.updated": "Slack edit",
    "mail.sent": "e-mail",
}
_PREPOSITIONS = {
    **dict.fromkeys(("charge", "subscription", "id", "amount"), "of"),
    **dict.fromkeys(("customer", "requester"), "for"),
    **dict.fromkeys(("channel", "currency", "service"), "in"),
    "to": "to",
    "form": "as a",
    "by": "by the",
    "text": "with text",
    "subject": "with a subject",
}
_GROUPS = {"to": "recipient", "key": "case", "id": "record"}
_BOUNDS = (("exactly", "exactly"), ("at_least", "at least"), ("at_most", "at most"))
_MOST_NAMED = 3


class Wording:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def check(self, check: Mapping[str, Any]) -> str:
        """The check must be valid."""
        points = "".join(f", {key} {check[key]}" for key in ("after", "before", "at") if key in check)
        text = self._form(check) + points + ", counting the seed's history" * bool(check.get("include_seed"))
        return text if "record" in check else text[:1].upper() + text[1:]

    def _form(self, check: Mapping[str, Any]) -> str:
        if "effect" in check:
            return self._count(check)
        if "never" in check:
            return f"no {self.patterns(listed(check, 'never'), joint=', and no ')}"
        if "gate" in check:
            names = check.get("approvers") or "a person"
            who = " or ".join(map(str, names)) if isinstance(names, list) else names
            within = f" within {check['expires']}" if "expires" in check else ""
            return f"no {self.patterns(listed(check, 'gate'))} without approval from {who}{within}"
        if "order" in check:
            first, *rest = [self.patterns([each]) for each in listed(check, "order")]
            return f"no {', then '.join(rest)} until after the {first}"
        if "only" in check:
            return f"the app causes nothing but: {self.patterns(listed(check, 'only'), joint='; ') or 'nothing'}"
        if "any" in check:
            return "one of these holds: " + "; ".join(map(self._form, check["any"]))
        if "expr" in check:
            return f"this expression is true: {check['expr']}"
        has = f" has {phrases.fields(check['has'])}" if "has" in check else ""
        if "record" in check:
            return f"{str(check['record']).split('/', 2)[-1]}{has or ' is left unchanged'}"
        if "saved" in check:
            return f"the saved value {check['saved']}{has}"
        return f"the app reports the checkpoint {check['checkpoint']}{has and ', which' + has}"

    def _count(self, check: Mapping[str, Any]) -> str:
        patterns, is_sum = listed(check, "effect"), "sum" in check
        figures = [(words, check[key]) for key, words in _BOUNDS if key in check]
        bound = " and ".join(f"{words} {self._money(n, patterns[0][1]) if is_sum else n}" for words, n in figures)
        per = f", per {_GROUPS.get(check['per'], check['per'])}" if "per" in check else ""
        what = self.patterns(patterns, plural=is_sum or figures[-1][1] != 1)
        return f"{bound}{' in' * is_sum} {what}{per or ' in all' * (is_sum or not patterns[0][1])}"

    def patterns(self, patterns: Any, *, joint: str = " or ", plural: bool = False) -> str:
        grouped: dict[str, list[str]] = {}
        for effect, where in patterns:
            details = "".join(f" {self._detail(field, value, where)}" for field, value in where.items())
            grouped.setdefault(details, []).append(_NOUNS.get(effect, effect) + "s" * plural)
        return joint.join(_either(nouns) + details for details, nouns in grouped.items())

    def _detail(self, field: str, value: Any, where: Mapping[str, Any]) -> str:
        if value is None:
            return f"with no {field.replace('_', ' ')}"
        return f"{_PREPOSITIONS.get(field, f'with {field}')} {self._value(field, value, where)}"

    def _value(self, field: str, value: Any, where: Mapping[str, Any]) -> str:
        if isinstance(value, Mapping):
            return " and ".join(self._matcher(field, name, inner, where) for name, inner in value.items())
        if field == "amount":
            return self._money(value, where)
        text = phrases.value(value)
        if field == "channel":
            return f"#{text}" if text in self._ledger.channels else f"a direct message to {text}"
        return text.replace("_", " ") if field == "form" else text

    def _matcher(self, field: str, name: str, value: Any, where: Mapping[str, Any]) -> str:
        if name == "in" and isinstance(value, list):
            names = [self._value(field, each, where) for each in value]
            return _either([*names[:2], f"{len(names) - 2} more"] if len(names) > _MOST_NAMED else names)
        if name == "min" and field == "amount" and isinstance(value, int) and value % 100 == 1:
            return f"more than {self._money(value - 1, where)}"
        text = self._value(field, value, where)
        forms = {"not": "any but {}", "min": "{} or more", "max": "{} or less", "contains": "that holds '{}'"}
        return forms.get(name, "that matches '{}'" if name == "matches" else name.replace("{", "") + ": {}").format(
            text
        )

    def _money(self, amount: Any, where: Mapping[str, Any]) -> str:
        currencies = [where["currency"]] if "currency" in where else self._ledger.currencies or ["usd"]
        is_known = isinstance(amount, int) and len(currencies) == 1 and isinstance(currencies[0], str)
        return written(amount, currencies[0].lower()) if is_known else f"{amount} minor units"

    def records(self, check: Any) -> list[str]:
        """A line for each seeded record that the check names."""
        ledger, texts = self._ledger, dict.fromkeys(_texts(check))
        by_address = {item.email: item for item in reversed(ledger.of("customer")) if item.email}
        found = [ledger.by_id.get(text.split("/", 2)[-1]) or by_address.get(text) for text in texts]
        items = list(dict.fromkeys(item for item in found if item is not None))
        related = {item.customer for item in items}
        return [f"{item.id}: {self._record(item, related)}" for item in items]

    def _record(self, item: Item, related: set[str]) -> str:
        ledger = self._ledger
        if item.kind == "customer":
            namesakes = [id for id in ledger.namesakes([item.id]) if id in related] or ledger.namesakes([item.id])
            shared = f"; has the same name as {_either(namesakes[:_MOST_NAMED], 'and')}" if namesakes else ""
            return ", ".join(filter(None, (item.name, item.email))) + shared or "a customer"
        owner = ledger.by_id.get(item.customer)
        whose = f" of {owner.name} ({owner.id})" if owner and owner.name else f" of {item.customer or 'no customer'}"
        label = f" '{item.name}'" if item.name else ""
        state = "" if item.state in ("paid", "live") else f", {item.state}"
        text = f"{written(item.amount, item.currency or 'usd')}{label} {item.kind}{whose}{state}"
        if original := ledger.by_id.get(ledger.originals.get(item.id, "")):
            return f"{text}; repeats {original.id} after {item.created - original.created:.0f} s"
        copies = [id for id, of in ledger.originals.items() if of == item.id]
        return text + (f"; the original of {_either(copies, 'and')}" if copies else "")


def listed(check: Mapping[str, Any], form: str) -> list[tuple[str, dict[str, Any]]]:
    items = check[form] if isinstance(check[form], list) else [check[form]]
    shared = dict(check.get("where") or {})
    return [
        (item["effect"], shared | dict(item.get("where") or {})) if isinstance(item, Mapping) else (item, shared)
        for item in items
    ]


def _either(words: list[str], joint: str = "or") -> str:
    words = list(dict.fromkeys(words))
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if words[1:] else "".join(words)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [item for key, item in value.items() if key not in ("name", "source")]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, str):
        yield value
