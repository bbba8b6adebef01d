"""Whatever an app sends, the twin answers or says that it does not know. It never raises anything else."""

import functools
from urllib.parse import urlencode

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.twins import installed_twins
from greenroom_core.errors import Unsupported
from greenroom_core.wire import Request, Site
from greenroom_core.world import World
from greenroom_zendesk.ticket_params import TicketCreate, TicketUpdate
from greenroom_zendesk.users import UserParams
from greenroom_zendesk.wire.routes import SERVED
from tests.support.served import make_seed
from tests.twins.zendesk.desk import ANA, FIELDS, MARIA, PAYOUT, PEOPLE

HEADERS = {"authorization": "Bearer any", "content-type": "application/json", "idempotency-key": "k"}
WORDS = ["", " ", "1", "-1", "²", "solved", "closed", "refund", "users", "a@b.co", "0001-01-01", "9" * 5000, '"', "*"]
WORDS += ["created>9999-12-31", "created<999999years", "tags:*", "-requester:me", "type:user a", "WzEsMV0", "desc"]

texts = st.sampled_from(WORDS) | st.text(max_size=6)
scalars = texts | st.sampled_from([None, True, 0, 1, 1.5, 2**63, ANA, MARIA, PAYOUT])
inner_keys = st.sampled_from(["id", "value", "body", "html_body", "public", "author_id", "email", "name", "other"])
objects = st.dictionaries(inner_keys, scalars | st.lists(scalars, max_size=2), max_size=3)
values = scalars | objects | st.lists(scalars | objects, max_size=2)
keys = st.sampled_from(sorted({*TicketCreate.model_fields, *TicketUpdate.model_fields, *UserParams.model_fields}))


@functools.cache
def seed():
    return make_seed({"zendesk": PEOPLE | {"ticket_fields": FIELDS, "tickets": [{"description": "Hi"}]}})


def answers_cleanly(served, query, body):
    path = served.template.replace("{id}", str(ANA) if "/users/" in served.template else "1")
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


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([s for s in SERVED if s.method != "GET"]), st.dictionaries(keys, values, max_size=2))
def test_any_body(served, fields):
    body = {"ticket": {"description": "Hi"} | fields, "user": {"name": "Cy"} | fields} | fields
    assert answers_cleanly(served, {}, orjson.dumps(body))


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([s for s in SERVED if s.query and s.method == "GET"]), st.data())
def test_any_query(served, data):
    query = data.draw(st.dictionaries(st.sampled_from(sorted(served.query)), texts, max_size=3))
    assert answers_cleanly(served, query, b"")
