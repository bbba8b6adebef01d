"""The pages over plain HTTP: their guards, lists, search, paging and forms."""

import json
import signal
import subprocess
import time
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from greenroom.service import sessions
from greenroom.service.web.runs import PAGE
from tests.cli.support import GREENROOM
from tests.pages.support import ONCE, Html, button, plain, post, refunded_twice
from tests.service.harness import SEED, send

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def sign_in(service, **fields):
    body = urlencode({"token": service.token} | fields)
    return send(service.url, "POST", "/sign-in", body, FORM | {"Origin": service.url})


def session_of(answer):
    return answer.headers["Location"][:23], {"Cookie": answer.headers["Set-Cookie"].partition(";")[0]}


def read(service, path, status=200):
    answer = service.api("GET", path)
    assert answer.status == status, Html(answer.body).text
    return Html(answer.body)


def act(world, tab, **fields):
    """The status of the post, and the page that it ends on."""
    answer = world.service.api("POST", f"/runs/{world.id}/world/{tab}", urlencode(fields).encode(), FORM)
    return answer.status, read(world.service, answer.headers["Location"]) if answer.status == 303 else Html(answer.body)


def buttons(world):
    return read(world.service, f"/runs/{world.id}/world/slack").values("value", "button")


@pytest.fixture(scope="module")
def violated(service):
    return refunded_twice(service, workflow={"name": "refunds", "version": "2.0"})


def test_a_page_needs_the_token_or_both_halves_of_a_session(service, violated):
    place, cookie = session_of(sign_in(service))
    other_place, _ = session_of(sign_in(service))
    path = f"/runs/{violated[0].id}"
    assert send(service.url, "GET", place + path, headers=cookie).status == 200
    for where, headers in ((path, {}), (place + path, {}), (path, cookie), (other_place + path, cookie)):
        answer = send(service.url, "GET", where, headers=headers)
        assert (answer.status, b"a blind retry" in answer.body) == (401, False)
    assert send(service.url, "GET", "/api/runs", headers=cookie).status == 401
    assert send(service.url, "GET", f"{place}/api/runs", headers=cookie).status == 404
    assert send(service.url, "GET", place + path, headers=cookie | {"Host": "evil.example"}).status == 403


def test_signing_in_takes_only_the_token_and_leads_only_to_its_own_pages(service):
    for wrong in ("", "nope", service.default.env["GREENROOM_RELAY_TOKEN"]):
        answer = sign_in(service, token=wrong)
        assert (answer.status, answer.headers["Set-Cookie"]) == (401, None)
    for onward, landing in (("/runs?verdict=held", "/runs?verdict=held"), ("//evil.example", "/"), ("/../../x", "/")):
        answer = sign_in(service, next=onward)
        place, _ = session_of(answer)
        assert answer.headers["Location"] == place + landing
    assert {"HttpOnly", f"Path={place}/", "SameSite=Lax"} <= set(answer.headers["Set-Cookie"].split("; "))
    assert service.token not in str(answer.headers) + service.log


def test_a_ticket_works_once_and_soon_and_a_session_ends(monkeypatch):
    early = sessions.make_ticket("t")
    now = time.time_ns() // 10**6 + 1
    monkeypatch.setattr(sessions, "_now", lambda: now)
    own = sessions.Sessions("t")
    ticket, (place, cookie) = sessions.make_ticket("t"), own.begin()
    assert [own.redeem(each) for each in (early, sessions.make_ticket("u"), cookie, "é", ticket, ticket)] == [
        *(False, False, False, False, True, False)
    ]
    assert (own.is_valid(place, cookie), sessions.Sessions("u").is_valid(place, cookie)) == (True, False)
    now += 1
    late = sessions.make_ticket("t")
    now += sessions.SESSION_SECONDS * 1000
    assert (own.redeem(late), own.is_valid(place, cookie)) == (False, False)


