"""What drafting gives."""

from dataclasses import dataclass
from typing import Any

Check = dict[str, Any]


class NotUnderstood(Exception):
    """Why a sentence gives no check. The message is a sentence for the brief's author."""


@dataclass(frozen=True)
class Draft:
    """`check` is as a rehearsal file holds it, with `name`, `source` and `draft: true`."""

    check: Check
    note: str = ""


@dataclass(frozen=True)
class Unread:
    sentence: str
    reason: str


@dataclass(frozen=True)
class Drafted:
    """`steps` are those that the checks need once the app has done its work: an `advance`, or none."""

    drafts: tuple[Draft, ...]
    steps: tuple[dict[str, Any], ...]
    not_understood: tuple[Unread, ...]
    customer: str | None = None

    @property
    def checks(self) -> list[Check]:
        return [draft.check for draft in self.drafts]

    def as_json(self) -> dict[str, Any]:
        return {
            "checks": self.checks,
            "steps": list(self.steps),
            "notes": [{"check": draft.check["name"], "note": draft.note} for draft in self.drafts if draft.note],
            "not_understood": [{"sentence": each.sentence, "reason": each.reason} for each in self.not_understood],
        }
