"""The terms by which records and cases are found from each other. They are stored, so a change needs a migration."""

import re
from collections.abc import Iterable

CASE = "case/"
"""Before a key, it makes the name of a node that is no record."""

_TOKEN = re.compile(r"\w+(?:-\w+)*")
_MOST_KEY_TOKENS = 4


def tokens(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(token for text in texts for token in _TOKEN.findall(str(text).lower())))


def key_tokens(key: str) -> list[str]:
    """Those likeliest to be rare come first."""
    return sorted(tokens([key]), key=lambda token: (token.isalpha(), -len(token), token))[:_MOST_KEY_TOKENS]


def bare_ids(record: str) -> list[str]:
    """The names, beside its full one, by which a checkpoint may list a record."""
    id = record.split("/", 2)[-1]
    return list(dict.fromkeys([id, re.split("[:/]", id)[-1]]))


def record_terms(record: str, refers: Iterable[str], carries: Iterable[str]) -> list[str]:
    ids = (f"id {id}" for id in bare_ids(record))
    return [*ids, *(f"refers {name}" for name in refers), *(f"carries {token}" for token in tokens(carries))]


def case_terms(key: str, refs: Iterable[str]) -> list[str]:
    return [*(f"lists {name}" for name in refs), *(f"key {token}" for token in key_tokens(key)[:1])]
