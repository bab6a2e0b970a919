"""Importing another tool's data: recognise it, validate all of it, compare it with the store, write."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from waypost.db.call import Call
from waypost.db.events import IMPORT, Event
from waypost.db.staging import Spool, Staging
from waypost.db.tables import DecisionRow, DocumentRow, InvariantRow, LinkRow, MemoryRow, NoteRow, TaskRow
from waypost.errors import BadInput, NotFound, Refused, WaypostError
from waypost.exchange import ingest, recognition, undoing
from waypost.exchange.comparison import Comparison
from waypost.exchange.readers import Incoming, Progress
from waypost.hints import Hint
from waypost.records import Change
from waypost.util import credentials
from waypost.util.frozen import Frozen
from waypost.util.text import counted, encodable, one_line
from waypost.util.times import to_datetime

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


class PassedOver(Frozen):
    """A file that gave no record."""

    file: str
    why: str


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
    passed_over: tuple[PassedOver, ...]
    binding: tuple[str, ...]  # the decisions and invariants that newly bind agents


def import_path(
    call: Call,
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    consent: Callable[[Summary], bool] | None = None,
    only: Callable[[Incoming], None] | None = None,
) -> Summary:
    """Import a file or a folder. What is already here is left alone, so a repeat finishes a killed run.

    `consent` is asked before anything is written, if the import would bind agents. `only` narrows what
    was read to the part that should come in.
    """
    if os.fspath(path) == "-":
        raise BadInput(
            "An import is dated by its file, so it cannot come from stdin. Save it to a file first."
        )
    report = progress or (lambda stage, done, total: None)
    found_format, source = recognition.recognise(Path(call.cwd, path), format)
    incoming = found_format.reader.read(source, report)
    with closing(Staging()) as staging, call.store.in_bulk():
        compared = Comparison(call, incoming, staging, _checker(call, source, is_journal=incoming.is_journal))
        with call.store.reading():
            if incoming.finish:
                incoming.finish(call)
            if only:
                only(incoming)
            if not compared.read():
                left_out = {one: topic.message for topic, some in incoming.remarks.items() for one in some}
                raise recognition.nothing_read(source, found_format, left_out | incoming.passed_over)
            compared.compare(report)
        summary = Summary(
            format=found_format.name,
            path=str(source),
            dry_run=dry_run,
            **_tallies(compared.outcomes),
            remarks=tuple(
                Remark(**vars(topic), count=count, examples=examples)
                for topic, count, examples in compared.remarks(_EXAMPLES)
            ),
            passed_over=tuple(
                PassedOver(file=recognition.relative(source, file), why=why)
                for file, why in incoming.passed_over.items()
            ),
            binding=tuple(one_line(rule, 200) for rule in compared.binding),
        )
        if dry_run:
            return summary
        if consent and summary.binding and not consent(summary):
            raise Refused("Nothing was imported.")
        total = compared.to_write
        run = undoing.begin(call, _place(source), is_merge=incoming.is_journal) if total else None
        ingest.take(
            call,
            staging.chosen(),
            lambda done: report("Writing", min(done, total), total),
            partial(undoing.note, call.store, run) if run and not run.is_merge else None,
        )
    if run:
        undoing.finish(call.store, run)
    return summary


def take_answer(call: Call, question_id: str) -> None:
    """Bring in the decision records that waited for this answer about their status, and nothing else."""
    from waypost.exchange.adr import questions

    with call.store.reading():
        source = questions.source_of(call.store, question_id)
    try:
        if source is None:
            raise NotFound("Their import was made in another clone, or long ago.")
        summary = import_path(call, source, only=lambda incoming: questions.narrow(incoming, question_id))
    except WaypostError as error:
        again = Hint("import them again", "import", source or "PATH")
        call.warn(f"The answer is kept, but the records have not come in yet. {error.cause}", again)
        return
    if summary.decisions.total:
        effect = "bind agents now" if summary.binding else "bind nobody"
        call.warn(f"The records with that status came in, and {effect}: {summary.decisions.total:,}.")
    elif summary.other.new:
        call.warn('Only the person\'s "accepted" or "not accepted" settles this, so it is asked again.')


def undo_import(call: Call, path: str | None = None, *, dry_run: bool = False) -> Change:
    """Take back the last import here, or the last from this path, whatever has been done since."""
    place = _place(Path(call.cwd, path)) if path else None
    with call.store.reading():
        runs = undoing.runs(call.store)
    for run in reversed(runs):
        is_meant = place is None or Path(run.source).is_relative_to(place)
        if is_meant and (run.actor == call.caller.name or not call.caller.is_agent):
            return take_back(call, run, dry_run=dry_run)
    raise NotFound(f"No import{f' of {path}' if path else ''} that you could undo was made in this clone.")


def take_back(call: Call, run: undoing.Run, *, dry_run: bool = False) -> Change:
    """Undo an import, but for the records that have been worked on since. The change sums it up."""
    if run.is_merge:
        raise Refused(
            f"The import of {run.source} cannot be undone: Waypost's own export merges as a sync does, "
            "and undoing it would erase that work in the clones that did it.",
            Hint("go back to a backup", "restore"),
        )
    kinds: Counter[str] = Counter()
    with closing(Spool()) as marks:
        with call.store.reading():
            kept = sorted(spared := undoing.kept_from(call, run))
            for mark in undoing.taking_back(call, run, spared):
                kinds[mark.kind] += 1
                marks.add(mark.encode())
        if not dry_run:
            ingest.take(call, marks)
            with call.store.writing():
                undoing.forget(call.store, run)
    said = f"the import of {os.path.basename(run.source)} ({_counts(kinds)})"
    if kept:
        names = [record for kind, record in kept if kind not in (LinkRow.kind, NoteRow.kind)]
        more = ", …" * (len(names) > _EXAMPLES)
        said += f". Kept {_counts(kind for kind, _ in kept)} that later work rests on"
        said += f": {', '.join(names[:_EXAMPLES])}{more}" * bool(names)
    return Change(
        id=run.id,
        at=to_datetime(run.at),
        actor=run.actor,
        actor_kind=IMPORT,
        kind="import",
        record="",
        task=None,
        action="import",
        summary=one_line(said, 1000),
        fields={"path": run.source, "taken_back": kinds.total(), "kept": [record for _, record in kept]},
    )


def _place(path: Path) -> str:
    return encodable(os.path.realpath(path))


def _counts(kinds: Iterable[str]) -> str:
    counts = Counter(kinds).most_common()
    return ", ".join(counted(count, kind, _TALLIES.get(kind)) for kind, count in counts) or "no records"


def _checker(call: Call, source: Path, *, is_journal: bool) -> Callable[[Event, str], None]:
    """What refuses the import for an event that holds a credential, or could not be synced."""
    from pydantic_core import to_json  # slow to load

    from waypost.exchange import envelope

    def name_of(event: Event) -> str:
        return credentials.mask(event.task or event.record)

    def check(event: Event, line: str) -> None:
        try:
            if not is_journal:  # whose lines were checked as they were read
                envelope.check(line)
        except BadInput as error:
            raise BadInput(
                f"{source}, {event.kind} {name_of(event)[:100]}: {error.cause} Nothing was imported.",
                *error.hints,
            ) from None
        # The names of a snapshot's fields are ours.
        said = [event.record, event.fields if is_journal else [*event.fields.values()]]
        if not call.allows_secrets and credentials.may_be_in(to_json(said)):
            credentials.refuse(said, f"The {event.kind} {name_of(event)} in {source}")

    return check


def _tallies(outcomes: Counter[tuple[str, str]]) -> dict[str, Tally]:
    counts = {name: {"new": 0, "updated": 0, "unchanged": 0} for name in (*_TALLIES.values(), _OTHER)}
    for (kind, outcome), count in outcomes.items():
        counts[_TALLIES.get(kind, _OTHER)][outcome] += count
    return {name: Tally(total=sum(one.values()), **one) for name, one in counts.items()}
