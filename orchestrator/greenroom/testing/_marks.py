"""From a test's `greenroom` marks to its world's set-up."""

import os
from typing import Any

import pytest

from greenroom.errors import InputError
from greenroom.play.file.validation import validated
from greenroom.play.seeds import build_from
from greenroom.report.text import clip, printable
from greenroom.service.reach import Reach
from greenroom.service.setup import Opening, Setup, read_setup


def read_marks(item: pytest.Item, app_url: str, reach: Reach) -> tuple[Setup, dict[str, Any], list[Any]]:
    """The set-up, the seed and the checks for the end. The nearest mark wins, but `checks` add up."""
    name = clip(printable(item.nodeid), 255)
    written: dict[str, Any] = {"name": name, "workflow": item.config.rootpath.name or None, "app_url": app_url}
    checks: list[Any] = []
    for mark in reversed([*item.iter_markers("greenroom")]):
        if mark.args or not isinstance(mark.kwargs.get("checks", []), list | tuple):
            raise InputError("pytest.mark.greenroom takes keywords, as in greenroom(seed='acme', checks=[...]).")
        written |= mark.kwargs
        checks += written.pop("checks", ())
    if isinstance(written.get("seed"), os.PathLike):
        written["seed"] = os.fspath(written["seed"])
    opening = validated(Opening, written, "pytest.mark.greenroom", also=["checks"])
    seed = build_from(opening.seed or {}, item.path.parent)
    return read_setup(opening, seed, reach), seed, checks
