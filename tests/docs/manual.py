"""The manual's pages and their fenced examples."""

import re
from dataclasses import dataclass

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
