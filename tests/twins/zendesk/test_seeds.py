import pytest

from greenroom_core.seeding import SeedRefused
from tests.support.served import make_seed
from tests.twins.zendesk.desk import ANA, CASE, FIELDS, MARIA, PEOPLE


def test_seeded_tickets_keep_their_ids_and_have_a_history(open_desk):
    old = {"id": 1001, "description": "Old", "requester": "ana@example.com", "status": "solved", "created": "-5d"}
    desk = open_desk(tickets=[old, {"description": "Recent", "status": "solved", "created": "-1d"}])
    assert [(t.id, t.status) for t in desk.zenpy.tickets()] == [(1001, "closed"), (1002, "solved")]
    assert [comment.author_id for comment in desk.zenpy.tickets.comments(1001)] == [ANA]
    assert (desk.world.effects(), desk.mails()) == ([], [])
    assert desk.open() == 1003


@pytest.mark.parametrize(
    ("collection", "item", "field", "says"),
    [
        ("tickets", {"description": "x", "requester_id": 1011}, ("requester_id",), "Did you mean '101'"),
        ("tickets", {"subject": "x"}, ("comment",), "cannot be blank"),
        ("tickets", {"description": "x", "status": "done"}, ("status",), "new, open"),
        ("tickets", {"description": "x", "custom_fields": [{"id": 9}]}, ("custom_fields", 0, "id"), "9 is invalid"),
        ("tickets", {"id": 1, "description": "x"}, ("id",), "already a ticket"),
        ("users", {"id": ANA, "name": "Twin"}, ("id",), "already a user"),
        ("groups", {"name": " "}, ("name",), "cannot be blank"),
        ("ticket_fields", {"title": "x", "type": "tagger"}, ("custom_field_options",), "at least one"),
        ("ticket_fields", {"title": "x", "type": "checkbox", "tag": "A b"}, ("tag",), "lower case"),
        ("ticket_fields", {"title": "x", "tag": "a"}, ("tag",), "only a checkbox"),
    ],
)
def test_a_mistake_in_a_seed_names_its_field(collection, item, field, says):
    seed = PEOPLE | {"tickets": [{"description": "First"}]}
    with pytest.raises(SeedRefused, match=says) as refusal:
        make_seed({"zendesk": seed | {collection: [*seed.get(collection, ()), item]}})
    assert refusal.value.field == field


def test_records_offer_their_case_and_customer_to_correlation():
    ticket = {"description": "cancel-9", "requester": ANA, "external_id": "k-1", "tags": ["k-2"]}
    tickets = [ticket | {"custom_fields": [{"id": CASE, "value": "k-3"}]}, {"description": "x", "requester": MARIA}]
    seed = make_seed({"zendesk": PEOPLE | {"ticket_fields": FIELDS, "tickets": tickets}})
    links = {item["record"]: item["links"] for item in seed["records"]}
    ana = [f"zendesk/user/{ANA}", "mailto:ana@example.com"]
    assert links["zendesk/ticket/1"] == {"role": "case", "parties": ana, "carries": ["k-1", "k-2", "k-3"]}
    assert links["zendesk/ticket/2"] == {"role": "case"}
    assert links[ana[0]] == {"role": "party", "parties": ana[1:], "carries": ["CUS-Ana"]}
    assert links[f"zendesk/user/{MARIA}"] == {"role": "shared"}
    comment = next(found for ref, found in links.items() if ref.startswith("zendesk/comment/"))
    assert comment == {"role": "case", "records": ["zendesk/ticket/1"], "parties": ana}
