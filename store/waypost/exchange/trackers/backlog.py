"""Backlog.md's folder: a Markdown file for each task, with its decisions and documents beside them."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from waypost import limits
from waypost.db.call import Call
from waypost.errors import BadInput
from waypost.exchange import adr, beads
from waypost.exchange.readers import Incoming, Progress, bad_line, head
from waypost.exchange.trackers import issue
from waypost.exchange.trackers.issue import Issue, Note
from waypost.exchange.trackers.snapshots import Snapshots
from waypost.system import textfile
from waypost.util import front_matter
from waypost.util.text import encodable

NAME = "backlog"

_ROOTS = ("backlog", ".backlog")
# Ids are used again after archiving, and the first to be read keeps its own.
_TASK_FOLDERS = ("tasks", "completed", "drafts", "archive")
_DOCUMENT_FOLDERS = ("docs", "milestones", "archive/docs", "archive/milestones", "archive/decisions")
_HEAD_BYTES = 20_000
_ID = re.compile(r"(?:([^\W\d][\w-]*?)-)?(\d{1,12}(?:\.\d{1,12})*)")
_NO_TASK = re.compile(r"(?:doc|decision)-\d", re.I)
_MARKER = re.compile(r"\s*<!--\s*([A-Z_:]+):(BEGIN|END)\s*-->\s*")
_COMMENT = re.compile(r"((?:(?:author|created|index):.*\n)+)---\n((?s:.*?))\n---(?:\n+|\Z)")
_NOTES = ("implementationplan", "implementationnotes", "finalsummary", "notes", "comments")
_CRITERIA = ("acceptancecriteria", "definitionofdone")


def locate(path: Path) -> Path | None:
    if not os.path.isdir(path):
        return path if _is_task(path) else None
    if beads.locate(path):  # a project with both means Beads
        return None
    for folder in (*(path / name for name in _ROOTS), path):
        if any(_is_task(file) for name in _TASK_FOLDERS for file in _files(folder / name)):
            return folder
    return path if any(map(_is_task, _files(path, deep=False))) else None


def read(path: Path, progress: Progress) -> Incoming:
    path = Path(os.path.realpath(locate(path) or path))
    root = _root(path)
    config = _config(root)
    # Otherwise it may be a project that keeps its tasks at the top, whose other files are not Backlog.md's.
    is_whole = path == root and (root.name in _ROOTS or (root / "config.yml").is_file())
    has_decisions = is_whole and any(_is_record(file) for file in _files(root / "decisions"))
    incoming = adr.read(root / "decisions", progress) if has_decisions else Incoming()
    documents = [file for name in _DOCUMENT_FOLDERS for file in _files(root / name)]
    filed = [file for name in _TASK_FOLDERS for file in _files(root / name) if file not in documents]
    documents = documents if is_whole else []
    documents += [file for file in filed if _NO_TASK.match(file.name)]
    everything = [file for file in filed if not _NO_TASK.match(file.name)]
    asked = [file for file in everything if file.is_relative_to(path)]
    if not asked and not is_whole:
        everything = asked = _files(path, deep=False) if path.is_dir() else [path]
    issues = []
    # Even one task needs its neighbours, to tell which ids it means and which it may take.
    wanted = set(asked)
    for done, file in enumerate(everything):
        progress("Reading", done, len(everything))
        with suppress(*(() if file in wanted else (BadInput,))):
            if found := _issue(file, root, config):
                issues.append(found)
            elif file in wanted:
                incoming.pass_over(file, "it has no front matter that can be read, with a task's id")
    _resolve_references(issues)
    if is_whole:
        read_files = {*everything, *documents, *_files(root / "decisions")}
        for file in sorted(set(_files(root)) - read_files):
            incoming.pass_over(file, "it is outside Backlog.md's own folders")

    add_decisions = incoming.finish

    def finish(call: Call) -> None:
        if add_decisions:
            add_decisions(call)
        project = root.parent if root.name in _ROOTS else root
        scope = issue.scope_of(project, call.cwd, _text(config.get("project_name")))
        snapshots = Snapshots(call, incoming, NAME, scope)
        for file in documents:
            if file.is_relative_to(path):
                _add_document(snapshots, incoming, file, root)
        snapshots.add_issues(issues, only=wanted)

    incoming.finish = finish
    return incoming


def _files(folder: Path, *, deep: bool = True) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if deep and name[0] != "."]
        found += [Path(parent, name) for name in names if name.lower().endswith(".md") and name[0] != "."]
    return sorted(filter(os.path.isfile, found))


def _is_record(file: Path) -> bool:
    return file.stem.lower() != "readme"


def _is_task(file: Path) -> bool:
    """Decision records have an id and a status too, so the id's prefix or a task's own key must show."""
    fields = front_matter.read(head(file, _HEAD_BYTES))[0] if file.suffix.lower() == ".md" else {}
    found = _ID.fullmatch(_text(fields.get("id")).lower())
    if not found or not {"title", "status"} <= fields.keys() or found[1] in ("decision", "doc", "adr"):
        return False
    is_named = file.name.lower().startswith(f"{found[0]} - ") and file.parent.name in _TASK_FOLDERS
    return found[1] in ("task", "draft") or is_named or {"created_date", "dependencies"} <= fields.keys()


def _root(path: Path) -> Path:
    """The backlog folder that the path is, or is in."""
    start = path if path.is_dir() else path.parent
    if start.name != "archive" and any((start / name).is_dir() for name in _TASK_FOLDERS):
        return start
    for folder in (start, *start.parents[:2]):
        if folder.name in _TASK_FOLDERS:
            return folder.parent.parent if folder.parent.name == "archive" else folder.parent
    return start


def _config(root: Path) -> dict[str, Any]:
    text = head(root / "config.yml") or head(root / "config.yaml") or head(root.parent / "backlog.config.yml")
    return front_matter.read(f"---\n{text.removeprefix('---')}\n---\n")[0]


def _text(value: Any) -> str:
    return ", ".join(front_matter.items(value))


def _whole(file: Path) -> tuple[dict[str, Any], str]:
    text = textfile.read(file, limits.MARKDOWN_FILE).rstrip("\x1a")
    fields, body = front_matter.read(text)
    if not fields:  # a script that joins texts can leave the first heading on the closing line
        fields, rest = front_matter.read(text.replace("\n---#", "\n---\n#", 1))
        body = rest if fields else body
    if not fields and text.startswith("---") and (mark := re.search("^<{7}", text, re.M)):
        line = text.count("\n", 0, mark.start()) + 1
        raise bad_line(file, line, "this is a git conflict marker. Resolve the conflict.")
    return fields, body


def _issue(file: Path, root: Path, config: Mapping[str, Any]) -> Issue | None:
    fields, body = _whole(file)
    has_fields = bool(fields)
    name, _, named_title = encodable(file.stem).partition(" - ")
    stated = _text(fields.pop("id", "")) or (name if _ID.fullmatch(name) else "")
    folder = file.relative_to(root).parts[0]
    if not stated or not (has_fields or folder in _TASK_FOLDERS[1:]):  # those folders give the status
        return None
    word = _text(fields.pop("status", ""))
    status, reason = _status(word, folder, config)
    if status == "closed" and reason == "archived":
        fields["status"] = word
    priority = issue.priority_of(_text(fields.get("priority")))
    if priority is not None:
        del fields["priority"]
    labels = front_matter.items(fields.pop("labels", ""))
    kind = issue.type_of([_text(fields.get("type"))])
    if _text(fields.get("type")) == kind:
        del fields["type"]
    fields.pop("ordinal", None)  # its place on the board
    created = issue.take_time(fields, "created_date", "created")
    people = [person.removeprefix("@") for person in front_matter.items(fields.pop("assignee", ""))]
    one = Issue(
        id=issue.slug(f"task-{stated}" if stated[0].isdecimal() else stated),
        file=file,
        title=_text(fields.pop("title", "")) or named_title.replace("-", " ") or stated,
        status=status,
        reason=reason,
        type=kind,
        priority=priority,
        labels=labels,
        parent=_text(fields.pop("parent_task_id", "") or fields.pop("parent", "")),
        blockers=re.findall(r"[^,]+", _text(fields.pop("dependencies", ""))),
        assignees=[*filter(str.strip, people)],
        author=_text(fields.pop("reporter", "")).removeprefix("@"),
        created_at=created,
        updated_at=issue.take_time(fields, "updated_date", "updated") or created,
        extra=fields,
    )
    _take_sections(one, body)
    return one


def _status(word: str, folder: str, config: Mapping[str, Any]) -> tuple[str, str]:
    """The folder outranks the word. Of a board's own columns, the first is open and the last finished."""
    status, reason = issue.status_of(word)
    columns = [issue.folded(column) for column in front_matter.items(config.get("statuses"))]
    if not issue.is_status(word) and issue.folded(word) in columns:
        if issue.folded(word) in (columns[0], issue.folded(_text(config.get("default_status")))):
            status = "open"
        elif issue.folded(word) == columns[-1] and not any(
            issue.status_of(c)[0] == "closed" for c in columns
        ):
            status = "closed"
    if folder == "archive" and status != "closed":
        return "closed", "archived"
    return {"completed": "closed", "drafts": "deferred"}.get(folder, status), reason


