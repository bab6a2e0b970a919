"""A review's diff file by file: of the whole work, of one commit, or since the last review."""

import hashlib
import os
import re
from dataclasses import replace

from waypost.db.call import Call
from waypost.db.local_rest import ViewedRow
from waypost.results.diffs import ChangedFile, FileDiff, FileList, Hunk, Kind, Line, Round, Span
from waypost.system import git, patches
from waypost.system.gitdir import as_text
from waypost.system.patches import ABSENT, LINK, SUBMODULE, Entry
from waypost.util.text import one_line
from waypost.views import review, spans

FILE_BYTES = 2_000_000  # of one file's diff
MOST_CONTEXT = 1_000_000
_COUNTED_BYTES = 50_000_000  # of the whole diff; the files after that are listed without counts
_QUICK_BYTES = 300_000
_MOST_UNTRACKED = 1_000
_GENERATED = re.compile(
    rb"(\.(lock|lockb|lockfile|min\.js|min\.css|js\.map|css\.map|pb\.go|pb\.cc|pb\.h|g\.dart)"
    rb"|[-.]lock\.(json|yaml|hcl)|_pb2(_grpc)?\.pyi?"
    rb"|/(go\.sum|go\.work\.sum|npm-shrinkwrap\.json|Package\.resolved|pylock\.toml))\Z"
)
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)")
_HUNK_LINE = re.compile(rb"\n@@ .*")
_BLOBS = re.compile(rb"^index \w+\.\.(\w+)", re.MULTILINE)


def files(call: Call, task_id: str, commit: str | None, since_review: bool, quick: bool) -> FileList:
    scope, work = spans.scope(commit, since_review), review.review(call, task_id, 1)
    found = FileList(task=work.record.id, scope=scope, round=Round(number=work.round, asked=work.sent_back))
    remarks: list[str] = []
    try:
        if span := spans.whole(call, work, remarks):
            found = replace(found, commits=spans.commits(span, remarks))
            span = spans.narrowed(call, span, work, commit, since_review, remarks)
        if span:
            with call.store.reading():
                marks = call.store.rows(ViewedRow.select().where(ViewedRow.task == found.task))
            listed, is_cut = _listed(span, {row.content for row in marks}, quick, remarks)
            found = replace(found, files=listed, span=span, is_partial=quick and is_cut)
            if not found.files:
                remarks.append(spans.NOTHING[scope])
    except git.GitFailed as error:
        remarks.append(f"What the work changed is unknown. {error.cause}")
    return replace(found, remarks=tuple(remarks))


def _listed(
    span: Span, viewed: set[str], quick: bool, remarks: list[str]
) -> tuple[tuple[ChangedFile, ...], bool]:
    """The files, and whether the diff was cut before all were counted."""
    reader = patches.Reader(span.cwd)
    dirty, new = reader.status() if span.live else (set(), [])
    # One line of context tells a moved change from the same one, and a clean rebase leaves that line alone.
    entries, is_cut = reader.entries(
        span.base, None if dirty else span.head, 1, _QUICK_BYTES if quick else _COUNTED_BYTES
    )
    if is_cut and not quick:
        remarks.append("The diff is so large that the lines of its last files are not counted.")
    if is_cut:
        last = max((at for at, entry in enumerate(entries) if entry.patch), default=0)
        entries[last:] = [entry._replace(patch=None) for entry in entries[last:]]
    tracked = {entry.new for entry in entries}
    new = [name for name in new if name not in tracked]
    if len(new) > _MOST_UNTRACKED:
        remarks.append(f"{len(new) - _MOST_UNTRACKED:,} more untracked files are not listed.")
        del new[_MOST_UNTRACKED:]
    said = reader.generated([*tracked, *new])

    def described(entry: Entry) -> ChangedFile:
        is_new = entry.new not in tracked
        if is_new and len(entry.patch or b"") > FILE_BYTES:
            entry = entry._replace(patch=None)
        kind, content = _kind(entry), _content_id(entry)
        body = None if entry.patch is None or _is_binary(entry.patch) else _body(entry.patch)
        return ChangedFile(
            path=_shown(entry.new),
            kind=kind,
            old_path=_shown(entry.old) if entry.old != entry.new else None,
            added=None if body is None else body.count(b"\n+"),
            removed=None if body is None else body.count(b"\n-"),
            old_mode=None if entry.old_mode == ABSENT else entry.old_mode,
            new_mode=None if entry.new_mode == ABSENT else entry.new_mode,
            generated=said.get(entry.new, bool(_GENERATED.search(b"/" + entry.new))),
            uncommitted=is_new or entry.new in dirty or entry.old in dirty,
            untracked=is_new,
            content_id=content,
            viewed=content in viewed,
            names=(entry.old, entry.new),
        )

    found = [*map(described, entries), *(described(reader.untracked(name, FILE_BYTES)) for name in new)]
    return tuple(sorted(found, key=lambda file: file.names[1])), is_cut


