"""Finding a comment's place in a task's work, and following it as the code changes."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from waypost import limits
from waypost.db import paths
from waypost.db.call import Call
from waypost.errors import BadInput, Refused
from waypost.hints import Hint
from waypost.records import Comment
from waypost.results.diffs import Span
from waypost.system import git
from waypost.system.gitdir import on_disk
from waypost.util import credentials, diffs
from waypost.util.text import counted, encodable, one_line
from waypost.views import review, spans

_QUOTED_LINES = 12
_QUOTED_WIDTH = 200
_FILE_BYTES = 20_000_000
_FOLLOWING_SECONDS = 3
_LINES = r"(?as)(.+):(\d{1,9})(?:-(\d{1,9}))?"
_OLD = "old:"


class Place(NamedTuple):
    """A file, or lines of it. On the old side they are numbered as they were before the work."""

    path: str
    line: int | None = None
    end_line: int | None = None
    old_side: bool = False


def parse(call: Call, at: str) -> Place:
    """Read PATH, PATH:LINE or PATH:LINE-END, with `old:` before it for the old side."""
    given = limits.text(at, "place", required=True, limit=limits.LINE)
    rest = given.removeprefix(_OLD)
    parts = re.fullmatch(_LINES, rest)
    path = parts[1] if parts else rest
    line, end = (int(parts[2]), int(parts[3] or parts[2])) if parts else (None, None)
    if not path.strip():
        raise BadInput("The place names no file. Give one such as src/app.py or src/app.py:12.")
    # A pattern's white space is tidied, and a file's name must stay as it is.
    from_top = paths.from_top(call, [path])[0] if path == " ".join(path.split()) else path
    return Place(os.path.normpath(from_top), line, end, rest != given)


def locate(call: Call, task: str, place: Place, span: Span | None = None) -> dict[str, Any]:
    """The fields of a comment at this place in the work. `span` is the diff that its reader has open."""
    path, line, end, is_old = place._replace(end_line=place.end_line or place.line)
    if line is not None and end is not None and not 1 <= line <= end:
        raise BadInput("Lines count from 1, and a range runs upwards, as in 12-20.")
    if span is None:
        span = _require_span(call, task)
        _require_changed(span, task, path)
    lines = _lines(span, path, is_old)
    if lines is None and not is_old and (lines := _lines(span, path, True)) is not None:
        is_old = True  # the work deletes it
    quote = ""
    if line is not None and end is not None:
        if lines is None or end > len(lines):
            has = "has no text" if not lines else f"has only {counted(len(lines), 'line')}"
            fix = "Give one of those." if lines else "Leave the line out, to comment on the whole file."
            raise BadInput(f"{one_line(path)} {has} {'before' if is_old else 'in'} this work. {fix}")
        quote = _quote(lines, line - 1, end)
    fields = {"path": encodable(path), "line": line, "end_line": end, "old_side": is_old, "quote": quote}
    return {name: value for name, value in fields.items() if value} | {
        "commit": span.base if is_old else span.head
    }


def followed(
    call: Call, task: str, comments: Sequence[Comment], span: Span | None = None
) -> tuple[Comment, ...]:
    """The comments where their lines are now. If git cannot tell, they stay where they were written."""
    if not comments:
        return ()
    unknown = "The comments are at the lines where they were written."
    with call.asking_git(unknown), git.within(_FOLLOWING_SECONDS):
        if span := span or _span(call, task, []):
            return tuple(map(_Follower(span).follow, comments))
    return tuple(comments)


class _Follower:
    """Follows comments to one diff, reading each file and comparing each pair of its versions once."""

    def __init__(self, span: Span) -> None:
        self._span = span
        self._now = cache(partial(_lines, span))
        self._then = cache(partial(_committed, span.cwd))
        self._has = cache(partial(_is_here, span.cwd))
        self._renames = cache(partial(_renames, span))
        self._kept = cache(self._kept_lines)

    def follow(self, one: Comment) -> Comment:
        path, commit = one.path, one.commit if one.commit and self._has(one.commit) else None
        if commit and not one.old_side and self._now(path, False) is None:
            path = self._renames(commit).get(path, path)
        now = self._now(path, one.old_side)
        if one.line is None:
            return replace(one, path=path)
        if now is None:
            return replace(one, changed=True)
        start, size = one.line - 1, max((one.end_line or one.line) - one.line, 0) + 1
        then = self._then(commit, one.path) if commit else None
        if commit and then is not None and _quote(then, start, start + size) == one.quote:
            kept = self._kept(commit, one.path, path, one.old_side)
            at = _nearest_kept(kept, start)
            is_same = all(kept.get(start + step) == at + step for step in range(size))
            # A diff sees a block that moved far as removed and added.
            if not is_same and len(_found(then, one.quote, size)) == 1:
                places = _found(now, one.quote, size)
                if len(places) == 1 and now[places[0] : places[0] + size] == then[start : start + size]:
                    at, is_same = places[0], True
        else:  # it was written on uncommitted lines, or its commit is gone
            places = _found(now, one.quote, size)
            at, is_same = min(places, key=lambda place: abs(place - start), default=start), bool(places)
        if one.old_side and not is_same:  # it was written on another diff's old side
            return replace(one, changed=True)
        last = max(len(now), 1)
        return replace(
            one, path=path, line=min(at + 1, last), end_line=min(at + size, last), changed=not is_same
        )

    def _kept_lines(self, commit: str, was: str, path: str, is_old: bool) -> dict[int, int]:
        return dict(diffs.matches(self._then(commit, was) or [], self._now(path, is_old) or []))


def _nearest_kept(kept: dict[int, int], line: int) -> int:
    """Where a line is now, or if it is gone, the line after the last one before it that stayed."""
    if line in kept:
        return kept[line]
    return next((kept[before] + 1 for before in range(line - 1, -1, -1) if before in kept), 0)


def _found(lines: list[str], quote: str, size: int) -> list[int]:
    first = quote.partition("\n")[0].partition(credentials.MASK)[0].removesuffix("…")
    starts = (at for at in range(len(lines) - size + 1) if lines[at].startswith(first))
    return [at for at in starts if _quote(lines, at, at + size) == quote] if quote else []


def _quote(lines: list[str], start: int, stop: int) -> str:
    """The lines, masked and cut short. Those around them are masked too, since a key spans several."""
    shown = lines[start : min(stop, start + _QUOTED_LINES)]
    opened = next((one for one in reversed(lines[max(start - 200, 0) : start]) if "PRIVATE KEY" in one), "")
    if "BEGIN" in opened and "END" not in opened:
        return credentials.MASK
    masked = credentials.mask("\n".join(one[: _QUOTED_WIDTH * 20] for one in shown)).split("\n")
    cut = [one[:_QUOTED_WIDTH].rstrip() + "…" * (len(one) > _QUOTED_WIDTH) for one in masked]
    return "\n".join(cut + ["…"] * (stop - start > _QUOTED_LINES))


def _span(call: Call, task: str, remarks: list[str]) -> Span | None:
    return spans.whole(call, review.review(call, task, 1), remarks)


def _require_span(call: Call, task: str) -> Span:
    remarks: list[str] = []
    if span := _span(call, task, remarks):
        return span
    raise Refused(f"A comment needs the work's diff. {remarks[-1]} Leave the place out, for a plain note.")


def _require_changed(span: Span, task: str, path: str) -> None:
    changed = _compared(span, span.base, "--name-only", "--no-renames")
    changed += git.untracked_files(span.cwd, _FILE_BYTES) if span.live else []
    if path not in changed:
        alike = [one for one in changed if os.path.basename(one) == os.path.basename(path)] or changed
        named = ", ".join(one_line(encodable(one), 80) for one in alike[:5]) + " and more" * (len(alike) > 5)
        raise BadInput(
            f"The work on {task} does not change {one_line(path, 100)}. "
            + (f"It changes {named}. Name a changed file, or leave" if named else "Leave")
            + " the place out, for a plain note.",
            Hint("see its files", "review", task),
        )


def _is_here(cwd: str, commit: str) -> bool:
    """The old side of a second round, after a rebase, is a tree that no commit has."""
    verify = ("rev-parse", "--verify", "--quiet", f"{commit}^{{tree}}")
    return git.is_commit_id(commit) and git.ask(cwd, *verify) is not None


def _renames(span: Span, commit: str) -> dict[str, str]:
    words = _compared(span, commit, "--name-status", "--find-renames", "--diff-filter=R")
    return dict(zip(words[1::3], words[2::3], strict=False))


def _compared(span: Span, commit: str, *options: str) -> list[str]:
    ends = (commit,) if span.live else (commit, span.head)
    printed, _ = git.read(span.cwd, _FILE_BYTES, "diff", "--no-ext-diff", "-z", *options, *ends, "--")
    return printed.split("\0")[:-1]


def _lines(span: Span, path: str, is_old: bool) -> list[str] | None:
    """The file's lines on one side, or None if it is no file there."""
    if is_old or not span.live:
        return _committed(span.cwd, span.base if is_old else span.head, path)
    if not _is_plain(path):
        return None
    top = os.path.realpath(on_disk(span.cwd))
    whole = os.path.join(top, path)
    try:
        # A link is its target's name, as in git, and nothing is read through one.
        if os.path.realpath(os.path.dirname(whole)) != os.path.dirname(whole):
            return None
        if os.path.islink(whole):
            return [encodable(os.readlink(whole))]
        if not os.path.isfile(whole):
            return None
        with open(whole, "rb") as file:
            return _split(file.read(_FILE_BYTES))
    except OSError:
        return None


def _committed(cwd: str, commit: str, path: str) -> list[str] | None:
    entry = (
        git.ask(cwd, "ls-tree", "--full-tree", commit, "--", f":(literal){path}") if _is_plain(path) else ""
    )
    _, kind, name, *_ = (*(entry or "").split(), "", "", "")
    return _split(git.blob(cwd, name, _FILE_BYTES)) if kind == "blob" else None


def _is_plain(path: str) -> bool:
    """Whether a path, which may have come from another clone, stays inside the repository."""
    return "\0" not in path and not {"", ".", "..", ".git"} & set(path.split("/"))


def _split(content: bytes) -> list[str]:
    if not content or b"\0" in content[:8000]:
        return []
    text = content.decode(errors="replace").replace("\0", "\u2400")
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
