"""Reading a recording: JSON Lines, a call on each."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from greenroom.errors import InputError
from greenroom.fidelity.subject import Subject, owners, subject_named
from greenroom_core.fidelity import Answer, Ask, Recorded, pairs
from greenroom_core.jsonbody import decode_json

MAX_LINE = 8 * 2**20
MAX_FILE = 256 * 2**20

# The replay has its own credential, host and framing.
_NOT_SENT = re.compile(r"authorization|cookie|host|connection|expect|upgrade|content-(length|encoding)|.*-encoding")
_Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]
_Value = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x08\x0a-\x1f\x7f]*$")]


class _Line(BaseModel):
    model_config = ConfigDict(strict=True)

    cassette: str
    seq: int
    method: str = Field(pattern=r"^(?i:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$")
    path: str = Field(pattern=r"^/")
    query: str | dict[str, Any] | None = None
    body: Any = None
    req_headers: dict[_Name, _Value] | None = None
    status: int = Field(ge=100, le=599)
    headers: dict[str, Any] | None = None
    response: Any


def read_recording(path: Path, service: str | None = None) -> tuple[Subject, list[Recorded]]:
    """The twin that the recording is for, and its calls. Raises InputError."""
    subject = None if service is None else subject_named(service)
    lines = list(_lines(path))
    if not lines:
        raise InputError(f"{path}: the recording has no calls. Give a JSON Lines file with a call on each line.")
    likely = owners([(line.method.upper(), line.path) for _, line, _ in lines])
    if subject is None:
        if len(likely) != 1:
            raise InputError(f"{path}: its paths do not show which service it is of. Name the service.")
        subject = subject_named(likely[0])
    elif likely and subject.service not in likely:
        raise InputError(f"{path}: its paths are those of {likely[0]}, not of {service}. Leave the service out.")
    return subject, [_call(subject, *line) for line in lines]


def _lines(path: Path) -> Iterator[tuple[int, _Line, dict[str, Any]]]:
    size = 0
    places: dict[tuple[str, int], int] = {}
    try:
        with path.open("rb") as file:
            for number, text in enumerate(iter(lambda: file.readline(MAX_LINE + 1), b""), 1):
                size += len(text)
                if len(text) > MAX_LINE or size > MAX_FILE:
                    limits = f"{MAX_LINE >> 20} MiB a line and {MAX_FILE >> 20} MiB a file"
                    raise InputError(f"{path}:{number}: the recording is over its limits, {limits}. Split it.")
                if text.strip():
                    line, raw = _parse(text, f"{path}:{number}")
                    if (first := places.setdefault((line.cassette, line.seq), number)) != number:
                        raise InputError(f"{path}:{number}: line {first} has the same cassette and seq. Change one.")
                    yield number, line, raw
    except OSError as error:
        raise InputError(f"{path}: the recording cannot be read: {error.strerror}.") from error


def _parse(text: bytes, place: str) -> tuple[_Line, dict[str, Any]]:
    try:
        raw = decode_json(text)
    except ValueError as error:
        cause = getattr(error, "msg", error)
        raise InputError(f"{place}: this is not JSON: {cause}. Put one whole call on each line.") from error
    if not isinstance(raw, dict):
        raise InputError(f"{place}: this is not a JSON object. Put one call on each line.")
    try:
        return _Line.model_validate(raw), raw
    except ValidationError as error:
        first = error.errors()[0]
        cause = "is missing" if first["type"] == "missing" else f"is wrong: {first['msg']}"
        needed = "cassette, seq, method, path, status and response"
        raise InputError(f"{place}: {first['loc'][0]!r} {cause}. A call has at least {needed}.") from error


def _call(subject: Subject, number: int, line: _Line, raw: dict[str, Any]) -> Recorded:
    body: dict[str, Any] = {}
    is_form = subject.vendor.encoding == "form"
    # Where the query is kept as it was encoded, so is a form. Elsewhere, text is an upload.
    if is_form and isinstance(line.body, str if isinstance(line.query, str) else ()):
        body = {"form": pairs(line.body)} if line.body else {}
    elif is_form and isinstance(line.body, dict):
        body = {"form": pairs(line.body)}
    elif line.body is not None:
        body = {"text" if isinstance(line.body, str) else "json": line.body}
    sent = {name.lower(): value for name, value in (line.req_headers or {}).items()}
    sent = {name: value for name, value in sent.items() if not _NOT_SENT.fullmatch(name)}
    ask = Ask(line.method.upper(), line.path, pairs(line.query or ""), headers=sent, **body)
    received = {name.lower(): str(value) for name, value in (line.headers or {}).items()}
    answer = Answer(line.status, None if line.response == "" else line.response, received)
    return Recorded(line.cassette, line.seq, number, ask, answer, raw)
