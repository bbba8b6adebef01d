"""Cursors: base64 of a prefix and the key of the next page's first item."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.workspace import SLACKBOT

Item = TypeVar("Item")

_LARGEST = 999


def cursor_key(args: Args, prefix: str) -> str | None:
    """The key at which the page starts, or None for the first page."""
    if not (cursor := args.text("cursor")):
        return None
    try:
        found, _, key = base64.b64decode(cursor, validate=True).decode().partition(":")
    except ValueError as cause:
        raise SlackError("invalid_cursor") from cause
    if found != prefix or not key:
        raise SlackError("invalid_cursor")
    return key


def scan_from(tx: Transaction, kind: Kind, id: str | None) -> Iterator[Record]:
    """A kind's records, from the one that a cursor names."""
    if id is None:
        return tx.scan(kind)
    if (first := tx.get(kind, id)) is None:
        raise SlackError("invalid_cursor")
    return chain([first], tx.scan(kind, after=id))


def starting_at(keys: list[str], first: str | None) -> list[str]:
    if first is not None and first not in keys:
        raise SlackError("invalid_cursor")
    return keys[keys.index(first) if first else 0 :]


def by_id_from(tx: Transaction, kind: Kind, id: str | None) -> list[Record]:
    """Users or channels from the one that a cursor names, in Slack's order: by id, shorter ones first."""
    if id is not None and tx.get(kind, id) is None:
        raise SlackError("invalid_cursor")
    rest = (record for record in tx.scan(kind) if id is None or _place(record["id"]) >= _place(id))
    return sorted(rest, key=lambda record: _place(record["id"]))


def _place(id: str) -> tuple[bool, int, str]:
    return id != SLACKBOT, len(id), id


def page(
    items: Iterable[Item], args: Args, prefix: str, key: Callable[[Item], str], *, default: int = 100
) -> tuple[list[Item], dict[str, str]]:
    """One page and its `response_metadata`. Like Slack, it adjusts a `limit` that makes no sense."""
    asked = re.fullmatch(r"0*([1-9][0-9]{0,18})", args.text("limit"))
    limit = min(int(asked[1]), _LARGEST) if asked else default
    taken = list(islice(items, limit + 1))
    cursor = base64.b64encode(f"{prefix}:{key(taken.pop())}".encode()).decode() if len(taken) > limit else ""
    return taken, {"next_cursor": cursor}
