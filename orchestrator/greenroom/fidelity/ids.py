"""Which of the twin's ids stands for each recorded one, and requests rewritten with them."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import orjson

from greenroom_core.fidelity import CURSOR, LINK, Ask, Fidelity, Id, Pairs, pairs
from greenroom_core.jsonbody import decode_json

Swap = Callable[[Id], str]

# An id shorter than this could be any number or word, so only its field tells that it is one.
_DISTINCT = 8
_WORD = re.compile(r"[A-Za-z0-9_]+(?:[-.][0-9A-Za-z_]+)*")
_PART = re.compile(r"[A-Za-z0-9_]+")
_POSITION = re.compile(r"\[\d*\]")


def child(field: str, key: str) -> str:
    return f"{field}.{key}" if field else key


class IdMap:
    def __init__(self, vendor: Fidelity, given: Mapping[Id, str]) -> None:
        self._vendor = vendor
        self._twins: dict[Id, str] = {}
        self._taken: set[Id] = set()
        self._words: dict[str, str] = {}
        self._links: dict[str, str] = {}
        for id, twins in given.items():
            self.bind(id, twins)

    def __contains__(self, id: Id) -> bool:
        return id in self._twins

    def identify(self, field: str, value: Any) -> Id | None:
        if type(value) not in (str, int) or value == "":
            return None
        kind = self._vendor.kind(field, value)
        return None if kind is None else (kind, str(value))

    def bind(self, id: Id, twins: str) -> None:
        kind, recorded = id
        self._twins[id] = twins
        self._taken.add((kind, twins))
        if kind == LINK:
            self._links[_split(recorded)[0]] = twins
        elif len(recorded) >= _DISTINCT:
            self._words[recorded] = twins

    def pair(self, id: Id, twins: str) -> bool:
        """Note that the two stand at the same place. False if either already stands for another."""
        if id[0] in (CURSOR, LINK) or (id not in self._twins and (id[0], twins) not in self._taken):
            self.bind(id, twins)
        return self._twins.get(id) == twins

    def swap(self, id: Id) -> str:
        return self._twins.get(id, id[1])

    def shown(self, value: Any, field: str = "") -> Iterator[Id]:
        """The ids in an answer."""
        if isinstance(value, dict):
            field = self._vendor.scope(value) or field
            for key, item in value.items():
                yield from self.shown(item, child(field, key))
        elif isinstance(value, list):
            for item in value:
                yield from self.shown(item, field)
        elif id := self.identify(field, value):
            yield id

    def named(self, ask: Ask) -> list[Id]:
        """The ids in a request."""
        found: list[Id] = []

        def note(id: Id) -> str:
            found.append(id)
            return id[1]

        self._request(ask, note)
        return found

    def request(self, ask: Ask) -> Ask:
        mapped = self._request(ask, self.swap)
        return replace(mapped, path=self._links[ask.path]) if ask.path in self._links else mapped

    def text(self, text: str) -> str:
        """A text with the twin's ids in place of the recorded ones."""

        def part(match: re.Match[str]) -> str:
            return self._words.get(match[0], match[0])

        return _WORD.sub(lambda match: self._words.get(match[0]) or _PART.sub(part, match[0]), text)

    def same_url(self, recorded: str, twins: str) -> bool:
        """Whether two URLs differ only in origin, ids and cursors."""
        (path, query), (twins_path, twins_query) = _split(recorded), _split(twins)
        for name, value in query:
            id = self.identify(_field(name), value)
            if id and id[0] == CURSOR and (cursor := dict(twins_query).get(name)):
                self.bind(id, cursor)
        return self._path(path, self.swap) == twins_path and sorted(self._pairs(query, self.swap)) == sorted(
            twins_query
        )

    def _request(self, ask: Ask, swap: Swap) -> Ask:
        return replace(
            ask,
            path=self._path(ask.path, swap),
            query=self._pairs(ask.query, swap),
            form=None if ask.form is None else self._pairs(ask.form, swap),
            json=self._value(ask.json, "", swap),
        )

    def _path(self, path: str, swap: Swap) -> str:
        bare = path.removesuffix(".json")
        parts = bare.split("/")
        mapped = [self._leaf(part, f"path.{before}", swap) for before, part in zip(["", *parts], parts, strict=False)]
        return "/".join(mapped) + path[len(bare) :]

    def _pairs(self, given: Pairs, swap: Swap) -> Pairs:
        return [(name, self._parameter(value, _field(name), swap)) for name, value in given]

    def _parameter(self, text: str, field: str, swap: Swap) -> str:
        """A parameter may hold JSON, or ids with commas between them."""
        if text.startswith(("[", "{")):
            with suppress(ValueError):
                decoded = decode_json(text)
                mapped = self._value(decoded, field, swap)
                return text if mapped == decoded else orjson.dumps(mapped).decode()
        return ",".join(self._leaf(part, field, swap) for part in text.split(","))

    def _value(self, value: Any, field: str, swap: Swap) -> Any:
        if isinstance(value, dict):
            return {key: self._value(item, child(field, key), swap) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, field, swap) for item in value]
        return self._leaf(value, field, swap)

    def _leaf(self, value: Any, field: str, swap: Swap) -> Any:
        if id := self.identify(field, value):
            twins = swap(id)
            return int(twins) if isinstance(value, int) and twins.removeprefix("-").isdecimal() else twins
        return self.text(value) if isinstance(value, str) else value


def _field(parameter: str) -> str:
    return _POSITION.sub("", parameter).replace("[", ".").replace("]", "")


def _split(url: str) -> tuple[str, Pairs]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return url, ()
    return parts.path, pairs(parts.query)
