"""A task in full, with what is needed to resume it first."""

import json
import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby

from waypost.records import Checkpoint, Claim, Question
from waypost.results import TaskDetail
from waypost.util.text import one_line
from waypost.util.times import age
from waypost_tui.drawing import evidence, staleness
from waypost_tui.drawing.rows import claim_mark, other_machine, priority_of
from waypost_tui.drawing.sections import byline, dotted, fact, labelled, more, prose, section, title
from waypost_tui.drawing.spans import BLANK, Paragraph, Role, Span

_RELATIONS = {
    "parent": "Part of",
    "blocked-by": "Waits on",
    "blocks": "Blocks",
    "discovered-from": "Found in",
    "discovered": "Found",
    "related": "Related",
}
_STATUS_MARKS: dict[str | None, Span] = {
    "closed": ("✓ ", "muted"),
    "in_progress": ("● ", "success"),
    "blocked": ("⊘ ", "error"),
    "deferred": ("◷ ", "muted"),
    "review": ("◇ ", "warning"),
    None: ("? ", "muted"),
}
_STATUS_ROLES: dict[str, Role] = {
    "ready": "success",
    "in progress": "accent",
    "blocked": "error",
    "review": "warning",
}
_HEADINGS = {"handoff": "Handoff", "submission": "Submitted", "rejection": "Sent back"}


def describe_task(detail: TaskDetail, now: datetime) -> Iterator[Paragraph]:
    task = detail.record
    yield title(task.title)
    yield dotted(_status(detail), priority_of(task), (task.type, "muted"), (", ".join(task.labels), "muted"))
    yield from section("", _standing(detail, now))
    yield from section("Questions", describe_questions(detail.questions))
    if point := detail.checkpoint:
        heading = heading_of(point)
        yield from section(heading, describe_checkpoint(point), byline(point.author, point.created_at, now))
    for attempt in detail.attempts:
        if attempt != point:
            yield from section("Tried", prose(attempt.tried), byline(attempt.author, attempt.created_at, now))
    yield from section("", prose(task.description))
    yield from evidence.reading(task, detail.documents)
    yield from evidence.criteria(task)
    yield from evidence.verifications(detail.verifications, now)
    yield from section("Prompt", prose(task.prompt))
    yield from section("", _connections(detail))
    yield from section("Subtasks", _children(detail))
    yield from section("Notes", list(_notes(detail, now))[1:])
    yield from section("Imported fields", _imported(detail))


def heading_of(point: Checkpoint) -> str:
    return _HEADINGS.get(point.type, "Checkpoint")


def describe_questions(questions: Iterable[Question]) -> Iterator[Paragraph]:
    for question in questions:
        asker: Span = (f"  {one_line(question.author)}  {one_line(question.id)}", "muted")
        mark: Span = ("? ", "muted" if question.answer else "warning")
        yield Paragraph(((one_line(question.text, 600), "plain"), asker), (mark,))
        said = question.answer or " / ".join(question.options)
        if said:
            lead: Span = ("  → ", "success") if question.answer else ("  ", "plain")
            yield Paragraph(((one_line(said, 600), "plain" if question.answer else "muted"),), (lead,))


def account(point: Checkpoint) -> Iterator[Paragraph]:
    yield from labelled("Next", prose(point.next), "strong")
    for label, text in (("Done", point.done), ("Tried", point.tried), ("Unsure", point.unsure)):
        yield from labelled(label, prose(text))
    yield from fact("For", point.to)


def describe_checkpoint(point: Checkpoint) -> Iterator[Paragraph]:
    yield from account(point)
    if point.type in ("handoff", "submission"):
        yield from fact("Left on", place(point.branch, point.commit))
        yield from fact("Unsaved", ", ".join(point.dirty_files))


def _status(detail: TaskDetail) -> Span:
    task = detail.record
    if task.held and any(one.hold and one.status == "open" for one in detail.questions):
        return "asked", "warning"
    waits = task.held and task.status in ("open", "in_progress")
    word = "blocked" if waits else "ready" if task.ready else task.status.replace("_", " ")
    return word, _STATUS_ROLES.get(word, "muted")


def _standing(detail: TaskDetail, now: datetime) -> Iterator[Paragraph]:
    task = detail.record
    if claim := task.claim:
        machine = other_machine(claim)
        holder = dotted(
            (f"{claim.holder} on {machine}" if machine else claim.holder, "plain"), *_lease(claim, now)
        )
        yield from labelled("Claim", [Paragraph((claim_mark(claim), *holder.body))])
        folder = os.path.basename(claim.worktree or "")
        yield from fact("Where", " in ".join(dict.fromkeys(filter(None, (claim.branch, folder)))))
    elif task.assignee:
        yield from fact("Assignee", task.assignee)
    if task.status == "closed":
        yield from labelled("Outcome", prose(task.reason or ""))
        yield from fact("Closed on", place(task.branch, task.commit))
    elif task.status != "review" and (task.held or not claim):
        reasons = (Paragraph(((f"It {one_line(reason)}.", "plain"),)) for reason in detail.why_not_ready)
        yield from labelled("Not ready", reasons, "warning")


def _lease(claim: Claim, now: datetime) -> tuple[Span, ...]:
    if claim.expires_at is None or claim.last_seen is None:
        return ((f"for {age(claim.since, now)}", "muted"),)
    if claim.state == "lapsed":
        return ((f"lapsed {age(claim.expires_at, now)} ago", "error"),)
    if claim.state == "waiting":
        return ((f"waiting for {age(claim.last_seen, now)}", "warning"),)
    return (
        ("working", "muted"),
        (f"seen {age(claim.last_seen, now)} ago", "muted"),
        (f"{age(now, claim.expires_at)} left", "muted"),
    )


def place(branch: str | None, commit: str | None) -> str:
    return " at ".join(filter(None, (branch, (commit or "")[:8])))


def _connections(detail: TaskDetail) -> Iterator[Paragraph]:
    decided = (Paragraph(((one_line(one.choice), "plain"), *staleness.flag(one))) for one in detail.decisions)
    yield from labelled("Decided", decided)
    for relation, links in groupby(detail.links, lambda link: link.relation):
        others = (task_line(link.id, link.title, link.status) for link in links)
        yield from labelled(_RELATIONS.get(relation, "Related"), others)
    yield from fact("Paths", ", ".join(detail.record.paths))


def _children(detail: TaskDetail) -> Iterator[Paragraph]:
    children = detail.children
    yield from (task_line(child.id, child.title, child.status) for child in children.items)
    command = f"waypost list --parent {detail.record.id}"
    yield from more(children.total - len(children.items), "subtask", command)


def task_line(task_id: str, task_title: str | None, status: str | None) -> Paragraph:
    role: Role = "muted" if status in ("closed", None) else "plain"
    return Paragraph(
        ((one_line(task_title or "Not in this store"), role), (f"  {one_line(task_id)}", "muted")),
        (_STATUS_MARKS.get(status, ("○ ", "muted")),),
    )


def _imported(detail: TaskDetail) -> Iterator[Paragraph]:
    for name, value in detail.extra.items():
        if name != "_beads":  # the importer's own bookkeeping
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield Paragraph(((f"{one_line(name, 60)}  ", "muted"), (one_line(text, 2000), "plain")))


def _notes(detail: TaskDetail, now: datetime) -> Iterator[Paragraph]:
    for note in detail.notes:
        yield BLANK
        yield Paragraph((byline(note.author, note.created_at, now),))
        yield from prose(note.text)
