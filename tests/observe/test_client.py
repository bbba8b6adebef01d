"""The client cannot write, and is patient with a vendor."""

import re
from dataclasses import replace

import aiohttp
import pytest

from greenroom.errors import InputError
from greenroom.observe.access import read_access
from greenroom.observe.client import PAUSES, NotARead, Reader
from greenroom.play.file.load import load_production
from greenroom.twins import installed_observers, installed_twins
from greenroom_core.observing import Read
from greenroom_core.wire import Request, Site
from tests.observe.support import only
from tests.service.harness import App
from tests.support import ROOT

SERVICES = ("stripe", "zendesk", "square", "slack")
WRITES = {
    "stripe": Read("/v1/refunds", {"charge": "ch_ana"}, body={}),
    "zendesk": Read("/api/v2/tickets", body={"ticket": {"comment": {"body": "Hello"}}}),
    "square": Read("/v2/customers", body={"given_name": "Eve"}),
    "slack": Read("/api/chat.postMessage", {"channel": "CAPPROVALS", "text": "Slack takes this as a GET."}),
}


@pytest.fixture
async def reader():
    async with aiohttp.ClientSession() as session:

        def reader(world, **changed):
            (access,) = read_access(load_production(world.file)[1], world.env)
            return Reader(replace(access, **changed), session)

        yield reader


@pytest.mark.parametrize("service", SERVICES)
async def test_of_all_a_vendors_routes_only_reads_leave_the_client(production, reader, service):
    world, twin = production(only(service)), installed_twins()[service]
    client, sent = reader(world), set()

    for path in {re.sub(r"\{[^}]*\}", "1", path) for _, path in twin.paths()} | {"/v2/orders/search"}:
        for body in (None, {}):
            try:
                await client.read(Read(path, body=body))
            except NotARead:
                continue
            sent.add(("GET" if body is None else "POST", path))

    calls = world.served.entries("call")
    assert len(calls) == len(sent) >= len(installed_observers()[service].routes)
    assert not any(call.data["write"] for call in calls) and not world.served.entries("change")
    searches = {"/v2/orders/search", "/v2/subscriptions/search"} if service == "square" else set()
    assert {path for method, path in sent if method != "GET"} == searches


@pytest.mark.parametrize("service", SERVICES)
async def test_a_write_is_refused_even_if_its_observer_declares_it(production, reader, service):
    world, write = production(only(service)), WRITES[service]
    declared = f"{'GET' if write.body is None else 'POST'} {write.path}"
    careless = type("Careless", (type(installed_observers()[service]),), {"routes": (declared,)})()

    with pytest.raises(NotARead):
        await reader(world, observer=careless).read(write)

    assert not world.served.entries("call")


@pytest.mark.parametrize("id", ["..", "../refunds", "a/cancel", "a%2Fcancel", "a?x=1", "a#", "a\n", "", "é"])
async def test_an_id_cannot_lead_to_another_route(production, reader, id):
    world = production(only("stripe"))
    with pytest.raises(NotARead):
        await reader(world).read(Read(f"/v1/subscriptions/{id}"))
    for service, kind in zip(SERVICES, ("subscription", "ticket", "refund", "message"), strict=True):
        assert installed_observers()[service].fetch(f"{service}/{kind}/{id}") is None


def test_every_declared_route_is_the_vendors():
    for service, observer in installed_observers().items():
        for method, path in (route.replace("{id}", "1").split() for route in observer.routes):
            twin = installed_twins()[service]
            assert twin.knows(method, path) and not twin.describe(Request(Site(service, "", b""), method, path)).write


async def test_a_redirect_is_not_followed_and_a_long_wait_is_left_to_the_next_pass(production, reader, pauses):
    world, app = production(only("stripe")), App()
    app.routes = {
        "/v1/events": lambda body: (307, {"Location": f"{app.url}/elsewhere"}),
        "/v1/refunds": lambda body: (429, {"Retry-After": "3600"}),
    }
    try:
        answers = [await reader(world, origin=app.url).read(Read(path)) for path in app.routes]
    finally:
        app.close()

    assert [answer.failure for answer in answers] == [("refused", "307"), ("passing", "429")]
    assert app.received.qsize() == 2 and pauses == []


