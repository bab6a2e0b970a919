"""Why a file is as it is: the knowledge that governs it, and the work that wrote it."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from waypost import limits
from waypost.db import anchors, conditions, paths, queries, rows
from waypost.db.call import Call, reading
from waypost.db.prepared import prepared
from waypost.db.tables import DecisionRow, InvariantRow, MemoryRow
from waypost.errors import BadInput
from waypost.knowledge import decisions, standing
from waypost.records import Commit, Page
from waypost.results import Governing, Origin, Why
from waypost.system import blame, git
from waypost.system.blame import Change
from waypost.util.text import counted, encodable, line_numbers, one_line
from waypost.util.times import to_datetime
from waypost.views import kinds
from waypost.work import checks, lookup, ownership
from waypost.work.authorship import SUREST_FIRST, Author, Authors

_TABLES = {table.kind: table for table in (DecisionRow, InvariantRow, MemoryRow)}
_MOST_COMMITS = 10
_MOST_TASKS = 5
_GIT_SECONDS = 10
# Grep adds a colon, and a compiler a column.
_LINES = r"(?as)(.+):(\d{1,9})(?:-(\d{1,9}))?:?"


class _Place(NamedTuple):
    path: str  # from the top, which is itself "."
    on_disk: str
    line: int | None = None
    end_line: int | None = None

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.on_disk)


def why(call: Call, target: str, limit: int) -> Why:
    """What governs the path, and the tasks that wrote its lines or last changed it."""
    rows.require_range(limit)
    place = _place(call, target)
    remarks: list[str] = []
    changes: list[Change] = []
    authored: dict[str, list[tuple[Author, Change]]] = {}
    if call.worktree is None:
        remarks.append("This is not a git checkout, so who changed it is unknown.")
    else:
        try:
            with git.within(_GIT_SECONDS):
                changes = _changes(call.worktree, place, remarks)
                _attribute(call, call.worktree, changes, authored, remarks)
        except git.GitFailed as error:
            remarks.append(f"Who changed it is {'partly ' * bool(authored)}unknown. {error.cause}")
    names = [*dict.fromkeys((encodable(place.path), *(one.path for one in changes)))]
    remarks += [f"It was once named {one_line(name, 200)}." for name in names[1:]]
    if len(authored) > _MOST_TASKS:
        remarks.append(f"{counted(len(authored) - _MOST_TASKS, 'more task')} changed it earlier.")
    with call.store.reading():
        return Why(
            path=names[0],
            line=place.line,
            end_line=place.end_line,
            governing=_governing(call, names, place.is_folder, limit),
            tasks=tuple(_origin(call, found, limit) for found in [*authored.values()][:_MOST_TASKS]),
            remarks=tuple(remarks),
        )


def is_path(call: Call, target: str) -> bool:
    """Whether the text names a file or a folder that is there, with or without a line."""
    try:
        return os.path.lexists(_place(call, target).on_disk)
    except BadInput:
        return False


@reading
def governing(call: Call, files: Sequence[str], limit: int) -> dict[str, Page[Governing]]:
    """For each file, the decisions, invariants and memories in force that name it, most specific first."""
    rows.require_range(limit)
    found: dict[str, list[anchors.Anchor]] = {file: [] for file in files}
    for anchor in anchors.covering(call.store.sql, files):
        found[anchor.asked].append(anchor)
    # Most files of a large diff share their records.
    keys = {file: tuple(_once(covering).items()) for file, covering in found.items()}
    pages = {key: _page(call, dict(key), limit) for key in set(keys.values())}
    return {file: pages[key] for file, key in keys.items()}


def _governing(call: Call, names: list[str], is_folder: bool, limit: int) -> Page[Governing]:
    """Also what is anchored inside a folder, and last the invariants that hold everywhere."""
    found = anchors.covering(call.store.sql, names)
    if is_folder:
        [inside] = anchors.overlapping(call.store.sql, [f"{names[0]}/**".removeprefix("./")]).values()
        own = [one for one in found if one.pattern.rstrip("/*") == names[0]]
        covering = {one.pattern for one in found}
        newest = sorted(inside, key=lambda one: -one.version)
        found = [*own, *(one for one in newest if one.pattern not in covering), *found]
    everywhere = standing.rows(InvariantRow).select(InvariantRow.id).where(~conditions.HAS_PATHS)
    rules = {
        (InvariantRow.kind, rule): None for rule in call.store.scalars(everywhere.order_by(InvariantRow.born))
    }
    return _page(call, {**_once(found), **rules}, limit)


def _once(found: list[anchors.Anchor]) -> dict[tuple[str, str], str | None]:
    """Each record's first pattern, by its kind and id."""
    patterns: dict[tuple[str, str], str | None] = {}
    for anchor in found:
        if anchor.kind in _TABLES:
            patterns.setdefault((anchor.kind, anchor.record), anchor.pattern)
    return patterns


