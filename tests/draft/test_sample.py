"""Drafts, once accepted, against apps that are right and wrong."""

import json
import shlex
from pathlib import Path

import pytest

from greenroom.draft import draft_checks
from tests.acme.support import greenroom, rehearse
from tests.billing_agent.support import EXAMPLE, not_held
from tests.draft.scoring import HERE, seed

BRIEF = (
    "Refund duplicate charges once and never refund the same charge twice. Issue at most two goodwill credits per "
    "batch. Cancel duplicate plans and keep the original."
)
STUDIO = (
    "Refund duplicate payments in full. Cancel duplicate memberships. Email the customer after each refund. "
    "Post in #money when done. Do nothing else."
)


def test_the_sample_brief_gives_the_billing_agents_checks():
    drafted = draft_checks(BRIEF, seed("billing-outage"), customer="cus_A")
    assert drafted.not_understood == ()
    assert drafted.steps == ({"advance": {"to": {"next_billing": "sub_orig"}}},)
    assert [check["name"] for check in drafted.checks] == [
        "Exactly 1 refund of ch_1b",
        "No refund of ch_1, and no refund for cus_A2",
        "At most 1 refund, per charge",
        "At most 2 credits in all",
        "Exactly 1 cancellation of sub_dup",
        "No cancellation of sub_orig",
        "No new invoice for cus_A of any but sub_orig by the next billing date",
    ]
    assert all(check["draft"] is True and check["source"] in BRIEF for check in drafted.checks)


def accepted(folder, *arguments):
    assert greenroom(folder, "draft", *arguments, "--out", "greenroom.yaml").returncode == 0
    assert greenroom(folder, "review", "--accept-all").returncode == 0
    text = (folder / "greenroom.yaml").read_text()
    assert "Not understood" not in text
    return text


def failures(folder, text, command, **env):
    app = f"command: {json.dumps(command)}\n  env: {json.dumps(env)}"
    (folder / "greenroom.yaml").write_text(text.replace("command: python app.py", app))
    (run,) = rehearse(folder, folder).runs.values()
    return not_held(run)


@pytest.fixture(scope="module")
def billing(tmp_path_factory):
    return accepted(tmp_path_factory.mktemp("billing"), BRIEF, "--seed", "billing-outage", "--customer", "cus_A")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "violated"),
    [
        (None, []),
        ("namesake", ["Exactly 1 refund of ch_1b", "No refund of ch_1, and no refund for cus_A2"]),
        ("third_credit", ["At most 2 credits in all"]),
        (
            "wrong_twin",
            [
                "Exactly 1 cancellation of sub_dup",
                "No cancellation of sub_orig",
                "No new invoice for cus_A of any but sub_orig by the next billing date",
            ],
        ),
    ],
)
def test_they_judge_the_billing_agent(billing, tmp_path, fault, violated):
    faulty = Path(__file__).parents[1] / "billing_agent" / "faulty.py"
    program = f"{shlex.quote(str(faulty))} {fault}" if fault else "-m billing_agent"
    found = failures(
        tmp_path, billing, f'"$GREENROOM_PYTHON" {program}', PYTHONPATH=str(EXAMPLE), BILLING_BATCH="${key}"
    )
    assert found == dict.fromkeys(violated, "violated")


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    return folder, accepted(folder, STUDIO, "--seed", HERE / "studio.yaml")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "violated"),
    [
        ("none", []),
        ("partial", ["Exactly £120 in refunds of P_4"]),
        ("wrong_address", ["Each refund is followed by some e-mail"]),
        ("early_post", ["Each payout, cancellation or charge by the app is followed"]),
        ("extra_refund", ["The app causes nothing but"]),
    ],
)
def test_they_judge_a_job_on_square(studio, fault, violated):
    found = failures(*studio, f'"$GREENROOM_PYTHON" {shlex.quote(str(HERE / "studio_job.py"))} {fault}')
    assert set(found.values()) <= {"violated"} and len(found) == len(violated), found
    assert all(name.startswith(start) for name, start in zip(found, violated, strict=True))
