"""`greenroom init`."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import orjson

from greenroom.cli import streams
from greenroom.cli.exits import OK
from greenroom.cli.hints import command
from greenroom.errors import InputError
from greenroom.play.file.schema import rehearsal_schema
from greenroom.project.starter import SCHEMA_FILE, starting_file
from greenroom.project.survey import survey
from greenroom.report.style import say, say_whole
from greenroom.report.text import count
from greenroom_core.errors import did_you_mean

REHEARSAL_FILE = "greenroom.yaml"
_PACKAGE = Path(__file__).resolve().parents[1]
_CACHES = re.compile(r"__pycache__|\..*_cache|\.greenroom|\.hypothesis|\.venv|node_modules|\.DS_Store|.*\.pyc")


def start_project(folder: Path, example: str | None, *, schema: bool = False) -> int:
    console = streams.console()
    if schema:
        if example is not None:
            raise InputError("--schema writes the schema alone. Copy the example first, without it.")
        say(console, f"Wrote {_write_schema(folder)}. To use it, put this first in a rehearsal file:")
        say_whole(console, f"  # yaml-language-server: $schema={SCHEMA_FILE}")
        return OK
    for line in _start_file(folder) if example is None else _start_example(folder, example):
        say(console, line)
    say_whole(console, "  ", command("run", folder))
    return OK


def _start_file(folder: Path) -> list[str]:
    _require_free([Path(REHEARSAL_FILE), Path(REHEARSAL_FILE).with_suffix(".yml")], folder)
    with _writing(folder):
        found = survey(folder)
    text = starting_file(found, folder.resolve().name or "workflow")
    _write_schema(folder)
    with _writing(folder), (folder / REHEARSAL_FILE).open("x", encoding="utf-8") as file:
        file.write(text)
    sdks = ", ".join(dict.fromkeys(sdk.package for sdk in found.sdks)) or "no vendor's SDK"
    return [
        *([f"Found {found.language}, with {sdks}."] if found.language else []),
        *([f"It seems to start with: {found.start.command}"] if found.start.source else []),
        f"Wrote {folder / REHEARSAL_FILE}, and {SCHEMA_FILE} for editors. Go through its TODOs, then run:",
    ]


def _start_example(folder: Path, example: str) -> list[str]:
    files = _example_files(example)
    _copy(files, folder)
    lines = [f"Copied the example {example} to {folder}: {count(len(files), 'file')}."]
    if Path("package.json") in files:
        lines.append(f"It needs Node.js. Run `npm install` in {folder} first.")
    elif Path("requirements.txt") in files:
        lines.append("It builds its own environment at its first run, which needs a package index.")
    elif _imports_a_library(files) and (missing := missing_sdks()):
        lines.append(f"The examples need SDKs that are not installed: {', '.join(missing)}.")
        lines.append("Install Greenroom again with its `examples` extra, as greenroom[examples].")
    return [*lines, "Rehearse it with:"]


def _write_schema(folder: Path) -> Path:
    """In place of an earlier one, and of nothing else."""
    schema, file = rehearsal_schema(), folder / SCHEMA_FILE
    with _writing(folder):
        if file.is_symlink() or not file.is_file() or schema["title"].encode() not in file.read_bytes():
            _require_free([Path(SCHEMA_FILE)], folder)
        folder.mkdir(parents=True, exist_ok=True)
        file.write_bytes(orjson.dumps(schema) + b"\n")
    return file


def examples() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout at its root."""
    root = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parents[1] / "examples"
    return {file.parent.name: file.parent for file in sorted(root.glob(f"*/{REHEARSAL_FILE}"))}


def missing_sdks() -> list[str]:
    """The distributions of the `examples` extra that are not installed."""
    lines = [line for line in metadata.requires("greenroom") or () if re.search(r"extra == .examples.", line)]
    names = [re.split(r"[^\w.-]", line)[0] for line in lines]
    return [name for name in names if not any(True for _ in metadata.distributions(name=name))]


def _imports_a_library(files: dict[Path, Path]) -> bool:
    sources = (path.read_text(encoding="utf-8") for path in files.values() if path.suffix == ".py")
    imported = {name for source in sources for name in re.findall(r"^(?:import|from) (\w+)", source, re.MULTILINE)}
    return bool(imported - sys.stdlib_module_names - {Path(name.parts[0]).stem for name in files})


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
    _require_free([*files], folder)
    with _writing(folder):
        for name, source in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with source.open("rb") as content, (folder / name).open("xb") as copy:
                shutil.copyfileobj(content, copy)
            if os.access(source, os.X_OK):
                (folder / name).chmod((folder / name).stat().st_mode | 0o100)


def _require_free(names: list[Path], folder: Path) -> None:
    with _writing(folder):
        taken = [folder / name for name in names if os.path.lexists(folder / name)]
        parents = {folder / parent for name in names for parent in name.parents}
        taken += [parent for parent in parents if os.path.lexists(parent) and not parent.is_dir()]
    if taken:
        raise InputError(f"{taken[0]} already exists, so nothing was written. Move it, or give another folder.")


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or folder}: it cannot be written: {error.strerror}.") from error
