"""Checkpoints and handoffs: where work stands, for whoever comes next."""

import os
import re
from typing import Any

from waypost import limits, settings
from waypost.db import rows
from waypost.db.call import Call
from waypost.db.tables import CheckpointRow, TaskRow
from waypost.errors import BadInput
from waypost.hints import Hint
from waypost.operations import messages
from waypost.records import Checkpoint
from waypost.system import git
from waypost.util import credentials
from waypost.util.times import MINUTE, SECOND
from waypost.work import comments, lookup, own_task, ownership, task_records

# Nobody chose to share a captured command, so a value goes for its name alone, whatever its shape.
_SECRET_SETTING = r"""(?i)((?:key|token|secret|pass|pwd|auth)[\w-]{0,40}=)(?:"[^"]*"?|'[^']*'?|\S+)"""


def checkpoint(
    call: Call, task_id: str | None = None, *, next: str | None = None, done: str = ""
) -> Checkpoint:
    """Say where a task stands: by default the caller's only claim, and failing that the caller itself.

    Without `next`, the last next step stays.
    """
    said = {
        "done": limits.text(done, "done text"),
        "next": "" if next is None else limits.text(next, "next step", required=True),
    }
    if not any(said.values()):
        raise BadInput(
            "A checkpoint says what is done, what is next, or both.",
            Hint("save one", "checkpoint", done="TEXT", next="TEXT"),
        )
    task_id = own_task.find(call, task_id)
    with messages.keeping_late_text(call, "checkpoint", **said), call.writing(with_checkout=True):
        row = None if task_id is None else lookup.require(call, task_id)
        if row:
            ownership.require_authority(call, row)
        step = {"next": said["next"] or _last_next(call, row)}
        return save(call, "checkpoint", row, said | step | call.checkout()._asdict())


def _last_next(call: Call, row: TaskRow | None) -> str:
    last = (
        task_records.standing_checkpoint(call, row.id)
        if row
        else task_records.own_checkpoint(call, call.caller.name)
    )
    return last.next if last else ""


def hand_off(
    call: Call,
    task_id: str | None = None,
    *,
    done: str,
    next: str,
    tried: str = "",
    unsure: str = "",
    to: str | None = None,
) -> Checkpoint:
    """Give up the claim and leave what the next holder needs. `to` reserves the task for one lease."""
    said = {
        "done": limits.text(done, "done text", required=True),
        "next": limits.text(next, "next step", required=True),
        "tried": limits.text(tried, "tried text"),
        "unsure": limits.text(unsure, "unsure text"),
    }
    to = None if to is None else limits.name(to, "name to hand off to")
    task_id = own_task.require(call, task_id)
    facts = work_facts(call, task_id)
    call.awaits_hub = True
    with messages.keeping_late_text(call, "handoff", **said), call.writing():
        row = lookup.require(call, task_id)
        ownership.require_authority(call, row)
        ownership.set_state(
            call,
            row,
            "handoff",
            **ownership.unclaimed(row),
            handed_off_by=row.holder or call.caller.name,
            **reservation(call, to),
        )
        return save(call, "handoff", row, said | facts | {"to": to, "seen": not call.caller.is_agent})


def reservation(call: Call, to: str | None) -> dict[str, Any]:
    """The part of a task's state that keeps it for `to` for one lease."""
    until = call.now + settings.get(call, "lease_minutes") * MINUTE
    return {"reserved_for": to, "reserved_until": until} if to else {}


def work_facts(call: Call, task_id: str) -> dict[str, Any]:
    """What a handoff says unasked: where the work stands in git, and what the hooks saw of it."""
    facts = _git_facts(call, task_id)
    with call.store.reading():
        return facts | _trail_facts(call, lookup.require(call, task_id), facts)


