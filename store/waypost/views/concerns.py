"""What a reviewer should know before approving a piece of work."""

from collections.abc import Iterator

from waypost.db.call import Call
from waypost.results import Concern
from waypost.util.text import counted, one_line
from waypost.views.comment_places import followed
from waypost.work import checks, comments, lookup, task_records


def about(call: Call, task_id: str) -> Iterator[Concern]:
    """Its failed, outdated or missing checks, unmet criteria, open comments and uncommitted files."""
    with call.store.reading():
        task, point = lookup.task(call, task_id), task_records.latest_handover(call, task_id)
        remarks = (*comments.open_on(call, task.id), *comments.drafts(call, task.id))
    latest = checks.on(call, task.id).checks
    for run in latest:
        # Outside git there is no commit for a pass to be behind.
        is_gitless = not (run.commit or task.commit or run.reported or run.dirty)
        if not run.passed or not (run.freshness == "current" or is_gitless):
            yield Concern(
                task=task.id, type="check", text=f"{run.summary.capitalize()} · {one_line(run.command, 80)}"
            )
    if not latest:
        yield Concern(task=task.id, type="no check", text="No check was recorded")
    for number, criterion in enumerate(task.acceptance, 1):
        if not criterion.met:
            text = f"Criterion {number} is unmet: {one_line(criterion.text, 80)}"
            yield Concern(task=task.id, type="criterion", text=text)
    for one in followed(call, task.id, remarks):
        text = f"The comment at {one_line(one.place, 80)} is open: {one_line(one.text, 80)}"
        yield Concern(task=task.id, type="comment", text=text)
    if point and point.type == "submission" and point.dirty_files:
        text = f"The submitted commit lacks {counted(len(point.dirty_files), 'uncommitted file')}"
        yield Concern(task=task.id, type="uncommitted", text=text)
