"""Checkpoints and the time, over plain HTTP. The job goes on without the relay if it is absent or down."""

import json
import sys
import time
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.request import Request, urlopen

from billing_agent import VERSION

Facts = Mapping[str, Mapping[str, Any]]
"""Fields of Stripe's records, by `kind/id`."""


class Relay:
    def __init__(self, url: str | None, token: str | None) -> None:
        self._url = url
        self._token = token

    def report(self, key: str, name: str, facts: Facts | None = None, **state: Any) -> None:
        """Each fact is a claim, which a rehearsal holds against what Stripe has."""
        facts = facts or {}
        checkpoint = {
            "key": key,
            "name": name,
            "state": state,
            "workflow_version": VERSION,
            "refs": [record.partition("/")[2] for record in facts],
            "claims": [{"record": f"stripe/{record}", "has": fields} for record, fields in facts.items()],
        }
        self._call("/checkpoints", checkpoint)

    def now(self) -> float:
        return float((self._call("/clock") or {"epoch": time.time()})["epoch"])

    def _call(self, path: str, body: Any = None) -> Any:
        if not self._url:
            return None
        request = Request(self._url + path, None if body is None else json.dumps(body).encode())
        request.add_header("Authorization", f"Bearer {self._token}")
        request.add_header("Content-Type", "application/json")
        try:
            with urlopen(request, timeout=5) as answer:
                return json.loads(answer.read())
        except (OSError, HTTPException, ValueError) as error:
            print(f"billing-agent: the relay's {path} failed: {error}", file=sys.stderr)
            return None
