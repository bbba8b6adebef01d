"""Reading a seed, and those that it extends, into validated items."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from greenroom.play.file.document import adopted, read_document
from greenroom.play.file.mistakes import Mistakes, Unreadable, advice, unknown
from greenroom.play.file.source import rehearsal_file
from greenroom.play.file.validation import validate
from greenroom.play.file.values import Node, as_text, describe, is_scalar
from greenroom_core.clock import from_iso
from greenroom_core.twin import Twin
from greenroom_core.values import Duration, Model, parse_duration

BUILT_IN = Path(__file__).parent.parent / "seeds"
LONGEST_CHAIN = 20
EARLIEST, LATEST = from_iso("1980-01-01"), from_iso("2200-01-01")

_EPOCH = re.compile(r"[0-9]{1,20}(\.[0-9]{1,9})?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


@dataclass(frozen=True, eq=False)
class Item:
    """`created` is a moment, or with a minus sign the seconds before the start. A mistaken item has no `params`."""

    service: str
    collection: str
    node: Node
    params: BaseModel | None
    created: float | None


class Lag(Model):
    search: Duration | None = None
    refund: Duration | None = None
    job: Duration | None = None


@dataclass(frozen=True)
class Seed:
    """A seed that is not `whole` lost more than single items to mistakes, so building it would only mislead.

    Each of `dated` gives more items once the start is known, which the last `clock` decides.
    """

    items: tuple[Item, ...] = ()
    clock: float | None = None
    whole: bool = True
    lag: Mapping[str, float] = field(default_factory=dict)
    dated: tuple[Callable[[float], tuple[Item, ...]], ...] = ()

    def plus(self, other: "Seed") -> "Seed":
        """A file that both extend counts once."""
        items = tuple(dict.fromkeys([*self.items, *other.items]))
        clock = self.clock if other.clock is None else other.clock
        dated = tuple(dict.fromkeys([*self.dated, *other.dated]))
        return Seed(items, clock, self.whole and other.whole, {**self.lag, **other.lag}, dated)

    def items_for(self, start: float) -> list[Item]:
        return [*(item for items_for in self.dated for item in items_for(start)), *self.items]


_BROKEN = Seed(whole=False)


def built_in_seeds() -> dict[str, Path]:
    paths = [*BUILT_IN.glob("*.yaml"), *BUILT_IN.glob("[a-z]*.py")]
    return {path.stem.replace("_", "-"): path for path in sorted(paths)}


class SeedReader:
    def __init__(self, twins: Mapping[str, Twin], mistakes: Mistakes) -> None:
        self._twins = twins
        self._mistakes = mistakes
        self._files: dict[Path, Seed] = {}
        self._modules: dict[str, Seed] = {}
        self._reading: list[Path] = []

    def read(self, node: Node, folder: Path | None) -> Seed:
        """A name, a path from `folder`, or a mapping. Without a folder, no path is taken."""
        if node.value is None:
            return Seed()
        if isinstance(node.value, Mapping):
            return self._mapping(node, folder)
        if not is_scalar(node.value):
            self._mistakes.add(node, f"a seed is a name, a path or a mapping of services, not {describe(node.value)}")
            return _BROKEN
        name = as_text(node.value)
        module = built_in_seeds().get(name)
        if module is not None and module.suffix == ".py":
            return self._module(name, module)
        try:
            path = self._find(node, name, folder)
            return _BROKEN if path is None else self._file(node, path)
        except Unreadable as error:
            self._mistakes.add(error.place, error.message)
            return _BROKEN

    def _find(self, node: Node, name: str, folder: Path | None) -> Path | None:
        built_in = built_in_seeds()
        if name in built_in:
            return built_in[name]
        known = [*built_in]
        if folder is not None and name.strip():
            path = folder / name.replace("\\", "/")
            try:
                if path.exists():
                    return rehearsal_file(path)
                known += [str(Path(name).with_name(file.name)) for file in path.parent.glob("*.y*ml")]
            except (OSError, ValueError):
                pass
        nor = "" if folder is None else ", and no such file"
        fix = advice(name, known) or " Check the path, which starts at the folder of the file that names it."
        self._mistakes.add(node, f"there is no built-in seed {describe(name)}{nor}.{fix}")
        return None

    def _module(self, name: str, path: Path) -> Seed:
        """Only a built-in seed's name leads here, so a rehearsal file cannot have a path imported."""

        @cache
        def items_for(start: float) -> tuple[Item, ...]:
            data = import_module(f"greenroom.play.seeds.{path.stem}").seed(int(start))
            return self._mapping(adopted(data, name), None).items

        return self._modules.setdefault(name, Seed(dated=(items_for,)))

    def _file(self, named: Node, path: Path) -> Seed:
        real = path.resolve()
        if real in self._reading:
            circle = " -> ".join(file.name for file in [*self._reading[self._reading.index(real) :], real])
            self._mistakes.add(named, f"these seeds extend each other in a circle: {circle}. Remove one 'extends'")
            return _BROKEN
        if len(self._reading) >= LONGEST_CHAIN:
            self._mistakes.add(named, f"seeds extend each other beyond the limit of {LONGEST_CHAIN} files. Join some")
            return _BROKEN
        if real not in self._files:
            self._files[real] = _BROKEN
            root = read_document(path, self._mistakes)
            if root.value is None:
                raise Unreadable(root.place, "the seed file is empty. Add services to it, or use the seed 'empty'.")
            if not isinstance(root.value, Mapping):
                raise Unreadable(root.place, f"a seed file holds a mapping of services, not {describe(root.value)}.")
            self._reading.append(real)
            is_rehearsal = any(key in root for key in ("seed", "app", "scenarios"))
            self._files[real] = self.read(root["seed"] if is_rehearsal else root, path.parent)
            self._reading.pop()
        return self._files[real]

    def _mapping(self, node: Node, folder: Path | None) -> Seed:
        seed = Seed()
        if "extends" in node:
            name = self._mistakes.text(node["extends"], "'extends', the name or path of one seed,")
            seed = _BROKEN if name is None else self.read(node["extends"], folder)
        before = self._mistakes.count
        self._keys(node)
        clock = self._clock(node["clock"]) if "clock" in node else None
        lag = self._lag(node["lag"]) if "lag" in node else {}
        lists = [found for service in self._twins for found in self._lists(service, node[service])]
        whole = self._mistakes.count == before
        items = tuple(self._item(service, name, item) for service, name, listed in lists for item in listed)
        return seed.plus(Seed(items, clock, whole, lag))

    def _keys(self, node: Node) -> None:
        allowed = ["extends", "clock", "lag", *self._twins]
        for key in node.value:
            if owners := [service for service, twin in self._twins.items() if key in twin.collections]:
                self._mistakes.add(node[key], f"{key!r} belongs to a service. Indent it under {' or '.join(owners)}")
                allowed.append(key)
        self._mistakes.keys(node, allowed)

    def _lists(self, service: str, node: Node) -> list[tuple[str, str, list[Node]]]:
        collections, lists = self._twins[service].collections, []
        for name, listed in self._mistakes.mapping(node, repr(service)).items():
            if name in collections:
                lists.append((service, name, self._mistakes.items(listed, repr(name))))
            else:
                self._mistakes.add(listed, unknown(f"{service} collection", name, collections))
        return lists

    def _clock(self, node: Node) -> float | None:
        moment = _iso(as_text(node.value))
        if moment is None or not EARLIEST <= moment < LATEST:
            self._mistakes.add(
                node,
                f"'clock' is {describe(node.value)}, not an ISO date or time from 1980 to 2199. "
                "Write it as 2026-03-01 or 2026-03-01T09:00:00Z",
            )
        return moment

    def _lag(self, node: Node) -> dict[str, float]:
        if not isinstance(node.value, Mapping):
            self._mistakes.add(node, f"'lag' is {describe(node.value)}. Write {{search: 1m, refund: 5s}}")
            return {}
        lag, _, problems = validate(Lag, node.value, "'lag'")
        self._mistakes.extend(node, problems)
        return {} if lag is None else lag.model_dump(exclude_none=True)

    def _item(self, service: str, collection: str, node: Node) -> Item:
        what = f"an item of {collection!r}"
        if not isinstance(node.value, Mapping):
            self._mistakes.add(node, f"{what} must be a mapping, not {describe(node.value)}. Write {{key: value}}")
            return Item(service, collection, node, None, None)
        model = self._twins[service].collections[collection].model
        params, _, problems = validate(model, node.without("created").value, what, also=["created"])
        self._mistakes.extend(node, problems)
        try:
            created = _created(node["created"].value) if "created" in node else None
        except ValueError as error:
            self._mistakes.add(node["created"], f"'created': {error}")
            return Item(service, collection, node, None, None)
        return Item(service, collection, node, None if problems else params, created)


def _iso(text: str) -> float | None:
    try:
        return from_iso(text.strip().upper()) if _ISO_DATE.match(text.strip()) else None
    except (ValueError, OverflowError):
        return None


def _created(value: Any) -> float:
    text = as_text(value).strip()
    if text.startswith("-") and is_scalar(value):
        return -parse_duration(text[1:].strip())
    moment = float(text) if _EPOCH.fullmatch(text) else _iso(text)
    if moment is None or moment < EARLIEST:
        cause = "is not a time in a form that is read here" if moment is None else "would be before 1980"
        raise ValueError(
            f"{describe(value)} {cause}. Write -20d for 20 days before the start, "
            "an ISO date or time such as 2026-03-01T09:00:00Z, or epoch seconds"
        )
    return moment
