"""One family of errors. Each names its cause, and carries hints at what to do next."""

from waypost import hints as _hints


class WaypostError(Exception):
    """The base of every expected failure. `code` is the stable name that JSON output carries."""

    code = "failed"
    exit_code = 1

    def __init__(self, cause: str = "", *hints: _hints.Hint) -> None:
        super().__init__(cause)
        self.cause = cause
        self.hints = hints
        self.wording: _hints.Wording = _hints.as_command  # the session sets its door's

    def __str__(self) -> str:
        return _hints.Message(self.cause, self.hints, self.wording)

    @property
    def message(self) -> str:
        return str(self)


class StoreError(WaypostError):
    """The store or the system under it failed."""

    code = "store_failed"


class NoStore(StoreError):
    """There is no store here."""

    code = "no_store"


class StoreDamaged(StoreError):
    """SQLite cannot read the file, or part of it."""


class StoreBusy(StoreError):
    """Another process kept the write lock past the deadline."""

    code = "store_busy"


class SyncFailed(WaypostError):
    """Git or its remote failed. The store is whole, and a later sync sends what is left."""

    code = "sync_failed"


class BadInput(WaypostError):
    """The request is wrong whatever the store holds."""

    code = "bad_input"
    exit_code = 2


class SecretFound(BadInput):
    """Some text has the shape of a credential."""

    code = "secret"


class Refused(WaypostError):
    """The request is well formed, but the current state forbids it."""

    code = "refused"
    exit_code = 3


class Outdated(Refused):
    """An edit was made on a version of the record that has since changed."""

    code = "outdated"


class NotFound(WaypostError):
    """Nothing has that id or key."""

    code = "not_found"
    exit_code = 4


class NothingReady(NotFound):
    """There is no task to claim."""
