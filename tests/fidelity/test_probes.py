import pytest

from greenroom.errors import InputError
from greenroom.fidelity.expectations import holds
from greenroom.fidelity.probes import load_probes
from greenroom.fidelity.recording import read_recording
from greenroom.fidelity.subject import subject_named
from greenroom.fidelity.values import ABSENT
from tests.cli.support import greenroom
from tests.fidelity.citations import citation_problems
from tests.fidelity.support import install, probe, stripe_with, supply, write_recording

CREATE = {"post": "/v1/customers", "form": {"name": "Ana"}, "save": "ana"}


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(*probes, json=True, change=None, **more):
        install(monkeypatch, stripe_with(supply(tmp_path / "twin", *probes, **more), change))
        return greenroom(tmp_path, "fidelity", *(["--json"] if json else []))

    return run


def test_stripe_has_sixty_probes_and_twenty_cite_a_recording():
    probes = load_probes(subject_named("stripe").vendor)
    assert len(probes) >= 60
    assert sum(each.evidence == "recorded" and bool(each.citations) for each in probes) >= 20
    assert {each.evidence for each in probes} == {"recorded", "spec", "docs", "inferred"}


def test_a_broken_twin_fails_stripes_own_probes(tmp_path, monkeypatch):
    arguments = ("fidelity", "stripe", "-k", "several partial refunds")
    assert greenroom(tmp_path, *arguments).status == 0
    install(monkeypatch, stripe_with(change=lambda body: body | {"amount": 1} if body["object"] == "refund" else body))
    result = greenroom(tmp_path, *arguments)
    assert result.status == 1
    assert "POST /v1/refunds: amount is 1, expected 1000" in result.out


def test_saved_values_reach_paths_parameters_and_expectations(run):
    update = {"post": "/v1/customers/${ana.id}", "form": {"metadata": {"at": "${ana.created + 5}"}}, "save": "after"}
    read = {"get": "/v1/customers/${ana.id}", "expect": {".": "${after}", "created": "${now}"}}
    result = run(probe("p", {"use": "ana"}, update, read), setups={"ana": [CREATE]})
    assert (result.status, result.json["agree"]) == (0, 1)


def test_each_probe_has_a_fresh_world(run):
    empty = {"get": "/v1/customers", "expect": {"data": []}}
    assert run(probe("a", empty, CREATE), probe("b", empty, CREATE)).json["agree"] == 2


def test_a_gap_may_differ_and_one_that_agrees_is_reported(run):
    wrong = probe("still", CREATE | {"status": 201}, gap="It answers 200.")
    result = run(wrong, probe("mended", CREATE, gap="It once failed."), json=False)
    assert result.status == 0
    assert "- gap  still" in result.out
    assert "now agrees  mended" in result.out


@pytest.mark.parametrize(
    ("step", "outcome", "problem"),
    [
        (CREATE | {"status": 201}, "differ", "the status is 200, expected 201"),
        (CREATE | {"expect": {"balance": False}}, "differ", "balance is 0, expected false"),
        (CREATE | {"expect": {"nope": None}}, "differ", "nope is absent, expected null"),
        (CREATE | {"expect_headers": {"Request-Id": {"absent": True}}}, "differ", "the header request-id is"),
        (CREATE | {"expect": {"id": "${ana.nope}"}}, "differ", "${ana.nope} has no value"),
        (CREATE | {"expect": {"name": "Bo"}, "within": "1h"}, "differ", 'name is "Ana"'),
        ({"get": "/v1/issuing/cards"}, "unsupported", "the status is 501"),
    ],
)
def test_a_probe_that_must_agree_and_does_not_is_status_1(run, step, outcome, problem):
    result = run(probe("p", step))
    assert (result.status, result.json[outcome], result.json["failed"]) == (1, 1, 1)
    assert problem in result.json["probes"][0]["problems"][0]


def test_a_twin_that_raises_differs(run):
    result = run(probe("p", CREATE), change=lambda body: body["nope"])
    assert result.status == 1
    assert "KeyError" in result.json["probes"][0]["problems"][0]


def test_no_request_leaves_the_twins_origin(run, serve):
    other = serve()
    result = run(probe("p", {"get": f"{other.origin}/v1/customers"}))
    assert "is not the origin under test" in result.json["probes"][0]["problems"][0]
    assert other.entries("call") == []


