"""Importing another tool's data: recognise it, validate all of it, compare it with the store, write."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from waypost.db import journal
from waypost.db.call import Call
from waypost.db.events import Event
from waypost.db.merge import DELETED, merge
from waypost.db.tables import (
    DecisionRow,
    DocumentRow,
    InvariantRow,
    KnowledgeRow,
    LinkRow,
    MemoryRow,
    NoteRow,
    TaskRow,
)
from waypost.errors import BadInput
from waypost.exchange import adr, beads, ingest, journal_file, memory_file, three_file
from waypost.exchange.inbound import snapshots, survey
from waypost.exchange.inbound.incoming import PROGRESS_STEP, Incoming, Progress, Topic
from waypost.exchange.three_file import reader as agent_files
from waypost.util import credentials
from waypost.util.frozen import Frozen

_EXAMPLES = 5
# Links before tasks, so that an agent at work meanwhile is not offered a task whose links are still to come.
_WRITING_ORDER = {LinkRow.kind: 0, TaskRow.kind: 1}

# The summary's own tallies. Every other kind of record is counted under `other`.
_TALLIES = {
    TaskRow.kind: "tasks",
    LinkRow.kind: "links",
    NoteRow.kind: "notes",
    MemoryRow.kind: "memories",
    DecisionRow.kind: "decisions",
    InvariantRow.kind: "invariants",
    DocumentRow.kind: "documents",
}
_OTHER = "other"

_DELETED = Topic("deleted", "Tasks that were deleted at the source stay deleted", skipped=True)
_REMOVED = Topic("removed", "Tasks deleted at the source since an earlier import go from here too")
_SPARED = Topic("deletion_ignored", "Tasks deleted at the source but changed here since were kept")

_GONE = Topic(
    "gone_from_source", "Records that the source no longer has, or has reworded or renamed, stay here"
)


class Format(NamedTuple):
    name: str
    locate: Callable[[Path], Path | None]  # what to read, if the path is of this format
    read: Callable[[Path, Progress], Incoming]


# The first to recognise a path reads it. Beads takes any file, so it stays last.
_FORMATS = (
    Format(journal_file.NAME, journal_file.locate, journal_file.read),
    Format(three_file.NAME, agent_files.locate, agent_files.read),
    Format(memory_file.NAME, memory_file.locate, memory_file.read),
    Format(adr.NAME, adr.locate, adr.read),
    Format(beads.NAME, beads.locate, beads.read),
)


class Tally(Frozen):
    """`unchanged` also counts records whose version here is newer than the source's."""

    total: int
    new: int
    updated: int
    unchanged: int


class Remark(Frozen):
    """Something that did not come in (`skipped`), or not quite as it was."""

    code: str
    message: str
    skipped: bool
    count: int
    examples: tuple[str, ...]


class Summary(Frozen):
    """A task's parent counts as one of the links."""

    format: str
    path: str
    dry_run: bool
    tasks: Tally
    links: Tally
    notes: Tally
    memories: Tally
    decisions: Tally
    invariants: Tally
    documents: Tally
    other: Tally
    remarks: tuple[Remark, ...]


def import_path(
    call: Call, path: str | os.PathLike[str], *, dry_run: bool = False, progress: Progress | None = None
) -> Summary:
    """Safe to repeat: what is already here is left alone, so a second run finishes an interrupted one."""
    if os.fspath(path) == "-":
        raise BadInput(
            "An import is dated by its file, so it cannot come from stdin. Save it to a file first."
        )
    report = progress or (lambda stage, done, total: None)
    found_format, source = _recognise(Path(call.cwd, path))
    incoming = found_format.read(source, report)
    if not incoming.events:
        call.warn(f"{source} holds no records. If it should, check the path or export it again.")
    with call.store.reading():
        plan = _Plan(call, incoming, report)
    for event in () if call.allows_secrets else plan.events:
        name = credentials.mask(event.task or event.record)
        credentials.refuse([event.record, event.fields], f"The {event.kind} {name} in {source}")
    if not incoming.journal:  # whose lines were checked as they were read
        _refuse_what_cannot_sync(plan.events, source)
    if not dry_run:
        ingest.take(call, plan.lines(), lambda done: report("Writing", done, len(plan.events)))
    return Summary(
        format=found_format.name,
        path=str(source),
        dry_run=dry_run,
        **{name: plan.tally(name) for name in (*_TALLIES.values(), _OTHER)},
        remarks=tuple(_remark(topic, subjects) for topic, subjects in incoming.remarks.items()),
    )


