"""The default world, which takes the calls that carry no world's credential."""

import asyncio
import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import orjson

from greenroom.play.file.seed_reading import built_in_seeds
from greenroom.play.seeds import load_seed
from greenroom.service.reach import Reach
from greenroom.service.setup import Opening, Setup, read_setup
from greenroom.service.worlds import Worlds
from greenroom_relay.directory import Directory


class Default(Protocol):
    """How a service comes by its default world."""

    id: str | None

    def adapt(self, setup: Setup) -> Setup: ...

    def choose(self, worlds: Worlds) -> None: ...

    async def ensure(self, worlds: Worlds, directory: Directory) -> None: ...


class NewestWorld:
    """For a service that has one user, whose stray calls belong to the world that was opened last."""

    id: str | None = None

    def adapt(self, setup: Setup) -> Setup:
        return setup

    def choose(self, worlds: Worlds) -> None:
        pass

    async def ensure(self, worlds: Worlds, directory: Directory) -> None:
        self.id = next(reversed(worlds.open), None)
        directory.default = None if self.id is None else worlds.open[self.id].tenant


class DefaultWorld:
    """Raises InputError for a mistake in the seed or the webhooks."""

    def __init__(self, seed: str, webhooks: Mapping[str, str], reach: Reach) -> None:
        self.id: str | None = None
        self.superseded: str | None = None
        """The last start's default world, where that was for another seed."""
        self._seed = seed
        self._fresh: dict[str, Any] | None = load_seed(seed)
        setup = read_setup(Opening(name="default", webhooks=dict(webhooks)), self._fresh, reach)
        self._setup = setup.model_copy(update={"default": _fingerprint(seed, self._fresh)})
        self._lock = asyncio.Lock()

    def adapt(self, setup: Setup) -> Setup:
        """A default world that is resumed takes this start's webhooks."""
        return self._setup if setup.default == self._setup.default else setup

    def choose(self, worlds: Worlds) -> None:
        """Go on with the newest one for this seed. The others stay open as ordinary worlds."""
        earlier = [run for run in worlds.open.values() if run.setup.default is not None and not run.script.halted]
        self.id = next((run.id for run in reversed(earlier) if run.setup.default == self._setup.default), None)
        if earlier and self.id is None:
            self.superseded = earlier[-1].id

    async def ensure(self, worlds: Worlds, directory: Directory) -> None:
        """Open a new one if there is none, as after the last was finished or deleted."""
        async with self._lock:
            if self.id not in worlds.open:
                # A seed's times count from its building, so one is used only once.
                seed, self._fresh = self._fresh or await asyncio.to_thread(load_seed, self._seed), None
                self.id = (await worlds.add(self._setup, seed)).id
            directory.default = worlds.open[self.id].tenant


def _fingerprint(name: str, seed: Mapping[str, Any]) -> str:
    """The salt covers the items of every file that it extends, but for their times."""
    text = b""
    with suppress(OSError):
        text = b"" if name in built_in_seeds() else Path(name).read_bytes()
    pinned = seed["clock"]["pinned"] and seed["clock"]["start"]
    return hashlib.sha256(orjson.dumps([seed["salt"], pinned, seed.get("lag")]) + text).hexdigest()
