"""Tasks in lists, and the lines for their claims, criteria, checkpoints and verifications."""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from waypost.records import Checkpoint, Claim, Link, Page, SeenTest, Task, Verification
from waypost.render.layout import indented, joined, line_text, lines, listed, row
from waypost.render.paint import accent, bad, faint, painted
from waypost.render.spans import NOTHING, STATES, Line, Span, fact, prose, state_word, tone
from waypost.results import Branch, EarlierWork, Held
from waypost.system.processes import this_machine
from waypost.util.text import one_line
from waypost.util.times import age, local

if TYPE_CHECKING:
    from waypost.results.graph import Graph

_DEEPEST_INDENT = 20
_DEEPEST_IN_PANE = 6
_EDITED_FILES = 10
_DIRTY_FILES = 30
_LAST_OUTPUT, _EARLIER_OUTPUT = 10, 2
_RELATIONS = {
    "parent": "Part of",
    "blocked-by": "Waits on",
    "blocks": "Blocks",
    "discovered-from": "Discovered from",
    "discovered": "Discovered",
}
# A link does not say whether its task's claim has lapsed, so work in progress has no colour there.
_LINK_MARKS: dict[str | None, Span] = {
    "open": ("○", "muted"),
    "in_progress": ("●", "plain"),
    None: ("?", "muted"),
}


def line(task: Task, now: datetime, *, with_blockers: bool = True, mark: str | None = None) -> str:
    priority = f"P{task.priority}"
    state = joined(mark, state_text(task, now, with_blockers=with_blockers), by=", ")
    labels = faint(" ".join(f"#{one_line(label)}" for label in task.labels))
    return row(
        accent(task.id),
        bad(priority) if task.priority == 0 and task.status != "closed" else priority,
        task.type,
        faint(one_line(task.title)) if task.status == "closed" else one_line(task.title),
        joined(labels, state and f"[{state}]", by="  "),
    )


def named(task: Task) -> str:
    return f"{accent(task.id)}: {one_line(task.title)}"


def state_text(task: Task, now: datetime, *, with_blockers: bool = True) -> str:
    """The status, claim and blockers of a task, or nothing for plain open work."""
    blockers = task.blocked_by if with_blockers else ()
    return joined(
        task.status.replace("_", " ") if task.status != "open" else "",
        task.deferred_until and f"until {local(task.deferred_until)}",
        task.claim and holder(task.claim, now),
        blockers and f"waits on {', '.join(blockers[:3])}{' …' * (len(blockers) > 3)}",
        task.held and task.status in ("open", "in_progress") and not task.blocked_by and "blocked",
        task.handed_off_by and f"from {task.handed_off_by}",
        task.reserved_for and f"for {task.reserved_for}",
        by=", ",
    )


def holder(claim: Claim, now: datetime) -> str:
    if claim.state == "lapsed" and claim.expires_at:
        return painted((f"{claim.holder} lapsed {age(claim.expires_at, now)} ago", tone("lapsed")))
    return joined(claim.holder, "waiting" * (claim.state == "waiting"), by=" ")


def held(page: Page[Held], now: datetime, marks: Mapping[str, str]) -> str:
    def with_reasons(one: Held) -> str:
        return lines(
            line(one.record, now, with_blockers=False, mark=marks.get(one.record.id)),
            *(faint(f"  {reason}") for reason in one.why_not_ready),
        )

    return listed(page, with_reasons, "Nothing is blocked.")


def state_of(task: Task) -> str:
    """The one of `STATES` that the task is in."""
    if task.claim and task.claim.state == "lapsed":
        return "lapsed"
    if task.held and task.status in ("open", "in_progress"):
        return "blocked"
    return "ready" if task.ready else task.status


def priority_of(task: Task) -> Span:
    return f"P{task.priority}", "muted" if task.status == "closed" else tone(f"P{task.priority}")


def other_machine(claim: Claim) -> str | None:
    return claim.machine if claim.machine != this_machine() else None


def mention(task: Task | Link, now: datetime, label: str = "") -> Line:
    """Another task as a line of a section. A link is labelled with its relation."""
    if isinstance(task, Link):
        label = label or _RELATIONS.get(task.relation, "Related")
        mark = _LINK_MARKS.get(task.status) or STATES.get(task.status or "", NOTHING)
        facts, state = "", state_word(task.status or "") * (task.status != "open")
    else:
        mark = STATES.get(state_of(task), NOTHING)
        facts, state = f"  (P{task.priority} {task.type})", state_text(task, now)
    title = "(not in this store)" if task.title is None else one_line(task.title, 200)
    return Line(
        ((title, "muted" if task.status in ("closed", None) else "plain"),),
        (label, "muted"),
        id=task.id,
        mark=mark,
        tail=((facts, "muted"), (state and f"  [{state}]", "plain")),
    )


