"""Taking text out of a record's whole history, for good."""

import os

from waypost import settings
from waypost.db import location, redaction
from waypost.db.call import Call
from waypost.db.tables import KnowledgeRow
from waypost.errors import Refused
from waypost.hints import Hint
from waypost.knowledge import decisions, proposals
from waypost.system import git, gitdir
from waypost.util.frozen import Frozen
from waypost.util.text import counted
from waypost.views import kinds
from waypost.work import redactions


class Redaction(Frozen):
    """`not_cleaned` says in words where the text may still be. A task's own trails are removed whole."""

    id: str
    kind: str
    not_cleaned: tuple[str, ...]
    trails_cleaned: int = 0


def redact(call: Call, record: str, *, keep_current: bool = False) -> Redaction:
    """Blank a record's text in all its history. With `keep_current`, only its earlier versions go."""
    with call.writing():
        row = kinds.find(call, record) or redactions.removed(call, record) or kinds.require(call, record)
        if isinstance(row, KnowledgeRow) and proposals.is_needed(call, row):
            raise Refused(
                f"Only a person can redact {row.id}, since one wrote or approved it.",
                Hint("ask for that", "tell", "person", "TEXT"),
            )
        copies = redactions.write(call, row, keep_current=keep_current)
        if not keep_current:
            decisions.warn_if_revived(call, row.id)
        cleaned = redaction.take_trails_cleaned(call.store)
    is_purged = redaction.purge_if_due(call.store)
    left: list[str] = []
    if copies:
        named = ", ".join(f"the {kind} {copy}" for kind, copy in copies)
        left.append(
            call.worded(f"What repeats some of the text: {named}.", Hint("blank one too", "redact", "ID"))
        )
    left += _outside(call)
    if not is_purged:
        left.append(
            call.worded(
                "The write-ahead log, which another process is reading.",
                Hint("clear it once that has ended", "doctor", fix=True),
            )
        )
    if row.kind == "memory":
        left.append(f"The key {row.id} itself, which names the record.")
    if row.kind == "task":
        left.append(
            call.worded(
                "Its notes, checkpoints and verifications, which have their own ids.",
                Hint("find them", "search", "WORDS"),
            )
        )
    return Redaction(id=row.id, kind=row.kind, not_cleaned=tuple(left), trails_cleaned=cleaned)


def _outside(call: Call) -> list[str]:
    folder = os.path.join(call.store.folder, location.BACKUPS)
    backups = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    found = [f"{counted(len(backups), 'backup')} in {folder}: {', '.join(backups[-5:])}."] if backups else []
    # The usual name too: the store may have synced there before the setting changed.
    names = {"waypost", settings.get(call, "sync_branch")}
    refs = (f"refs/{place}/{name}" for name in names for place in ("heads", "remotes/*"))
    branches = None
    try:
        if call.worktree or gitdir.is_git_dir(call.cwd):
            branches = git.ask(call.cwd, "for-each-ref", "--format=%(refname:short)", *refs)
    except git.GitFailed as error:
        found.append(f"The history of the sync branch, if there is one, which is unknown. {error.cause}")
    if branches:
        found.append(
            f"The git history of {', '.join(branches.split())}, and of every remote that it was pushed to. "
            "Other clones blank their stores when they next sync."
        )
    elsewhere = "Exports, backups kept elsewhere, and what agents have already read."
    return [*found, f"{elsewhere} If it was a credential, revoke it."]
