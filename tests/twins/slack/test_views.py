import pytest

from greenroom_core.errors import Invalid, NotYet
from greenroom_slack.triggers import LIFETIME
from tests.twins.slack.helpers import (
    act,
    actions,
    answering,
    button,
    card,
    click,
    command,
    error,
    failure,
    field,
    modal,
    payload_of,
    plain,
    section,
)

OPTIONS = [{"text": plain("Store credit"), "value": "credit"}, {"text": plain("Card"), "value": "card"}]


@pytest.fixture
def show(world, slack):
    return lambda view: slack.views_open(trigger_id=command(world)["trigger_id"], view=view)["view"]


def submit(world, **fields):
    act(world, "submit", **fields)
    world.drain()
    return payload_of(world.inbox.take())


def stored(world, view):
    return world.record(f"slack/view/{view['id']}")


def test_a_trigger_opens_one_modal_within_its_life(world, slack):
    trigger = command(world)["trigger_id"]
    assert error(slack.views_open, trigger_id=trigger, view={"type": "modal"}) == "invalid_arguments"
    world.advance(LIFETIME)
    view = slack.views_open(trigger_id=trigger, view=modal(section("Hi")))["view"]
    assert (view["root_view_id"], view["state"], view["close"]) == (view["id"], {"values": {}}, None)
    assert error(slack.views_open, trigger_id=trigger, view=modal()) == "exchanged_trigger_id"
    assert error(slack.views_open, trigger_id="1.2.ab", view=modal()) == "invalid_trigger_id"
    late = command(world)["trigger_id"]
    world.advance(LIFETIME + 1)
    assert error(slack.views_open, trigger_id=late, view=modal()) == "expired_trigger_id"


def test_a_view_is_held_to_its_limits(show):
    for view, complaint in [
        (modal(title="x" * 25), "must be less than 25 characters [json-pointer:/view/title/text]"),
        (modal(private_metadata="x" * 3001), "[json-pointer:/view/private_metadata]"),
        (modal(*[{"type": "divider"}] * 101), "no more than 100 items allowed"),
        (modal(field("a"), submit=None), "must define `submit`"),
        (modal(field("a"), field("a")), "already exists"),
        (modal(field("a", "number_input")), "missing required field: is_decimal_allowed"),
        ({"type": "home", "blocks": []}, "failed to match all allowed schemas"),
    ]:
        assert complaint in failure(show, view)["response_metadata"]["messages"][0]
    assert error(show, modal(*[section("x" * 3000)] * 100)) == "view_too_large"


def test_a_submission_is_about_the_message_that_opened_its_modal(world, slack, post):
    post(**card("cancel-1"))
    clicked = click(world)
    trigger = payload_of(world.inbox.take())["trigger_id"]
    view = slack.views_open(trigger_id=trigger, view=modal(field("why"), private_metadata="cancel-1"))["view"]
    acted = act(world, "submit", values={"Why": "Moving"})
    world.drain()
    payload = payload_of(world.inbox.take())
    assert (acted.target, acted.person) == (clicked.target, ("UMARIA", "maria"))
    assert acted.delivery == world.entries("delivery")[-1].data["id"]
    assert payload["view"]["state"]["values"] == {"why": {"why_input": {"type": "plain_text_input", "value": "Moving"}}}
    links = {"role": "case", "records": [clicked.target], "carries": ["cancel-1"]}
    assert world.entries("change")[-1].data["links"] == links
    assert error(slack.views_update, view_id=view["id"], view=modal()) == "not_found"


def test_each_kind_of_input_takes_what_a_person_would_enter(world, show):
    cases = {
        "number_input": ({"is_decimal_allowed": True}, 12.5, "value", "12.5"),
        "email_text_input": ({}, "a@example.com", "value", "a@example.com"),
        "datepicker": ({}, "2026-12-31", "selected_date", "2026-12-31"),
        "timepicker": ({}, "09:30", "selected_time", "09:30"),
        "datetimepicker": ({}, "2026-01-01T00:00:00Z", "selected_date_time", 1767225600),
        "users_select": ({}, "@sam", "selected_user", "USAM"),
        "multi_users_select": ({}, ["sam", "UMARIA"], "selected_users", ["USAM", "UMARIA"]),
        "channels_select": ({}, "#approvals", "selected_channel", "CAPPROVALS"),
    }
    choices = [field("form", "static_select", options=OPTIONS), field("all", "checkboxes", options=OPTIONS)]
    choices += [field("sure", "checkboxes", options=OPTIONS[:1]), field("note", optional=True)]
    show(modal(*(field(type, type, **case[0]) for type, case in cases.items()), *choices))
    given = {type: case[1] for type, case in cases.items()} | {"form_input": "Card", "all": ["credit"], "sure": True}
    state = submit(world, values=given)["view"]["state"]["values"]
    for type, (_, _, name, held) in cases.items():
        assert state[type][f"{type}_input"] == {"type": type, name: held}
    assert state["form"]["form_input"]["selected_option"]["value"] == "card"
    for name in ("all", "sure"):
        assert [option["value"] for option in state[name][f"{name}_input"]["selected_options"]] == ["credit"]
    assert state["note"]["note_input"]["value"] is None


