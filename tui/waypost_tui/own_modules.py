"""Loads the store's modules directly. An everyday command needs a hundred, and Python's way is slow."""

import marshal
import os
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import MAGIC_NUMBER, cache_from_source
from types import CodeType


class Finder:
    """For `sys.meta_path`. It leaves to Python all but the files of the store with fresh bytecode."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: object = None, /
    ) -> ModuleSpec | None:
        if not (path and name.startswith("waypost.")):
            return None
        module = name.rpartition(".")[2]
        if spec := _spec(name, path[0], module):
            return spec
        if spec := _spec(name, folder := f"{path[0]}/{module}", "__init__"):
            spec.submodule_search_locations = [folder]
        return spec


class _Loader(SourceFileLoader):
    """Has the code in hand for the import, and is Python's usual loader afterwards."""

    ready: CodeType | None = None

    def get_code(self, fullname: str) -> CodeType | None:
        code, self.ready = self.ready, None
        return code or super().get_code(fullname)


def _spec(name: str, folder: str, stem: str) -> ModuleSpec | None:
    start, _, end = _bytecode_pattern(folder).rpartition("*")
    file, cached = f"{folder}/{stem}.py", start + stem + end
    try:
        source = os.stat(file)
        with open(cached, "rb", buffering=0) as opened:
            data = opened.read()
    except OSError:
        return None
    # The header of PEP 552: no flags, then the time and the size of the source that was compiled.
    stamp = (int(source.st_mtime) & 0xFFFFFFFF) << 32 | source.st_size << 64
    if not data.startswith(MAGIC_NUMBER + stamp.to_bytes(12, "little")):
        return None
    loader = _Loader(name, file)
    loader.ready = code = marshal.loads(data[16:])
    if code.co_filename != file:  # it was compiled in another folder, and tracebacks would name that
        loader.ready = None
    spec = ModuleSpec(name, loader, origin=file)
    spec.has_location, spec.cached = True, cached
    return spec


@cache
def _bytecode_pattern(folder: str) -> str:
    return cache_from_source(f"{folder}/*.py")
