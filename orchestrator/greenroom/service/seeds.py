"""The seeds of a service's worlds. Worlds never change theirs, so those opened on a built-in one share it."""

import threading
import time
from collections.abc import Mapping
from typing import Any

from greenroom.play.seeds import build_inline

FRESH_FOR = 600
"""A seed's times count from its building, so it is shared only within one such stretch of seconds. None spans days."""


class Seeds:
    def __init__(self) -> None:
        self._built: dict[str, dict[str, Any]] = {}
        self._lock = threading.Lock()

    def get(self, seed: str | Mapping[str, Any]) -> dict[str, Any]:
        """Raises InputError. It may take seconds, and may be called from any thread."""
        if not isinstance(seed, str):
            return build_inline(seed)
        with self._lock:
            stretch = time.time() // FRESH_FOR
            self._built = {
                name: data for name, data in self._built.items() if data["clock"]["start"] // FRESH_FOR == stretch
            }
            if seed not in self._built:
                self._built[seed] = build_inline(seed)
            return self._built[seed]
