"""One call to a vendor's API: through the faults, to the twin, and into the trace."""

import asyncio
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from greenroom_core.errors import Unsupported
from greenroom_core.jsonbody import json_or_text
from greenroom_core.records import Actor
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request, Response, Trouble
from greenroom_core.world import effect_data
from greenroom_relay.faults.board import Fired
from greenroom_relay.faults.kinds import BEHAVIOURS
from greenroom_relay.naming import naming
from greenroom_relay.stubs import stub_for
from greenroom_relay.tenant import Closed, Tenant
from greenroom_relay.traffic import ask_of


class Exchange:
    """Each method raises `Closed` once the world takes no more work."""

    def __init__(self, tenant: Tenant, request: Request, by: Actor = "app", cause: int | None = None) -> None:
        self._tenant = tenant
        self._request = request
        self._by = by
        self._cause = cause
        self._service = request.site.service
        self._twin = tenant.apis[self._service]
        with tenant.working():
            self._call = self._twin.describe(request)
        self._target = (self._service, request.method, self._call.path)
        self._fails_after: float | None = None
        self._notes: dict[str, Any] = naming(request.headers)

    def perform(self) -> Response:
        """Have the twin answer, and commit what it did."""
        with self._tenant.working():
            return self._commit(*self._handle())

    def turn_away(self, trouble: Trouble, reason: str) -> Response:
        """Answer with an error, without troubling the twin's handler."""
        with self._tenant.working():
            response = self._twin.trouble(self._request, trouble)
            return self._commit(self._begin(), replace(response, refused=reason))

    async def answer(self) -> Response | None:
        """What the app gets for its call, faults and all. None is a closed connection."""
        if not self._tenant.faults.any_armed and self._tenant.before_reply is None:
            return self.perform()
        with self._tenant.working():
            ask = ask_of(self._target, self._call.params)
            self._tenant.traffic.tried(ask)
            fired = self._tenant.faults.on_call(self._request, self._call, self._foreseen_effects)
            if fired is not None:
                self._tenant.traffic.hit(ask, fired.spec.do, fired.seq)
        start = len(self._tenant.world.entries)
        response = self.perform() if fired is None else await self._suffer(fired)
        if self._call.write and self._tenant.before_reply is not None:
            await self._tenant.before_reply(start)
        return response

    async def _suffer(self, fired: Fired) -> Response | None:
        behaviour = BEHAVIOURS[fired.spec.do]
        self._cause = fired.seq
        self._notes["fault"] = fired.spec.do
        if behaviour.delayed:
            self._tenant.traffic.slow_down(fired.spec.hold)
            await asyncio.sleep(fired.spec.hold)
            self._tenant.world.clock.imposed += fired.spec.hold
        if behaviour.doomed:
            self._doom(fired.spec.hold)
        if behaviour.answered:
            return self.perform()
        with self._tenant.working():
            trouble = Trouble(behaviour.error, fired.spec.code or "") if behaviour.error else None
            error = self._twin.trouble(self._request, trouble) if trouble else None
            if behaviour.commits:
                tx, response = self._handle()
                self._note(response)
                self._record(tx, response, error)
            else:
                self._notes |= {"prevented": self._foreseen()} if self._call.write else {}
                self._record(self._begin(), error, error)
        if behaviour.held:
            await asyncio.sleep(fired.spec.hold)
        if behaviour.killed:
            await self._tenant.crash(fired.seq)
        return error

    def _doom(self, seconds: float) -> None:
        """The app is not quiet until the refund has failed. A pinned clock is moved that far."""
        tenant, pending = self._tenant, ExitStack()
        self._fails_after = seconds
        pending.enter_context(tenant.traffic.call())

        def fail() -> None:
            with pending, suppress(Closed), tenant.working():
                if tenant.world.clock.pinned:
                    tenant.world.advance(seconds, cause=self._cause)

        asyncio.get_running_loop().call_later(seconds + 0.05, fail)

    def _begin(self) -> Transaction:
        tx = self._tenant.world.begin(self._service, self._by)
        tx.fails_after = self._fails_after
        return tx

    def _handle(self) -> tuple[Transaction, Response]:
        tx = self._begin()
        try:
            return tx, self._twin.handle(self._request, tx)
        except Unsupported as gap:
            if not self._call.write and (stub := stub_for(self._tenant.host.stubs, self._target)) is not None:
                self._notes["stub"] = stub.when
                return self._begin(), stub.response
            self._notes["unsupported"] = gap.what
            detail = f"Greenroom's {self._service} twin does not support {gap.what}."
            return self._begin(), self._twin.trouble(self._request, Trouble("unsupported", detail))

    def _foreseen_effects(self) -> list[str]:
        return [effect["name"] for effect in self._foreseen()]

    def _foreseen(self) -> list[dict[str, Any]]:
        tx = self._begin()
        try:
            self._twin.handle(self._request, tx)
        except Unsupported:
            return []
        return [effect_data(effect, tx) for effect in self._tenant.world.effects(tx)]

    def _commit(self, tx: Transaction, response: Response) -> Response:
        self._note(response)
        plain_read = self._by == "app" and not self._call.write and "fault" not in self._notes
        if plain_read and self._tenant.traffic.is_repeat(self._target, response):
            self._notes["repeat"] = True
        self._record(tx, None if "repeat" in self._notes else response, response)
        return response

    def _note(self, response: Response) -> None:
        if response.refused is not None and "unsupported" not in self._notes:
            self._notes["refused"] = response.refused
        if response.replayed:
            self._notes["replayed"] = True

    def _record(self, tx: Transaction, made: Response | None, sent: Response | None) -> None:
        """`made` is the answer to keep in the trace, and `sent` the one that the caller gets."""
        call, body = self._call, made.body if made else None
        data = {
            "method": self._request.method,
            "path": call.path,
            "params": call.params,
            "write": call.write,
            "idempotency_key": call.idempotency_key,
            "by": self._by,
            "status": sent.status if sent else None,
            "response": json_or_text(body) if isinstance(body, bytes) else body,
        }
        self._tenant.world.commit(tx, "call", data | self._notes, cause=self._cause)
