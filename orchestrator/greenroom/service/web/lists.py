"""The pages that list rehearsals, runs and open worlds, and the search."""

from typing import Any

from aiohttp import web

from greenroom.queries.finding import find
from greenroom.service.errors import Refused
from greenroom.service.web.visit import Table, Visit, redirect
from greenroom.store.browsing import Filter

pages = Table()

ROWS = 50
_LONGEST_SEARCH = 500


async def _filters(visit: Visit) -> tuple[Filter, dict[str, Any]]:
    only = Filter(*map(visit.asked, ("verdict", "workflow", "version")))
    known = await visit.site.store.browse.workflows()
    versions = (version for name, version in known if version and only.workflow in (None, name))
    offered = {"workflows": [*dict(known)], "versions": [*dict.fromkeys(versions)]}
    return only, {"only": only, "filtered": only != Filter() or bool(visit.asked("after")), **offered}


@pages.add("GET /")
async def rehearsals(visit: Visit) -> web.Response:
    only, filters = await _filters(visit)
    browse = visit.site.store.browse
    found = await browse.rehearsals(only, after=visit.asked("after"), limit=ROWS + 1)
    worlds = await browse.runs(Filter("open"), limit=3)
    older = found[ROWS - 1].id if len(found) > ROWS else None
    return visit.page("rehearsals.html", rehearsals=found[:ROWS], older=older, worlds=worlds, **filters)


@pages.add("GET /runs")
async def runs(visit: Visit) -> web.Response:
    only, filters = await _filters(visit)
    page = await visit.site.store.browse.runs(only, after=visit.asked("after"), limit=ROWS)
    return visit.page("runs.html", runs=page.runs, older=page.next, **filters)


@pages.add("GET /worlds")
async def worlds(visit: Visit) -> web.Response:
    page = await visit.site.store.browse.runs(Filter("open"), after=visit.asked("after"), limit=ROWS)
    return visit.page("worlds.html", worlds=page.runs, older=page.next)


@pages.add("GET /search")
async def search(visit: Visit) -> web.Response:
    store, text = visit.site.store, (visit.asked("q") or "").strip()
    if len(text) > _LONGEST_SEARCH:
        raise Refused(400, f"A search is at most {_LONGEST_SEARCH} characters long. Give one key, id or address.")
    if text and await store.run(text) is not None:
        return redirect(visit.url("runs", text))
    if text and await store.browse.stored_runs(text):
        return redirect(visit.url("rehearsals", text))
    found = await find(store, text, visit.asked("after")) if text else None
    return visit.page("search.html", text=text, found=found)
