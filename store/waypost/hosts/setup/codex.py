"""What set-up puts in Codex's TOML files."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from waypost.hosts.setup.files import Unreadable, newline_of
from waypost.hosts.setup.parts import SERVER

_SERVERS = "mcp_servers"
_SANDBOX = "sandbox_workspace_write"
_ROOTS = "writable_roots"
# Codex passes a server only the variables that are named here.
_ENTRY = {"command": "waypost", "args": ["mcp"], "env_vars": ["WAYPOST_AGENT", "WAYPOST_DIR"]}


class Server:
    label = "MCP server"
    _TABLE = tomlkit.dumps({_SERVERS: {SERVER: _ENTRY}})

    def add(self, text: str) -> str:
        if SERVER in table(text, _SERVERS):
            return text
        document = _load(text, tomlkit.parse)
        if not isinstance(document.get(_SERVERS), InlineTable):
            return _checked(_append(text, self._TABLE))
        entry = tomlkit.inline_table()
        entry.update(_ENTRY)
        document[_SERVERS][SERVER] = entry
        return _checked(document.as_string())

    def strip(self, text: str) -> str:
        if table(text, _SERVERS).get(SERVER) != _ENTRY:
            return text
        if (rest := _cut(text, self._TABLE)) is not None:
            return _checked(rest)
        document = _load(text, tomlkit.parse)
        del document[_SERVERS][SERVER]
        return _checked(document.as_string())


@dataclass(frozen=True)
class WritableRoot:
    folder: str
    label: str = "sandbox access to the store"

    def add(self, text: str) -> str:
        roots = writable_roots(text)
        if self.folder in (roots or ()):
            return text
        if _SANDBOX not in _load(text):
            return _checked(_append(text, self._table()))
        document = _load(text, tomlkit.parse)
        if roots is None:
            document[_SANDBOX][_ROOTS] = [self.folder]
        else:
            document[_SANDBOX][_ROOTS].append(self.folder)
        return _checked(document.as_string())

    def strip(self, text: str) -> str:
        roots = writable_roots(text) or []
        if self.folder not in roots:
            return text
        if len(table(text, _SANDBOX)) == 1 and (rest := _cut(text, self._table())) is not None:
            return _checked(rest)
        document = _load(text, tomlkit.parse)
        if len(roots) == 1:
            del document[_SANDBOX][_ROOTS]
        else:
            del document[_SANDBOX][_ROOTS][roots.index(self.folder)]
        return _checked(document.as_string())

    def _table(self) -> str:
        return tomlkit.dumps({_SANDBOX: {_ROOTS: [self.folder]}})


def writable_roots(text: str) -> list[object] | None:
    roots = table(text, _SANDBOX).get(_ROOTS)
    if roots is not None and not isinstance(roots, list):
        raise Unreadable(f"{_SANDBOX}.{_ROOTS} must be a list")
    return roots


def table(text: str, key: str) -> dict[str, Any]:
    found = _load(text).get(key, {})
    if not isinstance(found, dict):
        raise Unreadable(f"{key} must be a table")
    return found


def _load(text: str, parse: Callable[[str], Any] = tomllib.loads) -> Any:
    try:
        return parse(text)
    except (ValueError, TOMLKitError) as error:
        raise Unreadable(f"it is not valid TOML: {error}") from None


def _checked(text: str) -> str:
    try:
        tomllib.loads(text)
    except ValueError:
        raise Unreadable(f"write {_SERVERS} and {_SANDBOX} as [tables], so that they can be edited") from None
    return text


# A whole table comes and goes as text: tomlkit would take the comments below it away with it.
def _append(text: str, addition: str) -> str:
    newline = newline_of(text)
    gap = "" if not text else newline if text.endswith("\n") else newline * 2
    return text + gap + addition.replace("\n", newline)


def _cut(text: str, addition: str) -> str | None:
    newline = newline_of(text)
    before, found, after = text.partition(addition.replace("\n", newline))
    if not found or before[-1:] not in ("", "\n"):
        return None
    return (before.removesuffix(newline) if before.endswith(newline * 2) else before) + after
