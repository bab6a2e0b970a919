"""Lists every action on a record with its key. One without a key is reached from the palette."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from textual.binding import Binding

from waypost.records import (
    Checkpoint,
    Decision,
    Document,
    Invariant,
    Knowledge,
    Memo,
    Memory,
    Note,
    Proposal,
    Question,
    Stored,
    Task,
)
from waypost.results import Conflict, InboxItem
from waypost_tui import keys
from waypost_tui.actions import (
    agents,
    documents,
    knowledge,
    messages,
    plans,
    records,
    relations,
    tasks,
    tending,
    trails,
    verdicts,
)
from waypost_tui.context import AppContext
from waypost_tui.keys import bind
from waypost_tui.live.sources import record_behind

Handler = Callable[[AppContext, Any], Awaitable[None]]

_KINDS = Task, Decision, Invariant, Memory, Document, Note, Checkpoint, Question, Memo, Proposal, Conflict
_CLASSES: dict[str, type] = {"agent": InboxItem, **{kind.__name__.lower(): kind for kind in _KINDS}}


@dataclass(frozen=True)
class Action:
    """Ties a key to a handler for each record type. A handler for `object` also runs with nothing selected.

    An Inbox item stands for the record behind it.

    `label` gives the footer's word for a record, or None when the key is not worth a hint there.
    """

    id: str
    key: str
    meaning: str
    handlers: Mapping[type, Handler]
    label: Callable[[Any], str | None] = lambda record: None

    @property
    def binding(self) -> Binding:
        return bind(self.id, self.key, f"act({self.id!r})", self.meaning, self.meaning)

    def takes(self, record: Stored | None) -> bool:
        kind = _CLASSES[record.record_kind] if isinstance(record, InboxItem) else type(record)
        return issubclass(kind, tuple(self.handlers))

    def hint(self, record: Stored | None) -> str | None:
        return self.label(record) if self.takes(record) and not isinstance(record, InboxItem) else None

    async def perform(self, ctx: AppContext, record: Stored | None) -> None:
        with ctx.reporting_errors():
            if isinstance(item := record, InboxItem):
                record = await ctx.store.read(lambda session: record_behind(session, item))
            for kind, handler in self.handlers.items():
                if isinstance(record, kind):
                    await handler(ctx, record)
                    return
            wanted = "task" if set(self.handlers) <= {Task, Checkpoint} else "record"
            if record and wanted == "record":
                wanted = "different kind of record"
            ctx.say(f"Select a {wanted} first: this key is “{self.meaning}”.", "warning")


def _claim_label(task: Task) -> str | None:
    return "claim" if task.ready else None


def _block_label(task: Task) -> str | None:
    if task.status == "closed":
        return None
    return "unblock" if tasks.can_unblock(task) else "block"


def _end_label(record: Stored) -> str | None:
    if isinstance(record, Task):
        return "reopen" if record.status == "closed" else "close"
    return {Memory: "forget", Invariant: "retire", Proposal: "turn down"}.get(type(record), "withdraw")


def _approve_label(record: Stored) -> str | None:
    if isinstance(record, Question):
        return "answer" if record.status == "open" else None
    if isinstance(record, Task | Proposal):
        return "approve" if record.status in ("review", "proposed") else None
    return None if getattr(record, "reviewed", True) else "approve"


def _in_review(label: str) -> Callable[[Task | Checkpoint], str | None]:
    return lambda work: label if isinstance(work, Task) and work.status == "review" else None


def _diff_label(record: Task | Checkpoint | Document) -> str | None:
    return "revisions" if isinstance(record, Document) else _in_review("diff")(record)


def _check_label(task: Task) -> str | None:
    return "criteria" if task.acceptance and task.status in ("in_progress", "review") else None


def _hand_off_label(work: Task | Checkpoint) -> str | None:
    if isinstance(work, Checkpoint) or _is_left(work):
        return "reassign"
    return None if work.status == "closed" else "hand off"


def _is_left(task: Task) -> bool:
    """Whether the task's agent has gone or has submitted it, so that the person has no handoff to write."""
    return task.status == "review" or bool(task.claim and task.claim.state == "lapsed")


async def _pass_on(ctx: AppContext, task: Task) -> None:
    await (verdicts.reassign if _is_left(task) else tasks.hand_off)(ctx, task)


async def _approve_or_answer(ctx: AppContext, task: Task) -> None:
    if task.status == "review" or not await messages.answer_on_task(ctx, task):
        await verdicts.approve(ctx, task)


_EDITORS: Mapping[type, Handler] = {
    Task: tasks.edit,
    Decision: knowledge.supersede,
    Invariant: knowledge.edit_invariant,
    Memory: knowledge.edit_memory,
    Document: documents.edit,
}
_CLOSERS: Mapping[type, Handler] = {
    Task: tasks.close_or_reopen,
    Memory: knowledge.forget,
    Invariant: knowledge.retire,
    **dict.fromkeys((Decision, Document, Proposal, Question, Memo), verdicts.withdraw),
}
_APPROVALS: Mapping[type, Handler] = {
    Task: _approve_or_answer,
    Question: messages.answer,
    Conflict: verdicts.resolve,
    Stored: verdicts.approve,
}
_TENDED = (Decision, Invariant, Memory)
_WORK = (Task, Checkpoint)

