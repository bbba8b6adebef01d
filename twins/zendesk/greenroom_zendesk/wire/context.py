"""One call, as a route sees it."""

import functools
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from types import GenericAlias
from typing import Any, TypeVar
from urllib.parse import urlencode

from pydantic import create_model

from greenroom_core.clock import to_iso
from greenroom_core.errors import Unsupported
from greenroom_core.jsontree import without
from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request, Response
from greenroom_zendesk import attachments, custom_fields
from greenroom_zendesk.kinds import COMMENTS, GROUPS, ORGANIZATIONS, TICKETS, USERS
from greenroom_zendesk.values import Params
from greenroom_zendesk.wire.decode import P, read_body, validate
from greenroom_zendesk.wire.errors import coded, missing_parameter

T = TypeVar("T")
Inert = Mapping[str, Collection[object]]

MOST_IDS = 100

_REFERENCES = {
    "users": (USERS, ("requester_id", "submitter_id", "assignee_id", "author_id", "user_id", "collaborator_ids")),
    "groups": (GROUPS, ("group_id", "default_group_id")),
    "organizations": (ORGANIZATIONS, ("organization_id",)),
}
_SIDELOADS = {*_REFERENCES, "roles", "comment_count"}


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

    def body(self, model: type[P], inert: Inert | None = None) -> P:
        """The body. A parameter that the twin lacks passes only if it is empty or has one of its `inert` values.

        Those change nothing, and let an app send back a whole record as it read it.
        """

        def on_extra(name: str, value: Any) -> None:
            if name not in self.vendor_params:
                self.ignored.append(name)
            elif value not in (None, "", [], {}, *(inert or {}).get(name, ())):
                raise self.unsupported(name)

        return validate(model, read_body(self.request, self.route), on_extra)

    def wrapped(self, key: str, type: type[T], inert: Inert | None = None) -> T:
        """What the body holds under its one key. The names of `inert` leave that key out."""
        shape: Any = type
        body = self.body(_wrapper(key, shape), {f"{key}.{name}": values for name, values in (inert or {}).items()})
        content: T = getattr(body, key)
        return content

    def wrapped_many(self, kind: Kind, model: type[P], inert: Inert | None = None) -> list[P]:
        listed: Any = GenericAlias(list, model)
        rows: list[P] = self.wrapped(f"{kind.name}s", listed, inert)
        return rows

    def listed(self, name: str) -> list[str]:
        """The values of a comma-separated query parameter, each once."""
        return list(dict.fromkeys(filter(None, map(str.strip, self.query.get(name, "").split(",")))))

    def many(self, name: str) -> list[str]:
        values = self.listed(name)
        if len(values) > MOST_IDS:
            raise coded("TooManyValues", max_count=MOST_IDS)
        return values

    def ids(self, kind: Kind) -> list[str]:
        """The ids that a bulk write names, by `ids` or by `external_ids`."""
        ids = self.many("ids")
        for name in self.many("external_ids"):
            ids += [str(record["id"]) for record in self.tx.find(kind, "external_id", name.casefold())] or [""]
        if not ids:
            raise missing_parameter("ids")
        return ids

    def url(self, kind: Kind, id: int) -> str:
        return self.link(f"{kind.name}s/{id}")

    def link(self, path: str) -> str:
        return f"{self.request.site.origin}/api/v2/{path}.json"

    def again(self, name: str, value: object, *dropped: str) -> str:
        """The URL of this call with another value for one query parameter, and without the `dropped` ones."""
        query = without(self.query, *dropped) | {name: str(value)}
        return f"{self.request.site.origin}{self.request.path}?{urlencode(sorted(query.items()))}"

    def show(self, kind: Kind, record: Record) -> Record:
        """A record as the caller sees it. Every record in an answer passes here."""
        if not kind.internal:
            self.tx.show(kind, record["id"])
        if kind is COMMENTS:
            return without(record, "ticket_id") | {"attachments": self.attached(record["attachments"])}
        shown = {"url": self.url(kind, record["id"])} | record
        if kind is not TICKETS:
            return shown
        shown["fields"] = shown["custom_fields"] = custom_fields.listed(self._fields, record)
        return shown if "comment_count" in self.listed("include") else without(shown, "comment_count")

    @functools.cached_property
    def _fields(self) -> list[Record]:
        return custom_fields.definitions(self.tx)

    def attached(self, files: list[Record]) -> list[Record]:
        return [attachments.shown(self.request.site, file) for file in files]

    def located(self, kind: Kind, record: Record, status: int = 201) -> Response:
        return Response(status, self.one(kind, record), {"Location": self.url(kind, record["id"])})

    def count(self, records: Iterable[object]) -> Record:
        return {"count": {"value": sum(1 for _ in records), "refreshed_at": to_iso(self.tx.now)}}

    def unpaged(self, kind: Kind, found: Iterable[Record | None]) -> Record:
        """Each record that was found, once, as a list of one page."""
        records = list({record["id"]: record for record in found if record}.values())
        return self.several(kind, records) | {"next_page": None, "previous_page": None, "count": len(records)}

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
            if name == "roles":  # the account has no custom ones
                loaded[name] = []
            elif name in _REFERENCES:
                kind, keys = _REFERENCES[name]
                values = (record[key] for record in records for key in keys if record.get(key))
                ids = dict.fromkeys(id for value in values for id in (value if isinstance(value, list) else [value]))
                loaded[name] = [self.show(kind, found) for id in ids if (found := self.tx.get(kind, id))]
        return loaded


@functools.cache
def _wrapper(key: str, content: Any) -> type[Params]:
    fields: dict[str, Any] = {key: (content, ...)}
    return create_model("Body", __base__=Params, **fields)
