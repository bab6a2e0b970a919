"""Temporary storage on disk for long jobs, so that their memory does not grow with their input."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from waypost.db import loops
from waypost.db.events import Event, to_json
from waypost.errors import StoreError


class _Scratch:
    """A database in the system's temporary folder. It has no name, so it vanishes even after a kill."""

    def __init__(self, *tables: str) -> None:
        self._connection = sqlite3.connect("", isolation_level=None)
        for statement in ("PRAGMA journal_mode = OFF", "PRAGMA cache_size = -16000", *tables, "BEGIN"):
            self._run(statement)

    def close(self) -> None:
        """Give the room back."""
        self._connection.close()

    def _run(self, statement: str) -> None:
        list(self._rows(statement))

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


class Staging(_Scratch):
    """An import between reading and writing: the lines that it offers, those to write, and its links."""

    def __init__(self) -> None:
        super().__init__(
            "CREATE TABLE lines (number INTEGER PRIMARY KEY, line)",
            "CREATE TABLE offered (number INTEGER PRIMARY KEY, id, kind, record)",
            "CREATE TABLE chosen (turn, position, number, PRIMARY KEY (turn, position)) WITHOUT ROWID",
            "CREATE TABLE tasks (id UNIQUE, is_alive, is_open, parent)",
            "CREATE TABLE links (source, target, blocks)",
            "CREATE TABLE remarks (topic, subject, UNIQUE (topic, subject))",
        )
        self._lines = 0

    def offer(self, events: Sequence[tuple[Event, str]]) -> None:
        """Add events, each with its line."""
        numbered = zip(self.keep([line for _, line in events]), events, strict=True)
        keys = [(number, event.id, event.kind, event.record) for number, (event, _) in numbered]
        self._each("INSERT INTO offered VALUES (?, ?, ?, ?)", keys)

    def keep(self, lines: Sequence[str]) -> range:
        """Add lines that can be chosen, and return their numbers."""
        numbers = range(self._lines, self._lines + len(lines))
        self._each("INSERT INTO lines VALUES (?, ?)", zip(numbers, map(_packed, lines), strict=True))
        self._lines += len(lines)
        return numbers

    def drop_repeats(self) -> None:
        """Of the events with one id, offer only the first."""
        self._run("DELETE FROM offered WHERE number NOT IN (SELECT min(number) FROM offered GROUP BY id)")

    def by_record(self) -> tuple[int, Iterator[list[tuple[int, str]]]]:
        """How many records are offered, and the numbered lines of each, in the order of their first."""
        self._run(
            """CREATE TABLE records AS SELECT min(number) AS first, json_group_array(number) AS numbers
            FROM offered GROUP BY record, kind ORDER BY first"""
        )
        [(count,)] = self._rows("SELECT count(*) FROM records")
        found = self._rows(
            """SELECT first, number, line FROM records CROSS JOIN json_each(numbers)
            CROSS JOIN lines ON number = value ORDER BY records.rowid"""
        )
        groups = groupby(found, itemgetter(0))
        return count, (sorted([(number, _unpacked(line)) for _, number, line in own]) for _, own in groups)

    def choose(self, chosen: Iterable[tuple[int, int, int]]) -> None:
        """Have lines written, each given by its turn, its position within the turn, and its number."""
        self._each("INSERT INTO chosen VALUES (?, ?, ?)", chosen)

    def chosen(self) -> Iterator[str]:
        """The lines to write, in their order."""
        found = self._rows("SELECT line FROM chosen CROSS JOIN lines USING (number) ORDER BY turn, position")
        return (_unpacked(line) for (line,) in found)

    def add_graph(
        self, tasks: Iterable[tuple[str, int, int, str]], links: Iterable[tuple[str, str, int]]
    ) -> None:
        """Add tasks (id, is alive, is unfinished, parent) and links (source, target, blocks)."""
        self._each("INSERT INTO tasks VALUES (?, ?, ?, ?)", tasks)
        self._each("INSERT INTO links VALUES (?, ?, ?)", links)

    def loose_ends(self) -> Iterator[tuple[str, str, bool]]:
        """The links and parents that lead to no living task here, each with whether to a deleted one."""
        return self._rows(
            """SELECT source, target, id IS NOT NULL FROM (
                SELECT id AS source, parent AS target FROM tasks WHERE is_alive AND parent != ''
                UNION ALL SELECT source, target FROM links
            ) LEFT JOIN tasks ON id = target WHERE is_alive IS NOT 1"""
        )

    def looped(self) -> list[str]:
        """The unfinished tasks here that are in a loop, or between two."""
        pairs = "SELECT one.rowid, other.rowid FROM {} WHERE one.is_open AND other.is_open"
        parents = pairs.format("tasks AS one CROSS JOIN tasks AS other ON other.id = one.parent")
        blockers = pairs.format(
            "links CROSS JOIN tasks AS one ON blocks AND one.id = source "
            "CROSS JOIN tasks AS other ON other.id = target"
        )
        found = to_json([*loops.among(self._rows(parents), self._rows(blockers))])
        named = self._rows("SELECT id FROM tasks WHERE rowid IN (SELECT value FROM json_each(?))", found)
        return sorted(task for (task,) in named)

    def add_remarks(self, topic: int, subjects: Iterable[str]) -> None:
        """Note what a topic, by any number that stands for it, is about."""
        self._each("INSERT OR IGNORE INTO remarks VALUES (?, ?)", ((topic, _packed(one)) for one in subjects))

    def remarks(self, topic: int, most: int) -> tuple[int, tuple[str, ...]]:
        """How many different subjects the topic has, and the first of them."""
        [(count,)] = self._rows("SELECT count(*) FROM remarks WHERE topic = ?", topic)
        first = self._rows("SELECT subject FROM remarks WHERE topic = ? ORDER BY rowid LIMIT ?", topic, most)
        return count, tuple(_unpacked(subject) for (subject,) in first)


def _packed(text: str) -> str | bytes:
    """What is not UTF-8 must last until it is refused by name."""
    return text if text.isascii() else text.encode(errors="surrogatepass")


def _unpacked(data: str | bytes) -> str:
    return data if isinstance(data, str) else data.decode(errors="surrogatepass")
