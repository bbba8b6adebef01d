"""The table of tools, and what a tool is given."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from inspect import cleandoc
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import BaseModel

from greenroom.errors import InputError
from greenroom.play.seeds import build_from, build_inline
from greenroom.service.errors import Refused
from greenroom.service.run import ServedRun
from greenroom.service.service import Service

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A `local` caller started this process, so it may have files read and processes run. One over HTTP may not."""

    service: Service
    local: bool
    progress: Callable[[str], Awaitable[None]]

    def seed(self, written: str | Json) -> Json:
        return build_from(written, Path()) if self.local else build_inline(written)

    async def world(self, id: str) -> ServedRun:
        try:
            return await self.service.held(self.service.id_of(id))
        except Refused as error:
            if error.status != 404:
                raise
            latest = ", ".join([*self.service.worlds.open][-5:]) or "none"
            raise InputError(f"There is no world {id[:100]!r}. Open now: {latest}. open_world opens one.") from None


Handler = Callable[[Call, Any], Awaitable[Json]]


@dataclass(frozen=True)
class Tool:
    """A `local` tool runs the user's app, and is not offered over HTTP."""

    name: str
    description: str
    arguments: type[BaseModel]
    handler: Handler
    reads_only: bool
    local: bool


class Tools:
    def __init__(self) -> None:
        self._tools: list[Tool] = []

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools)

    def add(self, *, reads_only: bool = False, local: bool = False, more: str = "") -> Callable[[Handler], Handler]:
        """The handler gives the name, its docstring the description, and the type of `asked` the arguments."""

        def add(handler: Handler) -> Handler:
            description = "\n".join(filter(None, [cleandoc(handler.__doc__ or ""), more]))
            arguments = get_type_hints(handler)["asked"]
            self._tools.append(Tool(handler.__name__, description, arguments, handler, reads_only, local))
            return handler

        return add
