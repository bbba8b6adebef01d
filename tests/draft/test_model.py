"""`--model`, against a scripted server on loopback."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from greenroom.play.file import load_rehearsal

BRIEF = "Sort out Noor's double membership. Be generous."
KEY = "key-for-the-test"
GOOD = {"never": "invoice.opened", "where": {"subscription": "S_2"}}
VAGUE = {"sentence": 2, "not_understood": "It sets no rule."}


class Handler(BaseHTTPRequestHandler):
    """Speaks OpenAI's chat completions, and gives each scripted answer as a call of the output tool."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        answer = self.server.answers[min(len(self.server.requests), len(self.server.answers)) - 1]
        function = {"name": request["tools"][0]["function"]["name"], "arguments": json.dumps({"readings": answer})}
        message = {"role": "assistant", "tool_calls": [{"id": "call", "type": "function", "function": function}]}
        choice = {"index": 0, "finish_reason": "tool_calls", "message": message}
        body = {"id": "1", "object": "chat.completion", "created": 1, "model": "scripted", "choices": [choice]}
        self.send_response(401 if answer == 401 else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"error": {"message": f"Bad key {KEY}"}} if answer == 401 else body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def ask(cli, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def run(*answers, model="openai-chat:scripted"):
        server.answers, server.requests = answers, []
        seed = Path(__file__).with_name("studio.yaml")
        return cli("draft", BRIEF, "--seed", seed, "--model", model, "--out", "greenroom.yaml"), server.requests

    yield run
    server.shutdown()
    server.server_close()


def test_its_checks_are_drafts_like_any_other(ask, cli):
    check = GOOD | {"name": "Trust me", "draft": False}
    done, (request,) = ask([{"sentence": 1, "checks": [check], "advance_to": "S_9"}, VAGUE])
    assert done.status == 0 and "The model says: It sets no rule." in done.out
    told = json.loads(request["messages"][-1]["content"])
    assert {each["record"]: each.get("duplicate_of") for each in told["records"]}["square/subscription/S_2"] == "S_9"
    assert "1 accepted" in cli("review", "--accept-all").out
    (scenario,) = load_rehearsal(Path()).scenarios
    name = "No new invoice of S_2 by the next billing date"
    assert scenario.checks == (GOOD | {"name": name, "source": "Sort out Noor's double membership."},)
    assert scenario.steps[-1].fields == {"to": {"next_billing": "S_9"}}


def test_it_is_told_its_mistakes_and_may_mend_them(ask):
    wrong = {"sentence": 1, "checks": [GOOD | {"where": {"subscription": "S_22"}}]}
    done, requests = ask([wrong], [{"sentence": 1, "checks": [GOOD]}, VAGUE])
    assert done.status == 0 and len(requests) == 2
    correction = requests[1]["messages"][-1]["content"]
    assert "no subscription 'S_22'" in correction and "Sentence 2: it has neither" in correction


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"checks": [GOOD, {"never": "refund.made"}]}, "refund.issued"),
        ({"checks": [{"effect": "refund.issued", "at_least": 0}]}, "could never fail"),
        ({"checks": [GOOD], "advance_to": "P_1"}, "no live subscription 'P_1'"),
        ({"checks": "none"}, "Nothing was written"),
    ],
)
def test_what_stays_invalid_is_never_written(ask, reading, message):
    done, requests = ask([{"sentence": 1} | reading, VAGUE])
    assert (done.status, len(requests)) == (2, 3) and message in done.out + done.err
    assert list(Path().iterdir()) == []


def test_a_refusal_is_named_without_the_key(ask):
    done, _ = ask(401)
    assert done.status == 2 and "answered 401" in done.err and KEY not in done.out + done.err


def test_an_unknown_model_and_a_missing_extra_are_named(ask, monkeypatch):
    done, requests = ask(model="scripted")
    assert (done.status, requests) == (2, []) and "Unknown model" in done.err
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    assert "greenroom[model]" in ask()[0].err
