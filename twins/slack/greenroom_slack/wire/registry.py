"""Slack's methods, and which of them are served."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from greenroom_core.routes import ANY_METHOD, RouteTable
from greenroom_core.transaction import Transaction
from greenroom_slack.wire.args import Args

API = "/api/"

Handler = Callable[[Transaction, Args], dict[str, Any]]
"""Returns the reply, less its `ok`. A `warning` in it is also listed in `response_metadata`."""


@dataclass(frozen=True)
class Method:
    handler: Handler
    needs: tuple[str, ...]
    takes: frozenset[str]
    json: bool


SERVED: dict[str, Method] = {}


def method(name: str, *, needs: str = "", takes: str = "", json: bool = False) -> Callable[[Handler], Handler]:
    """Serve a method. `needs` and `takes` name its required and optional arguments, with spaces between.

    Any other argument that the catalog lists for it gets a 501. `json` says whether Slack reads a JSON body for it.
    """

    def register(handler: Handler) -> Handler:
        SERVED[name] = Method(handler, tuple(needs.split()), frozenset(f"{needs} {takes}".split()), json)
        return handler

    return register


@cache
def routes() -> RouteTable[Method]:
    table: RouteTable[Method] = RouteTable(orjson.loads((Path(__file__).parent.parent / "catalog.json").read_bytes()))
    for name, served in SERVED.items():
        table.serve(ANY_METHOD, API + name, served)
    return table


_READ = re.compile(
    r"/api/search\.\w+|.*\.(?:(?:get|list|lookup)\w*|\w*[iI]nfo"
    r"|accessLogs|conversations|history|identity|integrationLogs|members|replies|search|test|validate)"
)


def writes(path: str) -> bool:
    """Whether a method asks for a change. Its name is all that tells, since clients POST their reads too."""
    return path.endswith(".getUploadURLExternal") or not _READ.fullmatch(path)
