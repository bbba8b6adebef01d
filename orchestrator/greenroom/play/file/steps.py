"""The fields of each step. A step's docstring is its row in the manual."""

from typing import Any, ClassVar, Literal

from pydantic import Field, field_validator

from greenroom.play.file.validation import SomeTime
from greenroom_core.values import Duration, Model, Whole
from greenroom_relay.faults import FaultSpec


class Step(Model):
    """What any step takes."""

    shorthand: ClassVar[str | None] = None
    """The field that a bare value stands for, as in `mark: restarted`."""

    key: str | None = None
    """The case that the step is about. The default is the enclosing `together`'s, or else the scenario's."""
    save: str | None = None
    """A name under which later steps and checks find the step's result."""
    timeout: SomeTime | None = None
    """How long it may wait. Without it, a step gives up once the app has been quiet for `patience`, or after 60 s."""
    optional: bool = False
    """With `true`, a step that is not met is skipped. Otherwise the scenario stops there."""
    settle: bool | Duration = True
    """Greenroom waits for quiet before a `mark`, an `advance`, an `exec`, a `click`, `command` or `submit`, and a
    decision. `false` skips that; `true` or a duration asks for it before any step.
    """

    @field_validator("settle", mode="before")
    @classmethod
    def _not_a_number(cls, settle: object) -> object:
        # pydantic would read 1 as true.
        if type(settle) in (int, float) or settle in ("0", "1"):
            raise ValueError(f"{settle} is neither false nor a duration. Write a number with its unit, such as 1s")
        return settle


class Deciding(Step):
    decision: Literal["approve", "reject"] | None = None
    """`approve` or `reject`."""
    user: str | None = None
    """Who decides. A decision needs it."""
    amount: Whole | None = None
    """The approved budget."""
    target: str | None = None
    """The record that the approval is for."""
    reject_button: str | None = None
    """The button that a sweep clicks to reject instead."""

    @field_validator("amount")
    @classmethod
    def _not_negative(cls, amount: int | None) -> int | None:
        if amount is not None and amount < 0:
            raise ValueError("it cannot be negative")
        return amount


class Sending(Step):
    """A request. Exactly one of the methods holds the path."""

    get: str | None = None
    post: str | None = None
    put: str | None = None
    patch: str | None = None
    delete: str | None = None
    json_body: Any = Field(None, alias="json")
    form: dict[str, Any] | None = None
    headers: dict[str, str] = {}
    expect: Whole | list[Whole] | None = None

    @field_validator("expect")
    @classmethod
    def _statuses(cls, expect: int | list[int] | None) -> int | list[int] | None:
        statuses = [expect] if isinstance(expect, int) else expect
        if statuses is not None and not (statuses and all(100 <= status <= 599 for status in statuses)):
            raise ValueError("it takes an HTTP status from 100 to 599, or a list of them")
        return expect

    @property
    def request_line(self) -> tuple[str, str]:
        """The method and the path."""
        paths = {"GET": self.get, "POST": self.post, "PUT": self.put, "PATCH": self.patch, "DELETE": self.delete}
        return next((method, path) for method, path in paths.items() if path is not None)


class Http(Sending, Deciding):
    """Calls the app, at the path in one of the methods. `expect` is a status or a list. A request that a kill cuts is
    sent once more, unless `resend: false`.

    Saves: `status`, `headers`, `json`, `text`
    """

    resend: bool = True
    until: dict[str, Any] | None = None


class Exec(Step):
    """Runs a command with the wiring, say to read the app's database.

    Saves: `status`, `json`, `text`
    """

    shorthand = "command"

    command: str
    """`${...}` is filled in as one word. Write `$NAME` for a variable of `app.env`."""
    expect: Whole | list[Whole] | None = None
    """An exit status, or a list. Any other is a stall."""
    until: dict[str, Any] | None = None
    """Runs it again until its answer has these fields."""
    resend: bool = True
    """With `false`, a command that a kill cut is not run once more."""

    @field_validator("expect")
    @classmethod
    def _statuses(cls, expect: int | list[int] | None) -> int | list[int] | None:
        statuses = [expect] if isinstance(expect, int) else expect
        if statuses is not None and not (statuses and all(0 <= status <= 255 for status in statuses)):
            raise ValueError("it takes an exit status from 0 to 255, or a list of them")
        return expect


