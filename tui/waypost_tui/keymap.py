"""Reads and checks the person's own keys, from keys.toml in their configuration folder."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import combinations
from string import punctuation

from textual.binding import Binding
from textual.keys import Keys, key_to_character

from waypost.errors import BadInput
from waypost.system import textfile
from waypost_tui.key_reference import every_key
from waypost_tui.keys import Keymap

_MOST_BYTES = 64_000
_NAMED = {key.value for key in Keys if key.value[0].isalpha()} | {"space", "backspace"}
# Ctrl+C and Ctrl+Q quit; terminals send the others as Backspace, Tab and Enter.
_RESERVED = {"ctrl+c", "ctrl+q", "ctrl+h", "ctrl+i", "ctrl+m"}


def path() -> str:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(folder, "waypost", "keys.toml")


def load() -> Keymap:
    """Read the file. One bad entry refuses the whole file, since entries depend on each other."""
    if not os.path.exists(path()):
        return Keymap()
    import tomllib

    try:
        table = tomllib.loads(textfile.read(path(), _MOST_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f'{error}. Write each line like task.claim = "F".') from None
    wanted = {id: _keys(id, value) for id, value in _flattened(table)}
    _check(wanted)
    # Where screens share a default, the Board's meaning wins: it is listed first.
    known = (key for key in reversed(every_key()) if key.remappable)
    return Keymap(
        {id: ",".join(keys) for id, keys in wanted.items()},
        {key.keys[0]: wanted.get(key.id, key.keys)[0] for key in known},
    )


def while_typing(keymap: Mapping[str, str]) -> dict[str, str]:
    """Leave out the entries that would take a character from a text field."""
    return {id: keys for id, keys in keymap.items() if not any(map(_is_typed, keys.split(",")))}


def _is_typed(key: str) -> bool:
    return key in _PUNCTUATION.values() or (key_to_character(key) or "\0").isprintable()


def _name(character: str) -> str:
    return next(iter(Binding.make_bindings([Binding(character, "")]))).key


_PUNCTUATION = {mark: "comma" if mark == "," else _name(mark) for mark in punctuation} | {" ": "space"}


def _flattened(table: Mapping[str, object], lead: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{lead}{name}.")
        else:
            yield lead + name, value


def _keys(id: str, value: object) -> tuple[str, ...]:
    keys = []
    for written in value if isinstance(value, list) and value else [value]:
        key = _PUNCTUATION.get(written, written) if isinstance(written, str) else ""
        if not (key in _NAMED or key in _PUNCTUATION.values() or re.fullmatch(r"[^\W_]", key)):
            raise BadInput(f'{id}: {written!r} is not a key. Write one like "w", "ctrl+w" or "f2".')
        if key in _RESERVED:
            raise BadInput(f"{id}: {key} is reserved. Choose another key.")
        keys.append(key)
    return tuple(dict.fromkeys(keys))


def _check(wanted: Mapping[str, tuple[str, ...]]) -> None:
    from difflib import get_close_matches

    known = every_key()
    ids = [key.id for key in known if key.remappable]
    for id in wanted:
        if id not in ids:
            guess = "".join(f" Did you mean {near}?" for near in get_close_matches(id, ids, 1))
            raise BadInput(f"{id[:60]} is not an action that can be remapped.{guess}")
    for one, other in combinations(known, 2):
        shared = {*wanted.get(one.id, one.keys)} & {*wanted.get(other.id, other.keys)}
        # Some defaults share a key on purpose, and take turns.
        shared -= {*one.keys} & {*other.keys}
        if shared and {*one.scope} & {*other.scope}:
            raise BadInput(f"{one.id} and {other.id} would both be on {min(shared)}. Move one of them.")
