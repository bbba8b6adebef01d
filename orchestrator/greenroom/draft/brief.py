"""From a brief to its sentences. An item of a list is read with the words that introduce the list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from greenroom.draft.grammar import Parser, english
from greenroom.draft.scanner import words_of
from greenroom.errors import InputError

LONGEST_BRIEF = 50_000
MOST_SENTENCES = 500
_BULLET = re.compile(r"(\s*)(?:[-*+•◦▪·\u2013\u2014]|\(?(?:\d{1,3}|[a-z])[.)])\s+(?:\[[ xX]\]\s+)?")
_TITLE = re.compile(r"(#{1,6})\s+(.*?)[\s#:]*|\*\*([^*.]+?):?\*\*:?")
_RULE = re.compile(r"[-=*_`~\s]*")
_END = re.compile(r"""("[^"]*")|(?<!\bmax)(?<!\be\.g)(?<!\bi\.e)(?<!\bapprox)[.!?]+(?=\s|$)|;""", re.IGNORECASE)
_ABBREVIATED = re.compile(r"\b(Co|Inc|Ltd|Corp|Dr|Mr|Mrs|Ms|St)\.$")
_UNFINISHED = re.compile(r"(,|\b(a|an|the|and|or|not|never|to|of|for|than|without|unless|must|be|is|are))$", re.I)
_CONTINUING = re.compile(r"(?i)unless|except|without|per|until|but|or|over|above|than|to|of|is|are|twice|once")
_GOVERNING = re.compile(r"(?i)\b(no|not|never|don.?ts?|avoid|forbid\w*|prohibit\w*|ban\w*|if|when|unless|only|for)\b")


@dataclass(frozen=True)
class _Heading:
    """It governs lines until one of the same or a lower `rank`. Titles rank below any indent."""

    rank: int
    text: str


def sentences(brief: str) -> list[str]:
    """Raises InputError."""
    if len(brief) > LONGEST_BRIEF:
        raise InputError(f"The brief is longer than the limit of {LONGEST_BRIEF:,} characters. Split it.")
    found = list(_read(re.sub("[\ud800-\udfff]", "\ufffd", brief)))
    if not found:
        raise InputError("The brief has no sentence. Say what the job must do, as in 'Refund duplicate charges once.'")
    if len(found) > MOST_SENTENCES:
        raise InputError(f"The brief has more than the limit of {MOST_SENTENCES} sentences. Split it.")
    return found


def _read(brief: str) -> Iterator[str]:
    headings: list[_Heading] = []
    unused = ""
    for number, (rank, text, is_title) in enumerate(_blocks(brief)):
        if unused and headings[-1].rank >= rank:
            yield unused
        headings, unused = [each for each in headings if each.rank < rank], ""
        parts = [text] if is_title else _split(text)
        heading = parts.pop().rstrip(":") if is_title or (parts and parts[-1].endswith(":")) else ""
        lead = "".join(f"{each.text}: " for each in headings)
        yield from (lead + part for part in parts)
        if not heading or _is_neutral(heading):
            continue
        if is_title and not number and not _GOVERNING.search(heading):
            yield heading
        else:
            # Under "Never:" a line is governed, with or without a bullet, until the next heading.
            headings.append(_Heading(rank, heading))
            unused = heading
    if unused:
        yield unused


def _blocks(brief: str) -> Iterator[tuple[int, str, bool]]:
    """Paragraphs, items and titles, with their wrapped lines joined. Plain lines under a colon rank as items."""
    rank, text = 0, ""
    gaps_go_on = under_colon = False
    lines = [*brief.lstrip("\ufeff").expandtabs(4).splitlines(), ""]
    for line, is_prose in zip(lines, _in_prose(lines), strict=True):
        bullet, title, bare = _BULLET.match(line), _TITLE.fullmatch(line.rstrip()), " ".join(line.split())
        is_blank = _RULE.fullmatch(line)
        if text and not (bullet or title or is_blank) and _goes_on(text, line, rank, is_prose):
            text += " " + bare
            continue
        if text:
            yield rank, text, False
        if text.endswith(":"):
            under_colon, gaps_go_on = True, bool(is_blank)
        under_colon = under_colon and not (bullet or title) and (gaps_go_on or not is_blank)
        text = "" if title or is_blank else " ".join(line[bullet.end() :].split()) if bullet else bare
        rank = 2 + len(bullet[1]) if bullet else int(under_colon and not bare.endswith(":"))
        if title:
            yield len(title[1] or "#######") - 8, title[2] or title[3] or "", True


def _in_prose(lines: list[str]) -> list[bool]:
    """For each line, whether it or a later one of its paragraph has a full stop."""
    found = [False]
    for line in reversed(lines):
        found.append(bool(line.strip()) and (found[-1] or bool(re.search(r"[.!?](\s|$)", line))))
    return found[:0:-1]


def _goes_on(text: str, line: str, rank: int, is_prose: bool) -> bool:
    """Terse briefs have a rule on each line and no full stops, so there a line goes on only where something says so."""
    is_indented, first = rank > 1 and line[:1].isspace(), line.split()[0]
    if text.endswith((":", ".", "!", "?", ";")):
        return is_indented and not text.endswith(":")
    if is_indented or _UNFINISHED.search(text[-12:]) or _CONTINUING.fullmatch(first):
        return True
    if first[0].isupper():
        return is_prose and not any(word.text in english().words for word in words_of(first[:40])[:1])
    return is_prose or len(text) >= 60 or text[0].isupper()


def _split(text: str) -> list[str]:
    parts, start = [], 0
    for found in _END.finditer(text):
        is_within = _ABBREVIATED.search(text[max(found.end() - 6, 0) : found.end()])
        if not found[1] and not (is_within and not text[found.end() + 1 : found.end() + 2].isupper()):
            parts.append(text[start : found.end()])
            start = found.end()
    return [part.strip() for part in [*parts, text[start:]] if any(letter.isalnum() for letter in part)]


def _is_neutral(heading: str) -> bool:
    words = [word.text for word in words_of(heading)]
    return len(words) < 30 and bool(Parser(words, {}).readings("heading"))
