"""What `greenroom run` prints once all runs have ended."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from greenroom.judge.receipt import IDLE_GATE, Receipt, RunRecord
from greenroom.report.findings import Doubt, Findings, Violation
from greenroom.report.style import KIND_STYLES, plain, say, say_row, say_whole, verdict_label
from greenroom.report.text import count, tally
from greenroom.report.timeline import Gap, Moment
from greenroom.report.trials import print_rates, run_name, scenario_verdicts, worth_showing

Commands = Callable[[RunRecord], Mapping[str, str]]
"""The commands that take a run further, by label."""

_MAX_WARNINGS = 20


def print_report(
    console: Console,
    receipt: Receipt,
    findings: Mapping[str, Findings],
    *,
    commands: Commands,
    page: Path,
    seconds: float,
    advice: Sequence[str] = (),
) -> None:
    runs = receipt["runs"]
    for run in sorted(worth_showing(receipt), key=lambda run: run["verdict"] == "violated"):  # the worst last
        console.line()
        say(console, verdict_label(run["verdict"]), "  ", plain(run_name(run), "bold"))
        print_findings(console, findings[run["id"]], commands(run))
    _print_warnings(console, runs)
    print_rates(console, receipt)
    verdicts = scenario_verdicts(receipt)
    print_advice(console, advice)
    checks = [check["verdict"] for run in runs for check in run["checks"]]
    scenarios = count(receipt["scenarios"], "scenario")
    played = scenarios if len(verdicts) == receipt["scenarios"] else f"{len(verdicts)} of {scenarios}"
    console.line()
    totals = f"  {played} in {seconds:.1f}s: {tally(verdicts)}"
    say(console, verdict_label(receipt["verdict"]), totals, plain(f" ({count(len(checks), 'check')})", "dim"))
    say_whole(console, plain("Receipt: ", "dim"), str(page))


def print_findings(console: Console, findings: Findings, commands: Mapping[str, str]) -> None:
    shown: set[int] = set()
    for violation in findings.violations:
        seqs = {row.seq for row in violation.timeline if isinstance(row, Moment)}
        _print_violation(console, violation, timeline=not seqs <= shown)
        shown |= seqs
    if not findings.violations:
        for doubt in findings.doubts:
            _print_doubt(console, doubt)
    elif open_checks := sum(len(doubt.checks) for doubt in findings.doubts):
        console.line()
        say(
            console,
            plain(f"? {count(open_checks, 'more check')} could not be judged. The receipt says why.", "dim"),
            indent=2,
        )
    if findings.output:
        console.line()
        say(console, plain("The app's last output:", "dim"), indent=2)
        for line in findings.output:
            say_whole(console, plain("  │ ", "dim"), line)
    console.line()
    for label, command in commands.items():
        say_whole(console, plain(f"  {label}: ", "dim"), command)


def print_advice(console: Console, advice: Sequence[str]) -> None:
    """A heading, then lines to be copied."""
    if advice:
        console.line()
        say(console, plain(advice[0], "yellow"))
        for line in advice[1:]:
            say_whole(console, "  ", line)


def _print_violation(console: Console, violation: Violation, *, timeline: bool) -> None:
    check = violation.check
    about = f"  ({check.failure}; basis: {', '.join(check.basis)})"
    console.line()
    say(console, plain(f"✗ {check.name}", "bold red"), plain(about, "dim"), indent=2)
    say(console, check.reason, indent=4)
    say(console, plain("Expected: ", "dim"), check.expected, indent=4)
    say(console, plain("Recorded: ", "dim"), check.recorded, indent=4)
    if timeline:
        console.line()
        for row in violation.timeline:
            style = "dim" if isinstance(row, Gap) else "bold red" if row.marked else KIND_STYLES.get(row.kind, "")
            say_row(console, Text(f"    {row}", style=style))


def _print_doubt(console: Console, doubt: Doubt) -> None:
    console.line()
    say(console, plain("? ", "bold yellow"), doubt.reason, indent=2)
    if doubt.checks:
        more = f"; and {len(doubt.checks) - 5} more" if len(doubt.checks) > 5 else ""
        say(console, plain(f"Left open: {'; '.join(doubt.checks[:5])}{more}", "dim"), indent=4)


def _print_warnings(console: Console, runs: Sequence[RunRecord]) -> None:
    warnings = list(dict.fromkeys((run["scenario"], warning) for run in runs for warning in run["warnings"]))
    idle = (check["name"] for run in runs for check in run["checks"] if check["reason"].endswith(IDLE_GATE))
    warnings += [(name, IDLE_GATE) for name in dict.fromkeys(idle)]
    if warnings:
        console.line()
    for about, warning in warnings[:_MAX_WARNINGS]:
        say(console, plain("Warning: ", "yellow"), plain(f"{about}: ", "bold"), warning)
    if len(warnings) > _MAX_WARNINGS:
        say(console, f"The receipt has {count(len(warnings) - _MAX_WARNINGS, 'more warning')}.")
