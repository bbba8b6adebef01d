"""Bad input gets Slack's own error, and changes nothing."""

import json
from contextlib import suppress
from urllib.parse import urlencode

import pytest

from greenroom.twins import installed_twins
from greenroom_core.errors import Unsupported
from greenroom_core.wire import Request, Site
from greenroom_core.world import World
from greenroom_slack.wire.registry import SERVED
from tests.support.served import START, make_seed
from tests.twins.slack.helpers import SEED, field, modal

TS = "1790000000.000100"
GOOD = {"channel": "CFINANCE", "ts": TS, "timestamp": TS, "message_ts": TS, "user": "UMARIA", "users": "USAM"}
GOOD |= {"text": "x", "name": "x", "usergroup": "S1", "file": "F1", "post_at": START + 600, "user_id": "USAM"}
GOOD |= {"view": modal(field("a")), "filename": "a", "length": 1}
BAD = ["", "\x00é", "9" * 40, "[", "[{}]", -1, 1.5, True, [], [[]], [{"id": []}], {}, {"type": {}}]


@pytest.mark.parametrize("name", sorted(SERVED))
def test_a_method_takes_any_value_in_any_argument(name):
    more = {"usergroups": [{"id": "S1", "name": "One"}], "files": [{"id": "F1", "filename": "a", "content": "b"}]}
    world = World(installed_twins(), make_seed({"slack": SEED | more}), subscribed=["slack"])
    served, site = SERVED[name], Site("slack", "http://127.0.0.1:1", b"key")
    usual = {argument: GOOD.get(argument, "x") for argument in served.takes if argument in (*GOOD, *served.needs)}
    for sent in (usual | {argument: value} for argument in served.takes for value in BAD):
        form = urlencode({key: value if isinstance(value, str) else json.dumps(value) for key, value in sent.items()})
        for media, body in [("application/json", json.dumps(sent)), ("application/x-www-form-urlencoded", form)]:
            request = Request(site, "POST", f"/api/{name}", "", {"content-type": media}, body.encode())
            tx = world.begin("slack", "app")
            with suppress(Unsupported):
                response = world.twins["slack"].handle(request, tx)
                world.effects(tx)
                assert response.status == 200
                assert response.body["ok"] or (response.refused and not tx.changes()), sent
