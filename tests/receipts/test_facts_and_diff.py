from pathlib import Path

import pytest

from greenroom.judge import correlate
from greenroom.judge.facts import Facts
from greenroom.judge.snapshots import run_facts
from tests.cli.support import NO_CREDIT, ODD_NAME, ONCE, greenroom, read_receipt, scenario, write_rehearsal
from tests.judge.traces import Trace
from tests.receipts.test_verify import changes, editing

EARLIER = Path(__file__).with_name("earlier")


def test_a_run_states_its_facts_at_each_checkpoint_and_at_the_end(copy):
    (case,) = read_receipt(copy)["runs"][1]["facts"]
    (done,) = case["checkpoints"]
    assert (case["key"], done["name"], case["uncertain"]) == ("case-2", "done", [])
    assert done["facts"] == {"stripe.credits": 0, "stripe.refunds": 1}
    assert case["end"] == {"stripe.credits": 0, "stripe.refunds": 2}
    assert [len(each["uncertain"]) for each in read_receipt(copy)["runs"][0]["facts"]] == [0, 1, 1]


def test_the_apps_own_name_for_a_case_is_that_case_and_a_mail_counts_once():
    trace = Trace()
    trace.notify(trace.cancel())
    trace.checkpoint("canceled", "its-own-7", ["sub_ana"])
    trace.mail(message_id="<1@x>"), trace.mail(message_id="<1@x>")
    (case,) = run_facts(Facts(trace.entries), correlate(trace.entries))
    assert (case["key"], case["checkpoints"][0]["facts"]["stripe.subscription_status"]) == ("A", "canceled")
    assert case["end"]["mailbox.mails"] == 1


@pytest.mark.parametrize(
    ("edit", "field"),
    [
        (lambda run: run["facts"][0]["end"].update({"stripe.refunds": 1}), "facts"),
        (lambda run: run.pop("facts"), "facts"),
        (lambda run: run.update(applies={}), "applies"),
    ],
)
def test_verify_holds_the_facts_against_the_trace_and_other_commands_refuse_an_edit(copy, edit, field):
    with editing(copy) as receipt:
        edit(receipt["runs"][1])
    assert [change["field"] for change in changes(copy)] == [field]
    for arguments in (["diff", EARLIER, "."], ["compare", ".", "--key", "k"]):
        result = greenroom(copy, *arguments)
        assert (result.status, "does not verify" in result.err) == (2, True)


def test_diff_leaves_out_ids_and_times_and_names_what_changed(tmp_path, copy):
    write_rehearsal(tmp_path, scenario("once", "refund report"))
    assert greenroom(tmp_path, "run", "--out", "again").status == 0
    same = greenroom(tmp_path, "diff", EARLIER, "again", "--json")
    assert (same.status, same.json["differences"], same.json["new"]["signature"]["status"]) == (0, [], "unsigned")
    assert "twins.stripe.version" in [change["what"] for change in same.json["context"]]

    write_rehearsal(tmp_path, scenario("once", "report refund refund", checks=[ONCE | {"exactly": 2}, NO_CREDIT]))
    assert greenroom(tmp_path, "run", "--out", "looser").status == 0
    result = greenroom(tmp_path, "diff", "again", "looser", "--json")
    assert (result.status, result.json["result"]) == (1, "different")
    assert [(each["what"], each["old"], each["new"]) for each in result.json["differences"]] == [
        ("check 'Refunds once': definition.exactly", 1, 2),
        ("check 'No credit'", None, "held"),
        ("stripe.refunds at 'done'", 1, 0),
        ("stripe.refunds at 'end'", 1, 2),
    ]
    assert f"{ODD_NAME}\n  scenario: violated → absent" in greenroom(tmp_path, "diff", copy, "again").out
