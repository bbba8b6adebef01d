"""The sample brief, on the billing agent's seed."""

from greenroom.draft import draft_checks
from greenroom.play.seeds import load_seed

BRIEF = (
    "Refund duplicate charges once and never refund the same charge twice. Issue at most two goodwill credits per "
    "batch. Cancel duplicate plans and keep the original."
)


def test_it_gives_the_billing_agents_checks():
    drafted = draft_checks(BRIEF, load_seed("billing-outage"), customer="cus_A")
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
