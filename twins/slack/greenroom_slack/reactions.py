"""Reactions and pins, which are fields of their message."""

import re

from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.kinds import MESSAGES
from greenroom_slack.wire.errors import SlackError


def reactions_of(message: Record) -> dict[str, list[str]]:
    return {reaction["name"]: reaction["users"] for reaction in message.get("reactions", ())}


def react(tx: Transaction, message: Record, name: str, user: str) -> None:
    if user in (users := _reactors(message, name)):
        raise SlackError("already_reacted", f"{user} has already reacted with {name}")
    _set_reaction(tx, message, name, [*users, user])


def unreact(tx: Transaction, message: Record, name: str, user: str) -> None:
    if user not in (users := _reactors(message, name)):
        raise SlackError("no_reaction")
    _set_reaction(tx, message, name, [other for other in users if other != user])


def pin(tx: Transaction, message: Record, user: str) -> None:
    if "pinned_to" in message:
        raise SlackError("already_pinned", "The message is already pinned")
    info = {"channel": message["channel"], "pinned_by": user, "pinned_ts": int(tx.now)}
    tx.replace(MESSAGES, message, pinned_to=[message["channel"]], pinned_info=info)


def unpin(tx: Transaction, message: Record) -> None:
    if "pinned_to" not in message:
        raise SlackError("no_pin")
    tx.put(MESSAGES, without(message, "pinned_to", "pinned_info"))


def _reactors(message: Record, name: str) -> list[str]:
    if not re.fullmatch(r"[a-z0-9_+'-]{1,100}(::skin-tone-[2-6])?", name):
        raise SlackError("invalid_name", f"{name!r} is no emoji's name. Leave out the colons", field=("name",))
    return reactions_of(message).get(name, [])


def _set_reaction(tx: Transaction, message: Record, name: str, users: list[str]) -> None:
    everyone = reactions_of(message) | {name: users}
    reactions = [{"name": emoji, "users": ids, "count": len(ids)} for emoji, ids in everyone.items() if ids]
    rest = without(message, "reactions")
    tx.put(MESSAGES, rest | {"reactions": reactions} if reactions else rest)
