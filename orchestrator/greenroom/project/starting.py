"""How a project's app is started, and where it listens. These are guesses, and the starting file says so."""

import re
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

Texts = Mapping[str, str]

_SERVERS = re.compile(
    r"\b(FastAPI|Starlette|Flask|run_app|HTTPServer|ThreadingHTTPServer|createServer|ListenAndServe)\(|\.listen\("
    r"|django|slack_bolt|@slack/bolt|\bPORT\b"
)
_PYTHON_APP = re.compile(r"(?m)^(\w+)(?: ?: ?\w+)? ?= ?(?:\w+\.)?(FastAPI|Starlette|Flask)\(")
_ENTRIES = ("app", "main", "server", "index", "worker", "agent", "run")
_OTHERS = {
    "go.mod": "go run .",
    "Cargo.toml": "cargo run",
    "bin/rails": "bin/rails server --port $PORT",
    "config.ru": "bundle exec rackup --port $PORT",
    "artisan": "php artisan serve --port $PORT",
}
_BUILDS = {"go.mod": "go build -o /dev/null .", "Cargo.toml": "cargo build"}
"""These fill the compiler's cache, so that no run spends its `ready_timeout` on compiling."""


@dataclass(frozen=True)
class Start:
    """`source` is the file that the command was taken from."""

    command: str
    source: str | None
    serves: bool

    @property
    def build(self) -> str | None:
        return _BUILDS.get(self.source or "")


def find_start(folder: Path, texts: Texts, language: str | None) -> Start:
    serves = any(map(_SERVERS.search, texts.values()))
    if web := re.search(r"(?m)^web:[ \t]*(\S.*)", texts.get("Procfile", "")):
        return Start(web[1].strip(), "Procfile", True)
    if language == "Python" and (found := _python(folder, texts, serves)):
        return found
    if language == "Node.js" and (found := _node(texts, serves)):
        return found
    for name, command in _OTHERS.items():
        if (folder / name).exists():
            return Start(command, name, serves or "$PORT" in command)
    usual = {"Node.js": "node app.js", "Python": f"{_python_of(folder)} app.py", None: "python app.py"}
    return Start(usual.get(language, "./app"), None, True)


def _python(folder: Path, texts: Texts, serves: bool) -> Start | None:
    python = _python_of(folder)
    if "manage.py" in texts:
        return Start(f"{python} manage.py runserver --noreload 127.0.0.1:$PORT", "manage.py", True)
    sources = {name: text for name, text in texts.items() if name.endswith(".py")}
    for name, text in sources.items():
        if app := _PYTHON_APP.search(text):
            target = shlex.quote(f"{_module(name)}:{app[1]}")
            within = " --app-dir src" * name.startswith("src/")
            path = shlex.quote(f"{name}:{app[1]}")
            how = f"flask --app {path} run" if app[2] == "Flask" else f"uvicorn {target}{within}"
            return Start(f"{python} -m {how} --port $PORT", name, True)
    entry = _entry([*sources], (".py",))
    mains = sorted(
        (name for name in sources if name.endswith("/__main__.py")), key=lambda name: _module(name).count(".")
    )
    # A package that lies deeper, such as a tool or a copied example, is less likely the app than an `app.py` on top.
    if mains and (entry in (None, mains[0]) or _module(mains[0]).count(".") == 1):
        return Start(f"{python} -m {shlex.quote(_module(mains[0]).removesuffix('.__main__'))}", mains[0], serves)
    entry = entry or next((name for name in sources if "__main__" in sources[name]), None)
    return None if entry is None else Start(f"{python} {shlex.quote(entry)}", entry, serves)


def _module(name: str) -> str:
    return name.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _python_of(folder: Path) -> str:
    for name in (".venv", "venv"):
        if (folder / name / "bin/python").exists():
            return f"{name}/bin/python"
    for lock, tool in (("uv.lock", "uv"), ("poetry.lock", "poetry"), ("Pipfile.lock", "pipenv")):
        if (folder / lock).exists():
            return f"{tool} run python"
    return "python" if shutil.which("python") else "python3"


def _node(texts: Texts, serves: bool) -> Start | None:
    with suppress(ValueError, LookupError, TypeError):
        if orjson.loads(texts["package.json"])["scripts"]["start"]:
            return Start("npm start", "package.json", serves or '"next"' in texts["package.json"])
    entry = _entry([*texts], (".js", ".mjs", ".cjs"))
    return None if entry is None else Start(f"node {shlex.quote(entry)}", entry, serves)


def _entry(names: list[str], suffixes: tuple[str, ...]) -> str | None:
    fitting = [name for name in names if name.endswith(suffixes)]
    usual = (f"{folder}{stem}{suffix}" for folder in ("", "src/") for stem in _ENTRIES for suffix in suffixes)
    return next((name for name in usual if name in fitting), fitting[0] if len(fitting) == 1 else None)
