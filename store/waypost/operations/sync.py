"""Syncing with other clones: read the branch, then commit and push whatever it lacks."""

import fcntl
import os
import random
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from waypost import settings
from waypost.db import journal, location, membership
from waypost.db.call import Call
from waypost.db.lock import WriteLock
from waypost.errors import Refused, StoreBusy, SyncFailed, WaypostError
from waypost.exchange.sync import ledger, segments
from waypost.exchange.sync.git import SYNCING, Branch, Runner
from waypost.exchange.sync.ledger import Ledger, Receiver
from waypost.exchange.sync.remote import Remote
from waypost.hints import Hint
from waypost.operations import waking
from waypost.results.sync import Destination, Synced
from waypost.system import processes
from waypost.util.text import counted
from waypost.views import conflicts

_TRIES = 40
_HUB_SECONDS = 15.0  # with no event moving
_PICKING_UP = "sync.picking_up"
_PUSHED_TO = "sync.pushed_to"


def destination(call: Call, remote: str | None = None) -> Destination:
    """Where a sync would push, so that a person can be asked before the first one."""
    if call.worktree is None and location.is_joined(call.store.folder):
        return Destination(remote=None, address=None, branch=settings.get(call, "sync_branch"), is_new=False)
    branch = _branch(call, interactive=False)
    chosen = Remote.choose(branch, remote, ledger.status(call).remote)
    address = chosen.address() if chosen else None
    with call.store.reading():
        is_new = address is not None and address not in call.store.local_value(_PUSHED_TO, [])
    return Destination(
        remote=chosen.name if chosen else None, address=address, branch=branch.name, is_new=is_new
    )


def sync(
    call: Call,
    remote: str | None = None,
    *,
    send: bool = True,
    interactive: bool = False,
    verify: bool = True,
    progress: journal.Progress | None = None,
) -> Synced:
    """Receive what is new and, with `send`, push what the branch lacks.

    Git may prompt for a password only when `interactive`. `progress` hears the count of events read.
    Without `verify`, the project's pre-push hook is skipped. Only a `remote` that is named may be empty.
    In a team the hub comes first, and git is used beside it only where there is a remote.
    """

    def by_git() -> Synced:
        return _by_git(call, remote, send=send, interactive=interactive, verify=verify, progress=progress)

    if not (joined := membership.read(call.store.folder)):
        return by_git()
    failure = _with_hub(call, progress)
    if remote or destination(call).remote:
        done = by_git()
        if done.received and not failure:
            failure = _with_hub(call, progress)
        if failure:  # not an error, which in a pre-push hook would stop the push
            call.warn(f"The hub was left out. {failure.cause}", *failure.hints)
        return replace(done, hub=None if failure else joined.url)
    if failure:
        raise failure
    counts = {"received": 0, "sent": 0, "unsent": 0, "conflicts": conflicts.conflicts(call).total}
    branch = settings.get(call, "sync_branch")
    return Synced(remote=None, branch=branch, records={}, machines=(), damaged=(), hub=joined.url, **counts)


def _with_hub(call: Call, progress: journal.Progress | None) -> WaypostError | None:
    """Wait until the relay has nothing left to move. Returns what stopped it."""
    from waypost.team import link

    failure = None
    try:
        link.ask(call.store.folder, {"kind": link.FLUSH}, _HUB_SECONDS, progress)
    except WaypostError as error:
        failure = error
    said = link.status(call.store.folder)
    for line in said.skipped:
        call.warn(line)
    if failure and said.unsent:
        return type(failure)(
            f"The hub lacks {counted(said.unsent, 'event')}. {failure.cause}", *failure.hints
        )
    return failure


def _by_git(
    call: Call,
    remote: str | None,
    *,
    send: bool,
    interactive: bool,
    verify: bool,
    progress: journal.Progress | None,
) -> Synced:
    branch = _branch(call, interactive)
    chosen = Remote.choose(branch, remote, ledger.status(call).remote)
    receiver, sent = Receiver(call, branch, progress), 0
    if _is_inside_a_sync(call):
        call.warn("This sync was started by a git hook of another, so it leaves the work to that one.")
        return _report(call, branch, chosen, receiver, 0)
    verify = verify and settings.get(call, "sync_verify")
    with ExitStack() as stack:
        stack.callback(waking.wake_due, call)  # also when the push fails after something was received
        stack.enter_context(_alone(call))
        # The local branch first: it may hold what no remote has, and it is about to move.
        local = receiver.catch_up(branch.commit_at(branch.ref))
        if send:
            branch.require_movable()
            if chosen:
                now, sent = _push(call, branch, chosen, receiver, verify=verify, is_named=remote is not None)
            else:
                now, sent = _commit(call, branch, local)
            if now.tip:
                branch.move(local.tip, now.tip)
                ledger.save(call.store, ledger.LOCAL, now)
        elif chosen:
            receiver.catch_up(chosen.fetch(), chosen)
        ledger.note_sync(call, chosen.name if chosen else ledger.LOCAL)
    return _report(call, branch, chosen, receiver, sent)


