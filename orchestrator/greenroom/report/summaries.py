"""One line for each kind of trace entry. docs/trace.md gives the data that these read."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import orjson

from greenroom.report.text import clip, count, printable
from greenroom_core.effects import EFFECTS
from greenroom_core.trace import Entry
from greenroom_core.values import format_duration

Data = Mapping[str, Any]

MAX_WIDTH = 300
_VALUE_WIDTH = 60


def summarize(entry: Entry) -> str:
    """Printable, and at most `MAX_WIDTH` long. Data of a shape that is not known here is shown as it is."""
    try:
        summary = _KINDS[entry.kind](entry.data)
    except (LookupError, TypeError, AttributeError, ValueError):
        summary = _fields(entry.data)
    return clip(printable(summary[: MAX_WIDTH + 1]), MAX_WIDTH)


def _value(value: object) -> str:
    if isinstance(value, str):
        text = clip(" ".join(value[: 4 * _VALUE_WIDTH].split()), _VALUE_WIDTH)
        return text if re.fullmatch(r'[^\s"]+', text) else f'"{text}"'
    if isinstance(value, list) and len(value) == 1:
        return _value(value[0])
    return clip(orjson.dumps(value).decode(), _VALUE_WIDTH)


def _fields(data: object, names: Iterable[str] | None = None) -> str:
    if not isinstance(data, Mapping):
        return "" if data is None else _value(data)
    present = ((name, data.get(name)) for name in (data if names is None else names))
    return " ".join(f"{name}={_value(value)}" for name, value in present if value not in (None, "", [], {}))


def _join(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)


def _seed(data: Data) -> str:
    clock = "a pinned clock" if data["clock"]["pinned"] else "a running clock"
    return f"{count(len(data['records']), 'record')} and {clock}"


def _call(data: Data) -> str:
    notes = [
        data.get("by") == "person" and "by a person",
        data.get("fault") and f"fault: {data['fault']}",
        data.get("unsupported") and f"unsupported: {data['unsupported']}",
        data.get("refused") and f"refused: {data['refused']}",
        data.get("stub") and "a stub's answer",
        data.get("replayed") and "replayed",
        data.get("repeat") and "same answer as before",
    ]
    note = "; ".join(note for note in notes if note)
    status = data.get("status") or "no answer"
    return _join(data["method"], data["path"], "→", status, note and f"({note})", _fields(data.get("params")))


def _change(data: Data) -> str:
    verb = {"create": "created", "update": "updated", "delete": "deleted"}[data["op"]]
    return _join(verb, data["record"], _fields(data["after"] or {}, ("status", "state")))


def _effect(data: Data) -> str:
    names = [name for name in EFFECTS[data["name"]] if name != "headers" and data.get(name) != data["id"]]
    names.sort(key=lambda name: name not in ("amount", "currency"))
    actor = {"person": "(by a person)", "clock": "(by the clock)"}.get(data["by"])
    return _join(data["name"], data["id"], actor, _fields(data, names))


def _delivery(data: Data) -> str:
    outcome = data.get("status") or data.get("failure") or ("delivered" if data.get("ok") else "failed")
    attempt = (data.get("attempt") or 1) > 1 and f"(attempt {data['attempt']})"
    retry = data.get("retry_in") is not None and f"next try in {format_duration(data['retry_in'])}"
    return _join(data["type"], "→", outcome, attempt, retry)


def _checkpoint(data: Data) -> str:
    claims = data.get("claims") and f"with {count(len(data['claims']), 'claim')}"
    return _join("the app reports", _value(data["name"]), claims, _fields(data.get("state")))


def _decision(data: Data) -> str:
    verb = {"approve": "approves", "reject": "rejects"}[data["decision"]]
    return _join(data["user"], verb, _fields(data, ("amount", "target", "request")))


def _fault(data: Data) -> str:
    return f"{data['event']}: {data['do']} on {data['when']}"


def _clock(data: Data) -> str:
    if data["event"] == "advance":
        return f"advanced by {format_duration(data['seconds'])}"
    return f"timer fired: {data['action']} ({data['timer']})"


def _app(data: Data) -> str:
    return _join(data.get("process"), _app_event(data))


def _app_event(data: Data) -> str:
    return {
        "setup": f"setup failed: {data.get('reason')}" if data.get("reason") else f"set up: {data.get('command')}",
        "started": f"started: {data.get('command')}",
        "ready": "ready",
        "never_ready": f"never became ready: {data.get('reason')}",
        "killed": f"killed by a {data.get('by')}",
        "survived": f"survived the kill: {data.get('reason')}",
        "exited": f"exited with status {data.get('status')}",
        "socket": "opened a socket",
        "bad_checkpoint": f"sent a checkpoint that was refused: {data.get('reason')}",
        "refused": f"asked the proxy for {data.get('host')}:{data.get('port')}, and was refused",
        "allowed": f"reached {data.get('host')}:{data.get('port')} through the proxy",
        "distrust": f"did not accept the proxy's certificate: {data.get('reason')}",
    }[data["event"]]


def _step(data: Data) -> str:
    match data["event"]:
        case "scenario":
            return f'scenario "{data["name"]}"'
        case "plan":
            return f"{count(data['steps'], 'step')} to play"
        case "begin":
            return _join(f"step {data['step']}: {data['do']}", _fields(data.get("fields")))
        case "act":
            return _join(f"a person's {data['do']}", data.get("target") and f"on {data['target']}")
        case "mark":
            return f"mark {_value(data['mark'])}"
        case "done":
            reason = f": {data['reason']}" if data.get("reason") else ""
            return _join(f"step {data['step']} {data['outcome']}{reason}", _fields(data, ["status"]))
        case "halt":
            return f"halted: {data['reason']}"
        case "end":
            watched = data.get("watched") and f", after {format_duration(data['watched'])} of quiet"
            return f"end ({data['ended']}): {data['played']} of {count(data['steps'], 'step')}{watched or ''}"
    return _fields(data)


_KINDS: dict[str, Callable[[Data], str]] = {
    "seed": _seed,
    "step": _step,
    "call": _call,
    "change": _change,
    "effect": _effect,
    "delivery": _delivery,
    "checkpoint": _checkpoint,
    "decision": _decision,
    "fault": _fault,
    "app": _app,
    "clock": _clock,
}
