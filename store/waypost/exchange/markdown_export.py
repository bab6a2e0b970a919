"""The store as Markdown that diffs well: a fixed order, and nothing that changes while the store does not."""

from collections.abc import Iterator, Sequence

from waypost.db.call import Call, reading
from waypost.db.record_row import RecordRow
from waypost.db.tables import DecisionRow, DocumentRow, InvariantRow, MemoryRow, QuestionRow, TaskRow
from waypost.exchange.outbound.escaping import inline, quoted
from waypost.exchange.outbound.target import Folder, file_name
from waypost.knowledge import decisions
from waypost.util.text import printable
from waypost.util.times import iso, to_datetime
from waypost.work import checkpoints

NAME = "markdown"

_STANDING = "NOT withdrawn ORDER BY born, id"
_HEADINGS = {
    "in_progress": "In progress",
    "review": "In review",
    "blocked": "Blocked",
    "deferred": "Deferred",
    "open": "Open",
}
_WAITS_ON = """(SELECT group_concat(target, ', ') FROM (
    SELECT target FROM links JOIN tasks AS other ON other.id = target
    WHERE source = tasks.id AND links.type = 'blocks' AND other.status != 'closed' ORDER BY target
))"""


@reading
def write(call: Call, folder: Folder) -> None:
    store = call.store
    documents = store.select(DocumentRow, _STANDING)
    plans = store.select(TaskRow, "type = 'epic' ORDER BY born, id")
    folder.put_markdown("index.md", _index(documents, plans))
    folder.put_markdown("invariants.md", _invariants(call))
    folder.put_markdown("decisions.md", _decisions(call))
    folder.put_markdown("memories.md", _memories(call))
    folder.put_markdown("state.md", _state(call))
    for document in documents:
        folder.put_markdown(_file("documents", document), _document(document))
    for plan in plans:
        folder.put_markdown(_file("plans", plan), _plan(call, plan))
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
    for row in call.store.select(InvariantRow, _STANDING):
        yield f"## {inline(row.id)}"
        yield quoted(row.text)
        yield _facts(by=_byline(row), paths=", ".join(row.paths))


def _decisions(call: Call) -> Iterator[str]:
    yield "# Decisions"
    rows = call.store.select(DecisionRow, "1 ORDER BY born, id")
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
        )
        yield quoted(one.why)
        yield "\n".join(f"- Rejected: {inline(': '.join(filter(None, pair)))}" for pair in row.rejected)


def _memories(call: Call) -> Iterator[str]:
    yield "# Memories"
    for row in call.store.select(MemoryRow, "NOT withdrawn ORDER BY id"):
        yield f"## {inline(row.id)}"
        yield quoted(row.text)
        for rival in row.rival_texts:
            yield f"Written elsewhere at the same time:\n\n{quoted(rival)}"
        yield _facts(by=row.updated_by, paths=", ".join(row.paths))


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


def _plan(call: Call, row: TaskRow) -> Iterator[str]:
    yield f"# {inline(row.title)}"
    yield _facts(id=row.id, status=row.status, by=_byline(row), part_of=row.parent)
    yield quoted(row.description)
    if row.acceptance:
        yield "## Acceptance"
        yield "\n".join(f"- {_box(text in row.met)} {inline(text)}" for text in row.acceptance)
    yield "## Steps"
    yield "\n".join(_steps(call, row.id))


def _steps(call: Call, plan: str) -> Iterator[str]:
    """Depth first. An epic among them has a file of its own."""
    pending, seen = [(plan, "", -1)], {plan}
    while pending:
        task, line, depth = pending.pop()
        if line:
            yield "  " * depth + line
        if task:
            for child, kind, status, text in reversed([*_tasks(call, "parent = ?", task)]):
                if child not in seen:  # a merge can make a loop of parents
                    seen.add(child)
                    step = f"- {_box(status == 'closed')} {text}"
                    step += f" · {_HEADINGS[status].lower()}" if status not in ("open", "closed") else ""
                    pending.append(("" if kind == "epic" else child, step, depth + 1))


def _state(call: Call) -> Iterator[str]:
    yield "# State"
    for status, heading in _HEADINGS.items():
        lines = []
        for task, _, _, text in _tasks(call, "status = ?", status):
            lines.append(f"- {text}")
            if point := checkpoints.current(call, task):
                lines.append(f"  - Next: {inline(point.next)}")
        if lines:
            yield f"## {heading}"
            yield "\n".join(lines)
    if asked := call.store.select(QuestionRow, "pending ORDER BY born, id"):
        yield "## Open questions"
        yield "\n".join(f"- {inline(f'{row.id} {row.author} asks: {row.text}')}" for row in asked)


def _tasks(call: Call, condition: str, value: str) -> Iterator[tuple[str, str, str, str]]:
    """Each one's id, type, status and line."""
    for task, kind, status, title, priority, holder, reason, until, waits in call.store.sql(
        f"""SELECT id, type, status, title, priority, holder, reason, until, {_WAITS_ON}
        FROM tasks WHERE {condition} ORDER BY born, id""",
        value,
    ):
        parts = (
            f"{task} {title}",
            f"P{priority} {kind}",
            holder and f"held by {holder}",
            status == "blocked" and reason,
            until and f"until {iso(to_datetime(until))}",
            status != "closed" and waits and f"waits on {waits}",
        )
        yield task, kind, status, inline(" · ".join(filter(None, parts)))


def _box(is_ticked: bool) -> str:
    return "[x]" if is_ticked else "[ ]"


def _byline(row: RecordRow) -> str:
    return f"{row.author}, {to_datetime(row.created_at).date()}"


def _facts(**facts: str | None) -> str:
    said = ((label.replace("_", " ").capitalize(), text) for label, text in facts.items() if text)
    return "\n".join(f"- {label}: {inline(text)}" for label, text in said)
