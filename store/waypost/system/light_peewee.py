"""Importing this loads Peewee without psycopg, which Peewee would load whenever it is installed.

The driver takes longer to load than all of Waypost. A program that goes on to use Peewee with PostgreSQL
gets it when it makes its first such database.
"""

import sys
import threading
from contextlib import suppress
from typing import Any


class _Hider:
    """An import finder that hides psycopg from one thread. The program's other threads still find it."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, name: str, *_: object) -> None:
        if name == "psycopg" and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name)


def _load() -> None:
    hider: Any = _Hider()
    sys.meta_path = [hider, *sys.meta_path]  # a new list, since another thread may be walking the old one
    try:
        import peewee as loaded
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not hider]
    peewee: Any = loaded
    plain_init = peewee.PostgresqlDatabase.init

    def init(*arguments: Any, **options: Any) -> Any:
        if peewee.psycopg is None:
            with suppress(ImportError):
                _hand_over_driver(peewee)
        return plain_init(*arguments, **options)

    peewee.PostgresqlDatabase.init = init


def _hand_over_driver(peewee: Any) -> None:
    """Set what Peewee would have set, had it found psycopg while it loaded."""
    import psycopg
    from psycopg.types.json import Json, Jsonb

    status, adapter = psycopg.pq.TransactionStatus, peewee.Psycopg3Adapter
    adapter.txn_idle, adapter.txn_inerror, adapter.txn_unknown = status.IDLE, status.INERROR, status.UNKNOWN
    vars(peewee).update(TransactionStatus=status, Json_pg3=Json, Jsonb_pg3=Jsonb, psycopg=psycopg)


if not {"peewee", "psycopg"} & sys.modules.keys():
    _load()
