"""The command that brings in another tool's data."""

import sys
from collections.abc import Iterator

import click

from waypost.cli.command import command
from waypost.cli.door import Door, write
from waypost.cli.progress import shown_progress
from waypost.exchange.importing import Remark, Summary, Tally, import_path
from waypost.render import paint
from waypost.util.text import counted, one_line


@command(
    "waypost import .beads/issues.jsonl --dry-run", "waypost import docs/adr", "waypost import CLAUDE.md"
)
@click.argument("path")
@click.option("--dry-run", is_flag=True, help="Check the file and say what would come in; write nothing.")
def import_(door: Door, path: str, dry_run: bool) -> None:
    """Bring in an export, decision records or a memory file. Safe to repeat.

    PATH is a Beads or Waypost export, a folder of decision records, or a MEMORY.md, CLAUDE.md or AGENTS.md.
    Newer work here is never overwritten.
    """
    try:
        with shown_progress() as progress:
            summary = door.run(import_path, path, dry_run=dry_run, progress=progress)
    except KeyboardInterrupt:
        if not dry_run:
            write("Stopped. Run the same command again to finish the import.", sys.stderr)
        raise
    door.say(summary, lambda: "\n".join(_lines(summary)))


def _lines(summary: Summary) -> Iterator[str]:
    verb = "Would import" if summary.dry_run else "Imported"
    yield f"{paint.strong(verb)} {one_line(summary.path)} ({summary.format})"
    tallies = (
        (summary.tasks, "task", None),
        (summary.links, "link", None),
        (summary.notes, "note", None),
        (summary.memories, "memory", "memories"),
        (summary.decisions, "decision", None),
        (summary.invariants, "invariant", None),
        (summary.documents, "document", None),
        (summary.other, "other record", None),
    )
    yield from [_tally(tally, one, many) for tally, one, many in tallies if tally.total] or ["  no records"]
    for heading, skipped in (("Left out", True), ("Worth knowing", False)):
        if remarks := [remark for remark in summary.remarks if remark.skipped == skipped]:
            yield paint.strong(heading)
            yield from map(_remark, remarks)
    if summary.dry_run:
        yield "Nothing was written. Run it without --dry-run to import."
    elif summary.tasks.new:
        yield "Next: `waypost ready`, or `waypost` for the workstation."
    elif summary.decisions.new:
        yield "Next: `waypost decisions` lists those that stand; add --all for the rest."
    elif summary.memories.new:
        yield "Next: `waypost memories` lists them. `waypost invariant add --from KEY` makes one a rule."


def _tally(tally: Tally, noun: str, plural: str | None = None) -> str:
    counts = {"new": tally.new, "updated": tally.updated, "unchanged": tally.unchanged}
    parts = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count)
    return f"  {counted(tally.total, noun, plural)}{parts and paint.faint(f' ({parts})')}"


def _remark(remark: Remark) -> str:
    shown = [one_line(example, 60) for example in remark.examples[:3]]
    more = f" and {remark.count - len(shown):,} more" if remark.count > len(shown) else ""
    return f"  {remark.message}: {remark.count:,}\n    {paint.faint(', '.join(shown) + more)}"
