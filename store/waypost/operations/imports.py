"""Importing another tool's data: recognise it, validate all of it, compare it with the store, write."""

import os
from collections import Counter
from pathlib import Path

from waypost.db.call import Call
from waypost.db.events import Event
from waypost.db.tables import DecisionRow, DocumentRow, InvariantRow, LinkRow, MemoryRow, NoteRow, TaskRow
from waypost.errors import BadInput
from waypost.exchange import ingest
from waypost.exchange.comparison import Comparison
from waypost.exchange.readers import FORMATS, Format, Progress, Topic
from waypost.util import credentials
from waypost.util.frozen import Frozen

_EXAMPLES = 5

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
_PASSED_OVER = Topic("passed_over", "Files that were passed over", skipped=True)


class Tally(Frozen):
    """How many records of one kind came in. Those whose version here is newer count as `unchanged`."""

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
    """What an import did, or would do. A task's parent counts as one of the links."""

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
    """Import a file or a folder. What is already here is left alone, so a repeat finishes a killed run."""
    if os.fspath(path) == "-":
        raise BadInput(
            "An import is dated by its file, so it cannot come from stdin. Save it to a file first."
        )
    report = progress or (lambda stage, done, total: None)
    found_format, source = _recognise(Path(call.cwd, path))
    incoming = found_format.reader.read(source, report)
    for file, why in incoming.passed_over.items():
        incoming.remark(_PASSED_OVER, f"{os.path.basename(file)} ({why})")
    if not incoming.events:
        call.warn(f"{source} holds no records. If it should, check the path or export it again.")
    with call.store.reading():
        compared = Comparison(call, incoming, report)
    for event in () if call.allows_secrets else compared.events:
        name = credentials.mask(event.task or event.record)
        credentials.refuse([event.record, event.fields], f"The {event.kind} {name} in {source}")
    if not incoming.journal:  # whose lines were checked as they were read
        _refuse_what_cannot_sync(compared.events, source)
    if not dry_run:
        ingest.take(call, compared.lines(), lambda done: report("Writing", done, len(compared.events)))
    return Summary(
        format=found_format.name,
        path=str(source),
        dry_run=dry_run,
        **_tallies(compared.outcomes),
        remarks=tuple(_remark(topic, subjects) for topic, subjects in incoming.remarks.items()),
    )


def _refuse_what_cannot_sync(events: list[Event], source: Path) -> None:
    from waypost.exchange import envelope  # Pydantic is slow to load

    for event in events:
        try:
            envelope.check(event.encode())
        except BadInput as error:
            name = credentials.mask(event.task or event.record)[:100]
            raise BadInput(
                f"{source}, {event.kind} {name}: {error.cause} Nothing was imported.", *error.hints
            ) from None


def _recognise(path: Path) -> tuple[Format, Path]:
    for candidate in FORMATS:
        if source := candidate.reader.locate(path):
            return candidate, source
    known = ", ".join(sorted(candidate.name for candidate in FORMATS))
    raise BadInput(
        f"{path} holds nothing to import. Name a file or folder in one of these formats: {known}. "
        "For Beads, `bd export -o FILE` writes one."
    )


def _tallies(outcomes: Counter[tuple[str, str]]) -> dict[str, Tally]:
    counts = {name: {"new": 0, "updated": 0, "unchanged": 0} for name in (*_TALLIES.values(), _OTHER)}
    for (kind, outcome), count in outcomes.items():
        counts[_TALLIES.get(kind, _OTHER)][outcome] += count
    return {name: Tally(total=sum(one.values()), **one) for name, one in counts.items()}


def _remark(topic: Topic, subjects: list[str]) -> Remark:
    distinct = tuple(dict.fromkeys(subjects))
    return Remark(**vars(topic), count=len(distinct), examples=distinct[:_EXAMPLES])
