"""The manual's pages and their fenced examples."""

import re
import shutil
from dataclasses import dataclass

import pytest

from tests.support import ROOT

_PATTERNS = ("README.md", "docs/*.md", "examples/*/README.md", "twins/*/README.md", "mailbox/README.md")
PAGES = {str(page.relative_to(ROOT)): page.read_text() for pattern in _PATTERNS for page in sorted(ROOT.glob(pattern))}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Example:
    page: str
    language: str
    text: str


EXAMPLES = [Example(page, *block) for page, text in PAGES.items() for block in FENCED.findall(text)]

_VARYING = re.compile(r"\d+(\.\d+)?s\b|\d+ at a time|\d{8}T\d{6}Z-\w+|\d{4}-\d\d-\d\dT[\d:.]+Z")


def example(page, words):
    """The one example of a page that holds these words."""
    found = [each for each in EXAMPLES if each.page in (page, f"docs/{page}") and words in each.text]
    assert len(found) == 1, f"{page} has {len(found)} examples with {words!r}"
    return found[0]


def runs(page, **arguments):
    """Hands a test the examples that it runs, each found by some of its words."""
    found = [example(page, words) for words in arguments.values()]
    return pytest.mark.parametrize([*arguments], [pytest.param(*found, id=page)])


def copy_example(name, to):
    shutil.copytree(ROOT / "examples" / name, to, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))


def missing(shown, output):
    """The lines that the manual shows and the output lacks, whatever their times, ids and spacing."""

    def lines(text):
        return [" ".join(_VARYING.sub("*", line).split()) for line in text.splitlines() if not line.startswith("$ ")]

    return [line for line in lines(shown) if line not in (*lines(output), "", "...")]


def fits(shown, actual, unlike=()):
    """Whether the JSON that the manual shows is a part of the real one. Fields in `unlike` need only its type."""
    if isinstance(shown, dict):
        return all(
            key in actual and (type(value) is type(actual[key]) if key in unlike else fits(value, actual[key], unlike))
            for key, value in shown.items()
        )
    if isinstance(shown, list):
        return all(any(fits(item, each, unlike) for each in actual) for item in shown)
    return shown in (actual, "...")
