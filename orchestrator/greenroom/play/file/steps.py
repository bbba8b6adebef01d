"""The fields of each step."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from greenroom_core.values import Duration, Model, Whole
from greenroom_relay.faults import FaultSpec


class Step(Model):
    """What any step takes. `settle` is false not to wait for quiet first, or how long the quiet must last."""

    shorthand: ClassVar[str | None] = None
    """The field that a bare value stands for, as in `mark: restarted`."""

    key: str | None = None
    save: str | None = None
    timeout: Duration | None = None
    optional: bool = False
    settle: bool | Duration = True


class Deciding(Step):
    decision: Literal["approve", "reject"] | None = None
    user: str | None = None
    amount: Whole | None = None
    target: str | None = None
    reject_button: str | None = None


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

    @property
    def request_line(self) -> tuple[str, str]:
        """The method and the path."""
        paths = {"GET": self.get, "POST": self.post, "PUT": self.put, "PATCH": self.patch, "DELETE": self.delete}
        return next((method, path) for method, path in paths.items() if path is not None)


class Http(Sending, Deciding):
    resend: bool = True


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


class Kill(Step):
    pass


class Start(Step):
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
    "click": Click,
    "call": Call,
    "wait": Wait,
    "kill": Kill,
    "start": Start,
    "restart": Restart,
    "advance": Advance,
    "fault": Fault,
    "mark": Mark,
    "together": Together,
}
