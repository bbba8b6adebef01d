"""What each installed twin supplies: its probes agree, and their citations hold."""

import pytest

from greenroom.fidelity.gaps import load_gaps
from greenroom.fidelity.probes import load_probes
from greenroom.fidelity.probing import probe_twin
from greenroom.fidelity.recording import read_recording
from greenroom.fidelity.subject import subjects
from greenroom.fidelity.summaries import for_receipts
from greenroom.receipts.provenance import about_twin
from tests.fidelity.citations import citation_problems
from tests.support import SHARED


@pytest.fixture(scope="module", params=list(subjects()))
def supplied(request):
    subject = subjects()[request.param]
    return subject, load_probes(subject.vendor)


async def test_every_probe_that_must_agree_does(supplied):
    results = await probe_twin(*supplied)
    assert results
    assert {result.probe.name: result.problems for result in results if result.failed} == {}
    shipped = about_twin(supplied[0].service)["fidelity"]
    assert shipped == for_receipts(results, load_gaps(supplied[0].vendor)), "Run scripts/fidelity_summaries.py."


def test_the_recording_bears_out_every_citation(supplied):
    subject, probes = supplied
    path = SHARED / "data" / subject.service / "recorded.jsonl"
    if not path.exists():
        pytest.skip("the recording is not here")
    inferred, recording = read_recording(path)
    assert inferred.service == subject.service
    problems = {probe.name: citation_problems(subject, probe, recording) for probe in probes}
    assert {name: found for name, found in problems.items() if found} == {}


def test_no_rule_covers_every_field_of_every_route(supplied):
    gaps = load_gaps(supplied[0].vendor)
    assert gaps.covering("GET /any/route", "any.field") is None
    assert all("*" not in rule.field for rule in [*gaps.volatile, *gaps.account])
