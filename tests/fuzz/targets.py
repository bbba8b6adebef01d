"""Our own parsers, each as a function of bytes that may refuse its input and must not fail in any other way."""

import math
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

import orjson

from greenroom.errors import InputError
from greenroom.play.file import load_rehearsal
from greenroom.play.file.templates import Filler, Names, in_shell, in_url
from greenroom.play.opening import claim_problem
from greenroom.queries.parsing import parse_query
from greenroom.store import QueryError
from greenroom_core.errors import Unsupported
from greenroom_core.values import parse_duration
from greenroom_core.wire import Request
from greenroom_relay.checkpoints import Malformed, decode_checkpoints, read_checkpoints
from tests.service.harness import SEED
from tests.support.served import Served

FORM = "application/x-www-form-urlencoded"
KEYS = {"stripe": "STRIPE_API_KEY", "slack": "SLACK_BOT_TOKEN", "zendesk": "ZENDESK_API_KEY"}
TARGETS = {}
"""By name: the function, and the inputs that the fuzzer starts from."""


def target(*samples):
    def register(function):
        TARGETS[function.__name__] = function, [sample.encode() for sample in samples]
        return function

    return register


@cache
def _served():
    served = Served(SEED)
    served.act("zendesk", "ticket", {"from": "ana@example.com", "subject": "Please cancel", "body": "We move."})
    served.close()
    return served


def _call(service, method, path, query="", body=b"", media=FORM):
    """All that the relay has a twin do for a call, less the commit."""
    served = _served()
    twin, headers = served.world.twins[service], {"content-type": media}
    headers["authorization"] = f"Bearer {served.env[KEYS[service]]}"
    request = Request(served.tenant.sites[service], method, path, query, headers, body)
    orjson.dumps(twin.describe(request).params)
    with suppress(Unsupported):
        tx = served.world.begin(service, "app")
        response = twin.handle(request, tx)
        assert response.status < 500 and response.status != 401
        orjson.dumps([response.body, [effect.name for effect in served.world.effects(tx)]])


def _text(data):
    return data.decode(errors="replace")


@target(
    "name=Ana&metadata[a]=1&address[city]=Le%C3%B3n&expand[]=subscriptions&preferred_locales[0]=es&balance=-5",
    "currency=usd&unit_amount=100&recurring[interval]=month&product_data[name]=Pro",
    "charge=ch_ana&amount=100&reason=duplicate",
)
def stripe_form(data):
    for path in ("/v1/customers", "/v1/prices", "/v1/refunds"):
        _call("stripe", "POST", path, body=data)


@target('amount>100 AND -metadata["a"]:"b"', "email~'ana' OR name:null", 'created<=1700000000 status:"succeeded"')
def stripe_search(data):
    for path in ("/v1/customers/search", "/v1/charges/search"):
        _call("stripe", "GET", path, f"query={quote(data)}")


@target('type:ticket status<solved -tags:vip "please cancel"', "created>2026-01-01 requester:ana@example.com canc*")
def zendesk_search(data):
    _call("zendesk", "GET", "/api/v2/search", f"query={quote(data)}")


@target(
    'channel=CAPPROVALS&text=Hi&blocks=[{"type":"section","text":{"type":"mrkdwn","text":"*Hi* <@UMARIA>"}}]',
    '--b\r\nContent-Disposition: form-data; name="channel"\r\n\r\nCAPPROVALS\r\n--b--\r\n',
)
def slack_form(data):
    for media in (FORM, "multipart/form-data; boundary=b"):
        _call("slack", "POST", "/api/chat.postMessage", body=data, media=media)


@target("/a/${key}?b=${t.items[0].id} $${x}", "echo '${t.items.-1.id}' \"${key}\"")
def interpolation(data):
    names = Names({"key": "k '1\"", "t": {"items": [{"id": 1}], "none": None}}, later={"saved": ["id"]})
    for escape in (None, in_url, in_shell):
        Filler(names).fill({_text(data): [_text(data)]}, escape=escape)
        Filler(names).fill(_text(data), escape=escape)


@target("1h 30m", "2.5s", "20 days", "PT1H30M")
def duration(data):
    with suppress(ValueError):
        seconds = parse_duration(_text(data))
        assert math.isfinite(seconds) and seconds >= 0


@target("2026-12-25T10:00:00 01:00", "7d", "12.3")
def trace_query(data):
    for name in ("since", "until", "after", "limit", "after_seq", "effect"):
        with suppress(QueryError):
            parse_query({name: _text(data)})


@target(
    '[{"key":"k","name":"n","at":"2026-12-25T10:00:00Z","refs":[1,null],"decision":"approve","state":{"a":[1]}}]',
    '{"key":"k","name":"n","claims":[{"effect":"refund.issued","where":{"amount":{"min":1}},"exactly":1}]}',
)
def checkpoint(data):
    with suppress(Malformed):
        orjson.dumps([each.to_json() for each in read_checkpoints(decode_checkpoints(data), claim_problem)])


@target(
    "app: {command: a, settle: 1s}\nvars: {a: &x 1}\nscenarios:\n- name: a\n  steps: [{advance: 2d}, {mark: m}]\n"
    "  checks: [{name: b, effect: money.out, where: {amount: '${a}'}, at_most: *x}]\n"
)
def rehearsal_file(data):
    with tempfile.NamedTemporaryFile(suffix=".yaml") as file, suppress(InputError):
        Path(file.name).write_bytes(data)
        load_rehearsal(Path(file.name))