@pytest.mark.parametrize("origin", [None, "null", "http://evil.example", "http://127.0.0.1:1"])
def test_a_form_from_another_site_is_refused(service, origin):
    place, cookie = session_of(sign_in(service))
    headers = cookie | FORM | ({"Origin": origin} if origin else {})
    assert send(service.url, "POST", f"{place}/runs/default/world/money", "do=advance&by=1d", headers).status == 403
    assert send(service.url, "POST", "/sign-in", urlencode({"token": service.token}), headers).status == 403
    assert service.default.trace(kind="clock") == []


def test_every_answer_has_a_strict_policy_and_no_page_needs_more(service, violated):
    run = f"/runs/{violated[0].id}"
    for answer in (send(service.url, "GET", "/"), *(service.api("GET", p) for p in ("/", run, "/runs/none"))):
        policy, page = answer.headers["Content-Security-Policy"], Html(answer.body)
        assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert not page.values("style") and "style" not in page.tags
        assert all(link[0] in "/#" for link in page.values("href") + page.values("src"))


@pytest.mark.slow
def test_lists_are_filtered_and_say_what_to_do_when_empty(service, violated):
    world = service.open(name="a careful one", workflow={"name": "refunds", "version": "2.1"})
    world.stripe("POST", "/v1/refunds", charge="ch_ana")
    held = world.finish(ONCE)
    wanted = {"verdict=held&workflow=refunds": (False, True), "version=2.0": (True, False), "verdict=": (True, True)}
    for query, shown in wanted.items():
        text, links = read(service, f"/runs?{query}").text, read(service, f"/?{query}").values("href")
        assert ("a blind retry" in text, "a careful one" in text) == shown
        assert tuple(f"/rehearsals/{each['id']}" in links for each in (violated[1], held)) == shown
    assert "Clear the filters" in read(service, "/runs?workflow=none%00").text


@pytest.mark.parametrize("text", ["case-1", "ch_ana", "stripe/charge/ch_ana", "cus_ana", " Ana@Example.com "])
def test_one_box_finds_a_key_a_record_or_an_address(service, violated, text):
    found = read(service, "/search?" + urlencode({"q": text})).text
    assert "a blind retry" in found and "Refunded $12.00" in found


@pytest.mark.parametrize("text", ["case-", "ana", "na@example.com", "%", "\x00", '"', "succeeded"])
@pytest.mark.slow
def test_a_part_of_a_name_finds_nothing(service, violated, text):
    assert "Nothing found" in read(service, "/search?" + urlencode({"q": text})).text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *((f"/runs/default{rest}", 400) for rest in ("?from=-1", "?at=1e9", "/world/money?done=x")),
        *((f"/runs/default/{rest}", 404) for rest in ("entries/99999999999999999999", "world/x", "world/mail/9")),
        *((f"/runs/default?{rest}", 200) for rest in ("from=999999999", "at=999999", "key=%ff%00", "check=99")),
        *(("/runs?after=x", 400), ("/runs/%ff", 404), ("/rehearsals/%00", 404), ("/static/pages.py", 404)),
        *(("/?after=%00", 200), ("/runs/default/world/slack?user=x&channel=y&from=7&self=1", 200)),
    ],
)
@pytest.mark.slow
def test_a_bad_address_gets_a_page_that_says_so(service, path, status):
    assert "h1" in read(service, path, status).tags


@pytest.mark.slow
def test_a_long_run_is_paged_and_a_park_carries_over(service):
    world = service.open()
    world.checkpoint("parked", key="slow")
    reports = [{"key": f"k{number % 2}", "name": "step"} for number in range(2 * PAGE + 100)]
    assert world.call("GREENROOM_RELAY_TOKEN", "POST", "/checkpoints", reports).status == 201

    def walk(path, label):
        while path:
            source = service.api("GET", path).body.decode()
            yield [int(id[2:]) for id in Html(source).values("id", "span") if id.startswith("e-")], source
            before, found, _ = source.partition(f'">{label}</a>')
            path = found and before.rpartition('href="')[2].replace("&amp;", "&")

    run = f"/runs/{world.id}"
    pages = list(walk(run, "Later"))
    assert [seq for seqs, _ in pages for seq in seqs] == list(range(len(reports) + 3))
    assert max(len(seqs) for seqs, _ in pages) == PAGE
    assert 'class="line parked' in pages[1][1]
    own = [entry["seq"] for entry in world.trace(key="k1")]
    assert [seq for seqs, _ in walk(f"{run}?key=k1", "Later") for seq in seqs] == own
    assert {seq for seqs, _ in walk(f"{run}?key=k1&from={own[-1]}", "Earlier") for seq in seqs} == set(own)
    assert "e-850" in read(service, f"{run}?at=850").values("id")


