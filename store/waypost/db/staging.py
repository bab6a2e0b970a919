"""Temporary storage on disk for long jobs, so that their memory does not grow with their input."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from waypost.errors import StoreError


class _Scratch:
    """A database in the system's temporary folder. It has no name, so it vanishes even after a kill."""

    def __init__(self, *tables: str) -> None:
        self._connection = sqlite3.connect("", isolation_level=None)
        for statement in ("PRAGMA journal_mode = OFF", "PRAGMA cache_size = -16000", *tables, "BEGIN"):
            list(self._rows(statement))

    def close(self) -> None:
        """Give the room back."""
        self._connection.close()

    def _each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection.executemany(statement, rows)
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error

    def _rows(self, query: str, *parameters: object) -> Iterator[Any]:
        try:
            found = self._connection.execute(query, parameters)
            while rows := found.fetchmany(16):
                yield from rows
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error


def _no_room(error: Exception) -> StoreError:
    return StoreError(
        f"Cannot use a temporary file ({error}). Free some space, or set TMPDIR to a folder that has room."
    )


class Spool(_Scratch):
    """Lines that wait to be read again, in their order."""

    def __init__(self) -> None:
        super().__init__("CREATE TABLE lines (line)")

    def add(self, line: str) -> None:
        """Put a line at the end."""
        self._each("INSERT INTO lines VALUES (?)", [(line,)])

    def __iter__(self) -> Iterator[str]:
        return (line for (line,) in self._rows("SELECT line FROM lines ORDER BY rowid"))
