"""A person fills in a modal. What Slack's own client would not let them enter is refused."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from greenroom_core.clock import from_iso
from greenroom_core.errors import Invalid, did_you_mean
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.blocks.state import HOLDS, state_of, stateful
from greenroom_slack.channels import named_channel
from greenroom_slack.markup import unescape
from greenroom_slack.users import named_user

_NUMBER = r"-?[0-9]{1,30}(\.[0-9]{1,30})?"


@dataclass(frozen=True)
class _Input:
    block: Record
    element: Record

    @property
    def label(self) -> str:
        return unescape(self.block["label"]["text"]) if "label" in self.block else str(self.element["action_id"])

    @property
    def names(self) -> tuple[str, str, str]:
        return self.block["block_id"], self.element["action_id"], self.label

    @property
    def holds(self) -> str:
        return HOLDS[self.element["type"]][0]


def fill_in(tx: Transaction, view: Record, values: Mapping[str, Any]) -> Record:
    """The view's `state.values` with these entered. Every required input must then have a value."""
    inputs, state = [_Input(*pair) for pair in stateful(view)], state_of(view)
    for name, given in values.items():
        one = _named(inputs, str(name))
        try:
            held = _entered(tx, one, given)
        except (ValueError, Invalid) as cause:
            raise Invalid(f"The input {one.label!r} cannot take that. {cause}", field=("values", name)) from cause
        state[one.names[0]][one.names[1]] = {"type": one.element["type"], one.holds: held}
    for one in inputs:
        required = one.block["type"] == "input" and not one.block.get("optional")
        if required and state[one.names[0]][one.names[1]][one.holds] in (None, "", []):
            advice = f"Add {one.names[0]!r} or its label to `values`."
            raise Invalid(f"The modal's input {one.label!r} is required. {advice}", field=("values",))
    return state


def _named(inputs: list[_Input], name: str) -> _Input:
    for rank in range(3):
        if len(found := [one for one in inputs if one.names[rank] == name]) == 1:
            return found[0]
    if found := [one for one in inputs if name in one.names]:
        ids = ", ".join(f"{one.names[0]} / {one.names[1]}" for one in found)
        why = f"The modal has {len(found)} inputs {name!r} ({ids}). Give an id that only one has."
    else:
        hint = did_you_mean(name, [known for one in inputs for known in one.names])
        why = (
            f"The modal has no input {name!r}.{hint} It has: {', '.join(repr(one.label) for one in inputs) or 'none'}."
        )
    raise Invalid(why, field=("values", name))


def _entered(tx: Transaction, one: _Input, given: Any) -> Any:
    element, read = one.element, _READERS[one.holds.removesuffix("s")]
    if not one.holds.endswith("s"):
        return None if given in (None, "") else read(tx, element, _text(given))
    if element["type"] == "checkboxes" and len(element["options"]) == 1 and _is_tick(element, given):
        return element["options"] if _text(given) == "true" else []
    items = given if isinstance(given, list) else [] if given in (None, "") else [given]
    if len(items) > element.get("max_selected_items", len(items)):
        raise ValueError(f"It takes at most {element['max_selected_items']} items.")
    return [read(tx, element, text) for text in dict.fromkeys(map(_text, items))]


def _is_tick(element: Record, given: Any) -> bool:
    return isinstance(given, bool) or (given in ("true", "false") and given != element["options"][0]["value"])


def _text(given: Any) -> str:
    if isinstance(given, dict | list):
        raise ValueError("Give a single value.")
    return str(given).lower() if isinstance(given, bool) else str(given)


def _typed(tx: Transaction, element: Record, text: str) -> str:
    if element["type"] == "number_input":
        _check_number(element, text)
    elif element["type"] == "email_text_input" and not re.fullmatch(r"[^@\s]+@[^@\s]+", text):
        raise ValueError(f"{text!r} is not an e-mail address.")
    elif element["type"] == "url_text_input" and not re.fullmatch(r"https?://\S+", text):
        raise ValueError(f"{text!r} is not a URL.")
    shortest, longest = element.get("min_length", 0), element.get("max_length", 3000)
    if not shortest <= len(text) <= longest:
        raise ValueError(f"It takes {shortest} to {longest} characters.")
    return text


def _check_number(element: Record, text: str) -> None:
    if not re.fullmatch(_NUMBER, text) or ("." in text and not element["is_decimal_allowed"]):
        raise ValueError(f"{text!r} is not a {'number' if element['is_decimal_allowed'] else 'whole number'}.")
    for name, sign, words in (("min_value", -1, "at least"), ("max_value", 1, "at most")):
        if re.fullmatch(_NUMBER, bound := element.get(name, "")) and Decimal(text).compare(Decimal(bound)) == sign:
            raise ValueError(f"It must be {words} {bound}.")


def _option(tx: Transaction, element: Record, text: str) -> Record:
    if "external" in element["type"]:  # the app is not asked for its options
        return {"text": {"type": "plain_text", "text": text, "emoji": True}, "value": text}
    groups = element.get("option_groups", [element])
    options: list[Record] = [option for group in groups for option in group["options"]]
    named = {unescape(option["text"]["text"]): option for option in options}
    named |= {option["value"]: option for option in options}
    if text not in named:
        raise ValueError(f"It has no option {text!r}.{did_you_mean(text, named)}")
    return named[text]


def _conversation(tx: Transaction, element: Record, text: str) -> str:
    return str(named_channel(tx, text)["id"])


def _date(tx: Transaction, element: Record, text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError as cause:
        raise ValueError(f"{text!r} is not a date. Write it like 2026-12-31.") from cause


def _time(tx: Transaction, element: Record, text: str) -> str:
    if not re.fullmatch(r"([01][0-9]|2[0-3]):[0-5][0-9]", text):
        raise ValueError(f"{text!r} is not a time. Write it like 09:30.")
    return text


def _moment(tx: Transaction, element: Record, text: str) -> int:
    try:
        return int(text) if re.fullmatch(r"[0-9]{10}", text) else int(from_iso(text))
    except ValueError as cause:
        raise ValueError(f"{text!r} is not a moment. Write it like 2026-12-31T09:30:00Z.") from cause


_READERS: dict[str, Callable[[Transaction, Record, str], Any]] = {
    "value": _typed,
    "selected_option": _option,
    "selected_user": lambda tx, element, text: named_user(tx, text)["id"],
    "selected_channel": _conversation,
    "selected_conversation": _conversation,
    "selected_date": _date,
    "selected_time": _time,
    "selected_date_time": _moment,
}
