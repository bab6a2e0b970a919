"""Finds the store's modules directly. An everyday command loads a hundred, and Python's search is slow."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader


class Finder:
    """For `sys.meta_path`. It leaves to Python whatever is not a plain file in a package of the store."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: object = None, /
    ) -> ModuleSpec | None:
        package, _, module = name.rpartition(".")
        if not (path and package.startswith("waypost.")):
            return None
        if not os.access(file := f"{path[0]}/{module}.py", os.R_OK):
            return None
        spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
        spec.has_location = True
        spec.cached = f"{path[0]}/__pycache__/{module}.{sys.implementation.cache_tag}.pyc"
        return spec
