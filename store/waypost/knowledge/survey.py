"""Looks through the knowledge in force for likenesses, paths that match no file, and what no agent was given.

It is slow beside a read, so it runs only when the list is asked for, or on the workstation's slow thread.
What it finds is kept as ids in a local table, which `findings` reads.
"""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from peewee import chunked, fn

from waypost import settings
from waypost.db import rows
from waypost.db.caches import FindingRow
from waypost.db.call import Call
from waypost.db.local import AgentRow, EventRow
from waypost.db.local_rest import DeliveryRow
from waypost.db.tables import DecisionRow, InvariantRow, KnowledgeRow, TaskRow
from waypost.knowledge import likeness, standing
from waypost.knowledge.findings import CONTRARY, DUPLICATE, ORPHAN, TABLES, UNUSED, Found
from waypost.system import git, gitdir, refs
from waypost.util import globs
from waypost.util.times import DAY

NEW_FOR = 3 * DAY  # a record this young may be about a file that is still to come
FAIR_TIME = 14 * DAY
FAIR_SESSIONS = 5
_FILES_GOOD_FOR = DAY // 24 // 6
_GIT_SECONDS = 30.0
# A record is compared with the few that share most of its rarest words, so the cost grows with their number.
_PROBED_WORDS = 8
_HOLDERS = 150
_COMPARED = 12
_MOST_PAIRS = 3
_ALIKE = 0.7  # stricter than a warning: among so many pairs, records on one subject often come close
_SURVEYED = "survey"


class _Text(NamedTuple):
    row: KnowledgeRow
    words: frozenset[str]


def refresh(call: Call, *, thorough: bool = True) -> None:
    """Bring the findings up to date. Unless `thorough`, files and deliveries are checked seldom."""
    store = call.store
    with store.reading():
        saved = store.local_value(_SURVEYED)
        seq, event = store.tuples(EventRow.select(fn.max(EventRow.seq), EventRow.id)).fetchone()
        changed = _changed_since(call, saved)
        if not thorough and changed == set() and abs(call.now - saved[2]) < _FILES_GOOD_FOR:
            return
        kept = {Found(row.type, row.record, row.other) for row in store.rows(FindingRow.select())}
        every: list[KnowledgeRow] = [row for table in TABLES for row in store.rows(standing.rows(table))]
        awaited, unused = _unfinished_work(call), [*_undelivered(call, every)]
    pairs = [one for one in kept if one.other and changed is not None and changed.isdisjoint(one[1:3])]
    if changed != set():
        pairs += _pairs(every, changed)
    orphans = [one for one in kept if one.type == ORPHAN]
    with call.asking_git("Which paths match no file is as it was last known."), git.within(_GIT_SECONDS):
        orphans = _orphans(call, every, awaited)
    born = {row.id: row.born for row in every}
    # The pairs of a record that has ended are kept, since an undo or a withdrawal can bring it back.
    found = {*pairs, *orphans, *unused}
    with store.writing(durable=False):
        if store.local_value(_SURVEYED) != saved:
            return  # another process has just done the same
        for one in kept - found:
            same = FindingRow.type == one.type, FindingRow.record == one.record, FindingRow.other == one.other
            store.run(FindingRow.delete().where(*same))
        for batch in chunked(found - kept, 200):
            store.run(FindingRow.insert_many([(*one[:3], born[one.record]) for one in batch], _COLUMNS))
        store.set_local_value(_SURVEYED, [seq or 0, event, call.now])
        if found != kept:
            store.mark_changed()


_COLUMNS = (FindingRow.type, FindingRow.record, FindingRow.other, FindingRow.born)


def _changed_since(call: Call, saved: Any) -> set[str] | None:
    """The records written to since the last survey, with those that they replaced. None stands for all."""
    # A restore can put another event in that place.
    if (
        not saved
        or call.store.scalar(EventRow.select(EventRow.id).where(EventRow.seq == saved[0])) != saved[1]
    ):
        return None
    since = EventRow.seq > saved[0], EventRow.kind.in_([table.kind for table in TABLES])
    written = set(call.store.scalars(EventRow.select(EventRow.record).where(*since)))
    replaced = DecisionRow.select(DecisionRow.supersedes).where(rows.among(DecisionRow.id, written))
    return written | set(filter(None, call.store.scalars(replaced)))