# In the order in which the footer would rather keep them.
_ALL = (
    Action(
        "record.confirm",
        "v",
        "Confirm that a stale record is still true",
        {Knowledge: verdicts.confirm},
        lambda record: "still true" if record.stale else None,
    ),
    Action(*keys.APPROVE, _APPROVALS, _approve_label),
    Action(*keys.DIFF, {**dict.fromkeys(_WORK, verdicts.review), Document: documents.compare}, _diff_label),
    Action(*keys.SEND_BACK, dict.fromkeys(_WORK, verdicts.send_back), _in_review("send back")),
    Action("task.claim", "c", "Claim, or take over", {Task: tasks.claim}, _claim_label),
    Action(
        "agent.window",
        "w",
        "Go to the agent's window, or start an agent on a task",
        {Stored: agents.go_or_start},
        agents.label,
    ),
    Action("agent.last-lines", "W", "Show the last lines of the agent's window", {Stored: agents.peek}),
    Action("task.release", "r", "Release the claim", {Task: tasks.release}, lambda t: t.claim and "release"),
    Action("task.block", "b", "Block or unblock", {Task: tasks.block_or_unblock}, _block_label),
    Action(*keys.HAND_OFF, {Task: _pass_on, Checkpoint: verdicts.reassign}, _hand_off_label),
    Action("record.edit", "e", "Edit a record, or supersede a decision", _EDITORS, lambda _: "edit"),
    Action("record.end", "x", "Close or reopen a task; withdraw anything else", _CLOSERS, _end_label),
    Action(*keys.RERUN, dict.fromkeys(_WORK, verdicts.rerun)),
    Action(*keys.CHECK, {Task: tasks.check}, _check_label),
    Action(
        "document.link",
        "L",
        "Link a document and a task or plan, or unlink them",
        dict.fromkeys((Document, Task), documents.link),
        lambda record: "link" if isinstance(record, Document) else None,
    ),
    Action(
        "document.details",
        "E",
        "Edit a document's title, type and paths",
        {Document: documents.edit_details},
        lambda _: "details",
    ),
    Action("task.note", "m", "Add a note", {Task: tasks.note}, lambda _: "note"),
    Action("task.priority", "p", "Set the priority", {Task: tasks.prioritise}, lambda _: "priority"),
    Action("task.label", "l", "Add or remove labels", {Task: relations.label}),
    Action("task.relate", "U", "Set the parent, or dependencies", {Task: relations.relate}),
    Action("task.depend", "", "Wait on another task, or stop waiting", {Task: relations.depend}),
    Action("task.defer", "z", "Defer", {Task: tasks.defer}),
    Action("task.block-more", "B", "Block, or add a blocker to a blocked task", {Task: tasks.block}),
    Action("task.child", "N", "New child task", {Task: tasks.create}),
    Action("task.decide", "D", "Record a decision on this task", {Task: knowledge.decide_on_task}),
    Action(
        "memory.promote",
        "I",
        "Turn a memory into an invariant",
        {Memory: knowledge.promote},
        lambda _: "make invariant",
    ),
    Action(*keys.MERGE, {Task: verdicts.merge, **dict.fromkeys(_TENDED, tending.merge)}),
    Action(
        "invariant.new",
        "i",
        "New invariant",
        {object: knowledge.new_invariant},
        lambda record: "invariant" if isinstance(record, Invariant) else None,
    ),
    Action("agent.tell", "t", "Tell one agent, or all", {object: messages.tell}, lambda _: "tell"),
    Action("app.undo", "u", "Undo my last action", {object: verdicts.undo}),
    Action(
        "question.decide", "A", "Record my last answer as a decision", {object: messages.decide_by_answer}
    ),
    Action("inbox.clear", "minus", "Clear from the Inbox; dismiss from Tend", {Stored: verdicts.clear}),
    Action(
        "inbox.clear-all",
        "X",
        "Clear every Inbox item that is only information",
        {object: verdicts.clear_all},
    ),
    Action("record.copy-id", "y", "Copy the id", {Stored: records.copy_id}, lambda _: "copy id"),
    Action("record.copy", "Y", "Copy the whole record", {Stored: records.copy_record}),
    Action("task.claim-offline", "", "Claim offline: without the team's hub", {Task: tasks.claim_offline}),
    Action("record.redact", "", "Redact: blank a record's text for good", {Stored: records.redact}),
    Action("finding.dismiss", "", "Dismiss a record's findings", dict.fromkeys(_TENDED, tending.dismiss)),
    Action(
        "decision.rework",
        "",
        "Rework what was done under an overruled decision",
        {Decision: knowledge.rework},
    ),
    Action("trail.clear", "", "Clear the trail: what the hooks saw agents do", {object: trails.clear}),
    Action("task.new", "", "New task", {object: tasks.new}),
    Action("plan.new", "", "New plan, written in $EDITOR", {object: plans.new}),
    Action("decision.new", "", "New decision", {object: knowledge.new_decision}),
    Action("memory.new", "", "New memory", {object: knowledge.new_memory}),
    Action("document.new", "", "New document", {object: documents.new}),
)
ACTIONS = {action.id: action for action in _ALL}

# Each screen chooses which of the `.new` actions this stands for.
NEW = bind("record.new", "n", "new", "new", "New task, decision, memory or document, by pane")
