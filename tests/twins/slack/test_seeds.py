import pytest
from pydantic import ValidationError

from greenroom_core.seeding import SeedRefused
from tests.support.served import make_seed
from tests.twins.slack.helpers import BOT, SEED, card, click, client_of, section, texts

TS = "1790000000.000100"


def test_a_channel_has_even_users_who_came_later(serve):
    users = [{"id": "ULATE", "name": "@late", "is_admin": True, "created": "-1d"}]
    slack = client_of(serve({"slack": {"users": users, "channels": [{"name": "#general", "created": "-9d"}]}}))
    [channel] = slack.conversations_list()["channels"]
    assert (channel["name"], channel["is_general"]) == ("general", True)
    assert slack.conversations_members(channel=channel["id"])["members"] == [BOT, "ULATE"]
    assert slack.users_info(user="ULATE")["user"]["is_admin"]


def test_seeded_messages_make_history_threads_and_cards_but_no_effects(serve):
    messages = [
        {"channel": "#approvals", "ts": TS, **card("cancel-1")},
        {"channel": "approvals", "user": "sam", "text": "Looking", "thread_ts": TS},
        {"channel": "CAPPROVALS", "user": "maria", "text": "Yesterday", "created": "-1d"},
    ]
    world = serve({"slack": SEED | {"messages": messages}}, ["slack"])
    history = client_of(world).conversations_history(channel="CAPPROVALS")
    assert texts(history) == ["Yesterday", "Cancel cancel-1?"]
    newest, parent = history["messages"]
    assert (newest["ts"][:10], "bot_id" in newest, parent["reply_users"]) == ("1796040000", False, ["USAM"])
    assert click(world).saved["ts"] == TS
    assert world.effects() == []


def test_a_seed_is_the_same_every_time_and_only_its_messages_link():
    seed = {"slack": SEED | {"users": [*SEED["users"], {"name": "new"}]}}
    assert make_seed(seed) == make_seed(seed)
    records = [item for item in make_seed(seed)["records"] if item["record"].startswith("slack/")]
    roles = {(item["record"].split("/")[1], item["links"]["role"]) for item in records}
    assert roles == {("user", "shared"), ("channel", "shared"), ("message", "case")}


@pytest.mark.parametrize(
    ("collection", "item", "field", "says"),
    [
        ("users", {"id": "UMARIA", "name": "other"}, ("id",), "already a user"),
        ("users", {"name": "Maria"}, ("name",), "already a user named"),
        ("users", {"name": "other", "email": "maria@example.com"}, ("email",), "already a user with"),
        ("channels", {"name": "approvals"}, ("name",), "name_taken"),
        ("channels", {"name": "Big News"}, ("name",), "only lower-case"),
        ("channels", {"name": "#"}, ("name",), "needs a name"),
        ("channels", {"name": "--"}, ("name",), "needs a letter"),
        ("channels", {"name": "x" * 81}, ("name",), "at most 80"),
        ("channels", {"name": "x", "members": ["sam", "UMARA"]}, ("members", 1), "Did you mean 'UMARIA'"),
        ("messages", {"channel": "CAPPROVAL", "text": "x"}, ("channel",), "Did you mean 'CAPPROVALS'"),
        ("messages", {"channel": "outside", "text": "x"}, ("channel",), "not among the `members`"),
        ("messages", {"channel": "approvals"}, ("text",), "needs text"),
        ("messages", {"channel": "finance", "text": "x", "ts": TS}, ("ts",), "already has a message"),
        ("messages", {"channel": "approvals", "text": "x", "thread_ts": TS}, ("thread_ts",), "no earlier message"),
        ("messages", {"channel": "approvals", "blocks": [section("")]}, ("blocks", 0, "text", "text"), "more than 0"),
    ],
)
def test_a_mistake_names_its_field_and_cause(collection, item, field, says):
    with pytest.raises(SeedRefused, match=says) as raised:
        make_seed({"slack": SEED | {collection: [*SEED[collection], item]}})
    assert raised.value.field == field


@pytest.mark.parametrize(
    "seed",
    [
        {"users": [{"name": "x", "mail": "x@example.com"}]},
        {"channels": [{"name": "x", "id": "C1:2"}]},
        {"messages": [{"channel": "x", "ts": "1790000000.0001"}]},
    ],
)
def test_unknown_keys_and_malformed_ids_are_refused(seed):
    with pytest.raises(ValidationError):
        make_seed({"slack": seed})
