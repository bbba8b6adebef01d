"""Replaying Stripe's kind of traffic."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from greenroom.fidelity import recording as reading
from tests.cli.support import greenroom
from tests.fidelity.support import Recorder, install, stripe_with, supply, write_recording
from tests.support import ROOT, SHARED

COUNTS = ("agree", "differ", "unsupported", "skipped")
LINE = {"cassette": "c", "seq": 0, "method": "GET", "path": "/v1/customers", "status": 200, "response": {}}


@pytest.fixture
def record(serve):
    return Recorder(serve())


@pytest.fixture
def story(record):
    """A subscription to a price that was there before, its renewal, and a refund that is repeated."""
    record("POST", "/v1/products", "id=basic&name=Basic", record=False)
    terms = "product=basic&currency=usd&unit_amount=900&recurring[interval]=month&nickname=Monthly"
    price = record("POST", "/v1/prices", terms, record=False)["id"]
    record.served.advance(86400)
    customer = record.paying_customer()
    record("POST", "/v1/subscriptions", f"customer={customer}&items[0][price]={price}&expand[]=latest_invoice")
    record.served.advance(33 * 86400)
    record("POST", "/v1/customers")
    charges = record("GET", "/v1/charges", query=f"customer={customer}")["data"]
    assert len(charges) == 2
    for _ in range(2):
        record("POST", "/v1/refunds", f"charge={charges[0]['id']}")
    assert record.lines[-1]["status"] == 400
    return record.lines


def replayed(folder, lines, *more):
    return greenroom(folder, "fidelity", "--recording", write_recording(folder / "r.jsonl", lines), *more)


def outcomes(result):
    return [call["outcome"] for call in result.json["calls"]]


def differences(result):
    return [(each["field"], each["kind"]) for call in result.json["calls"] for each in call["differences"]]


def test_ids_are_mapped_prices_made_first_and_the_clock_follows(tmp_path, story):
    result = replayed(tmp_path, story, "--json")
    assert differences(result) == []
    assert list(result.json.items())[:5] == [*zip(COUNTS, (6, 0, 0, 0), strict=True), ("share", 1)]
    assert (result.status, result.json["service"]) == (0, "stripe")


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"amount": 901}, ("refund.amount", "value")),
        ({"amount": "900"}, ("refund.amount", "type")),
        ({"surprise": None}, ("refund.surprise", "extra")),
        ({"created": 1_700_000_000}, ("refund.created", "value")),
        ({"charge": "ch_" + "A" * 24}, ("refund.charge", "id")),
        ({"id": "ch_" + "A" * 24}, ("refund.id", "id")),
    ],
)
def test_a_broken_twin_differs(tmp_path, monkeypatch, story, change, difference):
    install(monkeypatch, stripe_with(change=lambda body: body | change if body.get("object") == "refund" else body))
    result = replayed(tmp_path, story, "--json")
    assert differences(result) == [difference]
    assert (result.status, result.json["differ"], result.json["unlisted"], result.json["share"]) == (1, 1, 1, 5 / 6)


def test_status_error_code_and_missing_fields_differ(tmp_path, record):
    for path in ("/v1/customers/cus_none", "/v1/customers/cus_none", "/v1/customers"):
        record("GET", path)
    record.lines[0]["status"] = 400
    record.lines[1]["response"]["error"]["code"] = "other"
    record.lines[2]["response"] |= {"surprise": 1, "data": [1]}
    assert differences(replayed(tmp_path, record.lines, "--json")) == [
        ("(status)", "status"),
        ("(error)", "error"),
        ("error.code", "value"),
        ("data", "length"),
        ("surprise", "missing"),
    ]


def test_a_call_is_listed_only_if_a_gap_covers_each_difference_on_its_route(tmp_path, monkeypatch, record):
    id = record("POST", "/v1/customers")["id"]
    record("GET", f"/v1/customers/{id}")
    record("GET", f"/v1/customers/{id}")
    for line in record.lines:
        line["response"] |= {"balance": 5, "invoice_prefix": "OTHER", "tax_exempt": None}
    record.lines[2]["response"]["invoice_prefix"] = 5
    rules = {
        "volatile": [{"field": "*.invoice_prefix", "why": "Random."}],
        "account": [{"field": "customer.tax_exempt", "why": "A setting."}],
        "gaps": [{"name": "balances", "route": "GET /v1/customers/{id}", "field": "customer.bal*", "why": "Known."}],
    }
    install(monkeypatch, stripe_with(supply(tmp_path / "twin", **rules)))
    result = replayed(tmp_path, record.lines, "--json")
    gaps = [{each["gap"] for each in call["differences"]} for call in result.json["calls"]]
    assert gaps == [{None}, {"balances"}, {"balances", None}]
    assert (result.status, result.json["differ"], result.json["unlisted"]) == (1, 3, 2)

    record.lines[0]["response"]["balance"] = 0
    result = replayed(tmp_path, record.lines[:2])
    assert result.status == 0
    assert "balances: Known." in result.out
    assert "50.0% of the 2 judged calls agree" in result.out


def test_what_is_unsupported_and_what_is_skipped(tmp_path, record):
    before = record("POST", "/v1/customers", record=False)["id"]
    record.served.advance(3600)
    old = record("POST", "/v1/customers")["id"]
    record("GET", f"/v1/customers/{old}")
    record("POST", "/v1/customers")
    record("POST", "/v1/customers")
    record("GET", "/v1/issuing/cards")
    record("GET", f"/v1/customers/{before}")
    record("GET", "/v1/customers")
    record("GET", "/v1/customers/cus_" + "A" * 14)
    record.lines[0]["req_headers"] = {"Stripe-Version": "2025-01-27.acacia"}
    record.lines[2]["req_headers"]["Stripe-Account"] = "acct_1"
    record.lines[4]["status"] = 200
    result = replayed(tmp_path, record.lines, "--json")
    assert [(call["outcome"], call["reason"]) for call in result.json["calls"]] == [
        ("unsupported", "an API version before 2025-02"),
        ("unsupported", "needs an object from an unsupported call"),
        ("unsupported", "Connect"),
        ("agree", None),
        ("unsupported", "501 for GET /v1/issuing/cards"),
        ("skipped", "needs an object that the recording never created"),
        ("skipped", "needs an object that the recording never created"),
        ("agree", None),
    ]
    nothing_judged = replayed(tmp_path, record.lines[:3], "--json")
    assert (nothing_judged.status, nothing_judged.json["share"]) == (3, None)


def test_a_call_whose_object_the_twin_failed_to_make_differs(tmp_path, record):
    record("GET", f"/v1/customers/{record('POST', '/v1/customers')['id']}")
    record.lines[0]["body"] = "nope=1"
    assert outcomes(replayed(tmp_path, record.lines, "--json")) == ["differ", "differ"]


def test_each_cassette_has_a_fresh_world_and_is_played_in_order(tmp_path, record):
    record("POST", "/v1/customers")
    record("GET", "/v1/customers")
    lines = [line | {"cassette": name, "seq": seq} for seq, line in enumerate(record.lines) for name in "ab"]
    assert outcomes(replayed(tmp_path, lines[::-1], "--json")) == ["agree"] * 4


def test_a_coupon_is_made_from_what_another_cassette_shows(tmp_path, record):
    record("POST", "/v1/coupons", "id=HALF&percent_off=50&duration=forever", record=False)
    record("GET", "/v1/coupons/HALF")
    record("DELETE", "/v1/coupons/HALF")
    record("GET", "/v1/coupons/HALF")
    record("POST", "/v1/coupons", "id=HALF&percent_off=50&duration=forever")
    lines = [line | {"cassette": str(number)} for number, line in enumerate(record.lines)]
    result = replayed(tmp_path, lines, "--json")
    assert (outcomes(result), differences(result)) == (["agree"] * 4, [])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (b"{", "r.jsonl:3: this is not JSON"),
        (b'"\xff"', "r.jsonl:3: this is not JSON"),
        (b"[]", "r.jsonl:3: this is not a JSON object"),
        (b"[" * 100 + b"]" * 100, "r.jsonl:3: this is not JSON: nested deeper"),
        (b'{"cassette": "c", "seq": 1}', "r.jsonl:3: 'method' is missing"),
        (LINE | {"status": "200"}, "r.jsonl:3: 'status' is wrong"),
        (LINE | {"path": "v1/customers"}, "r.jsonl:3: 'path' is wrong"),
        (LINE | {"req_headers": {"A": "b\r\nC: d"}}, "r.jsonl:3: 'req_headers' is wrong"),
        (LINE, "r.jsonl:3: line 1 has the same cassette and seq"),
        (LINE | {"seq": 1, "body": "x" * 2000}, "r.jsonl:3: the recording is over its limits"),
    ],
)
def test_a_bad_recording_gets_file_line_and_cause(tmp_path, monkeypatch, second, message):
    monkeypatch.setattr(reading, "MAX_LINE", 1000)
    second = second if isinstance(second, bytes) else json.dumps(second).encode()
    (tmp_path / "r.jsonl").write_bytes(json.dumps(LINE).encode() + b"\n\n" + second)
    result = greenroom(tmp_path, "fidelity", "--recording", "r.jsonl", "--json")
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("lines", "more", "message"),
    [
        ([], [], "has no calls"),
        ([LINE | {"path": "/nobody"}], [], "Name the service"),
        ([LINE | {"path": "/api/v2/tickets.json"}], ["stripe"], "those of zendesk, not of stripe"),
        ([LINE], ["-k", "zz"], "no cassette has 'zz'"),
        ([LINE], ["--recording", "absent.jsonl"], "absent.jsonl: the recording cannot be read"),
    ],
)
def test_a_recording_that_cannot_be_used_is_status_2(tmp_path, lines, more, message):
    result = replayed(tmp_path, lines, *more)
    assert result.status == 2
    assert message in result.err


WORDS = st.sampled_from(
    ["object", "id", "data", "error", "code", "message", "created", "product", "price", "plan", "coupon", "line_item",
     "pricing", "price_details", "description", "recurring", "resource_missing", "cus_A1234567890123", "http://[", "/"]
)  # fmt: skip
ANY = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | WORDS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=5),
    max_leaves=12,
)
CALLS = st.fixed_dictionaries(
    {
        "method": st.sampled_from(["GET", "POST", "HEAD"]),
        "path": st.tuples(st.sampled_from(["/v1/customers", "/v1/prices/", "/v1/"]), st.text(max_size=3)).map("".join),
        "query": st.text(max_size=6) | st.dictionaries(WORDS, ANY, max_size=2),
        "body": ANY,
        "status": st.sampled_from([200, 401, 404]),
        "headers": st.fixed_dictionaries({"date": ANY}),
        "response": ANY
        | st.tuples(WORDS, st.dictionaries(WORDS, ANY)).map(lambda x: x[1] | {"object": x[0], "id": "a"}),
    }
)


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(CALLS, min_size=1, max_size=4))
def test_any_json_in_a_call_is_counted(tmp_path, lines):
    result = replayed(tmp_path, [*lines, LINE], "stripe", "--json")
    assert result.err == ""
    assert sum(result.json[name] for name in COUNTS) == len(lines) + 1


def test_the_real_recording_agrees_but_for_listed_gaps(tmp_path):
    path = SHARED / "data" / "stripe" / "recorded.jsonl"
    if not path.exists():
        pytest.skip("the recording is not here")
    summary = greenroom(tmp_path, "fidelity", "--recording", path, "--json").json
    assert sum(summary[name] for name in COUNTS) == 583
    by_reason = {group["reason"]: group["calls"] for group in summary["not_judged"]}
    assert by_reason["an API version before 2025-02"] == 150
    skipped_for = {call["detail"].partition("_")[0] for call in summary["calls"] if call["outcome"] == "skipped"}
    assert skipped_for <= {"cus", "pm", "pi", "in"}
    assert summary["agree"] + summary["differ"] >= 250
    assert summary["share"] >= 0.9
    assert [call for call in summary["calls"] if any(each["gap"] is None for each in call["differences"])] == []
    readme = (ROOT / "twins/stripe/README.md").read_text()
    assert "| " + " | ".join(str(summary[name]) for name in COUNTS) + f" | {summary['share']:.1%} |" in readme
