import shutil
import subprocess

import pytest

from greenroom.judge.results import Attribution
from greenroom.report.summaries import MAX_WIDTH, summarize
from greenroom.report.text import shell_command
from greenroom.report.timeline import Gap, excerpt
from greenroom_core.trace import ENTRY_KINDS, Entry

CALL = {"method": "POST", "path": "/v1/refunds", "params": {"amount": "5"}}
MONEY = {"id": "re_1", "by": "app", "customer": "cus_a", "amount": 5, "currency": "usd", "charge": None}
SUMMARIES = [
    ("seed", {"records": [{}], "clock": {"pinned": True}}, "1 record and a pinned clock"),
    ("call", CALL | {"status": 400, "refused": "Too much"}, "POST /v1/refunds → 400 (refused: Too much) amount=5"),
    ("call", CALL | {"status": None, "fault": "reset"}, "POST /v1/refunds → no answer (fault: reset) amount=5"),
    ("change", {"record": "a/b/c", "op": "update", "after": {"status": "open"}}, "updated a/b/c status=open"),
    ("change", {"record": "a/b/c", "op": "delete", "after": None}, "deleted a/b/c"),
    ("effect", MONEY | {"name": "refund.issued"}, "refund.issued re_1 amount=5 currency=usd customer=cus_a"),
    ("delivery", {"type": "a.b", "status": 500, "attempt": 2, "retry_in": 60}, "a.b → 500 (attempt 2) next try in 1m"),
    ("delivery", {"type": "a.b", "failure": "timeout", "attempt": 1}, "a.b → timeout"),
    ("checkpoint", {"name": "paid", "claims": [{}], "state": {"n": 0}}, "the app reports paid with 1 claim n=0"),
    ("decision", {"decision": "approve", "user": "maria", "amount": 5}, "maria approves amount=5"),
    ("fault", {"event": "fired", "do": "slow", "when": "smtp"}, "fired: slow on smtp"),
    ("clock", {"event": "advance", "seconds": 7200}, "advanced by 2h"),
    ("app", {"event": "exited", "status": 0}, "exited with status 0"),
    ("step", {"event": "begin", "step": "2", "do": "say", "fields": {"text": "a\nb"}}, 'step 2: say text="a b"'),
    ("step", {"event": "done", "step": "2", "outcome": "stalled", "reason": "No."}, "step 2 stalled: No."),
    ("app", {"event": "of a later release", "x": 1}, 'event="of a later release" x=1'),
]


def entry(kind, data, seq=0):
    return Entry(seq, 0.0, 0.0, kind, None, None, data)


@pytest.mark.parametrize(("kind", "data", "summary"), SUMMARIES)
def test_summaries(kind, data, summary):
    assert summarize(entry(kind, data)) == summary


@pytest.mark.parametrize("kind", ENTRY_KINDS)
def test_any_data_gives_one_short_printable_line(kind):
    assert kind in [sample[0] for sample in SUMMARIES]
    odd = "\x1b[2J\r\n\x9b\u202e" * 10_000
    summary = summarize(entry(kind, dict.fromkeys(["event", "name", "method", "path", "type", odd], odd)))
    assert summary.isprintable()
    assert len(summary) <= MAX_WIDTH


def test_an_excerpt_stays_short_and_shows_the_first_and_last_evidence():
    entries = [entry("call", CALL, seq) for seq in range(5000)]
    rows = excerpt(entries, [Attribution()] * 5000, range(100, 4000, 100))
    assert [row.seq for row in rows if not isinstance(row, Gap) and row.marked] == [100, 200, 300, 3900]
    assert sum(isinstance(row, Gap) for row in rows) == 3
    assert len(rows) < 40
    assert excerpt(entries, [Attribution()] * 5000, [])[-1].seq == 4999


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_a_shell_gets_back_the_very_words():
    words = ["it's", "$(echo no) `echo no` *", "a\n'b\\n\x1b7\u202e", "é"]
    command = shell_command(["printf", "%s|", *words])
    assert command.isprintable()
    assert subprocess.run(["bash", "-c", command], capture_output=True).stdout.decode() == "|".join([*words, ""])
