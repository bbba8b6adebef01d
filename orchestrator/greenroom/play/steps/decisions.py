"""A decision made otherwise than its step says: withheld, rejected, by a stranger, or twice."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from greenroom.play.file.steps import Click, Http, Submit
from greenroom.play.outcomes import Stalled
from greenroom.play.steps import people, requests
from greenroom.play.steps.cue import Cue, Played
from greenroom_core.outbox import OUTBOX
from greenroom_core.twin import Acted

STRANGER = "greenroom-stranger"
_WITHHELD = Played(data={"outcome": "skipped", "reason": "The schedule withheld this decision."})


async def decide(cue: Cue, step: Click | Submit | Http) -> Played:
    moves = cue.stage.course.moves(cue.planned.number)
    return await (_by_http(cue, step, moves) if isinstance(step, Http) else _in_slack(cue, step, moves))


async def _in_slack(cue: Cue, step: Click | Submit, moves: Mapping[str, int]) -> Played:
    course, do = cue.stage.course, cue.planned.do
    act, seen = people.Act(cue, people.own_fields(step)), None
    while seen is None:
        await act.possible()
        await cue.settle()
        seen = act.foresee()
    if "withhold" in moves or seen.target in course.undecided:
        return _withhold(cue, moves, seen.target)
    same = {"target": seen.target} if isinstance(step, Click) else {}
    if "reject" in moves:
        changed = step.model_copy(update={"button": step.reject_button, "decision": "reject"})
        if people.Act(cue, people.own_fields(changed) | same).is_possible():
            course.fire(moves["reject"], do)
            course.lost.add(step.key)
            step = changed
    if "stranger" in moves:
        act.introduce(STRANGER)
        changed = step.model_copy(update={"user": STRANGER})
        if people.Act(cue, people.own_fields(changed) | same).is_possible():
            course.fire(moves["stranger"], do)
            _leave_undecided(cue, seen.target)
            step = changed
    fields = people.own_fields(step) | same
    if (acted := people.Act(cue, fields).perform()) is None:
        raise Stalled(f"What the {do} was for has gone.")
    cue.record_decision(step, acted.person, acted.target)
    sent = cue.stage.world.tables.of(OUTBOX).records.get(acted.delivery or "")
    answered = [people.see_through(cue, step, acted, fields)]
    if "twice_at_once" in moves and sent is not None:
        course.fire(moves["twice_at_once"], do)
        answered.append(_resend(cue, step, acted, sent))
    await asyncio.gather(*answered)
    if "twice" in moves and sent is not None:
        await cue.quiet(cue.stage.app.spec.settle)
        course.fire(moves["twice"], do)
        await _resend(cue, step, acted, sent)
    return Played(acted.saved)


async def _resend(cue: Cue, step: Click | Submit, first: Acted, sent: Mapping[str, Any]) -> None:
    """The first payload again, whether its button is still there or not."""
    tx = cue.stage.world.begin(sent["service"], "person")
    delivery = tx.send_webhook(sent["type"], sent["payload"], about=sent["about"], prompt=True)
    cue.commit_act(tx, first.target)
    cue.record_decision(step, first.person, first.target)
    await people.was_cut(cue, Acted(delivery=delivery))


async def _by_http(cue: Cue, step: Http, moves: Mapping[str, int]) -> Played:
    course, request = cue.stage.course, f"http {step.key}"
    if moves or request in course.undecided:
        await cue.settle()
    if "withhold" in moves or request in course.undecided:
        return _withhold(cue, moves, request)
    # Whatever the app answers to a second or a strange decision is its own affair.
    unasked = step.model_copy(update={"expect": None, "resend": False, "settle": False})
    if "stranger" in moves and (changed := _by_stranger(unasked)) is not None:
        course.fire(moves["stranger"], "http")
        _leave_undecided(cue, request)
        return await requests.http(cue, changed)
    if "twice_at_once" in moves:
        course.fire(moves["twice_at_once"], "http")
        both = await asyncio.gather(requests.http(cue, unasked), requests.http(cue, unasked))
        return _as_expected(step, sorted(both, key=lambda played: played.data.get("status", 600)))
    played = await requests.http(cue, step)
    if "twice" in moves:
        await cue.quiet(cue.stage.app.spec.settle)
        course.fire(moves["twice"], "http")
        with suppress(Stalled):
            await requests.http(cue, unasked)
    return played


def _as_expected(step: Http, both: Sequence[Played]) -> Played:
    """One of the two was the first decision, and is owed the answer that the step expects."""
    failures = []
    for played in both:
        try:
            if "status" in played.data:  # or a kill cut it
                requests.hold_to_expect(step, played.saved, "The app", status=played.data["status"])
            return played
        except Stalled as failure:
            failures.append(failure)
    raise failures[0]


def _by_stranger(step: Http) -> Http | None:
    """The request with the stranger's name wherever the user's stands. None if it stands nowhere."""

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: renamed(item) for name, item in value.items()}
        if isinstance(value, list):
            return [renamed(item) for item in value]
        return STRANGER if isinstance(value, str) and value.casefold() == (step.user or "\0").casefold() else value

    written = {name: getattr(step, name) for name in ("json_body", "form", "headers")}
    changed = {name: renamed(value) for name, value in written.items() if renamed(value) != value}
    return step.model_copy(update=changed | {"user": STRANGER}) if changed else None


def _withhold(cue: Cue, moves: Mapping[str, int], request: str | None) -> Played:
    if "withhold" in moves:
        cue.stage.course.fire(moves["withhold"], cue.planned.do)
    _leave_undecided(cue, request)
    return _WITHHELD


def _leave_undecided(cue: Cue, request: str | None) -> None:
    """A later decision on the request is withheld too: it was written to come second, and would now come first."""
    cue.stage.course.undecided.add(request)
    cue.stage.course.lost.add(cue.step.key)
