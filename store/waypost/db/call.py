"""One call by one caller at one moment: the first argument of every operation."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from waypost.db import journal, location, queries, redaction
from waypost.db.events import AGENT, PERSON, Event, new_record_id, random_id
from waypost.db.merge import DELETED, STATE
from waypost.db.record_row import RecordRow
from waypost.db.store import Store
from waypost.db.tables import TaskRow
from waypost.errors import Outdated
from waypost.hints import Hint, Message, Wording, as_command
from waypost.system import git, gitdir
from waypost.system.processes import this_machine
from waypost.util import credentials
from waypost.util.tuples import NamedTuple

if TYPE_CHECKING:
    from waypost.db.grants import Grants

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Caller(NamedTuple):
    """Who is calling: a person or an agent, by name."""

    name: str
    kind: str = PERSON
    host: str | None = None
    # An agent whose host gave no id. It shares its name with others, so it cannot hold a claim.
    anonymous: bool = False
    hooked: bool = False  # it calls through a hook
    parent: str | None = None  # the agent that it is a subagent of

    @property
    def is_agent(self) -> bool:
        return self.kind == AGENT


class HubNeeded(Exception):
    """Rolls back an operation that needs a word from the hub. The session gets it, and runs it again."""


class Call:
    """The store, the caller and the time of one operation, and the warnings that it gathers."""

    def __init__(self, store: Store, caller: Caller, cwd: str, clock: Callable[[], float]) -> None:
        self.store = store
        self.caller = caller
        self.cwd = cwd
        self._clock = clock
        self._checkout: git.Checkout | None = None
        self.now = self.time()
        # What the caller should know beside the result.
        self.warnings: list[Message] = []
        self.wording: Wording = as_command
        self.batch = random_id(12)
        self.allows_secrets = False
        self._after_commit: list[Callable[[], object]] = []
        self._depth = 0  # of `writing`
        # The operation makes a claim, so in a team a refusal may rest on news that has not arrived.
        self.is_claiming = False
        # The operation may be a container's last, so in a team the caller waits a moment for the hub.
        self.awaits_hub = False

    def restart(self) -> None:
        """Make ready to run the operation again, after it was rolled back."""
        self.now = self.time()
        self.warnings.clear()
        self._after_commit.clear()
        if self.grants:
            self.grants.begin_run()

    @cached_property
    def grants(self) -> "Grants | None":
        """The call's dealings with the hub. None unless the store has joined a team."""
        if not os.access(f"{self.store.folder}/{location.TEAM}", os.F_OK):
            return None
        from waypost.db import grants, membership

        joined = membership.read(self.store.folder)
        return grants.Grants(joined.store, self.machine) if joined else None

    def is_here(self, row: TaskRow) -> bool:
        """Whether the task's holder works in this store. In a team, the same name in another is not it."""
        if not self.grants or row.store == self.grants.store_id:
            return True
        if row.store is None:
            return row.machine in (None, self.machine)
        # A store that has left and joined again has another id, and the same leases.
        lease = self.store.first(queries.lease_on(row.id, row.claim))
        return bool(lease and lease.agent)

    def holds(self, row: TaskRow) -> bool:
        """Whether the task's claim is the caller's own."""
        return row.holder == self.caller.name and self.is_here(row)

    def warn(self, cause: str, *hints: Hint) -> None:
        """Add to what the caller is told beside the result."""
        self.warnings.append(self.worded(cause, *hints))

    def worded(self, cause: str, *hints: Hint) -> Message:
        """The cause and its hints, as the caller's door says them."""
        return Message(cause, hints, self.wording)

    def time(self) -> int:
        """The clock as it reads at this instant. Rules use `now`, which holds still."""
        return int(self._clock() * 1000)

    @cached_property
    def repository(self) -> str:
        """The git directory that the caller's worktree shares with the others. Empty outside git."""
        return gitdir.as_text((self.worktree and gitdir.common_git_dir(gitdir.on_disk(self.worktree))) or "")

    def checkout(self) -> git.Checkout:
        """The caller's worktree, branch and commit, read once."""
        if self._checkout is None:
            self._checkout = git.Checkout(self.worktree)
            with self.asking_git("The branch and commit are unknown."):
                self._checkout = git.checkout(self.cwd)
        return self._checkout

    @contextmanager
    def asking_git(self, unknown: str) -> Iterator[None]:
        """If git fails, leave the block and warn of what is `unknown`, giving each reason once."""
        try:
            yield
        except git.GitFailed as error:
            is_told = any(error.cause in warning for warning in self.warnings)
            self.warn(unknown if is_told else f"{unknown} {error.cause}")

    @cached_property
    def worktree(self) -> str | None:
        """The top of the caller's checkout, found without git."""
        return git.worktree_of(self.cwd)

    @property
    def machine(self) -> str:
        return this_machine()

    @contextmanager
    def writing(self, *, with_checkout: bool = False) -> Iterator[None]:
        """Begin a write, in which rules are checked. Git never runs in it, so `checkout` is read first."""
        if with_checkout:
            self.checkout()
        with self.store.writing():
            self.now = self.time()  # the lock may have taken a while
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
            self._require_grants()
        while self._after_commit and not self.store.is_writing:
            self._after_commit.pop(0)()

    def may_retry(self, stop: Exception) -> bool:
        """Whether asking the team's hub could get the operation past the exception that stopped it."""
        return self.is_claiming or isinstance(stop, HubNeeded)

    def _require_grants(self) -> None:
        """It waits for the end of the outermost write, so that several claims make one request."""
        if self.is_claiming and not self._depth and self.grants and self.grants.wanted:
            raise HubNeeded

    def after_commit(self, work: Callable[[], object]) -> None:
        """Do this once the outermost transaction has committed. It is for work that runs git."""
        self._after_commit.append(work)

    def emit(
        self,
        table: type[RecordRow],
        record: str,
        action: str,
        fields: Mapping[str, Any],
        task: str | None = None,
        *,
        blanks: Mapping[str, list[str]] | None = None,
    ) -> None:
        """Append one event to the journal, unless it holds what looks like a credential."""
        caller = self.caller
        if not self.allows_secrets:
            credentials.refuse([record, dict(fields)])
        if table is TaskRow and STATE in fields and self.grants:
            row = self.store.get(TaskRow, record)
            state = self.grants.stamped(row, action, fields[STATE], is_here=not row or self.is_here(row))
            fields = {**fields, STATE: state}
            self.is_claiming |= bool(self.grants.wanted)
            self._require_grants()
        draft = Event(
            clock=self.now * 1000,
            id=random_id(),
            batch=self.batch,
            at=self.now,
            origin=self.machine,
            actor=caller.name,
            actor_kind=caller.kind,
            kind=table.kind,
            record=record,
            action=action,
            task=record if table is TaskRow else task,
            fields=fields,
            replaces={},
            blanks=blanks,
        )
        journal.append(self.store, redaction.marked(self.store, table, draft))

    def add(self, table: type[RecordRow], action: str, fields: Mapping[str, Any]) -> str:
        """Emit a new record, leaving out the fields that say nothing. Returns its id."""
        record = new_record_id()
        said = {name: value for name, value in fields.items() if value not in (None, "", [])}
        self.emit(table, record, action, said, said.get("task"))
        return record

    def delete(self, table: type[RecordRow], record: str, action: str, task: str | None = None) -> None:
        """Emit the event that removes a record's row. Its history stays."""
        self.emit(table, record, action, {DELETED: True}, task)


