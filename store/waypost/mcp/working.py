"""Tools for taking work, saying where it stands, asking about it and passing it on."""

from typing import Annotated

from waypost.errors import BadInput
from waypost.mcp.door import Door
from waypost.mcp.tool import Number, Texts, about, writes
from waypost.operations import claims, evidence, handoffs, messages, status
from waypost.operations.briefing import Briefed, on_claim
from waypost.operations.queries import TaskFilter
from waypost.records import Task
from waypost.render import replies, tasks

Own = Annotated[str | None, about("Default: your claim")]
Done = Annotated[str, about("What is finished")]
Next = Annotated[str, about("The very next step")]
Tried = Annotated[str, about("What did not work")]
Unsure = Annotated[str, about("What you doubt")]


@writes
def claim(
    door: Door,
    id: str | None = None,
    next: Annotated[bool, about("The best ready task")] = False,
    take: Annotated[bool, about("Even from a live holder")] = False,
    parent: Annotated[str | None, about("With next: only under this")] = None,
    labels: Annotated[Texts, about("With next")] = (),
    offline: bool = False,  # the refusal that calls for it explains it
) -> Briefed:
    """Take a task before you work on it, and get its briefing. One caller wins."""
    among = TaskFilter(labels=labels, parent=parent)
    return claimed(
        door, door.run(claims.claim_chosen, id, next=next, take=take, among=among, offline=offline)
    )


def claimed(door: Door, task: Task) -> Briefed:
    return door.run(on_claim, task.id, f"Claimed {tasks.named(task)}")


@writes
def note(
    door: Door,
    id: Own = None,
    *,
    text: str,
    at: Annotated[str | None, about("PATH[:LINE[-END]] in its diff")] = None,
    resolve: bool | None = None,
) -> str:
    """Add a remark to a task, or answer the review comment id."""
    return replies.noted(door.run(messages.note, id, text, at=at, resolve=resolve))


@writes
def checkpoint(
    door: Door,
    next: Annotated[str | None, about("The very next step")] = None,
    id: Own = None,
    done: Done = "",
) -> str:
    """Save where a task stands (with no claim: you) after each step, so anyone can resume."""
    return replies.checkpointed(door.run(handoffs.checkpoint, id, next=next, done=done))


@writes
def handoff(
    door: Door,
    id: Own = None,
    *,
    done: Done,
    next: Next,
    tried: Tried = "",
    unsure: Unsure = "",
    to: Annotated[str | None, about("Reserve it for this agent")] = None,
) -> str:
    """Give up an unfinished claim, with what the next holder needs."""
    return replies.handed_off(
        door.run(handoffs.hand_off, id, done=done, next=next, tried=tried, unsure=unsure, to=to)
    )


@writes
def verify(
    door: Door,
    id: Own = None,
    *,
    command: str,
    exit_code: Number,
    output: Annotated[str, about("Its last lines")] = "",
    duration_ms: Number | None = None,
) -> str:
    """Report a check that you ran, failures too. This runs nothing, and shows as
    reported. In a shell, `waypost verify ID -- COMMAND` runs it and is better evidence."""
    run = door.run(evidence.report, id, command, exit_code=exit_code, output=output, duration_ms=duration_ms)
    return replies.verified(run, door.now)


@writes
def submit(door: Door, id: Own = None, *, done: Done, tried: Tried = "", unsure: Unsure = "") -> str:
    """Commit, then give up a finished claim for review. The verdict comes as news."""
    return replies.submitted(door.run(handoffs.submit, id, done=done, tried=tried, unsure=unsure))


@writes
def close(
    door: Door,
    ids: Texts | None = None,
    id: Own = None,
    reason: Annotated[str, about("How it ended")] = "",
    force: Annotated[bool, about("Even with unmet criteria")] = False,
) -> str:
    """Finish tasks, all or none, and learn what that frees."""
    if id is not None:
        ids = (*(ids or ()), id)
    return replies.closed(door.run(status.close, ids, reason=reason, force=force), door.now)


@writes
def ask(
    door: Door,
    text: str,
    options: Annotated[Texts, about("Answers to choose from")] = (),
    task: Own = None,
    hold: Annotated[bool, about("Hold the task until it is answered")] = False,
) -> str:
    """Ask the person what you should not guess. The answer comes as news."""
    return replies.asked(door.run(messages.ask, text, task=task, options=options, hold=hold))


@writes
def tell(
    door: Door,
    text: str,
    to: Annotated[str | None, about("An agent's name, all, or person")] = None,
    answers: Annotated[str | None, about("Instead of to: a question's id")] = None,
) -> str:
    """Send a memo, or answer an agent's question."""
    if to is not None and answers is None:
        memo = door.run(messages.tell, to, text)
        return f"Told {memo.to} ({memo.id})."
    if answers is None or to is not None:
        raise BadInput("Give to (an agent's name, all or person) or answers (a question's id), and not both.")
    asked = door.run(messages.answer, answers, text)
    return f"Answered {asked.id}; {asked.author} will hear: {asked.answer}"


TOOLS = (claim, note, checkpoint, handoff, verify, submit, close, ask, tell)
