"""A document's text and its diffs, and the list of what is stale."""

from datetime import datetime
from difflib import unified_diff

from waypost.render import knowledge
from waypost.render.layout import diff_text, lines
from waypost.render.paint import accent, faint
from waypost.results import Comparison, Flagged, Reading
from waypost.util.text import one_line

WHAT_TO_DO = "Change each, or `waypost confirm ID` if it still holds."


def reading(read: Reading, now: datetime, revision: int | None = None) -> str:
    earlier = faint(f"  This is its revision {revision}.") if revision else ""
    return lines(knowledge.document(read.record, now), earlier, "\n" + read.text.rstrip("\n"))


def comparison(pair: Comparison) -> str:
    names = f"revision {pair.old}", f"revision {pair.new}" if pair.new else "now"
    diff = unified_diff(pair.before.splitlines(), pair.after.splitlines(), *names, lineterm="")
    return diff_text(diff) or "They are the same."


def flagged(one: Flagged) -> str:
    record = one.record
    return lines(
        f"{accent(record.id)}  {one.kind}  {one_line(one.headline, 160)}  {faint(', '.join(record.paths))}",
        *(f"  {faint(commit.id[:8])} {one_line(commit.subject)}" for commit in record.stale_commits),
    )