def test_advance_and_within_move_the_twins_clock(run):
    later = {"post": "/v1/customers", "expect": {"created": {"min": "${ana.created + 3630}"}}, "within": "1m"}
    assert run(probe("p", CREATE, {"advance": "1h"}, later, live=False)).status == 0


@pytest.mark.parametrize(
    ("mistaken", "message"),
    [
        (probe("p", {"get": "/v1/customers/${anna.id}"}), "no step saves 'anna'"),
        (probe("p", {"use": "nope"}), "there is no setup 'nope'"),
        (probe("p", {"use": "loop"}), "uses itself"),
        (probe("p", {"advance": "1d"}), "live: false"),
        (probe("p", CREATE, seed={"lag": {"search": "1m"}}), "live: false"),
        (probe("p", CREATE, evidence="recorded"), "needs a step with `recorded"),
        (probe("p", CREATE, source=None), "say in `source`"),
        (probe("p", CREATE | {"get": "/"}), "exactly one of"),
        (probe("p", CREATE | {"expect": {"address": {"city": "Lima"}}}), "'city' is none of"),
        (probe("p", CREATE | {"expect": {"id": {"matches": "("}}}), "not a regular expression"),
        (probe("p", CREATE | {"expects": {}}), "expects"),
    ],
)
def test_a_mistaken_probe_is_refused_with_its_file(run, mistaken, message):
    result = run(mistaken, setups={"loop": [{"use": "loop"}]})
    assert result.status == 2
    assert "all.yaml" in result.err
    assert message in result.err


@pytest.mark.parametrize(
    ("wanted", "good", "bad"),
    [
        (1, 1, True),
        ({}, {}, {"a": 1}),
        ({"equals": {"a": [1]}}, {"a": [1]}, {"a": [True]}),
        ({"type": "number"}, 1.5, True),
        ({"absent": True}, ABSENT, None),
        ({"not": None}, 0, ABSENT),
        ({"in": [1, "a"]}, "a", True),
        ({"matches": "^a"}, "ab", 5),
        ({"contains": "b"}, ["a", "b"], ["ab"]),
        ({"length": {"min": 2}}, "ab", [1]),
        ({"min": 2, "max": 3}, 3, 4),
    ],
)
def test_matchers(wanted, good, bad):
    assert holds(good, wanted)
    assert not holds(bad, wanted)


@pytest.mark.parametrize(
    ("step", "problem"),
    [
        (CREATE | {"recorded": "one#0", "expect": {"name": "Ana"}}, None),
        (CREATE | {"recorded": "one#0", "expect": {"name": "Bo"}}, 'name is "Ana"'),
        (CREATE | {"recorded": "one#0", "status": 201}, "the status is 200"),
        (CREATE | {"recorded": "one#0", "expect": {"name": "${unique}"}}, "none of its expectations"),
        (CREATE | {"recorded": "one#1"}, "is not in the recording"),
        ({"post": "/v1/refunds", "recorded": "one#0"}, "is POST /v1/customers, not POST /v1/refunds"),
    ],
)
def test_a_citation_is_held_to_its_call(tmp_path, monkeypatch, step, problem):
    install(monkeypatch, stripe_with(supply(tmp_path, probe("p", step, evidence="recorded"))))
    line = {"method": "POST", "path": "/v1/customers", "response": {"name": "Ana"}}
    subject, recording = read_recording(write_recording(tmp_path / "r.jsonl", [line]))
    problems = citation_problems(subject, load_probes(subject.vendor)[0], recording)
    assert problem in problems[0] if problem else problems == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["strip"], "Did you mean 'stripe'?"),
        (["mailbox"], "There are no probes for 'mailbox'"),
        (["stripe", "-k", "no such words"], "No probe has"),
        (["stripe", "--base-url", "http://127.0.0.1"], "Add --live"),
    ],
)
def test_misuse_is_status_2(tmp_path, arguments, message):
    result = greenroom(tmp_path, "fidelity", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_setup_with_one_name_in_two_files_is_refused(tmp_path):
    folder = supply(tmp_path, probe("p", {"use": "ana"}), setups={"ana": [CREATE]})
    (folder / "probes" / "more.yaml").write_text("setups: {ana: [{get: /v1/customers}]}")
    with pytest.raises(InputError, match=r"more\.yaml: all\.yaml also has a setup 'ana'"):
        load_probes(stripe_with(folder).fidelity())
