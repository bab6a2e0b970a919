"""Writing the store out in one of the export formats. It reads a snapshot, so writers never wait for it."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from waypost import limits
from waypost.db.call import Call
from waypost.errors import BadInput, StoreError
from waypost.exchange import journal_file, markdown_export, three_file, writers
from waypost.hints import Hint
from waypost.results import EXPORT_PATHS, ONE_FILE_FORMATS
from waypost.util.frozen import Frozen

_ELSEWHERE = Hint("choose another place", output="PATH")


class Exported(Frozen):
    """`files` counts the whole export. `written` and `removed` name what changed this time."""

    format: str
    path: str
    files: int
    written: tuple[str, ...]
    removed: tuple[str, ...]


def export(call: Call, format: str, path: str | None = None) -> Exported:
    """Write the store to `path`, or to the format's usual place. Only files that differ are replaced."""
    limits.one_of(format, tuple(EXPORT_PATHS), "format")
    place = _place(call, format, path)
    folder = writers.Folder(place)
    try:
        if format in ONE_FILE_FORMATS:
            with call.store.reading():
                changed = writers.replace(place, (f"{line}\n" for line in _lines(call, format)))
            written = (place.name,) if changed else ()
            return Exported(format=format, path=str(place), files=1, written=written, removed=())
        place.mkdir(parents=True, exist_ok=True)
        if format == markdown_export.NAME:
            markdown_export.write(call, folder)
        else:
            three_file.write(call, folder, _briefing)
    except (OSError, StoreError) as error:
        # Inside a snapshot, a failure of the target is at first taken for one of the store.
        cause = error if isinstance(error, OSError) else error.__cause__
        if not isinstance(cause, OSError):
            raise
        raise StoreError(f"Cannot write to {place}: {cause.strerror}. Put that right.", _ELSEWHERE) from None
    return Exported(
        format=format,
        path=str(place),
        files=len(folder.files),
        written=tuple(folder.written),
        removed=tuple(folder.removed),
    )


def stream(call: Call, format: str, send: Callable[[str], object]) -> None:
    """Hand each line of a one-file format to `send`."""
    if format not in ONE_FILE_FORMATS:
        raise BadInput(f"The {format} format is a folder of files.", Hint("name a folder", output="PATH"))
    with call.store.reading():
        for line in _lines(call, format):
            try:
                send(line)
            except BrokenPipeError:
                return  # the reader has all that it wants


def _lines(call: Call, format: str) -> Iterator[str]:
    if format == journal_file.NAME:
        return journal_file.lines(call)
    from waypost.exchange.beads import writer  # Pydantic is slow to load

    return writer.lines(call)


def _place(call: Call, format: str, path: str | None) -> Path:
    """Where the export goes. A link is followed only where the caller named it."""
    usual = Path(os.path.realpath(call.cwd), EXPORT_PATHS[format])
    if not path and usual.is_symlink():
        raise BadInput(f"{usual} is a symbolic link.", Hint("name the place that you mean", output="PATH"))
    place = Path(os.path.realpath(Path(call.cwd, path))) if path else usual
    if place.is_relative_to(os.path.realpath(call.store.folder)):
        raise BadInput(f"{place} is inside the store.", _ELSEWHERE)
    kind, fits = ("file", os.path.isfile) if format in ONE_FILE_FORMATS else ("folder", os.path.isdir)
    if os.path.lexists(place) and not fits(place):
        raise BadInput(f"{place} is not a {kind}, which the {format} format needs.", _ELSEWHERE)
    return place


def _briefing(call: Call, agent: str) -> str:
    from waypost.briefing.prime import preview
    from waypost.render import paint

    return paint.finish(preview(call, agent=agent).text)