def _sections(body: str) -> Iterator[tuple[str, str]]:
    """Each second-level heading with its text. One between Backlog.md's markers is part of the text."""
    heading, inside = "", ""
    lines: list[str] = []
    for line, is_code in issue.fenced(body):
        marker = _MARKER.fullmatch(line)
        if marker and (not is_code or marker[1] == inside):
            inside = inside or marker[1] if marker[2] == "BEGIN" else "" if marker[1] == inside else inside
        elif line.startswith("## ") and not is_code and not inside:
            yield heading, "\n".join(lines).strip("\n")
            heading, lines = line[3:].strip(), []
        else:
            lines.append(line)
    yield heading, "\n".join(lines).strip("\n")


def _take_sections(one: Issue, body: str) -> None:
    texts = []
    for heading, text in _sections(body):
        name = issue.folded(heading).removesuffix("optional")
        if name in _CRITERIA:
            items, is_whole = issue.checklist(text)
            one.criteria |= items
            if is_whole:
                continue
        if name == "comments":
            for found in _COMMENT.finditer(text):
                said = dict(line.split(":", 1) for line in found[1].splitlines())
                author = said.get("author", "").strip().removeprefix("@")
                one.notes.append(Note(found[1], found[2], author, issue.take_time(said, "created")))
            text = _COMMENT.sub("", text)
        if name in _NOTES:
            one.notes += [Note(name, f"{heading}\n\n{text}")] if text.strip() else []
        else:
            texts.append(text if heading.lower() in ("", "description") else f"## {heading}\n\n{text}")
    one.description = "\n\n".join(text.rstrip() for text in texts if text.strip())


