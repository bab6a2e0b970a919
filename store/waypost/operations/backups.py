"""Making a backup, and putting one back."""

import os
from contextlib import closing, suppress
from datetime import datetime

from waypost.db import audit, journal, location, membership, redaction, replacement, schema
from waypost.db.call import Call
from waypost.db.local import AgentRow, EventRow
from waypost.db.store import Store
from waypost.errors import BadInput, NoStore, NotFound, Refused, StoreDamaged, StoreError
from waypost.hints import Hint
from waypost.util.frozen import Frozen
from waypost.util.times import to_datetime

_CATCH_UP_SECONDS = 3.0


class Backup(Frozen):
    path: str
    made_at: datetime
    bytes: int


class Restored(Frozen):
    """`previous` holds what was replaced: a backup, or with `was_damaged` the file as it was."""

    path: str
    events: int
    previous: str | None
    was_damaged: bool
    team: str | None  # the project on a hub that the store is in


def store_folder(cwd: str, *, must_exist: bool = True) -> str:
    """The store's folder, found without opening the store. One that has lost its database still counts."""
    folder, exists = location.find(cwd, os.environ.get("WAYPOST_DIR"))
    if must_exist and not (exists or os.path.exists(os.path.join(folder, location.LOCK))):
        raise NoStore(f"There is no Waypost store for {cwd}.", Hint("make one", "init"))
    return folder


def back_up(call: Call, target: str | None = None) -> Backup:
    """Copy the store into its own backups folder, or to `target`: a new file, or a folder."""
    path = target and os.path.abspath(os.path.join(call.cwd, os.path.expanduser(target)))
    if path and os.path.isdir(path):
        path = os.path.join(path, schema.backup_name("manual"))
    if path and os.path.lexists(path):
        raise Refused(f"{path} already exists. Name a new file, or a folder.")
    if path and not os.access(os.path.dirname(path), os.W_OK):
        raise BadInput(f"Cannot write in {os.path.dirname(path)}. Name a file in a folder of yours.")
    with call.store.reading():
        if audit.file_faults(call.store):
            raise StoreDamaged(
                "The store is damaged, so a backup of it would be too.", Hint("see what is wrong", "doctor")
            )
        return _described(schema.back_up(call.store, "manual", path))


def listed(folder: str) -> list[Backup]:
    """The backups in the store's own folder, newest first."""
    backups = os.path.join(folder, location.BACKUPS)
    with Store(folder).explaining_failures():
        names = os.listdir(backups) if os.path.isdir(backups) else []
        found = [_described(os.path.join(backups, name)) for name in names if name.endswith(".db")]
    return sorted(found, key=lambda one: one.made_at, reverse=True)


def restore(folder: str, name: str) -> Restored:
    """Put a backup in the store's place. `name` is a path, or a file of the backups folder.

    The ledgers of sync and of a team return with the journal that they count, so what is missing comes back.
    """
    path = _find(folder, name)
    with replacement.scratch_folder(folder) as scratch, closing(_checked_copy(path, scratch)) as draft:
        replacement.keep_news_rising(draft)
        is_sound = _is_sound(folder)  # slow, so before the lock
        with Store(folder).lock():
            previous = _keep_current(folder, draft, is_sound=is_sound)
            with draft.writing():
                # What they were told may no longer hold.
                draft.run(AgentRow.update(owes_briefing=True))
            redaction.purge_if_due(draft)
            events = draft.count(EventRow.select())
            if is_sound:
                replacement.overwrite(folder, draft)
            else:
                previous = replacement.swap(folder, draft)
    location.announce(folder)
    was_damaged = bool(previous) and not is_sound
    return Restored(
        path=path, events=events, previous=previous, was_damaged=was_damaged, team=_catch_up(folder)
    )


def _catch_up(folder: str) -> str | None:
    """Have the relay fetch what the backup lacks, if the store is in a team. Returns the team's project."""
    with suppress(StoreError):  # `doctor` names a membership that cannot be read
        if member := membership.read(folder):
            from waypost.team import link

            link.flush(folder, _CATCH_UP_SECONDS)
            return member.project
    return None


def _described(path: str) -> Backup:
    status = os.stat(path)
    return Backup(path=path, made_at=to_datetime(int(status.st_mtime * 1000)), bytes=status.st_size)


def _find(folder: str, name: str) -> str:
    for path in (os.path.abspath(os.path.expanduser(name)), os.path.join(folder, location.BACKUPS, name)):
        if os.path.isfile(path):
            return path
    raise NotFound(f"There is no backup {name}.", Hint("list them", "restore"))


def _checked_copy(path: str, scratch: str) -> Store:
    try:
        return replacement.checked_copy(path, scratch)
    except StoreDamaged:
        raise BadInput(
            f"{path} is damaged or is no Waypost backup; nothing was changed. Choose another.",
            Hint("bring in an export", "import", "PATH"),
        ) from None


def _is_sound(folder: str) -> bool:
    with closing(Store(folder)) as current, suppress(StoreDamaged):
        if current.is_gone():
            return False
        with current.reading():
            schema.check_version(current)
            return not (audit.file_faults(current) or audit.unreadable_events(current))
    return False


def _keep_current(folder: str, draft: Store, *, is_sound: bool) -> str | None:
    """Carry over what a restore must not undo, as far as it reads, and back up a sound store."""
    with closing(Store(folder)) as current:
        with suppress(StoreDamaged if is_sound else StoreError), current.reading():
            if schema.check_version(current) == schema.current_version():
                replacement.carry_over(current, draft)
        journal.receive(draft, redaction.spare_lines(folder))
        return schema.back_up(current, "before-restore") if is_sound else None
