"""The store as Markdown that diffs well: a fixed order, and nothing that changes while the store does not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from waypost.db.call import Call, reading
from waypost.db.conditions import EPIC
from waypost.db.record_row import RecordRow
from waypost.db.tables import DecisionRow, DocumentRow, InvariantRow, LinkRow, MemoryRow, QuestionRow, TaskRow
from waypost.exchange.writers import Folder, file_name, inline, oldest_first, quoted
from waypost.knowledge import decisions
from waypost.util.text import printable
from waypost.util.times import iso, to_datetime
from waypost.work import task_records

NAME = "markdown"

_HEADINGS = {
    "in_progress": "In progress",
    "review": "In review",
    "blocked": "Blocked",
    "deferred": "Deferred",
    "open": "Open",
}


class _Task(NamedTuple):
    id: str
    parent: str | None
    type: str
    status: str
    line: str


@reading
def write(call: Call, folder: Folder) -> None:
    store = call.store
    documents = store.rows(oldest_first(DocumentRow, ~DocumentRow.withdrawn))
    plans = store.rows(oldest_first(TaskRow, EPIC))
    tasks, children = list(_tasks(call)), defaultdict(list)
    for task in tasks:
        children[task.parent].append(task)
    folder.put_markdown("index.md", _index(documents, plans))
    folder.put_markdown("invariants.md", _invariants(call))
    folder.put_markdown("decisions.md", _decisions(call))
    folder.put_markdown("memories.md", _memories(call))
    folder.put_markdown("state.md", _state(call, tasks))
    for document in documents:
        folder.put_markdown(_file("documents", document), _document(document))
    for plan in plans:
        folder.put_markdown(_file("plans", plan), _plan(plan, children))
    folder.sweep("documents")
    folder.sweep("plans")


def _file(folder: str, row: RecordRow) -> str:
    # By id, so that a new title is not a new file.
    return f"{folder}/{file_name(row.id)}.md"


def _index(documents: Sequence[DocumentRow], plans: Sequence[TaskRow]) -> Iterator[str]:
    yield "# Project memory"
    yield "\n".join(f"- [{n.title()}]({n}.md)" for n in ("invariants", "decisions", "memories", "state"))
    for folder, rows in (("documents", documents), ("plans", plans)):
        if rows:
            yield f"## {folder.title()}"
            yield "\n".join(f"- [{inline(row.title)}]({_file(folder, row)})" for row in rows)


def _invariants(call: Call) -> Iterator[str]:
    yield "# Invariants"
    for row in call.store.rows(oldest_first(InvariantRow, ~InvariantRow.withdrawn)):
        yield f"## {inline(row.id)}"
        yield quoted(row.text)
        yield _facts(by=_byline(row), paths=", ".join(row.paths), when=row.when)


def _decisions(call: Call) -> Iterator[str]:
    yield "# Decisions"
    rows = call.store.rows(oldest_first(DecisionRow))
    for row, one in zip(rows, decisions.records(call, rows), strict=True):
        yield f"## {inline(one.choice)}"
        yield _facts(
            id=one.id,
            status=one.status,
            because=one.reason,
            by=_byline(row),
            task=one.task,
            supersedes=one.supersedes,
            superseded_by=", ".join(one.superseded_by),
            paths=", ".join(one.paths),
            when=one.when,
        )
        yield quoted(one.why)
        yield "\n".join(f"- Rejected: {inline(': '.join(filter(None, pair)))}" for pair in row.rejected)


def _memories(call: Call) -> Iterator[str]:
    yield "# Memories"
    for row in call.store.rows(MemoryRow.select().where(~MemoryRow.withdrawn).order_by(MemoryRow.id)):
        yield f"## {inline(row.id)}"
        yield quoted(row.text)
        for rival in row.rival_texts:
            yield f"Written elsewhere at the same time:\n\n{quoted(rival)}"
        yield _facts(by=row.updated_by, paths=", ".join(row.paths), when=row.when)


def _document(row: DocumentRow) -> Iterator[str]:
    yield _facts(
        title=row.title,
        id=row.id,
        type=row.type,
        by=_byline(row),
        tasks=", ".join(row.tasks),
        paths=", ".join(row.paths),
        kept_in=row.file,
    )
    # It is Markdown itself. Nothing of ours follows it, so it can pass for nothing else.
    yield row.text and f"---\n\n{printable(row.text)}"


def _plan(row: TaskRow, children: Mapping[str | None, list[_Task]]) -> Iterator[str]:
    yield f"# {inline(row.title)}"
    yield _facts(id=row.id, status=row.status, by=_byline(row), part_of=row.parent)
    yield quoted(row.description)
    if row.acceptance:
        yield "## Acceptance"
        yield "\n".join(f"- {_box(text in row.met)} {inline(text)}" for text in row.acceptance)
    yield "## Steps"
    yield "\n".join(_steps(row.id, children))


def _steps(plan: str, children: Mapping[str | None, list[_Task]]) -> Iterator[str]:
    """Depth first. An epic among them has a file of its own."""
    pending = [(task, 0) for task in reversed(children.get(plan, []))]
    while pending:
        task, depth = pending.pop()
        if task.id != plan:  # a merge can make a loop of parents
            state = "" if task.status in ("open", "closed") else f" · {_HEADINGS[task.status].lower()}"
            yield f"{'  ' * depth}- {_box(task.status == 'closed')} {task.line}{state}"
            if task.type != "epic":
                pending += [(child, depth + 1) for child in reversed(children.get(task.id, []))]


def _state(call: Call, tasks: Sequence[_Task]) -> Iterator[str]:
    yield "# State"
    for status, heading in _HEADINGS.items():
        lines = []
        for task in (task for task in tasks if task.status == status):
            lines.append(f"- {task.line}")
            if point := task_records.checkpoint_on(call, task.id):
                lines.append(f"  - Next: {inline(point.next)}")
        if lines:
            yield f"## {heading}"
            yield "\n".join(lines)
    if asked := call.store.rows(oldest_first(QuestionRow, QuestionRow.pending)):
        yield "## Open questions"
        yield "\n".join(f"- {inline(f'{row.id} {row.author} asks: {row.text}')}" for row in asked)


def _tasks(call: Call) -> Iterator[_Task]:
    """The tasks that are unfinished or have a parent, each with its line."""
    waits = defaultdict(list)
    blockers = (
        LinkRow.select(LinkRow.source, LinkRow.target)
        .join(TaskRow, on=TaskRow.id == LinkRow.target)
        .where(LinkRow.type == "blocks", TaskRow.status != "closed")
    )
    for source, target in sorted(call.store.tuples(blockers)):
        waits[source].append(target)
    listed = oldest_first(TaskRow, (TaskRow.status != "closed") | TaskRow.parent.is_null(False))
    # Bare columns, since this can be nearly every task.
    for task, parent, kind, status, title, priority, holder, reason, until in call.store.tuples(
        listed.select(
            *(TaskRow.id, TaskRow.parent, TaskRow.type, TaskRow.status, TaskRow.title),
            *(TaskRow.priority, TaskRow.holder, TaskRow.reason, TaskRow.until),
        )
    ):
        parts = (
            f"{task} {title}",
            f"P{priority} {kind}",
            holder and f"claimed by {holder}",
            status == "blocked" and reason,
            until and f"until {iso(to_datetime(until))}",
            status != "closed" and task in waits and f"waits on {', '.join(waits[task])}",
        )
        yield _Task(task, parent, kind, status, inline(" · ".join(part for part in parts if part)))


def _box(is_ticked: bool) -> str:
    return "[x]" if is_ticked else "[ ]"


def _byline(row: RecordRow) -> str:
    return f"{row.author}, {to_datetime(row.created_at).date()}"


def _facts(**facts: str | None) -> str:
    said = ((label.replace("_", " ").capitalize(), text) for label, text in facts.items() if text)
    return "\n".join(f"- {label}: {inline(text)}" for label, text in said)