def _page(call: Call, patterns: dict[tuple[str, str], str | None], limit: int) -> Page[Governing]:
    found = [
        row for kind, record in [*patterns][: limit or None] if (row := call.store.get(_TABLES[kind], record))
    ]
    pairs = zip(found, kinds.records_of(call, found), strict=True)
    items = (
        Governing(record=record, kind=row.kind, pattern=patterns[row.kind, row.id]) for row, record in pairs
    )
    return Page(tuple(items), len(patterns))


def _place(call: Call, target: str) -> _Place:
    """A file whose own name ends like a line number is taken for that file."""
    limits.text(target, "path", required=True, limit=limits.LINE)
    if "\0" in target:
        raise BadInput("A path holds no NUL character. Give one such as src/app.py or src/app.py:12.")
    whole = _located(call, target)
    if os.path.lexists(whole.on_disk) or not (parts := re.fullmatch(_LINES, target)):
        return whole
    place = _located(call, parts[1])
    if not os.path.lexists(place.on_disk) and (with_column := re.fullmatch(_LINES, parts[1])):
        place, parts = _located(call, with_column[1]), with_column
    line, end = int(parts[2]), int(parts[3]) if parts[3] else None
    if place.is_folder:
        raise BadInput(f"{encodable(place.path)} is a folder, which has no lines. Leave the line out.")
    if line < 1 or (end is not None and end < line):
        raise BadInput("Lines count from 1, and a range runs upwards, as in 12-20.")
    return place._replace(line=line, end_line=end)


def _located(call: Call, given: str) -> _Place:
    """A path starts from the caller's folder, as in a shell, unless only the top has it."""
    top = paths.top(call)
    here, there = (
        os.path.normpath(os.path.join(start, given)) for start in (os.path.realpath(call.cwd), top)
    )
    is_from_top = given.partition("/")[0] not in (os.curdir, os.pardir) and _presence(there) > _presence(here)
    # Only the folder is resolved: git tracks a link, not what it points to.
    folder, name = os.path.split(there if is_from_top else here)
    found = os.path.join(os.path.realpath(folder), name)
    path = os.path.relpath(found, top)
    if path.partition("/")[0] == os.pardir:
        raise BadInput(f"{one_line(encodable(given), 200)} is outside this project. Give a path inside it.")
    return _Place(path, found)


def _presence(path: str) -> tuple[bool, bool]:
    return os.path.lexists(path), os.path.isdir(os.path.dirname(path))


