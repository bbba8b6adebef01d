"""The shapes of blocks and attachments, and the ids that Slack fills in."""

from collections.abc import Callable
from typing import Any

from greenroom_core.records import Record
from greenroom_slack.blocks import elements
from greenroom_slack.blocks.elements import any_text, plain_text
from greenroom_slack.blocks.reading import controls
from greenroom_slack.blocks.schema import (
    ANY,
    BOOLEAN,
    Place,
    Problem,
    Shape,
    array,
    fields,
    string,
    tagged,
    unsupported,
)
from greenroom_slack.wire.errors import SlackError, explained

NewId = Callable[[], str]

_MOST_ATTACHMENTS = 100
_MOST_PROBLEMS = 20


def _block(needs: str = "", **shapes: Shape) -> Shape:
    return fields({"block_id": elements.IDENTIFIER} | shapes, needs)


def _element(**more: Shape) -> Shape:
    return tagged(elements.PICKERS | more, lacking=set(elements.LACKING) - more.keys())


def _input(**more: Shape) -> Shape:
    return _block(
        "label element",
        label=plain_text(2000),
        hint=plain_text(2000),
        element=_element(plain_text_input=elements.TEXT_INPUT, **more),
        optional=BOOLEAN,
        dispatch_action=BOOLEAN,
    )


_ACTIONS = {"button": elements.BUTTON, "overflow": elements.OVERFLOW}
_ANYWHERE = {
    "section": _block(
        "text|fields",
        text=any_text(3000),
        fields=array(any_text(2000), 10),
        accessory=_element(image=elements.IMAGE, **_ACTIONS),
        expand=BOOLEAN,
    ),
    "actions": _block("elements", elements=array(_element(**_ACTIONS), 25)),
    "context": _block("elements", elements=array(tagged(elements.text_types(3000) | {"image": elements.IMAGE}), 10)),
    "divider": _block(),
    "header": _block("text", text=plain_text(150)),
    "image": _block("image_url alt_text", title=plain_text(2000), **elements.IMAGE_FIELDS),
    "rich_text": _block("elements", elements=array(fields({}, "type elements", others=True), empty=True)),
}
_LACKING = {
    *("alert", "auth_provider", "call", "card", "carousel", "container", "context_actions", "data_table"),
    *("data_visualization", "file", "layout", "plan", "table", "task_card", "video"),
}
_IN_MESSAGES = _ANYWHERE | {"input": _input(), "markdown": _block("text", text=string(12_000))}
_BLOCKS = array(tagged(_IN_MESSAGES, lacking=_LACKING), 50, empty=True)
_IN_VIEWS = _ANYWHERE | {"input": _input(**elements.VIEW_INPUTS)}
VIEW_BLOCKS = array(tagged(_IN_VIEWS, lacking=_LACKING | {"markdown"}), 100, empty=True)


def _legacy_actions(value: Any, place: Place, problems: list[Problem]) -> Any:
    # They are clicked through another payload, `interactive_message`.
    return unsupported(value, place, problems) if value else value


_ATTACHMENT = fields(
    {
        "blocks": _BLOCKS,
        "fields": array(fields({"title": ANY, "value": ANY}, others=True), empty=True),
        "actions": _legacy_actions,
    },
    others=True,
)


def accept_blocks(blocks: Any, new_id: NewId) -> list[Record]:
    """Blocks as Slack stores them. Raises `SlackError`."""
    if not isinstance(blocks, list):
        raise SlackError("invalid_blocks_format", "blocks must be a list", field=("blocks",))
    problems: list[Problem] = []
    accepted: list[Record] = _BLOCKS(blocks, ("blocks",), problems)
    refuse("invalid_blocks", problems)
    refuse("invalid_blocks", identify(accepted, ("blocks",), new_id))
    return accepted


def accept_attachments(attachments: Any, new_id: NewId) -> list[Record]:
    """Attachments as Slack stores them. Raises `SlackError`."""
    if isinstance(attachments, list) and len(attachments) > _MOST_ATTACHMENTS:
        why = f"A message takes at most {_MOST_ATTACHMENTS} attachments"
        raise SlackError("too_many_attachments", why, field=("attachments",))
    problems: list[Problem] = []
    accepted: list[Record] = array(_ATTACHMENT, empty=True)(attachments, ("attachments",), problems)
    refuse("invalid_attachments", problems)
    for index, attachment in enumerate(accepted):
        attachment["id"] = index + 1
        place = ("attachments", index, "blocks")
        refuse("invalid_attachments", identify(attachment.get("blocks", []), place, new_id))
    return accepted


def refuse(code: str, problems: list[Problem]) -> None:
    if problems:
        raise explained(code, [str(problem) for problem in problems[:_MOST_PROBLEMS]], problems[0].place)


def identify(blocks: list[Record], place: Place, new_id: NewId) -> list[Problem]:
    """Fill in missing ids and report repeated ones. The blocks are the shapes' own copies, so they may be changed."""
    problems = _unique(blocks, "block_id", new_id, lambda index: (*place, index))
    for index, block in enumerate(blocks):
        at = (*place, index, "elements")
        problems += _unique(controls(block), "action_id", new_id, lambda number, at=at: (*at, number))
    return problems


def _unique(items: list[Record], name: str, new_id: NewId, place_of: Callable[..., Place]) -> list[Problem]:
    seen, problems = set(), []
    for index, item in enumerate(items):
        id = item[name] = item.get(name) or new_id()
        if id in seen:
            problems.append(Problem((*place_of(index), name), f'`{name}` "{id}" already exists'))
        seen.add(id)
    return problems
