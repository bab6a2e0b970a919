"""Showing that work is done: ticking its criteria, and recording what was run."""

import os
from collections.abc import Sequence
from contextlib import suppress

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call, writing
from waypost.db.events import element_changes
from waypost.db.tables import TaskRow, VerificationRow
from waypost.errors import BadInput, Outdated
from waypost.hints import Hint
from waypost.records import Task, Verification
from waypost.system import git
from waypost.system.gitdir import as_text, on_disk
from waypost.util import credentials
from waypost.util.text import encodable, plain_output
from waypost.work import checks, lookup, own_task, ownership, task_records

awaits_git, judged = checks.awaits_git, checks.judged


@writing
def check(call: Call, task_id: str, numbers: Sequence[int], *, met: bool = True) -> Task:
    """Tick or untick acceptance criteria. They are numbered from 1, as `show` lists them."""
    row = lookup.require(call, task_id)
    if row.status != "review":  # where the reviewer ticks them
        ownership.require_authority(call, row)
    for number in numbers:
        if not 1 <= number <= len(row.acceptance):
            has = f"criteria 1 to {len(row.acceptance)}" if row.acceptance else "no acceptance criteria"
            raise BadInput(f"{row.id} has {has}, so there is no {number}.", Hint("see them", "show", row.id))
    chosen = [row.acceptance[number - 1] for number in numbers]
    after = [*dict.fromkeys([*row.met, *chosen])] if met else [text for text in row.met if text not in chosen]
    if fields := element_changes("met", row.met, after):
        call.emit(TaskRow, row.id, "check" if met else "uncheck", fields)
    return lookup.task(call, row.id)


@writing
def check_by_text(call: Call, task_id: str, text: str, *, met: bool) -> Task:
    """Tick a criterion of a list that was read a while ago, and may have been renumbered since."""
    texts = lookup.require(call, task_id).acceptance
    if text not in texts:
        raise Outdated("Someone changed that criterion, so nothing was ticked. Here is the list now.")
    return check(call, task_id, [texts.index(text) + 1], met=met)


TAIL = 4000  # characters of output that are kept
_DIGEST_SECONDS = 2


def facts(call: Call, cwd: str | None = None) -> dict[str, object]:
    """What is about to be verified in the caller's folder or in `cwd`: its commit and uncommitted changes."""
    checkout = git.checkout(cwd) if cwd else call.checkout()
    where: dict[str, object] = {**checkout._asdict()}
    if checkout.worktree:
        below = os.path.relpath(
            os.path.realpath(cwd or call.cwd), os.path.realpath(on_disk(checkout.worktree))
        )
        where["folder"] = "" if below == "." else as_text(below)
    with call.asking_git("Whether there are uncommitted changes is unknown."):
        dirty = bool(git.dirty_files(checkout.worktree))
        return {**where, "dirty": dirty, "dirty_digest": _digest(checkout) if dirty else None}
    return {**where, "dirty": True, "dirty_unknown": True}


def _digest(checkout: git.Checkout) -> str | None:
    from waypost.system import contents

    if checkout.worktree and checkout.commit:
        with suppress(git.GitFailed), git.within(_DIGEST_SECONDS):  # without it, the run stays dirty
            return contents.uncommitted_digest(checkout.worktree, checkout.commit)
    return None


def latest_checks(call: Call, task_id: str) -> tuple[Verification, ...]:
    """Each command's latest run on the task, judged against its work. The failed come first."""
    with call.store.reading():
        task = lookup.require(call, task_id).id
    return checks.on(call, task).checks


def report(
    call: Call,
    task_id: str | None,
    command: str,
    *,
    exit_code: int,
    output: str = "",
    duration_ms: int | None = None,
) -> Verification:
    """Record a result on the caller's word, by default on its only claim. It shows as reported."""
    if not -256 < exit_code < 2**32 or not 0 <= (duration_ms or 0) < 2**53:
        raise BadInput(
            "Give the command's real exit code, 0 if it passed, and a duration that is not negative."
        )
    if task_id is None and own_task.is_id(
        call, limits.text(command, "command", required=True), or_like_one=False
    ):
        raise BadInput(f"The command is missing: {command[:60]!r} is a task's id. Give both.")
    result = {"exit_code": exit_code, "duration_ms": duration_ms, "reported": True}
    return save(call, own_task.require(call, task_id), command, output, facts(call) | result)


def save(call: Call, task_id: str, command: str, output: str, details: dict[str, object]) -> Verification:
    """Write a verification, with credentials masked and only the end of its output."""
    said = {
        "command": limits.text(credentials.mask(command), "command", required=True),
        "output": tail(output),
    }
    with call.writing():
        saved = call.add(
            VerificationRow, "verify", {"task": lookup.require(call, task_id).id, **said, **details}
        )
        run = task_records.verification_record(rows.require(call, VerificationRow, saved))
    return checks.judged(call, [run], with_git=not call.store.is_writing)[0]


def tail(output: str) -> str:
    """The end of the output, with no colours and only the last state of a progress bar."""
    text = credentials.mask(plain_output(encodable(output[-TAIL * 8 :]))).rstrip()
    is_cut = len(text) > TAIL and "\n" in text[-TAIL:]
    return limits.text(text[-TAIL:].partition("\n")[2] if is_cut else text[-TAIL:], "output")