@pytest.mark.slow
def test_a_click_hits_the_very_button_that_was_shown(service, app):
    world = service.open(webhooks={"slack": app.url}, settle="10ms")
    ts = post(world, *({"type": "actions", "elements": [button("Approve", value=case)]} for case in ("a", "b")))
    post(world, {"type": "actions", "elements": [button("Approve", value="newer"), button("Details")]})
    _, details, first, second = buttons(world)
    assert "recorded as an approval" in act(world, "slack", do="click", user="UMARIA", button=second)[1].text
    act(world, "slack", do="click", user="UMARIA", button=details)
    act(world, "slack", do="click", user="UMARIA", button=details, counts="reject")
    clicks = [e["data"]["payload"] for e in world.trace(kind="delivery") if e["data"]["type"] == "block_actions"]
    assert [click["actions"][0].get("value") for click in clicks] == ["b", None, None]
    decisions = [(entry["data"]["decision"], entry["data"]["request"]) for entry in world.trace(kind="decision")]
    assert [decision for decision, _ in decisions] == ["approve", "reject"] and decisions[0][1].endswith(ts)

    edit = {"channel": "CAPPROVALS", "ts": ts, "text": "Ten times as much"}
    edit["blocks"] = [{"type": "actions", "elements": [button("Approve", value="a")]}]
    assert world.call("SLACK_BOT_TOKEN", "POST", "/api/chat.update", edit).json["ok"]
    status, page = act(world, "slack", do="click", user="UMARIA", button=first)
    assert (status, "has changed or gone" in page.text, len(world.trace(kind="decision"))) == (409, True, 2)
    app.routes["/"] = lambda body: 500
    assert "the app answered 500" in act(world, "slack", do="click", user="maria", button=details)[1].text


def test_enter_in_the_menu_beside_the_buttons_can_press_none_of_them(service):
    world = service.open()
    post(world, {"type": "actions", "elements": [button("Approve")]})
    elements = read(service, f"/runs/{world.id}/world/slack").elements
    start = next(number for number, (_, given) in enumerate(elements) if given.get("id") == "click")
    default, *rest = (given for tag, given in elements[start:] if tag == "button")
    assert default.keys() == {"disabled", "hidden"} and any(given.get("form") == "click" for given in rest)


@pytest.mark.slow
def test_a_modal_is_filled_in_and_submitted(service, app):
    world = service.open(webhooks={"slack": app.url}, settle="10ms")
    reason = {"type": "input", "block_id": "why", "label": plain("Reason"), "element": {"type": "plain_text_input"}}
    view = {"type": "modal", "title": plain("Refund"), "submit": plain("Confirm"), "blocks": [reason]}

    def open_modal(body):
        payload = json.loads(parse_qs(body.decode()).get("payload", ["{}"])[0])
        if payload.get("type") == "block_actions":
            world.call(
                "SLACK_BOT_TOKEN", "POST", "/api/views.open", {"trigger_id": payload["trigger_id"], "view": view}
            )

    app.routes["/"] = open_modal
    post(world, {"type": "actions", "elements": [button("Review")]})
    _, page = act(world, "slack", do="click", user="maria", button=buttons(world)[0])
    form = {"do": "submit", "user": "maria", "counts": "approve"}
    form["view"] = next(given["value"] for _, given in page.elements if given.get("name") == "view")
    assert "Fill in 'Reason' first" in act(world, "slack", **form)[1].text
    assert "Submitted, and" in act(world, "slack", **form, **{"value-0": "Goodwill"})[1].text
    assert "Goodwill" in json.dumps(world.trace(kind="delivery")[-1]["data"]["payload"])
    assert len(world.trace(kind="decision")) == 1


