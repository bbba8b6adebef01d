from collections import Counter

import pytest

from greenroom.fidelity.gaps import load_gaps
from greenroom.fidelity.recording import read_recording
from greenroom.fidelity.replay import replay
from tests.support import ROOT, SHARED

RECORDING = SHARED / "data/zendesk/recorded.jsonl"


@pytest.mark.skipif(not RECORDING.exists(), reason="the recording is not here")
async def test_the_recorded_calls_agree_as_the_readme_says_and_each_other_is_a_listed_gap():
    subject, recording = read_recording(RECORDING)
    results = await replay(subject, recording, load_gaps(subject.vendor))
    counts = Counter(result.outcome for result in results)
    assert [(result.call.cassette, result.call.seq) for result in results if result.unlisted] == []
    assert counts["agree"] >= 0.85 * (judged := counts["agree"] + counts["differ"])
    assert f"{counts['agree']} of the {judged} " in (ROOT / "twins/zendesk/README.md").read_text()
