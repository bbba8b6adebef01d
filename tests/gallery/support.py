"""Plays the gallery's scenarios in this process, under a schedule."""

import secrets
from dataclasses import dataclass, replace
from functools import cache

from greenroom.judge import judge
from greenroom.play.file import load_rehearsal
from greenroom.play.file.schedule import as_move
from greenroom.play.runner import play
from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "bug-gallery"

SLOW_REFUND = "a refund that takes a while"
TWO_REFUNDS = "two equal refunds of one payment"
TOO_LATE = "an approval that comes too late"
PERIOD_END = "a cancellation at the end of the period"
REVERSED = "two requests answered in reverse order"
FIRST_CREDIT = "a first goodwill credit"
THIRD_CREDIT = "a third goodwill credit"
THINKS_AGAIN = "a customer cancels and thinks again"

REFUND = "stripe POST /v1/refunds"
CARD = "slack POST /api/chat.postMessage"
TICKET = "zendesk PUT /api/v2/tickets/*"
SUBSCRIPTION_EVENT = "webhook stripe customer.subscription.updated"


@cache
def gallery():
    return load_rehearsal(EXAMPLE)


@dataclass
class Run:
    entries: list
    judgement: object
    output: str

    @property
    def checks(self):
        return {check.name: check for check in self.judgement.checks}

    def data(self, kind):
        return [entry.data for entry in self.entries if entry.kind == kind]

    def calls(self, method, path):
        made = (call for call in self.data("call") if call["by"] == "app")
        return [call for call in made if call["method"] == method and call["path"].endswith(path)]

    def effects(self, name, field):
        return [effect[field] for effect in self.data("effect") if effect["name"] == name]

    def deliveries(self, type):
        return [delivery for delivery in self.data("delivery") if delivery["type"] == type]

    def subjects(self, to):
        """Of the desk's own mail, without Zendesk's notifications."""
        sent = (effect for effect in self.data("effect") if effect["name"] == "mail.sent" and effect["by"] == "app")
        return [mail["subject"].partition(" (")[0] for mail in sent if to in mail["to"]]

    def assert_held(self):
        open = {name: check.reason for name, check in self.checks.items() if check.verdict != "held"}
        assert self.judgement.verdict == "held", (open, self.output)


async def rehearse(scenario, *schedule, bug="", rehearsal=None):
    """Each of `schedule` is a `when` and a `do`, and must fire."""
    rehearsal = rehearsal or gallery()
    app = rehearsal.app.model_copy(update={"env": rehearsal.app.env | {"GALLERY_BUG": bug}})
    chosen = next(each for each in rehearsal.scenarios if each.name == scenario)
    laid = replace(chosen, schedule=tuple(as_move({"when": when, "do": do}) for when, do in schedule))
    played = await play(replace(rehearsal, app=app), laid, run_id=secrets.token_hex(6), secret=b"gallery")
    run = Run(played.entries, judge(played.entries), played.output)
    assert [fault["do"] for fault in run.data("fault") if fault["event"] == "fired"] == [do for _, do in schedule]
    return run