def _pairs(every: list[KnowledgeRow], changed: set[str] | None) -> Iterator[Found]:
    """The likenesses of the changed records, or of all."""
    texts = [_Text(row, likeness.words_of(row.headline())) for row in sorted(every, key=_written)]
    holders: dict[str, list[int]] = defaultdict(list)
    for place, (row, words) in enumerate(texts):
        options = (likeness.words_of(option) for option, _ in getattr(row, "rejected", ()))
        for word in words.union(*options):
            holders[word].append(place)
    for place, text in enumerate(texts):
        if changed is not None and text.row.id not in changed:
            continue
        rarest = sorted(text.words, key=lambda word: (len(holders[word]), word))[:_PROBED_WORDS]
        shared: Counter[int] = Counter()
        for word in rarest:
            shared.update(holders[word][-_HOLDERS:])
        del shared[place]
        likely = (sorted((place, other)) for other, _ in shared.most_common(_COMPARED))
        alike = (_compared(texts[earlier], texts[later]) for earlier, later in likely)
        yield from [*filter(None, alike)][:_MOST_PAIRS]


def _written(row: KnowledgeRow) -> tuple[int, str]:
    return row.born, row.id


def _compared(earlier: _Text, later: _Text) -> Found | None:
    if likeness.option_taken_up(later.words, earlier.row):
        return Found(CONTRARY, later.row.id, earlier.row.id)
    if likeness.are_alike(later.words, earlier.words, _ALIKE):
        differ = likeness.disagree(later.row.headline(), earlier.row.headline())
        return Found(CONTRARY if differ else DUPLICATE, later.row.id, earlier.row.id)
    return None


def _unfinished_work(call: Call) -> dict[str, list[str]]:
    """The paths of each task that is not closed."""
    unfinished = TaskRow.select(TaskRow.id, TaskRow.paths).where(TaskRow.place < TaskRow.FIRST_CLOSED_PLACE)
    return {task: json.loads(paths) for task, paths in call.store.tuples(unfinished)}


def _orphans(call: Call, every: list[KnowledgeRow], awaited: dict[str, list[str]]) -> list[Found]:
    """The records none of whose paths match a file, here or on the trunk, or one that open work names."""
    due = [
        row
        for row in every
        if row.paths
        and row.anchored_at < call.now - NEW_FOR
        and awaited.keys().isdisjoint((getattr(row, "task", None), *row.anchor_tasks))
    ]
    if not due or not call.worktree:
        return []
    files, planned = _files(call, call.worktree), {path for paths in awaited.values() for path in paths}
    patterns, by_work = {path for row in due for path in row.paths}, globs.Index(planned)
    missing = patterns - globs.Index(patterns).files_by_pattern(files | planned).keys()
    missing = {one for one in missing if not by_work.matching(one) and not _is_unlisted(call, one, files)}
    return [Found(ORPHAN, row.id) for row in due if missing.issuperset(row.paths)]


def _files(call: Call, worktree: str) -> set[str]:
    listed = [git.ask(worktree, "ls-files", "-z", "--cached", "--others", "--exclude-standard")]
    common, named = gitdir.common_git_dir(gitdir.on_disk(worktree)), settings.get(call, "trunk_branch")
    tips = refs.trunk(common, named) if common else None
    for tip in refs.trunk_by_git(worktree, named, float("inf")) if tips is None else tips:
        listed.append(git.ask(worktree, "ls-tree", "-r", "-z", "--name-only", tip))
    if None in listed:
        raise git.GitFailed("Git did not list the files.")
    return {name.rstrip("/") for names in listed for name in (names or "").split("\0") if name}


def _is_unlisted(call: Call, pattern: str, files: set[str]) -> bool:
    """Whether it names what git does not list: an ignored file, or one inside a submodule."""
    names = pattern.split("/")
    is_inside = any("/".join(names[:depth]) in files for depth in range(1, len(names)))
    return is_inside or os.path.lexists(os.path.join(gitdir.on_disk(call.worktree or ""), pattern))


def _undelivered(call: Call, every: Iterable[KnowledgeRow]) -> Iterator[Found]:
    """The records that no agent was given, though they have been here for a fair time and several sessions.

    Deliveries are known only here, so the time counts from a record's arrival and not from its date.
    """
    latest = AgentRow.select(AgentRow.seen_at).order_by(AgentRow.seen_at.desc())
    if (sessions_since := call.store.scalar(latest.limit(1).offset(FAIR_SESSIONS - 1))) is None:
        return
    # An event has no time of arrival, but one that was written here dates all that came before it.
    written_then = EventRow.select(EventRow.seq).where(
        fn.json_extract(EventRow.line, "$.at") < min(call.now - FAIR_TIME, sessions_since),
        fn.json_extract(EventRow.line, "$.origin") == call.machine,
    )
    if (last := call.store.scalar(written_then.order_by(EventRow.seq.desc()).limit(1))) is None:
        return
    is_knowledge = EventRow.kind.in_([table.kind for table in TABLES])
    old = set(call.store.scalars(EventRow.select(EventRow.record).where(EventRow.seq <= last, is_knowledge)))
    old -= set(call.store.scalars(DeliveryRow.select(DeliveryRow.record).distinct()))
    # Every briefing has the invariants.
    yield from (Found(UNUSED, row.id) for row in every if row.id in old and not isinstance(row, InvariantRow))
