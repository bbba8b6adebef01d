"""The buttons of a stored Slack message or view."""

import hashlib
import html
from collections.abc import Iterator
from dataclasses import dataclass

import orjson

from greenroom_core.records import Record

_DECISIONS = {"approve": "approve", "reject": "reject", "deny": "reject", "decline": "reject"}


@dataclass(frozen=True)
class Button:
    block: Record
    element: Record

    @property
    def label(self) -> str:
        return html.unescape(self.element["text"]["text"])

    @property
    def decision(self) -> str | None:
        """What its label's first word says that a click decides."""
        words = [word for word in self.label.casefold().split() if word.isalpha()]
        return _DECISIONS.get(words[0]) if words else None


def blocks_of(surface: Record) -> Iterator[Record]:
    yield from surface.get("blocks") or ()
    for attachment in surface.get("attachments") or ():
        yield from attachment.get("blocks") or ()


def buttons_of(surface: Record) -> Iterator[Button]:
    for block in blocks_of(surface):
        elements = block["elements"] if block["type"] == "actions" else [block.get("accessory") or {}]
        yield from (Button(block, element) for element in elements if element.get("type") == "button")


def fingerprint(surface: Record, block: Record | None = None, element: Record | None = None) -> str:
    """Names a button on a message as the person saw it, so that a click is never for words that came later."""
    shown = [surface.get(name) for name in ("text", "blocks", "attachments")]
    place = [block and block["block_id"], element and element["action_id"]]
    return hashlib.sha256(orjson.dumps([shown, place])).hexdigest()[:24]
