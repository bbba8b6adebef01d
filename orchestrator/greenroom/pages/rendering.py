"""The one template environment. Whatever a template prints is escaped, and cannot turn the direction of the text."""

import json
from functools import cache, partial
from importlib.resources import files

import jinja2
from markupsafe import Markup

from greenroom.pages import words
from greenroom.pages.beats import fact_of
from greenroom.pages.cautions import cautions, check_caution, left_untried, qualified_runs, run_caution
from greenroom.pages.grid import grids, laid
from greenroom.receipts.lines import write_time
from greenroom.report.text import count, printable, tally


@cache
def asset(name: str) -> str:
    return files("greenroom.pages").joinpath("static", name).read_text(encoding="utf-8")


def lines(text: object) -> Markup:
    """Text with its line breaks, for an element that keeps them."""
    return Markup("\n").join(printable(line.expandtabs(4)) for line in str(text or "").splitlines())


@cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("greenroom.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) is str else "" if value is None else value,
    )
    made.filters.update(count=count, tally=tally, lines=lines, json=partial(json.dumps, ensure_ascii=False))
    made.filters.update(money=words.money, date=words.date, span=words.span, sentence=words.sentence)
    made.filters.update(
        one_line=words.one_line, priced=words.priced, iso=write_time, fact=fact_of, grids=grids, laid=laid
    )
    made.filters.update(cautions=cautions, check_caution=check_caution, left_untried=left_untried)
    made.filters.update(run_caution=run_caution, qualified_runs=qualified_runs)
    return made
