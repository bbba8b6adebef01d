import copy
import itertools

import pytest
from slack_sdk.models import blocks as sdk

from greenroom_core.errors import Invalid, Unsupported
from greenroom_slack.blocks.layout import accept_attachments, accept_blocks
from greenroom_slack.blocks.reading import buttons, readable
from tests.twins.slack.helpers import actions, button, failure, plain, section

OPTION = {"text": plain("One"), "value": "1"}
RUNS = [{"type": "text", "text": "Hi "}, {"type": "user", "user_id": "U1"}, {"type": "link", "url": "https://x.test"}]
RICH = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": RUNS}]}
BLOCKS = [
    {"type": "header", "text": plain("Head")},
    section("Summary", fields=[plain("Field")], accessory=button("Open")),
    {"type": "context", "elements": [plain("Small"), {"type": "image", "image_url": "u", "alt_text": "unseen"}]},
    RICH,
    actions({"type": "static_select", "placeholder": plain("Pick"), "options": [OPTION]}),
]
ATTACHMENTS = [
    {"fallback": "unseen", "title": "Title", "fields": [{"title": "Sum", "value": 12}], "blocks": [section("Inner")]}
]


def new_ids():
    return map(str, itertools.count()).__next__


def test_ids_and_defaults_are_filled_in(post):
    blocks = post(blocks=[section("A", block_id="mine"), actions(button("Yes"), button("No"))])["message"]["blocks"]
    assert blocks[0] == {"type": "section", "block_id": "mine", "text": section("A")["text"] | {"verbatim": False}}
    yes, no = blocks[1]["elements"]
    assert len({blocks[1]["block_id"], yes["action_id"], no["action_id"]}) == 3
    assert yes["text"] == plain("Yes") | {"emoji": True}
    assert post(blocks=blocks)["message"]["blocks"] == blocks


def test_the_sdks_own_builders_pass(post):
    options = [sdk.Option(label="One", value="1")]
    confirm = sdk.ConfirmObject(title="Sure?", text="*Really*")
    elements = [
        sdk.ButtonElement(text="Go", action_id="go", value="v", style="primary", confirm=confirm),
        sdk.LinkButtonElement(text="See", url="https://x.test"),
        sdk.StaticSelectElement(action_id="s", placeholder="Pick", options=options, initial_option=options[0]),
        sdk.CheckboxesElement(action_id="c", options=options),
        sdk.OverflowMenuElement(action_id="o", options=options * 2),
        sdk.DatePickerElement(action_id="d", initial_date="2026-01-01"),
        sdk.UserSelectElement(action_id="u", placeholder="Who"),
    ]
    blocks = [
        sdk.HeaderBlock(text="Head"),
        sdk.SectionBlock(text="Body", fields=["a", "b"], accessory=sdk.ImageElement(image_url="u", alt_text="a")),
        sdk.DividerBlock(),
        sdk.ImageBlock(image_url="u", alt_text="a", title="T"),
        sdk.InputBlock(label="Why", element=sdk.PlainTextInputElement(action_id="why", multiline=True)),
        sdk.MarkdownBlock(text="**Hi**"),
        sdk.ActionsBlock(elements=elements),
    ]
    assert [block["type"] for block in post(blocks=blocks)["message"]["blocks"]] == [block.type for block in blocks]


