"""Text that looks random and is the same every time."""

import hashlib
import string
from functools import cache

DIGITS = string.digits
HEX = "0123456789abcdef"
UPPER = string.digits + string.ascii_uppercase
MIXED = string.digits + string.ascii_letters


def derive(source: str, length: int, alphabet: str = MIXED) -> str:
    """`length` characters of `alphabet` that depend on `source` alone and do not reveal it."""
    return hashlib.shake_256(source.encode()).digest(length).translate(_for_each_byte(alphabet)).decode()


@cache
def _for_each_byte(alphabet: str) -> bytes:
    return (alphabet.encode("ascii") * 256)[:256]
