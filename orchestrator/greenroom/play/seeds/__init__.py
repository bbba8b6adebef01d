"""Seeds: a world's first records.

The built-in ones are this package's YAML files and its modules. A module's `seed(start)` gives, as plain data, the
services of a world that starts at that time.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from greenroom.play.file.document import adopted
from greenroom.play.file.mistakes import collecting
from greenroom.play.file.seed_building import SeedBuilder
from greenroom.play.file.seed_reading import SeedReader
from greenroom.twins import installed_twins

__all__ = ["build_from", "build_inline", "load_seed"]


def load_seed(name_or_path: str) -> dict[str, Any]:
    """The data of entry 0 for a built-in seed, a seed file, or a rehearsal file's seed. Raises InputError."""
    return build_from(name_or_path, Path())


def build_inline(seed: str | Mapping[str, Any]) -> dict[str, Any]:
    """The same for plain data. It may name or extend a built-in seed, and never makes Greenroom read another file."""
    return build_from(seed, None)


def build_from(seed: object, folder: Path | None) -> dict[str, Any]:
    """A seed as a rehearsal file in `folder` would give it."""
    twins = installed_twins()
    with collecting() as mistakes:
        read = SeedReader(twins, mistakes).read(adopted(seed, "seed"), folder)
        data = SeedBuilder(twins, mistakes).build(read)
    assert data is not None
    return data
