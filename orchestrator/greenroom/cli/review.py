"""`greenroom review`. Each decision is saved as it is made."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from greenroom.cli import streams
from greenroom.cli.exits import OK, Stopped
from greenroom.draft.editing import Document, Found
from greenroom.draft.reviewing import Account, Reviewer
from greenroom.draft.textfile import TextFile
from greenroom.draft.writing import NOT_UNDERSTOOD
from greenroom.errors import InputError
from greenroom.play.file import load_rehearsal
from greenroom.play.file.document import read_document
from greenroom.play.file.mistakes import collecting
from greenroom.play.file.source import rehearsal_file
from greenroom.report.style import plain, say
from greenroom.report.text import count, shell_command

_MOST_RECORDS = 20


def review_drafts(path: Path, *, accept_all: bool) -> int:
    with collecting():
        path = rehearsal_file(path)
    review = _Review(path)
    if not review.document().drafts():
        say(review.console, f"{path} has no drafts.")
        return OK
    try:
        review.accept_all() if accept_all else review.ask_of_each()
    except Stopped as stop:
        stop.detail += f" Every decision so far is saved in {path}."
        raise
    review.conclude()
    return OK


class _Review:
    def __init__(self, path: Path) -> None:
        self.console = streams.console()
        self._reviewer = Reviewer(path)
        self._file = TextFile(path)
        self._done = Counter[str]()

    def document(self) -> Document:
        return Document(self._file.text, str(self._file.path))

    def accept_all(self) -> None:
        document = self.document()
        drafts = document.drafts()
        for number, draft in enumerate(drafts, 1):
            self._show(document, draft, number, len(drafts))
        self._file.save(document.accepted(drafts))
        self._done["accepted"] = len(drafts)

    def ask_of_each(self) -> None:
        skipped = 0
        while len(drafts := (document := self.document()).drafts()) > skipped:
            draft, decided = drafts[skipped], self._done.total()
            self._show(document, draft, decided + skipped + 1, decided + len(drafts))
            match self._ask("accept", "edit", "drop", "skip", "quit"):
                case "accept":
                    self._file.save(document.accepted([draft]))
                    self._done["accepted"] += 1
                case "drop":
                    self._file.save(document.dropped(draft))
                    self._done["dropped"] += 1
                case "edit":
                    self._edit(document, draft)
                case "skip":
                    skipped += 1
                case _:
                    return

    def _show(self, document: Document, draft: Found, number: int, total: int) -> None:
        account: Account = self._reviewer.account(draft)
        console, more = self.console, len(account.records) - _MOST_RECORDS
        console.print()
        say(console, plain(f"Draft {number} of {total}: {account.name}", "bold"), plain(f"  line {draft.line}", "dim"))
        rows = [("From", account.source)] if account.source else []
        if account.meaning != account.name:
            rows.append(("Holds if", account.meaning or " ".join(document.excerpt(draft).split())))
        records = [*account.records[:_MOST_RECORDS], *([f"and {more} more"] if more > 0 else ())]
        rows += [("Covers", each) for each in records or ["the whole account"]]
        rows += [("Comment", each) for each in document.remarks(draft)]
        rows += [("Mistake", each) for each in account.mistakes]
        for index, (label, text) in enumerate(rows):
            shown = "" if index and rows[index - 1][0] == label else label
            say(console, plain(f"{shown:<10}", "red" if label == "Mistake" else "dim"), text, indent=2)

    def _ask(self, *choices: str) -> str:
        """The last choice is the one that changes nothing, and the end of input gives it."""
        while True:
            print(", ".join(f"[{each[0]}]{each[1:]}" for each in choices) + "? ", end="", flush=True)
            line = sys.stdin.buffer.readline(1000) if sys.stdin else b""
            is_typed = bool(sys.stdin and sys.stdin.isatty())
            if not (line and is_typed):
                print()
            if not line and not is_typed and not self._done:
                raise InputError("No answer came. Run it in a terminal, or give --accept-all.")
            answer = line.decode(errors="replace").strip().casefold() if line else choices[-1]
            if chosen := next((each for each in choices if answer in (each, each[0])), None):
                return chosen

    def _edit(self, document: Document, draft: Found) -> None:
        handle, name = tempfile.mkstemp(prefix="greenroom-check-", suffix=".yaml")
        scratch = Path(name)
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(document.excerpt(draft))
        try:
            if (text := self._edited(document, draft, scratch)) is not None:
                self._file.save(text)
        except Stopped as stop:
            stop.detail = f" The check that you were editing is in {scratch}."
            raise
        except InputError as error:
            raise InputError(f"{error}\nThe check that you were editing is in {scratch}.") from error
        scratch.unlink(missing_ok=True)

    def _edited(self, document: Document, draft: Found, scratch: Path) -> str | None:
        while True:
            try:
                _run_editor(scratch)
                with collecting() as mistakes:
                    read_document(scratch, mistakes)
                return document.replaced(draft, TextFile(scratch).text)
            except InputError as error:
                streams.complain(str(error))
            choice = self._ask("edit again", "undo the edit", "quit")
            if choice == "quit":
                raise InputError("The edit was not saved.")
            if choice == "undo the edit":
                return None

    def conclude(self) -> None:
        path, left = self._file.path, len(self.document().drafts())
        self.console.print()
        for line in self._file.text.split("\n"):
            if line.lstrip().startswith(f"# {NOT_UNDERSTOOD}"):
                say(self.console, plain(line.lstrip("# "), "yellow"))
        tally = f"{self._done['accepted']} accepted, {self._done['dropped']} dropped"
        if left:
            say(self.console, f"{tally}. {path} still has {count(left, 'draft')}, and so will not run yet.")
            return
        say(self.console, f"{tally}, and saved in {path}.")
        sys.stdout.flush()
        load_rehearsal(path)
        say(self.console, f"Next: {shell_command(['greenroom', 'run', str(path)])}")


def _run_editor(path: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or shutil.which("nano") or "vi"
    try:
        status = subprocess.run([*shlex.split(editor), str(path)], check=False).returncode
    except (OSError, ValueError) as error:
        raise InputError(f"The editor {editor!r} cannot be started. Set EDITOR to one that can.") from error
    if status:
        raise InputError(f"The editor ended with status {status}, so nothing was changed.")
