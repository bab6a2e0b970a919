"""What can be claimed now, what is held, and why."""

from peewee import ModelSelect

from waypost.db import queries
from waypost.db.call import Call, reading
from waypost.db.conditions import CLAIMED, HELD, LASTING
from waypost.db.tables import TaskRow
from waypost.records import WORK_TYPES, Claim, Task
from waypost.system import git
from waypost.util.text import counted, one_line
from waypost.util.times import age, local, to_datetime
from waypost.work import lookup

_NAMED = 5
_CHECKED_BLOCKERS = 10


def ready_rows(call: Call) -> "ModelSelect[TaskRow]":
    """The tasks that the caller can claim now."""
    return TaskRow.select().where(queries.is_ready(call.now, call.caller.name))


def count_ready(call: Call) -> int:
    """How many tasks the caller can claim now."""
    return queries.count_ready(call.store, call.now, call.caller.name)


def held_rows(call: Call) -> "ModelSelect[TaskRow]":
    """The unfinished tasks that a block, a deferral, a blocker or a question keeps from starting."""
    return TaskRow.select().where(HELD, LASTING, TaskRow.held_until > call.now)


def claimed_rows() -> "ModelSelect[TaskRow]":
    """The tasks with a claim, lapsed or not."""
    return TaskRow.select().where(CLAIMED)


def lapsed_rows(call: Call) -> "ModelSelect[TaskRow]":
    """The tasks whose claim has lapsed."""
    return claimed_rows().where(queries.is_lapsed(call.now))


@reading
def why_not_ready(call: Call, task_id: str) -> tuple[str, ...]:
    """The `reasons` of the task with this id."""
    return reasons(call, lookup.task(call, task_id))


def reasons(call: Call, task: Task) -> tuple[str, ...]:
    """Why the caller cannot claim the task, each completing "It ...". A ready task has none."""
    if task.status == "closed":
        return ("is closed",)
    return (*obstacles(call, task), *owners(call, task))


def obstacles(call: Call, task: Task) -> list[str]:
    """What keeps everybody from the task."""
    found = holds(call, task)
    if task.status == "review":
        found.append("awaits review")
    if task.type not in WORK_TYPES:
        found.append(f"is of type {task.type}, which is not offered as work")
    elif not lookup.require(call, task.id).workable:
        found.append("was imported as ephemeral, pinned or a template, which is not offered as work")
    if unfinished := call.store.scalar(queries.count_unfinished_children(task.id)):
        found.append(f"has {counted(unfinished, 'unfinished child', 'unfinished children')}")
    return found


def owners(call: Call, task: Task) -> list[str]:
    """Who has the task, or is meant to."""
    if task.claim and task.claim.state != "lapsed":
        return [_claimed_by(task.claim, call)]
    if task.reserved_for not in (None, call.caller.name):
        return [f"is reserved for {task.reserved_for}"]
    return ["is in progress"] if task.status == "in_progress" and not task.claim else []


def holds(call: Call, task: Task, known: dict[str, list[str]] | None = None) -> list[str]:
    """Why the task is held: its own reasons, then those of its nearest held ancestor.

    Tasks that share one `known` climb past each ancestor once between them.
    """
    if not task.held:
        return []
    return _own_holds(call, task) + _inherited_holds(call, task, {} if known is None else known)


def _inherited_holds(call: Call, task: Task, known: dict[str, list[str]]) -> list[str]:
    found: list[str] = []
    climbed: set[str] = set()
    parent = task.parent
    while not found and parent and (row := call.store.get(TaskRow, parent)) and row.held_until > call.now:
        if parent == task.id or parent in climbed:
            found = [f"is in or under a loop of parents at {parent}"]
        elif parent in known:
            found = known[parent]
            break
        elif own := _own_holds(call, lookup.tasks(call, [row])[0]):
            found = [f"is under {parent}, which {' and '.join(own)}"]
        climbed.add(parent)
        parent = row.parent
    known.update(dict.fromkeys(climbed - {task.id}, found))
    return found


def _own_holds(call: Call, task: Task) -> list[str]:
    if task.status == "closed":
        return []
    found = []
    because = f": {one_line(task.reason, 200)}" if task.reason else ""
    if task.status == "blocked":
        found.append(f"is blocked{because}")
    if task.status == "deferred":
        until = f" until {local(task.deferred_until)}" if task.deferred_until else ""
        found.append(f"is deferred{until}{because}")
    for blocker in task.blocked_by[:_NAMED]:
        found.append(f"waits on {blocker} ({one_line(lookup.require(call, blocker).title, 60)})")
    for question, text in call.store.tuples(queries.holding_questions(task.id, _NAMED)):
        found.append(f"waits for an answer to {question} ({one_line(text, 60)})")
    if len(task.blocked_by) > _NAMED:
        found.append(f"waits on {len(task.blocked_by) - _NAMED:,} more")
    return found


def _claimed_by(claim: Claim, call: Call) -> str:
    seen = f", last seen {age(claim.last_seen, to_datetime(call.now))} ago" if claim.last_seen else ""
    where = f" on {claim.machine}" if call.grants and claim.machine not in (None, call.machine) else ""
    return f"is claimed by {claim.holder}{where}{seen}"


def unmerged_blockers(call: Call, task: str) -> list[str]:
    """A warning for each blocker that was finished in a commit that this checkout lacks."""
    with call.store.reading():
        found: list[TaskRow] = call.store.rows(queries.committed_blockers(task, _CHECKED_BLOCKERS))
    warnings = []
    for row in found:
        if not row.commit or row.commit == call.checkout().commit:
            continue
        finished = (
            f"Its blocker {row.id} was finished on branch {row.branch or '(detached)'} in {row.commit[:8]}"
        )
        try:
            if git.lacks(call.cwd, row.commit):
                warnings.append(f"{finished}, which this checkout lacks.")
        except git.GitFailed as error:
            return [*warnings, f"{finished}. Whether this checkout has that is unknown. {error.cause}"]
    return warnings
