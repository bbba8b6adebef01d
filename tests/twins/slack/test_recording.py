import pytest

from greenroom.fidelity.gaps import load_gaps
from greenroom.fidelity.recording import read_recording
from greenroom.fidelity.replay import replay
from tests.support import SHARED


async def test_most_recorded_calls_agree_and_the_rest_are_listed_gaps():
    path = SHARED / "data/slack/recorded.jsonl"
    if not path.exists():
        pytest.skip("the recording is not here")
    subject, recording = read_recording(path)
    results = await replay(subject, recording, load_gaps(subject.vendor))
    outcomes = [result.outcome for result in results]
    assert [result.call.line for result in results if result.unlisted] == []
    assert [outcomes.count(name) for name in ("agree", "differ", "unsupported")] == [52, 5, 5]
