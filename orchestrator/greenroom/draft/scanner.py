"""From a sentence to its words, and to the spans among them that are numbers or the seed's own names."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from greenroom.draft.grammar import english
from greenroom.draft.ledger import Ledger
from greenroom.draft.money import UNITS

_TOKEN = re.compile(
    r"""(?P<quote>"[^"]+"|(?<![\w'])'[^']+'(?!\w))|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|[#@]\w+(?:[-.]\w+)*
    |(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?=(?:x|k|h|d|st|nd|rd|th|usd|eur|gbp)?\b)
    |\bx(?=\d\b)|\w+(?=n't\b)|n't\b|'(?:s|ve|re|ll|d)\b|w/o\b|w/|\w+|<=|>=|==|->|=>|--|(?<=[^\W\d])-(?=\w)|(?<=\d)-(?=[^\W\d])|\S""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN = str.maketrans("\u2018\u2019\u02bc\u00b4\u201c\u201d\u201e\u00d7", "''''\"\"\"x", "`\u200b\u00ad\ufeff")
_EMPHASIS = re.compile(r"\*\*|(?<!\S)\*(?=\w)|(?<=\w)\*")
_SPELT = {
    "n't": "not",
    "ca": "can",
    "wo": "will",
    "cannot": "can not",
    "cant": "can not",
    "'": "'s",
    "'ve": "have",
    "'re": "are",
    "'ll": "will",
    "'d": "would",
    "lets": "let 's",
    **{f"{verb}nt": f"{verb} not" for verb in ("do", "does", "should", "must", "is", "are")},
    "<=": "at most",
    "≤": "at most",
    ">=": "at least",
    "≥": "at least",
    "<": "under",
    ">": "over",
    "/": "per",
    "&": "and",
    "w/o": "without",
    "w/": "with",
    "pls": "please",
    "plz": "please",
    "an": "a",
    **dict.fromkeys(("=", "==", "->", "=>", "→"), ":"),
    **dict.fromkeys(("(", ")", "--", "\u2013", "\u2014"), ","),
}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_ORDINALS = {word: n for n, word in enumerate(("second", "third", "fourth", "fifth", "sixth"), 2)}
_SECONDS = {"minute": 60, "min": 60, "hour": 3600, "hr": 3600, "h": 3600, "day": 86400, "d": 86400, "week": 604800}
_FIGURES = re.compile(r"[0-9][0-9,]{0,14}(\.[0-9]{1,2})?")
_LONGEST_NAME = 12


class Word(NamedTuple):
    """`text` is what the grammar sees, and `typed` what the author wrote."""

    text: str
    typed: str


def words_of(sentence: str) -> list[Word]:
    plain = _EMPHASIS.sub("", unicodedata.normalize("NFKC", sentence.translate(_PLAIN)))
    words: list[Word] = []
    for found in _TOKEN.finditer(plain := plain.rstrip(" .!;,")):
        typed, before = found[0], plain[max(found.start() - 1, 0) : found.start()]
        if typed == "-" and not before.isdigit() and plain[found.end() : found.end() + 1] == " ":
            typed = "--"
        elif (typed == "-" and before.isalnum() and not (before + plain[found.end() : found.end() + 1]).isdigit()) or (
            typed == "." and words
        ):
            continue
        spelt = [typed] if found["quote"] else _SPELT.get(typed.casefold(), typed.casefold()).split()
        words += [Word(text, typed) for text in spelt if text != "," or (words and words[-1].text != ",")]
    return words[:-1] if words and words[-1].text == "," else words


class Scanner:
    def __init__(self, ledger: Ledger) -> None:
        self._names: dict[tuple[str, ...], dict[str, dict[str, None]]] = {}
        self._ids: dict[tuple[str, ...], str] = {}
        for id in [*ledger.by_id, *(id for id, charge in ledger.aliases.items() if charge in ledger.by_id)]:
            self._ids[tuple(word.typed for word in words_of(id))] = ledger.aliases.get(id, id)
        for item in ledger.items:
            for label in item.labels:
                self._add("CUSTOMER" if item.kind == "customer" else "LABEL", label, item.id, item.kind == "customer")
                if item.kind != "customer":
                    self._add("LABEL", re.sub(r"(?i) (plan|subscription|membership)$", "", label), item.id)
            self._add("CUSTOMER", item.email, item.id)
        for user in ledger.people:
            for name in (user["name"], f"@{user['name']}", user["id"], user.get("real_name", "")):
                self._add("PERSON", name, user["name"], True)
            self._add("ROLE", user.get("profile", {}).get("title", ""), user["name"])
        for channel in ledger.channels:
            self._add("CHANNEL", f"#{channel}", channel)
            self._add("ROOM", channel, channel)
        people = [user["name"] for user in ledger.people]
        self.names = [*ledger.by_id, *people, *(f"#{channel}" for channel in ledger.channels)]

    def _add(self, terminal: str, name: str, value: str, also_first_word: bool = False) -> None:
        words = tuple(word.text for word in words_of(name))
        for key in {words, words[:1] if also_first_word else words} - {()}:
            self._names.setdefault(key, {}).setdefault(terminal, {})[value] = None

    def spans(self, words: list[Word]) -> dict[tuple[str, int], list[tuple[int, Any]]]:
        spans: dict[tuple[str, int], list[tuple[int, Any]]] = {}
        texts = [*(word.text for word in words), "", ""]
        for at in range(len(words)):
            for terminal, end, value in (*self._named(words, at), *_figures(texts, at), *_literal(words[at], at)):
                spans.setdefault((terminal, at), []).append((end, value))
        return spans

    def _named(self, words: list[Word], at: int) -> Iterator[tuple[str, int, Any]]:
        if words[at].text[0] in "\"'" and len(words[at].text) > 2:
            inner = words_of(words[at].typed[1:-1])
            yield from ((name, at + 1, value) for name, end, value in self._named(inner, 0) if end == len(inner))
        for end in range(at + 1, min(at + _LONGEST_NAME, len(words)) + 1):
            span = words[at:end]
            if id := self._ids.get(tuple(word.typed for word in span)):
                yield "ID", end, id
            # "Bill" and "May" are names only where their capital says so.
            is_common = len(span) == 1 and span[0].text in english().words and (not at or span[0].typed.islower())
            for terminal, values in self._names.get(tuple(word.text for word in span), {}).items():
                if not (is_common and terminal in ("CUSTOMER", "PERSON")) and not (id and terminal == "CUSTOMER"):
                    yield terminal, end, tuple(values)


def _literal(word: Word, at: int) -> Iterator[tuple[str, int, Any]]:
    if word.text[0] in "\"'" and len(word.text) > 2:
        yield "QUOTE", at + 1, word.typed[1:-1]
    elif "@" in word.text[1:]:
        yield "ADDRESS", at + 1, word.text
    elif word.text in _ORDINALS:
        yield "ORDINAL", at + 1, _ORDINALS[word.text]


def _figures(texts: list[str], at: int) -> Iterator[tuple[str, int, Any]]:
    is_signed = texts[at] in UNITS and len(texts[at]) in (1, 3)
    if (found := _number(texts, at + is_signed)) is None:
        return
    end, number = found
    if is_signed:
        unit = UNITS.get(texts[end], "") if texts[at] == "$" else ""
        yield "MONEY", end + bool(unit), (number, unit or UNITS[texts[at]])
    elif texts[end] in UNITS:
        yield "MONEY", end + 1, (number, UNITS[texts[end]])
    elif number == int(number):
        yield "NUMBER", end, int(number)
        if texts[end] in ("nd", "rd", "th") and number > 1:
            yield "ORDINAL", end + 1, int(number)
        if seconds := _SECONDS.get(texts[end].removesuffix("s")):
            yield "DURATION", end + 1, int(number) * seconds


def _number(texts: list[str], at: int) -> tuple[int, Decimal] | None:
    if _FIGURES.fullmatch(texts[at]):
        number = Decimal(texts[at].replace(",", ""))
        return (at + 2, number * 1000) if texts[at + 1] == "k" else (at + 1, number)
    found = _in_words(texts, at, (("thousand", 1000), ("hundred", 100)))
    return None if found is None else (found[0], Decimal(found[1]))


def _in_words(texts: list[str], at: int, scales: tuple[tuple[str, int], ...]) -> tuple[int, int] | None:
    if not scales:
        if (number := _NUMBERS.get(texts[at])) is None:
            return None
        unit = _NUMBERS.get(texts[at + 1], 0)
        return (at + 2, number + unit) if number >= 20 and 0 < unit < 10 else (at + 1, number)
    (word, scale), smaller = scales[0], scales[1:]
    head = (at + 1, 1) if texts[at : at + 2] == ["a", word] else _in_words(texts, at, smaller)
    if head is None or texts[head[0]] != word:
        return head
    end = head[0] + 1
    rest = _in_words(texts, end + (texts[end] == "and"), smaller) or (end, 0)
    return rest[0], head[1] * scale + rest[1]
