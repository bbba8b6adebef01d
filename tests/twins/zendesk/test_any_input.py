"""Whatever an app sends, the twin answers or says that it does not know. It never raises anything else."""

import functools
import re
from urllib.parse import urlencode

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.twins import installed_twins
from greenroom_core.errors import Unsupported
from greenroom_core.wire import Request, Site
from greenroom_core.world import World
from greenroom_zendesk.values import Params
from greenroom_zendesk.wire.routes import SERVED
from tests.support.served import make_seed
from tests.twins.zendesk.desk import ANA, FIELDS, MARIA, PAYOUT, PEOPLE

HEADERS = {"authorization": "Bearer any", "content-type": "application/json", "idempotency-key": "k"}
WORDS = ["", " ", "1", "-1", "²", "solved", "closed", "refund", "users", "a@b.co", "0001-01-01", "9" * 5000, '"', "*"]
WORDS += ["created>9999-12-31", "created<999999years", "tags:*", "-requester:me", "type:user a", "WzEsMV0", "desc"]
WORDS += ["status", "assignee_id", "current_tags", "custom_fields_402", "notification_user", "comment_value", "{{x}}"]

texts = st.sampled_from(WORDS) | st.text(max_size=6)
scalars = texts | st.sampled_from([None, True, 0, 1, 1.5, 2**63, ANA, MARIA, PAYOUT])
INNER = "id value body html_body public author_id email name other field operator user_id user_email action uploads"
inner_keys = st.sampled_from([*INNER.split(), "type", "data", "all", "created_at"])
objects = st.dictionaries(inner_keys, scalars | st.lists(scalars, max_size=2), max_size=3)
values = scalars | objects | st.lists(scalars | objects, max_size=2)

RULE = {"title": "Rule", "actions": [{"field": "status", "value": "open"}]}
HOOK = {
    "name": "A",
    "endpoint": "https://a.example",
    "http_method": "POST",
    "request_format": "json",
    "status": "active",
}
GOOD = {
    "ticket": {"description": "Hi", "id": 1},
    "request": {"subject": "Hi", "comment": {"body": "Hi"}},
    **{name: {"name": "Cy"} for name in ("user", "group", "organization")},
    **{f"{of}_membership": {"user_id": MARIA, f"{of}_id": 1} for of in ("group", "organization")},
    "ticket_field": {"title": "Plan"},
    "macro": RULE,
    "trigger": RULE | {"all": [{"field": "status", "value": "new"}]},
    "webhook": HOOK,
}


def names(model):
    return {name for each in model.__subclasses__() for name in (*each.model_fields, *names(each))}


@functools.cache
def seed():
    ones = {f"{name}s": [GOOD[name] | {"id": 1}] for name in ("ticket", "organization", "macro", "trigger")}
    ones |= {"webhooks": [HOOK | {"id": "1"}], "groups": [*PEOPLE["groups"], {"id": 1, "name": "One"}]}
    return make_seed({"zendesk": PEOPLE | ones | {"ticket_fields": [*FIELDS, {"id": 1, "title": "One"}]}})


keys = st.sampled_from(sorted(names(Params)))


def answers_cleanly(served, query, body):
    path = re.sub(r"\{\w+\}", "1", served.template.replace("/users/{id}", f"/users/{ANA}"))
    request = Request(Site("zendesk", "http://127.0.0.1", b"key"), served.method, path, urlencode(query), HEADERS, body)
    world = World(installed_twins(), seed(), subscribed=["zendesk"])
    twin, tx = world.twins["zendesk"], world.begin("zendesk", "app")
    try:
        response = twin.handle(request, tx)
    except Unsupported:
        return True
    refused_cleanly = response.refused and 400 <= response.status < 500 and not tx.changes()
    world.commit(tx, "call", {"params": twin.describe(request).params, "response": response.body})
    return response.status < 300 or refused_cleanly


@settings(max_examples=600, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from([s for s in SERVED if s.method != "GET"]), st.dictionaries(keys, values, max_size=2), st.booleans()
)
def test_any_body(served, fields, by_ids):
    body = {name: good | fields for name, good in GOOD.items()}
    body |= {f"{name}s": [body[name], GOOD[name]] for name in ("ticket", "user", "organization")}
    assert answers_cleanly(served, {"ids": f"1,{ANA},x"} if by_ids else {}, orjson.dumps(body | fields))


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([s for s in SERVED if s.query and s.method == "GET"]), st.data())
def test_any_query(served, data):
    query = data.draw(st.dictionaries(st.sampled_from(sorted(served.query)), texts, max_size=3))
    assert answers_cleanly(served, query, b"")
