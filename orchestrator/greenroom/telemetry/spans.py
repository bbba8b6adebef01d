"""A judged run as OpenTelemetry spans. They hold routes, ids and amounts, but no body and no text of a message."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import Link, SpanContext, SpanKind, Status, StatusCode, TraceFlags

from greenroom.judge import Judgement
from greenroom.telemetry.context import ROOT, span_id, trace_id
from greenroom_core.trace import Entry

_SCOPE = InstrumentationScope("greenroom")
_KINDS = {"call": SpanKind.SERVER, "checkpoint": SpanKind.SERVER, "delivery": SpanKind.CLIENT}
_SHOWN = ("event", "do", "when", "decision", "user", "fault", "replayed", "unsupported", "attempt", "failure", "mark")
_OF_AN_EFFECT = ("record", "by", "amount", "currency", "form")
_PARTS = ("change", "effect")


def spans_of(run: str, entries: Sequence[Entry], judgement: Judgement, resource: Resource) -> list[ReadableSpan]:
    return list(_Spans(run, entries, judgement, resource).all())


class _Spans:
    """A root for the run, a span for each step, and one for each other entry, whose effects are its events."""

    def __init__(self, run: str, entries: Sequence[Entry], judgement: Judgement, resource: Resource) -> None:
        self._run = run
        self._entries = entries
        self._judgement = judgement
        self._resource = resource
        self._root = _context(trace_id(run), span_id(run, ROOT))
        self._contexts: dict[int | None, SpanContext] = {}
        self._caused: dict[int | None, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._caused[entry.cause].append(entry)

    def all(self) -> Iterator[ReadableSpan]:
        yield self._of_run()
        for entry in self._entries[2:]:
            if entry.kind not in _PARTS and (entry.kind != "step" or entry.data["event"] not in ("done", "end")):
                yield self._of_entry(entry)

    def _of_run(self) -> ReadableSpan:
        scenario, last, verdict = self._entries[1].data, self._entries[-1], self._judgement.verdict
        workflow = {f"workflow.{name}": value for name, value in scenario["workflow"].items()}
        about = {"run": self._run, "scenario": scenario["name"], "key": scenario["key"], "verdict": verdict} | workflow
        checks = [
            Event("check", _own({"check": c.name, "verdict": c.verdict, "failure": c.failure}), _nanos(last))
            for c in self._judgement.checks
        ]
        return ReadableSpan(
            f"rehearse {scenario['name'] or scenario['workflow']['name']}",
            self._root,
            resource=self._resource,
            attributes=_own(about),
            events=checks,
            status=Status(StatusCode.OK) if verdict == "held" else Status(StatusCode.ERROR, verdict),
            start_time=_nanos(self._entries[0]),
            end_time=_nanos(last),
            instrumentation_scope=_SCOPE,
        )

    def _of_entry(self, entry: Entry) -> ReadableSpan:
        data, case = entry.data, self._judgement.keys[entry.seq]
        # What the app sent under a span of its own stands in the app's trace, and links back to the run.
        theirs = _context(*data["traceparent"].split("-")[1:3], remote=True) if "traceparent" in data else None
        parent = theirs or self._contexts.get(entry.cause, self._root)
        context = _context(f"{parent.trace_id:032x}", span_id(self._run, _span_name(entry)))
        if context.trace_id == self._root.trace_id:  # the app was told that its deliveries are in the run's trace
            self._contexts[entry.seq] = context
        done = next((each for each in self._caused[entry.seq] if each.data.get("event") == "done"), entry)
        about = {"run": self._run, "seq": entry.seq, "service": entry.service, "key": case.key, "via": case.via}
        about |= {name: data.get(name) for name in _SHOWN} | {"outcome": done.data.get("outcome")}
        http = {"http.request.method": "method", "url.path": "path", "http.response.status_code": "status"}
        is_http = entry.kind in ("call", "delivery") and entry.service != "mailbox"
        failed = data.get("refused") or data.get("ok") is False or about["outcome"] in ("stalled", "unknown")
        return ReadableSpan(
            _title(entry),
            context,
            parent,
            self._resource,
            attributes=_own(about) | {name: data[field] for name, field in http.items() if is_http and data.get(field)},
            events=[_of_effect(each) for each in self._caused[entry.seq] if each.kind == "effect"],
            links=[Link(self._root)] if context.trace_id != self._root.trace_id else [],
            kind=_KINDS.get(entry.kind, SpanKind.INTERNAL),
            status=Status(StatusCode.ERROR if failed else StatusCode.UNSET),
            start_time=_nanos(entry),
            end_time=_nanos(done),
            instrumentation_scope=_SCOPE,
        )


def _span_name(entry: Entry) -> str:
    """As `Host.trace_headers` was asked for it: a delivery's span is named before it has an entry."""
    if entry.kind == "delivery" and not entry.data.get("copy"):
        return f"{entry.data['id']}/{entry.data['attempt']}"
    return str(entry.seq)


def _title(entry: Entry) -> str:
    data = entry.data
    match entry.kind:
        case "call":
            return f"{entry.service} {data['method']} {data['path']}"
        case "delivery":
            return f"{entry.service} delivers {data['type']}"
        case "checkpoint" | "decision":
            return f"{entry.kind} {data.get('name') or data['decision']}"
    return f"step {data['do']}" if data["event"] == "begin" else f"{entry.kind} {data['event']}"


def _of_effect(effect: Entry) -> Event:
    return Event(effect.data["name"], _own({name: effect.data.get(name) for name in _OF_AN_EFFECT}), _nanos(effect))


def _own(attributes: dict[str, Any]) -> dict[str, Any]:
    return {f"greenroom.{name}": value for name, value in attributes.items() if value is not None}


def _context(trace: str, span: str, *, remote: bool = False) -> SpanContext:
    return SpanContext(int(trace, 16), int(span, 16), remote, TraceFlags(TraceFlags.SAMPLED))


def _nanos(entry: Entry) -> int:
    return round(entry.wall * 1000) * 1_000_000
