"""Tasks and memories as a Beads export. What an import kept is written back for as long as it still holds."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from waypost import limits
from waypost.db import journal
from waypost.db.call import Call
from waypost.db.events import IMPORT, to_json
from waypost.db.rows import among
from waypost.db.tables import LinkRow, MemoryRow, NoteRow, TaskRow
from waypost.exchange.beads import NAME, models, overflow
from waypost.exchange.beads.reader import AS_WRITTEN, NOTE_HEADINGS
from waypost.exchange.writers import oldest_first
from waypost.util.text import counted
from waypost.util.times import iso, to_datetime

Record = dict[str, Any]
Pairs = set[tuple[str, str]]

_BATCH = 500
# A sync can bring an edit without the event that made the task, and Beads requires a title.
_UNTITLED = "(untitled)"
_STATE_FIELDS = ("status", "started_at", "closed_at", "defer_until", "close_reason")


def lines(call: Call) -> Iterator[str]:
    """One line for each task, then one for each memory."""
    store, last = call.store, ""
    refused = _refused_blockers(call)
    if refused:
        call.warn(
            f"Beads lets an epic block only an epic, and a task only a task, so the export has "
            f"{counted(len(refused), 'blocker')} as related. Waypost's import restores that."
        )
    while tasks := store.rows(TaskRow.select().where(TaskRow.id > last).order_by(TaskRow.id).limit(_BATCH)):
        last, ids = tasks[-1].id, [task.id for task in tasks]
        links, notes = defaultdict(list), defaultdict(list)
        for link in store.rows(oldest_first(LinkRow, among(LinkRow.source, ids))):
            links[link.source].append(link)
        for note in store.rows(oldest_first(NoteRow, among(NoteRow.task, ids))):
            notes[note.task].append(note)
        blocking = LinkRow.select(LinkRow.source, LinkRow.target).where(
            among(LinkRow.target, ids), LinkRow.type == "blocks"
        )
        dependents = Counter(one for other, one in store.tuples(blocking) if (other, one) not in refused)
        for task in tasks:
            issue = _issue(task, links[task.id], notes[task.id], dependents[task.id], refused)
            yield to_json(overflow.fit_issue(issue, task.created_at))
    for row in store.rows(MemoryRow.select().where(~MemoryRow.withdrawn).order_by(MemoryRow.id)):
        merged = journal.merged_record(store, row.kind, row.id)
        unread, _ = _split(merged.values.get("extra") if merged else None)
        memory = _with(unread, {"_type": "memory", "key": row.id, "value": row.text})
        yield from map(to_json, overflow.fit_memory(memory))


def _refused_blockers(call: Call) -> Pairs:
    """Each task with its blocker, where just one of the two is an epic."""
    source, target = TaskRow.alias(), TaskRow.alias()
    across = (
        LinkRow.select(LinkRow.source, LinkRow.target)
        .join_from(LinkRow, source, on=LinkRow.source == source.id)
        .join_from(LinkRow, target, on=LinkRow.target == target.id)
        .where(LinkRow.type == "blocks", (source.type == "epic") != (target.type == "epic"))
    )
    return set(call.store.tuples(across))


def _issue(
    row: TaskRow, links: Sequence[LinkRow], notes: Sequence[NoteRow], dependents: int, refused: Pairs
) -> Record:
    unread, kept = _split(row.extra)
    title = row.title if row.title.strip() else _UNTITLED
    plain = {"id": row.id, "title": title, "issue_type": row.type, "assignee": row.assignee}
    plain |= {"status": row.status, "close_reason": row.reason if row.status == "closed" else None}
    try:
        source = models.Issue.model_validate(plain | kept) if row.author_kind == IMPORT else None
    except ValidationError:
        source = None
    if source is None:
        kept = {}
    is_untouched = source is not None and row.updated_at <= source.changed_at
    criteria = {text: text in row.met for text in row.acceptance}
    checklist = "\n".join(f"- [{'x' if met else ' '}] {text}" for text, met in criteria.items())
    long_fields, comments = _notes(notes)
    issue = {
        "id": row.id,
        "title": source.title if source and " ".join(source.title.split()) == title else title,
        "description": _as_written(kept.get("description"), row.description),
        **long_fields,
        "acceptance_criteria": source.acceptance_criteria
        if source and models.criteria(source.acceptance_criteria) == criteria
        else checklist,
        "issue_type": source.issue_type if source and models.task_type(source) == row.type else row.type,
        "priority": row.priority,
        "assignee": row.assignee,
        "created_at": _made_at(row, kept),
        "created_by": _author(row),
        "updated_at": kept.get("updated_at") if is_untouched else _time(row.updated_at),
    }
    if source and (is_untouched or _still_in_state(row, models.state(source))):
        issue |= {key: (plain | kept).get(key) for key in _STATE_FIELDS}
        if not is_untouched and row.status != "closed":
            issue |= {"closed_at": None, "close_reason": None}
    else:
        issue |= _state(row)
    issue |= {
        "parent": kept.get("parent") if is_untouched or kept.get("parent") == row.parent else None,
        "labels": row.labels,
        "dependencies": [
            overflow.as_related(edge)
            if edge.get("type") == "blocks" and (row.id, edge["depends_on_id"]) in refused
            else edge
            for edge in _dependencies(row, kept, links)
        ],
        "comments": comments,
        "dependency_count": sum(
            link.type == "blocks" and (row.id, link.target) not in refused for link in links
        ),
        "dependent_count": dependents,
        "comment_count": len(comments),
    }
    return _with(unread, issue)


def _still_in_state(row: TaskRow, state: Record) -> bool:
    keys = ("status", "holder", "since", "until", "reason")
    return all(state.get(key) == (getattr(row, key) or None) for key in keys)


def _state(row: TaskRow) -> Record:
    match row.status:
        case "closed":
            return {
                "status": "closed",
                "closed_at": _time(row.since or row.updated_at),
                "close_reason": row.reason,
            }
        case "in_progress" | "review":  # Beads has no review, and must not offer such work again
            holder = row.holder or row.handed_off_by or row.assignee
            return {"status": "in_progress", "assignee": holder, "started_at": _time(row.since)}
        case "deferred" if row.until:  # as `open`, which becomes ready by itself when the time comes
            return {"status": "open", "defer_until": _time(row.until)}
        case other:
            return {"status": other}


def _dependencies(row: TaskRow, kept: Record, links: Sequence[LinkRow]) -> list[Record]:
    edges: list[Record] = []
    written = kept.get("parent_dependency")
    if isinstance(written, dict) and written.get("depends_on_id") == row.parent:
        edges.append(written)
    elif row.parent and row.parent != kept.get("parent"):
        edge = {"issue_id": row.id, "depends_on_id": row.parent, "type": models.PARENT}
        edges.append(_with({}, edge | {"created_at": _time(row.created_at)}))
    # Beads takes one edge for a pair, so the one that bears on readiness goes first.
    linked = {row.parent}
    for link in sorted(links, key=lambda link: link.type != "blocks"):
        if not link.target.strip() or (link.target in linked and link.author_kind != IMPORT):
            continue
        linked.add(link.target)
        unread, own = _split(link.extra)
        edge = {"issue_id": row.id, "depends_on_id": link.target, "type": own.get("type", link.type)}
        if len(str(edge["type"]).encode()) > overflow.LINK_TYPE_BYTES:
            unread = {"metadata": to_json({"type": edge["type"]})} | unread
            edge["type"] = link.type
        edges.append(_with(unread, edge | {"created_at": _made_at(link, own), "created_by": _author(link)}))
    return edges


def _notes(notes: Sequence[NoteRow]) -> tuple[Record, list[Record]]:
    long_fields, comments = {}, []
    for note in notes:
        unread, kept = _split(note.extra)
        if (field := str(kept.get("field"))) in NOTE_HEADINGS:
            long_fields[field] = _as_written(kept.get(field), note.text.removeprefix(NOTE_HEADINGS[field]))
            continue
        own_id = None if note.author_kind == IMPORT else str(uuid.uuid5(uuid.NAMESPACE_OID, note.id))
        comment = {
            "id": unread.get("id", own_id),
            "issue_id": unread.get("issue_id", note.task),
            "author": _author(note),
            "text": _as_written(kept.get("text"), note.text),
            "created_at": _made_at(note, kept),
        }
        comments.append(_with(unread, comment))
    return long_fields, comments


def _split(extra: object) -> tuple[Record, Record]:
    """The fields that Waypost never read, and those that it changed on the way in."""
    unread = dict(extra) if isinstance(extra, dict) else {}
    kept = unread.pop(AS_WRITTEN, None)
    return unread, kept if isinstance(kept, dict) else {}


def _with(unread: Record, own: Record) -> Record:
    said = {key: value for key, value in own.items() if value not in (None, "", [])}
    return said | {key: value for key, value in unread.items() if key not in said}


def _as_written(kept: object, text: str) -> str:
    return kept if isinstance(kept, str) and limits.text(kept, "text", limit=len(kept)) == text else text


def _made_at(row: TaskRow | LinkRow | NoteRow, kept: Record) -> object:
    return kept.get("created_at") or _time(row.created_at)


def _author(row: TaskRow | LinkRow | NoteRow) -> str | None:
    return None if (row.author, row.author_kind) == (NAME, IMPORT) else row.author


def _time(milliseconds: int) -> str | None:
    return iso(to_datetime(milliseconds)) if milliseconds else None