def pick_up(call: Call, progress: journal.Progress | None = None) -> Synced | None:
    """Fill a new store from the branch, or finish doing so. It never pushes, and makes do offline."""
    with call.store.reading():
        is_due = not journal.last_seq(call.store) or call.store.local_value(_PICKING_UP)
    if call.worktree is None or not is_due or _is_inside_a_sync(call):
        return None
    try:
        branch = _branch(call, interactive=False)
        names = branch.git.run("remote").split()
    except SyncFailed:
        return None  # no git, hence no branch
    receiver, source = Receiver(call, branch, progress), None
    with _alone(call):
        _picking_up(call, True)
        for remote in (None, *(Remote(branch, name) for name in sorted(names, key="origin".__ne__))):
            try:
                tip = _latest(call, remote) if remote else branch.commit_at(branch.ref)
                if receiver.catch_up(tip, remote).tip and remote:
                    source = remote
                    break
            except Refused:
                continue  # someone else's branch of that name
        _picking_up(call, False)
        if not (receiver.events or receiver.damaged):
            return None
        ledger.note_sync(call, source.name if source else ledger.LOCAL)
    return _report(call, branch, source, receiver, 0)


def _picking_up(call: Call, is_under_way: bool) -> None:
    with call.store.writing(durable=False):
        call.store.set_local_value(_PICKING_UP, is_under_way)


def _latest(call: Call, remote: Remote) -> str | None:
    try:
        return remote.fetch()
    except SyncFailed:
        call.warn(
            f"{remote.name} did not answer, and may hold this project's memory.", Hint("try it again", "sync")
        )
        return remote.last_fetched()


def _branch(call: Call, interactive: bool) -> Branch:
    if call.worktree is None:
        raise Refused(
            "Sync travels by git, and this folder is in no repository. Make one with `git init`.",
            Hint("carry the store as a file instead", "export"),
        )
    return Branch(
        Runner(call.cwd, interactive, os.path.realpath(call.store.folder)), settings.get(call, "sync_branch")
    )


def _is_inside_a_sync(call: Call) -> bool:
    """Whether a git hook of this store's running sync started this process, which so cannot wait for it."""
    if os.environ.get(SYNCING) == os.path.realpath(call.store.folder):
        return True
    # Some hook runners clear the environment.
    with suppress(OSError), open(os.path.join(call.store.folder, location.SYNC_LOCK)) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            holder = processes.key_of(lock.read().strip())
            return any(process.key == holder for process in processes.ancestors())
    return False


@contextmanager
def _alone(call: Call) -> Iterator[None]:
    """Hold the sync lock. It is not the write lock, so agents keep writing while git waits."""
    with call.store.explaining_failures(), ExitStack() as held:
        try:
            held.enter_context(WriteLock(call.store.folder, call.store.patience, location.SYNC_LOCK))
        except StoreBusy:
            raise Refused("Another sync of this store is running. Try again when it ends.") from None
        yield


def _commit(call: Call, branch: Branch, known: Ledger) -> tuple[Ledger, int]:
    with call.store.reading():
        gaps = known.gaps(journal.last_seq(call.store))
    if not gaps:
        return known, 0
    message = f"[skip ci] Add {counted(ledger.size(gaps), 'event')} from {call.machine}\n"
    tip = branch.commit(known.tip, segments.pack(ledger.lines_in(call.store, gaps)), message, call.now)
    return known.carrying(gaps)._replace(tip=tip), ledger.size(gaps)


def _push(
    call: Call, branch: Branch, remote: Remote, receiver: Receiver, *, verify: bool, is_named: bool
) -> tuple[Ledger, int]:
    for attempt in range(_TRIES):
        known = receiver.catch_up(remote.fetch(), remote)
        if remote.is_empty and not is_named and destination(call, remote.name).is_new:
            # Not an error, which in a pre-push hook would stop the very push that mends it.
            call.warn(
                f"Nothing was sent: {remote.name} is empty, and {branch.name} would become its default "
                "branch. Push your code first.",
                Hint("keep only memory there", "sync", remote=remote.name),
            )
            return known, 0
        now, sent = _commit(call, branch, known)
        if not (sent and now.tip):
            return now, 0
        if remote.push(now.tip, known.tip, verify=verify):
            if remote.is_empty:
                call.warn(
                    f"{branch.name} is the only branch at {remote.name}, so a forge makes it the default. "
                    "If code goes there later, change the default branch."
                )
            address = remote.address()
            with call.writing():
                ledger.save(call.store, remote.name, now)
                call.store.set_local_value(
                    _PUSHED_TO, sorted({*call.store.local_value(_PUSHED_TO, []), address})
                )
            return now, sent
        time.sleep(random.SystemRandom().uniform(0, min(0.05 * 2**attempt, 1)))
    raise SyncFailed(f"{remote.name} kept changing for {_TRIES} tries. Nothing is lost; sync again.")


def _report(call: Call, branch: Branch, remote: Remote | None, receiver: Receiver, sent: int) -> Synced:
    if receiver.was_rewritten and remote:
        call.warn(f"The branch at {remote.name} had lost events that this store still holds.")
    if receiver.newer:
        call.warn(
            f"{counted(receiver.newer, 'event')} came from a newer Waypost. They are kept and passed on, and "
            "take effect here once you upgrade."
        )
    for path, fault in list(receiver.damaged.items())[:5]:
        call.warn(
            f"The segment {path} is damaged: {fault}. Any clone that has its events will send them again."
        )
    return Synced(
        remote=remote.name if remote else None,
        branch=branch.name,
        received=receiver.events,
        sent=sent,
        unsent=ledger.status(call).unsent,
        records=receiver.records(),
        machines=tuple(name for name, _ in receiver.machines.most_common()),
        conflicts=conflicts.conflicts(call).total,
        damaged=tuple(receiver.damaged),
    )
