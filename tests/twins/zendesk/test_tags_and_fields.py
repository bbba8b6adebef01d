import pytest
from zenpy.lib.api_objects import CustomField, Ticket

from tests.twins.zendesk.desk import AMOUNT, CASE, FIELDS, PAYOUT, URGENT


def values(ticket):
    return {field["id"]: field["value"] for field in ticket["custom_fields"]}


def test_the_tag_routes_replace_add_and_remove(desk):
    tickets, id = desk.zenpy.tickets, desk.open()
    assert list(tickets.set_tags(id, ["b", "A"])) == ["a", "b"]
    assert list(tickets.add_tags(id, ["c", "a"])) == ["a", "b", "c"]
    assert list(tickets.delete_tags(id, ["b"])) == ["a", "c"]
    assert desk.call("DELETE", f"/tickets/{id}/tags?tags=a").json() == {"tags": ["c"]}
    assert desk.call("POST", f"/tickets/{id}/tags", {"tags": ["z"]}).status_code == 201
    assert list(tickets.tags(id)) == ["z"]
    assert [effect["kind"] for effect in desk.world.effects("record.changed")] == ["ticket"] * 5


def test_the_tag_routes_refuse_as_an_update_does(desk):
    id = desk.open()
    stale = {"tags": ["a"], "safe_update": "true", "updated_stamp": "2020-01-01T00:00:00Z"}
    assert desk.call("PUT", f"/tickets/{id}/tags", stale).status_code == 409
    assert desk.call("POST", f"/tickets/{id}/tags", {}).status_code == 400
    desk.update(id, status="closed")
    assert desk.call("PUT", f"/tickets/{id}/tags", {"tags": ["a"]}).status_code == 422


def test_tags_in_an_update_replace_the_set_and_are_counted(desk):
    desk.create(tags=["old", "z"])
    desk.create(tags=["z"])
    assert desk.update(1, tags=["z", "new"]).json()["ticket"]["tags"] == ["new", "z"]
    assert desk.get("/tags")["tags"] == [{"name": "z", "count": 2}, {"name": "new", "count": 1}]
    assert [tag.name for tag in desk.zenpy.tags(cursor_pagination=1)] == ["z", "new"]


def test_an_update_touches_only_the_fields_that_it_names(open_desk):
    desk = open_desk(ticket_fields=FIELDS)
    desk.zenpy.tickets.create(Ticket(description="Hi", custom_fields=[CustomField(id=CASE, value="c-1")]))
    ticket = desk.update(1, custom_fields=[{"id": AMOUNT, "value": 12}, {"id": 9, "value": "x"}]).json()["ticket"]
    assert values(ticket) == {CASE: "c-1", PAYOUT: None, URGENT: False, AMOUNT: "12"}
    assert ticket["fields"] == ticket["custom_fields"]


def test_fields_and_their_tags_follow_each_other(open_desk):
    desk = open_desk(ticket_fields=FIELDS)
    desk.create(tags=["vip"], custom_fields=[{"id": PAYOUT, "value": "refund"}, {"id": URGENT, "value": True}])
    assert desk.ticket(1)["tags"] == ["refund", "rush", "vip"]
    desk.update(1, custom_fields=[{"id": PAYOUT, "value": "credit"}, {"id": URGENT, "value": False}])
    assert desk.ticket(1)["tags"] == ["credit", "vip"]
    assert list(desk.zenpy.tickets.add_tags(1, ["refund", "rush"])) == ["refund", "rush", "vip"]
    assert (values(desk.ticket(1))[PAYOUT], values(desk.ticket(1))[URGENT]) == ("refund", True)
    desk.update(1, tags=[])
    assert (values(desk.ticket(1))[PAYOUT], values(desk.ticket(1))[URGENT]) == (None, False)


@pytest.mark.parametrize(
    ("type", "good", "kept", "bad"),
    [
        ("text", 5, "5", {"a": 1}),
        ("integer", "-3", "-3", "1.5"),
        ("decimal", 1.5, "1.5", "many"),
        ("date", "2026-12-25", "2026-12-25", "2026-13-01"),
        ("checkbox", "true", True, "perhaps"),
        ("tagger", "credit", "credit", "cash"),
        ("multiselect", ["credit", "refund"], ["refund", "credit"], ["credit", {}]),
    ],
)
def test_a_value_must_fit_its_field(open_desk, type, good, kept, bad):
    options = FIELDS[1]["custom_field_options"] if type in ("tagger", "multiselect") else []
    desk = open_desk(ticket_fields=[{"id": 7, "title": "It", "type": type, "custom_field_options": options}])
    assert values(desk.create(custom_fields=[{"id": 7, "value": good}]).json()["ticket"]) == {7: kept}
    refusal = desk.update(1, custom_fields=[{"id": 7, "value": bad}])
    assert (refusal.status_code, refusal.json()["details"]["base"][0]["description"]) == (422, "It: is invalid")


def test_fields_are_listed_after_the_systems_own(open_desk):
    desk = open_desk(ticket_fields=FIELDS)
    titles = [field.title for field in desk.zenpy.ticket_fields()]
    assert (titles[0], titles[-4:]) == ("Subject", ["Case", "Payout", "Urgent", "Amount"])
    options = desk.zenpy.ticket_fields(id=PAYOUT).custom_field_options
    assert [option.value for option in options] == ["refund", "credit"]


def test_a_fields_title_in_the_portal_follows_its_title_unless_it_has_its_own(desk):
    def renamed(**more):
        sent = {"ticket_field": {"title": "Age", "type": "text", **more}}
        url = desk.call("POST", "/ticket_fields", sent).json()["ticket_field"]["url"]
        return desk.call("PUT", url, {"ticket_field": {"title": "Years"}}).json()["ticket_field"]["title_in_portal"]

    assert (renamed(), renamed(title_in_portal="Your age")) == ("Years", "Your age")