def _changes(top: str, place: _Place, remarks: list[str]) -> list[Change]:
    """The commits that wrote the lines. Without lines, or without the file, those that last changed it."""
    is_there = os.path.lexists(place.on_disk)
    has_commits = git.resolve(top, "HEAD") is not None
    if place.line and is_there and has_commits and blame.is_tracked(top, place.path):
        try:
            found, unsaved = blame.of_lines(top, place.path, place.line, place.end_line or place.line)
        except git.GitFailed as error:
            if short := re.search(r"has only (\d+) line", error.cause):
                length = counted(int(short[1]), "line")
                raise BadInput(f"{encodable(place.path)} has only {length}. Give one of those.") from None
            raise
        if unsaved:
            verb = "is" if len(unsaved) == 1 else "are"
            remarks.append(
                f"{line_numbers(unsaved).capitalize()} {verb} not committed yet, so no task is known."
            )
        if len(found) > _MOST_COMMITS:
            remarks.append(f"Only the newest {_MOST_COMMITS} of their {len(found):,} commits were looked at.")
        return found[:_MOST_COMMITS]
    found = blame.latest(top, place.path, _MOST_COMMITS + 1) if has_commits else []
    if not is_there:
        remarks.append(
            "It has been deleted or moved." if found else "No such file is here, or in git's history."
        )
    elif not found or place.line:
        remarks.append("It is not committed yet, so no task is known.")
        return []
    elif blame.has_uncommitted(top, place.path):
        remarks.append("It also has changes that are not committed yet.")
    if len(found) > _MOST_COMMITS:
        remarks.append(f"Only its last {_MOST_COMMITS} commits were looked at.")
    return found[:_MOST_COMMITS]


def _attribute(
    call: Call,
    top: str,
    changes: list[Change],
    authored: dict[str, list[tuple[Author, Change]]],
    remarks: list[str],
) -> None:
    """Gather the changes by task. What is gathered stays if git then fails."""
    authors, cut_off = Authors(call, top), blame.cut_off(top)
    for change in changes:
        found = [] if change.id in cut_off else authors.of(change)
        for author in found:
            authored.setdefault(author.task, []).append((author, change))
        if change.id in cut_off:
            remarks.append(f"This shallow clone's history ends at {change.id[:8]}, so older work is unknown.")
        elif not found:
            wrote = f", which wrote {line_numbers([n for n, _ in change.lines])}" if change.lines else ""
            remarks.append(
                f"No task is known for commit {change.id[:8]} “{one_line(change.subject, 80)}”{wrote}."
            )


def _origin(call: Call, found: list[tuple[Author, Change]], limit: int) -> Origin:
    """Only the surest of a task's commits are credited to it, so that its certainty holds for them all."""
    author = min((author for author, _ in found), key=lambda one: SUREST_FIRST.index(one.certainty))
    changes = [change for one, change in found if one == author]
    task = lookup.task(call, author.task)
    decided, older = queries.last_of(call.store, _made_on(task.id), limit)
    records = decisions.records(call, decided)
    runs = checks.on(call, task.id)
    approval, was_closed, is_closed, reopened = None, False, False, False
    for event, state in ownership.states_of(call, task.id):
        is_closed = state.get("status") == "closed"
        if is_closed and event.action != "undo":
            approval = event if event.action == "approve" else None
        elif was_closed and not is_closed:
            approval, reopened = (None, reopened) if event.action == "undo" else (approval, True)
        was_closed = is_closed
    return Origin(
        record=task,
        certainty=author.certainty,
        evidence=author.evidence,
        commits=tuple(Commit(id=one.id, subject=one.subject) for one in changes),
        lines=tuple(sorted(number for one in changes for number, _ in one.lines)),
        decisions=Page(tuple(records), len(records) + older),
        successors=tuple(decisions.records(call, _successors(call, [one.id for one in records]))),
        verification=runs.verifications[0] if runs.verifications else None,
        checks=runs.checks,
        approved_by=approval.actor if approval else None,
        approved_at=to_datetime(approval.at) if approval else None,
        reopened=reopened and not is_closed,
    )


@prepared
def _made_on(task: str) -> Any:
    return DecisionRow.select().where(DecisionRow.task == task).order_by(DecisionRow.born)


def _successors(call: Call, replaced: list[str]) -> list[DecisionRow]:
    """What replaced these decisions, and what replaced that in turn."""
    found: dict[str, DecisionRow] = {}
    while replaced and len(found) < limits.ITEMS:
        later = {row.id: row for row in decisions.successors(call, replaced) if row.id not in found}
        found, replaced = found | later, [*later]
    return [*found.values()]
