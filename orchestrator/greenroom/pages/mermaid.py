"""A trace as a Mermaid sequence diagram."""

import re
from collections.abc import Iterator, Sequence

from greenroom.pages.beats import APP, PEOPLE, Cased
from greenroom.pages.swimlane import LANES, Line, Marks, swimlane
from greenroom.pages.words import span
from greenroom.report.text import clip, count, printable

MAX_ENTRIES = 2000
MAX_LENGTH = 45_000
"""Mermaid refuses a diagram of more than 50,000 characters."""
_WIDTH, _EFFECTS = 90, 6
_ARROWS = {"webhook": "--)", "faulted": "-x"}


def sequence_diagram(rows: Sequence[Cased], *, marks: Marks | None = None, more: bool = False) -> str:
    """Reads and webhooks that went well are left out, unless they are evidence. `more` says that the trace goes on."""
    lines = [line for line in swimlane(rows, start=0, marks=marks or {}).lines if line.kind != "fold"]
    used = [lane for line in lines if line.beat for lane in (line.beat.source, line.beat.target) if lane]
    lanes = [lane for lane in dict.fromkeys([*LANES, *used]) if lane in (PEOPLE, APP, *used)]
    names = {lane: lane if lane in LANES else f"twin{number}" for number, lane in enumerate(lanes)}
    written = ["sequenceDiagram"]
    written += (f"{'actor' if n == PEOPLE else 'participant'} {names[n]} as {_text(n.title())}" for n in lanes)
    everyone, length = f"{PEOPLE},{names[lanes[-1]]}", 0
    for statement in (statement for line in lines for statement in _statements(line, names, everyone)):
        if (length := length + len(statement) + 5) > MAX_LENGTH:
            more = True
            break
        written.append(statement)
    if more:
        written.append(f"Note over {everyone}: The trace goes on. Narrow it by key to see more of one case")
    return "\n    ".join(written) + "\n"


def _statements(line: Line, names: dict[str, str], everyone: str) -> Iterator[str]:
    if (park := line.park) is not None:
        lasted = f" for {span(park.until - park.since)}" if park.until is not None else ""
        yield f"Note over {PEOPLE},{APP}: {_text(f'Parked{lasted}' + ('' if park.request else ', as the app reports'))}"
    if (beat := line.beat) is None or beat.head.kind == "seed":
        return
    told = [f"App reports: {beat.title}" if beat.tone == "reported" else beat.title]
    told += [fact.title for fact in beat.facts[:_EFFECTS]]
    if len(beat.facts) > _EFFECTS:
        told.append(f"and {count(len(beat.facts) - _EFFECTS, 'more effect')}")
    told += [text for _, text in beat.flags]
    told += [f"Evidence: {name}" for _, name in line.marks[:3]]
    text = "<br/>".join(map(_text, told))
    if beat.source is None or beat.target is None:
        yield f"Note over {everyone}: {text}"
    elif beat.source == beat.target:
        yield f"Note over {names[beat.source]}: {text}"
    else:
        yield f"{names[beat.source]}{_ARROWS.get(beat.tone, '->>')}{names[beat.target]}: {text}"


def _text(text: str) -> str:
    """All but words and a few harmless marks become Mermaid's entity codes, so no text is ever its syntax or HTML."""
    return re.sub(r"[^\w .,/()→…-]|_(?=_)", lambda mark: f"#{ord(mark[0])};", clip(printable(text), _WIDTH))
