"""Schedules as YAML: a finding's file, and the scenario that pins it."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from greenroom.judge.sweep_record import Finding
from greenroom.play.file.schedule import FORMAT
from greenroom.receipts.reading import SCHEDULE_HEAD
from greenroom.report.text import printable

_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_./*@ -]*[A-Za-z0-9*]|[0-9.]+s")
_KEYWORDS = ("true", "false", "null", "yes", "no", "on", "off")


def schedule_file(finding: Finding) -> bytes:
    lines = [SCHEDULE_HEAD, f"# {printable(finding['sentence'])}", f"format: {FORMAT}"]
    lines += [f"scenario: {scalar(finding['scenario'])}", *schedule_lines(finding["schedule"])]
    return "\n".join([*lines, ""]).encode()


def schedule_lines(moves: Iterable[Mapping[str, Any]]) -> list[str]:
    items = [f"  - {{{', '.join(f'{name}: {scalar(value)}' for name, value in move.items())}}}" for move in moves]
    return ["schedule:", *items] if items else ["schedule: []"]


def scalar(value: object) -> str:
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())
