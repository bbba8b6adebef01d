"""Routes for probes. They need no token, and tell nothing of any run."""

from typing import Any

from greenroom.service.api import models
from greenroom.service.api.table import Ask, Routes

routes = Routes()


@routes.add("GET /health", models.Health, public=True)
@routes.add("GET /healthz", models.Health, public=True)
async def health(ask: Ask) -> Any:
    """The process answers."""
    return {"status": "ok"}


@routes.add("GET /ready", models.Health, public=True)
@routes.add("GET /readyz", models.Health, public=True)
async def ready(ask: Ask) -> Any:
    """The store answers, and every open world is being served. Else 503."""
    await ask.service.require_ready()
    return {"status": "ok"}
