"""A person writes a message."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from uuid import UUID

from greenroom_core.errors import Invalid, NotYet
from greenroom_core.ids import HEX
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Acted
from greenroom_slack import messages
from greenroom_slack.blocks.reading import readable
from greenroom_slack.channels import name_of
from greenroom_slack.content import LONGEST_TEXT, link_name
from greenroom_slack.kinds import MESSAGES, USERS
from greenroom_slack.markup import store_text
from greenroom_slack.people.mentions import mentioning
from greenroom_slack.people.person import names_of, person, place_to_write
from greenroom_slack.timestamps import moment_of


def say(tx: Transaction, fields: Mapping[str, Any]) -> Acted:
    """`user` writes `text` in `channel`, perhaps under the message with the ts `thread` or the text `message`."""
    user = person(tx, fields["user"], "write")
    channel = place_to_write(tx, user, fields.get("channel"))
    text = fields.get("text") or ""
    if not text.strip() or len(text) > LONGEST_TEXT:
        raise Invalid(f"A Slack message has 1 to {LONGEST_TEXT:,} characters.", field=("text",))
    thread_ts = _thread(tx, channel, fields.get("thread"), fields.get("message"))
    author = {"user": user["id"], "client_msg_id": str(UUID(tx.token("client_msg_id", 32, HEX), version=4))}
    content = {"text": store_text(text, link_name=partial(_link_typed, tx))}
    message = messages.post(tx, channel, author, content, thread_ts=thread_ts)
    saved = messages.render(message) | {"channel": channel["id"]}
    return Acted(saved=saved, person=names_of(user), target=MESSAGES.ref(MESSAGES.id_of(message)))


def _link_typed(tx: Transaction, name: str) -> str:
    """Slack's own clients also turn a user's @name into a mention."""
    users = tx.find(USERS, "name", name[1:].casefold()) if name.startswith("@") else []
    return f"<@{users[0]['id']}>" if users else link_name(tx, name)


def _thread(tx: Transaction, channel: Record, ts: str | None, text: str | None) -> str:
    where = name_of(tx, channel["id"])
    if ts and text:
        raise Invalid("Give `thread` or `message`, not both.", field=("message",))
    if ts and messages.find_message(tx, channel["id"], ts) is None:
        raise Invalid(f"{where} has no message with the ts {ts}.", field=("thread",))
    if not text:
        return ts or ""
    tops = tx.find(MESSAGES, "history", channel["id"])
    found = mentioning([one for top in tops for one in (top, *messages.replies_to(tx, top))], text, readable)
    if not found:
        raise NotYet(f"{where} has no message that contains {text!r}.")
    return str(max(found, key=moment_of)["ts"])
