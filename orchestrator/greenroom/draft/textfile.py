"""A user's file, rewritten whole or not at all, in the encoding and with the line ends that it came in."""

import codecs
import os
import secrets
import shutil
from pathlib import Path

from greenroom.errors import InputError
from greenroom.play.file.mistakes import Unreadable
from greenroom.play.file.source import read_text

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


class TextFile:
    """`text` has `\\n` for every line end. A file that does not exist yet is empty. Raises InputError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.text = read_text(path) if path.exists() else ""
            self._data = self._on_disk()
        except Unreadable as error:
            raise InputError(str(error)) from error
        except OSError as error:
            raise InputError(f"{path}: it cannot be read: {error.strerror}.") from error
        unmarked = "utf-8" if self._data[:2].count(0) != 1 else "utf-16-le" if self._data[0] else "utf-16-be"
        self._mark, self._encoding = next((each for each in _MARKS if self._data.startswith(each[0])), (b"", unmarked))
        written = self._data.decode(self._encoding, "replace")
        self._line_end = "\r\n" if "\r\n" in written else "\r" if "\r" in written else "\n"

    def _on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def save(self, text: str) -> None:
        data = self._mark + text.replace("\n", self._line_end).encode(self._encoding)
        target = self.path.resolve()
        beside = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
        try:
            if self._on_disk() != self._data:
                raise InputError(f"{self.path}: something else has changed it, so it was left as it is. Start again.")
            if target.exists() and not os.access(target, os.W_OK):
                raise InputError(f"{self.path}: it is read-only. Make it writable.")
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                with beside.open("xb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                if target.exists():
                    shutil.copymode(target, beside)
                beside.replace(target)
            finally:
                beside.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{self.path}: it cannot be written: {error.strerror}.") from error
        self.text, self._data = text, data
