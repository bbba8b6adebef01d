"""Entries as the rows of a timeline, and the part of one that explains a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from greenroom.judge.results import Attribution
from greenroom.report.summaries import summarize
from greenroom.report.text import clip, count, printable
from greenroom_core.trace import Entry

BEFORE, AFTER = 5, 2
MAX_MARKED = 4


@dataclass(frozen=True, slots=True)
class Moment:
    """One entry in printable words. `time` is real time since the run began; `marked` is for evidence."""

    seq: int
    time: str
    kind: str
    service: str
    case: str
    summary: str
    marked: bool = False

    def __str__(self) -> str:
        mark = ">" if self.marked else " "
        return f"{mark}{self.seq:>5} {self.time:>7}  {self.kind:<10} {self.service:<7} {self.summary}"


@dataclass(frozen=True, slots=True)
class Gap:
    """Entries that are left out."""

    entries: int

    def __str__(self) -> str:
        return f"{'…':>6} {count(self.entries, 'entry', 'entries')}"


def moment(entry: Entry, case: Attribution, *, start: float, marked: bool = False) -> Moment:
    key = f"{' or '.join(case.candidates)}?" if case.via == "ambiguous" else case.key or ""
    time = f"{entry.wall - start:.2f}s"
    return Moment(entry.seq, time, entry.kind, entry.service or "", clip(printable(key), 80), summarize(entry), marked)


def excerpt(entries: Sequence[Entry], cases: Sequence[Attribution], evidence: Sequence[int]) -> list[Moment | Gap]:
    """What led up to the evidence and followed it. Without evidence, how the run ended."""
    marked = sorted({seq for seq in evidence if 0 <= seq < len(entries)})
    anchors = marked if len(marked) <= MAX_MARKED else marked[: MAX_MARKED - 1] + marked[-1:]
    anchors = anchors or [len(entries) - 1]
    before = 2 * BEFORE if len(anchors) == 1 else BEFORE
    shown = set(anchors)
    for anchor in anchors:
        shown.update(islice((seq for seq in range(anchor - 1, 0, -1) if _tells(entries[seq])), before))
        shown.update(islice((seq for seq in range(anchor + 1, len(entries)) if _tells(entries[seq])), AFTER))
    rows: list[Moment | Gap] = []
    for previous, seq in zip([None, *sorted(shown)], sorted(shown), strict=False):
        if previous is not None and any(_tells(entry) for entry in entries[previous + 1 : seq]):
            rows.append(Gap(seq - previous - 1))
        rows.append(moment(entries[seq], cases[seq], start=entries[0].wall, marked=seq in marked))
    return rows


def latest(entries: Sequence[Entry], cases: Sequence[Attribution], most: int) -> list[Moment | Gap]:
    """The whole story, or as much of its end as fits."""
    told = [entry for entry in entries if _tells(entry)]
    rows = [moment(entry, cases[entry.seq], start=entries[0].wall) for entry in told[-most:]]
    return [*([Gap(rows[0].seq)] if len(told) > most else []), *rows]


def _tells(entry: Entry) -> bool:
    """Whether an entry says something that its neighbours do not."""
    if entry.kind == "step":
        return "checks" in entry.data or (
            entry.data.get("event") not in ("act", "mark", "plan") and entry.data.get("outcome") != "ok"
        )
    return entry.kind != "change" and not entry.data.get("repeat")
