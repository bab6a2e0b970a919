"""The tables that the journal yields, one a kind of record. They can be rebuilt from it at any time."""

from collections.abc import Mapping
from typing import Any, ClassVar

from peewee import SQL, BooleanField, IntegerField, TextField

from waypost.db import conditions
from waypost.db.events import BLANK
from waypost.db.merge import ANCHOR, STATE, Merged, fence_of
from waypost.db.record_row import Column, Corpus, JsonField, RecordRow, SearchEntry, TextsField
from waypost.records import ALL, DEFAULT_PRIORITY, STATUSES, WORK_TYPES
from waypost.util.text import fold
from waypost.util.times import LAST_MOMENT

_CLOCK_RANGE = 2**58


class TaskRow(RecordRow):
    """A task or an epic, with its state and its place in the order of ready work."""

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
    store = TextField(null=True)  # in a team, the store of the holder, or of whoever handed it off
    fence = IntegerField(default=0)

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
    seen_unmerged = IntegerField(default=0)  # the time of the approval that a person has cleared as unmerged
    claimants = TextsField(default=list)  # these two as in `Tally`
    submitters = TextsField(default=list)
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

    @classmethod
    def closed_place(cls, closed_at: int) -> int:
        """The place of a task that was closed at this time. The latest comes first."""
        return cls.FIRST_CLOSED_PLACE + _CLOCK_RANGE - min(max(closed_at, 0), LAST_MOMENT) * 1000

    @classmethod
    def search_entry(cls, row: Mapping[str, Any] | None) -> SearchEntry | None:
        """Labels go with the paths, where a filter can ask for them without the description."""
        return super().search_entry(row and {**row, "labels": [], "paths": row["paths"] + row["labels"]})

    @classmethod
    def _sources(cls, merged: Merged) -> Mapping[str, Any]:
        state = merged.values.get(STATE)
        values = {name: value for name, value in merged.values.items() if name not in _OF_THE_STATE}
        if isinstance(state, dict):
            for name in _OF_THE_STATE.intersection(state):
                values[name] = state[name]
        return values

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        # A status from a later version must not be offered as work.
        status = row["status"] if row["status"] in STATUSES else "blocked"
        priority = min(max(row["priority"], 0), 4)
        if not row["workable"] and (row["extra"].get("ephemeral") or row["extra"].get("wisp")):
            place = conditions.FIRST_EPHEMERAL_PLACE + row["born"]
        elif status == "closed":
            place = cls.closed_place(row["since"])
        else:
            begun = status == "in_progress" or row["handed_off_by"] is not None
            place = (priority * 2 + (not begun)) * _CLOCK_RANGE + row["born"]
        return {
            "status": status,
            "priority": priority,
            "place": place,
            "fence": fence_of(merged.winners[STATE]) if STATE in merged.winners else 0,
            "claimants": list(merged.tally.claimants),
            "submitters": list(merged.tally.submitters),
            "workable": row["workable"] and row["type"] in WORK_TYPES,
            "haystack": fold(" ".join((row["id"], row["title"], row["holder"] or "", *row["labels"]))),
        }


STATE_KEYS = (
    *("status", "holder", "claim", "since", "until", "reason", "reserved_for", "reserved_until"),
    *("handed_off_by", "worktree", "branch", "commit", "machine", "store"),
)
_OF_THE_STATE = frozenset(STATE_KEYS)


def _index_tasks(name: str, *columns: Column, where: Any = None) -> None:
    TaskRow.add_index(*columns, name=f"tasks_{name}", where=where)


# The index of ready work covers its whole query, so that counting that work reads no task.
_index_tasks(
    "frontier",
    *(TaskRow.place, TaskRow.id, TaskRow.held_until, TaskRow.claim),
    *(TaskRow.reserved_until, TaskRow.reserved_for, TaskRow.offered),
    where=conditions.OFFERED,
)
# And these two let it be counted without testing each entry.
_CONDITIONS = (TaskRow.offered, TaskRow.held_until, TaskRow.claim, TaskRow.reserved_until)
_index_tasks("plainly_offered", *_CONDITIONS, where=conditions.PLAINLY_OFFERED)
_index_tasks(
    "conditionally_offered", *_CONDITIONS, TaskRow.reserved_for, where=conditions.CONDITIONALLY_OFFERED
)
_index_tasks("place", TaskRow.place, TaskRow.id, TaskRow.status)
_index_tasks("held", TaskRow.place, TaskRow.id, TaskRow.held_until, TaskRow.status, where=conditions.HELD)
_index_tasks("claims", TaskRow.holder, where=conditions.CLAIMED)
_index_tasks("parent", TaskRow.parent, TaskRow.status, where=SQL("parent IS NOT NULL"))
_index_tasks("reserved", TaskRow.reserved_for, where=SQL("reserved_for IS NOT NULL"))
_index_tasks("epics", TaskRow.place, TaskRow.id, TaskRow.type, where=conditions.EPIC)
_index_tasks("review", TaskRow.since, where=conditions.IN_REVIEW)


