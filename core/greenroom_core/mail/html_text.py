"""What a reader would see of an HTML body."""

import re
from html.parser import HTMLParser

_HIDDEN = {"script", "style", "title"}
_BLOCKS = {"p", "div", "li", "tr", "table", "ul", "ol", "blockquote", "pre", "hr", "section", "header", "footer"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}


def html_to_text(html: str) -> str:
    """A line for each block, and a link's address in brackets after its text."""
    reader = _Reader()
    # The parser raises on a marked section that it does not know, and reads to the end for each unclosed tag.
    markup, bracket, rest = html.replace("<![", "<! [").rpartition(">")
    reader.feed(markup + bracket + rest.replace("<", "&lt;"))
    reader.close()
    lines = (" ".join(line.split()) for line in "".join(reader.pieces).split("\n"))
    return "\n".join(line for line in lines if line)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = False
        self._preformatted = False
        self._link: tuple[str, int] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden = tag in _HIDDEN
        self._preformatted |= tag == "pre"
        if tag in _BLOCKS or tag == "br":
            self.pieces.append("\n")
        elif tag in ("td", "th"):
            self.pieces.append(" ")
        elif tag == "a":
            self._link = (dict(attrs).get("href") or "", len(self.pieces))

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self._preformatted &= tag != "pre"
        if tag in _BLOCKS:
            self.pieces.append("\n")
        elif tag == "a" and self._link is not None:
            (address, start), self._link = self._link, None
            if address.removeprefix("mailto:") not in "".join(self.pieces[start:]):
                self.pieces.append(f" ({address})")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data if self._preformatted else re.sub(r"\s+", " ", data))
