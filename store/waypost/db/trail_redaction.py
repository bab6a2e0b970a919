"""Taking redacted text out of the trail.

A trail holds text as an agent typed it, perhaps cut short or quoted for a shell. So a piece that shares
enough words with the redacted text goes whole. Losing too much of a trail costs little.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from waypost.db import prose, trail
from waypost.db.events import BLANK

_SHORTEST = 4  # characters; a shorter text turns up everywhere
_SHARED = ("labels", "paths", "dirty_files")  # a mention of one of these is no copy


def clean(folder: str, texts: Sequence[tuple[str, Any]], task: str | None) -> int:
    """Remove the task's trails, and these fields' values from the rest. Returns how many trails changed."""
    if not (texts or task) or not trail.is_any(folder):
        return 0
    olds = [prose.words(field, value) for field, value in texts]
    lines = {
        line.strip()
        for field, value in texts
        if field.partition("/")[0] not in _SHARED
        for text in prose.texts(field, value)
        for line in text.splitlines()
    }
    exact = sorted((one for one in lines - {BLANK} if len(one) >= _SHORTEST), key=len, reverse=True)

    def cleaned(text: str) -> str:
        words, folded = prose.words("text", text), text.casefold()
        if any(prose.carries(words, old, fewest=prose.PHRASE) for old in olds):
            return BLANK
        for line in exact:
            if line.casefold() in folded:
                text = re.sub(rf"(?<!\w){re.escape(line)}(?!\w)", BLANK, text, flags=re.IGNORECASE)
        return text

    # At time 0 no trail is too old to be read, and so to be cleaned.
    return trail.rewrite(folder, 0, lambda one: None if task and one["task"] == task else _with(one, cleaned))


def _with(kept: dict[str, Any], cleaned: Callable[[str], str]) -> dict[str, Any]:
    """The trail with each captured text passed through `cleaned`."""
    if "files" in kept:
        kept["files"] = {cleaned(path): edits for path, edits in kept["files"].items()}
    for run in filter(None, (*kept.get("commands", ()), kept.get("failure"), kept.get("test"))):
        run.update({name: cleaned(run[name]) for name in ("command", "output") if name in run})
    single = (kept.get(name) for name in ("plan", "message", "summary", "request"))
    for captured in filter(None, (*kept.get("todos", {}).values(), *kept.get("prompts", ()), *single)):
        captured[0] = cleaned(captured[0])
    said = trail.last_words(kept)[0]  # the transcript is the host's, so it cannot be cleaned
    return kept if cleaned(said) == said else trail.skip_transcript(kept)
