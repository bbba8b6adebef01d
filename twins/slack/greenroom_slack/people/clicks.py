"""A person clicks a button."""

from collections.abc import Iterable, Mapping
from typing import Any

from greenroom_core.errors import Invalid, NotYet
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Acted
from greenroom_slack import interactions, views
from greenroom_slack.blocks.reading import Button, all_blocks, block_text, buttons, readable
from greenroom_slack.channels import can_see, name_of
from greenroom_slack.kinds import CHANNELS, MESSAGES, VIEWS
from greenroom_slack.people.mentions import mentioning
from greenroom_slack.people.person import names_of, person
from greenroom_slack.timestamps import moment_of

_MOST_LISTED = 10


def click(tx: Transaction, fields: Mapping[str, Any]) -> Acted:
    """`user` clicks `button` in the first place that they can see, that contains `message` and that is `target`.

    `message` may also be a record's name, with `#` and a block's id after it if `button` is an action id in that block.
    """
    user, name = person(tx, fields["user"], "click"), fields["button"]
    text, target = fields.get("message"), fields.get("target")
    block = None
    if text and text.startswith((MESSAGES.ref(""), VIEWS.ref(""))):
        (target, _, block), text = text.partition("#"), None
    visible = _visible(tx, user, target)
    found = [surface for surface in visible if _named(surface, name, block)]
    if text:
        found = mentioning(found, text, _searched)
    if not found:
        where = target or "a message"
        sought = f"a button {name!r} in {where}" + (f" that contains {text!r}" if text else "")
        raise NotYet(f"{user['name']} does not see {sought}. {_existing(tx, visible)}")
    surface, button = found[0], _only_button(found[0], name, text, block)
    if channel := tx.get(CHANNELS, surface.get("channel", "")):
        request = ref = MESSAGES.ref(MESSAGES.id_of(surface))
        payload = interactions.message_click(tx, user, channel, surface, button)
    else:
        request, ref = views.request_of(surface), VIEWS.ref(surface["id"])
        payload = interactions.view_click(tx, user, surface, button)
    delivery = tx.send_webhook("block_actions", payload, about=dict.fromkeys([request, ref]), prompt=True)
    saved = {"channel": surface.get("channel"), "ts": surface.get("ts"), "text": readable(surface)}
    saved |= {"action_id": button.action_id, "value": button.value}
    return Acted(saved=saved, person=names_of(user), target=request, delivery=delivery)


def _visible(tx: Transaction, user: Record, target: str | None) -> list[Record]:
    """Where this user could click: their top modal, messages from the newest, and their Home tab."""
    messages = [
        message
        for message in sorted(tx.find(MESSAGES, "clickable", True), key=moment_of, reverse=True)
        if target in (None, MESSAGES.ref(MESSAGES.id_of(message)))
        and message.get("ephemeral_for", user["id"]) == user["id"]
        and (channel := tx.get(CHANNELS, message["channel"])) is not None
        and not channel["is_archived"]
        and can_see(channel, user["id"])
    ]

    def offered(view: Record | None) -> list[Record]:
        return [view] if view and views.is_target(view, target) and any(buttons(view)) else []

    top = next(reversed(views.stack_of(tx, user["id"])), None)
    return [*offered(top), *messages, *offered(views.home_of(tx, user["id"]))]


def _named(message: Record, name: str, block: str | None) -> list[Button]:
    if block:  # within one block an action id is unique, and another button's label may be the same word
        return [button for button in buttons(message) if (button.block["block_id"], button.action_id) == (block, name)]
    return [button for button in buttons(message) if name in (button.label, button.action_id)]


def _searched(message: Record) -> str:
    return "\n".join([readable(message), *(button.value or "" for button in buttons(message))])


def _only_button(message: Record, name: str, text: str | None, block: str | None) -> Button:
    """Where one message lists several cases, `text` must single one out: a guess could decide the wrong case."""
    found = every = _named(message, name, block)
    if len(found) > 1 and text:
        by_value = mentioning(every, text, lambda button: button.value or "")
        found = by_value or mentioning(every, text, lambda button: _text_above(message, button, every)) or every
    if len(found) > 1:
        options = ", ".join(f"{button.action_id} = {button.value!r}" for button in found[:_MOST_LISTED])
        raise Invalid(
            f"The message has {len(found)} buttons {name!r} ({options}). Give the action id as `button`, or as"
            " `message` the value of one, or text that stands beside it alone.",
            field=("button",),
        )
    return found[0]


def _text_above(message: Record, button: Button, rivals: list[Button]) -> str:
    """The text of a button's block, and of the blocks between it and the rival above."""
    texts, taken = [], {rival.block["block_id"] for rival in rivals}
    for block, _ in all_blocks(message):
        texts.append(block_text(block))
        if block is button.block:
            break
        if block["block_id"] in taken:
            texts.clear()
    return "\n".join(texts)


def _existing(tx: Transaction, messages: Iterable[Record]) -> str:
    lines: list[str] = []
    for message in messages:
        if len(lines) == _MOST_LISTED:
            return f"The buttons there are: {'; '.join(lines)}; and older ones."
        listed = ", ".join(f"{button.label!r} ({button.action_id})" for button in buttons(message))
        opening = readable(message).partition("\n")[0][:60]
        where = name_of(tx, message["channel"]) if "channel" in message else f"their {message['type']} view"
        lines.append(f"{listed} on {opening!r} in {where}")
    return f"The buttons there are: {'; '.join(lines)}." if lines else "They see no button there at all."
