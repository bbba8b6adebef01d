"""Adding a finding to its rehearsal file, as a scenario. Lines are inserted, so the rest stays as it was."""

import codecs
import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from greenroom.errors import InputError
from greenroom.play.file import Rehearsal, load_rehearsal
from greenroom.play.file.plan import Scenario
from greenroom.play.file.schedule import as_data, under_schedule
from greenroom.play.file.source import read_text
from greenroom.play.file.syntax import compose
from greenroom.sweep.schedules import scalar, schedule_lines


def pin(rehearsal: Rehearsal, schedule: Path, name: str | None) -> tuple[str, bool]:
    """The scenario's name, and whether it is new. Raises InputError, and then leaves the file as it was."""
    laid = under_schedule(schedule, rehearsal.scenarios)
    if not laid.schedule:
        raise InputError(f"{schedule}: it has no fault, so the scenario {laid.name!r} already shows its finding.")
    for scenario in rehearsal.scenarios:
        if replace(scenario, name=laid.name, line=laid.line, applies=laid.applies) == laid:
            return scenario.name, False
    taken = {scenario.name for scenario in rehearsal.scenarios}
    if name is not None and (name in taken or not name.strip()):
        raise InputError(f"{rehearsal.path}: {name!r} cannot name a new scenario. Give --name one that is not in use.")
    name = name or _free_name(laid, taken)
    fields = {"name": name, "extends": laid.name, "schedule": [as_data(move) for move in laid.schedule]}
    text = read_text(rehearsal.path)
    _replace(rehearsal, _with_scenario(text, fields), fields)
    return name, True


def _free_name(laid: Scenario, taken: set[str]) -> str:
    first = f"{laid.name}, with " + " and ".join(f"{move.do} on {move.when}" for move in laid.schedule)
    names = (first + f" ({number})" * (number > 1) for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _with_scenario(text: str, fields: dict[str, Any]) -> str:
    entries = compose(text, "").value
    place = next((n for n, (key, _) in enumerate(entries) if key.value == "scenarios"), None)
    if place is None:
        return text
    listed = entries[place][1]
    if listed.flow_style:
        end = listed.value[-1].end_mark.index
        return f"{text[:end]}, {json.dumps(fields, ensure_ascii=False)}{text[end:]}"
    lines = text.removesuffix("\n").split("\n")
    end = entries[place + 1][0].start_mark.line if place + 1 < len(entries) else len(lines)
    while not lines[end - 1].strip() or lines[end - 1].startswith(("#", "...", "---")):  # they belong to what follows
        end -= 1
    dash = next(line for line in lines[entries[place][0].start_mark.line + 1 :] if line.lstrip().startswith("-"))
    indent = " " * dash.index("-")
    added = [f"- name: {scalar(fields['name'])}", f"  extends: {scalar(fields['extends'])}"]
    added += [f"  {line}" for line in schedule_lines(fields["schedule"])]
    return "\n".join([*lines[:end], "", *(indent + line for line in added), *lines[end:], ""])


def _replace(rehearsal: Rehearsal, text: str, fields: dict[str, Any]) -> None:
    """Put the text in the file's place, if it reads as the same rehearsal with one more scenario."""
    file = rehearsal.path.resolve()
    by_hand = f"Add this to its scenarios yourself: {json.dumps(fields, ensure_ascii=False)}"
    try:
        old = file.read_bytes()
        if b"\0" in old:
            raise InputError(f"{rehearsal.path}: only a file in UTF-8 can be edited. {by_hand}")
        new = text.replace("\n", "\r\n") if b"\r\n" in old else text
        content = codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + new.encode()
        file.open("ab").close()
        # It is read from where the file is named, since its seeds' paths start there.
        with tempfile.NamedTemporaryFile(dir=rehearsal.path.parent, prefix=".pin-") as trial:
            Path(trial.name).write_bytes(content)
            if not _adds_one(rehearsal, Path(trial.name)):
                raise InputError(f"{rehearsal.path}: the way it lists its scenarios is not understood. {by_hand}")
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".pin-") as folder:
            draft = Path(folder, file.name)
            draft.write_bytes(content)
            shutil.copymode(file, draft)
            draft.replace(file)
    except OSError as error:
        raise InputError(f"{rehearsal.path}: it cannot be written: {error.strerror}. {by_hand}") from error


def _adds_one(rehearsal: Rehearsal, trial: Path) -> bool:
    try:
        *before, added = load_rehearsal(trial).scenarios
    except InputError:
        return False
    same = [(each.name, each.steps, each.checks) for each in before]
    return bool(added.schedule) and same == [(each.name, each.steps, each.checks) for each in rehearsal.scenarios]
