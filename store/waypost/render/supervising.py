"""The Inbox, reviews, verdicts, agents, activity and search as text."""

from datetime import datetime

from waypost.records import Proposal, Task
from waypost.render import exchanges, knowledge, replies, tasks
from waypost.render.layout import field, hanging, indented, joined, lines, section
from waypost.render.paint import accent, faint, warning
from waypost.results import (
    ActivityEntry,
    Changes,
    Conflict,
    Diff,
    Hit,
    InboxItem,
    Member,
    Review,
    Side,
    Verdict,
)
from waypost.util.text import counted, one_line
from waypost.util.times import age, local

_MOST_FILES = 40


def inbox_item(item: InboxItem, now: datetime) -> str:
    facts = joined(
        item.author,
        age(item.created_at, now),
        item.waiting and f"{counted(item.waiting, 'task')} waiting",
        by=", ",
    )
    kind = f"{item.kind:9}"
    kind = warning(kind) if item.holds_work else kind
    return f"{accent(item.id)}  {kind}  {item.title}  {faint(f'({facts})')}"


def verdict(one: Verdict, now: datetime) -> str:
    if isinstance(one.record, Proposal) and one.outcome == "proposed":
        return replies.proposed(one.record)
    if isinstance(one.record, Task):
        return lines(
            replies.changed(one.outcome.capitalize(), one.record, now), replies.freed(one.unblocked, now)
        )
    verb = {"withdrawn": "Withdrew", "rejected": "Turned down", "read": "Cleared"}.get(
        one.outcome, "Approved"
    )
    return f"{verb} the {one.kind} {accent(one.record.id)}."


def review(work: Review, changes: Changes, now: datetime) -> str:
    files = changes.files
    return lines(
        tasks.line(work.record, now),
        work.handover and "\n" + tasks.checkpoint(work.handover, now),
        section("Tried before", (field(one.author, one.tried) for one in work.attempts)),
        section("Acceptance", tasks.criteria(work.record)),
        section("Verified", tasks.verifications(work.verifications, now)),
        section("Decided on the way", (indented(knowledge.decision(one, now)) for one in work.decisions)),
        section("Discovered on the way", (indented(tasks.link(link)) for link in work.discovered)),
        section("Questions", (indented(exchanges.question(one, now)) for one in work.questions)),
        section("Commits", (f"  {accent(one.id[:8])}  {one.subject}" for one in changes.commits)),
        section(
            "Changed",
            (
                f"  {one.path}  {faint('binary' if one.added is None else f'+{one.added} -{one.removed}')}"
                for one in files[:_MOST_FILES]
            ),
        ),
        len(files) > _MOST_FILES and f"  and {len(files) - _MOST_FILES:,} more",
        section("Uncommitted now", [indented(one_line(", ".join(changes.uncommitted), 1000))]),
        *map(warning, changes.remarks),
    )


def diff(found: Diff) -> str:
    return lines(
        "\n".join(map(exchanges.coloured, found.text.rstrip("\n").split("\n"))), *map(warning, found.remarks)
    )


def conflict(one: Conflict, now: datetime) -> str:
    def side(shown: Side) -> str:
        force = "in force" if shown.in_force and one.field else ""
        facts = joined(f"{shown.author} on {shown.machine}", age(shown.at, now), force, by=", ")
        return f"  {shown.number}. {hanging(shown.text[:2000], '     ')}  {faint(f'({facts})')}"

    return lines(f"{accent(one.id)}  {one.title}  {faint(one.record)}", *map(side, one.sides))


def member(one: Member, now: datetime) -> str:
    facts = joined(
        one.state,
        f"seen {age(one.last_seen, now)} ago",
        one.host,
        "hooks fire" if one.hooked else warning("no hook has fired"),
        tasks.checkout(None, None, one.worktree),
    )
    return lines(f"{accent(one.name)}  {facts}", *(indented(tasks.named(task)) for task in one.claims))


def entry(one: ActivityEntry) -> str:
    about = faint(f"({one_line(one.task_title, 60)})") if one.task_title else ""
    return joined(faint(local(one.at)), f"{one_line(one.actor)} {one.summary}", about, by="  ")


def hit(one: Hit) -> str:
    state = (
        f"[{one.status.replace('_', ' ')}]"
        if one.status and one.status not in ("open", "standing", "sent")
        else ""
    )
    return lines(
        joined(accent(one.id), one.kind, one.title, one.task and faint(f"on {one.task}"), state, by="  "),
        indented(faint(one.snippet)),
    )
