"""Judging a world that stays open. Each such check is bounded by a mark, so the receipt can judge it again."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from greenroom.errors import InputError
from greenroom.judge import Judgement, awaits_progress, judge, parse_check
from greenroom.judge.checks.table import expected
from greenroom.judge.definitions import DefinitionError
from greenroom.judge.forms import checkpoint_of
from greenroom.judge.results import worst
from greenroom.play.file.templates import literal
from greenroom.play.outcomes import OutOfTime, Stalled
from greenroom.play.stage import Stage
from greenroom.service.script import count_played
from greenroom_core.trace import Entry

Checks = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Checked:
    """`entries` are those that were judged."""

    entries: Sequence[Entry]
    judgement: Judgement


def free_mark(asked: str | None, taken: Collection[str]) -> str:
    if asked is None:
        return next(name for number in count(1) if (name := f"check {number}") not in taken)
    if asked in taken:
        raise InputError(f"mark: {asked!r} is already set in this world. Give another name.")
    if not asked.strip() or not asked.isprintable() or "${" in asked or checkpoint_of(asked) is not None:
        raise InputError("mark: a mark is one line of plain text, such as 'before approval'.")
    return asked


def with_names(written: object) -> object:
    """A check that has no name is called by what it expects."""
    if not isinstance(written, list):
        return written
    if not written:
        raise InputError("checks: give at least one, such as {never: refund.issued}.")
    named: list[object] = []
    for number, check in enumerate(written, 1):
        if isinstance(check, Mapping) and "name" not in check:
            name = f"number {number}"
            with suppress(DefinitionError):  # planning reports it, with its place
                name = literal(expected(parse_check({**check, "name": name})))
            taken = any(isinstance(other, Mapping) and other.get("name") == name for other in named)
            check = {"name": f"{name} ({number})" if taken else name, **check}
        named.append(check)
    return named


def bounded(checks: Checks, mark: str) -> list[dict[str, Any]]:
    """The same check may be asked at several marks, so its name says which."""
    return [
        {**check, "name": f"{mark}: {check['name']}"} | ({} if check.keys() & {"before", "at"} else {"before": mark})
        for check in checks
    ]


async def watch_for(stage: Stage, checks: Checks) -> str:
    """Wait for quiet, then for as long as patience may help these checks. A fault may stay armed for later."""
    watch = stage.watch
    try:
        while True:
            await watch.quiet(stage.app.spec.settle, timeout=None, hold=stage.reviving)
            if watch.patience_spent:
                return "patience"
            if not (watch.holding or (checks and awaits_progress(stage.world.entries, checks))):
                return "quiet"
            await _await_activity(stage)
    except OutOfTime as error:
        stage.fail("check", "wait", error)
        return "cut"


async def _await_activity(stage: Stage) -> None:
    watch, before = stage.watch, stage.watch.activity
    with suppress(Stalled):
        await watch.until(
            lambda: watch.activity > before or None, "The app did no more", timeout=None, hold=stage.reviving
        )


def with_an_end(entries: Sequence[Entry], checks: Checks, ended: str, steps: int) -> list[Entry]:
    played = count_played(entry for entry in entries if entry.kind == "step" and entry.data["event"] == "done")
    data = {"event": "end", "checks": list(checks), "steps": steps, "played": played, "ended": ended}
    return [*entries, Entry(len(entries), entries[-1].at, entries[-1].wall, "step", None, None, data)]


def judge_so_far(entries: Sequence[Entry]) -> Checked:
    """A built-in check counts once it is violated. What it is unsure of, such as an armed fault, may yet pass."""
    whole = judge(entries)
    verdict = worst(
        check.verdict for check in whole.checks if "built_in" not in check.definition or check.verdict == "violated"
    )
    return Checked(entries, replace(whole, verdict=verdict))
