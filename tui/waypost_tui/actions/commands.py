"""Runs one of the person's own commands on the selected record."""

from waypost.operations import queries, workplaces
from waypost.records import Document, Stored, Task
from waypost.session import Session
from waypost_tui.context import AppContext
from waypost_tui.dialogs.commands import Selection, run_or_offer


async def run_on(ctx: AppContext, record: Stored | None, index: int | None) -> None:
    with ctx.reporting_errors():
        selection = await ctx.store.read(lambda session: _selection(session, record))
        await run_or_offer(ctx, index, selection, ctx.live.catch_up)


def _selection(session: Session, record: Stored | None) -> Selection:
    """A record about a task, such as a question or a submission, stands for that task."""
    if record is None:
        return Selection(None, {})
    if about := getattr(record, "task", None):
        record = session.run(queries.task, about)
    values = {"id": record.id, "title": getattr(record, "title", "")}
    if isinstance(record, Document) and record.file:
        values["file"] = session.run(workplaces.file_here, record.file) or ""
    return Selection(record.id if isinstance(record, Task) else None, values)