@pytest.mark.parametrize(
    ("limit", "build", "place"),
    [
        (50, lambda n: [{"type": "divider"}] * n, ""),
        (255, lambda n: [section("x", block_id="x" * n)], "/0/block_id"),
        (3000, lambda n: [section("x" * n)], "/0/text/text"),
        (10, lambda n: [section("x", fields=[plain("x")] * n)], "/0/fields"),
        (2000, lambda n: [section("x", fields=[plain("x" * n)])], "/0/fields/0/text"),
        (150, lambda n: [{"type": "header", "text": plain("x" * n)}], "/0/text/text"),
        (10, lambda n: [{"type": "context", "elements": [plain("x")] * n}], "/0/elements"),
        (25, lambda n: [actions(*[button()] * n)], "/0/elements"),
        (75, lambda n: [actions(button("x" * n))], "/0/elements/0/text/text"),
        (2000, lambda n: [actions(button(value="x" * n))], "/0/elements/0/value"),
        (255, lambda n: [section("x", accessory=button(action_id="x" * n))], "/0/accessory/action_id"),
        (30, lambda n: [actions(button(confirm={"deny": plain("x" * n)}))], "/0/elements/0/confirm/deny/text"),
        (100, lambda n: [actions({"type": "static_select", "options": [OPTION] * n})], "/0/elements/0/options"),
        (5, lambda n: [actions({"type": "overflow", "options": [OPTION] * n})], "/0/elements/0/options"),
    ],
)
def test_each_limit_is_exact(limit, build, place):
    assert accept_blocks(build(limit), new_ids())
    with pytest.raises(Invalid) as raised:
        accept_blocks(build(limit + 1), new_ids())
    wordings = [f"must be less than {limit + 1} characters", f"no more than {limit} items allowed"]
    assert raised.value.extra["errors"] in [[f"{wording} [json-pointer:/blocks{place}]"] for wording in wordings]


@pytest.mark.parametrize(
    ("blocks", "complaint"),
    [
        ([section("")], "must be more than 0 characters [json-pointer:/blocks/0/text/text]"),
        ([{"type": "section"}], "missing required field: text [json-pointer:/blocks/0]"),
        ([{"type": "section", "text": "bare"}], "must provide an object [json-pointer:/blocks/0/text]"),
        ([{"type": "paragraph"}], "failed to match all allowed schemas [json-pointer:/blocks/0]"),
        ([section("x") | {"type": "header"}], "unsupported type: mrkdwn [json-pointer:/blocks/0/text/type]"),
        ([section("x", colour="red")], "invalid additional property: colour [json-pointer:/blocks/0]"),
        ([actions()], "must provide at least 1 items [json-pointer:/blocks/0/elements]"),
        ([actions(button(value=7))], "must provide a string [json-pointer:/blocks/0/elements/0/value]"),
        ([actions(button(style="red"))], "must be a valid enum value [json-pointer:/blocks/0/elements/0/style]"),
        ([section("x", block_id="b")] * 2, '`block_id` "b" already exists [json-pointer:/blocks/1/block_id]'),
        (
            [actions(*[button(action_id="a")] * 2)],
            '`action_id` "a" already exists [json-pointer:/blocks/0/elements/1/action_id]',
        ),
    ],
)
def test_a_breach_rejects_the_whole_message(world, post, blocks, complaint):
    response = failure(post, blocks=blocks)
    assert response["error"] == "invalid_blocks"
    assert complaint in response["errors"]
    assert f"[ERROR] {complaint}" in response["response_metadata"]["messages"]
    assert failure(post, attachments=[{"fallback": "x", "blocks": blocks}])["error"] == "invalid_attachments"
    assert world.effects() == []


def test_an_effects_text_is_what_a_person_reads(world, post):
    post(text="Summary", blocks=BLOCKS, attachments=ATTACHMENTS)
    assert world.effects()[0]["text"].split("\n") == [
        *("Summary", "Head", "Field", "Open", "Small", "Hi <@U1>https://x.test", "Pick"),
        *("Title", "Sum", "12", "Inner"),
    ]


def damaged(value):
    """Copies of a JSON value, each with one part of the wrong kind."""
    yield from (None, 7, "x", [], [7], {}, {"type": []})
    if isinstance(value, dict):
        yield from (value | {name: bad} for name, child in value.items() for bad in damaged(child))
    elif isinstance(value, list):
        yield from ([*value[:n], bad, *value[n + 1 :]] for n, child in enumerate(value) for bad in damaged(child))


@pytest.mark.parametrize(
    ("name", "accept", "sound"), [("blocks", accept_blocks, BLOCKS), ("attachments", accept_attachments, ATTACHMENTS)]
)
def test_damaged_input_is_refused_or_else_readable_and_never_changed(name, accept, sound):
    refused = 0
    for value in damaged(sound):
        before = copy.deepcopy(value)
        try:
            message = {"text": "", name: accept(value, new_ids())}
            assert isinstance(readable(message), str)
            assert all(one.label and one.action_id for one in buttons(message))
        except (Invalid, Unsupported):
            refused += 1
        assert value == before
    assert refused > 20
