"""Reading a Beads export as events. The first line that is wrong refuses the whole file.

A record's `extra` has the fields that Waypost has no place for, under their own names. Its `_beads` key
has, as they were written, the fields that came in changed. With both, an export can write the record back.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from waypost import limits
from waypost.db.events import ID_PREFIX, Event, derived_id, element_changes, imported
from waypost.db.merge import DELETED, STATE
from waypost.db.record_row import RecordRow
from waypost.db.tables import LinkRow, MemoryRow, NoteRow, TaskRow
from waypost.errors import BadInput
from waypost.exchange.beads import NAME, models, overflow
from waypost.exchange.readers import Incoming, Progress, Topic, bad_line, numbered_lines
from waypost.records import TASK_TYPES
from waypost.util.text import one_line

_UNKNOWN = Topic(
    "unknown_record", "Lines of a kind that this version does not know were left out", skipped=True
)
_EMPTY_MEMORY = Topic("empty_memory", "Memories with no text were left out", skipped=True)
_REPEATED = Topic("repeated_id", "Issues that the file has more than once took their newest version")

_CONFLICT_MARKS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_EXPORT_AGAIN = "Write the file again with `bd export -o FILE`."
AS_WRITTEN = "_beads"
# Long fields that become a note each, where whoever takes the task will read them.
NOTE_HEADINGS = {"design": "Design\n\n", "notes": ""}
# These change without `updated_at` changing, and an export counts them again.
_COUNTS = ("dependency_count", "dependent_count", "comment_count")
_FLAGS = ("pinned", "is_template", "ephemeral", "wisp")
_KEPT_AS_WRITTEN = (
    *("created_at", "updated_at", "started_at", "closed_at", "defer_until"),
    *("acceptance_criteria", "parent"),
)
_NOT_WORK = Topic(
    "never_ready", "Pinned, template and ephemeral issues are never ready; lists omit the ephemeral"
)
_OTHER_TYPE = Topic("other_type", "Issues of a type that is not work here kept it, and are never ready")
_OTHER_STATUS = Topic("other_status", "Issues with a custom status are blocked, with it as the reason")
_CLAIMED = Topic("claimed", "Issues in progress stay claimed until released or taken")
_SECOND_PARENT = Topic("second_parent", "Second parents became related links")
_OTHER_LINK = Topic("other_link", "Links of a type that Waypost lacks became related links")
_OTHER_BLOCKER = Topic("other_blocker", "Links of type waits-for or conditional-blocks became plain blockers")
_SELF_LINK = Topic("self_link", "Links from an issue to itself were left out", skipped=True)
_EMPTY_COMMENT = Topic("empty_comment", "Comments with no text were left out", skipped=True)
Written = Mapping[str, Any]
Edge = tuple[models.Dependency, Written]


def read_export(path: Path, progress: Progress) -> Incoming:
    incoming = Incoming(on_repeat=_REPEATED)
    events = _events(incoming, path, progress)
    # Several times as fast as `Event.encode`, which must do without Pydantic.
    incoming.stream = ((event, to_json(event.envelope()).decode()) for event in events)
    return incoming


def _events(incoming: Incoming, path: Path, progress: Progress) -> Iterator[Event]:
    memories: dict[str, tuple[str, dict[str, Any] | None]] = {}  # by key, the text and any unread fields
    # A memory has no time. The file is at least as new as its newest change, and that is all it says.
    written_at = 0
    for number, line in numbered_lines(path, progress):
        try:
            written = _json_object(line)
            match written.pop("_type", None) or "issue":
                case "issue":
                    for event in _issue(incoming, overflow.whole_links(overflow.whole_issue(written))):
                        written_at = max(written_at, event.at)
                        yield event
                case "memory":
                    memory = models.Memory.model_validate(written)
                    memories[memory.key] = memory.value, memory.unread or None
                case _:
                    incoming.remark(_UNKNOWN, f"line {number}")
        except ValidationError as error:
            raise bad_line(path, number, _explain(error)) from None
        except BadInput as error:
            raise bad_line(path, number, error.cause, *error.hints) from None

    texts = overflow.joined([text for text, _ in memories.values()])
    for (key, (_, unread)), text in zip(memories.items(), texts, strict=True):
        if text is None:
            continue  # a part of another
        if text.strip():
            # It says nothing of `withdrawn`, so a memory that was forgotten here stays forgotten.
            fields = {"text": limits.text(text, "memory"), "extra": unread}
            yield _event(MemoryRow, " ".join(key.split()), fields, written_at, "", None)
        else:
            incoming.remark(_EMPTY_MEMORY, key)


def _issue(incoming: Incoming, written: dict[str, Any]) -> list[Event]:
    """The events of an issue, or of its tombstone."""
    if written.get("status") == "tombstone":
        # It is recorded even for a task that never came in, so that an older file cannot bring that task.
        dead = models.Tombstone.model_validate(written)
        at = max(dead.deleted_at, dead.updated_at) + 1  # after its last edit, which may bear the same time
        return [_event(TaskRow, dead.id, {DELETED: True}, at, dead.deleted_by, dead.id)]
    issue = models.Issue.model_validate(written)
    edges = list(zip(issue.dependencies, written.get("dependencies") or (), strict=True))
    if any(edge.depends_on_id == issue.id for edge, _ in edges):
        incoming.remark(_SELF_LINK, issue.id)
        edges = [edge for edge in edges if edge[0].depends_on_id != issue.id]
    parent = _parent_edge(issue, edges)
    return [
        _task(incoming, issue, written, parent),
        *[_link(incoming, issue, *edge) for edge in edges if parent is None or edge[1] != parent[1]],
        *_notes(incoming, issue, written),
    ]


def _json_object(line: str) -> dict[str, Any]:
    if line.startswith(_CONFLICT_MARKS):
        raise BadInput("this is a git conflict marker. Resolve the conflict; keeping both sides is safe.")
    if line == "{" or line.startswith("["):
        raise BadInput(f"a Beads export has one whole JSON object on each line. {_EXPORT_AGAIN}")
    if not line.startswith("{"):
        raise BadInput(f"{one_line(line[:200], 40)!r} is not a line of a Beads export. {_EXPORT_AGAIN}")
    try:
        # Unlike the json module, it refuses half a surrogate pair and bottomless nesting.
        parsed: dict[str, Any] = from_json(line, allow_inf_nan=False)
        if b"Infinity" in to_json(parsed):
            json.dumps(parsed, allow_nan=False)  # 1e999 parses, but could never be written back
    except ValueError as error:
        cause = re.sub(r" at line \d+ column", " at column", str(error))
        raise BadInput(f"this is not valid JSON ({cause}). Correct or remove the line.") from None
    return parsed


def _explain(error: ValidationError) -> str:
    first = error.errors(include_url=False)[0]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if first["type"] == "missing":
        return f'"{field}" is missing or empty. Add it, or remove the line.'
    rule = "should be an object" if first["type"] == "model_type" else first["msg"]
    found = one_line(json.dumps(first["input"], ensure_ascii=False)[:200], 40)
    return f'"{field}" is {found}, but {re.sub(r"^.*?(?=should )", "it ", rule)}. Correct or remove the line.'


def _parent_edge(issue: models.Issue, edges: list[Edge]) -> Edge | None:
    """The one that the issue names as its parent, or else the oldest: edges come in no fixed order."""
    return min(
        (edge for edge in edges if models.spelled(edge[0].type) == models.PARENT),
        key=lambda edge: (edge[0].depends_on_id != issue.parent, edge[0].created_at),
        default=None,
    )


def _task(incoming: Incoming, issue: models.Issue, written: Written, parent: Edge | None) -> Event:
    state = models.state(issue)
    is_workable, criteria = models.is_workable(issue), {}
    if acceptance := issue.acceptance_criteria:
        criteria = models.criteria(limits.text(acceptance, "acceptance text", limit=limits.DOCUMENT))
    named_parent = issue.parent if issue.parent != issue.id else ""
    fields: dict[str, Any] = {
        "title": limits.line(issue.title, "title"),
        "description": limits.text(issue.description, "description"),
        "type": models.task_type(issue),
        "priority": issue.priority,
        "parent": parent[0].depends_on_id if parent else named_parent,
        "assignee": issue.assignee,
        "author": issue.created_by,
        "created_at": issue.created_at or None,
        "workable": None if is_workable else False,
        STATE: state,
    }
    if criteria:
        fields |= element_changes("acceptance", (), criteria)
        fields |= _unordered("met", [criterion for criterion, met in criteria.items() if met])
    if issue.labels:
        fields |= _unordered("labels", [" ".join(label.split()) for label in issue.labels if label.strip()])
    came_in = {
        "title": fields["title"],
        "description": fields["description"],
        "issue_type": fields["type"],
        "status": state["status"],
        "close_reason": state.get("reason"),
    }
    as_written = _picked(written, *_KEPT_AS_WRITTEN)
    for key, taken in came_in.items():
        if (text := written.get(key)) and text != taken:
            as_written[key] = text
    if parent:
        as_written["parent_dependency"] = parent[1]
    unread = issue.unread
    for key in _COUNTS:
        unread.pop(key, None)
    fields["extra"] = _extra(unread | _picked(written, *_FLAGS), as_written)
    if not is_workable:
        incoming.remark(_NOT_WORK, issue.id)
    if fields["type"] not in TASK_TYPES:
        incoming.remark(_OTHER_TYPE, issue.id)
    if models.status(issue) not in models.STATUSES:
        incoming.remark(_OTHER_STATUS, issue.id)
    if "claim" in state:
        incoming.remark(_CLAIMED, issue.id)
    # Beads does not say who made the last change, and its creator may not have.
    return _event(TaskRow, issue.id, fields, issue.changed_at, "", issue.id)


def _link(incoming: Incoming, issue: models.Issue, edge: models.Dependency, written: Written) -> Event:
    target, link_type = edge.depends_on_id, models.link_type(edge.type)
    spelled = models.spelled(edge.type)
    if spelled == models.PARENT:
        incoming.remark(_SECOND_PARENT, f"{issue.id} -> {target}")
    elif spelled not in (link_type, "relates-to"):
        incoming.remark(_OTHER_BLOCKER if link_type == "blocks" else _OTHER_LINK, f"{issue.id} -> {target}")
    as_written = _picked(written, "created_at", *(["type"] if edge.type != link_type else []))
    extra = _extra(_without_own_id(edge.unread, issue), as_written)
    # It says nothing of `deleted`, so a link that was removed here stays removed.
    fields = {"source": issue.id, "type": link_type, "target": target, "extra": extra}
    identity = LinkRow.identity(issue.id, link_type, target)
    return _event(LinkRow, identity, fields, edge.created_at or issue.created_at, edge.created_by, issue.id)


def _notes(incoming: Incoming, issue: models.Issue, written: Written) -> Iterator[Event]:
    for field, heading in NOTE_HEADINGS.items():
        if field in written and (text := limits.text(getattr(issue, field), field)):
            as_written = {"field": field} | ({field: written[field]} if written[field] != text else {})
            fields = {"task": issue.id, "text": heading + text, "extra": _extra({}, as_written)}
            yield _event(NoteRow, _note_id(issue.id, field), fields, issue.changed_at, "", issue.id)
    for comment, raw in zip(issue.comments, written.get("comments") or (), strict=True):
        text = limits.text(comment.text, "comment")
        if not text:
            incoming.remark(_EMPTY_COMMENT, issue.id)
            continue
        as_written = _picked(raw, "created_at", *(["text"] if comment.text != text else []))
        extra = _extra(_without_own_id(comment.unread, issue), as_written)
        fields = {"task": issue.id, "text": text, "extra": extra}
        # Not by its id, which differs between clones and became a UUID; later versions also drop fractions.
        note = _note_id(issue.id, comment.author, comment.created_at // 1000, text)
        yield _event(NoteRow, note, fields, comment.created_at or issue.created_at, comment.author, issue.id)


def _note_id(*facts: object) -> str:
    return ID_PREFIX + derived_id(NAME, *facts, length=12)


def _unordered(name: str, elements: list[str]) -> dict[str, Any]:
    """All in one place, so that an element does not look changed when its neighbours do."""
    return {key: value for text in elements for key, value in element_changes(name, (), [text]).items()}


def _picked(written: Written, *keys: str) -> dict[str, Any]:
    return {key: written[key] for key in keys if written.get(key)}


def _without_own_id(unread: dict[str, Any], issue: models.Issue) -> dict[str, Any]:
    if unread.get("issue_id") == issue.id:
        del unread["issue_id"]
    return unread


def _extra(unread: dict[str, Any], as_written: Written) -> dict[str, Any]:
    return unread | ({AS_WRITTEN: as_written} if as_written else {})


def _event(
    table: type[RecordRow], record: str, fields: Written, at: int, actor: str, task: str | None
) -> Event:
    said = {name: value for name, value in fields.items() if value or value not in (None, "", {})}
    return imported(table.kind, record, said, at=at, actor=actor or NAME, source=NAME, task=task)
