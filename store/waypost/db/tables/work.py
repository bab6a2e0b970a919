"""The tables of tasks, and of what is said and done about them."""

from collections.abc import Mapping
from typing import Any

from peewee import SQL, BooleanField, IntegerField, TextField

from waypost.db.conditions import (
    CLAIMED,
    CONDITIONALLY_OFFERED,
    EPIC,
    HELD,
    IN_REVIEW,
    OFFERED,
    PLAINLY_OFFERED,
    UNREAD_HANDOFF,
)
from waypost.db.merge import STATE, Merged
from waypost.db.record_row import Column, JsonField, RecordRow, TextsField
from waypost.records import ALL, DEFAULT_PRIORITY, STATUSES, WORK_TYPES
from waypost.util.text import fold
from waypost.util.times import LAST_MOMENT

_CLOCK_RANGE = 2**58


class TaskRow(RecordRow):
    """A task or an epic, with its state and its place in the frontier."""

    kind = "task"
    corpus = "work"
    prose = ("title", "description", "labels", "acceptance", "prompt", "reason")
    FIRST_CLOSED_PLACE = 10 * _CLOCK_RANGE

    # From the journal's `state`.
    status = TextField(default="open")
    holder = TextField(null=True)
    claim = TextField(null=True)  # names one claim, so that a lease cannot outlive it
    since = IntegerField(default=0)  # when it was claimed or closed
    until = IntegerField(null=True)
    reserved_for = TextField(null=True)
    reserved_until = IntegerField(default=0)
    handed_off_by = TextField(null=True)
    worktree = TextField(null=True)
    branch = TextField(null=True)
    commit = TextField(null=True)
    machine = TextField(null=True)

    # Kept by holds.py.
    held_until = IntegerField(default=0)
    offered = BooleanField(default=False)

    place = IntegerField(default=0)  # the order of every list of tasks
    workable = BooleanField(default=True)
    type = TextField(default="task")
    priority = IntegerField(default=DEFAULT_PRIORITY)
    parent = TextField(null=True)
    assignee = TextField(null=True)  # as imported; it reserves nothing
    seen_lapse = IntegerField(default=0)  # the end of the lease whose lapse a person has cleared
    labels = TextsField(default=list)
    title = TextField(default="")
    haystack = TextField(default="")
    # Long columns last, where SQLite need not read past them.
    reason = TextField(null=True)
    paths = TextsField(default=list)
    acceptance = TextsField(default=list)
    met = TextsField(default=list)
    prompt = TextField(default="")
    description = TextField(default="")
    workflow = TextField(null=True)  # on a plan's epic: the name that all runs of one plan file share
    variables = JsonField(default=dict)  # and the values that this run was made with
    extra = JsonField(default=dict)  # what an import brought that has no field here

    class Meta:
        table_name = "tasks"

    @classmethod
    def _sources(cls, merged: Merged) -> Mapping[str, Any]:
        state = merged.values.get(STATE)
        state = state if isinstance(state, dict) else {}
        return merged.values | {key: state.get(key) for key in STATE_KEYS}

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        # A status from a later version must not be offered as work.
        status = row["status"] if row["status"] in STATUSES else "blocked"
        priority = min(max(row["priority"], 0), 4)
        if status == "closed":
            place = cls.FIRST_CLOSED_PLACE + _CLOCK_RANGE - min(max(row["since"], 0), LAST_MOMENT) * 1000
        else:
            begun = status == "in_progress" or row["handed_off_by"] is not None
            place = (priority * 2 + (not begun)) * _CLOCK_RANGE + row["born"]
        return {
            "status": status,
            "priority": priority,
            "place": place,
            "workable": row["workable"] and row["type"] in WORK_TYPES,
            "haystack": fold(" ".join((row["id"], row["title"], row["holder"] or "", *row["labels"]))),
        }


STATE_KEYS = (
    *("status", "holder", "claim", "since", "until", "reason", "reserved_for", "reserved_until"),
    *("handed_off_by", "worktree", "branch", "commit", "machine"),
)


def _index_tasks(name: str, *columns: Column, where: Any = None) -> None:
    TaskRow.add_index(*columns, name=f"tasks_{name}", where=where)


