"""The values that the inputs of a message or a view hold."""

from collections.abc import Iterator

from greenroom_core.records import Record
from greenroom_slack.blocks.reading import all_blocks, controls

HOLDS = {
    "plain_text_input": ("value", "initial_value"),
    "number_input": ("value", "initial_value"),
    "email_text_input": ("value", "initial_value"),
    "url_text_input": ("value", "initial_value"),
    "datepicker": ("selected_date", "initial_date"),
    "timepicker": ("selected_time", "initial_time"),
    "datetimepicker": ("selected_date_time", "initial_date_time"),
    "radio_buttons": ("selected_option", "initial_option"),
    "static_select": ("selected_option", "initial_option"),
    "external_select": ("selected_option", "initial_option"),
    "users_select": ("selected_user", "initial_user"),
    "channels_select": ("selected_channel", "initial_channel"),
    "conversations_select": ("selected_conversation", "initial_conversation"),
    "checkboxes": ("selected_options", "initial_options"),
    "multi_static_select": ("selected_options", "initial_options"),
    "multi_external_select": ("selected_options", "initial_options"),
    "multi_users_select": ("selected_users", "initial_users"),
    "multi_channels_select": ("selected_channels", "initial_channels"),
    "multi_conversations_select": ("selected_conversations", "initial_conversations"),
}
"""For each element that holds a value: its name in `state`, and the property that it starts from."""


def stateful(surface: Record) -> Iterator[tuple[Record, Record]]:
    """Each element that holds a value, after its block."""
    for block, _ in all_blocks(surface):
        yield from ((block, element) for element in controls(block) if element["type"] in HOLDS)


def state_of(surface: Record) -> Record:
    """`state.values`: what was entered in an input that still has the same ids and type, or else its initial value."""
    entered = surface.get("state", {}).get("values", {})
    values: Record = {}
    for block, element in stateful(surface):
        name, initial = HOLDS[element["type"]]
        held = entered.get(block["block_id"], {}).get(element["action_id"])
        if held is None or held["type"] != element["type"]:
            held = {"type": element["type"], name: element.get(initial, [] if name.endswith("s") else None)}
        values.setdefault(block["block_id"], {})[element["action_id"]] = held
    return values