def test_what_slacks_client_would_not_take_is_refused(world, show):
    amount = field("amount", "number_input", is_decimal_allowed=False, max_value="100")
    others = [field("form", "radio_buttons", True, options=OPTIONS), field("day", "datepicker", True)]
    show(modal(amount, *others, field("note", optional=True, max_length=3)))
    for values, why in [
        ({}, "'Amount' is required"),
        ({"amuont": 1}, "Did you mean 'Amount'"),
        ({"amount": "1.5"}, "not a whole number"),
        ({"amount": 101}, "at most 100"),
        ({"amount": [1]}, "single value"),
        ({"form": "cart"}, "Did you mean 'card'"),
        ({"day": "soon"}, "not a date"),
        ({"note": "long"}, "0 to 3 characters"),
    ]:
        with pytest.raises(Invalid, match=why):
            act(world, "submit", values=values)


def test_a_submission_waits_for_its_modal(world, slack, show):
    with pytest.raises(NotYet, match="no modal open"):
        act(world, "submit")
    view = show(modal(section("Loading"), submit=None))
    with pytest.raises(NotYet, match="no submit button"):
        act(world, "submit")
    slack.views_update(view_id=view["id"], view=modal(section("Ready")))
    for fields in ({"view": "other"}, {"target": "slack/view/V1"}, {"user": "sam"}):
        with pytest.raises(NotYet):
            act(world, "submit", **fields)
    assert act(world, "submit", view="Refund", target=f"slack/view/{view['id']}").target == f"slack/view/{view['id']}"


def test_each_response_action(world, show):
    first = show(modal(field("why")))
    answering(world, {"response_action": "errors", "errors": {"why": "Say more"}})
    submit(world, values={"why": "No"})
    assert stored(world, first)["errors"] == {"why": "Say more"}
    answering(world, {"response_action": "update", "view": modal(field("why"), title="Again")})
    submit(world)
    answering(world, {"response_action": "push", "view": modal(title="Sure")})
    again = submit(world, view="again")["view"]
    assert (again["id"], again["state"]["values"]["why"]["why_input"]["value"]) == (first["id"], "No")
    top = submit(world, view="sure")["view"]
    assert (top["previous_view_id"], top["root_view_id"]) == (first["id"], first["id"])
    assert (stored(world, top)["is_open"], stored(world, first)["is_open"]) == (False, True)
    answering(world, {"response_action": "push", "view": modal(title="Sure")})
    answering(world, {"response_action": "clear"})
    submit(world)
    submit(world)
    with pytest.raises(NotYet, match="no modal open"):
        act(world, "submit")


def test_a_bad_answer_leaves_the_modal_open(world, show):
    view = show(modal())
    for body, status in [("", 500), ("ok", 200), ({"response_action": "update"}, 200), ({"response_action": 1}, 200)]:
        answering(world, body, status)
        submit(world)
        assert (stored(world, view)["is_open"], stored(world, view)["hash"]) == (True, view["hash"])


def test_buttons_in_a_modal_push_up_to_three_views(world, slack, show):
    deeper = modal(actions(button("More")))

    def trigger():
        click(world, button="More")
        payload = payload_of(world.inbox.take())
        assert payload["container"] == {"type": "view", "view_id": ids[-1]}
        assert "response_url" not in payload
        return payload["trigger_id"]

    ids = [show(deeper)["id"]]
    assert error(slack.views_push, trigger_id=command(world)["trigger_id"], view=deeper) == "not_found"
    for _ in range(2):
        pushed = slack.views_push(trigger_id=trigger(), view=deeper)["view"]
        assert pushed["previous_view_id"] == ids[-1]
        ids.append(pushed["id"])
    assert error(slack.views_push, trigger_id=trigger(), view=deeper) == "push_limit_reached"


def test_an_update_checks_its_hash_and_finds_an_external_id(world, slack, show):
    view = show(modal(external_id="one"))
    updated = slack.views_update(external_id="one", hash=view["hash"], view=modal(title="New"))["view"]
    assert (updated["id"], updated["title"]["text"]) == (view["id"], "New")
    assert error(slack.views_update, view_id=view["id"], hash=view["hash"], view=modal()) == "hash_conflict"
    home = {"type": "home", "blocks": [], "external_id": "one"}
    assert error(slack.views_publish, user_id="USAM", view=home) == "duplicate_external_id"


def test_a_home_tab_is_replaced_and_only_its_user_clicks_in_it(world, slack):
    first = slack.views_publish(user_id="UMARIA", view={"type": "home", "blocks": []})["view"]
    home = {"type": "home", "blocks": card("cancel-1")["blocks"]}
    assert slack.views_publish(user_id="UMARIA", view=home)["view"]["id"] == first["id"]
    assert error(slack.views_publish, user_id="UNOBODY", view=home) == "invalid_arguments"
    with pytest.raises(NotYet):
        click(world, user="sam")
    with pytest.raises(NotYet, match="in their home view"):
        click(world, button="Pay")
    assert click(world, message="cancel-1").target == f"slack/view/{first['id']}"
    assert payload_of(world.inbox.take())["view"]["type"] == "home"
