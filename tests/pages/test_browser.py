"""The pages in a real Chromium."""

import os
import socket
import subprocess
import sys
import threading
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from tests.acme.support import EXAMPLE, rehearsal_file
from tests.pages.support import Html, button, plain, post, refunded_twice
from tests.service.harness import SEED, eventually, send

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'><i id=pwned>[a](javascript:b)"
TABS = ("money", "tickets", "mail", "slack")


@pytest.fixture(scope="module")
def violated(service):
    return refunded_twice(service)


@pytest.fixture
def neighbour():
    """Another port of the same host, as the app under test is. It keeps each request's line and headers."""
    seen, pages = [], {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(f"{self.path}\n{self.headers}")
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.seen, server.pages = f"http://127.0.0.1:{server.server_port}", seen, pages
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def acme(service, tmp_path):
    """The real example app, in a world of its own."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    spec, url = rehearsal_file()["app"], f"http://127.0.0.1:{port}"
    world = service.open(seed="acme", key="cancel-1", app_url=url, webhooks=spec["webhooks"], clock="world")
    env = os.environ | world.env | spec["env"] | {"PORT": str(port), "ACME_DATABASE": str(tmp_path / "acme.db")}
    with subprocess.Popen([sys.executable, "-m", "acme"], cwd=EXAMPLE, env=env) as process:

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            eventually(listens)
            yield world
        finally:
            process.kill()


def test_a_violated_check_leads_to_its_evidence_by_keyboard(signed_in, violated):
    page, home = signed_in
    page.goto(home + "/")
    for name in ("workflow", "a blind retry"):
        page.get_by_role("link", name=name, exact=True).last.press("Enter")
    check = page.locator(".check", has_text="Refunds once")
    expect(check).to_contain_text("Violated")
    expect(check).to_contain_text("of $12.00")
    check.get_by_role("link", name="Refunded $12.00").last.press("Enter")
    row = page.locator(".line:has(> :target)")
    expect(row).to_be_in_viewport()
    expect(row).to_contain_text("POST /v1/refunds → 200")
    expect(row).to_contain_text("Evidence of a violated check: Refunds once")
    expect(page.locator(".line.marked").first).to_contain_text("Fault: error_after")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(row.locator("pre").first).to_contain_text('"charge": "ch_ana"')
    expect(row.locator("pre").last).to_contain_text('"object": "refund"')
    expect(row.locator("tr", has_text="amount_refunded").locator("td")).to_have_text(["1200", "2400"])


def test_a_click_approves_a_parked_acme_case_and_the_cancellation_appears_live(signed_in, acme):
    page, home = signed_in
    money = page.context.new_page()
    money.goto(f"{home}/runs/{acme.id}/world/money?type=subscription")
    erin = money.locator("tr", has_text="Erin Walsh")
    expect(erin).to_contain_text("$300.00")
    expect(erin.locator(".status")).to_have_text("Active")
    money.evaluate("window.neverReloaded = true")
    page.goto(f"{home}/runs/{acme.id}/world/slack")
    page.get_by_role("link", name="omar").click()
    body = {"key": "cancel-1", "ticket": "${ticket.id}"}
    acme.play(
        {"ticket": {"from": "erin@example.com", "subject": "Cancel", "body": "Please cancel.", "save": "ticket"}},
        {"http": {"post": "/cancellations", "headers": {"Authorization": "Bearer rehearsal"}, "json": body}},
        {"wait": {"checkpoint": "parked"}},
    )
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#notice")).to_have_text("Clicked, and recorded as an approval.")
    expect(page.locator("#recent")).to_contain_text("Subscription canceled")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    expect(erin.locator(".status")).to_have_text("Canceled")
    expect(erin).to_contain_text("was active")
    assert money.evaluate("window.neverReloaded")
    money.close()
    receipt = acme.finish(
        {"name": "Omar decides", "gate": ["subscription.ending"], "approvers": ["omar"]},
        {"name": "Cancels once", "effect": "subscription.canceled", "exactly": 1},
    )
    assert receipt["verdict"] == "held", receipt["runs"][0]["checks"]


def test_the_receipt_opens_from_disk_with_the_network_off(browser, service, violated):
    receipt = violated[1]
    file = service.home / "receipts" / receipt["id"] / "receipt.html"
    with browser.new_context(offline=True) as context:
        page, requests, complaints = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(file.as_uri())
        for text in (receipt["id"], receipt["twins"]["stripe"]["api_version"], "Rehearsed", receipt["limits"][0]):
            expect(page.get_by_text(text).first).to_be_in_viewport()
        expect(page.locator(".verdict.large")).to_contain_text("Violated")
        expect(page.locator(".verdict.large")).to_have_css("color", "rgb(185, 42, 32)")
        page.get_by_role("link", name="Refunded $12.00").last.click()
        row = page.locator(".line:has(> :target)")
        row.locator("summary").click()
        expect(row.locator("tr", has_text="amount_refunded").locator("td")).to_have_text(["1200", "2400"])
        assert (requests, complaints) == ([file.as_uri()], [])


def test_markup_stays_text_everywhere_and_html_mail_loads_nothing(signed_in, service, neighbour):
    page, home = signed_in
    customer = {"id": "cus_ana", "name": MARKUP, "email": "ana@example.com"}
    charge = SEED["stripe"]["charges"][0] | {"description": MARKUP}
    world = service.open(seed=SEED | {"stripe": {"customers": [customer], "charges": [charge]}}, name=MARKUP)
    steering = f"{MARKUP}\x1b[31m\u202e"
    world.play({"ticket": {"from": "ana@example.com", "name": MARKUP, "subject": MARKUP, "body": steering}})
    section = {"type": "section", "text": {"type": "mrkdwn", "text": f"*{MARKUP}* <javascript:alert(3)|here>"}}
    post(world, section, {"type": "actions", "elements": [button("Go") | {"text": plain(MARKUP[:70])}]})
    world.checkpoint(MARKUP, state={MARKUP: steering})
    mail, far = EmailMessage(), neighbour.url
    mail["Subject"] = MARKUP
    mail.set_content(
        f'<link rel=stylesheet href="{far}/css"><meta http-equiv=refresh content="0;url={far}/moved">'
        f'<style>@import "{far}/import"; p {{ background: url({far}/css-image) }}</style><img src="{far}/pixel">'
        f'<script>fetch("{far}/script")</script><iframe src="{far}/frame"></iframe><p><a href="{far}/link">Hello</a>',
        subtype="html",
    )
    with world.smtp() as client:
        client.login(world.env["SMTP_USER"], world.env["SMTP_PASSWORD"])
        client.send_message(mail, "app@example.com", ["ana@example.com"])
    never = {"name": MARKUP, "never": ["ticket.opened", "message.posted", "mail.sent"]}
    folder = service.home / "receipts" / world.finish(never)["id"]

    run = f"{home}/runs/{world.id}"
    for url in (run, *(f"{run}/world/{tab}" for tab in TABS), (folder / "receipt.html").as_uri()):
        page.goto(url)
        shown = page.locator("main" if "/world/" not in url else ".world > section")
        expect(shown).to_contain_text(MARKUP)
        assert page.locator("#pwned, main img, main script, a[href^=javascript]").count() == 0, url
        assert "\u202e" not in page.content()
        if url.endswith("mail"):
            expect(page.locator("iframe")).to_have_attribute("sandbox", "")
            page.frame_locator("iframe").get_by_text("Hello").click()
    assert neighbour.seen == []

    markdown = service.command("summary", folder).stdout
    rendered = Html(MarkdownIt("commonmark", {"html": True}).enable("table").render(markdown))
    assert MARKUP in rendered.text.replace("\N{WORD JOINER}", "")
    assert not rendered.tags & {"img", "script", "i", "a"}
    terminal = service.command("trace", world.id).stdout
    assert "<script>" in terminal
    assert not {"\x1b", "\u202e"} & set(terminal + markdown)


@pytest.mark.slow
def test_the_app_on_another_port_gets_no_part_of_the_session_and_cannot_post(signed_in, service, neighbour):
    page, home = signed_in
    world, place = service.open(), home.removeprefix(service.url)
    post(world, {"type": "section", "text": {"type": "mrkdwn", "text": f"<{neighbour.url}/form|the app>"}})
    # It is even told the session's place here, which it has no way to learn.
    neighbour.pages["/form"] = (
        f'<form method=post action="{home}/runs/{world.id}/world/money">'
        "<input name=do value=advance><input name=by value=1d><button>Post</button></form>"
    )
    page.goto(f"{home}/runs/{world.id}/world/slack")
    page.get_by_role("link", name="the app", exact=True).click()
    page.get_by_role("button", name="Post").click()
    expect(page.get_by_text("another origin is refused")).to_be_visible()
    assert world.trace(kind="clock") == []
    (cookie,) = page.context.cookies()
    assert neighbour.seen
    assert not [text for text in (cookie["value"], place, service.token) if text in "".join(neighbour.seen)]
    assert service.token not in service.log + cookie["value"] + home
    assert send(service.url, "GET", "/api/runs", headers={"Cookie": f"greenroom={cookie['value']}"}).status == 401


@pytest.mark.slow
def test_a_link_without_a_session_finds_this_browsers(signed_in, service, violated):
    page, home = signed_in
    page.goto(home + "/")
    for start in (service.url, f"{service.url}/s/{'0' * 20}"):
        page.goto(f"{start}/runs/{violated[0].id}?key=case-1", wait_until="commit")
        expect(page.get_by_role("heading", name="a blind retry")).to_be_visible()
        assert page.url == f"{home}/runs/{violated[0].id}?key=case-1"


@pytest.mark.slow
def test_a_person_walks_a_world_by_hand_and_a_live_update_keeps_what_they_typed(signed_in, service, app):
    page, home = signed_in
    world = service.open(webhooks={"slack": app.url + "/slack"})
    page.goto(f"{home}/runs/{world.id}/world/tickets")
    for label, text in (("From", "ana@example.com"), ("Subject", "Costs ${price}"), ("Message", "Two\nlines")):
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name="Open the ticket").click()
    expect(page.get_by_role("heading", name="Costs ${price}")).to_be_visible()
    page.get_by_label("Reply as").fill("Half a tho")
    world.play({"ticket": {"from": "bo@example.com", "subject": "Another", "body": "Hello"}})
    expect(page.get_by_role("link", name="Another")).to_be_visible()
    page.keyboard.type("ught")
    page.get_by_role("button", name="Send the reply").click()
    expect(page.locator(".said").last).to_contain_text("Half a thought")
    page.get_by_label("How far").fill("20d")
    page.keyboard.press("Enter")
    expect(page.locator("#clock")).to_contain_text("advanced by 20 d")
    page.get_by_label("When").fill("stripe POST /v1/refunds")
    page.get_by_role("button", name="Arm the fault").click()
    expect(page.locator("#faults")).to_contain_text("Armed")
    assert world.stripe("POST", "/v1/refunds", charge="ch_ana").status == 429
    expect(page.locator("#faults")).to_contain_text("Fired 1 time")


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_page_fits_a_phone_has_contrast_and_names_its_controls(signed_in, service, violated, scheme):
    page, home = signed_in
    world, receipt = violated
    opened = service.open(seed="acme", name="x" * 200)
    opened.play({"ticket": {"from": "ana@example.com", "subject": "y" * 200, "body": "z" * 500}})
    post(opened, {"type": "actions", "elements": [button("Approve", style="primary"), button("No", style="danger")]})
    paths = [
        "/",
        "/runs",
        "/worlds",
        "/compare?key=k",
        "/fidelity",
        f"/rehearsals/{receipt['id']}",
        f"/runs/{world.id}",
        "/search?q=ch_ana",
        "/nothing",
    ]
    urls = [home + path for path in (*paths, *(f"/runs/{opened.id}/world/{tab}" for tab in TABS))]
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 360, "height": 740})
    try:
        for url in (*urls, (service.home / "receipts" / receipt["id"] / "receipt.html").as_uri()):
            page.goto(url)
            found = page.evaluate(AUDIT)
            assert found == {"width": 360, "faint": [], "unnamed": [], "dark": scheme == "dark"}, url
    finally:
        page.emulate_media(color_scheme="light")
        page.set_viewport_size({"width": 1280, "height": 720})


# Text must stand at 4.5 to 1 against the nearest solid colour behind it.
AUDIT = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const rgba = (css) => { pen.clearRect(0, 0, 1, 1); pen.fillStyle = css; pen.fillRect(0, 0, 1, 1);
    return [...pen.getImageData(0, 0, 1, 1).data]; };
  const light = (css) => rgba(css).slice(0, 3).map((c) => c / 255)
    .map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (node) => { const css = getComputedStyle(node).backgroundColor;
    return rgba(css)[3] === 255 ? css : behind(node.parentElement); };
  const contrast = (node) => { const pair = [light(getComputedStyle(node).color), light(behind(node))];
    return Math.max(...pair) / Math.min(...pair); };
  const all = [...document.body.querySelectorAll("*")].filter((node) => node.checkVisibility());
  const speaks = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  return {
    width: document.documentElement.scrollWidth,
    faint: all.filter((node) => speaks(node) && contrast(node) < 4.5).map((node) => node.outerHTML),
    unnamed: all.filter((node) => node.matches("input, select, textarea") && !node.labels.length && !node.ariaLabel)
      .map((node) => node.outerHTML),
    dark: light(behind(document.body)) < 0.5,
  };
}"""
