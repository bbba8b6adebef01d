"""What a scenario is read against, and what its steps have named so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from greenroom.judge.definitions import Reference
from greenroom.play.file.mistakes import Mistakes, advice
from greenroom.play.file.plan import App
from greenroom.play.file.seeded import Seeded
from greenroom.play.file.templates import Names, layered
from greenroom.play.file.values import Later, Node, Place, describe
from greenroom.play.file.vendor_routes import VendorRoutes

_ID_FIELDS = ("customer", "subscription", "charge", "id", "record")


@dataclass
class Scope:
    """`app` and `seeded` are None where they have mistakes of their own.

    `names` are the vars, the key and the wiring. `deciders` are the users of decisions made over HTTP, and `made`
    the ids and names that `call` steps give to new records.
    """

    mistakes: Mistakes
    routes: VendorRoutes
    app: App | None
    seeded: Seeded | None
    names: Names
    marks: dict[str, Place] = field(default_factory=dict)
    saves: dict[str, tuple[str, ...] | None] = field(default_factory=dict)
    deciders: list[str] = field(default_factory=list)
    made: set[str] = field(default_factory=set)

    @property
    def key(self) -> str | None:
        return self.names.known.get("key")

    def with_saves(self, barred: Mapping[str, str] | None = None) -> Names:
        return Names(self.names.known, layered(self.saves, self.names.later), layered(barred or {}, self.names.barred))

    def report(self, node: Node, mistake: str | None) -> None:
        if mistake is not None:
            self.mistakes.add(node, mistake)

    def mistake_in(self, reference: Reference) -> str | None:
        name = reference.value
        if reference.sort == "mark" and name not in self.marks:
            fix = advice(name, self.marks) or f" Add the step 'mark: {name}', or write checkpoint:{name}."
            return f"no step sets the mark {describe(name)}.{fix}"
        if reference.sort == "saved" and name not in self.saves:
            head, dot, _ = name.partition(".")
            if dot and head in self.saves:
                return f"'saved' takes the name alone. Write {head!r}, and put the path in 'has'."
            return f"no step saves {describe(name)}.{advice(name, self.saves) or f' Add save: {name} to one.'}"
        return None if self.seeded is None else self._against(self.seeded, reference)

    def _against(self, seeded: Seeded, reference: Reference) -> str | None:
        match reference.sort:
            case "record":
                return seeded.record(reference.value, self.made)
            case "record_field":
                return seeded.field(reference.record or "", reference.value)
            case "id":
                field = next(key for key in reversed(reference.path) if key in _ID_FIELDS)
                return seeded.id(reference.value, str(field), self.made)
            case "service":
                return seeded.service(reference.value)
            case "channel":
                return seeded.channel(reference.value, self.made)
            case "approver" if not any(isinstance(user, Later) for user in self.deciders):
                return seeded.person(reference.value, self.deciders)
        return None


def is_known(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and not isinstance(value, Later) and bool(value.strip())