@pytest.mark.slow
def test_a_mistake_in_a_form_is_named_keeps_the_text_and_leaves_the_verdict_alone(service, violated):
    world = service.open(settle="10ms")
    post(world, {"type": "actions", "elements": [button("Approve")]})
    for fields, words in (
        ({"do": "advance", "by": "soon"}, "not a duration"),
        ({"do": "fault", "when": "stripe POST /v1/refunds", "fault": "drop"}, "does not go with"),
        ({"do": "fault", "when": "smtp", "fault": "kill_after"}, "is refused"),
        ({"do": "click", "user": "maria", "button": buttons(world)[0]}, "no Slack webhook"),
        ({"do": "fault", "when": "smtp", "fault": "error_before", "times": "9" * 5000}, "times"),
        ({"do": "exec", "command": "true"}, "not one of a world's"),
    ):
        status, page = act(world, "money", **fields)
        assert status in (400, 409) and words in page.text and "steps[0]" not in page.text
        assert fields.get("by", "1d") in page.values("value", "input")
    assert "has finished" in act(violated[0], "money", do="advance", by="1d")[1].text
    assert world.finish({"name": "No refund", "never": "refund.issued"})["verdict"] == "held"


@pytest.mark.slow
def test_squares_money_stands_beside_stripes(service):
    world = service.open(seed=SEED | {"square": {"customers": [{"id": "SQ", "given_name": "Bo", "family_name": "Li"}]}})
    sum = {"amount": 123456, "currency": "USD"}
    payment = {"idempotency_key": "1", "source_id": "cnon:card-nonce-ok", "amount_money": sum, "customer_id": "SQ"}
    paid = world.call("SQUARE_API_KEY", "POST", "/v2/payments", payment | {"note": "Lessons"}).json["payment"]
    refund = {"idempotency_key": "2", "payment_id": paid["id"], "amount_money": sum | {"amount": 56}}
    assert world.call("SQUARE_API_KEY", "POST", "/v2/refunds", refund).status == 200
    everything, changed = (read(service, f"/runs/{world.id}/world/money{query}").text for query in ("", "?changed=1"))
    assert "$1,234.56 Bo Li Lessons" in changed and "\N{MINUS SIGN}$0.56 Bo Li" in changed
    assert ("$48.00" in everything, "$48.00" in changed) == (True, False)


@pytest.mark.slow
def test_open_signs_in_to_the_service_or_else_serves_the_store_itself(service, violated):
    def follow(printed):
        link = urlsplit(printed.split()[-1])
        origin, path = f"http://{link.netloc}", f"{link.path}?{link.query}"
        answer = send(origin, "GET", path)
        assert send(origin, "GET", path).status == 401
        return origin, answer.headers["Location"], session_of(answer)[1]

    printed = service.command("open", violated[0].id[:6], "--no-browser").stdout
    origin, landing, cookie = follow(printed)
    assert (origin, service.token in printed) == (service.url, False)
    assert b"a blind retry" in send(origin, "GET", landing, headers=cookie).body

    command = [*GREENROOM, "open", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, env=service.environment, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            origin, landing, cookie = follow(viewer.stdout.readline() + viewer.stdout.readline())
            assert b"a blind retry" in send(origin, "GET", landing + "runs", headers=cookie).body
            world = f"{landing}runs/{service.default.id}/world/money"
            assert send(origin, "POST", world, "do=advance&by=1d", cookie | FORM | {"Origin": origin}).status == 409
            assert send(origin, "GET", "/runs", headers={"Authorization": f"Bearer {service.token}"}).status == 401
        finally:
            viewer.send_signal(signal.SIGINT)
    assert viewer.returncode == 0
