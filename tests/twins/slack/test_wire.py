import json
import re
from importlib import import_module
from pathlib import Path
from urllib.parse import urlencode

import pytest
from slack_sdk import WebClient
from slack_sdk.web.async_client import AsyncWebClient

import greenroom_slack
from greenroom_core.scrub import Scrubber
from greenroom_core.wire import Request, Site
from greenroom_slack import SlackTwin
from greenroom_slack.wire.registry import SERVED
from tests.support import SHARED
from tests.twins.slack.helpers import BOT, client_of, error, failure, methods_named_in, section, send, texts

FORM = "application/x-www-form-urlencoded"
JSON = "application/json; charset=utf-8"
LIVE = "xoxb-" + "1234567890-0987654321-NotMintedByThisRun"


def call(world, method, body=None, content_type=FORM):
    headers = {"Authorization": f"Bearer {world.env['SLACK_BOT_TOKEN']}", "Content-Type": content_type}
    return send(world.env["SLACK_API_URL"] + method, body, headers)[1]


def test_auth_test_names_the_bot_that_messages_name(world, slack, post):
    who, message = slack.auth_test(), post()["message"]
    assert (who["user_id"], who["bot_id"], who["team_id"]) == (BOT, message["bot_id"], message["team"])
    assert message["user"] == BOT
    assert who.headers["Content-Type"] == JSON
    assert world.env["SLACK_API_URL"] == world.env["SLACK_BASE_URL"] + "/api/"


def test_api_test_echoes_with_or_without_a_token(world, slack):
    for client in (slack, WebClient(base_url=slack.base_url), client_of(world, world.env["SLACK_APP_TOKEN"])):
        assert client.api_test(foo="bar")["args"] == {"foo": "bar"}
        assert error(client.api_test, error="my_error") == "my_error"


def test_bad_credentials_are_refused_and_never_repeated(world, slack):
    assert error(WebClient(base_url=slack.base_url).auth_test) == "not_authed"
    assert error(client_of(world, "wrong").auth_test) == "invalid_auth"
    app = client_of(world, world.env["SLACK_APP_TOKEN"])
    assert error(app.chat_postMessage, channel="CAPPROVALS", text="x") == "not_allowed_token_type"
    refused = send(slack.base_url + "api.test", urlencode({"token": LIVE}).encode())
    assert refused == (200, {"ok": False, "error": "invalid_auth"})
    assert "NotMinted" not in str(world.entries())
    assert world.effects() == []


def test_a_token_counts_in_a_form_but_not_in_a_query_or_json(world):
    url, token = world.env["SLACK_API_URL"] + "auth.test", {"token": world.env["SLACK_BOT_TOKEN"]}
    assert send(url, urlencode(token).encode())[1]["ok"]
    assert send(f"{url}?{urlencode(token)}")[1]["error"] == "not_authed"
    assert send(url, json.dumps(token).encode(), {"Content-Type": JSON})[1]["error"] == "not_authed"
    assert [entry.data["params"] for entry in world.entries("call")] == [{}, {}, {}]


def test_the_secret_pattern_finds_tokens_and_spares_words(world):
    scrub = Scrubber([SlackTwin.secret_pattern])
    minted = [world.env["SLACK_BOT_TOKEN"], world.env["SLACK_APP_TOKEN"]]
    for token in (*minted, LIVE, LIVE.replace("xoxb", "xoxp"), LIVE.replace("xoxb", "xoxe-1")):
        assert scrub(f"a\\n{token} b".encode()) == b"a\\n[redacted] b"
    assert not scrub.finds("xoxo-hugs-and-kisses inboxapp-production xoxb- tokens")


def test_every_encoding_makes_the_same_message_and_trace(world):
    sent = {"channel": "CAPPROVALS", "text": "Añ+o ✓", "blocks": [section("Body", block_id="b")]}
    flat = sent | {"blocks": json.dumps(sent["blocks"])}
    parts = "".join(f'--x\r\nContent-Disposition: form-data; name="{k}"\r\n\r\n{v}\r\n' for k, v in flat.items())
    replies = [
        call(world, "chat.postMessage", json.dumps(sent).encode(), JSON),
        call(world, "chat.postMessage", json.dumps(flat).encode(), JSON),
        call(world, "chat.postMessage", urlencode(flat).encode()),
        call(world, f"chat.postMessage?{urlencode(flat)}"),
        call(world, "chat.postMessage", f"{parts}--x--\r\n".encode(), "multipart/form-data; boundary=x"),
    ]
    assert all(reply["ok"] and "warning" not in reply for reply in replies)
    assert [effect["text"] for effect in world.effects()] == ["Añ+o ✓\nBody"] * 5
    assert [entry.data["params"] for entry in world.entries("call")] == [sent] * 5


async def test_the_async_client_works(world):
    slack = AsyncWebClient(world.env["SLACK_BOT_TOKEN"], base_url=world.env["SLACK_API_URL"])
    posted = await slack.chat_postMessage(channel="approvals", text="Hi")
    await slack.reactions_add(channel="CAPPROVALS", timestamp=posted["ts"], name="eyes")
    assert texts(await slack.conversations_history(channel="CAPPROVALS", oldest=posted["ts"], inclusive=True)) == ["Hi"]


def test_json_warns_without_a_charset_and_is_unread_by_form_only_methods(world):
    reply = call(world, "chat.postMessage", b'{"channel":"approvals","text":"x","blocks":null}', "application/json")
    assert (reply["warning"], reply["response_metadata"]) == ("missing_charset", {"warnings": ["missing_charset"]})
    assert call(world, "users.lookupByEmail", b'{"email":"maria@example.com"}', JSON)["error"] == "invalid_arguments"


