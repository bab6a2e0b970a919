"""Blanking a record's text for good."""

from waypost.operations import redacting
from waypost.records import Stored
from waypost.session import Session
from waypost_tui.desk import Desk
from waypost_tui.dialogs.questions import Outcome
from waypost_tui.drawing.rows import headline

_CONSEQUENCE = (
    "This blanks its text in all its history, here and in every clone that syncs. It cannot be undone."
)


async def redact(desk: Desk, record: Stored) -> None:
    def write(session: Session) -> Outcome:
        done = session.run(redacting.redact, record.id)
        return Outcome(f"Redacted {done.id}. This cannot clean: {' '.join(done.not_cleaned)}", warns=True)

    await desk.confirm(f"Redact {record.id}", headline(record), _CONSEQUENCE, "redact", write)
