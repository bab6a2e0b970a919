"""What a task is held to, and what shows that it is done: documents, criteria and verifications."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from waypost.records import Document, Task, Verification
from waypost.util.text import one_line, printable
from waypost.util.times import age
from waypost_tui.drawing import staleness
from waypost_tui.drawing.markdown import inline
from waypost_tui.drawing.sections import Paragraphs, dotted, section
from waypost_tui.drawing.spans import Paragraph, Span, Spans

_LAST_LINES, _EARLIER_LINES = 10, 2
_INDENT: Spans = (("  ", "plain"),)


def reading(task: Task, documents: Sequence[Document]) -> Paragraphs:
    return section("Read", (_document(one, inherited=task.id not in one.tasks) for one in documents))


def criteria(task: Task) -> Paragraphs:
    lines = (Paragraph(inline(one_line(one.text)), (tick(one.met),)) for one in task.acceptance)
    met = sum(one.met for one in task.acceptance)
    return section("Done when", lines, (f"{met} of {len(task.acceptance)}", "muted"))


def tick(met: bool) -> Span:
    return ("✓ ", "success") if met else ("○ ", "muted")


def verifications(runs: Sequence[Verification], now: datetime) -> Iterator[Paragraph]:
    """`runs` are the last, then the failed ones before it."""
    for run in runs[:1]:
        yield from section("Last verification", verification(run, now, 0 if run.passed else _LAST_LINES))
    yield from section(
        "Failed before", (p for run in runs[1:] for p in verification(run, now, _EARLIER_LINES))
    )


def verification(run: Verification, now: datetime, output_lines: int) -> Iterator[Paragraph]:
    result: Span = ("✓ passed ", "success") if run.passed else (f"✗ exit {run.exit_code} ", "error")
    yield Paragraph(((one_line(run.command, 400), "code"),), (result,))
    facts = dotted(
        (f"reported by {run.author}", "warning") if run.reported else (f"run by {run.author}", "muted"),
        (f"{age(run.created_at, now)} ago", "muted"),
        ("" if run.duration_ms is None else f"{run.duration_ms / 1000:.1f} s", "muted"),
        (f"at {run.commit[:8]}" if run.commit else "", "muted"),
        ("uncommitted changes" if run.dirty else "", "muted"),
    )
    yield Paragraph(facts.body, _INDENT)
    for line in printable(run.output).split("\n")[-output_lines:] if output_lines and run.output else ():
        yield Paragraph(((line.expandtabs(4), "plain"),), (("  ▏ ", "muted"),), repeat_lead=True)


def _document(document: Document, *, inherited: bool) -> Paragraph:
    facts = " · ".join(filter(None, (document.type, "inherited" * inherited, document.id)))
    return Paragraph(
        ((one_line(document.title), "plain"), *staleness.flag(document), (f"  {one_line(facts)}", "muted"))
    )
