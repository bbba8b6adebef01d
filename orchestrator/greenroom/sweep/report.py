"""What a sweep prints once it has ended, and its JUnit report."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from greenroom.judge import judge
from greenroom.judge.receipt import Receipt, RunRecord
from greenroom.judge.sweep_record import Finding, Sweep
from greenroom.receipts.packing import load_trace
from greenroom.receipts.reading import PAGE
from greenroom.report.findings import Findings, findings
from greenroom.report.junit import write_junit
from greenroom.report.style import plain, say, say_whole, verdict_label
from greenroom.report.terminal import print_findings
from greenroom.report.text import count
from greenroom.report.timeline import excerpt
from greenroom.sweep.faults import RETRIES
from greenroom.sweep.section import sweep_limits
from greenroom.sweep.sentences import UNFINISHED
from greenroom.sweep.sweeping import Swept

Commands = Callable[[RunRecord, Path | None], Mapping[str, str]]
"""The commands that take a run further, given its schedule file if it has one."""

MOST_IN_FULL = 10
_MOST_LISTED = 5


def print_sweep(console: Console, swept: Swept, commands: Commands, seconds: float | None) -> None:
    receipt, sweep = swept.receipt, swept.receipt["sweep"]
    runs = {run["id"]: run for run in receipt["runs"]}
    unsure = _unsure(receipt)
    for run, others in list(unsure.values())[:_MOST_LISTED]:
        console.line()
        more = f" (and {count(others, 'more run')})" if others else ""
        say(console, verdict_label("inconclusive"), "  ", plain(_title(run), "bold"), more)
        print_findings(console, _explained(swept, run), commands(run, None))
    for number, finding in enumerate(sweep["findings"], 1):
        run = runs[finding["run"]]
        console.line()
        say(console, plain(f"{number}. ✗ {finding['failure']}  ", "bold red"), plain(finding["sentence"], "bold"))
        say(console, plain(_standing(finding), "dim"), indent=2)
        if len(finding["checks"]) > 1:
            say(console, plain(f"It breaks: {'; '.join(finding['checks'])}.", "dim"), indent=2)
        shown = _explained(swept, run) if number <= MOST_IN_FULL else Findings([], [], [])
        print_findings(
            console,
            replace(shown, violations=shown.violations[:1], doubts=[]),
            commands(run, swept.folder / finding["file"]),
        )
    _print_coverage(console, sweep)
    if any(UNFINISHED in finding["sentence"] and finding["schedule"] for finding in sweep["findings"]):
        advice = "The file names no `escalation`. An app that tells a person that way need not finish."
        say(console, plain("Note: ", "yellow"), advice)
    found = [count(len(sweep["findings"]), "finding")]
    found += [f"{sum(1 + others for _, others in unsure.values()):,} inconclusive"] if unsure else []
    took = "" if seconds is None else f" in {seconds:.1f}s"
    tried = f"{count(len(sweep['schedules']), 'schedule')} on {count(sweep['coverage']['points'], 'point')}"
    console.line()
    say(console, verdict_label(receipt["verdict"]), f"  {tried}{took}: {', '.join(found)}")
    say_whole(console, plain("Receipt: ", "dim"), str(swept.folder / PAGE))


def write_sweep_junit(file: Path, swept: Swept, commands: Commands) -> None:
    """A test case for each finding, for each reason for not knowing, and for each scenario that has neither."""
    receipt = swept.receipt
    runs = {run["id"]: run for run in receipt["runs"]}
    files = {finding["run"]: swept.folder / finding["file"] for finding in receipt["sweep"]["findings"]}
    cases: list[RunRecord] = [
        {**runs[finding["run"]], "scenario": f"{finding['scenario']}: {finding['sentence']}"}
        for finding in receipt["sweep"]["findings"]
    ]
    cases += [{**run, "scenario": _title(run)} for run, _ in _unsure(receipt).values()]
    explained = {case["id"]: _explained(swept, case) for case in cases}
    failed = {runs[case["id"]]["scenario"] for case in cases}
    clean = (run for run in receipt["runs"] if not run["schedule"] and run["scenario"] not in failed)
    cases += {run["scenario"]: run for run in clean}.values()
    write_junit(
        file, {**receipt, "runs": cases}, explained, lambda run: commands(runs[run["id"]], files.get(run["id"]))
    )


def _explained(swept: Swept, run: RunRecord) -> Findings:
    """The first timeline also shows where each fault fired."""
    entries, _ = load_trace(swept.folder, run["trace"]["file"])
    judgement = judge(entries)
    found = findings(entries, judgement, swept.outputs.get(run["id"], ""))
    if not found.violations:
        return found
    fired = [entry for entry in entries if entry.kind == "fault" and entry.data["event"] == "fired"]
    firsts = {entry.data["laid"]: entry.seq for entry in reversed(fired) if "laid" in entry.data}
    first = found.violations[0]
    timeline = excerpt(entries, judgement.keys, [*firsts.values(), *first.check.evidence[-2:]])
    rest = [replace(violation, timeline=[]) for violation in found.violations[1:]]
    return replace(found, violations=[replace(first, timeline=timeline), *rest])


def _unsure(receipt: Receipt) -> dict[str, tuple[RunRecord, int]]:
    """For each reason, the first inconclusive run and how many more there are."""
    found: dict[str, tuple[RunRecord, int]] = {}
    for run in receipt["runs"]:
        if run["verdict"] == "inconclusive":
            reasons = " ".join(check["reason"] for check in run["checks"] if check["verdict"] == "inconclusive")
            like = "".join(letter for letter in reasons if not letter.isdigit())
            first, others = found.get(like, (run, -1))
            found[like] = first, others + 1
    return found


def _title(run: RunRecord) -> str:
    faults = ", then ".join(f"{move['do']} on {move['when']}" for move in run["schedule"])
    return f"{run['scenario']}: {faults or 'with no fault'}"


def _standing(finding: Finding) -> str:
    again = f"Found again in {finding['reproduced']} of {count(finding['replays'], 'more play')}"
    others = len(finding["schedules"]) - 1
    same = f" {count(others, 'other schedule')} had the same cause." if others else ""
    return f"In {finding['scenario']!r}. {again}{', so it is flaky' * finding['flaky']}.{same}"


def _print_coverage(console: Console, sweep: Sweep) -> None:
    labels = {point["id"]: point["label"] for point in sweep["points"]}
    lines = sweep_limits(sweep)[:-1]
    lines += [f"{skip['scenario']}: {skip['reason']}" for skip in sweep["skips"] if skip["rule"] is None]
    lines += [
        f"The skip {skip['rule']} matched nothing." for skip in sweep["skips"] if skip["rule"] and not skip["cells"]
    ]
    gaps = [gap for gap in sweep["gaps"] if not gap["fault"].endswith(RETRIES)]
    lines += [
        f"Gap in {gap['scenario']!r}: {gap['fault']} on {labels[gap['point']]}. {gap['reason']}"
        for gap in gaps[:_MOST_LISTED]
    ]
    if lines:
        console.line()
    for line in lines:
        say(console, plain("Note: ", "yellow"), line)
