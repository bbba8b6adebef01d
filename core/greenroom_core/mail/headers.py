"""A message's headers: as text, and the addresses and message ids in them."""

import re
from email.parser import BytesHeaderParser
from email.utils import getaddresses

from greenroom_core.mail.decoding import decode_words, unfold


class Headers:
    def __init__(self, content: bytes) -> None:
        head = re.split(rb"\r?\n\r?\n", content, maxsplit=1)[0]
        self._written: dict[str, str] = {}
        self._values: dict[str, list[str]] = {}
        for name, value in BytesHeaderParser().parsebytes(head).raw_items():
            self._written.setdefault(name.lower(), name)
            self._values.setdefault(name.lower(), []).append(unfold(value))

    def text(self, name: str) -> str:
        """The decoded header of this lower-case name, repeats joined; empty if there is none."""
        return ", ".join(map(decode_words, self._values.get(name, ())))

    def as_written(self) -> dict[str, str]:
        """Every header, under the first spelling of its name."""
        return {written: self.text(name) for name, written in self._written.items()}

    def people(self, name: str) -> list[tuple[str, str]]:
        """Display names and addresses. They are parted before decoding, since a name may look like an address."""
        found = (person for value in self._values.get(name, ()) for person in _people(value))
        return [(decode_words(shown), address) for shown, address in found]

    def addresses(self, name: str) -> list[str]:
        """In lower case."""
        return [address.lower() for _, address in self.people(name)]

    def message_ids(self, *names: str) -> list[str]:
        """Each once and in angle brackets, which some senders leave off."""
        values = (value for name in names for value in self._values.get(name, ()))
        ids = (id for value in values for id in re.findall(r"<([^<>\s]+)>", value) or re.findall(r"^[^<>\s]+$", value))
        return list(dict.fromkeys(f"<{id}>" for id in ids))


def _people(value: str) -> list[tuple[str, str]]:
    try:
        parsed = [(shown, address) for shown, address in getaddresses([value]) if address]
    except RecursionError:
        parsed = []
    # Newer Pythons give up on a whole header for one stray comma.
    return parsed or [("", word) for word in re.split(r'[\s<>(),;:"]+', value) if "@" in word]
