"""How far a run got, which decides what can be concluded from it."""

from typing import Any, NamedTuple

from greenroom.judge.facts import Facts
from greenroom.judge.laid import Laid
from greenroom_core.trace import Entry


class Cause(NamedTuple):
    """Something that kept a run from its end. `phrase` is short, and `reason` says what to do."""

    phrase: str
    reason: str
    evidence: tuple[int, ...] = ()


class Standing:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.laid = Laid(facts)
        self.end: dict[str, Any] = next((entry.data for entry in facts.of("step:end")), {})
        self._gaps = [e for e in facts.entries if e.kind in ("call", "delivery") and e.data.get("unsupported")]
        self._set_up = max((entry.seq for entry in facts.of("app:setup")), default=0)
        """What `app.setup` does is no sign of the app's life."""
        self._called = any(call.data["by"] == "app" and call.seq > self._set_up for call in facts.of("call"))
        self.alive = self._called or self._reported_or_answered()
        breaks = [*self._gaps[:1], *facts.of("step:halt")[:1]]
        self.cutoff = min((entry.seq for entry in breaks), default=len(facts.entries))
        """Harm counts before this `seq` only."""
        self.blockers = self._blockers()
        """After any of these, nothing holds and nothing is a stall."""
        self.unfired = self._unfired()
        self.stalls = [] if self.laid.excused else self._stalls()
        unplayed = self.end.get("played") != self.end.get("steps")
        self.stopped = bool(self.stalls) or (unplayed and not self.laid.excused)
        self.exhausted = self.end.get("ended") in ("patience", "exited")
        """Whether the app has had all the time that it gets."""

    @property
    def excuse(self) -> Cause | None:
        """Why too little may not be the app's fault: it may be waiting for a failure that never came.

        An app that made no call at all would have met no fault, however well aimed. Or it may need a host that the
        proxy refused, or a process that the steps left down.
        """
        return next(iter([*self._refusals(), *self._left_down(), *(self.unfired if self._called else ())]), None)

    def _left_down(self) -> list[Cause]:
        phrases = (f"the process {name!r} was left down" for name in self.end.get("left_down", ()))
        return [Cause(phrase, f"T{phrase[1:]}. If the app needs it, add a `start` step.") for phrase in phrases]

    def _refusals(self) -> list[Cause]:
        advice = "If the app needs it, add it to `app.allow`."
        return [_cause(f"the proxy refused {e.data['host']}", e, advice) for e in self._facts.of("app:refused")[:1]]

    def _reported_or_answered(self) -> bool:
        facts = self._facts
        answers = [entry for entry in facts.of("step:done") if entry.data["do"] == "http"]
        answers += [entry for entry in facts.of("delivery") if entry.data["type"] != "mail"]
        reported = any(entry.seq > self._set_up for entry in facts.of("checkpoint"))
        return reported or any(entry.data.get("status") is not None for entry in answers)

    def _blockers(self) -> list[Cause]:
        facts = self._facts
        found = [_gap(call) for call in self._gaps[:1]]
        found += [_halt(entry) for entry in facts.of("step:halt")[:1]]
        for entry in (entry for entry in facts.of("app:setup") if entry.data["reason"]):
            found.append(_cause("the app's setup failed", entry, "Read the app's output, and check `app.setup`."))
        for entry in facts.of("app:never_ready")[:1]:
            keys = "its `command` and `ready`" if "process" in entry.data else "`app.command` and `app.ready`"
            advice = f"Read the app's output, and check {keys}."
            found.append(_cause("the app never became ready", entry, advice))
        for entry in facts.of("app:survived")[:1]:
            by_command = "`kill` command" in str(entry.data.get("reason"))
            advice = "" if by_command else "Have `app.command` run the app itself, in the foreground."
            found.append(_cause("the app still answered after it was killed", entry, advice))
        for entry in facts.of("app:distrust")[:1]:
            advice = "Its call was not seen. Have that client trust SSL_CERT_FILE, or give it its base URL."
            found.append(_cause("a client did not accept the proxy's certificate", entry, advice))
        for entry in [entry for entry in facts.of("app:refused") if "vendor" in entry.data][:1]:
            phrase = f"the {entry.data['vendor']} twin does not answer for {entry.data['host']}"
            found.append(_cause(phrase, entry, "That call was not seen. Give its client the URL from the wiring."))
        if not self.end:
            found.append(Cause("the trace has no end", "The trace has no end: the run was cut short. Run it again."))
        if not self.alive:
            reason = (
                "The app gave no sign of life: no call, no checkpoint and no answer. Point its SDKs at the addresses "
                "in STRIPE_BASE_URL and the like, and check that a step starts its work."
            )
            found += [*self._refusals(), Cause("the app gave no sign of life", reason)]
        for entry in self._done("unknown")[:1]:
            advice = "Mend the step or, if the app needs longer, raise the step's `timeout`."
            found.append(_cause(f"{_step(entry)} could not be finished", entry, advice))
        return found

    def _unfired(self) -> list[Cause]:
        fired = {entry.data["fault"] for entry in self._facts.of("fault:fired")}
        advice = "Check its `when` and `nth` against the app's calls, and arm it before the step that causes them."
        # A schedule may keep the app from a declared fault. In a sweep, one of its own that never fires is a gap.
        declared = [
            _cause(f"the fault {entry.data['do']} on '{entry.data['when']}' never fired", entry, advice)
            for entry in self._facts.of("fault:armed")
            if entry.data["fault"] not in fired and "laid" not in entry.data and not self.laid.fired
        ]
        missed = (f"schedule's {move['do']} on '{move['when']}' never fired" for move in self.laid.unfired)
        again = "If the app or the steps have changed, sweep again."
        return declared + [Cause(f"the {text}", f"The {text}. {again}") for text in missed if not self.laid.swept]

    def _stalls(self) -> list[Cause]:
        awaited = {entry.data.get("took") for entry in self._facts.of("step:done")}
        found = [_cause(f"{_step(entry)} was not met", entry) for entry in self._done("stalled")]
        for entry in self._facts.of("app:exited"):
            if entry.data["status"] != 0 and "process" in entry.data:
                phrase = f"the process {entry.data['process']!r} exited with status {entry.data['status']}"
                found.append(_cause(phrase, entry, "Read the app's output."))
            elif entry.data["status"] != 0 and entry.seq not in awaited:
                advice = "Read the app's output. If this is meant to happen, add a `wait` for that `exit`."
                found.append(_cause(f"the app exited with status {entry.data['status']}", entry, advice))
        return sorted(found, key=lambda cause: cause.evidence)

    def _done(self, outcome: str) -> list[Entry]:
        return [entry for entry in self._facts.of("step:done") if entry.data["outcome"] == outcome]


def _step(done: Entry) -> str:
    return f"step {done.data['step']} ({done.data['do']})"


def _cause(phrase: str, entry: Entry, advice: str = "") -> Cause:
    detail = str(entry.data.get("reason") or "").rstrip(".")
    sentences = (phrase[0].upper() + phrase[1:], detail[:1].upper() + detail[1:])
    return Cause(phrase, " ".join([*(f"{text}." for text in sentences if text), advice]).strip(), (entry.seq,))


def _gap(call: Entry) -> Cause:
    where = "The call got a 501" if call.kind == "call" else "It was in the app's answer to a delivery"
    advice = f"{where}. Keep to what the twin's README lists, or add this to the twin."
    return _cause(f"the {call.service} twin does not support {call.data['unsupported']}", call, advice)


def _halt(entry: Entry) -> Cause:
    if entry.data.get("cap"):
        advice = "Look for a loop in the app, or split the scenario."
        return _cause(f"the run was stopped at its cap on {entry.data['cap']}", entry, advice)
    return _cause("Greenroom itself failed", entry, "Run it again, and report it if it happens again.")
