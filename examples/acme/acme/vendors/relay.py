"""Checkpoints and the time, over plain HTTP. The workflow goes on without the relay if it is absent or down."""

import json
import logging
import time
from http.client import HTTPException
from typing import Any
from urllib.request import Request, urlopen

from acme.config import Config

log = logging.getLogger(__name__)


class Relay:
    def __init__(self, config: Config) -> None:
        self._url = config.relay_url
        self._headers = {"Authorization": f"Bearer {config.relay_token}", "Content-Type": "application/json"}

    def report(self, checkpoint: dict[str, Any]) -> None:
        self._ask("/checkpoints", json.dumps(checkpoint).encode())

    def now(self) -> float:
        """A rehearsal can move its world's clock, and the policy must count days by that one."""
        clock = self._ask("/clock")
        return float(clock["epoch"]) if clock else time.time()

    def _ask(self, path: str, body: bytes | None = None) -> Any:
        if self._url is None:
            return None
        try:
            with urlopen(Request(self._url + path, body, self._headers), timeout=5) as answer:
                return json.load(answer)
        except (OSError, HTTPException, ValueError) as error:
            log.warning("%s failed: %s", path, error)
            return None
