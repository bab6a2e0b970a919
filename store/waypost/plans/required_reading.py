"""The documents that a plan names, by id or by a file's path."""

import os

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call
from waypost.db.tables import DocumentRow
from waypost.errors import BadInput, NotFound, Refused
from waypost.knowledge import documents


def resolve(call: Call, given: str, source: str) -> str:
    """A stored document's id, or a path from the top of the project."""
    given = limits.line(given, "document's name")
    for spelling in rows.spellings(given):
        if row := call.store.get(DocumentRow, spelling):
            if row.withdrawn:
                raise Refused(f"{row.id} was withdrawn. Name another document.")
            return row.id
    # A Markdown link is relative to the file that holds it.
    for folder in (_top(call), os.path.join(call.cwd, os.path.dirname(source)), call.cwd):
        if os.path.isfile(path := os.path.join(folder, given)):
            return documents.file_name(call, path)
    raise NotFound(
        f"{given[:100]!r} is neither a document's id nor a file in the repository. "
        "`waypost doc list` shows the documents."
    )


def require_room(call: Call, name: str, readers: int) -> None:
    row = _existing(call, name)
    if readers + (len(row.tasks) if row else 0) > limits.ITEMS:
        raise BadInput(
            f"{name} would be linked to more than {limits.ITEMS} tasks. Name it once, for the whole plan, "
            "or unlink old tasks with `waypost doc edit ID --remove-task ID`."
        )


def _existing(call: Call, name: str) -> DocumentRow | None:
    found = call.store.select(DocumentRow, "NOT withdrawn AND ? IN (id, file) ORDER BY born LIMIT 1", name)
    return found[0] if found else None


def _top(call: Call) -> str:
    return call.worktree or os.path.dirname(call.store.folder)