def _refuse_what_cannot_sync(events: list[Event], source: Path) -> None:
    from waypost.exchange import envelope  # Pydantic is slow to load

    for event in events:
        try:
            envelope.check(event.encode())
        except BadInput as error:
            name = credentials.mask(event.task or event.record)[:100]
            raise BadInput(f"{source}, {event.kind} {name}: {error.message} Nothing was imported.") from None


def _recognise(path: Path) -> tuple[Format, Path]:
    for candidate in _FORMATS:
        if source := candidate.locate(path):
            return candidate, source
    known = ", ".join(sorted(candidate.name for candidate in _FORMATS))
    raise BadInput(
        f"{path} holds nothing to import. Name a file or folder in one of these formats: {known}. "
        "For Beads, `bd export -o FILE` writes one."
    )


def _remark(topic: Topic, subjects: list[str]) -> Remark:
    distinct = tuple(dict.fromkeys(subjects))
    return Remark(**vars(topic), count=len(distinct), examples=distinct[:_EXAMPLES])


class _Plan:
    """The events to write and what they will do, worked out by the merge itself so a dry run is exact."""

    def __init__(self, call: Call, incoming: Incoming, progress: Progress) -> None:
        self.events: list[Event] = []
        self._store = call.store
        self._incoming = incoming
        self._outcomes: Counter[tuple[str, str]] = Counter()
        by_record = defaultdict(list)
        for event in incoming.events:
            by_record[event.kind, event.record].append(event)
        results: dict[str, dict[str, Mapping[str, Any]]] = defaultdict(dict)
        for done, ((kind, record), offered) in enumerate(by_record.items()):
            if done % PROGRESS_STEP == 0:
                progress("Comparing", done, len(by_record))
            results[kind][record] = self._compare(journal.events_of(call.store, kind, record), offered)
        if incoming.journal:
            return  # it is taken as sync would take it
        links = list(results[LinkRow.kind].values())
        for topic, subject in survey.oddities(call.store, results[TaskRow.kind], links):
            incoming.remark(topic, subject)
        if incoming.files:
            table, place = incoming.files
            for record in self._gone(table, place, results[table.kind]):
                incoming.remark(_GONE, record)

    def _gone(self, table: type[KnowledgeRow], place: str, present: Container[str]) -> Iterator[str]:
        """The records in force that an earlier import took from this file or folder."""
        for row in self._store.rows(table.select().where(~table.withdrawn)):
            if row.id not in present:
                extra = _values(journal.events_of(self._store, table.kind, row.id)).get("extra")
                file = str(extra.get("file")) if isinstance(extra, dict) else None
                if file and (file.startswith(place) if place.endswith("/") else file == place):
                    yield row.id

    def lines(self) -> Iterator[str]:
        if as_written := self._incoming.journal:
            new = {event.id for event in self.events}
            return (line for event_id, line in as_written.items() if event_id in new)
        return map(Event.encode, sorted(self.events, key=lambda event: _WRITING_ORDER.get(event.kind, 2)))

    def tally(self, name: str) -> Tally:
        counts = {outcome: self._outcomes[name, outcome] for outcome in ("new", "updated", "unchanged")}
        return Tally(total=sum(counts.values()), **counts)

    def _compare(self, known: list[Event], offered: list[Event]) -> Mapping[str, Any]:
        """Plan one record, and return the values that it will have."""
        kind, record = offered[0].kind, offered[0].record
        before = _values(known)
        added = self._additions(known, offered)
        self.events += added
        after = _values([*known, *added]) if added else before
        if kind == TaskRow.kind and after.get(DELETED):
            self._incoming.remark(_REMOVED if before and not before.get(DELETED) else _DELETED, record)
            return after
        self._count(kind, before, after)
        if any("parent" in event.fields for event in offered):
            self._count(LinkRow.kind, before.get("parent"), after.get("parent"))
        return after

    def _additions(self, known: list[Event], offered: list[Event]) -> list[Event]:
        if self._incoming.journal:
            known_ids = {event.id for event in known}
            return [event for event in offered if event.id not in known_ids]
        taken = [event for event in offered if not snapshots.would_bury_newer_work(self._store, event)]
        if len(taken) < len(offered):
            self._incoming.remark(_SPARED, offered[0].record)
        taken = [event for event in taken if not snapshots.is_own_export(self._store, known, event)]
        if self._incoming.files:
            taken = [event for event in taken if not snapshots.restates(known, event)]
        return snapshots.additions(known, taken) if taken else []

    def _count(self, kind: str, before: object, after: object) -> None:
        outcome = "unchanged" if before == after else "updated" if before else "new"
        self._outcomes[_TALLIES.get(kind, _OTHER), outcome] += 1


def _values(events: list[Event]) -> dict[str, Any]:
    merged = merge(events)
    return {name: value for name, value in merged.values.items() if value is not None} if merged else {}