@pytest.mark.parametrize("service", SERVICES)
@pytest.mark.parametrize("fault", ["rate_limit", "server_error", "reset"])
async def test_it_backs_off_and_tries_again(production, pauses, service, fault):
    world = production(only(service), {})
    world.served.arm(when=f"{service} * /**", do=fault, times=3 if fault != "reset" else 6)

    assert (await world.observe())[service].problem is None

    assert 3 <= len(pauses) <= len(PAUSES) and all(wait >= least for wait, least in zip(pauses, PAUSES, strict=False))
    if fault == "rate_limit" and service in ("zendesk", "slack"):
        assert pauses[0] == 1  # their Retry-After


async def test_a_real_vendor_is_read_no_faster_than_its_rate(production, pauses):
    world = production(only("square", "rate: 0.01"))
    await world.observe()
    assert len(pauses) == len(world.reads()) > 3 and all(10 < wait <= 100 for wait in pauses[1:])


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({}, "set STRIPE_API_KEY"),
        ({"STRIPE_API_KEY": "Bearer hunter2"}, "holds a space"),
        ({"STRIPE_API_KEY": "sk_test_" + Site("stripe", "", b"").secret("key", 48)}, "is a served world's"),
        ({"STRIPE_API_KEY": "hunter2", "STRIPE_BASE_URL": "http://stripe.invalid"}, "must begin with https://"),
        ({"STRIPE_API_KEY": "hunter2", "STRIPE_BASE_URL": "https://me:hunter2@stripe.invalid"}, "no login"),
        ({"STRIPE_API_KEY": "hunter2", "STRIPE_BASE_URL": "https://stripe.invalid/v1"}, "no path"),
        ({"STRIPE_API_KEY": "hunter2", "STRIPE_BASE_URL": "https://["}, "must be an origin"),
    ],
)
def test_a_credential_goes_nowhere_that_it_should_not(tmp_path, env, words):
    (file := tmp_path / "greenroom.yaml").write_text("production: {stripe: {}}")
    with pytest.raises(InputError, match=words) as refusal:
        read_access(load_production(file)[1], env)
    assert "hunter2" not in str(refusal.value)


def test_a_prefix_keeps_the_apps_own_credentials_out_of_use(tmp_path):
    (file := tmp_path / "greenroom.yaml").write_text("production: {zendesk: {}, env_prefix: READ_}")
    env = {
        "ZENDESK_API_KEY": "writes",
        "ZENDESK_EMAIL": "a@example.com",
        "READ_ZENDESK_BASE_URL": "http://127.0.0.1:1/",
    }
    with pytest.raises(InputError, match="set READ_ZENDESK_API_KEY"):
        read_access(load_production(file)[1], env)

    (access,) = read_access(load_production(file)[1], env | {"READ_ZENDESK_API_KEY": "reads"})

    assert access.observer.headers(access.token, access.env) == {"Authorization": "Bearer reads"}
    assert (access.origin, access.rate, "reads" in repr(access)) == ("http://127.0.0.1:1", 1.5, False)


def test_acmes_section_takes_no_credential_that_was_not_set_for_it(production):
    section, served = load_production(ROOT / "examples/acme/greenroom.yaml")[1], production().env
    with pytest.raises(InputError, match="set READ_STRIPE_API_KEY"):
        read_access(section, served)

    env = {f"READ_{name}": value for name, value in served.items()}
    assert [access.origin.rpartition(":")[0] for access in read_access(section, env)] == ["http://127.0.0.1"] * 4
    with pytest.raises(InputError, match="Set READ_STRIPE_BASE_URL to that world"):
        read_access(section, env | {"READ_STRIPE_BASE_URL": ""})
