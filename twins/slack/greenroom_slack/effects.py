"""The facts in a Slack transaction."""

from collections.abc import Iterator, Sequence

from greenroom_core.effects import Effect
from greenroom_core.records import Change, View
from greenroom_slack.blocks.reading import readable
from greenroom_slack.channels import name_of
from greenroom_slack.kinds import MESSAGES, parent_ts
from greenroom_slack.messages import is_tombstone, same_content


def effects(changes: Sequence[Change], view: View) -> Iterator[Effect]:
    """A reaction, a deletion or a new reply count changes a message's record, but does not update what it says."""
    for change in changes:
        message = change.after
        if change.kind is not MESSAGES or message is None or is_tombstone(message) or "typed_command" in message:
            continue
        if change.before is None or not same_content(change.before, message):
            fields = {"channel": name_of(view, message["channel"]), "thread": parent_ts(message)}
            name = "message.posted" if change.before is None else "message.updated"
            yield Effect(name, change, fields | {"text": readable(message)})
