"""Building a world's first records through the twins' own logic."""

import hashlib
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from pydantic import BaseModel

from greenroom_core.errors import CapReached, Invalid, Unsupported, did_you_mean
from greenroom_core.records import Actor
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Twin
from greenroom_core.world import Caps, World

_DIGESTS: deque[tuple[Mapping[str, Any], str]] = deque(maxlen=3)


@dataclass(frozen=True)
class SeedItem:
    """One validated item of a seed. `source` is the caller's own note of where it was written."""

    service: str
    collection: str
    params: BaseModel
    created: float | None = None
    source: Any = None


class SeedRefused(Exception):
    """A twin refused an item. `field` is the path, within the item, of the value at fault."""

    def __init__(self, item: SeedItem, message: str, field: tuple[str | int, ...] = ()) -> None:
        super().__init__(message)
        self.item = item
        self.message = message
        self.field = field


class _SeedingWorld(World):
    def begin(self, service: str, by: Actor, *, now: float | None = None) -> Transaction:
        tx = super().begin(service, by, now=now)
        tx.seeding = True
        return tx


def build_seed(
    twins: Mapping[str, Twin],
    items: Sequence[SeedItem],
    *,
    start: float,
    pinned: bool,
    salt: str,
    lag: Mapping[str, float] | None = None,
) -> dict[str, Any]:
    """The data of entry 0 for a world that starts at `start`.

    Items apply in time order, those without a time at the earliest one, and timers fire in between.
    `salt` decides the ids that no item gives. `lag` holds from the start, not in the history. Raises `SeedRefused`.
    """
    earliest = min([start, *(item.created for item in items if item.created is not None)])
    blank = {"salt": salt, "clock": {"start": earliest, "pinned": True}, "records": [], "internal": {}}
    world = _SeedingWorld(twins, blank, caps=Caps(entries=2_000_000, bytes=2**30, timers=200_000))
    for twin in twins.values():
        tx = world.begin(twin.service, "person")
        twin.found(tx)
        world.commit(tx, "step", {})

    def place(item: SeedItem) -> tuple[float, int]:
        moment = earliest if item.created is None else item.created
        return moment, list(twins[item.service].collections).index(item.collection)

    ordered = sorted(items, key=place)
    for item, following in zip(ordered, [*ordered[1:], None], strict=False):
        _apply(world, item, at=place(item)[0], until=place(following)[0] if following else start)
    return _snapshot(world, blank | {"clock": {"start": start, "pinned": pinned}} | ({"lag": dict(lag)} if lag else {}))


def seed_digest(seed: Mapping[str, Any]) -> str:
    """Many runs share one seed, which nothing changes, so the last few digests are remembered."""
    for known, digest in list(_DIGESTS):
        if known is seed:
            return digest
    digest = hashlib.sha256(orjson.dumps(seed, option=orjson.OPT_SORT_KEYS)).hexdigest()
    _DIGESTS.append((seed, digest))
    return digest


def _apply(world: World, item: SeedItem, *, at: float, until: float) -> None:
    tx = world.begin(item.service, "person", now=at)
    try:
        world.twins[item.service].collections[item.collection].create(tx, item.params)
        world.commit(tx, "step", {})
        world.fire_timers(until)
    except Invalid as refusal:
        raise SeedRefused(item, refusal.message + nearest_id(refusal, tx), refusal.field) from refusal
    except Unsupported as gap:
        raise SeedRefused(item, f"The {item.service} twin does not support {gap.what}.") from gap
    except CapReached as cap:
        raise SeedRefused(item, f"The seed's history is too long. {cap}") from cap


def nearest_id(refusal: Invalid, tx: Transaction) -> str:
    """A sentence that offers the existing id nearest to the one that was missing."""
    if refusal.missing is None:
        return ""
    kind, id = refusal.missing
    return did_you_mean(id, (kind.id_of(record) for record in tx.scan(kind)))


def _snapshot(world: World, head: dict[str, Any]) -> dict[str, Any]:
    links = {entry.data["record"]: entry.data["links"] for entry in world.entries if entry.kind == "change"}
    records, internal = [], {}
    for ref, record in world.tables.items():
        if ref in links:
            records.append({"record": ref, "after": record, "links": links[ref]})
        else:
            internal[ref] = record | {"cause": 0} if ref.startswith("world/timer/") else record
    history = [
        entry.data | {"at": entry.at}
        for entry in world.entries
        if entry.kind == "effect" and entry.data["name"] != "record.changed"
    ]
    return head | {"records": records, "internal": internal, "history": history}
