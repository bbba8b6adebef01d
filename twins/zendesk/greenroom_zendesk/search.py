"""The search routes."""

from collections.abc import Iterable, Mapping, Sequence

from greenroom_core.jsontree import without
from greenroom_core.records import Kind, Record
from greenroom_zendesk.kinds import GROUPS, ORGANIZATIONS, TICKETS, USERS, live
from greenroom_zendesk.search_query import Term, parse
from greenroom_zendesk.search_terms import Test, keyword_of
from greenroom_zendesk.ticket_params import PRIORITIES, STATUSES
from greenroom_zendesk.values import is_address
from greenroom_zendesk.wire import paging
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import bad_paging, described
from greenroom_zendesk.wire.routes import route

MOST_RESULTS = 1000

_KINDS = {kind.name: kind for kind in (TICKETS, USERS, GROUPS, ORGANIZATIONS)}
_TYPES = tuple(_KINDS)
_SORTS: Mapping[str, paging.Key] = {
    "created_at": lambda record: record["created_at"],
    "updated_at": lambda record: record["updated_at"],
    "status": lambda record: (None, *STATUSES).index(record.get("status")),
    "priority": lambda record: (None, *PRIORITIES).index(record.get("priority")),
    "ticket_type": lambda record: record.get("type") or "",
}


def results(ctx: Context, types: Sequence[str] = _TYPES) -> list[Record]:
    """What matches the query, each with its `result_type`. A keyword leaves out the kinds that lack it."""
    terms = parse(ctx.query.get("query", ""))
    if not terms:
        raise described(422, "invalid", "Invalid search: the query is empty")
    typed = [term for term in terms if term.key == "type"]
    terms = [term for term in terms if term.key != "type"]
    for term in typed:
        if term.operator != ":" or term.negated or term.value not in _TYPES:
            raise term.unsupported()
    kinds = [_KINDS[name] for name in _KINDS if name in types and (not typed or name in (t.value for t in typed))]
    for term in terms if kinds else ():
        if not any(keyword_of(kind, term.key) for kind in kinds):
            raise term.unsupported()
    return [record | {"result_type": kind.name} for kind in kinds for record in _matching(ctx, kind, terms)]


def _matching(ctx: Context, kind: Kind, terms: list[Term]) -> list[Record]:
    """A repeated `key:value` offers alternatives. All else must hold together.

    A record matches as the index last saw it, and is shown as it is now.
    """
    needed: dict[str | int, list[tuple[Term, Test]]] = {}
    for number, term in enumerate(terms):
        keyword = keyword_of(kind, term.key)
        if keyword is not None:
            alternative = term.key and term.operator == ":" and not term.negated
            needed.setdefault(term.key if alternative else number, []).append((term, keyword(ctx, term)))
        elif not term.negated:
            return []
    sole = [group[0][0] for group in needed.values() if len(group) == 1 and not group[0][0].negated]
    return [
        record
        for record in live(kind, _candidates(ctx, kind, sole))
        if (indexed := ctx.tx.as_searched(kind, record))
        and all(any(test(indexed) != term.negated for term, test in group) for group in needed.values())
    ]


def _candidates(ctx: Context, kind: Kind, musts: list[Term]) -> Iterable[Record]:
    """The records worth testing: those that an index lists for a term that must hold, or else all."""
    tx = ctx.tx
    if tx.lag.get("search"):  # the indexes know only the latest versions
        return tx.scan(kind)
    for term in (term for term in musts if term.value != "none" and "*" not in term.value):
        if term.key == "external_id":
            return tx.find(kind, "external_id", term.value)
        if kind is USERS and term.key in ("", "email") and is_address(term.value):
            return tx.find(USERS, "email", term.value)
        if term.key == "requester" and is_address(term.value):
            users = tx.find(USERS, "email", term.value)
            return [ticket for user in users for ticket in tx.find(TICKETS, "requester", user["id"])]
    return tx.scan(kind)


def _shown(ctx: Context, page: list[Record]) -> Record:
    return {"results": [ctx.show(_KINDS[record["result_type"]], record) for record in page], "facets": None}


def _refuse_cursors(ctx: Context) -> None:
    if any(name in ctx.query for name in paging.CURSOR):
        raise bad_paging("Search pages by offset only")


@route("GET /search", "query", *paging.PAGING, "sort_by", "sort_order", "include")
def search(ctx: Context) -> Record:
    _refuse_cursors(ctx)
    number, size = paging.offset_window(ctx)
    if (number - 1) * size >= MOST_RESULTS:
        raise described(422, "invalid", "Invalid search: Requested response size was greater than the limit")
    name = ctx.query.get("sort_by") or "created_at"
    if name not in _SORTS:
        raise ctx.unsupported("sort_by", name)
    found = sorted(results(ctx), key=lambda r: (_SORTS[name](r), r["id"]), reverse=paging.is_descending(ctx, "desc"))
    page, beside = paging.offset_page(ctx, found)
    return _shown(ctx, page) | beside | _sideloads(ctx, page)


def _sideloads(ctx: Context, page: list[Record]) -> Record:
    """Search names the type too: `include=tickets(users,groups)`."""
    include = ctx.query.get("include", "")
    if include and not (include.startswith("tickets(") and include.endswith(")")):
        raise ctx.unsupported("include", include)
    names = filter(None, map(str.strip, include.removeprefix("tickets(").removesuffix(")").split(",")))
    return ctx.sideloads([record for record in page if record["result_type"] == "ticket"], list(names))


@route("GET /search/count", "query")
def count(ctx: Context) -> Record:
    return {"count": len(results(ctx))}


@route("GET /search/export", "query", "filter[type]", *paging.CURSOR)
def export(ctx: Context) -> Record:
    type = ctx.query.get("filter[type]")
    if type not in _TYPES:
        raise described(400, "ParameterMissing", f"Parameter filter[type] must be one of {', '.join(_TYPES)}")
    page, beside = paging.cursor_page(ctx, results(ctx, [type]), _SORTS["created_at"], descending=True)
    return _shown(ctx, page) | beside


@route("GET /users/search", "query", "external_id", *paging.OFFSET, "include")
def search_users(ctx: Context) -> Record:
    if external_id := ctx.query.get("external_id"):
        users = ctx.tx.find(USERS, "external_id", external_id.casefold())
    else:
        found = results(ctx, ["user"]) if ctx.query.get("query", "").strip() else []
        users = [without(user, "result_type") for user in found]
    page, beside = paging.offset_page(ctx, users)
    return ctx.several(USERS, page) | beside
