"""Reads the .grammar files beside it, and finds every way in which their rules cover a whole sentence.

    name = a b | c       a rule; indented lines continue it
    a/b  noun^  verb~    one of these words; also with -s; also with -s and -ing
    [x]  (x)  x*         optional; a group; any number
    <rule>  <MONEY>      another rule; a span that the scanner found, which gives the feature `money`
    {key=value}  {key}   a feature
    key:<rule>           the rule's features, nested under `key`

A word that no rule takes leaves the sentence without a reading. No rule may begin with itself.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from greenroom.draft.result import NotUnderstood

Features = tuple[tuple[str, Any], ...]
Spans = Mapping[tuple[str, int], Sequence[tuple[int, Any]]]
"""By a terminal's name and a position: where it ends, and its value."""
_Found = set[tuple[int, Features]]

MOST_WORK = 150_000
_PIECE = re.compile(r"(?:\w+:)?<\w+>|\{[^}]*\}|[()\[\]|*]|[^\s()\[\]|*]+")


@dataclass(frozen=True, eq=False)
class _Part:
    form: str
    parts: tuple["_Part", ...] = ()
    words: frozenset[str] = frozenset()
    name: str = ""
    value: str = ""


_NOTHING = _Part("all")


class Grammar:
    def __init__(self, text: str) -> None:
        self.words: set[str] = set()
        self.rules: dict[str, _Part] = {}
        for rule in re.split(r"\n(?=\S)", re.sub(r"(?m)^ *#.*\n", "", text).strip()):
            name, _, body = rule.partition(" =")
            self.rules[name] = self._choice(iter(_PIECE.findall(body)))

    def _choice(self, pieces: Iterator[str]) -> _Part:
        options: list[list[_Part]] = [[]]
        for piece in pieces:
            if piece in (")", "]"):
                break
            if piece == "|":
                options.append([])
            elif piece == "*":
                options[-1][-1] = _Part("many", (options[-1][-1],))
            else:
                options[-1].append(self._part(piece, pieces))
        parts = tuple(each[0] if len(each) == 1 else _Part("all", tuple(each)) for each in options)
        return parts[0] if len(parts) == 1 else _Part("any", parts)

    def _part(self, piece: str, rest: Iterator[str]) -> _Part:
        if piece == "(":
            return self._choice(rest)
        if piece == "[":
            return _Part("any", (_NOTHING, self._choice(rest)))
        if piece.startswith("{"):
            key, _, value = piece[1:-1].partition("=")
            return _Part("feature", name=key, value=value or "yes")
        if piece.endswith(">"):
            key, _, name = piece[:-1].partition("<")
            return _Part("span" if name.isupper() else "rule", name=name, value=key.rstrip(":"))
        words = frozenset(form for word in piece.split("/") for form in _forms(word))
        self.words |= words
        return _Part("word", words=words)


def _forms(word: str) -> list[str]:
    stem = word.rstrip("^~")
    if stem == word:
        return [word]
    with_s = re.sub(r"(?<=[^aeiou])y$", "ie", stem) + ("es" if stem.endswith(("s", "sh", "ch", "o")) else "s")
    with_ing = [f"{stem.removesuffix('e')}ing", f"{stem}{stem[-1]}ing"]
    return [stem, with_s, *(with_ing if word.endswith("~") else ())]


@cache
def english() -> Grammar:
    files = sorted(Path(__file__).parent.glob("*.grammar"))
    return Grammar("\n".join(file.read_text(encoding="utf-8") for file in files))


class Parser:
    """`furthest` is the first word that no rule got past."""

    def __init__(self, words: Sequence[str], spans: Spans) -> None:
        self._rules = english().rules
        self._words = [*words, ""]
        self._spans = spans
        self._known: dict[tuple[str, int], _Found] = {}
        self._work = 0
        self.furthest = 0

    def readings(self, rule: str) -> list[Features]:
        whole = (features for end, features in self._rule(rule, 0) if end == len(self._words) - 1)
        return sorted(whole, key=repr)

    def _rule(self, name: str, at: int) -> _Found:
        if (name, at) not in self._known:
            self._known[name, at] = self._match(self._rules[name], at)
        return self._known[name, at]

    def _match(self, part: _Part, at: int) -> _Found:
        match part.form:
            case "word":
                return self._reached({(at + 1, ())}) if self._words[at] in part.words else set()
            case "any":
                return {found for option in part.parts for found in self._match(option, at)}
            case "all":
                return self._sequence(part.parts, {(at, ())})
            case "rule":
                found = self._rule(part.name, at)
                return {(end, ((part.value, inner),)) for end, inner in found} if part.value else found
            case "feature":
                return {(at, ((part.name, int(part.value) if part.value.isdigit() else part.value),))}
            case "span":
                spans = self._spans.get((part.name, at), ())
                return self._reached({(end, ((part.value or part.name.lower(), value),)) for end, value in spans})
        last: _Found = {(at, ())}
        found = last
        while last := self._sequence(part.parts, last) - found:
            found = found | last
        return found

    def _sequence(self, parts: Sequence[_Part], found: _Found) -> _Found:
        for part in parts:
            found = {(end, before + more) for at, before in found for end, more in self._match(part, at)}
            if not found:
                break
            self._work += len(found)
            if self._work > MOST_WORK:
                raise NotUnderstood("It has too many parts. Split it into shorter sentences.")
        return found

    def _reached(self, found: _Found) -> _Found:
        self.furthest = max([self.furthest, *(end for end, _ in found)])
        return found
