"""How a record says that the code it describes has moved on."""

from waypost.records import Knowledge
from waypost.util.text import one_line
from waypost_tui.drawing.sections import Paragraphs, section
from waypost_tui.drawing.spans import Paragraph, Span, Spans

STALE: Span = ("stale", "warning")


def flag(record: Knowledge) -> Spans:
    """To follow its name where another record mentions it."""
    return (("  ", "plain"), STALE) if record.stale else ()


def notice(record: Knowledge) -> Paragraphs:
    if not record.stale:
        return ()
    said = Paragraph(
        (("Stale: ", "warning"), ("these commits changed its paths. Confirm it, or edit it.", "plain"))
    )
    commits = (
        Paragraph(((one_line(commit.subject), "plain"),), ((f"{one_line(commit.id[:8])} ", "muted"),))
        for commit in record.stale_commits
    )
    return section("", (said, *commits))
