"""The tables that `make docs` writes."""

import pytest

from greenroom_core.values import Model
from scripts import reference
from tests.docs.manual import PAGES

MARKED = {page: text for page, text in PAGES.items() if "<!-- table:" in text}
STALE = "Before.\n\n<!-- table: families\n`money.out`: a.md\n-->\n| old |\n<!-- end -->\n\nAfter.\n"


class Undescribed(Model):
    colour: str


@pytest.mark.parametrize("page", MARKED)
def test_no_table_is_stale(page):
    text = MARKED[page]
    assert len(reference.REGION.findall(text)) == text.count("<!-- table:") == text.count("<!-- end -->")
    assert reference.renewed(text) == text, "Run `make docs`."


def test_every_table_and_every_commands_options_are_on_a_page():
    shown = {name for text in MARKED.values() for _, name, _ in reference.REGION.findall(text)}
    assert {name.split()[0] for name in shown} == set(reference.TABLES)
    commands = reference.all_commands().items()
    assert {f"options {name}" for name, command in commands for each in command.params if "-" in each.opts[0]} <= shown


def test_a_stale_table_is_replaced_and_the_prose_stays():
    text = reference.renewed(STALE)
    assert "| old |" not in text and "| [`money.out`](a.md) | `refund.issued`, `credit.issued` |\n" in text
    assert text.startswith(STALE.partition("| old |")[0]) and text.endswith("|\n<!-- end -->\n\nAfter.\n")


def test_a_link_that_fits_nowhere_and_a_field_with_no_text_are_refused():
    with pytest.raises(ValueError, match=r"no '`money\.in`' to link"):
        reference.renewed(STALE.replace("money.out", "money.in"))
    with pytest.raises(ValueError, match=r"Undescribed\.colour needs a docstring"):
        [*reference.described(Undescribed)]
