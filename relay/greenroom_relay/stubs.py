"""Fixed answers for read routes that a twin lacks."""

from collections.abc import Iterable
from typing import Any

import orjson
from pydantic import Field, field_validator

from greenroom_core.values import Model, Whole
from greenroom_core.wire import Response
from greenroom_relay.faults.spec import OnCall, parse_when
from greenroom_relay.traffic import Target


class Stub(Model):
    """`when` is `SERVICE METHOD PATH`, as a fault has it."""

    when: str
    json_body: Any = Field(alias="json")
    status: Whole = 200

    @field_validator("when")
    @classmethod
    def _a_call(cls, when: str) -> str:
        if len(when.split()) != 3 or not isinstance(call := parse_when(when), OnCall):
            raise ValueError("write SERVICE METHOD PATH, such as 'stripe GET /v1/tax_codes'")
        return f"{call.service} {call.method} {call.path}"

    @field_validator("status")
    @classmethod
    def _an_answer(cls, status: int) -> int:
        if not 200 <= status <= 599:
            raise ValueError("it takes an HTTP status from 200 to 599")
        return status

    @property
    def response(self) -> Response:
        return Response(self.status, orjson.dumps(self.json_body), {"Content-Type": "application/json"})


def stub_for(stubs: Iterable[Stub], target: Target) -> Stub | None:
    return next((stub for stub in stubs if OnCall(*stub.when.split()).matches(*target)), None)