def _trail_facts(call: Call, row: TaskRow, where: dict[str, Any]) -> dict[str, Any]:
    """The little of the trail that is journalled: file names, and the last test's command and result."""
    if not settings.get(call, "trail"):
        return {}
    from waypost.db import trail
    from waypost.work import teammates

    if teammates.is_joined(call):  # the journal goes to the hub, and nothing of the trail may
        return {}
    tree = where["worktree"]
    found = trail.read(call.store.folder, call.now, task=row.id)
    own = [one for one in found if one["agent"] == row.holder or one["worktree"] == tree]
    edits = sorted((at, path) for one in own for path, (_, at) in one.get("files", {}).items())
    # A file outside the worktree is nobody else's business.
    edited = {credentials.mask(path): at for at, path in edits if not os.path.isabs(path)}
    facts: dict[str, Any] = {"edited_files": sorted([*edited][-limits.ITEMS :]) or None}
    test = max((one["test"] for one in own if "test" in one), key=lambda run: run["at"], default=None)
    if test and test["at"] >= _first_claimed(call, row):
        later = {path for path, at in edited.items() if at > test["at"]}
        # The hooks do not see an edit that a command makes.
        later.update(path for path in where.get("dirty_files", ()) if _modified(tree, path) > test["at"])
        facts |= {
            "test_command": credentials.mask(
                re.sub(_SECRET_SETTING, rf"\1{credentials.MASK}", test["command"])
            ),
            "test_failed": test["failed"],
            "test_exit_code": test["exit_code"],
            "test_at": test["at"],
            "edited_after_test": sorted(later)[: limits.ITEMS],
        }
    return {key: value for key, value in facts.items() if value is not None}


def _first_claimed(call: Call, row: TaskRow) -> int:
    """When work on the task began. A trail may begin earlier, with a run that tested other work."""
    times = (state.get("since") for _, state in ownership.states_of(call, row.id) if state.get("claim"))
    return next((since for since in times if isinstance(since, int)), 0)


def _modified(worktree: str, path: str) -> float:
    try:
        return 0 if path.endswith("/") else os.lstat(os.path.join(worktree, path)).st_mtime * SECOND
    except OSError:
        return 0


def _git_facts(call: Call, task_id: str) -> dict[str, Any]:
    """Where the work stands in git: in the caller's checkout, or the holder's when a person acts for it."""
    with call.store.reading():
        row = lookup.require(call, task_id)
    checkout = git.Checkout(row.worktree, row.branch)
    with call.asking_git("Whether there are uncommitted changes is unknown."):
        if row.holder is None or call.holds(row) or row.worktree is None:
            checkout = call.checkout()
        elif git.worktree_of(row.worktree) == row.worktree:
            checkout = git.checkout(row.worktree)
        else:
            checkout = git.Checkout(None, row.branch)
        return checkout._asdict() | {"dirty_files": git.dirty_files(checkout.worktree)[: limits.ITEMS]}
    return checkout._asdict() | {"dirty_unknown": True}


def save(call: Call, action: str, row: TaskRow | None, fields: dict[str, Any]) -> Checkpoint:
    """Write a checkpoint, handoff, submission or rejection."""
    saved = call.add(CheckpointRow, action, {"type": action, "task": row.id if row else None, **fields})
    return task_records.checkpoint_record(rows.require(call, CheckpointRow, saved))


def submit(
    call: Call, task_id: str | None = None, *, done: str, tried: str = "", unsure: str = ""
) -> Checkpoint:
    """Give up the claim and ask for a review, recording the branch and commit."""
    from waypost.operations import status  # `claim` loads this module, and needs none of that

    said = {
        "done": limits.text(done, "done text", required=True),
        "tried": limits.text(tried, "tried text"),
        "unsure": limits.text(unsure, "unsure text"),
    }
    task_id = own_task.require(call, task_id)
    facts = work_facts(call, task_id)
    call.awaits_hub = True
    late = messages.keeping_late_text(call, "submission", **said)
    with status.reminding(call, [task_id]), late, call.writing():
        row = lookup.require(call, task_id)
        ownership.require_authority(call, row)
        ownership.require_not_in_review(row)
        ownership.set_state(
            call,
            row,
            "submit",
            "review",
            handed_off_by=row.holder or call.caller.name,
            since=call.now,
            machine=row.machine or call.machine,
            **{key: facts[key] for key in ("worktree", "branch", "commit")},
        )
        if unmet := ownership.unmet_criteria(row):
            call.warn(f"{unmet}.")
        if still_open := comments.still_open(call, row.id):
            call.warn(still_open, Hint("resolve one", "note", "COMMENT", "TEXT", resolve=True))
        return save(call, "submission", row, said | facts)
