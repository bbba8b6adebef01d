"""Comments. No route creates one: they come with a ticket's create or update."""

import html
import re
from dataclasses import dataclass

from greenroom_core.records import Record
from greenroom_zendesk.ticket_params import CommentParams

MOST_COMMENTS = 5000


@dataclass(frozen=True)
class Draft:
    """A comment that is yet to be written to its ticket."""

    author: Record
    text: str
    html: str
    public: bool
    files: tuple[Record, ...] = ()


def draft(params: CommentParams, author: Record, *, public: bool) -> Draft | None:
    """The comment, or None if it has no text. `public` is what holds where the parameters do not say."""
    if params.html_body:
        markup, text = params.html_body, _text_of(params.html_body)
    else:
        text = (params.body or params.value or "").strip()
        paragraphs = (html.escape(part, quote=False) for part in re.split(r"\n{2,}", text.replace("\r\n", "\n")))
        markup = "".join('<p dir="auto">' + paragraph.replace("\n", "<br>") + "</p>" for paragraph in paragraphs)
    wrapped = f'<div class="zd-comment" dir="auto">{markup}</div>'
    return Draft(author, text, wrapped, public if params.public is None else params.public) if text else None


def _text_of(markup: str) -> str:
    lines = re.sub(r"(?i)<br ?/?>|</(?:div|li|tr)>", "\n", re.sub(r"(?i)</(?:p|h[1-6])>", "\n\n", markup))
    return html.unescape(re.sub(r"<[a-zA-Z/!][^<>]*>", "", lines)).strip()
