"""One record in full, as text."""

from datetime import datetime

from waypost.records import (
    Change,
    Checkpoint,
    Decision,
    Document,
    Invariant,
    Memo,
    Memory,
    Note,
    Proposal,
    Question,
    Verification,
)
from waypost.render import exchanges, knowledge, tasks
from waypost.render.layout import field, hanging, indented, joined, lines, section
from waypost.render.paint import accent, faint, strong
from waypost.results import DecisionDetail, Detail, MemoryDetail, TaskDetail
from waypost.util.text import one_line
from waypost.util.times import age, local

_HISTORY = 8


def detail(shown: Detail, now: datetime) -> str:
    body = _task(shown, now) if isinstance(shown, TaskDetail) else _record(shown, now)
    earlier = shown.earlier_versions if isinstance(shown, MemoryDetail) else ()
    chain = shown.chain if isinstance(shown, DecisionDetail) and len(shown.chain) > 1 else ()
    older = shown.history.total - _HISTORY
    return lines(
        body,
        field("Not yet heard by", ", ".join(shown.unheard_by)),
        section("Earlier versions", (field(f"{old.author}, {local(old.at)}", old.text) for old in earlier)),
        section(
            "Chain, oldest first", (f"  {accent(one.id)}  {one.choice}  [{one.status}]" for one in chain)
        ),
        section("History", (indented(change(one)) for one in shown.history.items[:_HISTORY])),
        older > 0 and faint(f"  {older:,} more: waypost history {shown.record.id}"),
    )


def change(one: Change) -> str:
    return f"{faint(local(one.at))}  {one_line(one.actor)} {one.summary}"


def _record(shown: Detail, now: datetime) -> str:
    match record := shown.record:
        case Decision():
            return knowledge.decision(record, now)
        case Invariant():
            return knowledge.invariant(record, now)
        case Memory():
            return knowledge.memory(record, now)
        case Document():
            return lines(knowledge.document(record, now), faint(f"  Its text: waypost doc show {record.id}"))
        case Verification():
            return (
                f"{accent(record.id)}  on {record.task}\n{tasks.verification(record, now, output_lines=1000)}"
            )
        case Question():
            return exchanges.question(record, now)
        case Memo():
            return f"{accent(record.id)}  {exchanges.memo(record, now)}"
        case Proposal():
            return exchanges.proposal(record, now)
        case Note():
            return f"{accent(record.id)}  on {record.task}\n{tasks.note(record, now)}"
        case Checkpoint():
            return lines(joined(accent(record.id), record.task, by="  on "), tasks.checkpoint(record, now))
    return accent(record.id)


def _task(shown: TaskDetail, now: datetime) -> str:
    task, point = shown.record, shown.checkpoint
    claim = task.claim
    more_children = shown.children.total - len(shown.children.items)
    earlier_attempts = [one for one in shown.attempts if not point or one.id != point.id]
    return lines(
        f"{accent(task.id)}  {strong(one_line(task.title))}",
        joined(
            "ready" if task.ready and task.status == "open" else task.status.replace("_", " "),
            f"P{task.priority}",
            task.type,
            " ".join(f"#{label}" for label in task.labels),
            faint(f"by {task.author}, {age(task.created_at, now)} ago"),
        ),
        claim and field("Claim", f"{tasks.holder(claim, now)}, since {local(claim.since)}"),
        not claim and field("Assignee", task.assignee),
        field("Git", tasks.checkout(task.branch, task.commit, claim.worktree if claim else None)),
        field("Reason", task.status == "closed" and task.reason),
        task.status != "closed" and field("Not ready", "; ".join(f"it {why}" for why in shown.why_not_ready)),
        field("Paths", ", ".join(task.paths)),
        *(field(name, value) for name, value in shown.extra.items() if isinstance(value, str)),
        task.description and "\n" + indented(task.description),
        section("Prompt", [indented(task.prompt)]),
        section("Acceptance", tasks.criteria(task)),
        point and "\n" + tasks.checkpoint(point, now),
        section("Tried before", (field(one.author, one.tried) for one in earlier_attempts)),
        section("Verified", tasks.verifications(shown.verifications, now)),
        section("Documents to read", (indented(knowledge.document(one, now)) for one in shown.documents)),
        section("Links", (indented(tasks.link(link)) for link in shown.links)),
        section("Children", (indented(tasks.line(child, now)) for child in shown.children.items)),
        more_children > 0 and faint(f"  {more_children:,} more: waypost list --all --parent {task.id}"),
        section("Decisions", (indented(knowledge.decision(one, now)) for one in shown.decisions)),
        section("Questions", (indented(exchanges.question(one, now)) for one in shown.questions)),
        section("Notes", ("  " + hanging(tasks.note(note, now)) for note in shown.notes)),
    )
