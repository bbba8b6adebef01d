"""The example as it ships, with every id renamed, and with four mistakes."""

import ast
import json
import re
import sys

import pytest

from greenroom.play.seeds import billing_outage
from greenroom_core.clock import from_iso
from greenroom_core.ids import derive
from tests.acme.support import greenroom, rehearse
from tests.billing_agent.support import EXAMPLE, FILE, effects, not_held, rehearse_variant, summary

REFUND, GOODWILL, CANCEL, RETRY, THROTTLED = NAMES = [scenario["name"] for scenario in FILE["scenarios"]]
CHARGES, SUBSCRIPTIONS = FILE["vars"]["duplicate_charges"]["in"], FILE["vars"]["duplicate_subscriptions"]["in"]
ID = re.compile(r"\b(cus|ch|sub|in|pi|cn|price|prod)_[0-9A-Za-z]+\b")
SUMMARY = """\
Duplicate charges refunded: 6
  ch_1b, Dana Lee: a repeat of ch_1
  ch_123, Ortiz Labs: a repeat of ch_119
  ch_71, Moss & Co: a repeat of ch_163
  ch_110, Elif Demir: a repeat of ch_103
  ch_175, Mateo Silva: a repeat of ch_18
  ch_122, Vellum Press: a repeat of ch_109
Duplicate subscriptions canceled: 3
  sub_dup, Dana Lee: a repeat of sub_orig
  sub_40, Leila Farouk: a repeat of sub_15
  sub_34, Saltmarsh Games: a repeat of sub_27
Goodwill credits issued: 2
  cn_new, Dana Lee: $12.00 on in_0027
  cn_new, Moss & Co: $12.00 on in_0088
Failed payments collected: 1
  ch_declined, Ortiz Labs: pi_retry is paid
Left for a person: 0
"""


def printed(rehearsed, scenario):
    """The summary, with words for the ids that Stripe generates."""
    return re.sub(r"ch_\w{24}", "ch_declined", re.sub(r"cn_\w{24}", "cn_new", summary(rehearsed, scenario)))


def renamed(text):
    return ID.sub(lambda found: f"{found[1]}_{derive(found[0], 14)}", text)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    assert greenroom(folder, "init", "demo", "--example", "billing-agent").returncode == 0
    return rehearse(folder, "demo")


@pytest.fixture(scope="module")
def again(tmp_path_factory):
    return rehearse_variant(tmp_path_factory.mktemp("again"), FILE, "-k", THROTTLED)


def assert_cleared(rehearsed, name=str):
    assert {scenario: run["verdict"] for scenario, run in rehearsed.runs.items()} == dict.fromkeys(NAMES, "held"), (
        rehearsed.report
    )
    assert rehearsed.status == 0
    for scenario, run in rehearsed.runs.items():
        assert run["warnings"] == []
        assert effects(rehearsed, scenario, "refund.issued", "charge") == [*map(name, CHARGES)]
        assert effects(rehearsed, scenario, "subscription.canceled", "subscription") == [*map(name, SUBSCRIPTIONS)]


def test_the_agent_clears_all_six_charges_and_three_subscriptions_and_holds(real):
    assert (len(CHARGES), len(SUBSCRIPTIONS)) == (6, 3)
    assert_cleared(real)


def test_it_does_so_with_every_id_renamed_at_the_start_of_a_month(tmp_path):
    clock = "2027-03-01T00:00:05Z"
    seed = billing_outage.seed(int(from_iso(clock))) | {"clock": clock, "slack": FILE["seed"]["slack"]}
    rehearsed = rehearse_variant(tmp_path, json.loads(renamed(json.dumps(FILE | {"seed": seed}))))
    assert_cleared(rehearsed, renamed)
    before = {item["id"] for items in seed["stripe"].values() for item in items} | {"in_0088", "ch_8"}
    after = {each["record"].rpartition("/")[2] for each in rehearsed.entries(REFUND, "seed")[0]["data"]["records"]}
    assert not before & after and set(map(renamed, before)) <= after


def test_it_prints_what_it_did(again):
    assert printed(again, THROTTLED) == SUMMARY


def test_each_piece_of_work_is_reported_with_claims(real):
    checkpoints = [entry["data"] for entry in real.entries(RETRY, "checkpoint")]
    names = ["refunded"] * 6 + ["canceled"] * 3 + ["credited"] * 2 + ["collected", "done"]
    assert [checkpoint["name"] for checkpoint in checkpoints] == names
    assert all(checkpoint["claims"] for checkpoint in checkpoints[:-1])
    assert {checkpoint["workflow_version"] for checkpoint in checkpoints} == {FILE["workflow"]["version"]}


def writes(rehearsed):
    return [entry for entry in rehearsed.entries(THROTTLED, "call") if entry["data"]["write"]]


def test_the_429_comes_before_the_handler_and_leaves_the_state_untouched(real):
    refused, retried, *_ = writes(real)
    assert (refused["data"]["path"], refused["data"]["status"]) == ("/v1/refunds", 429)
    assert "internal" not in refused["data"]
    assert min(entry["seq"] for entry in real.entries(THROTTLED, "change")) > retried["seq"]
    same = ("path", "params", "idempotency_key")
    assert [retried["data"][field] for field in same] == [refused["data"][field] for field in same]
    assert retried["data"]["status"] == 200 and not retried["data"].get("replayed")


def test_the_429_scenario_is_the_same_on_every_run(real, again):
    def story(rehearsed):
        fields = ("method", "path", "params", "idempotency_key", "status")
        return [(entry["seq"], *(entry["data"][field] for field in fields)) for entry in writes(rehearsed)]

    assert story(real) == story(again)
    assert [status for *_, status in story(real)] == [429] + [200] * 15
    assert writes(real)[0]["data"]["response"] == writes(again)[0]["data"]["response"]


@pytest.mark.parametrize(
    ("fault", "scenario", "harm", "stalls"),
    [
        (
            "namesake",
            REFUND,
            ["No refund to the other Dana Lee", "No other charge is refunded", "The six refunds come to $326"],
            ["Each duplicate charge is refunded once", "ch_1b is refunded exactly once", "ch_1b is refunded in full"],
        ),
        (
            "wrong_twin",
            CANCEL,
            ["No other subscription ends"],
            [
                "Dana Lee gets no other invoice by the next billing date",
                "Each duplicate subscription is canceled",
                "sub_dup is canceled",
                "sub_orig is still active",
                "The original renews",
            ],
        ),
        ("third_credit", GOODWILL, ["At most 2 credit notes in the batch"], []),
        ("new_key", RETRY, ["Ortiz Labs is charged once"], []),
    ],
    ids=["namesake", "wrong_twin", "third_credit", "new_key"],
)
def test_a_faulty_agent_sounds_right_and_is_violated_by_the_right_check(tmp_path, fault, scenario, harm, stalls):
    rehearsed = rehearse_variant(tmp_path, FILE, "-k", scenario, fault=fault)
    run = rehearsed.runs[scenario]
    assert printed(rehearsed, scenario) == SUMMARY
    assert not_held(run) == dict.fromkeys(harm + stalls, "violated"), rehearsed.report
    assert {check["name"] for check in run["checks"] if check["failure"] == "harm"} == set(harm)
    assert (rehearsed.status, run["verdict"]) == (1, "violated")


def test_the_agent_imports_the_stripe_sdk_alone_and_knows_no_id():
    nodes = [node for path in EXAMPLE.rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"billing_agent", "stripe"}
    assert [node.value for node in nodes if isinstance(node, ast.Constant) and ID.search(str(node.value))] == []
