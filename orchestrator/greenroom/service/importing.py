"""Importing what only some requests need. The service starts without it, and an idle one never holds it."""

import asyncio
from importlib import import_module

_imported: set[str] = set()


async def import_aside(module: str) -> None:
    """On another thread, so that no app's call waits for it. An `import` statement then finds the module at once."""
    if module not in _imported:
        await asyncio.to_thread(import_module, module)
        _imported.add(module)
