"""What a person finds in a stored message or view: its words and its buttons."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from greenroom_core.records import Record
from greenroom_slack.markup import unescape

_SHOWN = ("title", "label", "text", "fields", "elements", "accessory", "element", "placeholder", "hint")
_RICH_MENTIONS = {"user": "<@{user_id}>", "channel": "<#{channel_id}>", "emoji": ":{name}:", "broadcast": "<!{range}>"}


@dataclass(frozen=True)
class Button:
    """A button, and the block and attachment that hold it."""

    element: Record
    block: Record
    attachment: int | None

    @property
    def label(self) -> str:
        return unescape(self.element["text"]["text"])

    @property
    def action_id(self) -> str:
        return str(self.element["action_id"])

    @property
    def value(self) -> str | None:
        return self.element.get("value")


def all_blocks(message: Record) -> Iterator[tuple[Record, int | None]]:
    """Each block from top to bottom, with the id of the attachment that it is in."""
    for block in message.get("blocks", ()):
        yield block, None
    for attachment in message.get("attachments", ()):
        for block in attachment.get("blocks", ()):
            yield block, attachment["id"]


def controls(block: Record) -> list[Record]:
    """A block's interactive elements."""
    if block["type"] == "actions":
        return list(block["elements"])
    element = block.get("accessory") or block.get("element")
    return [element] if element and element["type"] != "image" else []


def buttons(message: Record) -> Iterator[Button]:
    for block, attachment in all_blocks(message):
        yield from (Button(element, block, attachment) for element in controls(block) if element["type"] == "button")


def readable(message: Record) -> str:
    """The message's text, then any further text of its blocks, files and attachments, a piece to a line."""
    text = unescape(message.get("text", ""))
    pieces = [*_words([message.get("title"), message.get("blocks"), message.get("files")])]
    for attachment in message.get("attachments", ()):
        pieces += _attachment_words(attachment)
    further = [piece for piece in map(unescape, pieces) if piece != text]
    return "\n".join(piece for piece in (text, *further) if piece)


def block_text(block: Record) -> str:
    return unescape("\n".join(_words(block)))


def _words(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for child in node:
            yield from _words(child)
    elif isinstance(node, dict):
        if node.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
            runs = node.get("elements")
            yield "".join(map(_rich_run, runs if isinstance(runs, list) else ()))
        else:
            yield from _words([node[name] for name in _SHOWN if name in node])


def _rich_run(run: Any) -> str:
    if not isinstance(run, dict):
        return ""
    try:
        return _RICH_MENTIONS[str(run.get("type"))].format_map(run)
    except KeyError:
        return str(run.get("text") or run.get("url") or run.get("fallback") or "")


def _attachment_words(attachment: Record) -> list[str]:
    values = [attachment.get(name) for name in ("pretext", "author_name", "title", "text")]
    values += [field.get(name) for field in attachment.get("fields", ()) for name in ("title", "value")]
    values += [*_words(attachment.get("blocks")), attachment.get("footer")]
    shown = [str(value) for value in values if value not in (None, "")]
    return shown or [str(attachment.get("fallback", ""))]
