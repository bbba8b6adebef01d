"""A trace, indexed in one pass."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from greenroom_core.effects import taken_back
from greenroom_core.records import Record
from greenroom_core.trace import Entry

MONEY = ("refund.issued", "credit.issued", "charge.made")
"""The effects in which value moves."""


class Facts:
    """`entries` are a whole trace or a prefix of one, so each stands at the index that is its `seq`."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.seed: dict[str, Any] = entries[0].data if entries and entries[0].kind == "seed" else {}
        self._kinds: dict[str, list[Entry]] = defaultdict(list)
        self._caused: dict[int | None, list[Entry]] = defaultdict(list)
        self._origins: dict[int, int] = {}
        for entry in entries:
            self._kinds[entry.kind].append(entry)
            if entry.kind in ("step", "app", "fault", "clock"):
                self._kinds[f"{entry.kind}:{entry.data['event']}"].append(entry)
            if entry.kind in ("change", "effect"):
                self._caused[entry.cause].append(entry)
            elif entry.cause is not None and (entry.kind == "clock" or _is_mail_delivery(entry)):
                self._origins[entry.seq] = self._origins.get(entry.cause, entry.cause)
        self.scenario: dict[str, Any] = next((entry.data for entry in self.of("step:scenario")), {})
        self.key: str | None = self.scenario.get("key")

    def of(self, kind: str) -> Sequence[Entry]:
        """The entries of a kind, or of one event of a kind, such as `step:mark`."""
        return self._kinds.get(kind, ())

    def caused(self, head: int | None, kind: str) -> list[Entry]:
        """The changes or the effects of one transaction."""
        return [entry for entry in self._caused.get(head, ()) if entry.kind == kind]

    def cause(self, entry: Entry) -> Entry | None:
        return None if entry.cause is None else self.entries[entry.cause]

    def step(self, entry: Entry) -> Entry | None:
        """The `begin` of the step that an act, a decision or a person's call is part of."""
        cause = self.cause(entry)
        if cause is not None and cause.kind in ("step", "decision") and cause.data.get("event") != "begin":
            cause = self.cause(cause)
        return cause if cause is not None and cause.kind == "step" and cause.data["event"] == "begin" else None

    def origin(self, effect: Entry) -> Entry:
        """The head of the write behind an effect: for a timer's or a vendor's mail, the one that set it going."""
        return self.entries[self._origins.get(effect.cause or 0, effect.cause or 0)]

    def is_delayed(self, effect: Entry) -> bool:
        return effect.cause in self._origins

    def moment(self, effect: Entry) -> int:
        """The `seq` at which whoever caused an effect answers for it."""
        return self.origin(effect).seq if self.is_delayed(effect) else effect.seq

    def by_app(self, effect: Entry) -> bool:
        """Whether the app caused it: by a call, or by its answer to a webhook."""
        origin = self.origin(effect)
        return origin.kind == "delivery" or (origin.kind == "call" and origin.data["by"] == "app")

    @cached_property
    def history(self) -> list[Entry]:
        """The seed's effects, each as if it were entry 0."""
        items = self.seed.get("history", ())
        return [Entry(0, item["at"], item["at"], "effect", item["service"], None, item) for item in items]

    @cached_property
    def failures(self) -> dict[str, int]:
        """When each refund failed, by its record."""
        effects = reversed([*self.history, *self.of("effect")])
        return {effect.data["record"]: effect.seq for effect in effects if effect.data["name"] == "refund.failed"}

    @cached_property
    def _voidings(self) -> dict[int, list[tuple[int, int]]]:
        found: dict[int, list[tuple[int, int]]] = {}
        for credit, voiding, amount in taken_back([*self.history, *self.entries]):
            found.setdefault(id(credit), []).append((voiding.seq, amount))
        return found

    def voidings(self, effect: Entry) -> Sequence[tuple[int, int]]:
        """When each part of a credit was taken back, and its amount."""
        return self._voidings.get(id(effect), ())

    def fails_at(self, effect: Entry) -> int | None:
        """When a refund failed, or the last of a credit was taken back."""
        if parts := self.voidings(effect):
            return parts[-1][0] if sum(amount for _, amount in parts) == effect.data["amount"] else None
        return self.failures.get(effect.data["record"]) if effect.data["name"] == "refund.issued" else None

    @cached_property
    def versions(self) -> dict[str, list[tuple[int, Record | None]]]:
        """Each record's states, oldest first, with the `seq` that made each. None is a deletion."""
        found = {item["record"]: [(0, item["after"])] for item in self.seed.get("records", ())}
        for change in self.of("change"):
            found.setdefault(change.data["record"], []).append((change.seq, change.data["after"]))
        return found

    def version(self, record: str, before: int) -> tuple[int, Record | None]:
        versions = self.versions.get(record, [])
        index = bisect_left(versions, before, key=lambda version: version[0])
        return versions[index - 1] if index else (0, None)

    @cached_property
    def marks(self) -> dict[str, int]:
        return {str(entry.data["mark"]): entry.seq for entry in reversed(self.of("step:mark"))}

    @cached_property
    def checkpoints(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.of("checkpoint"):
            found.setdefault(entry.data["name"], []).append(entry)
        return found


def _is_mail_delivery(entry: Entry) -> bool:
    return entry.kind == "delivery" and entry.data["type"] == "mail"


def message_id(effect: Entry) -> str | None:
    """What makes two mails one."""
    if effect.data["name"] != "mail.sent":
        return None
    headers = effect.data.get("headers") or {}
    return next((str(value).strip() for name, value in headers.items() if name.lower() == "message-id" and value), None)
