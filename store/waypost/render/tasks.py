"""Tasks, and what hangs on them, as text."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from waypost.records import Checkpoint, Claim, Link, Note, Page, Task, Verification
from waypost.render.layout import field, hanging, indented, joined, lines, listed
from waypost.render.paint import accent, bad, faint, good, warning
from waypost.results import Branch, Held
from waypost.util.text import one_line
from waypost.util.times import age, local

_DEEPEST_INDENT = 20
_DIRTY_FILES = 10


def line(task: Task, now: datetime, *, with_blockers: bool = True, mark: str | None = None) -> str:
    priority = f"P{task.priority}"
    return joined(
        accent(task.id),
        bad(priority) if task.priority == 0 and task.status != "closed" else priority,
        task.type,
        faint(one_line(task.title)) if task.status == "closed" else one_line(task.title),
        faint(" ".join(f"#{one_line(label)}" for label in task.labels)),
        (state := joined(mark, standing(task, now, with_blockers=with_blockers), by=", ")) and f"[{state}]",
        by="  ",
    )


def named(task: Task) -> str:
    return f"{accent(task.id)}: {one_line(task.title)}"


def standing(task: Task, now: datetime, *, with_blockers: bool = True) -> str:
    """What sets the task apart from plain open work."""
    blockers = task.blocked_by if with_blockers else ()
    return joined(
        task.status.replace("_", " ") if task.status != "open" else "",
        task.deferred_until and f"until {local(task.deferred_until)}",
        task.claim and holder(task.claim, now),
        blockers and f"waits on {', '.join(blockers[:3])}{' …' * (len(blockers) > 3)}",
        task.held and task.status in ("open", "in_progress") and not task.blocked_by and "held",
        task.handed_off_by and f"from {task.handed_off_by}",
        task.reserved_for and f"for {task.reserved_for}",
        by=", ",
    )


def holder(claim: Claim, now: datetime) -> str:
    if claim.state == "lapsed" and claim.expires_at:
        return warning(f"{claim.holder} lapsed {age(claim.expires_at, now)} ago")
    return joined(claim.holder, "waiting" * (claim.state == "waiting"), by=" ")


def held(page: Page[Held], now: datetime, marks: Mapping[str, str]) -> str:
    def with_reasons(one: Held) -> str:
        return lines(
            line(one.record, now, with_blockers=False, mark=marks.get(one.record.id)),
            *(faint(f"  {reason}") for reason in one.why_not_ready),
        )

    return listed(page, with_reasons, "Nothing is held.")


def criteria(task: Task) -> list[str]:
    return [
        f"  {number}. [{good('x') if criterion.met else ' '}] {criterion.text}"
        for number, criterion in enumerate(task.acceptance, 1)
    ]


def link(other: Link) -> str:
    title = "(not in this store)" if other.title is None else one_line(other.title)
    state = (
        f"[{other.status.replace('_', ' ')}]" if other.status not in (None, "open") and other.status else ""
    )
    return joined(other.relation.replace("-", " "), accent(other.id), title, state, by="  ")


def tree(branches: Iterable[Branch]) -> str:
    return lines(*map(_branch, branches))


def _branch(one: Branch) -> str:
    text = link(one) if one.depth else link(one).removeprefix("parent  ")
    deeper = f"({one.depth}) " if one.depth > _DEEPEST_INDENT else ""
    return "  " * min(one.depth, _DEEPEST_INDENT) + deeper + text + faint("  (shown above)" * one.repeated)


def note(one: Note, now: datetime) -> str:
    return f"{faint(f'{one.author}, {age(one.created_at, now)} ago:')} {hanging(one.text)}"


def checkpoint(point: Checkpoint, now: datetime) -> str:
    to_whom = f" to {point.to}" if point.to else ""
    dirty = ", ".join(point.dirty_files[:_DIRTY_FILES])
    more = len(point.dirty_files) - _DIRTY_FILES
    return lines(
        f"{point.type.capitalize()} by {point.author}{to_whom}, {age(point.created_at, now)} ago",
        field("Done", point.done),
        field("Next", point.next),
        field("Tried", point.tried),
        field("Unsure", point.unsure),
        field("Git", checkout(point.branch, point.commit, point.worktree)),
        field("Uncommitted", dirty + (f" and {more} more" if more > 0 else "")),
    )


def verification(run: Verification, now: datetime, *, output_lines: int = 0) -> str:
    facts = joined(
        f"{'reported' if run.reported else 'run'} by {run.author}",
        f"{age(run.created_at, now)} ago",
        run.duration_ms is not None and f"{run.duration_ms / 1000:.1f} s",
        run.commit and f"at {run.commit[:8]}{' with uncommitted changes' * run.dirty}",
        by=", ",
    )
    result = good("Passed") if run.passed else bad(f"Failed (exit {run.exit_code})")
    ending = run.output.splitlines()[-output_lines:] if output_lines else ()
    return lines(
        f"{result}: {one_line(run.command, 200)}  {faint(f'({facts})')}",
        *(f"  | {line[:300]}" for line in ending),
    )


def verifications(runs: Sequence[Verification], now: datetime) -> list[str]:
    """The last one, with its output if it failed, and the failures before it."""
    return [
        indented(
            "Earlier: " * bool(place)
            + verification(run, now, output_lines=0 if run.passed else 2 if place else 10)
        )
        for place, run in enumerate(runs)
    ]


def checkout(branch: str | None, commit: str | None, worktree: str | None = None) -> str:
    home = os.path.expanduser("~") + os.sep
    folder = worktree and ("~/" + worktree.removeprefix(home) if worktree.startswith(home) else worktree)
    return joined(branch, commit and f"at {commit[:8]}", folder and f"in {folder}", by=" ")