def _shown(name: bytes) -> str:
    return as_text(os.fsdecode(name))


def _is_binary(patch: bytes) -> bool:
    return b"\nBinary files " in patch


def _body(patch: bytes) -> bytes:
    """A patch's hunks, without the headers. A file that changed its type has a second header."""
    parts = patch.split(b"\nnew file mode ")
    return b"".join(part[start:] for part in parts if (start := part.find(b"\n@@ ")) >= 0)


def _kind(entry: Entry) -> Kind:
    modes = (entry.old_mode, entry.new_mode)
    if SUBMODULE in modes:
        return "submodule"
    if LINK in modes:
        return "symlink"
    if _is_binary(entry.patch or b""):
        return "binary"
    if ABSENT in modes:
        return "added" if entry.old_mode == ABSENT else "deleted"
    if entry.old != entry.new:
        return "renamed"
    return "mode" if entry.patch and b"\n@@ " not in entry.patch else "modified"


def _content_id(entry: Entry) -> str:
    if entry.patch is None:
        change = entry.blobs
    elif _is_binary(entry.patch):
        change = b"".join(_BLOBS.findall(entry.patch)) or entry.blobs
    else:
        change = _HUNK_LINE.sub(b"\n@@", _body(entry.patch))
    modes = "" if entry.old_mode == entry.new_mode else entry.old_mode + entry.new_mode
    return hashlib.sha256(b"\0".join((entry.old, entry.new, modes.encode(), change))).hexdigest()[:24]


def file_diff(span: Span, file: ChangedFile, context: int) -> FileDiff:
    reader = patches.Reader(span.cwd)
    try:
        if file.untracked:
            patch = reader.untracked(file.names[1], FILE_BYTES).patch
            is_cut = len(patch or b"") > FILE_BYTES
        else:
            head = None if file.uncommitted else span.head
            entries, is_cut = reader.entries(span.base, head, context, FILE_BYTES, set(file.names))
            patch = next((entry.patch for entry in entries if entry.new == file.names[1]), None)
    except git.GitFailed as error:
        return FileDiff(file=file, remarks=(f"What changed in this file is unknown. {error.cause}",))
    if patch is None:
        return FileDiff(file=file, remarks=("This file cannot be read, or has changed since it was listed.",))
    remarks = _facts(file)
    if is_cut:
        patch = patch[: patch.rfind(b"\n", 0, min(FILE_BYTES, len(patch) - 1)) + 1]
        remarks.append(f"Only the first {FILE_BYTES // 1_000_000} MB of this file's diff are shown.")
    hunks = _hunks(_body(patch).decode(errors="replace"))
    if _is_binary(patch):
        verb = "added" if not file.old_mode else "changed" if file.new_mode else "deleted"
        remarks.append(f"A binary file was {verb}.")
    elif not (hunks or remarks):
        remarks.append("The file is empty.")
    return FileDiff(file=file, hunks=hunks, is_cut=is_cut, remarks=tuple(remarks))


def _facts(file: ChangedFile) -> list[str]:
    facts = [f"Renamed from {one_line(file.old_path, 300)}."] if file.old_path else []
    if file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        facts.append(f"Its mode changed from {file.old_mode} to {file.new_mode}.")
    return facts


def _hunks(body: str) -> tuple[Hunk, ...]:
    found: list[tuple[re.Match[str], list[Line]]] = []
    lines: list[Line] = []
    old = new = 0
    for row in body.split("\n"):
        sign = row[:1]
        if sign == "@" and (header := _HUNK.match(row)):
            old, new, lines = int(header[1]), int(header[3]), []
            found.append((header, lines))
        elif sign == "\\" and lines:
            lines[-1] = lines[-1]._replace(text=lines[-1].text + lines[-1].ending[:-1], ending="")
        elif sign in ("+", "-", " "):
            text, ending = (row[1:-1], "\r\n") if row[-1] == "\r" else (row[1:], "\n")
            lines.append(Line(sign, None if sign == "+" else old, None if sign == "-" else new, text, ending))
            old, new = old + (sign != "+"), new + (sign != "-")
    return tuple(
        Hunk(int(at[1]), int(at[2] or 1), int(at[3]), int(at[4] or 1), at[5].rstrip(), tuple(lines))
        for at, lines in found
    )
