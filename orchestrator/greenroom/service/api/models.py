"""The shapes of the control API's requests and answers."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from greenroom.judge.results import Verdict, Via
from greenroom_core.trace import EntryKind
from greenroom_core.values import Model

T = TypeVar("T")

Json = dict[str, Any]
StepList = list[str | Json]


class Steps(Model):
    steps: StepList = Field(description="As in a rehearsal file.", examples=[[{"mark": "here"}]])


class Finishing(Model):
    checks: list[Json] = Field(
        [], description="As in a rehearsal file.", examples=[[{"name": "No refund", "never": "refund.issued"}]]
    )


class Answer(BaseModel):
    """Later releases may add fields."""

    model_config = ConfigDict(extra="allow", defer_build=True)


class Problem(Answer):
    message: str
    field: str | None = Field(None, description="The query parameter at fault.")


class Error(Answer):
    error: Problem


class Health(Answer):
    status: Literal["ok"]


class Listed(Answer, Generic[T]):
    data: list[T]
    next: str | None = Field(description="The `after` of the following page.")


class Wiring(Answer):
    id: str
    env: dict[str, str]


class WorkflowName(Answer):
    name: str
    version: str | None


class RunState(Answer):
    id: str
    scenario: str | None
    workflow: WorkflowName
    started: str
    open: bool
    default: bool = Field(description="Whether it is this service's default world.")
    verdict: Verdict | None
    receipt: str | None = Field(description="The receipt's id.")


class PlayedStep(Answer):
    step: str
    do: str
    outcome: Literal["ok", "skipped", "stalled", "unknown"]
    reason: str | None
    seq: int


class Played(Answer):
    ok: bool = Field(description="Whether every step was played, and ended well.")
    steps: list[PlayedStep] = Field(description="Those that were played, in the order in which they ended.")


class Receipt(Answer):
    format: int
    id: str
    created: str
    verdict: Verdict
    runs: list[Json]
    limits: list[str]


class TraceEntry(Answer):
    run: str
    seq: int
    at: str
    wall: str
    kind: EntryKind
    service: str | None
    key: str | None
    via: Via | None
    cause: int | None
    data: Json


class Event(Answer):
    id: str | None = Field(None, description="The entry's `seq`.")
    event: Literal["message", "end"] = "message"
    data: str = Field(description="The entry, as JSON.")


class Message(Answer):
    id: str
    seq: int
    key: str | None
    to: list[str]
    subject: str | None
    text: str


class Case(Answer):
    key: str
    run: str
    verdict: Verdict | None
    open: bool
