"""From a file's bytes to its text."""

import codecs
from pathlib import Path

from greenroom.play.file.mistakes import Unreadable
from greenroom.play.file.values import Place

LARGEST_FILE = 4 * 2**20
CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb"
ODD_SPACES = "\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
USE_PLAIN_SPACES = "there is a non-breaking or invisible space, as pasted text often has. Type plain spaces."

FILE_NAMES = ("greenroom.yaml", "greenroom.yml")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def rehearsal_file(path: Path) -> Path:
    """The file itself, or the one that a folder holds. Raises Unreadable."""
    try:
        if not path.is_dir():
            twin = path.with_name(FILE_NAMES[1])
            return twin if path.name == FILE_NAMES[0] and not path.exists() and twin.exists() else path
        found = [path / name for name in FILE_NAMES if (path / name).exists()]
    except OSError as error:
        raise Unreadable(Place(str(path)), f"it cannot be read: {error.strerror}.") from error
    if len(found) > 1:
        raise Unreadable(Place(str(path)), "it holds both greenroom.yaml and greenroom.yml. Name one, or remove one.")
    if not found:
        raise Unreadable(
            Place(str(path)), "this folder has no greenroom.yaml. Name a rehearsal file, or run 'greenroom init'."
        )
    return found[0]


def read_text(path: Path) -> str:
    """The text, with `\\n` for every line end. Raises Unreadable."""
    place = Place(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except FileNotFoundError as error:
        raise Unreadable(place, "there is no such file. Check the path, or run 'greenroom init'.") from error
    except OSError as error:
        raise Unreadable(place, f"it cannot be read: {error.strerror}.") from error
    if len(data) > LARGEST_FILE:
        raise Unreadable(place, f"the file is larger than the limit of {LARGEST_FILE // 2**20} MiB. Split it.")
    encoding = _encoding(data)
    try:
        return _tidy(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = _tidy(data[: error.start].decode(encoding, "replace")).count("\n") + 1
        message = f"the byte 0x{data[error.start]:02X} is not {encoding.upper()} text. Save the file as UTF-8."
        raise Unreadable(Place(place.file, line), message) from error


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # With no mark, YAML tells UTF-16 by the zero byte of the first character.
    if data[:2].count(0) == 1:
        return "utf-16-le" if data[0] else "utf-16-be"
    return "utf-8"


def _tidy(text: str) -> str:
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
