"""Turning a message's bytes into text, whatever they claim to be."""

import re
from email.errors import HeaderParseError
from email.header import decode_header

_WORD = r"=\?[^?\s]{1,64}\?[bBqQ]\?[ ->@-~]{0,2000}\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD}){{0,999}}")


def decode_text(data: bytes, charset: str | None = None) -> str:
    """Text in its declared character set, or else in the one that senders most often leave undeclared."""
    for candidate in (charset or "utf-8", "utf-8"):
        try:
            # Some codecs give lone surrogates, which JSON cannot hold.
            return data.decode(candidate).encode(errors="replace").decode()
        except (LookupError, ValueError):
            continue
    if (charset or "us-ascii").lower() not in ("us-ascii", "ascii"):
        try:
            return data.decode(charset or "", "replace").encode(errors="replace").decode()
        except (LookupError, ValueError):
            pass
    return data.decode("cp1252", "replace")


def unfold(value: str) -> str:
    """A header as the parser left it, on one line and with its raw 8-bit bytes decoded."""
    return decode_text(re.sub(r"[\r\n]", "", value).strip().encode(errors="surrogateescape"))


def decode_words(value: str) -> str:
    """A header with its encoded words, such as `=?utf-8?q?Ol=C3=A1?=`, decoded. A broken one stays as written."""
    return _ENCODED_WORDS.sub(_decode_run, value)


def _decode_run(run: re.Match[str]) -> str:
    try:
        pieces = decode_header(run.group())
    except (HeaderParseError, ValueError):
        return run.group()
    return "".join(piece if isinstance(piece, str) else decode_text(piece, charset) for piece, charset in pieces)
