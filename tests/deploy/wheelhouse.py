"""An offline stand-in for the package index, made from the environment that runs the tests.

Each wheel has a package's real metadata, so installers resolve and apply constraints as they would online. For code it
has a pointer to the installed copy. What an install did not ask for therefore cannot be imported.
"""

import shlex
import zipfile
from importlib import metadata


def offline(folder):
    """Fills the folder, and returns the variables that keep pip and uv to it."""
    wheels = folder / "wheels"
    wheels.mkdir(parents=True)
    for package in metadata.distributions():
        if package.name != "greenroom":
            _write_wheel(package, wheels, folder / "code" / package.name)
    (folder / "uv.toml").write_text(f"offline = true\nno-index = true\nfind-links = ['{wheels}']\n")
    return {
        "UV_CONFIG_FILE": str(folder / "uv.toml"),
        "UV_OFFLINE": "1",
        "PIP_CONFIG_FILE": "/dev/null",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(wheels),
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }


def _write_wheel(package, wheels, code):
    name = f"{package.name.replace('-', '_').replace('.', '_').lower()}-{package.version}"
    info = f"{name}.dist-info"
    files = {
        f"{name}.pth": f"{code}\n",
        f"{info}/METADATA": package.read_text("METADATA"),
        f"{info}/entry_points.txt": package.read_text("entry_points.txt") or "",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    paths = [line.partition(",")[0] for line in package.read_text("RECORD").splitlines()]
    code.mkdir(parents=True)
    for top in {path.partition("/")[0] for path in paths} - {"..", "__pycache__"}:
        if not top.endswith(".dist-info"):
            (code / top).symlink_to(package.locate_file(top))
    if package.name == "uv":  # a program, and not an entry point
        program = package.locate_file(next(path for path in paths if path.endswith("bin/uv")))
        files[f"{name}.data/scripts/uv"] = f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n'
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(wheels / f"{name}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = 0o100755 << 16
            wheel.writestr(member, text)
