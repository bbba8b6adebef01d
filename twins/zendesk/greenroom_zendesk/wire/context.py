"""One call, as a route sees it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from greenroom_core.errors import Unsupported
from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request
from greenroom_zendesk.kinds import COMMENTS, GROUPS, TICKETS, USERS
from greenroom_zendesk.wire.decode import P, read_body, validate
from greenroom_zendesk.wire.errors import coded

MOST_IDS = 100

_REFERENCES = {
    "users": (USERS, ("requester_id", "submitter_id", "assignee_id", "author_id")),
    "groups": (GROUPS, ("group_id", "default_group_id")),
}
_SIDELOADS = {*_REFERENCES, "organizations", "comment_count"}


@dataclass
class Context:
    """`route` names the route for a 501, `vendor_params` are all that Zendesk takes there, and `user` is the caller."""

    tx: Transaction
    request: Request
    route: str
    vendor_params: Collection[str]
    user: Record
    query: Mapping[str, str]
    ignored: list[str] = field(default_factory=list)

    def unsupported(self, name: str, value: object = None) -> Unsupported:
        shown = name if value is None else f"{name}={value}"
        return Unsupported(f"the parameter {shown} of {self.route}")

    def body(self, model: type[P], inert: Mapping[str, Collection[object]] | None = None) -> P:
        """The body. A parameter that the twin lacks passes only if it is empty or has one of its `inert` values.

        Those change nothing, and let an app send back a whole record as it read it.
        """

        def on_extra(name: str, value: Any) -> None:
            if name not in self.vendor_params:
                self.ignored.append(name)
            elif value not in (None, "", [], {}, *(inert or {}).get(name, ())):
                raise self.unsupported(name)

        return validate(model, read_body(self.request, self.route), on_extra)

    def listed(self, name: str) -> list[str]:
        """The values of a comma-separated query parameter, each once."""
        return list(dict.fromkeys(filter(None, map(str.strip, self.query.get(name, "").split(",")))))

    def many(self, name: str) -> list[str]:
        values = self.listed(name)
        if len(values) > MOST_IDS:
            raise coded("TooManyValues", max_count=MOST_IDS)
        return values

    def url(self, kind: Kind, id: int) -> str:
        return f"{self.request.site.origin}/api/v2/{kind.name}s/{id}.json"

    def show(self, kind: Kind, record: Record) -> Record:
        """A record as the caller sees it. Every record in an answer passes here."""
        self.tx.show(kind, record["id"])
        if kind is COMMENTS:
            return _without(record, "ticket_id")
        shown = {"url": self.url(kind, record["id"])} | record
        if kind is not TICKETS:
            return shown
        shown["fields"] = record["custom_fields"]
        return shown if "comment_count" in self.listed("include") else _without(shown, "comment_count")

    def one(self, kind: Kind, record: Record) -> Record:
        return {kind.name: self.show(kind, record)} | self.sideloads([record])

    def several(self, kind: Kind, records: list[Record], show: Callable[[Record], Record] | None = None) -> Record:
        shown = [show(record) if show else self.show(kind, record) for record in records]
        return self.sideloads(records) | {f"{kind.name}s": shown}

    def sideloads(self, records: list[Record], names: list[str] | None = None) -> Record:
        """What `names`, or else the query's `include`, asks to have beside these records."""
        loaded: Record = {}
        for name in self.listed("include") if names is None else names:
            if name not in _SIDELOADS:
                raise self.unsupported("include", name)
            if name == "organizations":
                loaded[name] = []
            elif name in _REFERENCES:
                kind, keys = _REFERENCES[name]
                ids = dict.fromkeys(record[key] for record in records for key in keys if record.get(key))
                loaded[name] = [self.show(kind, found) for id in ids if (found := self.tx.get(kind, id))]
        return loaded


def _without(record: Record, name: str) -> Record:
    return {key: value for key, value in record.items() if key != name}
