"""A stretch of a trace, laid out on lanes: what is drawn, what is folded away, and what is evidence."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from greenroom.pages.beats import APP, PEOPLE, Beat, Cased, beats_of, told_by
from greenroom.pages.spans import Park, Spans
from greenroom.pages.words import money, span
from greenroom.report.text import count
from greenroom_core.effects import members, taken_back

LANES = (PEOPLE, APP, "stripe", "zendesk", "square", "slack", "mailbox")
OTHER = "other"
"""One more lane, for any twin that was installed beside ours."""

Marks = Mapping[int, Sequence[tuple[str, str]]]
"""For a `seq`, the verdict and the name of each check that has it as evidence."""


@dataclass(slots=True)
class Line:
    """One of: a `beat`; a fold of `lines`; the start of a `park`; a `gap` of so many entries.

    `seqs` are the entries that a link may lead to it for.
    """

    kind: str
    down: bool = False
    parked: bool = False
    beat: Beat | None = None
    seqs: list[int] = field(default_factory=list)
    marks: list[tuple[str, str]] = field(default_factory=list)
    lines: list["Line"] = field(default_factory=list)
    park: Park | None = None
    gap: int = 0

    @property
    def folded(self) -> str:
        nouns = Counter(line.beat.routine for line in self.lines if line.beat and line.beat.routine)
        return ", ".join(count(number, noun) for noun, number in nouns.items())

    @property
    def touched(self) -> set[str]:
        return {lane for line in self.lines if line.beat for lane in (line.beat.source, line.beat.target) if lane}


@dataclass(frozen=True)
class Swimlane:
    lines: list[Line]
    lanes: tuple[str, ...]
    start: float
    keys: list[str]
    glance: list[tuple[str, str]]
    """Totals, as labels and values. They are the run's only if all of it was given."""
    told: dict[int, str]

    def lane(self, name: str) -> int:
        return self.lanes.index(name if name in self.lanes else OTHER)


def swimlane(
    rows: Sequence[Cased],
    *,
    start: float,
    marks: Marks,
    earlier: Iterable[Cased] = (),
    shown: Collection[int] = (),
    fold: bool = True,
    gaps: bool = False,
) -> Swimlane:
    """`earlier` entries say what was parked or down as the rows begin. Neither `shown` nor evidence is ever folded."""
    spans, lines, parks = Spans(), list[Line](), list[Park]()
    for entry, case in earlier:
        spans.read(entry, case)
    beats, following = beats_of(rows), 0
    for beat in beats:
        if gaps and beat.head.seq > following:
            lines.append(Line("gap", gap=beat.head.seq - following))
        following = beat.entries[-1].seq + 1
        was_parked = bool(spans.parks)
        begun = [park for entry in beat.entries if (park := spans.read(entry, beat.case))]
        seqs = [entry.seq for entry in beat.entries]
        found = list(dict.fromkeys(mark for seq in seqs for mark in marks.get(seq, ())))
        line = Line("beat", bool(spans.down), was_parked and bool(spans.parks), beat, seqs, found)
        _add(lines, line, fold=fold and not found and not any(seq in shown for seq in seqs))
        lines += (Line("park", line.down, True, park=park) for park in begun)
        parks += begun
    others = any(lane and lane not in LANES for beat in beats for lane in (beat.source, beat.target))
    keys = list(dict.fromkeys(case.key for _, case in rows if case.key))
    return Swimlane(lines, (*LANES, OTHER) if others else LANES, start, keys, _glance(rows, parks), told_by(beats))


def _add(lines: list[Line], line: Line, *, fold: bool) -> None:
    last, beat = lines[-1] if lines else None, line.beat
    assert beat is not None
    if fold and beat.quiet and last is not None and last.kind != "gap":
        last.seqs += line.seqs
    elif not (fold and beat.routine):
        lines.append(line)
    elif last is not None and last.kind == "fold" and (last.down, last.parked) == (line.down, line.parked):
        last.lines.append(line)
    else:
        lines.append(Line("fold", line.down, line.parked, lines=[line]))


def _glance(rows: Sequence[Cased], parks: Sequence[Park]) -> list[tuple[str, str]]:
    entries = [entry for entry, _ in rows]
    effects = [entry.data for entry in entries if entry.kind == "effect"]
    failed = {data.get("record") for data in effects if data.get("name") == "refund.failed"}
    paid = Counter[str]()
    for data in effects:
        if data.get("name") in members("money.out") and data["record"] not in failed:
            paid[data["currency"]] += data["amount"]
    for credit, _, amount in taken_back(entries):
        paid[credit.data["currency"]] -= amount
    events = Counter((entry.kind, entry.data.get("event")) for entry in entries)
    ended = sum(data.get("name") == "subscription.canceled" for data in effects)
    parked = sum((entries[-1].at if park.until is None else park.until) - park.since for park in parks)
    return [
        ("Paid out", " + ".join(money(amount, currency) for currency, amount in (+paid).items()) or "Nothing"),
        ("Canceled", count(ended, "subscription") if ended else "Nothing"),
        ("Parked", span(parked) if parks else "Never"),
        ("Kills", str(events["app", "killed"])),
        ("Faults fired", str(events["fault", "fired"])),
    ]


def marks_of(checks: Iterable[Mapping[str, object]]) -> dict[int, list[tuple[str, str]]]:
    marks: dict[int, list[tuple[str, str]]] = {}
    for check in checks:
        evidence = check["evidence"]
        for seq in evidence if isinstance(evidence, list) else ():
            marks.setdefault(seq, []).append((str(check["verdict"]), str(check["name"])))
    return marks
