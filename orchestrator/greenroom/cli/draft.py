"""`greenroom draft`."""

import os
import re
import sys
from pathlib import Path

from greenroom.cli import streams
from greenroom.cli.exits import INVALID, OK
from greenroom.draft import Drafted, draft_checks
from greenroom.draft.brief import LONGEST_BRIEF
from greenroom.draft.editing import Document, child, data
from greenroom.draft.textfile import TextFile
from greenroom.draft.writing import new_file, with_scenario
from greenroom.errors import InputError
from greenroom.play.file.document import read_document
from greenroom.play.file.mistakes import Unreadable, collecting
from greenroom.play.file.seed_reading import built_in_seeds
from greenroom.play.file.source import read_text, rehearsal_file
from greenroom.play.seeds import load_seed
from greenroom.report.style import plain, say
from greenroom.report.text import count, shell_command

_LIKE_A_PATH = re.compile(r"[^\s]*|[^\n]*\.(txt|md)", re.IGNORECASE)


def draft_brief(brief: str, *, seed: str, customer: str | None, out: Path | None, model: str | None, json: bool) -> int:
    text, records = _read_brief(brief), load_seed(seed)
    file = None if out is None else _open(out)
    if model is None:
        drafted = draft_checks(text, records, customer=customer)
    else:
        from greenroom.draft.model import draft_with_model

        drafted = draft_with_model(text, records, model, customer=customer)
    if file is not None and drafted.drafts:
        file.save(_written(drafted, seed, file))
    if json:
        streams.write_json(drafted.as_json())
    elif file is None and drafted.drafts:
        streams.write_bytes(new_file(drafted, _seed_from(seed, Path())).encode())
    sys.stdout.flush()
    _report(drafted, file, to_stderr=json or file is None)
    return OK if drafted.drafts else INVALID


def _read_brief(brief: str) -> str:
    if brief == "-":
        try:
            return sys.stdin.buffer.read(4 * LONGEST_BRIEF + 4).decode("utf-8-sig") if sys.stdin else ""
        except UnicodeDecodeError as error:
            raise InputError("The brief on standard input is not UTF-8 text. Give its file's name instead.") from error
    if os.path.exists(brief):  # noqa: PTH110, as it takes text of any length
        try:
            return read_text(Path(brief))
        except Unreadable as error:
            raise InputError(str(error)) from error
    if brief and _LIKE_A_PATH.fullmatch(brief):
        raise InputError(f"{brief[:200]}: there is no such file. Give a file, or the whole brief in quotes.")
    return brief


def _open(out: Path) -> TextFile:
    with collecting():
        path = rehearsal_file(out / "greenroom.yaml") if os.path.isdir(out) else out  # noqa: PTH112
    file = TextFile(path)
    if file.text:
        with collecting() as mistakes:
            read_document(file.path, mistakes)
    return file


def _written(drafted: Drafted, seed: str, file: TextFile) -> str:
    named = _seed_from(seed, file.path.parent)
    if not file.text.strip():
        return new_file(drafted, named)
    document = Document(file.text, str(file.path))
    own = data(child(document.root, "seed"))
    is_same = named in (file.path.name, own) or (isinstance(own, str) and Path(own) == Path(named))
    if own not in (None, "empty") and not is_same and not (isinstance(own, dict) and own.get("extends") == named):
        raise InputError(f"{file.path} has a seed of its own. Draft with --seed {file.path}, or give another --out.")
    return with_scenario(document, drafted, named if own in (None, "empty") and not is_same else None)


def _seed_from(seed: str, folder: Path) -> str:
    """How a file in that folder names the seed."""
    if seed in built_in_seeds():
        return seed
    path = Path(os.path.relpath(rehearsal_file(Path(seed.replace("\\", "/"))).resolve(), folder.resolve())).as_posix()
    return f"./{path}" if path in built_in_seeds() else path


def _report(drafted: Drafted, file: TextFile | None, *, to_stderr: bool) -> None:
    console, source = streams.console(stderr=to_stderr), None
    for draft in drafted.drafts if file else ():
        if source != (source := draft.check["source"]):
            say(console, plain(source.replace("$${", "${"), "bold"))
        say(console, f"- {draft.check['name']}", indent=2)
        if draft.note:
            say(console, plain(draft.note, "dim"), indent=4)
    for each in drafted.not_understood:
        say(console, plain("Not understood: ", "bold yellow"), each.sentence)
        say(console, each.reason, indent=2)
    unread = f"; {count(len(drafted.not_understood), 'sentence')} not understood" * bool(drafted.not_understood)
    if not drafted.drafts:
        say(console, f"Nothing was drafted{unread}.")
    elif file is None:
        say(console, f"Drafted {count(len(drafted.drafts), 'check')}{unread}. To save them, add --out greenroom.yaml.")
    else:
        say(console, f"Drafted {count(len(drafted.drafts), 'check')} in {file.path}{unread}.")
        say(console, f"Next: {shell_command(['greenroom', 'review', str(file.path)])}")
