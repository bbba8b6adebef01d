"""Zendesk's search syntax, as far as the twin knows it. Any other keyword or form is `Unsupported`."""

import re
from dataclasses import dataclass

from greenroom_core.errors import Unsupported
from greenroom_zendesk.wire.errors import described

MOST_TERMS = 64
LONGEST_QUERY = 4096

_TERM = re.compile(r'(-?)(?:([A-Za-z_][\w.]*)(:|<=|>=|<|>))?(?:"([^"]*)"|(\S*))')


@dataclass(frozen=True)
class Term:
    """`key:value`, `key<value` and the like, or with an empty `key`, a bare word or phrase. `value` is case-folded."""

    key: str
    operator: str
    value: str
    negated: bool
    source: str

    def unsupported(self) -> Unsupported:
        return Unsupported(f"the search term {self.source}")


def parse(query: str) -> list[Term]:
    terms = []
    if len(query) > LONGEST_QUERY:
        raise described(422, "invalid", f"Invalid search: the query is longer than {LONGEST_QUERY} characters")
    for found in _TERM.finditer(query):
        minus, key, operator, quoted, bare = found.groups()
        if not found.group():
            continue
        value = (bare if quoted is None else quoted).strip()
        term = Term((key or "").lower(), operator or ":", value.casefold(), bool(minus), found.group())
        logic = quoted is None and (value in ("AND", "OR", "NOT") or re.search(r'[()"]|^[<>=+]', value))
        if logic or not value or "*" in value[:-1]:
            raise term.unsupported()
        terms.append(term)
    if len(terms) > MOST_TERMS:
        raise described(422, "invalid", f"Invalid search: the query has more than {MOST_TERMS} terms")
    return terms
