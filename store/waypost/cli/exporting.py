"""The command that writes the store out."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

import click

from waypost.callers.identity import HOST_VARIABLES
from waypost.cli.command import command
from waypost.cli.door import Door, write
from waypost.errors import BadInput
from waypost.exchange import exporting
from waypost.render import paint
from waypost.session import Call, Session
from waypost.util.text import counted, one_line, printable

_POLL_SECONDS = 2
_DEBOUNCE_MS = 500


@command(
    "waypost export --format markdown -o docs/memory",
    "waypost export --format three-file --watch",
    "waypost export --format beads -o issues.jsonl",
)
@click.option(
    "--format",
    type=click.Choice(tuple(exporting.USUAL_PATHS)),
    default="waypost",
    help="Default: waypost, which loses nothing.",
)
@click.option("-o", "--output", metavar="PATH", help="The file or folder to write; - for standard output.")
@click.option("--watch", is_flag=True, help="Keep the export current until Ctrl-C.")
def export(door: Door, format: str, output: str | None, watch: bool) -> None:
    """Write the store out: whole, for Beads, or as files to read.

    waypost and beads are one JSONL file; markdown and three-file are a folder.
    Without -o it is written in the current folder, not printed.
    """
    if output == "-" and (watch or door.json):
        raise BadInput("--watch and --json need a file to write. Name one with -o.")
    # Never as an agent: a watch left running in its shell would keep its lease alive and use up its news.
    hidden = (*HOST_VARIABLES, "WAYPOST_AGENT")
    with Session.open(environ={k: v for k, v in os.environ.items() if k not in hidden}) as session:
        if output == "-":
            session.run(exporting.stream, format, _send)
            return
        version = session.data_version()
        done = session.run(exporting.export, format, output, brief=_briefing)
        if output is None and format in exporting.ONE_FILE and not (door.json or sys.stdout.isatty()):
            # `export > FILE` must not pass for a copy of the store.
            write(f"waypost: The export is in {one_line(done.path)}. To print it, add `-o -`.", sys.stderr)
        if not watch:
            door.say(done, _line(done))
            return
        with suppress(KeyboardInterrupt):
            door.say(done, _line(done))
            write("Watching for changes. Ctrl-C stops.", sys.stderr)
            for _ in _commits(session, version):
                done = session.run(exporting.export, format, output, brief=_briefing)
                if done.written or done.removed:
                    door.say(done, _line(done))


def _briefing(call: Call, agent: str) -> str:
    from waypost.briefing.prime import preview

    return paint.finish(preview(call, agent=agent).text)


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


def _line(done: exporting.Exported) -> str:
    where = f"{one_line(done.path)} ({done.format})"
    if not done.files:
        return f"No agent has worked here yet, so {where} is empty."
    if not (done.written or done.removed):
        return f"{where} is up to date."
    if done.format in exporting.ONE_FILE:
        return f"{paint.strong('Exported')} {where}"
    removed = f", {len(done.removed):,} removed" if done.removed else ""
    written = f"{len(done.written):,} of {counted(done.files, 'file')} written"
    return f"{paint.strong('Exported')} {where}: {written}{removed}"