class LinkRow(RecordRow):
    """`source` depends on, was discovered from, or is related to `target`."""

    kind = "link"

    source = TextField(default="", index=True)
    type = TextField(default="related")
    target = TextField(default="", index=True)
    extra = JsonField(default=dict)

    @staticmethod
    def identity(source: str, link_type: str, target: str) -> str:
        """The id of a link, which is the same in every clone that makes it."""
        return f"{source} {link_type} {target}"


class NoteRow(RecordRow):
    """A remark on a task. With a `path` it is a review comment, and with a `target` a reply to one."""

    kind = "note"
    is_threaded = True
    corpus = "work"

    task = TextField(default="", index=True)
    target = TextField(null=True)
    resolves = BooleanField(null=True)
    path = TextField(default="")
    line = IntegerField(null=True)
    end_line = IntegerField(null=True)
    old_side = BooleanField(default=False)
    commit = TextField(null=True)
    quote = TextField(default="")
    text = TextField(default="")
    extra = JsonField(default=dict)


class CheckpointRow(RecordRow):
    """Checkpoints, handoffs, submissions and rejections.

    A task's newest is in force, as is an author's newest without a task.
    """

    kind = "checkpoint"
    is_threaded = True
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
    edited_files = TextsField(default=list)
    test_command = TextField(default="")
    test_failed = BooleanField(default=False)
    test_exit_code = IntegerField(null=True)
    test_at = IntegerField(default=0)
    edited_after_test = TextsField(default=list)
    dirty_files = TextsField(default=list)
    dirty_unknown = BooleanField(default=False)

    class Meta:
        indexes = ((("task", "born"), False),)


CheckpointRow.add_index(CheckpointRow.task, name="checkpoints_unread", where=conditions.UNREAD_HANDOFF)


class VerificationRow(RecordRow):
    """One run of a command for a task, and how it ended."""

    kind = "verification"
    is_threaded = True
    corpus = "work"
    prose = ("command", "output")

    task = TextField(default="", index=True)
    exit_code = IntegerField(default=1)
    duration_ms = IntegerField(null=True)
    reported = BooleanField(default=False)  # an agent said so; Waypost did not run it
    branch = TextField(null=True)
    commit = TextField(null=True)
    dirty = BooleanField(default=False)
    dirty_unknown = BooleanField(default=False)
    merged_from = TextField(null=True)  # the work's commit, if it ran on a merge of that
    dirty_digest = TextField(null=True)  # of the uncommitted changes
    worktree = TextField(null=True)
    folder = TextField(default="")  # from the top of the worktree
    command = TextField(default="")
    output = TextField(default="")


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
        indexes = ((("to", "born"), False),)


class KnowledgeRow(RecordRow):
    """What decisions, invariants, memories and documents share."""

    corpus: ClassVar[Corpus] = "knowledge"

    reviewed = BooleanField(default=False)  # a person wrote or approved it
    seen = BooleanField(default=False)  # a person cleared it from the Inbox without approving it
    withdrawn = BooleanField(default=False)
    reason = TextField(null=True)  # why it was withdrawn
    anchor_commit = TextField(null=True)
    anchor_trunk = TextsField(default=list)  # where the trunk stood, here and at origin
    anchor_tasks = TextsField(default=list)  # what the writer had claimed
    anchored_at = IntegerField(default=0)
    paths = TextsField(default=list)
    # The ids of the records that the agent who wrote it was warned of.
    repeats = TextsField(default=list)
    contradicts = TextsField(default=list)
    dismissed = TextsField(default=list)  # findings, by their keys
    ruled_on = TextsField(default=list)  # those, and its warnings once a person has approved it
    haystack = TextField(default="")

    @staticmethod
    def pair(one: str, other: str) -> str:
        """The key of a finding on two records, which is the same from either side."""
        return f"pair {min(one, other)} {max(one, other)}"

    @classmethod
    def _sources(cls, merged: Merged) -> Mapping[str, Any]:
        anchor = merged.values.get(ANCHOR)
        anchor = anchor if isinstance(anchor, dict) else {"at": merged.first.at}
        parts = {f"anchor_{name}": anchor.get(name) for name in ("commit", "trunk", "tasks")}
        values = merged.values | parts | {"anchored_at": anchor.get("at")}
        ending = merged.winners.get("withdrawn")
        if ending and ending.blanks is not None and values.get("text", BLANK) not in (BLANK, "", None):
            values["withdrawn"] = False  # the redaction was not meant for this text
        return values

    @classmethod
    def columns(cls, merged: Merged | None) -> dict[str, Any] | None:
        if row := super().columns(merged):
            approved = row["repeats"] + row["contradicts"] if row["reviewed"] else []
            row["ruled_on"] = row["dismissed"] + [cls.pair(row["id"], other) for other in approved]
        return row

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        return {"haystack": fold(" ".join((row["id"], *cls.searchable(row))))}


