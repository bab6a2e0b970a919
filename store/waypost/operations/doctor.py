"""Checking a store against its journal, and repairing it. Both work on a store that will not open."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Literal

from waypost.db import audit, journal, location, redaction, replacement, schema, skew
from waypost.db.all_tables import LOCAL_TABLES
from waypost.db.local import EventRow
from waypost.db.store import Store
from waypost.errors import NoStore, StoreDamaged, StoreError, WaypostError
from waypost.hints import Hint, Message
from waypost.operations import pruning
from waypost.system import git
from waypost.system.gitdir import as_text
from waypost.system.processes import this_machine
from waypost.util.frozen import Frozen
from waypost.util.text import counted, one_line

_FIX = Hint("repair it", "doctor", fix=True)
_RESTORE = Hint("list the backups to put back", "restore")
_PRUNE = Hint("remove them", "backup", prune=True)
_MUCH_ROOM = 100_000_000  # bytes
_BEYOND_REPAIR = "The journal itself is damaged, so nothing can be rebuilt from it."


class Check(Frozen):
    """One finding. Unless the state is `ok`, the message has the fix."""

    subject: str
    state: Literal["ok", "todo", "broken"]
    message: str


def examine(folder: str) -> list[Check]:
    """Check one snapshot, taking no lock. It stops at a fault that makes the later checks meaningless."""
    try:
        with closing(schema.open_store(folder)) as store, store.reading():
            return list(_checks(store))
    except NoStore:
        return [_broken("file", f"The database in {folder} is missing.", _RESTORE)]
    except StoreDamaged as error:
        return [_damaged(folder, str(error.__cause__))]
    except StoreError as error:
        return [_broken("file", error.cause, *error.hints)]


def surroundings(folder: str, cwd: str) -> list[Check]:
    """Check that git answers in the caller's checkout, if there is one, and that it has no second store."""
    found = []
    if other := location.second_store(folder):
        cause = f"The store in {as_text(other)} is not joined to this one yet. Any other command tries that."
        found.append(
            Check(subject="stores", state="todo", message=f"{cause} If it stays, check it with WAYPOST_DIR.")
        )
    if worktree := git.worktree_of(cwd):
        try:
            git.dirty_files(worktree)
            if commit := git.checkout(cwd).commit:
                git.ask(worktree, "rev-list", "--max-count=100", commit, "--")
            found.append(_ok("git", "Git answers in this checkout."))
        except git.GitFailed as error:
            found.append(_broken("git", f"Stale memory and uncommitted work are unknown. {error.cause}"))
    return found


def team_link(folder: str) -> list[Check]:
    """Check the link to the store's hub, if it has one. Local work goes on when the hub is down."""
    if not os.path.exists(os.path.join(folder, location.TEAM)):
        return []
    from waypost.operations import team

    try:
        state = team.status_of(folder)
    except StoreError as error:
        return [_broken("team", f"The team's link was not checked. {error.cause}")]
    unsent = f"{counted(state.unsent, 'event')} unsent" if state.unsent else "nothing unsent"
    if state.problem or not state.connected:
        said = f"Team {state.project}, {unsent}. {state.problem or 'The hub has not answered yet.'}"
        found = Check(subject="team", state="todo", message=said)
    else:
        found = _ok("team", f"Connected to the project {state.project} at {state.url}, {unsent}.")
    return [found, *(Check(subject="team", state="todo", message=line) for line in state.skipped)]


def _checks(store: Store) -> Iterator[Check]:
    if faults := audit.file_faults(store):
        yield _damaged(store.folder, faults[0].splitlines()[-1])
        return
    yield _ok("file", f"The database in {store.folder} is sound.")
    if unreadable := audit.unreadable_events(store):
        count = counted(len(unreadable), "event")
        yield _broken("journal", f"Cannot read {count} of the journal: {_some(unreadable)}.", _RESTORE)
        return
    events = store.count(EventRow.select())
    yield _ok("journal", f"The journal reads: {counted(events, 'event')}.")
    if missing := audit.missing_tables(store):
        yield _broken("tables", f"Tables are missing: {_some(missing)}.", _FIX)
        return
    drift = audit.drift(store)
    if drift.rows:
        yield _broken("tables", f"The tables differ from the journal in {_records(drift.rows)}.", _FIX)
    else:
        yield _ok("tables", f"The tables match the journal: {counted(drift.records, 'record')}.")
    if drift.entries:
        yield _broken("search", f"The search index is wrong for {_records(drift.entries)}.", _FIX)
    elif not audit.is_search_sound(store):
        yield _broken("search", "The search index is damaged.", _FIX)
    else:
        yield _ok("search", "The search index matches the journal.")
    if redaction.is_purge_due(store):
        yield _broken("redaction", "Redacted text may still lie in the database's files.", _FIX)
    if (size := sum(one.bytes for one in pruning.old_backups(store.folder))) > _MUCH_ROOM:
        cause = f"Automatic backups over {pruning.KEEP_DAYS} days old take {size // 1_000_000:,} MB."
        yield Check(subject="backups", state="todo", message=Message(cause, (_PRUNE,)))
    for wrong in skew.standing(store, this_machine(), int(time.time() * 1000)):
        yield Check(subject="clocks", state="todo", message=wrong.sentence())