def tick(met: bool) -> Span:
    return ("✓", "success") if met else ("○", "muted")


def criterion_lines(task: Task) -> list[Line]:
    return [
        Line(((one.text, "plain"),), mark=tick(one.met), lead=f"{number}. [{'x' if one.met else ' '}] ")
        for number, one in enumerate(task.acceptance, 1)
    ]


def criteria(task: Task) -> list[str]:
    return [indented(line_text(one)) for one in criterion_lines(task)]


def link(other: Link) -> str:
    title = "(not in this store)" if other.title is None else one_line(other.title)
    state = (
        f"[{other.status.replace('_', ' ')}]" if other.status not in (None, "open") and other.status else ""
    )
    return joined(other.relation.replace("-", " "), accent(other.id), title, state, by="  ")


def graph(found: "Graph") -> str:
    """What the task waits on hangs under it, and what waits on it follows."""
    own, *waiting = found.holds_up
    is_cut = any(one.left_out for one in (*found.waits_on, *found.holds_up))
    return lines(
        *map(_branch, found.waits_on),
        waiting and "Waiting on it:" + faint(_unshown(own)),
        *map(_branch, waiting),
        is_cut and faint("Showing the nearest; a limit of 0 shows all."),
    )


def _unshown(one: Branch) -> str:
    return "  (shown above)" if one.repeated else f"  (+{one.left_out:,} more)" * bool(one.left_out)


def branch_lines(tree: Sequence[Branch], relation: str, now: datetime) -> Iterator[Line]:
    """One tree of a graph as lines of a section, under the label of its relation."""
    label: Span = (_RELATIONS[relation], "muted")
    for one in tree[1:]:
        line = mention(one, now)
        kin = {"parent": "through its parent ", "child": "its child "}.get(one.relation, "")
        indent = "  " * (min(one.depth, _DEEPEST_IN_PANE) - 2) + "└ " * (one.depth > 1)
        yield line._replace(
            label=label,
            mark=(indent + line.mark[0], line.mark[1]),
            body=((kin, "muted"), *line.body) if kin else line.body,
            flag=(_unshown(one).strip(), "muted"),
        )
    if tree[0].left_out:
        yield Line(((f"And {tree[0].left_out:,} more.", "muted"),), label)


def _branch(one: Branch) -> str:
    text = link(one) if one.depth else link(one).removeprefix("parent  ")
    deeper = f"({one.depth}) " if one.depth > _DEEPEST_INDENT else ""
    return "  " * min(one.depth, _DEEPEST_INDENT) + deeper + text + faint(_unshown(one))


def checkpoint_lines(
    point: Checkpoint, *, with_git: bool = True, done_before: Sequence[str] = ()
) -> list[Line]:
    """What a checkpoint says, with the next step first, and then what earlier ones say is done."""
    done = [*filter(None, (point.done, *done_before))]
    found = [
        prose(point.next, "Next", "strong"),
        *(prose(text, "Done before" if place else "Done") for place, text in enumerate(done)),
        prose(point.tried, "Tried"),
        prose(point.unsure, "Unsure"),
        fact("For", point.to),
        fact("Edited", _some(point.edited_files, _EDITED_FILES)),
        *(_seen_test(point.last_test) if point.last_test else ()),
    ]
    if with_git:
        found += [
            place("Left on", point.branch, point.commit, point.worktree),
            uncommitted(point.dirty_files, is_unknown=point.dirty_unknown),
        ]
    return [one for one in found if one]


def _seen_test(run: SeenTest) -> list[Line | None]:
    result = f"failed (exit {run.exit_code})" if run.exit_code else "failed" if run.failed else "passed"
    if run.exit_code is None and not run.failed:
        result = "showed no failure"
    if not run.failed:  # a hook does not see which commit it was
        result = (
            f"outdated: {result} before later edits"
            if run.edited_after
            else f"{result}, at an unknown commit"
        )
    body: tuple[Span, ...] = (
        (f"`{one_line(run.command, 200)}` ", "code"),
        (result, tone("failed") if run.failed else "warning"),
        (f" · {local(run.at)} · seen by a hook, not run by Waypost", "muted"),
    )
    later = run.edited_after and f"edited after that run: {_some(run.edited_after, _EDITED_FILES)}"
    return [Line(body, ("Last test", "muted")), fact("Untested", later or "", "warning")]


