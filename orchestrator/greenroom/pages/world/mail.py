"""A mail's HTML, rebuilt from what is harmless in it. The frame that shows it is sandboxed as well."""

from html import escape
from html.parser import HTMLParser

_TAGS = frozenset(
    "a b big blockquote br caption center code col colgroup dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i ins li ol "  # noqa: SIM905
    "p pre s small span strike strong sub sup table tbody td tfoot th thead tr u ul".split()
)
_ATTRIBUTES = frozenset(
    "align bgcolor border cellpadding cellspacing class color colspan dir face height rowspan size style valign width".split()  # noqa: SIM905, E501
)
_UNSEEN = ("script", "title", "template")
_BASE = (
    "body{margin:16px;font:14px/1.5 system-ui,sans-serif;color:#1c2024;background:#fff;overflow-wrap:anywhere}"
    "a{color:#0b57d0;text-decoration:underline}.image{border:1px dashed #888;padding:0 4px;color:#555}"
)


class _Rebuilder(HTMLParser):
    """A content policy stops neither `preconnect` nor a link's referrer, so no element keeps an address to go to."""

    def __init__(self) -> None:
        super().__init__()
        self.parts = [f'<!DOCTYPE html><meta charset="utf-8"><title>Mail</title><style>{_BASE}</style>']
        self._within: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in (*_UNSEEN, "style"):
            self._within = tag
        elif tag == "img":
            self.parts.append(f'<span class="image">Image: {escape(given.get("alt") or "not loaded")}</span>')
        elif tag in _TAGS:
            kept = {name: value for name, value in given.items() if name in _ATTRIBUTES}
            kept |= {"title": given["href"]} if tag == "a" and "href" in given else {}
            written = "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
            self.parts.append(f"<{tag}{written}>")

    def handle_endtag(self, tag: str) -> None:
        if tag == self._within:
            self._within = None
        elif tag in _TAGS:
            self.parts.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if self._within == "style":
            self.parts.append(f"<style>{data.replace('<', '')}</style>")
        elif self._within is None:
            self.parts.append(escape(data))


def inert_html(html: str) -> str:
    rebuilder = _Rebuilder()
    try:
        rebuilder.feed(html)
        rebuilder.close()
    except AssertionError:  # how the parser refuses a malformed declaration
        rebuilder.parts.append("<p>The rest of this mail's HTML cannot be read.</p>")
    return "".join(rebuilder.parts)
