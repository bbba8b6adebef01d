"""The manual as a whole: its links lead somewhere, its commands parse, and no example is left out of the tests."""

import re
import shlex
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import typer

from greenroom.cli.commands import app
from greenroom_core.trace import ENTRY_KINDS
from tests.docs.manual import EXAMPLES, FENCED, PAGES, Example, fits, missing
from tests.docs.not_run import NOT_RUN, listed
from tests.docs.terminal import commands
from tests.support import ROOT

COMMAND = re.compile(r"(?:^|[$&:] |\(|bin/)greenroom ([a-z](?:'[^']*'|[^#'\n])*)", re.MULTILINE)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_links(page, text):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCED.sub("", text)):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
            yield link


def refusal(line):
    """Why the command line would not take this, if it would not."""
    words = shlex.shlex(line, posix=True, punctuation_chars="|&;>)")
    words.whitespace_split, arguments = True, []
    with suppress(ValueError):  # the quote that closes "$(greenroom env)"
        while (word := words.get_token()) is not None and word[:1] not in "|&;>)":
            arguments.append(word)
    command = typer.main.get_command(app)
    while hasattr(command, "commands") and arguments:
        if (command := command.commands.get(arguments.pop(0))) is None:
            return "no such command"
    try:
        command.make_context("greenroom", arguments)
    except Exception as error:
        return str(error) or repr(error)
    return None


def test_every_link_leads_somewhere():
    assert [(page, link) for page, text in PAGES.items() for link in dead_links(ROOT / page, text)] == []
    assert [*dead_links(ROOT / "README.md", "[a](a.md) [b](#b) [c](#limits)")] == ["a.md", "#b"]


def test_every_command_in_an_example_parses():
    blocks = [each.text.replace("\\\n", " ") for each in EXAMPLES if each.language in ("sh", "console", "yaml")]
    lines = [line for block in blocks for line in COMMAND.findall(block)]
    assert len(lines) > 40
    assert [(line, refusal(line)) for line in lines if refusal(line)] == []
    assert all(map(refusal, ["rn", "run --outt a", "verify", "run --workers many"]))


def taken():
    """The examples that the tests of this folder are given to run."""
    for file in Path(__file__).parent.glob("test_*.py"):
        for test in vars(import_module(f"tests.docs.{file.stem}")).values():
            marks = [mark for mark in getattr(test, "pytestmark", ()) if mark.name == "parametrize"]
            for row in (getattr(row, "values", row) for mark in marks for row in mark.args[1]):
                yield from (each for each in row if isinstance(each, Example))


def test_every_example_is_run_or_else_listed_with_its_reason():
    run, neither, entries = set(taken()), [], set()
    for example in (each for each in EXAMPLES if not each.page.startswith(("twins/", "mailbox/"))):
        for part in commands(example) if example.language in ("sh", "console") else [example.text]:
            entries |= listed(example.page, part)
            if example not in run and not listed(example.page, part):
                neither.append((example.page, part))
    assert neither == [], "Have a test run each of these, or give the reason in not_run.py."
    assert entries == set(NOT_RUN)


def test_output_and_json_that_differ_from_the_shown_are_noticed():
    assert missing("$ a\nheld  1.5s\n...\nsame 1", "held 20.1s\nsame 2") == ["same 1"]
    assert fits({"a": [{"b": 1}], "id": "x"}, {"a": [{"b": 2}, {"b": 1, "c": 3}], "id": "y"}, unlike=["id"])
    assert not any(fits({"a": [1]}, actual) for actual in ({}, {"a": []}, {"a": [2]}))


def test_every_kind_of_entry_is_described():
    assert [kind for kind in ENTRY_KINDS if f"\n| `{kind}` | " not in PAGES["docs/trace.md"]] == []
