"""Holding a probe's conversation, with a twin or with a real account."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from greenroom.fidelity.client import NoAnswer
from greenroom.fidelity.expectations import Unsaved, unmet
from greenroom.fidelity.probes import Probe, Step
from greenroom.fidelity.sandbox import sandbox
from greenroom.fidelity.subject import Subject
from greenroom.fidelity.values import written
from greenroom_core.fidelity import Answer, Ask

Outcome = Literal["agree", "differ", "unsupported", "skipped"]
OUTCOMES: tuple[Outcome, ...] = ("agree", "differ", "unsupported", "skipped")
NOT_IMPLEMENTED = 501


class Partner(Protocol):
    def now(self) -> float: ...

    async def wait(self, seconds: float) -> None: ...

    async def send(self, ask: Ask) -> Answer: ...


@dataclass(frozen=True)
class Probed:
    """A probe stops at the first step that is not as expected, which `problems` describes."""

    service: str
    probe: Probe
    outcome: Outcome
    problems: Sequence[str] = ()

    @property
    def failed(self) -> bool:
        return self.probe.gap is None and self.outcome in ("differ", "unsupported")


async def probe_twin(subject: Subject, probes: Sequence[Probe]) -> list[Probed]:
    """Each probe gets a fresh world."""
    results = []
    for probe in probes:
        async with sandbox(subject, probe.seed, time.time()) as twin:
            results.append(await converse(subject.service, probe, twin))
    return results


async def converse(service: str, probe: Probe, partner: Partner) -> Probed:
    saved: dict[str, Any] = {"unique": uuid.uuid4().hex[:16]}
    for number, step in enumerate(probe.steps, 1):
        if step.advance is not None:
            await partner.wait(step.advance)
            continue
        saved["now"] = int(partner.now())
        try:
            status, problems = await _take(step, partner, saved)
        except (NoAnswer, Unsaved) as error:
            status, problems = None, [str(error)]
        if problems:
            place = f"step {number}, {' '.join(step.target)}"
            outcome: Outcome = "unsupported" if status == NOT_IMPLEMENTED else "differ"
            return Probed(service, probe, outcome, [f"{place}: {problem}" for problem in problems])
    return Probed(service, probe, "agree")


async def _take(step: Step, partner: Partner, saved: dict[str, Any]) -> tuple[int, list[str]]:
    ask, left, pause = step.ask(saved), step.within, 1.0
    while True:
        answer = await partner.send(ask)
        problems = judge(step, answer, saved)
        if not problems or left <= 0:
            return answer.status, problems
        await partner.wait(min(pause, left))
        left, pause = left - pause, pause * 2


def judge(step: Step, answer: Answer, saved: dict[str, Any]) -> list[str]:
    """Save what the step saves, and say what is not as it expects."""
    if step.save:
        saved[step.save] = answer.body
    if step.save_headers:
        saved[step.save_headers] = dict(answer.headers)
    if answer.status != step.status:
        return [f"the status is {answer.status}, expected {step.status}: {written(answer.body)}"]
    headers = {name.lower(): wanted for name, wanted in step.expect_headers.items()}
    in_headers = [f"the header {problem}" for problem in unmet(headers, dict(answer.headers), saved)]
    return [*unmet(step.expect, answer.body, saved), *in_headers]
