"""How work stands to the trunk and to other work, in words."""

from collections.abc import Iterator, Sequence

from waypost.hints import Hint, Message, Wording
from waypost.render.spans import Line, Section, Span, said
from waypost.results import Landing, Verdict
from waypost.util.text import counted, one_line

_NAMED = 5


def section(found: Landing | None, *, is_approved: bool = False) -> Section:
    """The part of a review or a task that says whether it merges."""
    return Section("landing", "Landing", _lines(found, is_approved) if found else ())


def brief(found: Landing) -> Span:
    """What an Inbox row says of a conflict."""
    first, *rest = found.conflicts
    where = counted(len(found.conflicts), "file") if rest else one_line(first.rpartition("/")[2], 20)
    return f"conflicts in {where}", "error"


def conflicts(found: Landing) -> Span:
    """The sentence that names the files which conflict with the trunk."""
    return f"Conflicts in {_files(found.conflicts)} with {one_line(found.target or '')}.", "error"


def next_step(given: Verdict, wording: Wording) -> str:
    """What comes after an approval, with the way to do it. Nothing does for work that needs no merge."""
    return Message(*_next_step(given.record.id, given.landing), wording) if given.landing else ""


def _next_step(task: str, found: Landing) -> tuple[str, tuple[Hint, ...]]:
    target = one_line(found.target or "the trunk")
    stays = "It stays in the Inbox until it is merged."
    match found.state:
        case "clean":
            others = ", ".join(one_line(one.task) for one in found.clashes[:_NAMED])
            but = others and f", but conflicts with {others}{' and more' * (len(found.clashes) > _NAMED)}"
            return f"It merges cleanly into {target}{but}. {stays}", (Hint("merge it", "merge", task),)
        case "conflicts":
            return f"It conflicts with {target} in {_files(found.conflicts)}. {stays}", (_back(task),)
        case "unmerged":
            return " ".join((f"It is not in {target} yet. {stays}", *found.remarks)), ()
        case "merged":
            return f"It is already in {target}.", ()
        case "unknown" if found.target:
            return " ".join((f"Whether it is in {target} is unknown.", *found.remarks)), ()
    return "", ()


def _lines(found: Landing, is_approved: bool) -> Iterator[Line | None]:
    target = one_line(found.target or "the trunk")
    match found.state:
        case "clean":
            yield _marked(
                ("✓", "success"), f"{'Unmerged; merges' if is_approved else 'Merges'} cleanly into {target}."
            )
        case "conflicts":
            yield _marked(("✗", "error"), conflicts(found)[0])
        case "merged":
            yield _marked(("✓", "muted"), f"Merged into {target}.")
        case "unmerged":
            yield said(f"Not in {target} yet. Whether it merges is unknown.", "warning")
        case "unknown":
            yield said(f"Whether it merges into {target} is unknown.", "warning")
    for one in found.clashes:
        other = f"“{one_line(one.title, 60)}” ({one_line(one.task)}, {one.state})"
        yield _marked(("!", "warning"), f"Conflicts in {_files(one.files)} with {other}.")
    yield from (said(remark, "warning") for remark in found.remarks)


def _marked(mark: Span, text: str) -> Line:
    return Line(((text, mark[1]),), mark=mark)


def _back(task: str) -> Hint:
    return Hint("send the conflict back", "reject", task)


def _files(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
    return ", ".join(one_line(path, 200) for path in paths[:_NAMED]) + more
