"""A receipt as Markdown, for a CI job's page."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, cast

from greenroom.judge.receipt import Receipt
from greenroom.pages.cautions import cautions, left_untried
from greenroom.pages.grid import laid
from greenroom.pages.words import date, priced
from greenroom.report.text import clip, count, printable, tally
from greenroom.report.trials import worth_showing

MAX_FAILURES, MAX_CHECKS, MAX_ROWS, MAX_DIAGRAMS = 20, 10, 200, 3
"""Together they keep a summary well below the 1 MiB that GitHub takes."""
_SIGNS = {"held": "✓", "violated": "✗", "inconclusive": "?"}

Json = Mapping[str, Any]


def text(value: object, width: int = 500) -> str:
    """One line in which nothing is markup, a link, a mention, an emoji or a formula."""
    escaped = re.sub(
        r"[\\`*_{}\[\]<>#+!|~&$=^:@]|^[-.]|(?<=\d)[.)](?= )", r"\\\g<0>", clip(printable(str(value)), width)
    )
    # Renderers find addresses and mentions after they have undone the escapes. A word joiner keeps them apart.
    return re.sub(r"\\[@#:](?=\S)|(?i:www(?=\.)|gh(?=-\d))", "\\g<0>&#8288;", escaped.strip())


def markdown_summary(receipt: Json, diagram: Callable[[Json], str | None]) -> str:
    """`diagram` draws a run, if its trace is at hand."""
    return "\n\n".join(_paragraphs(receipt, diagram)) + "\n"


def _verdict(word: str) -> str:
    return f"{_SIGNS[word]} {word}"


def _name(run: Json) -> str:
    return text(run["scenario"]) + (f" (trial {text(run['trial'])})" if "trial" in run else "")


def _paragraphs(receipt: Json, diagram: Callable[[Json], str | None]) -> Iterator[str]:
    workflow = receipt["workflow"]
    runs = sorted(receipt["runs"], key=lambda run: ("violated", "inconclusive", "held").index(run["verdict"]))
    yield f"## {_verdict(receipt['verdict'])}: {text(workflow['name'])} {text(workflow.get('version') or '')}".rstrip()
    yield (
        f"{count(len(runs), 'run')}: {tally(run['verdict'] for run in runs)}. "
        f"Rehearsed on {date(receipt['created'])} UTC "
        f"by Greenroom {text(receipt['greenroom_version'])}. Receipt {text(receipt['id'])}."
    )
    if git := receipt.get("git"):
        yield f"Commit {text(git['commit'][:12])}{', with uncommitted changes' * bool(git['dirty'])}."
    yield from (f"> {text(caution)}" for caution in cautions(receipt))
    if "sweep" in receipt:
        yield from _sweep(receipt["sweep"])
        telling = {finding["run"] for finding in receipt["sweep"]["findings"]}
        runs = [run for run in runs if run["id"] in telling or run["verdict"] == "inconclusive" or not run["schedule"]]
    if trials := receipt.get("trials"):
        rates = [(_verdict(one["verdict"]), text(one["scenario"]), text(one["reason"])) for one in trials[:MAX_ROWS]]
        yield _table(("Verdict", "Scenario", "Pass rate"), rates)
    failed = worth_showing(cast(Receipt, {**receipt, "runs": runs}))
    for number, run in enumerate(failed[:MAX_FAILURES]):
        yield from _failure(run)
        if number < MAX_DIAGRAMS and (drawn := diagram(run)):
            yield _folded("What happened", f"```mermaid\n{drawn}```")
    if len(failed) > MAX_FAILURES:
        yield f"The receipt has {count(len(failed) - MAX_FAILURES, 'more run')} that did not hold."
    warnings = [f"{text(run['scenario'])}: {text(warning)}" for run in runs for warning in run["warnings"]]
    if warnings:
        yield "### Warnings"
        yield _list(warnings, MAX_FAILURES)
    rows = [(_verdict(r["verdict"]), _name(r), tally(c["verdict"] for c in r["checks"])) for r in runs]
    more = f"\n\nThe receipt has {count(len(rows) - MAX_ROWS, 'more run')}." if len(rows) > MAX_ROWS else ""
    yield _folded("The runs", _table(("Verdict", "Scenario", "Checks"), rows[:MAX_ROWS]) + more)
    yield _folded("What this does not show", _list([text(limit) for limit in receipt["limits"]], MAX_ROWS))


def _sweep(sweep: Json) -> Iterator[str]:
    counts = sweep["coverage"]
    yield (
        f"The sweep tried {counts['tried']:,} of {count(counts['cells'], 'fault')} "
        f"on {count(counts['points'], 'point')}, and has {count(len(sweep['findings']), 'finding')}."
    )
    if left := left_untried(sweep):
        yield f"> **This sweep is not whole.** {text(left)}"
    if found := [f"**{text(one['failure'])}**: {text(one['sentence'])}" for one in sweep["findings"]]:
        yield _list(found, MAX_FAILURES)


def _failure(run: Json) -> Iterator[str]:
    checks = [check for word in ("violated", "inconclusive") for check in run["checks"] if check["verdict"] == word]
    yield f"### {_verdict(run['verdict'])}: {_name(run)}"
    if run["schedule"]:
        yield f"Under {text(laid(run['schedule']))}."
    rows = [
        (
            _verdict(check["verdict"]) + (f" ({text(check['failure'])})" if check["failure"] else ""),
            text(check["name"]),
            text(priced(check["reason"])),
            text(", ".join(check["basis"])),
        )
        for check in checks[:MAX_CHECKS]
    ]
    yield _table(("Verdict", "Check", "Reason", "Basis"), rows)
    more = f"{count(len(checks) - MAX_CHECKS, 'more check')} did not hold. " if len(checks) > MAX_CHECKS else ""
    yield f"{more}Run {text(run['id'])} has its timeline in `receipt.html`."


def _table(heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ("---",) * len(heads), *rows))


def _list(items: list[str], most: int) -> str:
    rest = [f"And {len(items) - most:,} more."] if len(items) > most else []
    return "\n".join(f"- {item}" for item in [*items[:most], *rest])


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
