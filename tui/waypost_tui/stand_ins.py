"""Puts off the modules that Peewee and `dataclasses` import for features that few commands use.

Only those two ever hold a stand-in, and only in the `waypost` command's own process. Whatever else
imports such a module gets the real one.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class _Unused:
    """Takes the place of a class that a library names while it loads."""


class _SilentLogger:
    """Peewee logs its queries at a level that Waypost never turns on."""

    def isEnabledFor(self, _level: int) -> bool:
        return False

    def __getattr__(self, _method: str) -> object:
        return lambda *_arguments, **_options: False


# Each module, with what the libraries take from it in every run.
_TAKEN: dict[str, dict[str, object]] = {
    "calendar": {},
    "hashlib": {},
    "socket": {},
    "inspect": {"isclass": lambda value: isinstance(value, type)},
    "decimal": {"Decimal": _Unused},
    "uuid": {"UUID": _Unused},
    "logging": {"getLogger": lambda _name: _SilentLogger(), "NullHandler": _Unused, "DEBUG": 10},
}


@contextmanager
def in_place() -> Iterator[None]:
    """What the block imports gets stand-ins. Each loads its module when it is asked for anything more."""
    stand_ins = [_StandIn(name) for name in _TAKEN if name not in sys.modules]
    for one in stand_ins:
        vars(one).update(_TAKEN[one.__name__])
        sys.modules[one.__name__] = one
    try:
        yield
    finally:
        for one in stand_ins:
            _step_aside(one)


class _StandIn(ModuleType):
    def __getattr__(self, attribute: str) -> object:
        if attribute == "__path__":  # `from ... import` asks whether it is a package
            raise AttributeError(attribute)
        _step_aside(self)
        return getattr(__import__(self.__name__), attribute)


def _step_aside(stand_in: _StandIn) -> None:
    for attribute, value in _TAKEN[stand_in.__name__].items():
        if value is _Unused:  # from now on, whoever names the class means to use it
            vars(stand_in).pop(attribute, None)
    if sys.modules.get(stand_in.__name__) is stand_in:
        del sys.modules[stand_in.__name__]
