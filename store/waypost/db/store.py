"""An open store: its connections, one a thread, and its transactions."""

import errno
import gc
import json
import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import peewee
from peewee import BaseQuery, Model, ModelSelect, SqliteDatabase

from waypost.db import location
from waypost.db.lock import WriteLock
from waypost.db.prepared import Statement
from waypost.errors import StoreDamaged, StoreError
from waypost.hints import Hint

Row = TypeVar("Row", bound=Model)
Value = TypeVar("Value")

PATIENCE_SECONDS = 15.0
_MOST_VALUES = 500  # in one list of a statement
_MOST_READ_ONCE = 50  # so that a long snapshot does not fill the memory
_BULK = {"cache_size": -48_000, "wal_autocheckpoint": 10_000}  # in KiB, and in pages
_BULK_GARBAGE = 200_000  # new objects between collections, which is more than a step keeps alive
START_AGAIN = (Hint("put back a backup", "restore", "PATH"), Hint("start anew", "init"))


class _Transaction(threading.local):
    mode: str | None = None
    changed = False
    read_once: dict[object, Any] | None = None


class _Database(SqliteDatabase):
    """Follows its path: a restore replaces a damaged file, and what went to the old one would be lost."""

    def __init__(self, path: str, uri: str, **options: Any) -> None:
        super().__init__(uri, uri=True, **options)
        self._path = path
        self._opened = threading.local()

    def connect(self, reuse_if_open: bool = False) -> bool:
        if self.is_closed():
            self._opened.inode = self._inode()
        return super().connect(reuse_if_open)

    def let_go_if_replaced(self) -> None:
        if not self.is_closed() and self._opened.inode != self._inode():
            self.close()

    def _inode(self) -> int | None:
        try:
            return os.stat(self._path).st_ino
        except OSError:
            return None


def _is_damage(error: Exception) -> bool:
    signs = ("malformed", "not a database", "no such table", "Could not decode", "unsupported file format")
    return any(sign in str(error) for sign in signs)


@cache
def _columns(table: Any, description: Any) -> tuple[list[str], list[tuple[str, Callable[[Any], Any]]]]:
    """The names of a cursor's columns, and how to read those that are neither text nor a number."""
    names = [column[0] for column in description]
    others = (
        c for c in table._meta.sorted_fields if not isinstance(c, peewee.TextField | peewee.IntegerField)
    )
    return names, [(column.name, column.python_value) for column in others if column.name in names]


