"""A phrase's features, which must all be used: one that is left over would be a word that no check honours."""

from typing import Any

from greenroom.draft.grammar import Features
from greenroom.draft.result import NotUnderstood

_GRAMMATICAL = {
    "det",
    "plural",
    "bare",
    "scoped",
    "lump",
    "noun",
    "joint",
    "asking",
    "trailing",
    "as_well",
    "predicated",
    "qualified",
    "permits",
    "distributive",
    "pronoun",
    "insisted",
    "tally",
    "valued",
    "purpose",
}
"""These steer a reading, and ask for nothing by themselves."""
_MEANINGS = {
    "amount": "the amount",
    "count": "the number",
    "times": "the number of times",
    "per": "the 'per'",
    "period": "the period",
    "thing": "the records that it names",
    "except": "the exception",
    "only": "'only'",
    "only_thing": "'only'",
    "approval": "the approval",
    "need": "the approval",
    "event": "the condition",
    "relation": "the condition",
    "channel": "the channel",
    "quote": "the quoted text",
    "future": "the date",
    "full": "'in full'",
    "or": "'or'",
    "rerun": "the condition",
    "window": "the number of days",
}


class Slots:
    def __init__(self, features: Features) -> None:
        self._left = list(features)

    def __contains__(self, key: str) -> bool:
        return any(name == key for name, _ in self._left)

    def peek(self, key: str) -> Any:
        return next((value for name, value in self._left if name == key), None)

    def peek_all(self, key: str) -> list[Any]:
        return list(dict.fromkeys(value for name, value in self._left if name == key))

    def take_all(self, key: str) -> list[Any]:
        values = self.peek_all(key)
        self._left = [feature for feature in self._left if feature[0] != key]
        return values

    def take(self, key: str) -> Any:
        values = self.take_all(key)
        if len(values) > 1:
            raise NotUnderstood(f"It gives {_meaning(key)} in two ways. Write a sentence for each.")
        return values[0] if values else None

    def drop(self, key: str, value: Any) -> None:
        self._left = [feature for feature in self._left if feature != (key, value)]

    def put(self, key: str, value: Any) -> None:
        self._left.append((key, value))

    def features(self) -> Features:
        return tuple(self._left)

    def finish(self) -> None:
        for key, _ in self._left:
            if key not in _GRAMMATICAL:
                raise NotUnderstood(f"No check would honour {_meaning(key)} here. Put it another way.")


def _meaning(key: str) -> str:
    return _MEANINGS.get(key, "one of its details")
