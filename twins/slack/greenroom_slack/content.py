"""What a message says: its text, blocks, attachments and metadata, as sent to any method that writes one."""

from functools import partial
from typing import Any

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.blocks.layout import accept_attachments, accept_blocks
from greenroom_slack.kinds import CHANNELS, USERGROUPS
from greenroom_slack.markup import store_text
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError

CONTENT = ("text", "blocks", "attachments", "metadata")
ARGUMENTS = "text blocks attachments metadata markdown_text parse link_names"

LONGEST_TEXT = 40_000
_LONGEST_MARKDOWN = 12_000


def read_content(tx: Transaction, args: Args) -> Record:
    """The fields of `CONTENT` that were sent, as Slack stores them. An empty one asks for that field to be cleared."""
    new_id = partial(tx.token, "block", 5)
    content: Record = {}
    if "text" in args:
        content["text"] = _text(tx, args)
    if (blocks := args.structured("blocks", "invalid_blocks_format")) is not None:
        content["blocks"] = accept_blocks(blocks, new_id)
    if (attachments := args.structured("attachments", "invalid_attachments")) is not None:
        content["attachments"] = accept_attachments(attachments, new_id)
    if (metadata := args.structured("metadata", "invalid_metadata_format")) is not None:
        content["metadata"] = _metadata(metadata)
    if markdown := args.text("markdown_text"):
        if content.get("text") or content.get("blocks"):
            raise SlackError("markdown_text_conflict")
        if len(markdown) > _LONGEST_MARKDOWN:
            raise SlackError("msg_blocks_too_long")
        content["text"] = store_text(markdown)
        content["blocks"] = accept_blocks([{"type": "markdown", "text": markdown}], new_id)
    return content


def says_something(content: Record) -> bool:
    return any(content.get(name) for name in ("text", "blocks", "attachments", "files"))


def with_content(message: Record, content: Record) -> Record:
    """A message with this content laid over its own. It must still say something."""
    merged = {name: value for name, value in (message | content).items() if value or name not in CONTENT}
    if not says_something(merged):
        raise SlackError("no_text", "A message needs text, blocks or attachments", field=("text",))
    return {"text": ""} | merged


def _text(tx: Transaction, args: Args) -> str:
    if args.text("parse") == "full":
        raise Unsupported("the value full of the parameter parse of a Slack message")
    linker = partial(link_name, tx) if args.flag("link_names") else None
    return store_text(args.text("text")[:LONGEST_TEXT], link_urls=args.text("parse") != "none", link_name=linker)


def link_name(tx: Transaction, name: str) -> str:
    if name in ("@here", "@channel", "@everyone"):
        return f"<!{name[1:]}>"
    if name.startswith("@") and (groups := tx.find(USERGROUPS, "handle", name[1:])):
        return f"<!subteam^{groups[0]['id']}|{name}>"
    found = tx.find(CHANNELS, "name", name[1:]) if name.startswith("#") else []
    return f"<#{found[0]['id']}|{name[1:]}>" if found else name


def _metadata(metadata: Any) -> Record:
    if not isinstance(metadata, dict):
        raise SlackError("invalid_metadata_format", "metadata must be an object", field=("metadata",))
    if "entities" in metadata:
        raise Unsupported("the property /metadata/entities of a Slack message")
    if not metadata:
        return {}
    kind, payload = metadata.get("event_type"), metadata.get("event_payload")
    if not (isinstance(kind, str) and kind and isinstance(payload, dict)):
        why = "metadata needs an event_type and an event_payload object"
        raise SlackError("invalid_metadata_schema", why, field=("metadata",))
    return {"event_type": kind, "event_payload": payload}
