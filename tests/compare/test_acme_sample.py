"""A sample of test_acme.py, with the command line's and the control API's own behaviour."""

import json

import pytest
from mcp import Client, StdioServerParameters

from tests.agents.client import connected, http_client
from tests.cli.support import GREENROOM, environment, greenroom
from tests.compare.production import production
from tests.service.harness import Service

STATUS = "stripe.subscription_status"
CHANGE = {"fact": STATUS, "rehearsal": "canceled", "production": "cancel_scheduled", "reason": "Policy of May"}


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    plans = dict.fromkeys(["plain-1", "period-end-1", "newer-1"], "month")
    with production(tmp_path_factory.mktemp("live"), ["the plain path"], plans) as live:
        live.ask(*plans)
        live.choose("A refund", *plans)
        live.pass_on()
        live.observed()
        live.stop()
        yield live


def test_the_same_behaviour_is_same(live):
    result = live.result("plain-1")
    assert (result["result"], result["boundary"], result["differences"]) == ("same", None, [])
    assert (result["scenario"], result["receipt"]) == ("the plain path", live.receipt["id"])
    assert {row["fact"] for row in result["table"][-1]["facts"] if row["outcome"] != "agrees"} == {"mailbox.mails"}
    assert "not signed" in result["notes"][-1]


def test_the_report_shows_the_boundary_and_the_flag_that_accepts_it(live):
    report = live.compare("--key", "period-end-1")
    lines = [" ".join(line.split()) for line in report.out.splitlines()]
    assert report.status == 1
    assert {"Last agreed: received", "First different: canceled"} < set(lines)
    assert f"{STATUS} canceled cancel_scheduled differs" in lines
    (flags,) = (line.split()[:-1] for line in lines if line.startswith("--accept"))
    result = live.result("period-end-1", *flags, "Policy of May")
    assert (result["result"], [each["accepted"] for each in result["differences"]]) == ("same", ["Policy of May"])


def test_a_period_has_each_case_and_the_file_declares_what_is_known(live, tmp_path):
    result = live.compare("--since", "1h", "--json")
    assert (result.status, result.json["counts"]) == (1, {"same": 1, "different": 1, "inconclusive": 1})
    declared = {"comparable": ["1.0.0", "1.1.0"], "accept": [CHANGE]}
    (tmp_path / "greenroom.yaml").write_text(json.dumps({"workflow": "cancellation", "compare": declared}))
    result = live.compare("--since", "1h", "--file", tmp_path)
    assert (result.status, "3 cases: 3 same" in result.out, "Policy of May" in result.out) == (0, True, True)
    empty = live.compare("--since", "2h", "--until", "1h", "--json")
    assert (empty.status, empty.json["cases"]) == (3, [])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "either --key"),
        ("--key k --since 1h", "either --key"),
        ("--since soon", "soon"),
        ("--key k --max-age 5", "not a duration"),
        ("--key k --scenario plain", "no scenario 'plain'"),
        ("--key k --accept stripe.refunds=1:2", "with a reason"),
        ("--key k --accept stripe.refunds --reason x", "FACT=REHEARSAL:PRODUCTION"),
        ("--key k --accept stripe.refund=1:2 --reason x", "Did you mean 'stripe.refunds'?"),
        ("--key k --file absent.yaml", "absent.yaml"),
    ],
)
def test_a_mistake_in_the_options_is_named(live, arguments, words):
    result = live.compare(*arguments.split())
    assert (result.status, result.out, words in result.err) == (2, "", True), result.err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("compare:\n  accept:\n    - {fact: stripe.refunds, rehearsal: 1, production: 2}", ":4: "),
        ("compare: {comparabel: [a]}", "Did you mean 'comparable'?"),
        ("compare: {comparable: 1.1}", "'comparable'"),
        ("compare: yes", "'compare'"),
    ],
)
def test_a_mistake_in_the_file_is_named(live, tmp_path, text, words):
    (tmp_path / "greenroom.yaml").write_text(f"workflow: cancellation\n{text}")
    result = greenroom(tmp_path, "compare", live.folder / "receipt", "--key", "k")
    assert (result.status, words in result.err) == (2, True), result.err


@pytest.mark.slow
def test_the_control_api_compares_with_a_stored_receipt_and_reads_no_path(live, request):
    service, asked = Service(live.folder / ".greenroom"), {"receipt": live.receipt["id"]}
    request.addfinalizer(service.kill)

    def post(path="", **body):
        return service.api("POST", f"/api/compare{path}", asked | body)

    assert post(key="period-end-1").json | {"notes": []} == live.result("period-end-1") | {"notes": []}
    assert post(key="period-end-1", accept=[CHANGE]).json["result"] == "same"
    first = post("/period", since="1h", limit=2, comparable=["1.1.0"]).json
    rest = post("/period", since="1h", limit=2, after=first["next"]).json
    assert [(case["key"], case["result"]) for case in [*first["data"], *rest["data"]]] == [
        ("newer-1", "same"),
        ("period-end-1", "different"),
        ("plain-1", "same"),
    ]
    assert rest["next"] is None
    assert [post(key="k", receipt=name).status for name in ("receipt", str(live.folder / "receipt"))] == [404, 400]
    assert post(key="k", scenario="plain").status == post(key="k", max_age="soon").status == 400
    with connected(http_client(service, "auto"), live.folder) as agent:
        same, other = (agent("compare_receipt", key=key, **asked) for key in ("plain-1", "period-end-1"))
        assert "no file is read" in agent.refused("compare_receipt", key="k", path=str(live.folder), **asked)
    assert (same["result"], other["result"]) == ("same", "different")
    assert other["differences"] == post(key="period-end-1").json["differences"]
    assert "Traceback" not in service.log


@pytest.mark.slow
def test_an_agent_over_stdio_gets_what_the_file_declares(live, tmp_path):
    (tmp_path / "greenroom.yaml").write_text(json.dumps({"workflow": "cancellation", "compare": {"accept": [CHANGE]}}))
    env = environment(GREENROOM_HOME=str(live.folder / ".greenroom"))
    server = StdioServerParameters(command=GREENROOM[0], args=[*GREENROOM[1:], "mcp"], env=env, cwd=tmp_path)
    asked = {"receipt": live.receipt["id"], "key": "period-end-1"}
    with connected(Client(server), tmp_path) as agent:
        found = agent("compare_receipt", **asked)
        assert (found["result"], found["differences"][0]["accepted"]) == ("same", "Policy of May")
        assert agent("compare_receipt", path=str(live.folder), **asked)["result"] == "different"
        assert "absent.yaml" in agent.refused("compare_receipt", path="absent.yaml", **asked)