@pytest.mark.parametrize(
    ("body", "content_type", "code"),
    [
        (b"{", JSON, "invalid_json"),
        (b"[" * 200 + b"]" * 200, JSON, "invalid_json"),
        (b"[]", JSON, "json_not_object"),
        (b"{}", "application/json; charset=utf-16", "invalid_charset"),
        (b"a=b", "text/xml", "invalid_post_type"),
        (b"a=b", "", "missing_post_type"),
        (b"a[b]=c", FORM, "invalid_array_arg"),
        (b"\xff\xfe", "multipart/form-data; boundary=x", "invalid_form_data"),
        (b"--x--", "multipart/form-data; boundary*=x; boundary*0=y", "invalid_form_data"),
        (b"text=x", FORM, "invalid_arguments"),
        (b'{"channel": ["approvals"], "text": "x"}', JSON, "invalid_arguments"),
        (b"channel=approvals&blocks=%5B", FORM, "invalid_blocks_format"),
    ],
)
def test_a_bad_request_gets_slacks_error(world, body, content_type, code):
    assert call(world, "chat.postMessage", body, content_type)["error"] == code
    assert world.entries("call")[-1].data["refused"] == code
    assert world.entries("change") == []


def test_only_the_app_token_opens_a_socket(world, slack):
    opened = slack.apps_connections_open(app_token=world.env["SLACK_APP_TOKEN"])
    assert opened["url"].startswith(world.origin.replace("http", "ws"))
    assert error(slack.apps_connections_open, app_token=slack.token) == "not_allowed_token_type"


def test_what_slack_has_and_the_twin_lacks_is_a_501(world, slack, post):
    ts = post()["ts"]
    gaps = {
        "POST /api/search.messages": lambda: slack.search_messages(query="refund"),
        "the parameter file_ids of": lambda: slack.chat_update(channel="CAPPROVALS", ts=ts, text="x", file_ids=["F1"]),
        "parameter parse": lambda: post(parse="full"),
        "type video at /blocks/0": lambda: post(blocks=[{"type": "video"}]),
        "/attachments/0/actions": lambda: post(attachments=[{"fallback": "x", "actions": [{"type": "button"}]}]),
        "/metadata/entities": lambda: post(metadata={"entities": []}),
    }
    for named, attempt in gaps.items():
        response = failure(attempt)
        assert response.status_code == 501
        assert named in response["response_metadata"]["messages"][0]
        assert named in world.entries("call")[-1].data["unsupported"]
    assert len(world.effects()) == 1


def test_what_slack_lacks_gets_slacks_treatment(slack, post):
    assert error(slack.api_call, "chat.postMassage") == "unknown_method"
    assert post(team_id="T1", colour="red")["ok"]


@pytest.mark.parametrize(
    ("do", "code", "status", "said"),
    [
        ("rate_limit", None, 429, "ratelimited"),
        ("server_error", None, 500, "internal_error"),
        ("auth_error", None, 200, "invalid_auth"),
        ("refuse", "restricted_action", 200, "restricted_action"),
    ],
)
def test_faults_take_slacks_shape(world, post, do, code, status, said):
    world.arm(when="slack * /api/chat.postMessage", do=do, code=code)
    response = failure(post)
    assert (response.status_code, response.data) == (status, {"ok": False, "error": said})
    assert response.headers.get("Retry-After") == ("1" if status == 429 else None)
    assert world.effects() == []


def test_the_sdks_retry_after_a_lost_reply_posts_twice(world, post):
    world.arm(when="effect message.posted", do="lose_reply")
    post()
    assert len(world.effects("message.posted")) == 2


def test_reads_are_no_writes_although_they_are_posted():
    def writes(name):
        return SlackTwin().describe(Request(Site("slack", "", b""), "POST", f"/api/{name}")).write

    reads = {name.rpartition(".")[2] for name in SERVED if not writes(name)}
    assert reads <= {
        *("test", "info", "list", "get", "history", "replies", "members", "conversations"),
        *("getPermalink", "getPresence", "lookupByEmail"),
    }
    assert not any(writes(name) for name in SERVED if name.rpartition(".")[2] in reads)
    assert not any(map(writes, ["search.messages", "pins.list", "team.info"]))
    assert all(map(writes, ["views.open", "files.getUploadURLExternal", "pins.add"]))


def test_the_coverage_table_lists_the_served_methods_and_each_has_a_test():
    readme = (Path(greenroom_slack.__file__).parent.parent / "README.md").read_text()
    assert set(re.findall(r"^\| `(\w+\.[\w.]+)` \|", readme, re.MULTILINE)) == set(SERVED)
    modules = [import_module(f"tests.twins.slack.{path.stem}") for path in Path(__file__).parent.glob("test_*.py")]
    tests = [test for module in modules for name, test in vars(module).items() if name.startswith("test_")]
    assert set(SERVED).difference(*map(methods_named_in, tests)) == set()
    assert f"{len(SERVED)} methods" in readme
    assert {method for method, _ in SlackTwin().paths()} == {"*"}


def test_the_catalog_and_the_served_methods_agree_with_the_spec():
    spec = SHARED / "data/slack/methods.json"
    if not spec.exists():
        pytest.skip("Slack's spec is not on this machine")
    catalog = json.loads((Path(greenroom_slack.__file__).parent / "catalog.json").read_text())
    for name, method in json.loads(spec.read_text())["methods"].items():
        assert set(method["args"]) - {"token"} <= set(catalog[f"* /api/{name}"])
        if name in SERVED:
            assert SERVED[name].json == bool(method["json_input_supported"]), name
            assert SERVED[name].takes <= set(catalog[f"* /api/{name}"]), name
