"""Reading a receipt's folder, which anyone may have changed since it was written."""

import gzip
import io
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from greenroom.errors import InputError, exhaustion
from greenroom.judge.receipt import FORMAT

JSON = "receipt.json"
PAGE = "receipt.html"
ENVELOPE = "receipt.dsse.json"
PAYLOAD_TYPE = "application/vnd.greenroom.receipt+json"
TRACES = "traces"
GZIP = ".gz"
SCHEDULES = "schedules"
SCHEDULE_HEAD = "# A schedule that greenroom sweep found. Replay it with greenroom run --schedule."
MAX_BYTES = 512 * 2**20
_UNPACKED_AT_ONCE = 4 * 2**20
_DAMAGED = (gzip.BadGzipFile, EOFError, zlib.error)


def find_receipt(path: Path) -> Path:
    """The receipt's JSON file, given that or its folder."""
    try:
        file = path / JSON if path.is_dir() else path
        if file.is_file():
            return file
    except OSError as error:
        raise InputError(f"{path}: it cannot be read: {error.strerror}.") from error
    raise InputError(f"{file}: there is no such file. Give a receipt's folder, or the {JSON} in it.")


def read_receipt(file: Path) -> dict[str, Any]:
    """A receipt of a known format, with enough of its shape to be compared with its traces."""
    receipt = _decode(file)
    if not isinstance(receipt, dict) or type(receipt.get("format")) is not int or receipt["format"] < 1:
        raise InputError(f"{file}: this is not a Greenroom receipt: it has no 'format' number.")
    if receipt["format"] > FORMAT:
        raise InputError(
            f"{file}: this receipt has format {receipt['format']}, and this Greenroom reads up to format {FORMAT}. "
            "Upgrade Greenroom."
        )
    _require(file, receipt, "", greenroom_version=str, runs=list)
    for number, run in enumerate(receipt["runs"]):
        _require(file, run, f"runs[{number}].", id=str, trace=dict, checks=list)
        _require(file, run["trace"], f"runs[{number}].trace.", file=str)
        for place, check in enumerate(run["checks"]):
            _require(file, check, f"runs[{number}].checks[{place}].", name=str)
    return receipt


def is_receipt(file: Path) -> bool:
    """Whether Greenroom wrote this file, in whatever format."""
    try:
        receipt = _decode(file) if file.is_file() else None
    except InputError as error:
        if error.__cause__ is not None and exhaustion(error.__cause__):
            raise
        return False
    return isinstance(receipt, dict) and {"format", "greenroom_version", "runs"} <= receipt.keys()


def is_envelope(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as envelope:
        return PAYLOAD_TYPE.encode() in envelope.read(1024)


def receipt_traces(folder: Path) -> list[Path]:
    """The trace files that Greenroom wrote for a receipt here: each is named for its run, and has line digests."""
    found = []
    for file in sorted((folder / TRACES).glob("*.jsonl*")):
        if file.name.endswith((".jsonl", f".jsonl{GZIP}")) and file.is_file() and not file.is_symlink():
            first = b""
            opened = gzip.open(file) if file.suffix == GZIP else file.open("rb")  # noqa: SIM115
            with opened as trace, suppress(*_DAMAGED):
                first = trace.readline(MAX_BYTES)
            run = re.match(rb'\{"run": ?"([\w-]+)"', first)
            if run and run[1].decode() == run_of(file) and re.search(rb'"digest": ?"\w+"\}\s*$', first[-64:]):
                found.append(file)
    return found


def run_of(trace: Path) -> str:
    return trace.name.removesuffix(GZIP).removesuffix(".jsonl")


def receipt_schedules(folder: Path) -> list[Path]:
    """The schedule files that a sweep wrote for a receipt here."""
    found = []
    for file in [] if (folder / SCHEDULES).is_symlink() else sorted((folder / SCHEDULES).glob("*.yaml")):
        if re.fullmatch(r"[0-9a-f]{8}", file.stem) and file.is_file() and not file.is_symlink():
            with file.open("rb") as schedule:
                found += [file] if schedule.read(len(SCHEDULE_HEAD)) == SCHEDULE_HEAD.encode() else []
    return found


def file_inside(folder: Path, name: str) -> Path | None:
    """The path that a receipt names, or None if it leads out of the folder, by itself or through a link."""
    try:
        file = (folder / name).resolve()
    except (OSError, RuntimeError, ValueError):
        return None
    plain = not Path(name).is_absolute() and ".." not in Path(name).parts
    return file if plain and file.is_relative_to(folder.resolve()) else None


def open_trace(file: Path) -> io.BufferedIOBase:
    """Its lines. What cannot be unpacked reads as one line that is no entry. Raises OSError or InputError.

    Nearly every packed trace is small, and is unpacked once. A large one is measured first, and never held whole.
    """
    require_size(file)
    if not file.name.endswith(GZIP):
        return file.open("rb")
    try:
        with gzip.open(file) as packed:
            start = packed.read(_UNPACKED_AT_ONCE)
            while packed.tell() <= MAX_BYTES and packed.read(_UNPACKED_AT_ONCE):
                pass
            size = packed.tell()
    except _DAMAGED:
        return io.BytesIO(b"damaged\n")
    require_size(file, size)
    return io.BytesIO(start) if size == len(start) else gzip.open(file)


def require_size(file: Path, unpacked: int = 0) -> None:
    if max(file.stat().st_size, unpacked) > MAX_BYTES:
        raise InputError(f"{file}: it is larger than the limit of {MAX_BYTES // 2**20} MiB for a file of a receipt.")


def _decode(file: Path) -> Any:
    try:
        require_size(file)
        value = orjson.loads(file.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except OSError as error:
        raise InputError(f"{file}: it cannot be read: {error.strerror}.") from error
    except orjson.JSONDecodeError as error:
        raise InputError(
            f"{file}:{error.lineno}: this is not JSON: {error.msg}. Give a receipt's folder, or the {JSON} in it."
        ) from error
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        raise InputError(f"{file}: this is not a Greenroom receipt: it is nested too deeply.") from error
    return value


def _require(file: Path, value: object, place: str, /, **fields: type) -> None:
    for name, expected in fields.items():
        if not isinstance(value, dict) or not isinstance(value.get(name), expected):
            raise InputError(f"{file}: this is not a whole receipt: {place}{name} is missing or of the wrong type.")
