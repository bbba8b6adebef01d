"""The manual against the product: its links lead somewhere, its commands parse, and its reference lacks no name."""

import re
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest
import typer

from greenroom.cli.commands import app
from greenroom.play.file import load_rehearsal
from greenroom.play.file.steps import STEPS
from greenroom_relay.faults.kinds import BEHAVIOURS
from tests.cli.support import environment
from tests.promises.surface import surface
from tests.support import ROOT

PATTERNS = ("README.md", "docs/*.md", "twins/*/README.md", "mailbox/README.md", "examples/*/README.md")
PAGES = {page: page.read_text() for pattern in PATTERNS for page in sorted(ROOT.glob(pattern))}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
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
    assert [(page.name, link) for page, text in PAGES.items() for link in dead_links(page, text)] == []
    assert [*dead_links(ROOT / "README.md", "[a](a.md) [b](#b) [c](#limits)")] == ["a.md", "#b"]


def test_every_command_in_an_example_parses():
    blocks = [
        block.replace("\\\n", " ")
        for text in PAGES.values()
        for language, block in FENCED.findall(text)
        if language in ("sh", "console", "yaml")
    ]
    lines = [line for block in blocks for line in COMMAND.findall(block)]
    assert len(lines) > 40
    assert [(line, refusal(line)) for line in lines if refusal(line)] == []
    assert all(map(refusal, ["rn", "run --outt a", "verify", "run --workers many"]))


def first_example(page, language):
    return next(block for each, block in FENCED.findall(PAGES[ROOT / page]) if each == language)


def test_the_readmes_rehearsal_file_loads(tmp_path):
    (tmp_path / "greenroom.yaml").write_text(first_example("README.md", "yaml"))
    assert [scenario.key for scenario in load_rehearsal(tmp_path).scenarios] == ["cancel-1001"]


def test_the_pytest_example_passes(tmp_path):
    (tmp_path / "test_it.py").write_text(first_example("docs/pytest.md", "python"))
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment(), capture_output=True)
    assert b"1 passed" in done.stdout, done.stdout.decode()


@pytest.mark.parametrize("kind", ["command", "effect", "variable", "tool"])
def test_every_public_name_is_in_the_manual(kind):
    words = set(re.findall(r"[\w.-]*\w", " ".join(PAGES.values())))
    names = {line.split()[-1].lstrip(".") for line in surface() if line.startswith(f"{kind} ")}
    assert names and sorted(names - words) == []


def test_every_step_and_fault_is_in_the_reference():
    quoted = set(re.findall(r"`(\w+)`", PAGES[ROOT / "docs/rehearsal-file.md"]))
    assert sorted({*STEPS, *BEHAVIOURS} - quoted) == []
