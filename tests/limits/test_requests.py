"""A request beyond a limit is refused by a service that has little memory and time, and which then goes on."""

import json
import smtplib
from urllib.parse import quote

import aiohttp
import pytest

from tests.limits.support import MEMORY_AND_TIME, MIB, under
from tests.service.harness import Service

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
POINT = {"key": "k", "name": "n"}
STRIPE, CHECKPOINTS = ("STRIPE_API_KEY", "POST", "/v1/customers"), ("GREENROOM_RELAY_TOKEN", "POST", "/checkpoints")
SQUARE, SLACK = ("SQUARE_API_KEY", "POST", "/v2/customers"), ("SLACK_BOT_TOKEN", "POST", "/api/chat.postMessage")
REQUESTS = {
    "body": ((*STRIPE, "a" * (8 * MIB + 1), FORM), 413, "8,388,608 bytes"),
    "form fields": ((*STRIPE, "a=1&" * MIB, FORM), 400, "10,000 parameters"),
    "form nesting": ((*STRIPE, "a" + "[a]" * MIB + "=1", FORM), 400, "16 levels"),
    "slack fields": ((*SLACK, "a=1&" * MIB, FORM), 200, "invalid_form_data"),
    "json nesting": ((*SQUARE, '{"a":' * 65 + "1" + "}" * 65), 400, "JSON"),
    "json that never closes": ((*SQUARE, "[" * 4 * MIB), 400, "JSON"),
    "stripe search": (("STRIPE_API_KEY", "GET", "/v1/charges/search?query=" + quote("amount>1 " * 11)), 400, "10 cl"),
    "zendesk search": (("ZENDESK_API_KEY", "GET", "/api/v2/search?query=" + "a+" * 65), 422, "64 terms"),
    "request line": (("STRIPE_API_KEY", "GET", "/v1/customers?" + "a" * 70_000), 400, "more than"),
    "checkpoint size": ((*CHECKPOINTS, POINT | {"state": "a" * MIB}), 413, "1,048,576 bytes"),
    "checkpoint count": ((*CHECKPOINTS, [POINT] * 1001), 413, "1,000"),
    "checkpoint refs": ((*CHECKPOINTS, POINT | {"refs": ["a"] * 1001}), 400, "1000"),
    "checkpoint key": ((*CHECKPOINTS, POINT | {"key": "a" * 256}), 400, "255"),
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    running = Service(tmp_path_factory.mktemp("home"), command=under(*MEMORY_AND_TIME))
    yield running
    assert running.stop() == 0
    assert "Traceback" not in running.log, running.log


@pytest.fixture
def world(service):
    opened = service.open()
    yield opened
    assert opened.stripe("POST", "/v1/customers", name="Ana").status == 200
    opened.api("DELETE")


@pytest.mark.parametrize("name", REQUESTS)
def test_a_call(world, name):
    request, status, words = REQUESTS[name]
    answer = world.call(*request)
    assert (answer.status, words in answer.body.decode()) == (status, True), answer.body[:500]
    assert len(answer.body) < 2000


def test_a_list_of_steps(world):
    answer = world.api("POST", "/steps", [{"mark": f"m{number}"} for number in range(1001)])
    assert (answer.status, "1,000" in answer.message) == (400, True)


def test_a_mail_and_its_recipients(world):
    with world.smtp() as client:
        client.login(world.env["SMTP_USER"], world.env["SMTP_PASSWORD"])
        client.mail("app@example.com")  # with no SIZE, so that the data itself is measured
        assert [client.rcpt(f"r{number}@example.com")[0] for number in range(1001)] == [250] * 1000 + [452]
        assert client.data(("a" * 998 + "\r\n") * 17_000)[0] == 552
        with pytest.raises(smtplib.SMTPSenderRefused) as refusal:
            client.sendmail("app@example.com", ["ana@example.com"], "a" * 17 * MIB)
    assert refusal.value.smtp_code == 552
    assert world.trace(effect="mail.sent") == []


async def test_sockets_and_their_frames(world):
    def url():
        return world.call("SLACK_APP_TOKEN", "POST", "/api/apps.connections.open").json["url"]

    async with aiohttp.ClientSession() as session:
        sockets = [await session.ws_connect(url()) for _ in range(10)]
        assert {json.loads(await socket.receive_str())["type"] for socket in sockets} == {"hello"}
        with pytest.raises(aiohttp.WSServerHandshakeError) as refusal:
            await session.ws_connect(url())
        assert refusal.value.status == 429
        await sockets[0].send_str("a" * (MIB + 1))
        assert (await sockets[0].receive()).type in (aiohttp.WSMsgType.CLOSE, aiohttp.WSMsgType.CLOSED)
