"""`greenroom review`: on a terminal, and what each decision does to the file."""

import io
import os
import pty
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from greenroom.draft.editing import Document
from greenroom.draft.textfile import TextFile
from greenroom.errors import InputError

FILE = """\
# The top.
seed: acme   # odd spacing stays
app: {command: python app.py}
scenarios:
  - name: one
    checks:
      # About Ben.
      - name: Misleading
        never: refund.issued  # why
        where: {charge: ch_ben}
        source: Never refund Ben's payment.
        draft: true
      - {name: Cap, effect: credit.issued, at_most: 2, draft: true}  # policy
      - draft: true  # unread
        name: Plans
        never: subscription.ending
# The end.
"""
PROMPT = b"[q]uit? "


def answering(monkeypatch, answers):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(answers.encode())))


def editor(old, new):
    script = (
        f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace({old!r}, {new!r}))"
    )
    return shlex.join([sys.executable, "-c", script])


def test_on_a_terminal_each_decision_outlasts_ctrl_c(tmp_path):
    file = tmp_path / "greenroom.yaml"
    file.write_text(FILE)
    master, slave = pty.openpty()
    opening = [(os.POSIX_SPAWN_OPEN, number, os.ttyname(slave), os.O_RDWR, 0) for number in range(3)]
    env = os.environ | {"VISUAL": editor("at_most: 2", "at_most: 5"), "COLUMNS": "150", "NO_COLOR": "1"}
    command = [sys.executable, "-m", "greenroom", "review", str(file)]
    pid = os.posix_spawn(sys.executable, command, env, file_actions=opening, setsid=True, setsigdef=[signal.SIGINT])

    def shown(ending=PROMPT):
        seen = b""
        while ending not in seen:
            seen += os.read(master, 4096)
        return seen.decode()

    try:
        first = shown()
        for part in ("Never refund Ben's payment.", "No refund of ch_ben", "$19 'Starter' charge of Ben Okafor"):
            assert part in first
        for typed, expected in ((b"what\n", ""), (b"A\n", "At most 2 credits"), (b"e\n", "At most 5 credits")):
            os.write(master, typed)
            assert expected in shown()
        os.write(master, b"\x03")
        assert "Stopped by SIGINT" in shown(b"is saved")
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 130
    finally:
        with suppress(ChildProcessError):
            if os.waitpid(pid, os.WNOHANG) == (0, 0):
                os.kill(pid, signal.SIGKILL)
        os.close(master)
        os.close(slave)
    assert file.read_text() == FILE.replace("        draft: true\n", "").replace("at_most: 2", "at_most: 5")
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_accepting_changes_nothing_but_the_flags(cli, encoding, line_end):
    Path("real.yaml").write_bytes(FILE.replace("\n", line_end).encode(encoding))
    Path("real.yaml").chmod(0o640)
    Path("greenroom.yaml").symlink_to("real.yaml")
    assert cli("review", "--accept-all").status == 0
    expected = FILE.replace("        draft: true\n", "").replace(", draft: true", "").replace("draft: true  ", "")
    assert Path("real.yaml").read_bytes() == expected.replace("\n", line_end).encode(encoding)
    assert Path("real.yaml").stat().st_mode & 0o777 == 0o640
    assert "has no drafts" in cli("review").out


def test_dropping_keeps_every_comment_and_skipping_keeps_the_draft(cli, monkeypatch):
    Path("greenroom.yaml").write_text(FILE)
    answering(monkeypatch, "drop\nd\ns\n")
    assert "0 accepted, 2 dropped. greenroom.yaml still has 1 draft" in cli("review").out
    start, end = FILE.index("      - name: Misleading"), FILE.index("      - draft: true")
    assert Path("greenroom.yaml").read_text() == f"{FILE[:start]}      # why\n      # policy\n{FILE[end:]}"


@pytest.mark.parametrize(
    ("text", "accepted", "dropped"),
    [
        ('{"checks": [{"name": "a", "draft": true}, 1]}', '{"checks": [{"name": "a"}, 1]}', '{"checks": [1]}'),
        ("checks: [1, {draft: true, name: a}]", "checks: [1, {name: a}]", "checks: [1]"),
        ("checks:\n- draft: true\n  name: '# a'", "checks:\n- name: '# a'", "checks:\n"),
        ("checks:\n  -\n    name: a\n    draft: true\nb: 1", "checks:\n  -\n    name: a\nb: 1", "checks:\nb: 1"),
    ],
)
def test_other_layouts(text, accepted, dropped):
    document = Document(text, "f")
    assert (document.accepted(document.drafts()), document.dropped(document.drafts()[0])) == (accepted, dropped)


def test_a_drop_that_would_break_an_alias_is_refused():
    document = Document("checks:\n- &a {name: a, draft: true}\nscenarios:\n- checks: [*a]\n", "f")
    with pytest.raises(InputError, match="f:2: this draft shares an anchor"):
        document.dropped(document.drafts()[0])


def test_a_mistaken_edit_is_named_and_a_broken_one_is_kept_aside(cli, monkeypatch, tmp_path):
    Path("greenroom.yaml").write_text(FILE)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("VISUAL", editor("{charge", "{{charge"))
    answering(monkeypatch, "e\nu\ne\nq\n")
    done = cli("review")
    (kept,) = tmp_path.glob("greenroom-check-*")
    assert done.status == 2 and str(kept) in done.err and "{{charge" in kept.read_text()
    assert Path("greenroom.yaml").read_text() == FILE
    monkeypatch.setenv("VISUAL", editor("ch_ben", "ch_bem"))
    answering(monkeypatch, "e\nq\n")
    assert "Did you mean 'ch_ben'?" in cli("review").out
    done = cli("review", "--accept-all")
    assert done.status == 2 and "greenroom.yaml:10: the seed has no charge 'ch_bem'" in done.err


def test_with_nobody_to_answer_it_names_accept_all(cli, monkeypatch):
    Path("greenroom.yaml").write_text(FILE)
    answering(monkeypatch, "")
    done = cli("review")
    assert done.status == 2 and "--accept-all" in done.err and Path("greenroom.yaml").read_text() == FILE


def test_a_change_from_elsewhere_is_not_overwritten(tmp_path):
    path = tmp_path / "a.yaml"
    path.write_text("a: 1")
    file = TextFile(path)
    path.write_text("a: 2")
    with pytest.raises(InputError, match="something else has changed it"):
        file.save("a: 3")
    assert path.read_text() == "a: 2"
