"""Loaded by each Python process of an app under `proxy: true`, whatever its version.

Stripe's SDK trusts only the bundle that it names itself, so this names the run's once the SDK is imported.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from types import ModuleType


class _StripeFinder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "stripe" else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_trust(module: ModuleType) -> None:
                execute(module)
                vars(module)["ca_bundle_path"] = os.environ["REQUESTS_CA_BUNDLE"]

            vars(spec.loader)["exec_module"] = execute_and_trust
        return spec


def _run_the_hidden_one() -> None:
    """The app or its system may have a `sitecustomize` too, later on the path."""
    later = [folder for folder in sys.path if folder != __file__.rpartition(os.sep)[0]]
    spec = PathFinder.find_spec("sitecustomize", later)
    if spec is not None and spec.loader is not None:
        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


if __name__ == "sitecustomize":
    if "REQUESTS_CA_BUNDLE" in os.environ:
        sys.meta_path.insert(0, _StripeFinder())
    _run_the_hidden_one()
