"""Defines the lists that panes show, and reads a window of one or a record's detail."""

from bisect import bisect_left
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from waypost import results
from waypost.errors import BadInput, NotFound
from waypost.operations import conflicts, documents, links, lists, queries, supervision
from waypost.operations.lists import Count, Group, Order
from waypost.records import Document, Link, Page, Stored
from waypost.results import InboxItem
from waypost.results.graph import TaskInGraph
from waypost.session import Session


class Listing(NamedTuple):
    """Describes a list. `name` is the store's name for it, and `new_action` is what the New key does.

    `kept_rows` of it are given room before the panes around it grow.
    """

    name: queries.ListName
    title: str
    new_action: str
    when_empty: str
    kept_rows: int = 0


TASK_TERMS = "label:auth type:bug status:open by:amber parent:ID p0-p4 -not"
SORT_NAMES = {"created": "age", "updated": "last change"}
USUAL_ORDER = Order()
NO_MATCH = "No match. {escape} clears the filter."
SURVEYING = "Looking for records that need tending…"
READY = Listing(
    "ready",
    "Ready",
    "task.new",
    "Nothing is ready. {n} makes a task; {right_square_bracket} shows what is blocked.",
)
BLOCKED = Listing(
    "blocked",
    "Blocked",
    "task.new",
    "Nothing is blocked. {b} holds a task, for a reason or for another task.",
)
ALL = Listing(
    "all", "All", "task.new", "No tasks yet. {n} makes one; waypost import FILE brings in a tracker."
)
CLAIMS = Listing(
    "claims",
    "Claims",
    "task.new",
    "Nobody is working. {c} claims a task; waypost setup connects an agent.",
    kept_rows=10,
)
DECISIONS = Listing(
    "decisions",
    "Decisions",
    "decision.new",
    "No decisions yet. {n} here records one, so no agent argues it again.",
)
KNOWLEDGE = Listing(
    "knowledge",
    "Memories",
    "memory.new",
    "No memories yet. {n} here adds a fact for agents; {i} a rule they must keep.",
)
TENDING = Listing(
    "tending",
    "Tend",
    "decision.new",
    "Nothing needs tending. Likely duplicates, contradictions, orphans and unused records show here.",
)
DOCUMENTS = Listing(
    "documents",
    "Documents",
    "document.new",
    "No documents yet. {n} writes a spec, a contract or a diagram, or points to a file of the repository. "
    "Link it to a task or a plan with {L}, and every agent on that work is told to read it.",
)
INBOX = Listing(
    "inbox",
    "Inbox",
    "task.new",
    "Nothing needs you. Agents' questions, finished work and decisions arrive here.",
)


@dataclass(frozen=True)
class Window:
    """Holds the records from `offset` on, and where the cursor and the top of the pane now belong.

    Every number counts lines. In a grouped list some of them are `headings`, which hold no record.
    """

    records: tuple[Stored | None, ...]
    offset: int
    total: int
    cursor: int
    top: int
    selected: Stored | None
    has_more: bool = field(default=False, kw_only=True)  # than `total`, where counting stopped
    problem: str = field(default="", kw_only=True)  # with the filter
    headings: Mapping[int, Group] = field(default_factory=dict, kw_only=True)  # all of the list's, by line

    def at(self, index: int) -> Stored | None:
        if 0 <= index - self.offset < len(self.records):
            return self.records[index - self.offset]
        return self.selected if index == self.cursor else None

    def covers(self, start: int, stop: int) -> bool:
        stop = stop if self.has_more else min(stop, self.total)
        return self.offset <= start and stop <= self.offset + len(self.records)


def describe(order: Order) -> str:
    """A few words for an order, or none for the usual one."""
    sort = f"by {SORT_NAMES.get(order.sort, order.sort)}" * (order.sort != USUAL_ORDER.sort)
    words = (order.group and f"{order.group} groups", sort, "reversed" * order.reverse)
    return ", ".join(filter(None, words))


class _Lines:
    """A list as a pane shows it: its records, with a heading above each group."""

    def __init__(self, session: Session, name: queries.ListName, filter: str, order: Order) -> None:
        self.session, self.name, self.filter, self._order = session, name, filter, order
        self._groups = session.run(lists.groups, name, filter, order) if order.group else ()
        self._rows = session.run(lists.browse, name, filter) if order == USUAL_ORDER else None
        self.headings: dict[int, Group] = {}
        line = 0
        for group in self._groups:
            self.headings[line] = group
            line += 1 + group.count

    def position(self, record: str) -> int | None:
        if self._rows:
            return self._rows.position(record)
        found = self.session.run(lists.position, self.name, self.filter, self._order, self._groups, record)
        if found is not None:
            for line in self.headings:
                found += line <= found
        return found

    def count(self, past: int) -> Count:
        """Count the lines, at least to that one. Another order has to read every row anyway."""
        if self._rows:
            return self._rows.count(past)
        if self._order.group:
            return Count(sum(1 + group.count for group in self._groups))
        return Count(self.session.run(queries.count, self.name, self.filter))

    def page(self, limit: int, offset: int) -> tuple[Stored | None, ...]:
        if self._rows:
            return self._rows.items(limit, offset)
        first = offset - bisect_left([*self.headings], offset)
        records = list(
            self.session.run(lists.page, self.name, self.filter, self._order, self._groups, limit, first)
        )
        for line in self.headings:
            if offset <= line < offset + limit:
                records.insert(line - offset, None)
        return tuple(records[:limit])


