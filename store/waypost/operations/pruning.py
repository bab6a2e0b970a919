"""Removing the backups that Waypost made unasked. Those that a person made are never touched."""

import os
import re
import time
from contextlib import suppress
from datetime import datetime

from waypost.db import location
from waypost.db.store import Store
from waypost.operations.backups import Backup

KEEP_DAYS = 30
_DAY_SECONDS = 86_400
_AUTOMATIC = re.compile(
    r"(\d{8}T\d{6}Z)-(?:(?:schema-\d+|before-restore)-[0-9a-f]{4}\.db|damaged-[0-9a-f]{4}\.db\.bad(?:-wal)?)"
)


def old_backups(folder: str) -> list[Backup]:
    """The automatic backups that are older than `KEEP_DAYS`, oldest first."""
    backups, found = os.path.join(folder, location.BACKUPS), []
    with Store(folder).explaining_failures():
        for name in sorted(os.listdir(backups)) if os.path.isdir(backups) else ():
            path = os.path.join(backups, name)
            if (named := _AUTOMATIC.fullmatch(name)) and os.path.isfile(path):
                with suppress(ValueError, FileNotFoundError):
                    # By its name, since a damaged file keeps the time of its last write.
                    made_at = datetime.fromisoformat(named[1])
                    if time.time() - made_at.timestamp() >= KEEP_DAYS * _DAY_SECONDS:
                        found.append(Backup(path=path, made_at=made_at, bytes=os.path.getsize(path)))
    return found


def prune(folder: str) -> list[Backup]:
    """Remove the old automatic backups, and return them."""
    found = old_backups(folder)
    with Store(folder).explaining_failures():
        for one in found:
            with suppress(FileNotFoundError):
                os.remove(one.path)
    return found
