import re

import pytest

from greenroom.fidelity.gaps import load_gaps
from greenroom.fidelity.probes import load_probes
from greenroom.fidelity.recording import read_recording
from greenroom.fidelity.replay import replay
from greenroom.fidelity.subject import subjects
from greenroom_core.errors import Invalid
from greenroom_core.fidelity import Answer, Ask
from greenroom_square.fidelity import SquareFidelity
from tests.support import ROOT, SHARED

RECORDING = SHARED / "data/square/recorded.jsonl"
README = (ROOT / "twins/square/README.md").read_text()


def test_the_readme_counts_the_probes():
    assert int(re.search(r"(\d+) probes", README)[1]) == len(load_probes(SquareFidelity())) >= 25


@pytest.mark.skipif(not RECORDING.exists(), reason="the recording is not here")
async def test_the_recorded_calls_agree_or_are_listed():
    subject = subjects()["square"]
    results = await replay(subject, read_recording(RECORDING)[1], load_gaps(subject.vendor))
    agree, differ = ([each.outcome for each in results].count(outcome) for outcome in ("agree", "differ"))
    assert [each.call.line for each in results if each.unlisted] == [] and agree >= 0.85 * len(results)
    assert f"{agree} of {agree + differ}" in README


@pytest.mark.parametrize("token", ["", "sq0atp-" + "a" * 22])
def test_a_live_run_needs_what_could_be_a_sandbox_token(token):
    with pytest.raises(Invalid, match="SQUARE_API_KEY") as caught:
        SquareFidelity().account({"SQUARE_API_KEY": token})
    assert "sq0atp" not in caught.value.message


def test_a_live_run_undoes_what_can_be_undone():
    def undo(path, body):
        return [(ask.method, ask.path) for ask in SquareFidelity().undo(Ask("POST", path), Answer(200, body))]

    assert undo("/v2/customers", {"customer": {"id": "C"}}) == [("DELETE", "/v2/customers/C")]
    assert undo("/v2/payments", {"payment": {"id": "P", "status": "APPROVED"}}) == [("POST", "/v2/payments/P/cancel")]
    assert undo("/v2/payments", {"payment": {"id": "P", "status": "COMPLETED"}}) == []
