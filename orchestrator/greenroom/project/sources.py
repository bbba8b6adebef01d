"""A project's manifests and source, as text. Hidden files, such as .env, are never opened."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MOST_FOLDERS, MOST_FILES, LARGEST = 500, 1000, 256 * 1024

LANGUAGES = {
    ".py": "Python",
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx"), "Node.js"),
    ".go": "Go",
    ".rb": "Ruby",
    ".php": "PHP",
    ".java": "Java",
    ".kt": "Java",
    ".cs": "C#",
    ".rs": "Rust",
}
MANIFESTS = {
    r"pyproject\.toml|requirements.*\.txt|Pipfile": "Python",
    r"package\.json": "Node.js",
    r"go\.mod": "Go",
    r"Gemfile": "Ruby",
    r"composer\.json": "PHP",
    r"pom\.xml|build\.gradle(\.kts)?": "Java",
    r".*\.csproj": "C#",
    r"Cargo\.toml": "Rust",
}
_NOT_THE_APP = re.compile(
    r"\..*|node_modules|vendor|site-packages|dist|build|target|__pycache__|__tests__|tests?|spec|docs?"
    r"|test_.*|conftest\.py|.*[._](test|spec)\.\w+"
)


def language_of(name: str) -> str | None:
    base = name.rpartition("/")[2]
    listed = (language for pattern, language in MANIFESTS.items() if re.fullmatch(pattern, base))
    return LANGUAGES.get(Path(base).suffix) or next(listed, None)


def read_sources(folder: Path) -> dict[str, str]:
    """By path from the folder, the shallowest first."""
    texts: dict[str, str] = {}
    for path in _files(folder):
        if path.name == "Procfile" or language_of(path.name):
            with suppress(OSError), path.open("rb") as file:
                data = file.read(LARGEST)
                text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
                texts[path.relative_to(folder).as_posix()] = text.replace("\r\n", "\n")
            if len(texts) >= MOST_FILES:
                break
    return texts


def _files(folder: Path) -> Iterator[Path]:
    waiting = deque([folder])
    for _ in range(MOST_FOLDERS):
        with suppress(OSError), os.scandir(waiting.popleft()) as listing:
            found = {entry.name: entry for entry in listing}
            for name in sorted(found) if "pyvenv.cfg" not in found else ():
                if _NOT_THE_APP.fullmatch(name) or not name.isprintable():
                    continue
                if found[name].is_dir(follow_symlinks=False):
                    waiting.append(Path(found[name]))
                elif found[name].is_file():
                    yield Path(found[name])
        if not waiting:
            return
