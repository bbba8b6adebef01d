"""`greenroom init`."""

import os
import re
import shutil
from importlib import metadata
from pathlib import Path

from greenroom.cli import streams
from greenroom.cli.exits import OK
from greenroom.cli.hints import command
from greenroom.errors import InputError
from greenroom.report.style import say, say_whole
from greenroom.report.text import count
from greenroom_core.errors import did_you_mean

REHEARSAL_FILE = "greenroom.yaml"
_PACKAGE = Path(__file__).resolve().parents[1]
_CACHES = re.compile(r"__pycache__|\..*_cache|\.greenroom|\.hypothesis|\.venv|node_modules|\.DS_Store|.*\.pyc")


def start_project(folder: Path, example: str | None) -> int:
    files = {Path(REHEARSAL_FILE): _PACKAGE / "cli" / "starter.yaml"} if example is None else _example_files(example)
    _copy(files, folder)
    console = streams.console()
    if example is None:
        say(console, f"Wrote {folder / REHEARSAL_FILE}. Fill in your app's command, steps and checks, then run:")
    else:
        say(console, f"Copied the example {example} to {folder}: {count(len(files), 'file')}.")
        if Path("package.json") in files:
            say(console, f"It needs Node.js. Run `npm install` in {folder} first.")
        elif missing := missing_sdks():
            say(console, f"The examples need SDKs that are not installed: {', '.join(missing)}.")
            say(console, "Install Greenroom again with its `examples` extra, as greenroom[examples].")
        say(console, "Rehearse it with:")
    say_whole(console, "  ", command("run", folder))
    return OK


def examples() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout at its root."""
    root = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parents[1] / "examples"
    return {file.parent.name: file.parent for file in sorted(root.glob(f"*/{REHEARSAL_FILE}"))}


def missing_sdks() -> list[str]:
    """The distributions of the `examples` extra that are not installed."""
    lines = [line for line in metadata.requires("greenroom") or () if re.search(r"extra == .examples.", line)]
    names = [re.split(r"[^\w.-]", line)[0] for line in lines]
    return [name for name in names if not any(True for _ in metadata.distributions(name=name))]


def _example_files(name: str) -> dict[Path, Path]:
    """Each file of an example, by its path inside it."""
    known = examples()
    if name not in known:
        raise InputError(f"There is no example {name!r}.{did_you_mean(name, known)} There are: {', '.join(known)}.")
    files: dict[Path, Path] = {}
    for parent, folders, names in os.walk(known[name]):
        folders[:] = sorted(folder for folder in folders if not _CACHES.fullmatch(folder))
        paths = (Path(parent, file) for file in sorted(names) if not _CACHES.fullmatch(file))
        files |= {path.relative_to(known[name]): path for path in paths}
    return files


def _copy(files: dict[Path, Path], folder: Path) -> None:
    try:
        taken = [folder / name for name in files if os.path.lexists(folder / name)]
        parents = {folder / parent for name in files for parent in name.parents}
        taken += [parent for parent in parents if os.path.lexists(parent) and not parent.is_dir()]
        if taken:
            raise InputError(f"{taken[0]} already exists, so nothing was written. Move it, or give another folder.")
        for name, source in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with source.open("rb") as content, (folder / name).open("xb") as copy:
                shutil.copyfileobj(content, copy)
            if os.access(source, os.X_OK):
                (folder / name).chmod((folder / name).stat().st_mode | 0o100)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: it cannot be written: {error.strerror}.") from error