def _damaged(folder: str, cause: str) -> Check:
    return _broken(
        "file",
        f"The database in {folder} is damaged ({one_line(cause, 100)}).",
        Hint("save it if its journal still reads", "doctor", fix=True),
        _RESTORE,
    )


def _records(keys: set[journal.Key]) -> str:
    return f"{counted(len(keys), 'record')}: {_some(record for _, record in keys)}"


def _some(names: Iterable[str]) -> str:
    ordered = sorted(map(str, names))
    return ", ".join(one_line(name, 60) for name in ordered[:3]) + " and more" * (len(ordered) > 3)


def _ok(subject: str, message: str) -> Check:
    return Check(subject=subject, state="ok", message=message)


def _broken(subject: str, cause: str, *hints: Hint) -> Check:
    return Check(subject=subject, state="broken", message=Message(cause, hints))


def fix(folder: str, progress: journal.Progress | None = None) -> Check:
    """Make the store match its journal again. No event changes, so it is safe to kill and to repeat."""
    try:
        aside = _rebuild(folder, progress)
    except NoStore:
        return _broken("fix", "There is no journal to rebuild from.")
    except WaypostError as error:
        return _broken("fix", error.cause, *error.hints)
    return _ok(
        "fix", "Rebuilt from the journal." + (f" The damaged file is kept as {aside}" if aside else "")
    )


def _rebuild(folder: str, progress: journal.Progress | None) -> str | None:
    """Rebuild in place, or else in a new file. Returns where a damaged file was put aside."""
    try:
        with closing(schema.open_store(folder)) as store, store.in_bulk():
            _mend(store, progress)
    except StoreDamaged:
        return _salvage(folder, progress)
    return None


def _mend(store: Store, progress: journal.Progress | None) -> None:
    with store.reading():
        if audit.file_faults(store):
            raise StoreDamaged
        _require_journal(store)
        missing = audit.missing_tables(store)
        is_search_missing = any(name.startswith("search_") for name in missing)
        is_search_lost = is_search_missing or not audit.is_search_sound(store)
    if missing or is_search_lost:
        with store.writing():
            schema.create_missing(store, with_search=is_search_lost)
    journal.rebuild(store, progress)
    with store.reading():
        has_strays = not audit.is_search_as_listed(store)  # the entries of damaged rows could not be removed
    if has_strays:
        with store.writing():
            schema.create_missing(store, with_search=True)
        journal.rebuild(store, progress)
    redaction.purge_if_due(store)


def _salvage(folder: str, progress: journal.Progress | None) -> str | None:
    """Move the journal to a new file. Writers wait, since what they wrote to the old one would be lost."""
    with replacement.scratch_folder(folder) as scratch, closing(Store(folder)) as old, old.lock():
        schema.create(scratch)
        with closing(schema.open_store(scratch)) as draft:
            try:
                with draft.writing(), old.reading():
                    if schema.check_version(old) != schema.current_version():
                        raise StoreDamaged
                    for table in LOCAL_TABLES:
                        replacement.copy_table(old, draft, table)
            except StoreDamaged:
                raise StoreError(_BEYOND_REPAIR, _RESTORE) from None
            _require_journal(draft)
            journal.rebuild(draft, progress)
            old.close()
            aside = replacement.swap(folder, draft)
    location.announce(folder)
    return aside


def _require_journal(store: Store) -> None:
    if audit.unreadable_events(store):
        raise StoreError(_BEYOND_REPAIR, _RESTORE)
