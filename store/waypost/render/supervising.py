"""The Inbox, reviews, verdicts, agents, activity and search as text."""

from datetime import datetime
from typing import TYPE_CHECKING

from waypost.hints import Wording, as_command
from waypost.records import Proposal, Task
from waypost.render import attention, knowledge, landing, replies, tasks, trails
from waypost.render.layout import diff_text, hanging, indented, joined, line_text, lines, row, sheet_text
from waypost.render.paint import accent, faint, painted, warning
from waypost.render.spans import tone
from waypost.results import (
    ActivityEntry,
    Changes,
    Conflict,
    Diff,
    Hit,
    InboxItem,
    Member,
    Review,
    Side,
    Trail,
    Verdict,
)
from waypost.util.text import counted, one_line
from waypost.util.times import age, local

if TYPE_CHECKING:
    from waypost.results.sync import HubState

_MOST_FILES = 40


def inbox_item(item: InboxItem, now: datetime) -> str:
    facts = joined(
        item.author,
        age(item.created_at, now),
        item.waiting and f"{counted(item.waiting, 'task')} waiting",
        by=", ",
    )
    kind = f"{item.kind:9}"
    kind = warning(kind) if item.holds_work else kind
    line = row(accent(item.id), kind, item.title, faint(f"({facts})"))
    if item.doing:
        return lines(line, indented(f"{one_line(item.author)} {attention.sentence(item.doing)}"))
    if item.landing and item.landing.conflicts:
        return lines(line, indented(painted(landing.conflicts(item.landing))))
    if item.finding is None:
        return line
    other = "\n".join(map(line_text, knowledge.finding_lines(item.finding)))
    return lines(line, indented(joined(faint(knowledge.finding_heading(item.finding)), other, by=": ")))


def verdict(one: Verdict, now: datetime, wording: Wording = as_command) -> str:
    if isinstance(one.record, Proposal) and one.outcome == "proposed":
        return replies.proposed(one.record)
    if isinstance(one.record, Task):
        return lines(
            replies.changed(one.outcome.capitalize(), one.record, now),
            landing.next_step(one, wording),
            replies.freed(one.unblocked, now),
        )
    if one.outcome == "merged":
        return f"Merged it into the {one.kind} {accent(one.record.id)}."
    verb = {"withdrawn": "Withdrew", "rejected": "Turned down", "read": "Cleared"}.get(
        one.outcome, "Approved"
    )
    return f"{verb} the {one.kind} {accent(one.record.id)}."


def review(
    work: Review, changes: Changes, now: datetime, wording: Wording = as_command, limit: int = 0
) -> str:
    from waypost.render.detail import review_sheet

    most_files = max(limit, _MOST_FILES) if limit else len(changes.files)
    return sheet_text(work.record.id, review_sheet(work, changes, now, most_files, limit), wording)


def diff(found: Diff) -> str:
    return lines(diff_text(found.text.rstrip("\n").split("\n")), *map(warning, found.remarks))


def conflict(one: Conflict, now: datetime) -> str:
    def side(shown: Side) -> str:
        force = "in force" if shown.in_force and one.field else ""
        facts = joined(f"{shown.author} on {shown.machine}", age(shown.at, now), force, by=", ")
        return f"  {shown.number}. {hanging(shown.text[:2000], '     ')}  {faint(f'({facts})')}"

    return lines(row(accent(one.id), one.title, faint(one.record)), *map(side, one.sides))


def member(one: Member, now: datetime) -> str:
    doing = one.doing
    state: str = "waiting" if doing and doing.state == "interrupted" else one.state
    state = "free" if one.free else warning("stuck") if doing and doing.stuck else state
    facts = joined(
        painted((state, tone("lapsed"))) if state == "lapsed" and one.claims else state,
        f"seen {age(one.last_seen, now)} ago",
        one.host,
        "hooks fire" if one.hooked else warning("no hook has fired"),
        tasks.checkout(None, None, one.worktree),
    )
    last = painted(*trails.latest(one.trail)) if one.trail and not (doing and doing.times) else ""
    claims = (indented(tasks.named(task)) for task in one.claims)
    notes = (indented(line_text(line)) for line in (attention.lines(doing, now) if doing else ()))
    return lines(
        row(accent(one.address), facts), *claims, *notes, last and indented(f"{faint('Last')} {last}")
    )


def hub(state: "HubState") -> str:
    """How this store stands with its hub, under what it knows of other machines."""
    unsent = f"{counted(state.unsent, 'event')} unsent" if state.unsent else "nothing unsent"
    if state.problem:
        doubt = "" if state.connected else " Other machines are shown as they were last heard of."
        return warning(f"This is {state.machine}, with {unsent}.{doubt} {state.problem}")
    link = "connected to the hub" if state.connected else "connecting to the hub"
    return faint(f"This is {one_line(state.machine)}, {link}, with {unsent}.")


def trail(one: Trail, now: datetime) -> str:
    section = trails.whole(one, now)
    head = joined(accent(one.task or "With no claim"), painted(section.aside), by="  ")
    return lines(head, *(indented(line_text(line)) for line in section.lines))


def cleaned_trails(count: int) -> str:
    """What a redaction did to the trail, as a sentence that follows another."""
    return f" Its text is gone from {counted(count, 'trail')} too." * bool(count)


def entry(one: ActivityEntry) -> str:
    about = faint(f"({one_line(one.task_title, 60)})") if one.task_title else ""
    return row(faint(local(one.at)), f"{one_line(one.actor)} {one.summary}", about)


def hit(one: Hit) -> str:
    state = (
        f"[{one.status.replace('_', ' ')}]"
        if one.status and one.status not in ("open", "standing", "sent")
        else ""
    )
    return lines(
        row(
            accent(one.id),
            one.kind,
            one.title,
            joined(one.task and faint(f"on {one.task}"), state, one.partial and "[partial match]", by="  "),
        ),
        indented(faint(one.snippet)),
    )
