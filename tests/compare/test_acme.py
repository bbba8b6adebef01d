"""The real Acme app in a served world that plays production, compared with its rehearsal."""

import random
import shutil

import pytest

from tests.cli.support import greenroom
from tests.compare.production import production

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1500)]

STATUS = "stripe.subscription_status"
PLAIN, APPROVED, REJECTED = "the plain path", "an approval continues the case", "a rejection ends the case"
CHOICES = {"A refund": PLAIN, "Credit": "payout as balance credit", "A gift card": "payout as a gift card"}
AROUND = {f"around-{n}": [*CHOICES][n % 3] for n in range(50)}
WEBHOOKS = {
    "ordered-1": list,
    "shuffled-1": lambda hooks: random.Random(7).sample(hooks, len(hooks)),
    "doubled-1": lambda hooks: hooks * 2,
    "dropped-1": lambda hooks: [],
}
ODD = ["period-end-1", "twice-1", "unversioned-1", "newer-1", "lossy-1"]
CONTRACTS = ["approved-1", "rejected-1", "early-1", "early-2", "parked-1"]


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    plans = dict.fromkeys([*AROUND, *WEBHOOKS, *ODD, "waiting-1"], "month")
    plans |= dict.fromkeys(CONTRACTS, "contract") | {"annual-1": "year"}
    with production(tmp_path_factory.mktemp("live"), [*CHOICES.values(), APPROVED, REJECTED], plans) as live:
        live.ask(*CONTRACTS, until="parked")
        for choice in CHOICES:
            live.ask(*(key for key in AROUND if AROUND[key] == choice))
            live.pass_on()
        live.ask(*ODD, "waiting-1", "annual-1")
        live.observed()  # and so the approvals come more than the clock error after the cases were parked
        live.pass_on()
        for key, arrange in WEBHOOKS.items():
            live.ask(key)
            live.choose("A refund", key)
            assert live.pass_on(arrange) >= ({"stripe", "zendesk"} if key != "dropped-1" else set())
        for choice in CHOICES:
            live.choose(choice, *(key for key in AROUND if AROUND[key] == choice))
            passed = live.pass_on(WEBHOOKS["shuffled-1"])
        assert "square" in passed
        live.click("Reject", "rejected-1", until="rejected")
        for key in ("approved-1", "early-1"):
            live.click("Approve", key, until="offered")
        live.choose("A refund", "approved-1", "early-1", "annual-1", *ODD)
        live.pass_on()
        live.observed()
        live.stop()
        yield live


@pytest.fixture(scope="module")
def cases(live):
    return {case["key"]: case for case in live.compare("--since", "1h", "--json").json["cases"]}


def test_the_same_behaviour_is_same_among_other_cases_whatever_became_of_its_webhooks(cases):
    expected = {key: CHOICES[choice] for key, choice in AROUND.items()} | dict.fromkeys(WEBHOOKS, PLAIN)
    expected |= {"approved-1": APPROVED, "rejected-1": REJECTED}
    assert {key: case["scenario"] for key, case in cases.items() if case["result"] == "same"} == expected
    for key in expected:
        assert {row["fact"] for row in cases[key]["table"][-1]["facts"] if row["outcome"] != "agrees"} <= {
            "mailbox.mails"
        }


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("period-end-1", ("received", "canceled", STATUS, "canceled", "cancel_scheduled")),
        ("twice-1", ("offered", "paid", "stripe.refunds", 1, 2)),
        ("early-1", ("parked", "approved", STATUS, "active", "canceled")),
    ],
)
def test_each_change_is_different_at_its_own_boundary(cases, key, expected):
    case = cases[key]
    assert case["result"] == "different", case["reasons"]
    (change,) = case["differences"]
    assert (*case["boundary"].values(), change["fact"], change["rehearsal"], change["production"]) == expected


def test_an_accepted_change_is_same_and_accepts_no_other(live):
    accept = ["--accept", f"{STATUS}=canceled:cancel_scheduled", "--reason", "Policy of May"]
    result = live.result("period-end-1", *accept)
    assert (result["result"], result["differences"][0]["accepted"]) == ("same", "Policy of May")
    assert live.result("early-1", *accept)["result"] == "different"


@pytest.mark.parametrize(
    ("key", "arguments", "words"),
    [
        ("unversioned-1", [], "version is unknown"),
        ("newer-1", [], "ran version 1.1.0"),
        ("annual-1", [], "billing_interval is year, not month"),
        ("annual-1", ["--scenario", PLAIN], "billing_interval is year, not month"),
        ("ordered-1", ["--max-age", "1s"], "stale"),
        ("lossy-1", ["--scenario", PLAIN], "A checkpoint is missing: 'canceled'"),
        ("lossy-1", [], "a checkpoint was lost"),
        ("waiting-1", [], "under way"),
        ("waiting-1", ["--scenario", PLAIN], "under way"),
        ("parked-1", [], "under way"),
        ("early-2", [], "under way"),
        ("nobody-1", [], "No checkpoint has the key"),
    ],
)
def test_not_knowing_is_inconclusive(live, key, arguments, words):
    result = live.result(key, *arguments)
    assert (result["result"], words in " ".join(result["reasons"])) == ("inconclusive", True), result["reasons"]


def test_a_service_that_could_not_be_read_is_inconclusive(live, tmp_path):
    home = {"GREENROOM_HOME": str(shutil.copytree(live.folder / ".greenroom", tmp_path / "home"))}
    live.world.play({"fault": {"when": "square * /v2/**", "do": "auth_error", "times": "always"}})
    assert greenroom(live.folder, "observe", **live.vendors | home).status == 3
    result = live.result("ordered-1", **home)
    assert (result["result"], "square could not be read" in result["reasons"][0]) == ("inconclusive", True)
