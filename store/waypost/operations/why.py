"""Why a file is as it is, and what governs each of several files."""

from collections.abc import Sequence

from waypost.db.call import Call
from waypost.knowledge import staleness
from waypost.records import Page
from waypost.results import Governing, Why
from waypost.views import why as view

SHOWN = 10  # of each list, unless another limit is asked for


def why(call: Call, path: str, limit: int = SHOWN, *, fresh: bool = True) -> Why:
    """What governs PATH, PATH:LINE or PATH:LINE-END, and the tasks that wrote it."""
    if fresh:
        staleness.refresh(call)
    return view.why(call, path, limit)


def governing(call: Call, files: Sequence[str], limit: int = SHOWN) -> dict[str, Page[Governing]]:
    """The knowledge anchored to each file, named from the top. Stale flags are the last known ones."""
    return view.governing(call, files, limit)


def is_path(call: Call, text: str) -> bool:
    """Whether the text names a file or a folder that is there, with or without a line."""
    return view.is_path(call, text)