def _some(files: Sequence[str], most: int) -> str:
    more = f" and {len(files) - most:,} more" if len(files) > most else ""
    return ", ".join(files[:most]) + more


def earlier_lines(work: EarlierWork, most_commits: int = 10) -> list[Line]:
    """Where an earlier holder worked, and what is there that the present work lacks."""
    more = len(work.commits) - most_commits
    found = [
        fact("Branch", work.branch),
        fact("Worktree", work.worktree),
        *(
            fact("Commit", f"{one.id[:8]} {one_line(one.subject, 200)}")
            for one in work.commits[:most_commits]
        ),
        fact("Commit", f"and {more:,} more" * (more > 0)),
        uncommitted(work.uncommitted, is_unknown=False),
        *(Line(((one_line(remark), "warning"),)) for remark in work.remarks),
    ]
    return [one for one in found if one]


def place(label: str, branch: str | None, commit: str | None, worktree: str | None = None) -> Line | None:
    """Where work is in git. Only text has the worktree's path."""
    where = fact(label, checkout(branch, commit) if branch else commit and f"commit {commit[:8]}")
    return where and where._replace(
        tail=((" " + checkout(None, None, worktree) if worktree else "", "plain"),)
    )


def uncommitted(files: Sequence[str], *, is_unknown: bool) -> Line | None:
    if is_unknown and not files:
        return fact("Uncommitted", "unknown, since git failed", "warning")
    return fact("Uncommitted", _some(files, _DIRTY_FILES), "warning")


def verification_lines(run: Verification, now: datetime, output_lines: int) -> list[Line]:
    """The command and its result, then the end of its output."""
    is_dirty = run.dirty and not run.dirty_unknown and "uncommitted" not in run.summary
    dirty = " with changes committed since" if run.freshness == "current" else " with uncommitted changes"
    facts: tuple[Span, ...] = (
        (f"reported by {run.author}", "warning") if run.reported else (f"run by {run.author}", "muted"),
        (f"{age(run.created_at, now)} ago", "muted"),
        (run.folder and f"in {one_line(run.folder, 80)}", "muted"),
        ("" if run.duration_ms is None else f"{run.duration_ms / 1000:.1f} s", "muted"),
        (f"at {run.commit[:8]}{dirty * is_dirty}" if run.commit else "", "muted"),
        ("uncommitted changes unknown" * run.dirty_unknown, "warning"),
    )
    result = _outcome(run)._replace(facts=facts)
    ending = run.output.splitlines()[-output_lines:] if output_lines else ()
    return [result, *(Line(((one[:300], "plain"),), mark=("  ▏", "muted"), lead="  | ") for one in ending)]


def _outcome(run: Verification) -> Line:
    """Only a pass that speaks for the work as it stands gets a tick."""
    command: Span = (one_line(run.command, 200), "code")
    if not run.passed:
        said = run.summary.capitalize() or f"Failed (exit {run.exit_code})"
        return Line((command,), mark=(f"✗ exit {run.exit_code}", tone("failed")), lead=f"{said}: ")
    if run.freshness == "current":
        return Line((command,), mark=("✓ passed", tone("passed")), lead="Passed: ")
    said = (run.summary or "passed when it ran").capitalize()
    mark: Span = ("?" if run.freshness == "unknown" else "!", "warning")
    return Line(((said, "warning"), (" · ", "muted"), command), mark=mark)


def recent_runs(
    checks: Sequence[Verification], runs: Sequence[Verification], now: datetime
) -> tuple[list[list[Line]], list[list[Line]]]:
    """The lines of each check's latest run, and those of each failure before them."""
    latest = checks or runs[:1]
    told = {run.id for run in latest}
    return (
        [verification_lines(run, now, 0 if run.passed else _LAST_OUTPUT) for run in latest],
        [verification_lines(run, now, _EARLIER_OUTPUT) for run in runs if not (run.passed or run.id in told)],
    )


def verification(run: Verification, now: datetime) -> str:
    return line_text(verification_lines(run, now, 0)[0])


def checkout(branch: str | None, commit: str | None, worktree: str | None = None) -> str:
    return joined(branch, commit and f"at {commit[:8]}", worktree and f"in {tilde(worktree)}", by=" ")


def tilde(path: str) -> str:
    """The path with `~` in place of the home folder."""
    home = os.path.expanduser("~") + os.sep
    return "~/" + path.removeprefix(home) if path.startswith(home) else path
