"""Starts the process. Agents run it hundreds of times an hour, so it does as little as it can."""

import gc
import os
import sys

# Most commands end before they have made this many objects, and so never stop to collect garbage.
_FIRST_COLLECTION = 100_000


def main() -> None:
    # Importing makes no garbage, and collecting during it costs a tenth of a command's time.
    gc.disable()
    name = 1
    while name < len(sys.argv) and sys.argv[name].startswith("-C"):
        name += 2 if sys.argv[name] == "-C" else 1
    if sys.argv[name : name + 1] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from waypost.hosts.hook import run

        os._exit(run(sys.argv[1:name] + sys.argv[name + 1 :], _load_libraries))
    try:
        _load_libraries()
        from waypost_tui.launch import root

        gc.freeze()
        _collect_later()
        code = root.run(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    _leave(code)


def _load_libraries() -> None:
    """Load what the store stands on, the quick way. A hook asks for this only if it has work to do."""
    if "peewee" in sys.modules:
        return
    from waypost_tui import own_modules, stand_ins

    sys.meta_path.insert(0, own_modules.Finder())
    # Up here, not ten imports deep, where CPython keeps mapping and freeing a block of its call stack.
    with stand_ins.in_place():
        import dataclasses  # noqa: F401

        import waypost.system.light_peewee  # noqa: F401


def _collect_later() -> None:
    """Turn the collector on, with its first run put off."""
    usual = gc.get_threshold()

    def back_to_usual(_phase: str, _info: object) -> None:
        if gc.get_threshold()[0] == _FIRST_COLLECTION:  # otherwise `Store.in_bulk` has set its own
            gc.set_threshold(*usual)

    gc.callbacks.append(back_to_usual)
    gc.set_threshold(_FIRST_COLLECTION)
    gc.enable()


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
