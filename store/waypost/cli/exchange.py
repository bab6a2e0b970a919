"""Commands that import, export and sync."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext, suppress
from typing import TYPE_CHECKING

from waypost.cli.command import argument, command, option
from waypost.cli.door import Door, confirm, write
from waypost.cli.progress import logged_progress, shown_progress
from waypost.errors import BadInput, Refused
from waypost.records import Page
from waypost.render import paint, reports
from waypost.results import EXPORT_PATHS, ONE_FILE_FORMATS
from waypost.session import Session
from waypost.util.text import counted, one_line, printable

if TYPE_CHECKING:
    from waypost.operations.exports import Exported
    from waypost.operations.imports import Remark, Summary, Tally
_SHOWN = 10
_POLL_SECONDS = 2
_DEBOUNCE_MS = 500


@command(
    "waypost import .beads/issues.jsonl --dry-run",
    "waypost import docs/adr",
    "waypost import docs/adr --undo",
)
@argument("path", required=False)
@option("--format", metavar="NAME", help="Read it as this format, whatever it looks like.")
@option("--dry-run", is_flag=True, help="Say what would happen; write nothing.")
@option("--undo", is_flag=True, help="Take back the last import, or the last of PATH.")
@option("-y", "--yes", is_flag=True, help="Do not ask first.")
def import_(door: Door, path: str | None, format: str | None, dry_run: bool, undo: bool, yes: bool) -> None:
    """Bring in a tracker, decision records or memory files. Safe to repeat.

    PATH is a file or a folder, and is refused unless its format is recognised.
    Newer work here is never overwritten, and --undo spares what has been worked on since.
    On a terminal it asks first if it would add decisions that agents must follow.
    """
    from waypost.operations.imports import import_path, undo_import

    if undo:
        change = door.run(undo_import, path, dry_run=dry_run)
        text = f"{'Would undo' if dry_run else 'Undone:'} {change.summary}"
        door.say(Page((change,), 1), text, dry_run=dry_run)
        return
    if path is None:
        raise BadInput("Missing argument 'PATH'. See `waypost import --help`.")
    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
    can_ask = at_terminal and not (yes or door.json or door.session.caller.is_agent)
    try:
        with ExitStack() as bar:

            def ask(found: "Summary") -> bool:
                bar.close()
                write("\n".join((*_findings("Found in", found), *_binding(found))), sys.stderr)
                return confirm("Import?")

            progress, consent = bar.enter_context(shown_progress()), ask if can_ask else None
            summary = door.run(
                import_path, path, format=format, dry_run=dry_run, progress=progress, consent=consent
            )
    except KeyboardInterrupt:
        if not dry_run:
            write("Stopped. Run the same command again to finish the import.", sys.stderr)
        raise
    door.say(summary, lambda: "\n".join(_lines(summary)))


def _binding(summary: "Summary") -> Iterator[str]:
    if summary.binding:
        yield paint.strong(f"Would bind agents: {len(summary.binding):,}")
        yield from _first([one_line(rule, 76) for rule in summary.binding])


def _first(items: list[str]) -> Iterator[str]:
    yield from (f"  {item}" for item in items[:_SHOWN])
    if len(items) > _SHOWN:
        yield f"  and {len(items) - _SHOWN:,} more"


def _findings(verb: str, summary: "Summary") -> Iterator[str]:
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
    if summary.passed_over:
        yield paint.strong("Passed over")
        yield from _first([one_line(f"{one.file}: {one.why}", 200) for one in summary.passed_over])


def _lines(summary: "Summary") -> Iterator[str]:
    yield from _findings("Would import" if summary.dry_run else "Imported", summary)
    if summary.dry_run:
        yield from _binding(summary)
        yield "Nothing was written. Run it without --dry-run to import."
    elif summary.tasks.new:
        yield "Next: `waypost ready`, or `waypost` for the workstation."
    elif summary.decisions.new:
        yield "Next: `waypost decisions` lists those that stand; add --all for the rest."
    elif summary.memories.new:
        yield "Next: `waypost memories` lists them. `waypost invariant add --from KEY` makes one a rule."


def _tally(tally: "Tally", noun: str, plural: str | None = None) -> str:
    counts = {"new": tally.new, "updated": tally.updated, "unchanged": tally.unchanged}
    parts = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count)
    return f"  {counted(tally.total, noun, plural)}{parts and paint.faint(f' ({parts})')}"


def _remark(remark: "Remark") -> str:
    shown = [one_line(example, 60) for example in remark.examples[:3]]
    more = f" and {remark.count - len(shown):,} more" if remark.count > len(shown) else ""
    return f"  {remark.message}: {remark.count:,}\n    {paint.faint(', '.join(shown) + more)}"


@command(
    "waypost export --format markdown -o docs/memory",
    "waypost export --format three-file --watch",
    "waypost export --format beads -o issues.jsonl",
)
@option(
    "--format",
    choices=tuple(EXPORT_PATHS),
    default="waypost",
    help="Default: waypost, which loses nothing.",
)
@option("-o", "--output", metavar="PATH", help="The file or folder to write; - for standard output.")
@option("--watch", is_flag=True, help="Keep the export current until Ctrl-C.")
def export(door: Door, format: str, output: str | None, watch: bool) -> None:
    """Export the store: in full, for Beads, or as Markdown files.

    waypost and beads are one JSONL file; markdown and three-file are a folder.
    Without -o it is written in the current folder, not printed.
    """
    from waypost.operations import exports
    from waypost.system import lifetime

    if output == "-" and (watch or door.json):
        raise BadInput("--watch and --json need a file to write. Name one with -o.")
    with Session.open_as_person() as session:
        if output == "-":
            for warning in session.ask(exports.stream, format, _send).warnings:
                write(f"waypost: {warning}", sys.stderr)
            return
        version = session.data_version()
        done, warnings = session.ask(exports.export, format, output)
        for warning in warnings:
            door.warn(warning)
        if output is None and format in ONE_FILE_FORMATS and not (door.json or sys.stdout.isatty()):
            # `export > FILE` must not pass for a copy of the store.
            write(f"waypost: The export is in {one_line(done.path)}. To print it, add `-o -`.", sys.stderr)
        if not watch:
            door.say(done, _line(done))
            return
        with suppress(KeyboardInterrupt), lifetime.interrupted_when_abandoned():
            door.say(done, _line(done))
            write("Watching for changes. Ctrl-C stops.", sys.stderr)
            for _ in _commits(session, version):
                done = session.run(exports.export, format, output)
                if done.written or done.removed:
                    door.say(done, _line(done))


def _send(line: str) -> None:
    sys.stdout.buffer.write(f"{printable(line) if sys.stdout.isatty() else line}\n".encode(errors="replace"))


def _commits(session: Session, version: int) -> Iterator[None]:
    for _ in _wakings(session):
        if version != (version := session.data_version()):
            yield


def _wakings(session: Session) -> Iterator[object]:
    from watchfiles import watch

    # The file may be missing, or the system out of watches. The slow poll covers the gap.
    while True:
        yield None
        with suppress(OSError, RuntimeError):
            yield from watch(
                session.changed_file,
                watch_filter=None,
                debounce=_DEBOUNCE_MS,
                rust_timeout=_POLL_SECONDS * 1000,
                yield_on_timeout=True,
            )
        time.sleep(_POLL_SECONDS)


def _line(done: "Exported") -> str:
    where = f"{one_line(done.path)} ({done.format})"
    if not done.files:
        return f"No agent has worked here yet, so {where} is empty."
    if not (done.written or done.removed):
        return f"{where} is up to date."
    if done.format in ONE_FILE_FORMATS:
        return f"{paint.strong('Exported')} {where}"
    removed = f", {len(done.removed):,} removed" if done.removed else ""
    written = f"{len(done.written):,} of {counted(done.files, 'file')} written"
    return f"{paint.strong('Exported')} {where}: {written}{removed}"


@command("waypost sync", "waypost sync --remote private")
@option("--remote", metavar="NAME", help="The git remote. Default: the last one used, else origin.")
@option("--no-push", is_flag=True, help="Only receive.")
@option("--no-verify", is_flag=True, help="Skip the project's pre-push hook.")
@option("-y", "--yes", is_flag=True, help="Do not ask before the first push.")
def sync(door: Door, remote: str | None, no_push: bool, no_verify: bool, yes: bool) -> None:
    """Exchange records with other clones, on a git branch of its own.

    The working tree, the index and HEAD are never touched. With no remote it commits locally.
    In a team it first waits until this store and the hub have the same events.
    """
    from waypost.operations import sync as syncing

    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    if at_terminal and not (yes or no_push) and (place := door.run(syncing.destination, remote)).is_new:
        write(reports.consent(place), sys.stderr)
        if not confirm("Push?"):
            raise Refused("Nothing was sent. --no-push only receives, and --remote NAME pushes elsewhere.")
    from waypost.system import lifetime

    # Elsewhere git has a deadline, and a hook may well leave a sync to finish in the background.
    with lifetime.hanging_up_when_abandoned() if at_terminal else nullcontext(), logged_progress() as show:
        done = door.run(
            syncing.sync,
            remote,
            send=not no_push,
            interactive=at_terminal,
            verify=not no_verify,
            progress=lambda count: show("Received", count, 0),
        )
    door.say(done, reports.synced(done))
