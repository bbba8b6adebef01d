"""What a person does on a world's page. Each form becomes one step, played as the control API would play it."""

import asyncio
import re
from collections.abc import Callable, Mapping
from typing import Any

from greenroom.errors import InputError
from greenroom.pages.world.buttons import blocks_of, buttons_of, fingerprint
from greenroom.pages.world.slack import Workspace
from greenroom.pages.world.state import State
from greenroom.play.file.templates import literal
from greenroom.service.errors import Refused
from greenroom.service.run import ServedRun
from greenroom_core.trace import Entry

Form = Mapping[str, list[str]]
Step = dict[str, Any]

_WAIT_FOR_TURN = 5.0
_BY_HAND = {"optional": True, "timeout": "15s"}
"""A slip of the hand must not count as the app's stall when the world is judged."""
_STALE = "That has changed or gone since the page was drawn, so nothing was done. Look at it again."


async def play(served: ServedRun, state: State, form: Form) -> Entry:
    """Returns the step's `done` entry. Raises InputError or Refused if nothing was played."""
    do = _one(form, "do")
    if do not in _STEPS:
        raise InputError("This form is not one of a world's. Open the page again.")
    # What a person types is text, and names no variable.
    step = {do: literal({name: value for name, value in _STEPS[do](state, form).items() if value is not None})}
    try:
        async with asyncio.timeout(_WAIT_FOR_TURN) as waiting, served.turn() as player:
            waiting.reschedule(None)
            if do in ("click", "submit") and "slack" not in served.world.subscribed:
                raise Refused(409, _no_slack(served))
            return (await player.play([step]))[-1]
    except TimeoutError:
        raise Refused(409, "Other steps are being played in this world. Try again once they have ended.") from None


def _no_slack(served: ServedRun) -> str:
    how = "Start the service with --webhook slack=URL" if served.setup.default else "Open a world with `webhooks.slack`"
    return f"No app would hear of this: the world has no Slack webhook and no open socket. {how}, or connect the app."


def _one(form: Form, name: str) -> str | None:
    return form.get(name, [""])[0].strip() or None


def _typed(*names: str) -> Callable[[State, Form], Step]:
    return lambda state, form: {name: _one(form, name) for name in names}


def _user(state: State, form: Form) -> str:
    user = Workspace(state, _one(form, "user")).user
    if user is None or _one(form, "user") not in (user["id"], user["name"]):
        raise InputError("There is no such person in this Slack. Choose one under 'Acting as'.")
    return str(user["name"])


def _click(state: State, form: Form) -> Step:
    record, _, mark = (_one(form, "button") or "").rpartition(" ")
    surface = state.get(record) or {}
    button = next((one for one in buttons_of(surface) if fingerprint(surface, one.block, one.element) == mark), None)
    if button is None or not surface.get("is_open", True):
        raise Refused(409, _STALE)
    place = {"button": button.element["action_id"], "message": f"{record}#{button.block['block_id']}"}
    return {"user": _user(state, form), **place, "decision": _decision(form, button.decision), **_BY_HAND}


def _submit(state: State, form: Form) -> Step:
    modal = Workspace(state, _user(state, form)).modal
    if modal is None or fingerprint(modal[1]) != _one(form, "view"):
        raise Refused(409, _STALE)
    values: dict[str, Any] = {}
    for number, block in enumerate(blocks_of(modal[1])):
        if block["type"] == "input":
            given, type = [text for text in form.get(f"value-{number}", []) if text], block["element"]["type"]
            if not given and not block.get("optional"):
                raise InputError(f"Fill in '{block['label']['text']}' first.")
            values[block["block_id"]] = given if type.startswith(("multi_", "checkboxes")) else "".join(given[:1])
    return {"user": _user(state, form), "values": values, "decision": _decision(form, None), **_BY_HAND}


def _decision(form: Form, by_label: str | None) -> str | None:
    counts = _one(form, "counts")
    return by_label if counts is None else counts if counts in ("approve", "reject") else None


def _say(state: State, form: Form) -> Step:
    return {"user": _user(state, form), **_typed("channel", "text")(state, form), **_BY_HAND}


def _reply(state: State, form: Form) -> Step:
    return {**_typed("ticket", "body")(state, form), **_BY_HAND}


def _fault(state: State, form: Form) -> Step:
    times = _one(form, "times") or "1"
    how = {"do": _one(form, "fault"), "times": int(times) if re.fullmatch(r"[0-9]{1,9}", times) else times}
    return _typed("when", "code")(state, form) | how


def _advance(state: State, form: Form) -> Step:
    return {"by": _one(form, "by"), **_BY_HAND}


_STEPS: dict[str | None, Callable[[State, Form], Step]] = {
    "click": _click,
    "submit": _submit,
    "say": _say,
    "ticket": _typed("from", "subject", "body"),
    "reply": _reply,
    "advance": _advance,
    "fault": _fault,
}
