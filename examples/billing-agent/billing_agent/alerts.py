"""Telling a person, through a Slack incoming webhook. Nobody may be reading a job's output."""

import html
import json
import sys
from http.client import HTTPException
from urllib.request import Request, urlopen


def alert(url: str | None, text: str) -> None:
    if not url:
        return
    body = json.dumps({"text": html.escape(text, quote=False)}).encode()  # a name must not become a mention
    try:
        urlopen(Request(url, body, {"Content-Type": "application/json"}), timeout=10).close()
    except (OSError, HTTPException) as error:
        print(f"billing-agent: Slack could not be told: {error}", file=sys.stderr)
