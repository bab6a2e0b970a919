"""Running a recorded check again, in the work's worktree. It is stored text, so a person reads it first."""

import os
import re
import shlex
import threading
from collections.abc import Callable

from waypost.db import journal, rows
from waypost.db.call import Call
from waypost.db.events import BLANK
from waypost.db.tables import VerificationRow
from waypost.errors import Outdated, Refused
from waypost.operations import evidence, running
from waypost.records import Verification
from waypost.results import Rerun
from waypost.system import git
from waypost.system.gitdir import on_disk
from waypost.util import credentials
from waypost.util.text import counted, one_line
from waypost.work import checks, task_records

_QUOTED = re.compile(r"""'[^']*'|\\.|"(?:[^"\\$`]|\\.)*\"""")
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?\n]|(?:^|\s)[~#]")


def plan(call: Call, run_id: str) -> Rerun:
    """What running this check again would do, and what to know first. Nothing is run."""
    with call.store.reading():
        row = rows.require(call, VerificationRow, run_id)
        origins = {event.origin for event in journal.events_of(call.store, row.kind, row.id)}
    (run,), work = checks.judged(call, [task_records.verification_record(row)]), checks.place(call, row.task)
    cautions = []
    if others := sorted(origins - {call.machine}):
        cautions.append(f"This command came from another machine, {one_line(others[0], 60)}.")
    if run.reported:
        cautions.append(f"{one_line(run.author, 60)} only reported this command. Waypost has not run it.")
    words, obstacle = _words(run.command)
    tree = work.worktree or ""
    folder = os.path.join(tree, run.folder) if run.folder else tree
    if obstacle := obstacle or _missing(call, tree, folder):
        return Rerun(check=run, words=words, folder=folder, cautions=tuple(cautions), obstacle=obstacle)
    head = git.checkout(tree).commit
    if work.commit and head != work.commit:
        cautions.append(
            f"The worktree is at {(head or 'no commit')[:8]}, not at the work's commit, {work.commit[:8]}."
        )
    if dirty := git.dirty_files(tree):
        cautions.append(f"The worktree has {counted(len(dirty), 'uncommitted file')}.")
    return Rerun(check=run, words=words, folder=folder, cautions=tuple(cautions), obstacle="")


def _words(command: str) -> tuple[tuple[str, ...], str]:
    """The command's words, or why it cannot be run as it reads."""
    if credentials.MASK in command or BLANK in command:
        return (), "Part of this command was masked or redacted, so it cannot be run again."
    if not command.replace("\n", "").isprintable():
        return (), "This command has characters that cannot be shown, so it is not run from here."
    if _SHELL_SYNTAX.search(_QUOTED.sub("_", command)):
        return (), "This command needs a shell, and Waypost gives stored text to none. Run it yourself."
    try:
        return tuple(shlex.split(command)), ""
    except ValueError:
        return (), "This command's quotes do not match, so it cannot be run."


def _missing(call: Call, tree: str, folder: str) -> str:
    if not tree:
        return "No worktree is recorded for this work, so there is nowhere to run it."
    if not (call.worktree and git.same_repository(call.worktree, tree)):
        return "The work's worktree is not here any more, so there is nowhere to run it."
    top = os.path.realpath(on_disk(tree))
    if "\0" in folder or not os.path.isdir(real := os.path.realpath(on_disk(folder))):
        return "The folder that it ran in is gone from the worktree."
    return (
        "" if os.path.commonpath((top, real)) == top else "The folder that it ran in is outside the worktree."
    )


def rerun(
    call: Call, agreed: Rerun, show: Callable[[bytes], None], stop: threading.Event
) -> Verification | None:
    """Run what the person agreed to, and record it. One that they `stop` proves nothing, and is dropped."""
    if call.caller.is_agent:
        raise Refused("Only a person can have a stored command run.")
    now = plan(call, agreed.check.id)
    if now.obstacle:
        raise Refused(now.obstacle)
    if (now.words, now.folder, now.cautions) != (agreed.words, agreed.folder, agreed.cautions):
        raise Outdated("The check or its worktree has changed since it was shown, so nothing was run.")
    folder = on_disk(now.folder)
    facts = evidence.facts(call, folder)
    ran = running.execute(call, now.words, folder, show, stop)
    return None if stop.is_set() else running.record(call, now.check.task, now.check.command, ran, facts)
