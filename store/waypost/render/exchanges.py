"""Questions, memos and proposals as text."""

from datetime import datetime

from waypost.records import Memo, Proposal, Question
from waypost.render.layout import field, hanging, joined, lines
from waypost.render.paint import accent, bad, faint, good
from waypost.util.times import age


def question(one: Question, now: datetime) -> str:
    holds = one.hold and one.status == "open"
    facts = joined(
        one.author,
        age(one.created_at, now),
        one.task and f"{'holds' if holds else 'on'} {one.task}",
        one.status,
        by=", ",
    )
    return lines(
        f"{accent(one.id)}  {hanging(one.text)}  {faint(f'({facts})')}",
        *(f"  {number}. {option}" for number, option in enumerate(one.options if not one.answer else (), 1)),
        field(f"{one.answered_by} answered", one.answer),
    )


def memo(one: Memo, now: datetime) -> str:
    withdrawn = ", withdrawn" * (one.status == "withdrawn")
    said = f"{one.author} to {one.to}, {age(one.created_at, now)} ago{withdrawn}:"
    return f"{faint(said)} {hanging(one.text)}"


def proposal(one: Proposal, now: datetime) -> str:
    verb = "change" if one.after else "withdraw"
    facts = joined(one.author, age(one.created_at, now), one.status, by=", ")
    return lines(
        f"{accent(one.id)}  Proposal to {verb} the {one.target_kind} {one.target}  {faint(f'({facts})')}",
        *(f"  {coloured(line)}" for line in compared(one.before, one.after)),
        field("Why", one.why),
        field("Turned down", one.reason),
    )


def compared(before: str, after: str) -> list[str]:
    """Every line of both, each starting with -, + or a space."""
    from difflib import unified_diff

    old, new = before.splitlines(), after.splitlines()
    return list(unified_diff(old, new, n=len(old), lineterm=""))[3:] or [f" {line}" for line in old]


def coloured(diff_line: str) -> str:
    return {"+": good, "-": bad, "@": accent}.get(diff_line[:1], str)(diff_line)
