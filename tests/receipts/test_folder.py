import hashlib
import json
import re
import sys
import tempfile
from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from greenroom.judge.receipt import build_receipt, judged_run
from greenroom.judge.results import Attribution, CheckResult, Judgement
from greenroom.receipts.folder import ReceiptFolder
from greenroom.receipts.lines import read_time, write_time
from greenroom.receipts.page import MAX_ROWS
from greenroom_core.seeding import seed_digest
from greenroom_core.trace import Entry
from tests.cli.support import ODD_NAME, ONCE, read_receipt


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.ids, self.links, self.text = set(), set(), set(), ""
        self.feed((folder / "receipt.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids.update(value for name, value in attributes if name == "id")
        self.links.update(value for name, value in attributes if name in ("href", "src"))

    def handle_data(self, data):
        self.text += data


def test_the_receipt_has_the_public_shape(copy):
    receipt = read_receipt(copy)
    assert (receipt["format"], receipt["verdict"]) == (1, "violated")
    assert receipt["workflow"] == {"name": "refunds", "version": "1.10"}
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", receipt["created"])
    assert receipt["twins"]["stripe"]["api_version"]
    assert "Checkpoints are app-reported." in receipt["limits"]
    assert [run["verdict"] for run in receipt["runs"]] == ["held", "violated", "inconclusive"]
    run = receipt["runs"][1]
    trace = (copy / run["trace"]["file"]).read_bytes()
    lines = [json.loads(line) for line in trace.splitlines()]
    assert run["trace"]["sha256"] == hashlib.sha256(trace).hexdigest()
    assert (run["scenario"], run["schedule"], run["seed_sha256"]) == (ODD_NAME, [], seed_digest(lines[0]["data"]))
    assert run["took"] > 0
    assert run["watched"] == lines[-1]["data"]["watched"]
    (check,) = (check for check in run["checks"] if check["name"] == ONCE["name"])
    assert list(check) == ["name", "definition", "verdict", "failure", "basis", "evidence", "reason"]
    assert (check["definition"], check["failure"], check["basis"]) == (ONCE, "harm", ["twin"])
    assert {lines[seq]["data"]["name"] for seq in check["evidence"]} == {"refund.issued"}


def test_no_file_holds_a_credential_or_a_path_of_this_machine(copy, rehearsed):
    secret = (rehearsed / ".greenroom/secret").read_bytes().hex()
    for file in (file for file in copy.rglob("*") if file.is_file()):
        for text in (secret, "sk_test_", str(rehearsed), sys.executable, f"{tempfile.gettempdir()}/"):
            assert text not in file.read_text(), file


def test_the_page_stands_alone_and_keeps_markup_as_text(copy):
    page, receipt = Page(copy), read_receipt(copy)
    assert not page.tags & {"script", "link", "img", "iframe"}
    assert page.links
    assert page.links <= {f"#{id}" for id in page.ids}
    reasons = [check["reason"] for run in receipt["runs"] for check in run["checks"]]
    for text in (ODD_NAME, "<script>alert(1)</script>", receipt["created"], *receipt["limits"], *reasons):
        assert text in page.text
    assert all(
        f"run-{run['id']}-{seq}" in page.ids for run in receipt["runs"] for seq in range(run["trace"]["entries"])
    )


def publish(folder, id, entries, evidence=()):
    cases = (Attribution(),) * len(entries)
    check = CheckResult("c", {}, "held", None, ("twin",), tuple(evidence), "Fine.", "", "")
    run = judged_run(id, entries, Judgement("held", (check,), (), cases), folder.add_trace(id, entries, cases))
    receipt = build_receipt([run], created="2026-12-25T10:00:00Z", version="1", api_versions={}, scenarios=1)
    folder.publish(receipt)
    return receipt


def trace(*more, world_clock=False):
    scenario = {"event": "scenario", "name": "s", "workflow": {"name": "w", "version": None}}
    parts = [("seed", None, {}), ("step", None, scenario | {"world_clock": world_clock}), *more]
    return [Entry(seq, 0.0, 0.0, kind, service, None, data) for seq, (kind, service, data) in enumerate(parts)]


def test_a_long_timeline_keeps_its_ends_and_its_evidence(tmp_path):
    with ReceiptFolder(tmp_path) as folder:
        publish(folder, "r", trace(*[("app", None, {"event": "ready"})] * 2998), evidence=[1500])
    page = Page(tmp_path)
    assert {"run-r-0", "run-r-1500", "run-r-2999"} <= page.ids
    assert sum(id.startswith("run-r-") for id in page.ids) == MAX_ROWS + 1
    assert "1,000 more entries in the trace file" in page.text


@pytest.mark.parametrize("world_clock", [False, True])
def test_limits_follow_what_the_runs_did(tmp_path, world_clock):
    busy = trace(("call", "mailbox", {}), ("clock", None, {"event": "advance"}), world_clock=world_clock)
    with ReceiptFolder(tmp_path / "a") as one, ReceiptFolder(tmp_path / "b") as other:
        added = set(publish(one, "r", busy)["limits"]) - set(publish(other, "r", trace())["limits"])
    assert "Mail went to a simulated mailbox." in added
    assert any("advanced the clock" in limit for limit in added) != world_clock


def test_of_two_rehearsals_into_one_folder_the_later_stands_whole(tmp_path):
    with ReceiptFolder(tmp_path) as first, ReceiptFolder(tmp_path) as second:
        publish(second, "a", trace())
        publish(first, "b", trace())
    assert [run["id"] for run in read_receipt(tmp_path)["runs"]] == ["b"]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["b.jsonl", "receipt.html", "receipt.json", "traces"]


@settings(deadline=None)
@given(st.floats(-6e10, 1e12))
@example(253402300799.999)
@example(253402300800.0)
def test_times_round_trip_exactly(seconds):
    assert read_time(write_time(round(seconds, 3))) == round(seconds, 3)


def test_times_are_iso_8601():
    assert write_time(1798192800.007) == "2026-12-25T10:00:00.007Z"
    assert write_time(-0.001) == "1969-12-31T23:59:59.999Z"
    assert write_time(253402300800) == "+10000-01-01T00:00:00.000Z"
