"""Starts the process. Agents run it hundreds of times an hour, so it does as little as it can."""

import gc
import os
import sys
from types import ModuleType

# Together they take a tenth of a command's time to load.
_RARELY_USED = ("calendar", "hashlib", "socket", "uuid")


def main() -> None:
    # Importing makes no garbage, and collecting during it costs a tenth of a command's time.
    gc.disable()
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from waypost.hosts.hook import run

        os._exit(run(sys.argv[2:]))
    try:
        # Up here, not ten imports deep, where CPython keeps mapping and freeing a block of its call stack.
        import click  # noqa: F401

        _import_peewee()
        from waypost_tui.launch import root

        gc.freeze()
        gc.enable()
        code = root.run(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    _leave(code)


def _import_peewee() -> None:
    """Import Peewee, putting off the modules that it needs only for kinds of column that we do not have."""
    stand_ins = {name: _stand_in(name) for name in _RARELY_USED if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        import peewee  # noqa: F401
    finally:
        for name in stand_ins:
            del sys.modules[name]


def _stand_in(name: str) -> ModuleType:
    module = ModuleType(name)
    vars(module)["__getattr__"] = lambda attribute: getattr(__import__(name), attribute)
    return module


def _leave(code: int) -> None:
    """Flush and exit at once. The store is closed, and tearing the interpreter down would only take time."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except (OSError, AttributeError):
            code = code or 1
    os._exit(code)


if __name__ == "__main__":
    main()