# The frontier's index covers its whole query, so that counting it reads no task.
_index_tasks(
    "frontier",
    *(TaskRow.place, TaskRow.id, TaskRow.held_until, TaskRow.claim),
    *(TaskRow.reserved_until, TaskRow.reserved_for, TaskRow.offered),
    where=OFFERED,
)
# And these two let it be counted without testing each entry.
_CONDITIONS = (TaskRow.offered, TaskRow.held_until, TaskRow.claim, TaskRow.reserved_until)
_index_tasks("plainly_offered", *_CONDITIONS, where=PLAINLY_OFFERED)
_index_tasks("conditionally_offered", *_CONDITIONS, TaskRow.reserved_for, where=CONDITIONALLY_OFFERED)
_index_tasks("place", TaskRow.place, TaskRow.id, TaskRow.status)
_index_tasks(
    "held",
    TaskRow.place,
    TaskRow.id,
    TaskRow.held_until,
    TaskRow.status,
    where=HELD,
)
_index_tasks("claims", TaskRow.holder, where=CLAIMED)
_index_tasks("parent", TaskRow.parent, TaskRow.status, where=SQL("parent IS NOT NULL"))
_index_tasks("reserved", TaskRow.reserved_for, where=SQL("reserved_for IS NOT NULL"))
_index_tasks("epics", TaskRow.place, TaskRow.id, TaskRow.type, where=EPIC)
_index_tasks("review", TaskRow.since, where=IN_REVIEW)


class LinkRow(RecordRow):
    """`source` depends on, was discovered from, or is related to `target`."""

    kind = "link"

    source = TextField(default="", index=True)
    type = TextField(default="related")
    target = TextField(default="", index=True)
    extra = JsonField(default=dict)

    class Meta:
        table_name = "links"

    @staticmethod
    def identity(source: str, link_type: str, target: str) -> str:
        """The id of a link, which is the same in every clone that makes it."""
        return f"{source} {link_type} {target}"


class NoteRow(RecordRow):
    """A remark on a task."""

    kind = "note"
    corpus = "work"

    task = TextField(default="", index=True)
    text = TextField(default="")
    extra = JsonField(default=dict)

    class Meta:
        table_name = "notes"


class CheckpointRow(RecordRow):
    """Checkpoints, handoffs, submissions and rejections.

    A task's newest is in force, as is an author's newest without a task.
    """

    kind = "checkpoint"
    corpus = "work"
    prose = ("next", "done", "tried", "unsure")

    type = TextField(default="checkpoint")
    task = TextField(null=True)
    seen = BooleanField(default=False)
    to = TextField(null=True)
    worktree = TextField(null=True)
    branch = TextField(null=True)
    commit = TextField(null=True)
    done = TextField(default="")
    next = TextField(default="")
    tried = TextField(default="")
    unsure = TextField(default="")
    dirty_files = TextsField(default=list)

    class Meta:
        table_name = "checkpoints"
        indexes = ((("task", "born"), False),)


CheckpointRow.add_index(CheckpointRow.task, name="checkpoints_unread", where=UNREAD_HANDOFF)


class VerificationRow(RecordRow):
    """One run of a command for a task, and how it ended."""

    kind = "verification"
    corpus = "work"
    prose = ("command", "output")

    task = TextField(default="", index=True)
    exit_code = IntegerField(default=1)
    duration_ms = IntegerField(null=True)
    reported = BooleanField(default=False)  # an agent said so; Waypost did not run it
    branch = TextField(null=True)
    commit = TextField(null=True)
    dirty = BooleanField(default=False)
    command = TextField(default="")
    output = TextField(default="")

    class Meta:
        table_name = "verifications"


class QuestionRow(RecordRow):
    """A question for the person, which can hold its task until it is answered."""

    kind = "question"
    corpus = "work"
    prose = ("text", "options", "answer")

    task = TextField(null=True, index=True)
    hold = BooleanField(default=False)
    withdrawn = BooleanField(default=False)
    pending = BooleanField(default=True, index=True)
    answered_by = TextField(null=True)
    text = TextField(default="")
    options = TextsField(default=list)
    answer = TextField(null=True)
    reason = TextField(null=True)

    class Meta:
        table_name = "questions"
        indexes = ((("author", "version"), False),)

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        is_answered = row["answer"] is not None
        return {
            "pending": not (is_answered or row["withdrawn"]),
            "answered_by": merged.winners["answer"].actor if is_answered else None,
        }


class MemoRow(RecordRow):
    """A message to one agent, or to all."""

    kind = "memo"
    corpus = "work"

    to = TextField(default=ALL)
    seen = BooleanField(default=False)
    withdrawn = BooleanField(default=False)
    text = TextField(default="")
    reason = TextField(null=True)

    class Meta:
        table_name = "memos"
        indexes = ((("to", "born"), False),)
