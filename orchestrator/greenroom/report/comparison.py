"""What `greenroom compare` prints."""

from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.text import Text

from greenroom.compare.results import RESULTS, Comparison, Point, Result, Row
from greenroom.compare.table import NEAR
from greenroom.compare.terms import spelled
from greenroom.report.style import plain, say, say_row, say_whole
from greenroom.report.text import count, shell_command

_LOOKS = {"same": ("✓", "green"), "different": ("✗", "red"), "inconclusive": ("?", "yellow")}
_ROWS = {"agrees": "", "differs": "bold red", "accepted": "cyan", "not judged": "dim"}


def result_label(result: Result, width: int = 0) -> Text:
    sign, colour = _LOOKS[result]
    return Text(f"{sign} {result:<{width}}", style=f"bold {colour}")


def print_comparison(console: Console, case: Comparison) -> None:
    against = f" against {case.scenario!r}" if case.scenario else ""
    say(console, result_label(case.result), "  ", plain(case.key, "bold"), against)
    if case.boundary:
        say(console, "Last agreed:      ", case.boundary.last_agreed or "nothing", indent=2)
        say(console, "First different:  ", case.boundary.first_different, indent=2)
    for reason in case.reasons:
        say(console, reason, indent=2)
    if case.table:
        console.line()
        _print_table(console, case.table)
        console.line()
        say(console, f"Judged {case.judged} of {count(case.judged + case.not_judged, 'fact')}, as of {case.as_of}.")
    if case.boundary:
        say(console, "A difference is a place to look, not a defect. If it is a known change of policy, add:")
        changes = [each for each in case.differences if not each.accepted]
        flags = [("--accept", f"{each.fact}={spelled(each.rehearsal)}:{spelled(each.production)}") for each in changes]
        say_whole(console, "  ", shell_command(word for flag in flags for word in flag), " --reason TEXT")
    for note in case.notes:
        say(console, plain(note, "dim"))


def _print_table(console: Console, table: Sequence[Point]) -> None:
    """After the first boundary a row is shown only if something in it has changed, or it differs."""
    width = max((len(row.fact) for point in table for row in point.facts), default=0)
    say_row(console, plain(f"    {'':<{width}}  {'rehearsal':<17} production", "dim"))
    before: dict[str, tuple[object, ...]] = {}
    for point in table:
        say_row(console, Text.assemble("  ", plain(point.name, "bold"), plain(f"  {point.at or 'not reached'}", "dim")))
        for row in point.facts:
            now = (row.rehearsal, row.production)
            if row.outcome == "differs" or (point.at and (before.get(row.fact) != now or point is table[-1])):
                say_row(console, plain(_row(row, width), _ROWS[row.outcome]))
            before[row.fact] = now


def _row(row: Row, width: int) -> str:
    unseen = row.outcome == "not judged" and row.note != NEAR
    remark = {"agrees": "", "not judged": "not judged" if unseen else "not judged: near in time"}.get(row.outcome)
    values = f"{spelled(row.rehearsal):<17} {'?' if unseen else spelled(row.production):<17}"
    return f"    {row.fact:<{width}}  {values} {row.outcome if remark is None else remark}".rstrip()


def print_case_line(console: Console, case: Comparison) -> None:
    detail = case.reasons[0] if case.result != "same" or case.differences else f"As in {case.scenario!r}."
    say(console, result_label(case.result, 12), "  ", plain(case.key, "bold"), "  ", detail)


def print_totals(console: Console, result: Result, counts: Mapping[Result, int], notes: Sequence[str]) -> None:
    totals = ", ".join(f"{counts[word]:,} {word}" for word in RESULTS if counts[word])
    console.line()
    say(console, result_label(result), f"  {count(sum(counts.values()), 'case')}", f": {totals}" if totals else "")
    for note in notes:
        say(console, plain(note, "dim"))
