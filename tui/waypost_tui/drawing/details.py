"""Any record in full, as paragraphs. Each kind has one function here, and history follows them all."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from waypost.records import Decision, Invariant, Memory, Stored, Verification
from waypost.results import DecisionDetail, Detail, InboxItem, MemoryDetail
from waypost.util.text import one_line
from waypost_tui.drawing import documents, evidence, exchanges, staleness
from waypost_tui.drawing.parts import Part
from waypost_tui.drawing.sections import (
    Paragraphs,
    byline,
    dotted,
    fact,
    history,
    prose,
    section,
    title,
)
from waypost_tui.drawing.spans import Paragraph, Span
from waypost_tui.drawing.task_detail import describe_task
from waypost_tui.live.sources import DocumentDetail


def describe(detail: Detail, now: datetime) -> tuple[Paragraph, ...]:
    changes = () if rest(detail) else history(detail.history, detail.record.id, now)
    return (*_DESCRIBERS[detail.kind](detail, now), *changes)


def rest(detail: Detail) -> tuple[Part, ...]:
    """What follows the paragraphs of a long document, in place of its history."""
    return documents.rest_of(detail) if isinstance(detail, DocumentDetail) else ()


def kind_of(record: Stored) -> str:
    """The store's name for it. A memory's key may be a task's id, so an id alone is not enough."""
    return record.record_kind if isinstance(record, InboxItem) else type(record).__name__.lower()


def _decision(detail: DecisionDetail, now: datetime) -> Iterator[Paragraph]:
    decision = detail.record
    forked: Span | None = ("a rival supersedes the same decision", "error") if decision.forked else None
    yield title(decision.choice)
    yield dotted(*_standing("decision", decision, now), forked)
    yield from _unheard(detail)
    yield from staleness.notice(decision)
    yield from section("Why", prose(decision.why))
    rejected = (
        Paragraph(
            ((one_line(one.option), "plain"), (one.why and f": {one_line(one.why)}", "muted")),
            (("✗ ", "error"),),
        )
        for one in decision.rejected
    )
    yield from section("Rejected", rejected)
    yield from section("Withdrawn", prose(decision.reason or ""))
    facts = (
        *exchanges.on_task(detail),
        *fact("Replaces", decision.supersedes),
        *fact("Now see", ", ".join(decision.superseded_by)),
        *fact("Paths", ", ".join(decision.paths)),
    )
    yield from section("", facts)
    if len(detail.chain) > 1:
        yield from section("Chain", _chain(detail, now), ("oldest first", "muted"))


def _chain(detail: DecisionDetail, now: datetime) -> Iterator[Paragraph]:
    for link in detail.chain:
        is_shown = link.id == detail.record.id
        facts = f"  {link.status} · {byline(link.author, link.created_at, now)[0]}  {one_line(link.id)}"
        yield Paragraph(
            ((one_line(link.choice), "strong" if is_shown else "plain"), (facts, "muted")),
            (("● ", "success") if link.status == "standing" else ("○ ", "muted"),),
        )


def _invariant(detail: Detail, now: datetime) -> Iterator[Paragraph]:
    invariant = detail.record
    assert isinstance(invariant, Invariant)
    yield title("Every change must keep this")
    yield dotted(*_standing("invariant", invariant, now))
    yield from _unheard(detail)
    yield from staleness.notice(invariant)
    yield from section("", prose(invariant.text))
    yield from section("", fact("Paths", ", ".join(invariant.paths)))


def _memory(detail: MemoryDetail, now: datetime) -> Iterator[Paragraph]:
    memory = detail.record
    assert isinstance(memory, Memory)
    yield title(memory.key)
    yield dotted(("memory", "accent"), byline(memory.updated_by, memory.updated_at, now))
    yield from staleness.notice(memory)
    yield from section("", prose(memory.text))
    yield from section("", fact("Paths", ", ".join(memory.paths)))
    for rival in memory.rival_texts:
        yield from section("Also written elsewhere", prose(rival), ("editing it settles this", "warning"))
    for version in detail.earlier_versions:
        yield from section("Earlier", prose(version.text), byline(version.author, version.at, now))


def _verification(detail: Detail, now: datetime) -> Iterator[Paragraph]:
    run = detail.record
    assert isinstance(run, Verification)
    yield title("Verification")
    yield from section("", exchanges.on_task(detail))
    yield from section("", evidence.verification(run, now, len(run.output)))


def _unheard(detail: Detail) -> Paragraphs:
    names = one_line(", ".join(detail.unheard_by))
    return [Paragraph(((names, "plain"),), (("Not yet heard by ", "warning"),))] if names else []


def _standing(kind: str, record: Decision | Invariant, now: datetime) -> tuple[Span, ...]:
    return (
        (kind, "accent"),
        ("" if record.status == "standing" else record.status, "error"),
        ("" if record.reviewed else "unreviewed", "warning"),
        byline(record.author, record.created_at, now),
    )


_DESCRIBERS: dict[str, Callable[[Any, datetime], Paragraphs]] = {
    "task": describe_task,
    "decision": _decision,
    "invariant": _invariant,
    "memory": _memory,
    "document": documents.describe_document,
    "verification": _verification,
    "conflict": exchanges.describe_conflict,
    "question": exchanges.describe_question,
    "memo": exchanges.describe_memo,
    "proposal": exchanges.describe_proposal,
    "checkpoint": exchanges.describe_handoff,
    "note": exchanges.describe_note,
}
