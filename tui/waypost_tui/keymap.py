"""Reads and checks the person's own keys and commands, from their configuration folder and nowhere else."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import combinations
from string import punctuation

from textual.binding import Binding
from textual.keys import Keys, key_to_character

from waypost.errors import BadInput, WaypostError
from waypost.system import textfile
from waypost.util.text import one_line
from waypost_tui.key_reference import every_key
from waypost_tui.keys import Keymap
from waypost_tui.own_commands import SHIPPED, Command, check

_MOST_BYTES = 64_000
_NAMED = {key.value for key in Keys if key.value[0].isalpha()} | {"space", "backspace"}
# Ctrl+C and Ctrl+Q quit; terminals send the others as Backspace, Tab and Enter.
_RESERVED = {"ctrl+c", "ctrl+q", "ctrl+h", "ctrl+i", "ctrl+m"}
# Release 0.1.0 had nothing on these.
_ONCE_FREE = {*"wWHPOZlU", "exclamation_mark", "number_sign"}
_COMMANDS = "commands.toml"
# Each field of a command, with its type and an example.
_FIELDS: dict[str, tuple[type | tuple[type, ...], str]] = {
    "run": (list, '["pytest", "{file}"]'),
    "key": ((str, list), '"f5"'),
    "description": (str, '"Run the tests"'),
    "wait": (bool, "true"),
    "background": (bool, "true"),
}


def path(name: str = "keys.toml") -> str:
    folder = os.environ.get("XDG_CONFIG_HOME", "")
    if not os.path.isabs(folder):  # a relative one would lie in the repository
        folder = os.path.abspath(os.path.join(os.sep, os.path.expanduser("~/.config")))
    return os.path.join(folder, "waypost", name)


def load_all() -> tuple[Keymap, str]:
    """Read both files, and say what is wrong with any that had to be left out."""
    own, problems = Keymap(), []
    try:
        own = load()
    except WaypostError as error:
        problems.append(f"Using the default keys. {error.message} See {path()}")
    try:
        own = own._replace(commands=load_commands(own))
    except WaypostError as error:
        problems.append(f"Your own commands are left out. {error.message} See {path(_COMMANDS)}")
    return own, " ".join(problems)


def _table(name: str, example: str) -> dict[str, object]:
    import tomllib

    try:
        return tomllib.loads(textfile.read(path(name), _MOST_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{error}. Write each line like {example}.") from None


def load() -> Keymap:
    """Read the file. One bad entry refuses the whole file, since entries depend on each other."""
    if not os.path.exists(path()):
        return Keymap()
    table = _table("keys.toml", 'task.claim = "f2"')
    wanted = {id: _keys(id, value) for id, value in _flattened(table)}
    wanted |= _giving_way(wanted)
    _check(wanted)
    # Where screens share a default, the Board's meaning wins: it is listed first.
    known = (key for key in reversed(every_key()) if key.remappable)
    return Keymap(
        {id: ",".join(keys) for id, keys in wanted.items()},
        {key.keys[0]: wanted.get(key.id, key.keys)[0] for key in known},
    )


def _giving_way(wanted: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """The actions that lose their key, since the person may have taken it while it was free."""
    taken = {key for keys in wanted.values() for key in keys} & _ONCE_FREE
    untouched = (key for key in every_key() if key.remappable and key.id not in wanted)
    return {key.id: ("",) for key in untouched if set(key.keys) <= taken}


def load_commands(own: Keymap) -> tuple[Command, ...]:
    """The person's commands, and then the shipped ones that they have not named."""
    if not os.path.exists(path(_COMMANDS)):
        return SHIPPED
    taken = {
        one: key.id
        for key in every_key()
        if key.remappable or "Review" in key.scope
        for one in own.by_id.get(key.id, ",".join(key.keys)).split(",")
    }
    found = {}
    for name, entry in _table(_COMMANDS, 'run = ["make", "test"], under a [name]').items():
        try:
            found[name] = _command(name, entry)
            for key in found[name].keys:
                if taken.setdefault(key, name) != name:
                    raise BadInput(f"{key} is the key of {taken[key]}. Choose another.")
        except BadInput as error:
            raise BadInput(f"[{name[:60]}]: {error.cause.removeprefix('key: ')}") from None
    return (*found.values(), *(one for one in SHIPPED if one.name not in found))


def _command(name: str, entry: object) -> Command:
    if not isinstance(entry, dict):
        raise BadInput('Put each command under a [name], with a line like run = ["make", "test"].')
    for field, value in entry.items():
        if field not in _FIELDS:
            raise BadInput(f"{field[:60]} is not a field. The fields are: {', '.join(_FIELDS)}.")
        if not isinstance(value, _FIELDS[field][0]):
            raise BadInput(f"Write {field} like {field} = {_FIELDS[field][1]}.")
    base = next((one for one in SHIPPED if one.name == name), None)
    run = tuple(entry.get("run", base.run if base else ()))
    if ("run" in entry or not base) and not (run and run[0] and all(isinstance(word, str) for word in run)):
        raise BadInput(f"It needs a program and its arguments, like run = {_FIELDS['run'][1]}.")
    check(run)
    if entry.get("background") and (entry.get("wait") or not run):
        raise BadInput("A command in the background has no terminal. Leave background out.")
    return Command(
        one_line(name, 40),
        one_line(entry.get("description") or (base.description if base else f"Run {name}"), 100),
        run,
        _keys("key", entry["key"]) if "key" in entry else (),
        entry.get("wait", False),
        entry.get("background", False),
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
        shared -= {*one.keys} & {*other.keys} | {""}
        if shared and {*one.scope} & {*other.scope}:
            raise BadInput(f"{one.id} and {other.id} would both be on {min(shared)}. Move one of them.")
