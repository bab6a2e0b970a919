"""Task Master's tasks.json, with tags or from before them."""

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from waypost.db.call import Call
from waypost.exchange import beads
from waypost.exchange.readers import Incoming, Progress, Topic, head
from waypost.exchange.trackers import issue, json_file
from waypost.exchange.trackers.issue import Issue
from waypost.exchange.trackers.json_file import listed, names, refusal, take_text
from waypost.exchange.trackers.snapshots import Snapshots

NAME = "taskmaster"

_FILE = "tasks.json"
_PLACES = (".taskmaster/tasks/tasks.json", "tasks/tasks.json", _FILE)
_MAIN_TAG = "master"
_TASKS = re.compile(r'"tasks"\s*:\s*\[\s*\{')
# Other programs have a tasks.json too, so it needs these keys, and one of the last three.
_KEYS = ("id", "title", "status", "dependencies|subtasks|testStrategy")
_LEFT_OVER = Topic("left_over", "Unfinished subtasks of a finished task came in deferred")


def locate(path: Path) -> Path | None:
    if os.path.isdir(path) and beads.locate(path):  # a project with both means Beads
        return None
    return next(filter(_is_task_list, _candidates(path)), None)


def read(path: Path, progress: Progress) -> Incoming:
    path = locate(path) or next(filter(os.path.isfile, _candidates(path)), path)
    incoming = Incoming()
    issues: list[Issue] = []
    for tag, tasks in _tags(path).items():
        prefix = "tm-" if tag == _MAIN_TAG else f"tm-{issue.slug(tag)}-"
        found = [one for task in tasks for one in _family(incoming, path, prefix, task)]
        known = {one.id for one in found}
        for one in found:
            one.blockers = [_blocker(one, name, prefix, known) for name in one.blockers]
            one.labels += [] if tag == _MAIN_TAG else [tag]
        issues += found

    def finish(call: Call) -> None:
        Snapshots(call, incoming, NAME, issue.scope_of(_project(path), call.cwd)).add_issues(issues)

    incoming.finish = finish
    return incoming


def _candidates(path: Path) -> list[Path]:
    return [path / place for place in _PLACES] if os.path.isdir(path) else [path]


def _is_task_list(path: Path) -> bool:
    text = head(path).lstrip()
    return bool(
        text.startswith("{")
        and _TASKS.search(text)
        and all(re.search(rf'"(?:{k})"\s*:', text) for k in _KEYS)
    )


def _project(path: Path) -> Path:
    """The project's folder. A file with another name stands for a project of its own."""
    folder = Path(os.path.realpath(path.parent))
    for name in ("tasks", ".taskmaster"):
        folder = folder.parent if folder.name == name else folder
    return folder if path.name == _FILE else folder / path.stem


def _tags(path: Path) -> dict[str, list[Any]]:
    found = json_file.values(path)
    whole = found[0] if len(found) == 1 and isinstance(found[0], dict) else {}
    lists = {tag: one.get("tasks") for tag, one in whole.items() if isinstance(one, dict)}
    if isinstance(whole.get("tasks"), list) and whole["tasks"] != lists.get(_MAIN_TAG):
        lists["untagged" if lists.get(_MAIN_TAG) else _MAIN_TAG] = whole["tasks"]
    tags = {tag: tasks for tag, tasks in lists.items() if isinstance(tasks, list)}
    if not tags:
        raise refusal(
            path, 'Task Master writes one object with a "tasks" list, at its top or under each tag.'
        )
    return tags


def _family(
    incoming: Incoming, path: Path, prefix: str, written: Any, parent: Issue | None = None
) -> Iterator[Issue]:
    """A task, then its subtasks. Their blockers are still as written."""
    fields = dict(written) if isinstance(written, dict) else {}
    number, title = issue.slug(take_text(fields, "id")), take_text(fields, "title")
    if not number or not title.strip():
        where = f"a subtask of {parent.id}" if parent else "a task"
        raise refusal(path, f'{where} lacks an "id" or a "title": {str(written)[:80]}. Correct or remove it.')
    is_whole = parent is None or f"{prefix}{number}".startswith(f"{parent.id}.")
    status, reason = issue.status_of(take_text(fields, "status"))
    priority = issue.priority_of(str(fields.get("priority")))
    for key in ("parentTaskId", "parentId", *(() if priority is None else ("priority",))):
        fields.pop(key, None)
    one = Issue(
        id=f"{prefix}{number}" if is_whole or not parent else f"{parent.id}.{number}",
        file=path,
        title=title,
        status=status,
        reason=reason,
        priority=parent.priority if parent and priority is None and not fields.get("priority") else priority,
        parent=parent.id if parent else "",
        blockers=[issue.slug(str(name)) for name in listed(fields.pop("dependencies", None))],
        labels=names(fields.pop("labels", None)) + names(fields.pop("tags", None)),
        assignees=names(fields.pop("assignee", None)),
        created_at=issue.take_time(fields, "createdAt"),
        extra=fields,
    )
    _take_texts(one, fields)
    if parent and parent.status in ("closed", "deferred") and status == "open":
        one.status = "deferred"
        if parent.status == "closed":
            incoming.remark(_LEFT_OVER, one.title)
    subtasks = listed(fields.pop("subtasks", None))
    yield one
    for place, subtask in enumerate(subtasks, 1):
        numbered = {"id": place, "title": subtask} if isinstance(subtask, str) else subtask
        yield from _family(incoming, path, prefix, numbered, one)


def _take_texts(one: Issue, fields: dict[str, Any]) -> None:
    """A plain list or one line gives criteria. Anything richer keeps its shape in the description."""
    texts = [take_text(fields, "description"), take_text(fields, "details")]
    for key, heading in (("acceptanceCriteria", "Acceptance criteria"), ("testStrategy", "Test strategy")):
        text = take_text(fields, key).strip()
        items, is_whole = issue.checklist(
            text if "\n" in text or not text else f"- {text.removeprefix('- ')}"
        )
        one.criteria |= items
        if not is_whole:
            texts.append(f"## {heading}\n\n{text}")
    one.description = "\n\n".join(text.strip() for text in texts if text.strip())


def _blocker(one: Issue, name: str, prefix: str, known: Container[str]) -> str:
    """A subtask's bare number means its sibling, if it has such a one."""
    sibling = f"{one.parent}.{name}"
    return sibling if sibling in known and sibling != one.id else prefix + name
