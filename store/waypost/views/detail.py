"""All there is to say about one record."""

from typing import TYPE_CHECKING

from waypost.db import posts, queries, rows
from waypost.db.call import Call, reading
from waypost.db.conditions import FIRST_EPHEMERAL_PLACE, LASTING
from waypost.db.tables import RECORD_TABLES, DecisionRow, KnowledgeRow, MemoryRow, TaskRow
from waypost.knowledge import decisions, documents, findings, standing
from waypost.records import Verification
from waypost.results import Detail, Related, TaskDetail
from waypost.util.text import one_line
from waypost.views import kinds, last_words
from waypost.views.history import history
from waypost.work import checks, comments, frontier, lookup, task_records, teammates, trails, unmerged

if TYPE_CHECKING:
    from waypost.results.attention import Doing

_HISTORY = 30
_CHILDREN = 100
_RELATED = 4


@reading
def show(
    call: Call, record: str, kind: str | None = None, limit: int | None = None, *, with_git: bool = True
) -> Detail:
    """A record with its history and what relates to it. Give `kind` where a key might also be an id.

    Each list holds its newest `limit` items. With none, only the history and the children are cut.
    """
    rows.require_range(limit or 0)
    row = kinds.require(call, record, kind)
    if isinstance(row, TaskRow):
        return _task(call, row, limit or 0, _CHILDREN if limit is None else limit, with_git)
    found = kinds.record_of(call, row)
    return kinds.of(row.kind).detail(
        call,
        limit or 0,
        kind=row.kind,
        record=checks.judged(call, [found], with_git=with_git)[0]
        if isinstance(found, Verification)
        else found,
        history=history(call, row.id, _HISTORY),
        unheard_by=(*posts.unheard_by(call.store, row.id, call.now), *teammates.unheard_by(call, row.id)),
        findings=findings.described(call, row) if isinstance(row, KnowledgeRow) else (),
        related=_related(call, row) if isinstance(row, DecisionRow | MemoryRow) else (),
    )


def _related(call: Call, row: DecisionRow | MemoryRow) -> tuple[Related, ...]:
    """Its clear matches. A shared path alone is not one: a folder has records on many subjects."""
    from waypost.knowledge import relevance

    text = f"{one_line(row.choice if isinstance(row, DecisionRow) else row.text)}\n{row.when}"
    found = (
        Related(id=one.id, kind=one.kind, title=one_line(other.headline(), 120), reasons=one.reasons)
        for one in relevance.rank(call, text, paths=row.paths, limit=_RELATED + 1)
        if (one.kind, one.id) != (row.kind, row.id) and (one.strength >= 1 or (one.paths and one.strength))
        if (other := call.store.get(RECORD_TABLES[one.kind], one.id))
    )
    return tuple(found)[:_RELATED]


def _doing(call: Call, row: TaskRow) -> "Doing | None":
    if row.claim is None:
        return None
    from waypost.views import attention

    return attention.survey(call).on_task.get(row.id)


def _task(call: Call, row: TaskRow, limit: int, most_children: int, with_git: bool) -> Detail:
    task = lookup.tasks(call, [row])[0]
    below = TaskRow.select().where(TaskRow.parent == row.id)
    if row.place < FIRST_EPHEMERAL_PLACE:
        below = below.where(LASTING)
    children = rows.Listing(call, below, TaskRow.place, lookup.tasks)
    decided = standing.rows(DecisionRow).where(DecisionRow.task == row.id)
    chosen = call.store.rows(decided.order_by(DecisionRow.born.desc()).limit(limit or None))[::-1]
    links, more_links = task_records.latest_links(call, task, limit)
    attempts, more_attempts = (
        ((), 0) if task.status == "closed" else task_records.latest_attempts(call, row.id, limit)
    )
    questions, more_questions = task_records.latest_questions(call, row.id, limit)
    notes, more_notes = task_records.latest_notes(call, row.id, limit)
    remarks, more_comments = comments.latest(call, row.id, limit)
    to_read = documents.on(call, row.id)
    point = task_records.checkpoint_on(call, row.id)
    done = task_records.done_before(call, point) if point else ()
    progress = queries.plan_progress(call.store, [row.id]) if row.type == "epic" else {}
    steps, closed = progress.get(row.id, (0, 0))
    return TaskDetail(
        kind=row.kind,
        record=task,
        history=history(call, row.id, _HISTORY),
        why_not_ready=frontier.reasons(call, task),
        links=links,
        children=children.page(most_children),
        checkpoint=point,
        checkpoint_outlived=bool(point and task_records.is_outlived(call, point)),
        done_before=done[: limit or None],
        attempts=attempts,
        questions=questions,
        **checks.on(call, row.id, with_git=with_git)._asdict(),
        documents=to_read[: limit or None],
        notes=notes,
        comments=remarks,
        decisions=tuple(decisions.records(call, chosen)),
        extra=row.extra,
        step_count=steps,
        closed_count=closed,
        landing=unmerged.of(call, row),
        doing=_doing(call, row),
        trails=last_words.added_to(call, trails.on(call, row.id)),
        left_out=rows.left_out(
            done_before=limit and len(done) - limit,
            links=more_links,
            attempts=more_attempts,
            questions=more_questions,
            notes=more_notes,
            comments=more_comments,
            documents=limit and len(to_read) - limit,
            decisions=call.store.count(decided) - limit if 0 < limit == len(chosen) else 0,
        ),
    )
