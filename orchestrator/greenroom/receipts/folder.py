"""Writing a receipt's folder. It is drafted out of sight, so an interrupted rehearsal leaves an earlier one whole."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import orjson

from greenroom.errors import InputError
from greenroom.judge.receipt import Receipt, TraceFile, once_signed
from greenroom.judge.results import Attribution
from greenroom.receipts import keys
from greenroom.receipts.packing import encode_trace
from greenroom.receipts.page import GENERATOR, render_page
from greenroom.receipts.provenance import Checkout, about_twin
from greenroom.receipts.reading import (
    ENVELOPE,
    JSON,
    PAGE,
    SCHEDULES,
    TRACES,
    is_envelope,
    is_receipt,
    receipt_schedules,
    receipt_traces,
)
from greenroom.receipts.signing import envelope, signed_by
from greenroom.store.locks import locked
from greenroom_core.trace import Entry

_DRAFT = ".greenroom-draft-"


class ReceiptFolder:
    """Entering finds out whether the folder can be used. Leaving removes whatever was not published.

    Every receipt is signed here: with the key in the file `signing_key`, or else the environment's, if it has one.
    `checkout` gives the git commit that the receipt records. Make it before anything runs.
    """

    def __init__(self, path: Path, *, checkout: Checkout | None = None, signing_key: Path | None = None) -> None:
        self.path = path
        self._key = keys.signing_key(signing_key)
        self._checkout = checkout
        self._cleanup = ExitStack()
        self._schedules: list[str] = []

    def __enter__(self) -> "ReceiptFolder":
        with self._writing(), ExitStack() as cleanup:
            if not self.path.exists():
                self.path.mkdir(parents=True, exist_ok=True)
                cleanup.callback(_remove_if_empty, self.path)
            with locked(self.path):
                self._refuse_others_files()
                self._remove_abandoned_drafts()
                self._draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=self.path))
                cleanup.enter_context(locked(self._draft))
                cleanup.callback(shutil.rmtree, self._draft, ignore_errors=True)
            (self._draft / TRACES).mkdir()
            if (self.path / TRACES).exists():
                tempfile.TemporaryFile(dir=self.path / TRACES).close()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def add_trace(self, run: str, entries: Sequence[Entry], cases: Sequence[Attribution]) -> TraceFile:
        file = f"{TRACES}/{run}.jsonl"
        return {"file": file, "sha256": self._write(file, encode_trace(run, entries, cases)), "entries": len(entries)}

    def add_copy(self, trace: str, folder: Path) -> None:
        """Add a trace that another folder has under the same name."""
        with self._writing():
            shutil.copyfile(folder / trace, self._draft / trace)

    def add_schedule(self, file: str, content: bytes) -> None:
        with self._writing():
            (self._draft / SCHEDULES).mkdir(exist_ok=True)
        self._write(file, [content])
        self._schedules.append(file)

    def publish(self, receipt: Receipt) -> None:
        """Add its origin, signature and page to the receipt, and put the folder in place of any earlier receipt."""
        receipt["twins"] = {service: twin | about_twin(service) for service, twin in receipt["twins"].items()}
        receipt["git"] = self._checkout.state() if self._checkout else receipt.get("git")
        receipt["signature"] = signed_by(self._key) if self._key else None
        receipt["limits"] = once_signed(receipt["limits"]) if self._key else receipt["limits"]
        page = (part.encode() for part in render_page(receipt, self._draft))
        receipt["page"] = {"file": PAGE, "sha256": self._write(PAGE, page)}
        encoded = encode_receipt(receipt)
        self._write(JSON, [encoded])
        if self._key:
            self._write(ENVELOPE, [envelope(encoded, self._key)])
        with self._writing(), locked(self.path):
            self._refuse_others_files()
            files = [*(run["trace"]["file"] for run in receipt["runs"]), *self._schedules]
            earlier = {*receipt_traces(self.path), *receipt_schedules(self.path)} - {self.path / file for file in files}
            for inner in [TRACES, *([SCHEDULES] if self._schedules else [])]:
                (self.path / inner).mkdir(exist_ok=True)
            for file in [*files, PAGE, *([ENVELOPE] if self._key else []), JSON]:
                (self._draft / file).replace(self.path / file)
            for left in [*earlier, *([] if self._key else [self.path / ENVELOPE])]:
                left.unlink(missing_ok=True)

    def _write(self, file: str, parts: Iterable[bytes]) -> str:
        digest = hashlib.sha256()
        with self._writing(), (self._draft / file).open("wb") as out:
            for part in parts:
                digest.update(part)
                out.write(part)
        return digest.hexdigest()

    def _refuse_others_files(self) -> None:
        tests = {JSON: is_receipt, PAGE: _is_page, ENVELOPE: is_envelope, TRACES: Path.is_dir}
        for name, is_ours in tests.items():
            file = self.path / name
            if file.is_symlink() or (file.exists() and not is_ours(file)):
                raise InputError(
                    f"{file} is not part of a Greenroom receipt, and the receipt would replace it. "
                    "Move it, or give --out another folder."
                )

    def _remove_abandoned_drafts(self) -> None:
        """A draft whose lock is free was left by a Greenroom that was killed."""
        for draft in self.path.iterdir():
            if re.fullmatch(re.escape(_DRAFT) + r"\w{8}", draft.name):
                with suppress(OSError), locked(draft, wait=False):
                    shutil.rmtree(draft)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"{self.path}: the receipt cannot be written here: {error.strerror}. "
                "Give --out a folder that you can write to."
            ) from error


def encode_receipt(receipt: Receipt) -> bytes:
    return orjson.dumps(receipt, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _is_page(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as page:
        return f'<meta name="generator" content="{GENERATOR} '.encode() in page.read(1024)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
