"""The fidelity record: what each twin was held to, where it is known to differ, and any live check."""

import asyncio
from contextlib import suppress
from functools import cache
from typing import Any

import orjson
from aiohttp import web

from greenroom.receipts.provenance import about_twin
from greenroom.service.web.visit import Table, Visit
from greenroom.store import Home

pages = Table()


@pages.add("GET /fidelity")
async def fidelity(visit: Visit) -> web.Response:
    def read() -> list[dict[str, Any]]:
        return [twin | {"live": _last_live_run(visit.site.home, twin["service"])} for twin in _shipped()]

    return visit.page("fidelity.html", twins=await asyncio.to_thread(read))


@cache
def _shipped() -> list[dict[str, Any]]:
    from greenroom.fidelity.gaps import load_gaps
    from greenroom.fidelity.probes import load_probes
    from greenroom.fidelity.subject import subjects

    return [
        {"service": service, "api_version": subject.twin.api_version, **about_twin(service)}
        | {"probes": load_probes(subject.vendor), "gaps": load_gaps(subject.vendor).gaps}
        for service, subject in subjects().items()
    ]


def _last_live_run(home: Home, service: str) -> dict[str, Any] | None:
    for file in sorted((home.path / "fidelity").glob(f"{service}-*.json"), reverse=True):
        with suppress(OSError, ValueError, LookupError, TypeError):
            record = orjson.loads(file.read_bytes())
            differing = [str(probe["name"]) for probe in record["probes"] if probe["outcome"] == "differ"]
            stated = ("date", "base_url", "agree", "differ", "skipped", "stopped")
            return {name: record[name] for name in stated} | {"differing": differing}
    return None
