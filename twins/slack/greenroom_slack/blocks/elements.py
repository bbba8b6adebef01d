"""The shapes of Block Kit's text objects and elements."""

from greenroom_slack.blocks.schema import ANY, BOOLEAN, COUNT, Shape, array, choice, fields, string, tagged, unsupported


def _plain_text(longest: int) -> Shape:
    return fields({"text": string(longest), "emoji": BOOLEAN}, "text", defaults={"emoji": True})


def plain_text(longest: int) -> Shape:
    return tagged({"plain_text": _plain_text(longest)})


def text_types(longest: int) -> dict[str, Shape]:
    marked_up = fields({"text": string(longest), "verbatim": BOOLEAN}, "text", defaults={"verbatim": False})
    return {"plain_text": _plain_text(longest), "mrkdwn": marked_up}


def any_text(longest: int) -> Shape:
    return tagged(text_types(longest))


IDENTIFIER = string(255, empty=True)
IMAGE_FIELDS = {"image_url": string(3000), "alt_text": string(2000, empty=True), "slack_file": unsupported}
IMAGE = fields(IMAGE_FIELDS, "image_url alt_text")

_STYLE = choice("primary", "danger")
_CONFIRM = fields(
    {
        "title": plain_text(100),
        "text": any_text(300),
        "confirm": plain_text(30),
        "deny": plain_text(30),
        "style": _STYLE,
    }
)


def _option(label: Shape) -> Shape:
    return fields({"text": label, "value": string(150), "description": label, "url": string(3000)}, "text value")


def _control(unchecked: str = "", needs: str = "", **checked: Shape) -> Shape:
    """An interactive element. `unchecked` names the properties that are stored as they were sent."""
    shapes = {"action_id": IDENTIFIER, "confirm": _CONFIRM} | dict.fromkeys(unchecked.split(), ANY)
    return fields(shapes | checked, needs)


def _picker(unchecked: str, needs: str = "", **checked: Shape) -> Shape:
    return _control(f"focus_on_load {unchecked}", needs, placeholder=plain_text(150), **checked)


_OPTION = _option(plain_text(75))
_TICKS = array(_option(any_text(75)), 10)
_MENU = {
    "options": array(_OPTION, 100),
    "option_groups": array(fields({"label": plain_text(75), "options": array(_OPTION, 100)}, "label options"), 100),
}
_CONVERSATIONS = "default_to_current_conversation filter"

BUTTON = _control(
    needs="text",
    text=plain_text(75),
    value=string(2000),
    url=string(3000),
    style=_STYLE,
    accessibility_label=string(75),
    agent_prompt=unsupported,
    agent_prompt_display=unsupported,
    visible_to_user_ids=unsupported,
)
OVERFLOW = _control(needs="options", options=array(_OPTION, 5))
PICKERS = {
    "checkboxes": _control("focus_on_load initial_options", "options", options=_TICKS),
    "radio_buttons": _control("focus_on_load initial_option", "options", options=_TICKS),
    "datepicker": _picker("initial_date"),
    "timepicker": _picker("initial_time timezone"),
    "datetimepicker": _picker("initial_date_time"),
    "static_select": _picker("initial_option show_search_input", "options|option_groups", **_MENU),
    "external_select": _picker("initial_option min_query_length"),
    "users_select": _picker("initial_user"),
    "channels_select": _picker("initial_channel response_url_enabled"),
    "conversations_select": _picker(f"initial_conversation response_url_enabled {_CONVERSATIONS}"),
    "multi_static_select": _picker("initial_options", "options|option_groups", **_MENU, max_selected_items=COUNT),
    "multi_external_select": _picker("initial_options min_query_length", max_selected_items=COUNT),
    "multi_users_select": _picker("initial_users", max_selected_items=COUNT),
    "multi_channels_select": _picker("initial_channels", max_selected_items=COUNT),
    "multi_conversations_select": _picker(f"initial_conversations {_CONVERSATIONS}", max_selected_items=COUNT),
}


def _typed(needs: str = "", **checked: Shape) -> Shape:
    return _picker("dispatch_action_config", needs, initial_value=string(3000, empty=True), **checked)


TEXT_INPUT = _typed(multiline=BOOLEAN, min_length=COUNT, max_length=COUNT)
VIEW_INPUTS = {
    "number_input": _typed("is_decimal_allowed", is_decimal_allowed=BOOLEAN, min_value=string(), max_value=string()),
    "email_text_input": _typed(),
    "url_text_input": _typed(),
}
LACKING = ("workflow_button", "rich_text_input", "email_text_input", "url_text_input", "number_input", "file_input")
