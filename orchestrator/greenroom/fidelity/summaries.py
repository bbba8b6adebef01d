"""Results as the plain data that `--json` prints, a live record holds and the terminal's report is made from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from greenroom.fidelity.gaps import Gaps
from greenroom.fidelity.live import LiveRun
from greenroom.fidelity.probing import OUTCOMES, Outcome, Probed
from greenroom.fidelity.replay import Replayed
from greenroom.report.text import clip

Summary = dict[str, Any]


def _counts(outcomes: Iterable[Outcome]) -> Summary:
    found = Counter(outcomes)
    return {outcome: found[outcome] for outcome in OUTCOMES}


def of_probes(results: Sequence[Probed]) -> Summary:
    probes = [
        {
            "service": result.service,
            "name": result.probe.name,
            "outcome": result.outcome,
            "evidence": result.probe.evidence,
            "source": result.probe.source,
            "recorded": result.probe.citations,
            "gap": result.probe.gap,
            "problems": [clip(problem, 500) for problem in result.problems],
        }
        for result in results
    ]
    failed = sum(result.failed for result in results)
    return _counts(result.outcome for result in results) | {"failed": failed, "probes": probes}


def for_receipts(results: Sequence[Probed], gaps: Gaps) -> Summary:
    """What a twin ships as its `summary.json`, since running the probes for each receipt would take seconds."""
    agree = sum(result.outcome == "agree" for result in results)
    evidence = dict(sorted(Counter(result.probe.evidence for result in results).items()))
    return {"probes": len(results), "agree": agree, "evidence": evidence, "recording_gaps": len(gaps.gaps)}


def of_live(run: LiveRun) -> Summary:
    ending = {"base_url": run.base_url, "stopped": run.stopped, "removed": run.removed, "left_behind": run.left_behind}
    return of_probes(run.results) | ending


def of_replay(service: str, results: Sequence[Replayed], gaps: Gaps) -> Summary:
    counts = _counts(result.outcome for result in results)
    judged = counts["agree"] + counts["differ"]
    listed = Counter(name for result in results for name in {gap for _, gap in result.differences})
    reasons = Counter((result.outcome, result.reason) for result in results if result.reason)
    return counts | {
        "share": counts["agree"] / judged if judged else None,
        "unlisted": sum(result.unlisted for result in results),
        "service": service,
        "gaps": [{"name": gap.name, "why": gap.why, "calls": listed[gap.name]} for gap in gaps.gaps],
        "not_judged": [
            {"outcome": outcome, "reason": reason, "calls": calls} for (outcome, reason), calls in reasons.most_common()
        ],
        "left_out": gaps.model_dump(include={"volatile", "account"}),
        "calls": [_call(result) for result in results],
    }


def _call(result: Replayed) -> Summary:
    call = result.call
    return {
        "cassette": call.cassette,
        "seq": call.seq,
        "line": call.line,
        "route": result.route,
        "outcome": result.outcome,
        "reason": result.reason,
        "detail": result.detail,
        "differences": [asdict(difference) | {"gap": gap} for difference, gap in result.differences],
    }
