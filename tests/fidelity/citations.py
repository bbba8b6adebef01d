"""Holding a probe's expectations to the recorded calls that it cites."""

import re

from greenroom.fidelity.expectations import names_in
from greenroom.fidelity.probing import judge
from greenroom_core.fidelity import Ask


def citation_problems(subject, probe, recording):
    """What the recording does not bear out. Saved values are the recorded ones, where their steps cite a call too."""
    calls = {f"{call.cassette}#{call.seq}": call for call in recording}
    problems, saved, checked = [], {}, 0
    for step in probe.steps:
        own = {step.save, step.save_headers} - {None}
        if step.recorded is None:
            saved = {name: value for name, value in saved.items() if name not in own}
            continue
        if (call := calls.get(step.recorded)) is None:
            problems.append(f"{step.recorded} is not in the recording")
            continue
        method, path = step.target
        route = subject.route(Ask(method, re.sub(r"\$\{.*?\}", "1", path)))
        if path.startswith("/") and route != subject.route(call.ask):
            problems.append(f"{step.recorded} is {subject.route(call.ask)}, not {route}")
        known = own | set(saved)
        usable = {
            name: {path: wanted for path, wanted in getattr(step, name).items() if names_in(wanted) <= known}
            for name in ("expect", "expect_headers")
        }
        checked += len(usable["expect"]) + len(usable["expect_headers"]) + ("status" in step.model_fields_set)
        problems += [f"{step.recorded}: {each}" for each in judge(step.model_copy(update=usable), call.answer, saved)]
    if probe.citations and not checked and not problems:
        problems.append("none of its expectations can be held to the recording")
    return problems
