"""Verdicts in few words. An agent pays for each, so what held is counted and what did not is explained."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from greenroom.judge import Judgement
from greenroom.judge.receipt import Receipt
from greenroom.mcp.table import Json
from greenroom.project.advice import NO_CALL
from greenroom.report.findings import findings
from greenroom.report.text import clip, tally
from greenroom.report.trials import worth_showing
from greenroom.store import Home
from greenroom_core.trace import Entry

MOST = 10
"""Of the checks, runs or warnings that an answer spells out."""

NEXT = {
    "held": "Keep the receipt's id. `greenroom verify FOLDER` judges it again offline.",
    "violated": "Mend the app, not the check, and rehearse again. query_trace shows the entries around the evidence.",
    "inconclusive": "This is not a pass. Remove the cause that the reason names, and rehearse again.",
}


def capped(items: Sequence[Any]) -> list[Any]:
    return [*items[:MOST], *([f"and {len(items) - MOST} more"] if len(items) > MOST else [])]


def explained(entries: Sequence[Entry], judgement: Judgement) -> Json:
    """Why a run, or a run so far, did not hold."""
    found = findings(entries, judgement, "")
    answer: Json = {}
    if found.violations:
        answer["violated"] = capped([{"check": v.check.name, "reason": v.check.reason} for v in found.violations])
        answer["timeline"] = [" ".join(str(row).split()) for row in found.violations[0].timeline]
    else:
        answer["unknown"] = capped([doubt.reason for doubt in found.doubts])
    if not found.called:
        answer["wiring"] = f"{NO_CALL} Its clients must take their base URLs and keys from `env`."
    return answer


def receipt_summary(receipt: Mapping[str, Any], home: Home) -> Json:
    runs, folder = receipt["runs"], home.receipts.absolute() / receipt["id"]
    answer = {
        "verdict": receipt["verdict"],
        "receipt": receipt["id"],
        "folder": str(folder) if folder.is_dir() else None,
        "runs": tally(run["verdict"] for run in runs),
        "checks": tally(check["verdict"] for run in runs for check in run["checks"]),
    }
    failed = sorted(worth_showing(cast(Receipt, receipt)), key=lambda run: run["verdict"] != "violated")
    if rates := [f"{trials['scenario']}: {trials['reason']}" for trials in receipt.get("trials", ())]:
        answer["trials"] = capped(rates)
    sweep = receipt.get("sweep")
    if sweep is not None:
        answer["faults"] = {name: sweep["coverage"][name] for name in ("tried", "untried", "gaps", "skipped")}
    if sweep is not None and sweep["findings"]:
        told = ("scenario", "sentence", "failure", "check", "run", "flaky")
        each = [{name: f[name] for name in told} | {"schedule": str(folder / f["file"])} for f in sweep["findings"]]
        answer["findings"] = capped(each)
    elif failed:
        answer["not_held"] = capped([_why(run) for run in failed])
    if warnings := [*dict.fromkeys(warning for run in runs for warning in run["warnings"])]:
        answer["warnings"] = capped(warnings)
    return answer


def what_next(receipt: Mapping[str, Any]) -> str:
    sweep = receipt.get("sweep")
    if sweep is not None and sweep["findings"]:
        return "query_trace shows a finding's run. Mend the app, and give run_rehearsal the finding's `schedule`."
    if (
        sweep is not None
        and receipt["verdict"] == "held"
        and sweep["coverage"]["untried"] + sweep["coverage"]["deeper_untried"]
    ):
        return "It held only under the faults that were tried. Raise `budget`, or sweep one `scenario` at a time."
    return NEXT[receipt["verdict"]]


def _why(run: Mapping[str, Any]) -> Json:
    """Harm explains a stall, and a run that broke off explains its open checks."""
    checks = [check for check in run["checks"] if check["verdict"] == run["verdict"]]
    first = min(checks, key=lambda check: (check["failure"] != "harm", "built_in" not in check["definition"]))
    about = {"run": run["id"], "scenario": run["scenario"], "verdict": run["verdict"], "check": first["name"]}
    return about | {"reason": clip(first["reason"], 600), "evidence": first["evidence"][:MOST]}