def fetch_window(
    session: Session,
    *,
    name: queries.ListName,
    filter: str,
    top: int,
    height: int,
    margin: int,
    cursor: int,
    follow: str | None,
    reveal: bool,
    stays_at_top: bool = False,
    order: Order = USUAL_ORDER,
) -> Window:
    """Read the rows near the screen. `follow` stays on its line, or with `reveal` is brought into view.

    A list that `stays_at_top` shows what arrives, and lets go of a record that is pushed out of view.
    """

    # In one snapshot, or a write could land between finding the record and reading its page.
    with session.snapshot() as reader:
        lines = _Lines(reader, name, filter, order)
        found = lines.position(follow) if follow else None
        if found is None:
            return _read(lines, top, height, margin, cursor)
        if stays_at_top and not reveal:
            is_kept = found < height or found <= cursor
            return _read(lines, 0, height, margin, found if is_kept else 0)
        new_top = top_for(found, top, height, cursor, reveal=reveal)
        return _read(lines, new_top, height, margin, found)


def top_for(found: int, top: int, height: int, cursor: int, *, reveal: bool) -> int:
    """Return the first row to show, now that the record that was at `cursor` is at `found`."""
    if reveal:
        return max(min(top, found), found - height + 1)
    # A list at its top stays there while it can, so that what arrives above is seen.
    return top + found - cursor if top > 0 or found >= height else 0


def _read(lines: _Lines, top: int, height: int, margin: int, cursor: int) -> Window:
    total, has_more = lines.count(max(top + height, cursor) + margin)
    top = max(min(top, total - height), 0)
    offset = max(top - margin, 0)
    page = lines.page(height + 2 * margin, offset)
    cursor = max(min(cursor, total - 1), 0)
    cursor += cursor in lines.headings
    # The wheel can leave the cursor far outside the window.
    near = 0 <= cursor - offset < len(page) or not total
    aside = page[cursor - offset :] if near else lines.page(1, cursor)
    problem = lines.filter and lines.session.run(
        queries.filter_problem, lines.name, lines.filter, is_empty=not total
    )
    selected = aside[0] if aside else None
    return Window(
        page,
        offset,
        total,
        cursor,
        top,
        selected,
        has_more=has_more,
        problem=problem,
        headings=lines.headings,
    )


def read_detail(session: Session, record_id: str, kind: str) -> results.Detail:
    """Read a record's detail, with the task that it is about or a document's text."""
    with session.snapshot() as reader:
        if kind == "conflict":
            return results.Detail(
                kind=kind, record=reader.run(conflicts.conflict, record_id), history=Page((), 0)
            )
        if kind == "agent":
            items = (one for one in reader.run(supervision.holding_work) if one.id == record_id)
            if item := next(items, None):
                return results.Detail(kind=kind, record=item, history=Page((), 0))
            raise NotFound(f"{record_id} is no longer stuck.")
        found = reader.run(queries.show, record_id, kind, limit=queries.SHOWN_ON_SCREEN, fresh=False)
        if isinstance(found, results.TaskDetail):
            return TaskInGraph(**vars(found), graph=reader.run(links.nearby, found.record.id))
        if isinstance(found.record, Document):
            return _with_text(reader, found, found.record)
        if task := getattr(found.record, "task", None):
            placed = results.DecisionOnTask if isinstance(found, results.DecisionDetail) else results.OnTask
            with suppress(NotFound):
                return placed(**vars(found), task=reader.run(queries.task, task))
        return found


def _with_text(session: Session, found: results.Detail, document: Document) -> results.DocumentDetail:
    text = problem = ""
    try:
        text = session.run(documents.read, document.id, fresh=False).text
    except (NotFound, BadInput) as error:
        problem = error.message
    known = {hit.id: hit for hit in session.run(supervision.named, document.tasks)}
    tasks = tuple(
        Link(
            relation="related", id=task, title=hit.title if hit else None, status=hit.status if hit else None
        )
        for task in document.tasks
        for hit in [known.get(task)]
    )
    return results.DocumentDetail(**vars(found), text=text, problem=problem, tasks=tasks)


def record_behind(session: Session, item: InboxItem) -> Stored:
    if item.record_kind == "conflict":
        return session.run(conflicts.conflict, item.id)
    if item.record_kind == "agent":  # one with no claim has no record
        return item
    return session.run(queries.record, item.id, item.record_kind)
