"""The fields of each step."""

from typing import Any, ClassVar, Literal

from pydantic import Field, field_validator

from greenroom.play.file.validation import SomeTime
from greenroom_core.values import Duration, Model, Whole
from greenroom_relay.faults import FaultSpec


class Step(Model):
    """What any step takes. `settle` is false not to wait for quiet first, or how long the quiet must last."""

    shorthand: ClassVar[str | None] = None
    """The field that a bare value stands for, as in `mark: restarted`."""

    key: str | None = None
    save: str | None = None
    timeout: SomeTime | None = None
    optional: bool = False
    settle: bool | Duration = True

    @field_validator("settle", mode="before")
    @classmethod
    def _not_a_number(cls, settle: object) -> object:
        # pydantic would read 1 as true.
        if type(settle) in (int, float) or settle in ("0", "1"):
            raise ValueError(f"{settle} is neither false nor a duration. Write a number with its unit, such as 1s")
        return settle


class Deciding(Step):
    decision: Literal["approve", "reject"] | None = None
    user: str | None = None
    amount: Whole | None = None
    target: str | None = None
    reject_button: str | None = None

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
    resend: bool = True
    until: dict[str, Any] | None = None


class Exec(Step):
    shorthand = "command"

    command: str
    expect: Whole | list[Whole] | None = None
    until: dict[str, Any] | None = None
    resend: bool = True

    @field_validator("expect")
    @classmethod
    def _statuses(cls, expect: int | list[int] | None) -> int | list[int] | None:
        statuses = [expect] if isinstance(expect, int) else expect
        if statuses is not None and not (statuses and all(0 <= status <= 255 for status in statuses)):
            raise ValueError("it takes an exit status from 0 to 255, or a list of them")
        return expect


class Call(Sending):
    service: str


class Ticket(Step):
    sender: str = Field(alias="from")
    name: str | None = None
    subject: str | None = None
    body: str | None = None


class Reply(Step):
    """Without `ticket`, the sender's newest. Without `from`, the ticket's requester."""

    sender: str | None = Field(None, alias="from")
    ticket: Whole | None = None
    subject: str | None = None
    body: str


class Email(Step):
    """With `answers`, a reply to the newest mail that the sender got whose subject or text holds that."""

    sender: str = Field(alias="from")
    name: str | None = None
    to: str | None = None
    subject: str | None = None
    body: str
    answers: str | None = None


class Say(Step):
    user: str
    channel: str
    text: str
    thread: str | None = None
    message: str | None = None


class Command(Step):
    """Without `text`, whatever follows the command's first word."""

    user: str
    command: str
    text: str | None = None
    channel: str | None = None


class Submit(Deciding):
    user: str
    view: str | None = None
    values: dict[str, Any] = {}


class Click(Deciding):
    user: str
    button: str
    message: str | None = None


class Wait(Step):
    """Exactly one of `checkpoint`, `effect`, `quiet` and `exit`."""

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
    process: str | None = None


class Start(Kill):
    command: str | None = None


class Restart(Start):
    pass


class NextBilling(Model):
    next_billing: str


class Advance(Step):
    """Exactly one of `by` and `to`."""

    shorthand = "by"

    by: Duration | None = None
    to: NextBilling | None = None


class Fault(Step, FaultSpec):
    pass


class Mark(Step):
    shorthand = "name"

    name: str


class Together(Step):
    """Its `steps` are the planned step's `children`."""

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
