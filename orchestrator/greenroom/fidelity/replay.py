"""Playing a recording's calls to a twin, story by story."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from greenroom.errors import InputError
from greenroom.fidelity.client import NoAnswer
from greenroom.fidelity.comparison import Comparer, Difference
from greenroom.fidelity.gaps import Gaps
from greenroom.fidelity.ids import IdMap
from greenroom.fidelity.probing import NOT_IMPLEMENTED, Outcome
from greenroom.fidelity.sandbox import Sandbox, sandbox
from greenroom.fidelity.subject import Subject
from greenroom.fidelity.values import brief
from greenroom_core.fidelity import CUT, LINK, Answer, Ask, Fidelity, Id, Recorded, Story

_LAST_MOMENT = 4_102_444_800  # the year 2100

_Excuse = tuple[Outcome, str]
_NEVER_CREATED: _Excuse = ("skipped", "needs an object that the recording never created")
_CUT: _Excuse = ("skipped", "needs an object that the recording cut from a list")
_FROM_UNSUPPORTED: _Excuse = ("unsupported", "needs an object from an unsupported call")


@dataclass(frozen=True)
class Replayed:
    """`reason` is why a call was not judged, in words that like calls share, and `detail` says more.

    Each difference has the name of the gap that lists it, if one does.
    """

    call: Recorded
    route: str
    outcome: Outcome
    reason: str | None = None
    detail: str | None = None
    differences: Sequence[tuple[Difference, str | None]] = field(default=())

    @property
    def unlisted(self) -> bool:
        return any(gap is None for _, gap in self.differences)


async def replay(subject: Subject, recording: Sequence[Recorded], gaps: Gaps) -> list[Replayed]:
    """What came of each call, in the recording's order."""
    results = []
    for story in subject.vendor.stories(recording):
        moments = _moments(subject.vendor, story)
        start = next((moment for moment in moments if moment is not None), time.time())
        earliest = min([start, *(each.at for each in story.setup if each.at is not None and each.at > 0)])
        try:
            async with sandbox(subject, story.seed, earliest) as twin:
                player = _Player(subject, story, gaps, twin)
                await player.set_up(start)
                results += [await player.play(*each) for each in zip(story.calls, moments, strict=True)]
        except InputError as refusal:
            found = Difference("(seed)", "", "seed", "objects that the account held", str(refusal))
            results += [_judged(call, subject.route(call.ask), [found], gaps) for call in story.calls]
    results.sort(key=lambda result: result.call.line)
    if [result.call.line for result in results] != [call.line for call in recording]:
        raise AssertionError(f"the stories of {subject.service} do not hold each call exactly once")
    return results


def _moments(vendor: Fidelity, story: Story) -> list[float | None]:
    moments, latest = [], None
    for call in story.calls:
        moment = vendor.moment(call, latest)
        if moment is not None and (latest or 0) < moment < _LAST_MOMENT:
            latest = moment
        moments.append(latest)
    return moments


def _judged(call: Recorded, route: str, found: Sequence[Difference], gaps: Gaps) -> Replayed:
    differences = [(each, gap.name if (gap := gaps.covering(route, each.field)) else None) for each in found]
    return Replayed(call, route, "differ" if found else "agree", differences=differences)


def _excuse(result: Replayed) -> _Excuse | None:
    """Why a later call that needs an object from this one is not judged."""
    if result.outcome == "skipped":
        return result.outcome, str(result.reason)
    return _FROM_UNSUPPORTED if result.outcome == "unsupported" else None


class _Player:
    def __init__(self, subject: Subject, story: Story, gaps: Gaps, twin: Sandbox) -> None:
        self._subject = subject
        self._vendor = subject.vendor
        self._story = story
        self._gaps = gaps
        self._twin = twin
        self._ids = IdMap(self._vendor, story.ids)
        self._comparer = Comparer(self._vendor, gaps, self._ids)
        self._origins: dict[Id, _Excuse | None] = {}
        """For each id, why the call that first showed it was not judged, if it was not."""

    async def set_up(self, start: float) -> None:
        for setup in self._story.setup:
            await self._move_to(start if setup.at is None else min(setup.at, start))
            try:
                answer = await self._twin.send(self._ids.request(setup.ask))
            except NoAnswer:
                answer = Answer(500)
            if self._vendor.error(answer) is None:
                self._comparer.learn(setup.shown, answer.body)
            for id in self._ids.shown(setup.shown):
                self._origins.setdefault(id, _FROM_UNSUPPORTED if answer.status == NOT_IMPLEMENTED else None)
        await self._move_to(start)

    async def play(self, call: Recorded, moment: float | None) -> Replayed:
        await self._move_to(moment)
        ask, route = self._vendor.request(call), self._subject.route(call.ask)
        named = self._ids.named(ask)
        result = self._set_aside(call, route, named) or await self._judge(call, route, ask)
        # An answer that repeats an id of its request is not where that object came from.
        for id in set(self._ids.shown(call.answer.body)).difference(named):
            self._origins.setdefault(id, _excuse(result))
        return result

    async def _move_to(self, moment: float | None) -> None:
        if moment is not None and moment > self._twin.now():
            await self._twin.wait(moment - self._twin.now())

    def _set_aside(self, call: Recorded, route: str, named: Sequence[Id]) -> Replayed | None:
        """A call whose object the twin failed to make is not set aside: it is sent, and it differs."""
        if reason := self._vendor.unsupported(call):
            return Replayed(call, route, "unsupported", reason)
        needed = [*self._vendor.needs(call, named), *self._links_to(call)]
        absent = (id for id in needed if id not in self._ids)
        lacking = {self._origins.get(id, _CUT if id[0] == CUT else _NEVER_CREATED): id[1] for id in absent}
        for excuse in (_CUT, _NEVER_CREATED, _FROM_UNSUPPORTED):
            if excuse in lacking:
                return Replayed(call, route, *excuse, lacking[excuse])
        return None

    def _links_to(self, call: Recorded) -> list[Id]:
        if self._subject.twin.knows(call.ask.method, call.ask.path):
            return []
        return [id for id in self._origins if id[0] == LINK and id[1].partition("?")[0].endswith(call.ask.path)]

    async def _judge(self, call: Recorded, route: str, ask: Ask) -> Replayed:
        try:
            answer = await self._twin.send(self._ids.request(ask))
        except NoAnswer as error:
            found = Difference("(no answer)", "", "status", str(call.answer.status), str(error))
            return _judged(call, route, [found], self._gaps)
        if answer.status == NOT_IMPLEMENTED:
            return Replayed(call, route, "unsupported", f"501 for {route}", brief(answer.body))
        return _judged(call, route, self._comparer.compare(call, answer), self._gaps)
