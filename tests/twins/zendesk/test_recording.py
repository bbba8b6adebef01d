import json
import re
from collections import Counter
from datetime import date, timedelta

import pytest

from greenroom.fidelity.gaps import load_gaps
from greenroom.fidelity.recording import read_recording
from greenroom.fidelity.replay import replay
from tests.fidelity.support import write_recording
from tests.support import ROOT, SHARED

RECORDING = SHARED / "data/zendesk/recorded.jsonl"
needs_recording = pytest.mark.skipif(not RECORDING.exists(), reason="the recording is not here")

NOT_FOUND = {"error": "RecordNotFound", "description": "Not found"}


async def replayed(path):
    subject, recording = read_recording(path, "zendesk")
    return await replay(subject, recording, load_gaps(subject.vendor))


def outcomes(results):
    return {(result.call.cassette, result.call.seq): (result.outcome, result.reason) for result in results}


def group(cassette, method, name="Billing", at="2024-05-01T10:00:00Z", **more):
    """A call on the group 7001, with its answer as Zendesk gives it."""
    url = "https://example.zendesk.com/api/v2/groups/7001.json"
    shown = {"url": url, "id": 7001, "is_public": True, "name": name, "description": "", "default": False}
    shown |= {"deleted": False, "created_at": at, "updated_at": at}
    call = {"cassette": cassette, "method": method, "path": "/api/v2/groups/7001", "response": {"group": shown}}
    if method == "POST":
        call |= {"path": "/api/v2/groups", "status": 201}
    return call | ({} if method == "GET" else {"body": {"group": {"name": name}}}) | more


@needs_recording
async def test_the_recorded_calls_agree_as_the_readme_says_in_any_order_and_with_other_ids_and_dates(tmp_path):
    results = await replayed(RECORDING)
    counts = Counter(result.outcome for result in results)
    assert [(result.call.cassette, result.call.seq) for result in results if result.unlisted] == []
    assert counts["agree"] >= 0.85 * (judged := counts["agree"] + counts["differ"])
    assert f"{counts['agree']} of the {judged} " in (ROOT / "twins/zendesk/README.md").read_text()

    text = re.sub(r"\b(6[0-9]{12}|2[0-9]{7})\b", lambda id: str(int(id[0]) + 1234567), RECORDING.read_text())
    text = re.sub(r"\b20\d\d-\d\d-\d\d(?=[T ])", lambda day: str(date.fromisoformat(day[0]) + timedelta(200)), text)
    (tmp_path / "other.jsonl").write_text("\n".join(reversed(text.splitlines())))
    assert outcomes(await replayed(tmp_path / "other.jsonl")) == outcomes(results)


async def test_a_call_on_an_object_from_another_cassette_is_judged(tmp_path):
    gone = group("a", "DELETE", status=204, response=None, body=None)
    lines = [gone, group("b", "GET", "Refunds"), group("c", "PUT", "Refunds"), group("d", "POST")]
    lines.append(group("of another account", "GET", at="2021-01-01T10:00:00Z"))
    results = await replayed(write_recording(tmp_path / "r.jsonl", lines))
    assert [result.outcome for result in results] == ["agree"] * 4 + ["skipped"]


@pytest.mark.parametrize(
    ("corrupt", "field"),
    [
        (group("a", "GET", status=201), "(status)"),
        (group("a", "GET", "Sales"), "group.name"),
        (group("a", "GET", path="/api/v2/groups/9999", status=404, response=NOT_FOUND | {"error": "Gone"}), "(error)"),
    ],
)
async def test_a_wrong_status_error_code_or_value_differs_and_is_no_listed_gap(tmp_path, corrupt, field):
    made, result = await replayed(write_recording(tmp_path / "r.jsonl", [group("a", "POST"), corrupt]))
    assert (made.outcome, result.outcome, result.unlisted) == ("agree", "differ", True)
    assert result.differences[0][0].field == field


async def test_a_list_that_the_recording_cut_is_skipped_as_that(tmp_path):
    made = group("a", "POST")
    listed = group("a", "GET", path="/api/v2/groups", response={"groups": [made["response"]["group"]]})
    older = json.loads(json.dumps(listed).replace("7001", "7000"))
    lines = [made, *(each | {"cut": {"response.groups": 9}} for each in (listed, older))]
    assert [result.reason for result in await replayed(write_recording(tmp_path / "r.jsonl", lines))] == [
        None,
        "needs an object that the recording cut from a list",
        "needs an object that the recording never created",
    ]
