"""Decisions, invariants, memories and documents as text."""

from datetime import datetime

from waypost.records import Decision, Document, Invariant, Knowledge, Memory
from waypost.render.layout import field, hanging, joined, lines
from waypost.render.paint import accent, faint, warning
from waypost.util.text import one_line
from waypost.util.times import age


def decision(one: Decision, now: datetime) -> str:
    facts = joined(
        one.author,
        age(one.created_at, now),
        one.task and f"on {one.task}",
        one.supersedes and f"supersedes {one.supersedes}",
        "unreviewed" * (one.status == "standing" and not one.reviewed),
        by=", ",
    )
    flags = joined(
        "withdrawn" * (one.status == "withdrawn"),
        one.superseded_by and f"superseded by {', '.join(one.superseded_by)}",
        one.forked and "another decision supersedes the same one",
        by=", ",
    )
    return lines(
        joined(
            accent(one.id),
            one_line(one.choice),
            faint(f"({facts})"),
            flags and warning(f"[{flags}]"),
            by="  ",
        ),
        field("Why", one.why),
        *(field("Rejected", joined(other.option, other.why, by=": ")) for other in one.rejected),
        field("Paths", ", ".join(one.paths)),
        field("Withdrawn", one.reason),
        one.status == "standing" and staleness(one),
    )


def invariant(one: Invariant, now: datetime) -> str:
    state = "retired" if one.status == "retired" else "" if one.reviewed else "unreviewed"
    facts = joined(one.author, age(one.created_at, now), state, *one.paths, by=", ")
    return lines(f"{accent(one.id)}  {hanging(one.text)}  {faint(f'({facts})')}", staleness(one))


def memory(one: Memory, now: datetime) -> str:
    facts = joined(one.updated_by, age(one.updated_at, now), *one.paths, by=", ")
    return lines(
        f"{accent(one.key)}  {hanging(one.text)}  {faint(f'({facts})')}",
        *(field("Written elsewhere under this key", text) for text in one.rival_texts),
        staleness(one),
    )


def document(one: Document, now: datetime) -> str:
    facts = joined(
        one.type,
        one.file or f"revision {one.revision}",
        one.updated_by,
        age(one.updated_at, now),
        "withdrawn" if one.status == "withdrawn" else "" if one.reviewed else "unreviewed",
        one.tasks and f"for {' '.join(one.tasks[:3])}",
        by=", ",
    )
    return lines(f"{accent(one.id)}  {one_line(one.title)}  {faint(f'({facts})')}", staleness(one))


def staleness(one: Knowledge) -> str:
    commits = "; ".join(f"{commit.id[:8]} {one_line(commit.subject, 60)}" for commit in one.stale_commits[:3])
    more = "; and more" * (len(one.stale_commits) > 3)
    return f"  {warning('May be stale')}: its files changed in {commits}{more}" if one.stale else ""
