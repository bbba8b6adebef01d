"""Turning seeds into the data of entry 0."""

import hashlib
import time
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import orjson

from greenroom.play.file.mistakes import MOST_MISTAKES, Mistakes
from greenroom.play.file.seed_reading import EARLIEST, LATEST, Item, Seed
from greenroom.play.file.values import as_text, convert, describe, leaves, with_numbers, with_spellings, with_text
from greenroom_core.clock import to_iso
from greenroom_core.errors import Invalid
from greenroom_core.seeding import SeedItem, SeedRefused, build_seed
from greenroom_core.twin import Twin

_RETRIED_ITEMS = 20_000
"""How many items may be built again in the search for further mistakes."""
_NAMING_FIELDS = ("id", "name", "email", "charges", "invoices")


class _Digest(NamedTuple):
    """`loose` decides ids, and is blind to times and formatting. `exact` tells whether two items are the same."""

    loose: bytes
    exact: bytes


class SeedBuilder:
    """Builds each distinct seed once. All that do not pin the clock start at the same moment."""

    def __init__(self, twins: Mapping[str, Twin], mistakes: Mistakes) -> None:
        self._twins = twins
        self._mistakes = mistakes
        self._now = float(int(time.time()))
        self._digests: dict[Item, _Digest] = {}
        self._built: dict[object, dict[str, Any] | None] = {}

    def build(self, seed: Seed) -> dict[str, Any] | None:
        """None where the seed has mistakes, which are reported."""
        if not seed.whole:
            return None
        items = sorted(seed.items_for(self._start(seed)), key=lambda item: (item.service, item.collection))
        digests = [self._digest(item) for item in items]
        identity = (seed.clock, *sorted(seed.lag.items()), *(digest.exact for digest in digests))
        if identity not in self._built:
            salt = hashlib.sha256(b"".join(digest.loose for digest in digests)).hexdigest()[:32]
            self._built[identity] = self._build(items, seed, salt)
        return self._built[identity]

    def _start(self, seed: Seed) -> float:
        return self._now if seed.clock is None else seed.clock

    def _digest(self, item: Item) -> _Digest:
        if item not in self._digests:
            fields = item.node.without("created").value if isinstance(item.node.value, Mapping) else None
            loose = [item.service, item.collection, convert(fields, _unformatted)]
            exact = [loose, with_text(fields), with_numbers(fields), item.created, item.params is None]
            self._digests[item] = _Digest(_hashed(loose), _hashed(exact))
        return self._digests[item]

    def _build(self, items: list[Item], seed: Seed, salt: str) -> dict[str, Any] | None:
        start, pinned = self._start(seed), seed.clock is not None
        dropped = [item for item in items if item.params is None or not self._is_in_time(item, start)]
        for _ in range(min(MOST_MISTAKES, _RETRIED_ITEMS // (len(items) or 1)) + 1):
            sound = [
                SeedItem(item.service, item.collection, item.params, _moment(item, start), item)
                for item in _without(items, dropped)
                if item.params is not None
            ]
            try:
                data = build_seed(self._twins, sound, start=start, pinned=pinned, salt=salt, lag=seed.lag)
            except SeedRefused as refusal:
                item: Item = refusal.item.source
                self._mistakes.add(item.node.at(refusal.field), _explain(refusal, sound))
                dropped.append(item)
            else:
                return None if dropped else data
        return None

    def _is_in_time(self, item: Item, start: float) -> bool:
        moment, node = _moment(item, start), item.node["created"]
        if moment is None or EARLIEST <= moment <= start:
            return True
        if moment < EARLIEST:
            self._mistakes.add(node, f"'created': {describe(node.value)} is before 1980. Write a later time")
        else:
            fix = "Epoch times count seconds" if moment > LATEST else "Write an earlier time, or pin a later 'clock'"
            when = "now" if start == self._now else to_iso(start)
            self._mistakes.add(node, f"'created': {describe(node.value)} is after the start, which is {when}. {fix}")
        return False


def _hashed(value: Any) -> bytes:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).digest()


def _unformatted(leaf: Any) -> str:
    """The same for `12` and `"12"`, for `True` and `true`, and however an editor stores accents and spaces."""
    return unicodedata.normalize("NFKC", as_text(with_spellings(leaf)))


def _moment(item: Item, start: float) -> float | None:
    return start + item.created if item.created is not None and item.created <= 0 else item.created


def _names(item: Item) -> set[str]:
    """What other items may call this one and its parts."""
    return {
        as_text(leaf)
        for trail, leaf in leaves(item.node.value)
        if not trail or (leaf is not None and (trail[0] in _NAMING_FIELDS or trail[-1] == "id"))
    }


def _without(items: list[Item], dropped: Iterable[Item]) -> list[Item]:
    """The items, less the mistaken ones and all that mention them, whose refusals would only repeat the mistake."""
    gone, pending = set(dropped), list(dropped)
    mentions: dict[tuple[str, str], list[Item]] = {}
    for item in items if gone else ():
        for _, leaf in leaves(item.node.value):
            mentions.setdefault((item.service, as_text(leaf)), []).append(item)
    while pending:
        lost = pending.pop()
        for name in _names(lost):
            found = [item for item in mentions.pop((lost.service, name), ()) if item not in gone]
            gone.update(found)
            pending += found
    return [item for item in items if item not in gone]


def _explain(refusal: SeedRefused, items: list[SeedItem]) -> str:
    """A record that is missing may only be too young."""
    cause, refused = refusal.__cause__, refusal.item
    if isinstance(cause, Invalid) and cause.missing is not None:
        kind, id = cause.missing
        for other in items:
            is_later = (other.created or 0) > (refused.created or 0)
            is_that = other.service == kind.service and as_text(other.source.node["id"].value) == id
            if is_later and is_that and other.collection.startswith(kind.name[:-1]):
                fix = "Give this item a 'created' that is no earlier than that one's"
                return f"{id!r} ({other.source.node.place}) does not exist yet at this item's time. {fix}"
    return refusal.message
