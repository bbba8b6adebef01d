"""Entries as the rows of a swimlane. A row is one entry, or a transaction's head with its changes and effects."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from greenroom.judge.results import Attribution
from greenroom.pages.words import effect_words, money, one_line, span
from greenroom.report.summaries import summarize
from greenroom_core.trace import Entry

PEOPLE, APP = "people", "app"
Data = Mapping[str, Any]
Cased = tuple[Entry, Attribution]

_WEIGHTY = ("charge", "refund", "credit", "subscription", "invoice")


@dataclass(frozen=True, slots=True)
class Fact:
    """An effect. A `weighty` one is about money or a subscription."""

    seq: int
    title: str
    about: str
    weighty: bool


@dataclass(slots=True)
class Beat:
    """An arrow from `source` to `target`, a mark on one lane if they are the same, or a line across all if neither.

    `routine` is the noun under which it may be folded away. A `quiet` one only repeats what its neighbours say.
    """

    entries: list[Entry]
    case: Attribution
    tone: str = "runner"
    source: str | None = None
    target: str | None = None
    title: str = ""
    note: str = ""
    flags: list[tuple[str, str]] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    routine: str | None = None
    quiet: bool = False

    @property
    def head(self) -> Entry:
        return self.entries[0]

    def draw(self, tone: str, title: str, source: str | None = None, target: str | None = None, note: str = "") -> None:
        self.tone, self.title, self.note = tone, one_line(title, 200), one_line(note, 300)
        self.source, self.target = source, target or source


def beats_of(rows: Iterable[Cased]) -> list[Beat]:
    beats: list[Beat] = []
    for entry, case in rows:
        last = beats[-1] if beats else None
        part = entry.kind in ("change", "effect")
        if part and last and entry.cause in (last.head.seq, last.entries[-1].cause) and _goes_on(last, entry):
            last.entries.append(entry)
            last.case = last.case if last.case.via else case
        else:
            beats.append(Beat([entry], case))
    teller = _Teller(beats)
    for beat in beats:
        teller.tell(beat)
    return beats


def told_by(beats: Iterable[Beat]) -> dict[int, str]:
    """A few words for each entry, by `seq`."""
    told: dict[int, str] = {}
    for beat in beats:
        told |= {entry.seq: summarize(entry) for entry in beat.entries if entry.kind == "change"}
        told[beat.head.seq] = f"App reports {beat.title}" if beat.tone == "reported" else beat.title
        told |= {fact.seq: fact.title for fact in beat.facts}
    return told


def _goes_on(beat: Beat, entry: Entry) -> bool:
    return entry.cause == beat.head.seq or beat.entries[-1].kind in ("change", "effect")


def fact_of(entry: Entry) -> Fact:
    name = entry.data["name"]
    weighty = name.partition(".")[0] in _WEIGHTY and name not in ("subscription.changed", "refund.completed")
    return Fact(entry.seq, *effect_words(entry.data), weighty)


class _Teller:
    def __init__(self, beats: list[Beat]) -> None:
        entries = [entry for beat in beats for entry in beat.entries]
        self._entries = {entry.seq: entry for entry in entries}
        currencies = {entry.data.get("currency") for entry in entries if entry.kind == "effect"} - {None}
        self._currency = currencies.pop() if len(currencies) == 1 else None
        self._answers = {e.cause: e.data for e in entries if e.kind == "step" and e.data.get("event") == "done"}
        self._stopped: set[str | None] = set()

    def tell(self, beat: Beat) -> None:
        """Data of a shape that is not known here is shown as the terminal shows it."""
        try:
            told: Callable[[Beat, Data], None] = getattr(self, f"_{beat.head.kind}")
            told(beat, beat.head.data)
            beat.facts = [fact_of(entry) for entry in beat.entries if entry.kind == "effect"]
        except (LookupError, TypeError, AttributeError, ValueError):
            beat.draw("runner", summarize(beat.head), beat.head.service)
        if beat.facts or beat.flags:
            beat.routine, beat.quiet = None, False

    def _seed(self, beat: Beat, data: Data) -> None:
        beat.draw("runner", "World seeded", note=summarize(beat.head))

    def _call(self, beat: Beat, data: Data) -> None:
        line = "SMTP" if data["method"] == "SMTP" else f"{data['method']} {data['path']}"
        caller = PEOPLE if data.get("by") == "person" else APP
        beat.draw("call", f"{line} → {data.get('status') or 'no answer'}", caller, beat.head.service)
        beat.routine = None if data.get("write") else "read"
        self._flag(beat, data)
        if data.get("refused"):
            beat.flags.append(("doubt", f"Refused: {one_line(data['refused'], 90)}"))
        if data.get("stub"):
            beat.flags.append(("doubt", "A stub's answer, not a twin's"))
        if data.get("replayed"):
            beat.flags.append(("plain", "Replayed: nothing changed"))

    def _delivery(self, beat: Beat, data: Data) -> None:
        service, outcome = beat.head.service, data.get("status") or data.get("failure") or "delivered"
        if data["type"] == "mail":
            sender = self._entries.get(beat.head.cause or 0)
            source = sender.service if sender and sender.service else service
            beat.draw("call", f"mail → {outcome}", source, service)
        else:
            failure = {"connection": "not reached", "timeout": "timed out"}.get(outcome, outcome)
            attempt = f"attempt {data['attempt']}" if (data.get("attempt") or 1) > 1 else ""
            beat.draw("webhook", f"{data['type']} → {failure}", service, APP, attempt)
            beat.routine = "webhook" if data.get("ok") else None
        self._flag(beat, data)

    def _flag(self, beat: Beat, data: Data) -> None:
        if data.get("fault"):
            beat.tone = "faulted"
            beat.flags.append(("fault", f"Fault: {data['fault']}"))
        if data.get("unsupported"):
            beat.flags.append(("doubt", f"The twin lacks {one_line(data['unsupported'], 90)}"))

    def _change(self, beat: Beat, data: Data) -> None:
        beat.draw("call", summarize(beat.head), beat.head.service)

    def _effect(self, beat: Beat, data: Data) -> None:
        beat.draw("call", data["name"], beat.head.service)

    def _checkpoint(self, beat: Beat, data: Data) -> None:
        rest = summarize(Entry(0, 0, 0, "checkpoint", None, None, {**data, "name": "x"}))
        beat.draw("reported", data["name"], APP, note=rest.partition(" x")[2])

    def _decision(self, beat: Beat, data: Data) -> None:
        amount = f" {money(data['amount'], self._currency)}" if data.get("amount") is not None else ""
        verb = {"approve": "approves", "reject": "rejects"}[data["decision"]]
        beat.draw("decision", f"{data['user']} {verb}{amount}", PEOPLE, note=data.get("target") or "")

    def _fault(self, beat: Beat, data: Data) -> None:
        fired = data["event"] == "fired"
        beat.draw("fault" if fired else "runner", f"Fault {data['event']}: {data['do']}", note=f"on {data['when']}")
        beat.quiet = data["event"] == "matched"

    def _clock(self, beat: Beat, data: Data) -> None:
        if data["event"] == "advance":
            beat.draw("clock", f"Clock advanced by {span(data['seconds'])}")
        else:
            beat.draw("call", f"timer: {data['action']}", beat.head.service)
            beat.routine = "timer"

    def _app(self, beat: Beat, data: Data) -> None:
        process = data.get("process")
        who = f"Process {process}" if process else "App"
        match data["event"]:
            case "started":
                again = not self._stopped.isdisjoint([process, None])
                beat.draw("restart" if again else "life", f"{who} {'re' * again}started", APP)
            case "ready":
                beat.draw("life", f"{who} ready", APP)
                beat.quiet = True
            case "killed":
                self._stopped.add(process)
                beat.draw("kill", f"{who} killed", APP, note=f"by a {data.get('by')}")
            case "exited":
                self._stopped.add(process)
                beat.draw("kill" if data["status"] else "life", f"{who} exited with status {data['status']}", APP)
            case "socket":
                beat.draw("life", "App opened a socket", APP, beat.head.service or data.get("service"))
            case event:
                fine = event == "allowed" or (event == "setup" and not data.get("reason"))
                beat.draw("life" if fine else "trouble", f"App: {summarize(beat.head)}", APP)

    def _step(self, beat: Beat, data: Data) -> None:
        match data["event"]:
            case "begin" if data["do"] == "http":
                fields, answer = data["fields"], self._answers.get(beat.head.seq, {}).get("status")
                method = next(name for name in ("get", "post", "put", "patch", "delete") if fields.get(name))
                beat.draw("call", f"{method.upper()} {fields[method]}{f' → {answer}' if answer else ''}", PEOPLE, APP)
            case "begin" if data["do"] == "exec":
                beat.draw("runner", "Command run", note=data["fields"].get("command"))
            case "act":
                begin = self._entries.get(beat.head.cause or 0)
                words = _act(data["do"], (begin.data.get("fields") or {}) if begin else {})
                beat.draw("person", words, PEOPLE, beat.head.service)
            case "mark":
                beat.draw("mark", f"Mark: {data['mark']}")
            case "done" if data["outcome"] != "ok":
                title = f"Step {data['step']} ({data['do']}): {data['outcome']}"
                beat.draw("runner" if data["outcome"] == "skipped" else "trouble", title, note=data.get("reason") or "")
            case "halt":
                beat.draw("trouble", "Run halted", note=data["reason"])
            case "end":
                beat.draw("runner", "Run ended", note=summarize(beat.head).partition(": ")[2])
            case _:
                beat.draw("runner", summarize(beat.head))
                beat.quiet = True


def _act(do: str, fields: Data) -> str:
    who = fields.get("user") or fields.get("from") or "A person"
    verbs = {
        "ticket": "opens a ticket",
        "reply": "replies",
        "email": "sends a mail",
        "say": "writes",
        "submit": "submits a modal",
        "click": f"clicks {fields.get('button') or 'a button'}",
        "command": f"runs {fields.get('command') or 'a command'}",
    }
    return f"{who} {verbs.get(do, do)}"
