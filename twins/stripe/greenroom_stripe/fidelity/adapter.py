"""Stripe's ids, times and errors, for a replay; and its keys and clean-up, for a run against a real account."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from greenroom_core.fidelity import CURSOR, Account, Answer, Ask, Fidelity, Id, Recorded, Story
from greenroom_stripe.fidelity import account, shapes
from greenroom_stripe.fidelity.stock import Stock

OLDEST = "2025-02"

_CONNECT_PATH = re.compile(r"/v1/(accounts|account_links|account_sessions|transfers|application_fees)(/|$)")
_CONNECT_PARAM = re.compile(r"\b(application_fee\w*|on_behalf_of|transfer_data|transfer_group)\b")
_TIME = re.compile(
    r"(^|[._])(created|date|start|end|at|anchor|attempt|on|by|time|updated|redeem_by|active_until|transition)$"
)
# Each of these is set to the time of the call that it tells of, so the latest is no later than the answer.
_PAST = frozenset({"created", "date", "canceled_at", "ended_at", "finalized_at", "paid_at", "voided_at"})
_WRONG_KEY = re.compile(r"Invalid API Key provided: ([!-~]+)")


class StripeFidelity(Fidelity):
    folder = Path(__file__).parent
    encoding = "form"

    def __init__(self) -> None:
        self._began: dict[str, float] = {}

    def stories(self, recording: Sequence[Recorded]) -> Iterator[Story]:
        stock = Stock(sorted(recording, key=lambda call: self.unsupported(call) is None))
        for story in super().stories(recording):
            played = [call for call in story.calls if self.unsupported(call) is None]
            writes = (self.moment(call, None) for call in played if call.ask.method == "POST")
            began = self._began[story.calls[0].cassette] = next(filter(None, writes), math.inf)
            yield replace(story, setup=stock.setup(played, began))

    def unsupported(self, call: Recorded) -> str | None:
        ask, version = call.ask, _version(call)
        if re.match(r"\d{4}-\d\d", version) and version < OLDEST:
            return f"an API version before {OLDEST}"
        names = [name for name, _ in shapes.params(ask)]
        on_account = "stripe-account" in ask.headers or "stripe-context" in ask.headers
        return (
            "Connect" if on_account or _CONNECT_PATH.match(ask.path) or _CONNECT_PARAM.search(" ".join(names)) else None
        )

    def request(self, call: Recorded) -> Ask:
        """A call that named no version got the account's, and one that was refused its key had a wrong one or none."""
        headers = {**call.ask.headers, "stripe-version": _version(call)}
        if call.answer.status == 401:
            key = _WRONG_KEY.match(str(shapes.error(call.answer).get("message")))
            headers["authorization"] = f"Bearer {key[1].replace('*', 'x')}" if key else ""
        return replace(call.ask, headers=headers)

    def kind(self, field: str, value: str | int) -> str | None:
        if field in ("page", "search_result.next_page"):
            return CURSOR
        return shapes.id_kind(field, value) if isinstance(value, str) else None

    def needs(self, call: Recorded, named: Sequence[Id]) -> Iterable[Id]:
        """What it names, but for what Stripe did not find either; and what a list holds from before the cassette."""
        if call.answer.status == 401:
            return ()
        body, began = call.answer.body, self._began[call.cassette] - shapes.LONGEST_CALL
        listed = body["data"] if isinstance(body, dict) and isinstance(body.get("data"), list) else []
        older = [shapes.id_of(item) for item in listed if (shapes.created(item) or math.inf) < began]
        found = [(kind, id) for id in older if id and (kind := shapes.id_kind("id", id))]
        return [id for id in named if not shapes.was_missing(call.answer, id[1])] + found

    def moment(self, call: Recorded, before: float | None) -> float | None:
        """Without a Date header, the answer's own times have to do. A test clock's and a preview's are not real."""
        shown = list(shapes.objects(call.answer.body))
        real = not any(each.get("test_clock") or each["id"].startswith("upcoming_") for each in shown)
        times = [
            value
            for each in shown
            if each["object"] not in shapes.CATALOGUE or call.ask.path == f"/v1/{each['object']}s"
            for key, value in [*each.items(), *shapes.part(each, "status_transitions").items()]
            if real and key in _PAST and type(value) is int
        ]
        return super().moment(call, before) or max(times, default=None)

    def time(self, field: str, value: str | float) -> float | None:
        return value if isinstance(value, int) and value > 10**9 and _TIME.search(field) else None

    def scope(self, value: Mapping[str, Any]) -> str | None:
        name = value.get("object")
        return name if isinstance(name, str) and name != "list" else None

    def error(self, answer: Answer) -> str | None:
        return str(shapes.error(answer).get("code", "")) if answer.status >= 400 else None

    def account(self, environment: Mapping[str, str]) -> Account:
        return account.from_environment(environment)

    def undo(self, ask: Ask, answer: Answer) -> Sequence[Ask]:
        return account.undo(ask, answer)

    def undo_next(self, ask: Ask, answer: Answer) -> Sequence[Ask]:
        return account.undo_next(ask, answer)


def _version(call: Recorded) -> str:
    return call.ask.headers.get("stripe-version") or call.answer.headers.get("stripe-version", "")