class Call(Sending):
    """Calls a vendor as someone other than the app. A refusal stops the scenario unless it has `expect` or `save`.

    Saves: `status`, `json`
    """

    service: str


class Ticket(Step):
    """A customer opens a Zendesk ticket by mail.

    Saves: The ticket
    """

    sender: str = Field(alias="from")
    name: str | None = None
    subject: str | None = None
    body: str | None = None


class Reply(Step):
    """A customer answers. Without `ticket`, it is the sender's newest. Without `from`, the sender is its requester.

    Saves: The ticket
    """

    sender: str | None = Field(None, alias="from")
    ticket: Whole | None = None
    subject: str | None = None
    body: str


class Email(Step):
    """A customer mails support. The mailbox records a `mail.sent` by a `person`, and Zendesk makes a ticket or a
    comment of it. With `answers`, it replies to the newest mail that the customer got with that text in its subject or
    body, and waits for one. A mail that Zendesk suspends makes the run inconclusive.

    Saves: The ticket
    """

    sender: str = Field(alias="from")
    name: str | None = None
    to: str | None = None
    subject: str | None = None
    body: str
    answers: str | None = None


class Say(Step):
    """A Slack user writes in a channel, or under the message whose `ts` is `thread` or whose text has `message`.

    Saves: The message
    """

    user: str
    channel: str
    text: str
    thread: str | None = None
    message: str | None = None


class Command(Step):
    """A Slack user runs a slash command. Without `text`, that is whatever follows the command's first word.

    Saves: The command
    """

    user: str
    command: str
    text: str | None = None
    channel: str | None = None


class Submit(Deciding):
    """A Slack user fills in and submits their open modal, or the one whose callback id or title is `view`. `values` go
    by block id, action id or label. Waits for one to open.

    Saves: The view
    """

    user: str
    view: str | None = None
    values: dict[str, Any] = {}


class Click(Deciding):
    """A seeded Slack user clicks a button, by label or action id, in the newest message that has it and contains
    `message`. Waits for one to appear. `message` may also name one exactly, as `slack/message/CHANNEL:TS`, and one of
    its blocks after a `#`, with the action id as `button`.

    Saves: `channel`, `ts`, `text`, `action_id`, `value`
    """

    user: str
    button: str
    message: str | None = None


class Wait(Step):
    """Waits for one of these: the earliest such `checkpoint` or `effect` (with `where`) of the key that no other wait
    took; that much `quiet`; or a job's `exit` with that status.

    Saves: What it took
    """

    checkpoint: str | None = None
    effect: str | None = None
    where: dict[str, Any] = {}
    quiet: Duration | None = None
    exit: Whole | None = None

    @field_validator("exit")
    @classmethod
    def _a_status(cls, status: int | None) -> int | None:
        if status is not None and not 0 <= status <= 255:
            raise ValueError("an exit status is from 0 to 255")
        return status


class Kill(Step):
    """Kills the app, or one process, and all its descendants with SIGKILL."""

    process: str | None = None


class Start(Kill):
    """Starts the app, or one process. `command` starts another build."""

    command: str | None = None


class Restart(Start):
    """`kill`, and then `start`."""


class NextBilling(Model):
    next_billing: str


class Advance(Step):
    """Moves the world's clock, not the app's: `by` a duration, or `to: {next_billing: ID}`. That stops two hours after
    the subscription's period ends, so that its renewal is included.

    Saves: `now`
    """

    shorthand = "by"

    by: Duration | None = None
    to: NextBilling | None = None


class Fault(Step, FaultSpec):
    """Arms a fault from here on."""


class Mark(Step):
    """Names this point, for a check's `after`, `before` and `at`. Unique in a scenario."""

    shorthand = "name"

    name: str


class Together(Step):
    """Plays its steps at once. They cannot use each other's saves, and none is a `together`."""

    shorthand = "steps"


STEPS: dict[str, type[Step]] = {
    "http": Http,
    "ticket": Ticket,
    "reply": Reply,
    "email": Email,
    "click": Click,
    "say": Say,
    "command": Command,
    "submit": Submit,
    "call": Call,
    "wait": Wait,
    "kill": Kill,
    "start": Start,
    "restart": Restart,
    "exec": Exec,
    "advance": Advance,
    "fault": Fault,
    "mark": Mark,
    "together": Together,
}