def _number(name: str) -> tuple[bool, tuple[int, ...]] | None:
    """What Backlog.md knows a task by: it ignores zeros in front, and a prefix that has since changed."""
    found = _ID.fullmatch(name)
    return (found[1] == "draft", tuple(map(int, found[2].split(".")))) if found else None


def _resolve_references(issues: Sequence[Issue]) -> None:
    exact = {one.id for one in issues}
    by_number = {_number(one.id): one.id for one in reversed(issues) if _number(one.id)}

    def resolved(written: str) -> str:
        name = issue.slug(written.strip())
        return name if name in exact else by_number.get(_number(name), name)

    for one in issues:
        one.blockers = [*filter(None, map(resolved, one.blockers))]
        dotted = resolved(one.id.rpartition(".")[0])
        one.parent = resolved(one.parent) or (dotted if dotted in exact else "")


def _add_document(snapshots: Snapshots, incoming: Incoming, file: Path, root: Path) -> None:
    fields, body = _whole(file)
    if not fields and not (_is_record(file) and body.strip()):
        incoming.pass_over(file, "it is empty, or only describes its folder")
        return
    heading = re.match(r"\s*# (.+)", body)
    title = _text(fields.get("title")) or (heading[1] if heading else encodable(file.stem))
    # A file is renamed with its title, and keeps the id at the start of its name.
    key, start = file.relative_to(root), file.stem.partition(" - ")[0]
    if fields.get("id") and start and sum(n.startswith(f"{start} - ") for n in os.listdir(file.parent)) == 1:
        key = key.with_name(start)
    snapshots.add_document(file, encodable(key.as_posix()), title, body.strip() or title)