# Not above `Call`: a quoted name in a generic costs each command two milliseconds.
Operation = Callable[Concatenate[Call, Arguments], Result]


def reading(operation: Operation[Arguments, Result]) -> Operation[Arguments, Result]:
    """Run the operation in one snapshot of the store."""

    @wraps(operation)
    def in_snapshot(call: Call, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with call.store.reading():
            return operation(call, *args, **kwargs)

    return in_snapshot


def writing(operation: Operation[Arguments, Result]) -> Operation[Arguments, Result]:
    """Run the operation in one write transaction."""

    @wraps(operation)
    def in_transaction(call: Call, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with call.writing():
            return operation(call, *args, **kwargs)

    return in_transaction


def writing_with_checkout(operation: Operation[Arguments, Result]) -> Operation[Arguments, Result]:
    """Run the operation in one write transaction, with the caller's checkout read beforehand."""

    @wraps(operation)
    def in_transaction(call: Call, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with call.writing(with_checkout=True):
            return operation(call, *args, **kwargs)

    return in_transaction


def require_version(row: RecordRow, version: int | None) -> None:
    """Refuse an edit that began on an earlier version of the row."""
    if version is not None and version != row.guard:
        raise Outdated(
            f"{row.id} changed after this edit began, so nothing was saved. Look at it again first."
        )