class Store:
    """An open store. It runs queries on this thread's connection, inside `reading` or `writing`."""

    def __init__(self, folder: str, *, file_name: str = location.DATABASE) -> None:
        self.folder = folder
        self.path = os.path.join(folder, file_name)
        self.patience = PATIENCE_SECONDS
        self._following = _Database(
            self.path,
            location.database_uri(folder, file_name),
            timeout=PATIENCE_SECONDS,
            pragmas={"mmap_size": 0, "journal_size_limit": 1 << 24},
        )
        self.database: SqliteDatabase = self._following
        self.on_begin: Callable[[Store], object] | None = None
        self._transaction = _Transaction()

    def close(self) -> None:
        """Close this thread's connection."""
        self.database.close()

    def sql(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        """Run SQL text. Only `db/` does; the rest hands Peewee queries to the methods below."""
        cursor: sqlite3.Cursor = self.database.execute_sql(statement, parameters)
        return cursor

    def sql_each(self, statement: str, rows: Sequence[Sequence[object]]) -> int:
        """Run SQL text once for each row of parameters. Returns how many rows that changed."""
        return self.database.connection().executemany(statement, rows).rowcount if rows else 0

    def sql_among(self, statement: str, values: Collection[object], *parameters: object) -> list[Any]:
        """The rows of SQL text whose `IN ()` is filled with the values. Other parameters come before it.

        The values are bound, and not passed as JSON, which would cut an id short at a NUL.
        """
        found: list[Any] = []
        listed = list(values)
        for start in range(0, len(listed), _MOST_VALUES):
            some = listed[start : start + _MOST_VALUES]
            filled = statement.replace("IN ()", f"IN (?{',?' * (len(some) - 1)})")
            found += self.sql(filled, *parameters, *some)
        return found

    def run(self, query: BaseQuery | Statement) -> Any:
        """Run an insert, an update or a delete."""
        return self.tuples(query) if isinstance(query, Statement) else query.execute(self.database)

    def tuples(self, query: BaseQuery | Statement) -> sqlite3.Cursor:
        """The selected columns as SQLite holds them: a boolean is 0 or 1, and JSON is text."""
        if isinstance(query, Statement):
            return self.sql(query.text, *query.parameters)
        cursor: sqlite3.Cursor = self.database.execute(query)
        return cursor

    def scalars(self, query: BaseQuery | Statement) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.tuples(query)]

    def scalar(self, query: BaseQuery | Statement) -> Any:
        """The first column of the first row, or None."""
        found = self.tuples(query).fetchone()
        return None if found is None else found[0]

    def exists(self, query: "ModelSelect[Any] | Statement") -> bool:
        """Whether the query has a row."""
        if not isinstance(query, Statement):
            query = query.select(peewee.SQL("1")).limit(1)
        return self.tuples(query).fetchone() is not None

    def rows(self, query: "ModelSelect[Row] | Statement") -> list[Row]:
        """Whole rows of one table. Peewee would spell out every column, which takes longer than the query."""
        whole = query if isinstance(query, Statement) else query.select(peewee.SQL("*"))
        return self._models(query.model, self.tuples(whole))

    def first(self, query: "ModelSelect[Row] | Statement") -> Row | None:
        """The first row, or None. A prepared query brings its own limit."""
        return next(iter(self.rows(query if isinstance(query, Statement) else query.limit(1))), None)

    def get(self, table: type[Row], key: object) -> Row | None:
        """The row with this primary key, or None."""
        column = table._meta.get_primary_keys()[0].column_name
        return next(iter(self.select(table, f'"{column}" = ?', key)), None)

    def select(self, table: type[Row], condition: str, *parameters: object) -> list[Row]:
        """For everyday queries, where building one would cost more than running it."""
        return self._models(
            table, self.sql(f"SELECT * FROM {table._meta.table_name} WHERE {condition}", *parameters)
        )

    def _models(self, table: type[Row], cursor: sqlite3.Cursor) -> list[Row]:
        # Peewee's own way sets each column through a descriptor, which takes ten times as long.
        names, converted = _columns(table, cursor.description)
        found = []
        for values in cursor:
            row = object.__new__(table)
            row.__data__ = data = dict(zip(names, values, strict=True))
            for name, convert in converted:
                data[name] = convert(data[name])
            found.append(row)
        return found

    def count(self, query: "ModelSelect[Any]") -> int:
        """How many rows the query has."""
        return int(self.database.execute(query.select(peewee.SQL("count(*)")).order_by()).fetchone()[0])

    def once(self, read: Callable[..., Value], *arguments: object) -> Value:
        """`read(store, *arguments)`, which runs only once in a snapshot. Do not change what it returns."""
        kept, key = self._transaction.read_once, (read, arguments)
        if kept is None or (key not in kept and len(kept) >= _MOST_READ_ONCE):
            return read(self, *arguments)
        if key not in kept:
            kept[key] = read(self, *arguments)
        found: Value = kept[key]
        return found

    def local_value(self, key: str, default: Any = None) -> Any:
        """A setting or a counter of this copy of the store."""
        found = self.sql("SELECT value FROM local_values WHERE key = ?", key).fetchone()
        return default if found is None else json.loads(found[0])

    def set_local_value(self, key: str, value: object) -> None:
        """Save a JSON value that is never synced."""
        self.sql("REPLACE INTO local_values (key, value) VALUES (?, ?)", key, json.dumps(value))

    @property
    def is_writing(self) -> bool:
        """Whether this thread is inside a write."""
        return self._transaction.mode == "write"

    def mark_changed(self) -> None:
        """Wake the watchers once this transaction commits."""
        self._transaction.changed = True

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Read from one consistent snapshot. It takes no lock."""
        if self._transaction.mode:
            yield
            return
        with self.explaining_failures(), self._begun("read", "BEGIN"):
            yield

    @contextmanager
    def writing(self, *, durable: bool = True, patience: float | None = None) -> Iterator[None]:
        """Write all or nothing, under the write lock. What can be lost, like a lease, is not `durable`."""
        if self.is_writing:
            yield
            return
        assert self._transaction.mode is None, "a read cannot become a write"
        self._transaction.changed = False
        with self.explaining_failures():
            self._following.let_go_if_replaced()
            self.sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with self.lock(patience), self._begun("write", "BEGIN IMMEDIATE"):
                yield
        if self._transaction.changed:
            self.announce()

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Use a larger cache, fewer checkpoints and fewer collections of garbage, as suits a long job."""
        usual = gc.get_threshold()
        is_outermost = 0 < usual[0] < _BULK_GARBAGE
        if is_outermost:
            gc.set_threshold(_BULK_GARBAGE)
        try:
            with self.with_pragmas(**_BULK):
                yield
        finally:
            if is_outermost:
                gc.set_threshold(*usual)

    @contextmanager
    def with_pragmas(self, **pragmas: int) -> Iterator[None]:
        """Set these pragmas for a while, then put back what they were."""
        with self.explaining_failures():
            usual = {name: self.sql(f"PRAGMA {name}").fetchone()[0] for name in pragmas}
            self._set(pragmas)
        try:
            yield
        finally:
            with suppress(sqlite3.Error, peewee.PeeweeException):
                self._set(usual)

    def _set(self, pragmas: dict[str, int]) -> None:
        for name, value in pragmas.items():
            self.sql(f"PRAGMA {name} = {value}").fetchall()

    def lock(self, patience: float | None = None) -> WriteLock:
        """The write lock, not yet taken."""
        return WriteLock(self.folder, self.patience if patience is None else patience)

    def announce(self) -> None:
        """Wake the watchers now."""
        location.announce(self.folder)

    @contextmanager
    def _begun(self, mode: str, begin: str) -> Iterator[None]:
        # Not Peewee's atomic(), whose failed rollback would hide a full disk.
        self._following.let_go_if_replaced()
        connection = self.database.connection()
        connection.execute(begin)
        self._transaction.mode, self._transaction.read_once = mode, {} if mode == "read" else None
        try:
            if self.on_begin:
                self.on_begin(self)
            yield
            connection.execute("COMMIT")
        finally:
            self._transaction.mode = self._transaction.read_once = None
            if connection.in_transaction:
                with suppress(sqlite3.Error):
                    connection.execute("ROLLBACK")

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Turn a failure of SQLite or of the disk into a StoreError that names the cause and the fix."""
        try:
            yield
        except (sqlite3.Error, peewee.PeeweeException, OSError) as error:
            raise self._explained(error) from error

    def _explained(self, error: Exception) -> StoreError:
        cause = str(error)
        code = error.errno if isinstance(error, OSError) else None
        if code in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in cause:
            return StoreError(
                f"The disk that holds {self.folder} is full; nothing was written. Free some space."
            )
        # What SQLite says when it has no room for the log's index, or meets a quota or a size limit.
        if code == errno.EFBIG or "disk I/O error" in cause:
            return StoreError(
                f"The disk that holds {self.folder} is full or failing ({cause}). Free some space.",
                Hint("check the store, if there is space", "doctor"),
            )
        if _is_damage(error):
            return StoreDamaged(
                f"The store in {self.folder} is damaged ({cause}).",
                Hint("see what can be repaired", "doctor"),
            )
        if code == errno.ENOENT or ("unable to open" in cause and self.is_gone()):
            return StoreError(f"The store in {self.folder} is gone.", *START_AGAIN)
        if (
            code in (errno.EACCES, errno.EPERM, errno.EROFS)
            or "readonly" in cause
            or "unable to open" in cause
        ):
            return StoreError(
                f"Cannot write to the store in {self.folder} ({cause}). Check that folder's permissions; "
                "in an agent's sandbox, add it to the writable folders."
            )
        return StoreError(f"The store in {self.folder} failed: {cause}. Check the disk and try again.")

    def data_version(self) -> int:
        """A number that differs, on this thread, after any other connection's commit."""
        with self.explaining_failures():
            return int(self.sql("PRAGMA data_version").fetchone()[0])

    def is_gone(self) -> bool:
        """Whether the database file no longer exists."""
        try:
            os.stat(self.path)
        except OSError as error:
            return error.errno == errno.ENOENT
        return False