class DecisionRow(KnowledgeRow):
    """A choice, with its reason and the options that were rejected."""

    kind = "decision"
    prose = ("choice", "why", "rejected", "when")

    task = TextField(null=True, index=True)
    supersedes = TextField(null=True, index=True)
    choice = TextField(default="")
    why = TextField(default="")
    rejected = JsonField(default=list)  # [option, why not] pairs
    when = TextField(default="")  # the future work that should be shown it

    class Meta:
        indexes = ((("born", "id", "withdrawn"), False),)

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        pairs = [
            p for p in row["rejected"] if isinstance(p, list) and [type(part) for part in p] == [str, str]
        ]
        return super()._derived(row, merged) | {"rejected": pairs}


class InvariantRow(KnowledgeRow):
    """A rule that all work must keep."""

    kind = "invariant"
    prose = ("text", "when")

    text = TextField(default="")
    when = TextField(default="")


class MemoryRow(KnowledgeRow):
    """A fact kept under a key, which is its id."""

    kind = "memory"
    prose = ("id", "text", "rival_texts", "when")

    updated_by = TextField(default="")
    text = TextField(default="")
    rival_texts = TextsField(default=list)
    when = TextField(default="")

    class Meta:
        table_name = "memories"
        indexes = ((("version", "id", "withdrawn"), False),)

    @classmethod
    def is_findable(cls, row: Mapping[str, Any]) -> bool:
        return not row["withdrawn"]

    @classmethod
    def search_entry(cls, row: Mapping[str, Any] | None) -> SearchEntry | None:
        """A short memory is all title, as a decision's choice is."""
        entry = super().search_entry(row)
        if entry and len(entry[1]) <= 200:
            return f"{entry[0]}\n{entry[1]}", "", entry[2], entry[3]
        return entry

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        texts = (event.fields["text"] for event in merged.rivals("text"))
        rivals = [*dict.fromkeys(text for text in texts if isinstance(text, str))]
        return {
            "updated_by": merged.winners.get("text", merged.last).text_author,
            "rival_texts": rivals,
            "haystack": fold(" ".join((row["id"], row["text"], *rivals, row["when"]))),
        }


class DocumentRow(KnowledgeRow):
    """Stored Markdown, or a pointer to a `file` of the repository."""

    kind = "document"
    corpus = "work"  # long texts would crowd decisions out of a briefing's ranking
    prose = ("title", "file", "text")

    type = TextField(default="spec")
    revision = IntegerField(default=1)
    updated_by = TextField(default="")
    title = TextField(default="")
    file = TextField(null=True)
    tasks = TextsField(default=list)
    text = TextField(default="")

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        return {
            "revision": max(merged.tally.texts, 1),
            "updated_by": merged.winners.get("text", merged.first).text_author,
            "haystack": fold(" ".join((row["id"], row["type"], row["title"], row["file"] or ""))),
        }


class ProposalRow(RecordRow):
    """An agent's change to what a person wrote or approved. Without a `text` it proposes to withdraw it."""

    kind = "proposal"
    corpus = "work"
    prose = ("text", "why", "rejected", "when")

    status = TextField(default="proposed", index=True)
    target_kind = TextField(default="")
    target = TextField(default="")
    task = TextField(null=True)
    paths = TextsField(default=list)
    text = TextField(default="")  # a decision's choice
    why = TextField(default="")
    rejected = TextsField(default=list)  # each `OPTION: why not`
    when = TextField(null=True)  # null leaves the target's as it is
    only_when = BooleanField(default=False)  # the rest repeats the target, for clones on 0.1.0
    reason = TextField(null=True)

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        return {"when": ""} if merged.values.get("clears_when") is True else {}


KNOWLEDGE_TABLES: tuple[type[KnowledgeRow], ...] = (InvariantRow, DecisionRow, MemoryRow, DocumentRow)
for _table in KNOWLEDGE_TABLES:
    _table.add_index(_table.version, name=f"{_table.kind}_anchored", where=conditions.HAS_PATHS)
for _table in (DecisionRow, MemoryRow):
    _table.add_index(_table.withdrawn, name=f"{_table.kind}_withdrawn", where=conditions.WITHDRAWN)
    _table.add_index(_table.born, name=f"{_table.kind}_warned", where=conditions.WARNED)
    _table.add_index(_table.born, name=f"{_table.kind}_ruled_on", where=conditions.RULED_ON)
    _order = _table.born if _table is DecisionRow else _table.version
    _table.add_index(_order, name=f"{_table.kind}_reviewed", where=conditions.REVIEWED)

DecisionRow.add_index(
    *(DecisionRow.born, DecisionRow.id, DecisionRow.reviewed, DecisionRow.seen, DecisionRow.withdrawn),
    name="decisions_unreviewed",
    where=conditions.UNREVIEWED,
)


RECORD_TABLES: dict[str, type[RecordRow]] = {
    table.kind: table
    for table in (
        TaskRow,
        LinkRow,
        NoteRow,
        CheckpointRow,
        DecisionRow,
        InvariantRow,
        MemoryRow,
        QuestionRow,
        MemoRow,
        ProposalRow,
        DocumentRow,
        VerificationRow,
    )
}
