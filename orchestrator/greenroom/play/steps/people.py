"""Steps in which a person acts in a service: a customer writes to support, a colleague does something in Slack."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from greenroom.play.file.steps import Click, Command, Deciding, Reply, Say, Step, Submit, Ticket
from greenroom.play.outcomes import StepFailed, Unknown
from greenroom.play.steps.cue import Cue, Played
from greenroom_core.errors import Invalid, NotYet, Unsupported
from greenroom_core.seeding import nearest_id
from greenroom_core.trace import Entry
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Acted


class Act:
    """The step's action, in the twin that has one of that name."""

    def __init__(self, cue: Cue, fields: Mapping[str, Any]) -> None:
        self._cue = cue
        self._fields = fields
        self._twin = next(twin for twin in cue.stage.world.twins.values() if cue.planned.do in twin.actions)
        self._missing = ""

    async def possible(self) -> None:
        """Wait until what the person acts on is there."""
        try:
            await self._cue.expect(self._attempt, "It never came")
        except StepFailed as failure:
            raise type(failure)(f"{self._missing} {failure}".strip()) from failure

    def foresee(self) -> Acted | None:
        """What would come of acting now."""
        attempt = self._attempt()
        return None if attempt is None else attempt[1]

    def is_possible(self) -> bool:
        try:
            return self._attempt() is not None
        except Unknown:
            return False

    def introduce(self, name: str) -> None:
        """Add a user whom neither the app nor the file knows."""
        tx, users = self._cue.stage.world.begin(self._twin.service, "person"), self._twin.collections["users"]
        with suppress(Invalid):  # an earlier step did
            users.create(tx, users.model(name=name))
            with self._cue.stage.tenant.working():
                self._cue.stage.world.commit(tx, "step", {"event": "introduce", "user": name})

    def perform(self) -> Acted | None:
        """Act, unless what the person acts on has gone again."""
        attempt = self._attempt()
        if attempt is None:
            return None
        tx, acted = attempt
        self._cue.commit_act(tx, acted.target)
        return acted

    def _attempt(self) -> tuple[Transaction, Acted] | None:
        world = self._cue.stage.world
        world.fire_timers()
        tx = world.begin(self._twin.service, "person")
        try:
            return tx, self._twin.actions[self._cue.planned.do](tx, self._fields)
        except NotYet as missing:
            self._missing = str(missing)
            return None
        except Invalid as refusal:
            self._missing = ""
            raise Unknown(refusal.message + nearest_id(refusal, tx)) from refusal
        except Unsupported as gap:
            self._missing = ""
            raise Unknown(f"The {self._twin.service} twin does not support {gap.what}.") from gap


async def write(cue: Cue, step: Ticket | Reply | Say) -> Played:
    """A person writes, and waits for no answer."""
    act = Act(cue, own_fields(step))
    while (acted := act.perform()) is None:
        await act.possible()
    return Played(acted.saved)


async def interact(cue: Cue, step: Click | Submit | Command) -> Played:
    """A person clicks, submits or types a command, and waits for the app's answer."""
    fields = own_fields(step)
    if isinstance(step, Command):
        name, _, rest = step.command.strip().partition(" ")
        fields |= {"command": name, "text": " ".join(filter(None, [rest.strip(), step.text]))}
    act, acted = Act(cue, fields), None
    while acted is None:
        # The quiet comes after the button: an app that posts its card and carries straight on must show it first.
        await act.possible()
        await cue.settle()
        acted = act.perform()
    if isinstance(step, Deciding):
        cue.record_decision(step, acted.person, acted.target)
    await see_through(cue, step, acted, fields)
    return Played(acted.saved)


async def see_through(cue: Cue, step: Step, acted: Acted, fields: Mapping[str, Any]) -> None:
    """Wait for the app's answer. If a kill cuts it, the person tries once more."""
    if await was_cut(cue, acted):
        again = dict(fields) | ({"target": acted.target} if isinstance(step, Click) else {})
        await cue.repeat_after_restart(lambda later: _try_again(later, again))


def own_fields(step: Step) -> dict[str, Any]:
    """What the twin is told of a step: nothing of how it is played, nor of the decision in it."""
    return step.model_dump(by_alias=True, exclude=Deciding.model_fields.keys() - {"user"})


async def _try_again(cue: Cue, fields: Mapping[str, Any]) -> None:
    await cue.settle()  # the app may yet finish what it began, and take the button away
    if (acted := Act(cue, fields).perform()) is not None:
        await was_cut(cue, acted)


async def was_cut(cue: Cue, acted: Acted) -> bool:
    """Wait for the app's answer, and say whether a kill kept it from giving one."""
    app, entries = cue.stage.app, cue.stage.world.entries
    kills, was_down, start = app.kills, not app.ready, len(entries)
    if acted.delivery is None:
        raise Unknown("The app has neither a Slack webhook nor an open socket. Add 'slack' to app.webhooks.")

    def delivery() -> Entry | None:
        attempts = (entry for entry in entries[start:] if entry.kind == "delivery" and not entry.data.get("forged"))
        return next((entry for entry in attempts if entry.data["id"] == acted.delivery), None)

    ended = await cue.until(delivery, f"The {cue.planned.do} was not answered")
    return ended.data["status"] is None and (was_down or app.kills > kills)
