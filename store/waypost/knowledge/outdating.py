"""Which commits outdate a record: those that changed its paths on the trunk, and that it did not know of.

A record knows the ancestors of its anchor, its tasks' own commits, and rebased or squashed copies of either.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import or_

from waypost.db.call import Call
from waypost.db.tables import KnowledgeRow
from waypost.knowledge.history import Change, Commit, Graph, History
from waypost.util import globs
from waypost.util.times import DAY, SECOND
from waypost.work import commits as task_commits

NAMED = 10


def bases(row: KnowledgeRow) -> list[str]:
    """Where the writer's checkout and the trunk stood when the record was anchored."""
    return [commit for commit in (row.anchor_commit, *row.anchor_trunk) if commit]


def tasks(row: KnowledgeRow) -> set[str]:
    """The tasks whose work the record is part of."""
    return {task for task in (getattr(row, "task", None), *row.anchor_tasks) if task}


def _watched(row: KnowledgeRow) -> list[str]:
    return [*row.paths, file] if (file := getattr(row, "file", None)) else row.paths


class Touches:
    """For each pattern, the commits of a graph that changed something it covers, and those changes."""

    def __init__(self, history: History, graph: Graph, chosen: int, patterns: Iterable[str]) -> None:
        self.commits: dict[str, int] = defaultdict(int)
        self.changes: dict[tuple[str, str], list[Change]] = defaultdict(list)
        self._patterns = set(patterns)
        self._index = globs.Index(self._patterns)
        self._covering: dict[str, list[str]] = {}
        for commit, changes in history.changes(graph.among(chosen)).items():
            for change in changes:
                is_watched_submodule = change.path.endswith("/") and self._patterns_of(change.path)
                for one in history.inside(change) if is_watched_submodule else (change,):
                    for pattern in self._patterns_of(one.path):
                        self.commits[pattern] |= 1 << graph.places[commit]
                        self.changes[pattern, commit].append(one)

    def _patterns_of(self, path: str) -> list[str]:
        if path not in self._covering:
            self._covering[path] = (
                [one for one in self._patterns if globs.overlap([one], [f"{path}**"])]
                if path.endswith("/")
                else self._index.matching(path)
            )
        return self._covering[path]

    def of(self, patterns: Iterable[str]) -> int:
        """The commits that changed any of these."""
        return reduce(or_, (self.commits.get(pattern, 0) for pattern in patterns), 0)

    def in_commit(self, patterns: Iterable[str], commit: str) -> list[Change]:
        return [change for pattern in patterns for change in self.changes.get((pattern, commit), ())]


def affected(
    history: History, graph: Graph, anchored: Sequence[tuple[str, str, str | None]]
) -> Iterator[str]:
    """The records whose paths the graph's commits changed. Each is a key, its paths as JSON and its file."""
    listed = json.loads(f"[{','.join(paths for _, paths, _ in anchored)}]")
    watched = [[*paths, one[2]] if one[2] else paths for paths, one in zip(listed, anchored, strict=True)]
    every = (1 << len(graph.commits)) - 1
    hit = Touches(history, graph, every, (pattern for paths in watched for pattern in paths)).commits.keys()
    return (one[0] for one, paths in zip(anchored, watched, strict=True) if not hit.isdisjoint(paths))


class Judge:
    """Finds what outdates each of some records. With a `floor`, it looks only at the commits above that."""

    def __init__(
        self,
        call: Call,
        history: History,
        records: Sequence[KnowledgeRow],
        tips: Sequence[str],
        floor: Sequence[str] | None = None,
    ) -> None:
        self._now = call.now
        with call.store.reading():
            named = {task for row in records for task in tasks(row)}
            self._made = {task: task_commits.of_task(call, task) for task in named}
        made = {commit for each in self._made.values() for commit in each}
        self._present = history.present({*made, *(commit for row in records for commit in bases(row))})
        starts = {*tips, *self._present}
        if floor is None:
            is_placed = all(self._present.intersection(bases(row)) for row in records)
            floor = history.shared(starts) if is_placed else []
        self._graph = graph = history.graph(starts, floor)
        self._landed = graph.reached(tips)
        self._by_mark: dict[str, int] = defaultdict(int)
        for place, commit in enumerate(graph.commits if made else ()):
            self._by_mark[commit.mark] |= 1 << place
        self._dated: dict[int, int] = {}
        needed = reduce(or_, (self._later(row) | self._unlanded(row) for row in records), 0)
        self._touches = Touches(history, graph, needed, (one for row in records for one in _watched(row)))

    def outdating(self, row: KnowledgeRow) -> list[Commit]:
        """The newest few, newest first."""
        graph, touches = self._graph, self._touches
        later = self._later(row)
        if edits := self._edits_of_own_file(row) & later:
            later &= ~graph.reached(commit.id for commit in graph.among(edits))
        touching = touches.of(row.paths)
        if not later & touching:
            return []
        known: dict[tuple[str, str], set[str]] = defaultdict(set)
        for commit in graph.among(self._unlanded(row) & touching):
            for change in touches.in_commit(row.paths, commit.id):
                for old in change.olds:
                    known[change.path, old].add(change.new)
        found = (
            commit
            for commit in graph.among(later & touching & ~self._own(row))
            if any(_is_news(change, known) for change in touches.in_commit(row.paths, commit.id))
        )
        return list(islice(found, NAMED))

    def reaches_below_the_floor(self, row: KnowledgeRow) -> bool:
        """Whether these commits may also change what earlier ones meant for the record."""
        knew = self._graph.reached(bases(row))
        return bool(self._landed & (knew | self._edits_of_own_file(row)))

    def _edits_of_own_file(self, row: KnowledgeRow) -> int:
        return self._touches.of(_watched(row)[len(row.paths) :])

    def _later(self, row: KnowledgeRow) -> int:
        if self._present.intersection(bases(row)):
            return self._landed & ~self._graph.reached(bases(row))
        # Nothing places it in this history, so dates must do. One from a clock that ran ahead says nothing.
        since = row.anchored_at // SECOND if row.anchored_at < self._now + DAY else 0
        if since not in self._dated:
            bits = "".join("01"[commit.authored > since] for commit in reversed(self._graph.commits))
            self._dated[since] = int(bits or "0", 2)
        return self._landed & self._dated[since]

    def _unlanded(self, row: KnowledgeRow) -> int:
        """The commits that it knows and the trunk lacks. Their copies may have landed."""
        made = self._graph.only(commit for task in tasks(row) for commit in self._made[task])
        return (self._graph.reached(bases(row)) | made) & ~self._landed

    def _own(self, row: KnowledgeRow) -> int:
        made = {commit: mark for task in tasks(row) for commit, mark in self._made[task].items()}
        marks = [mark for commit, mark in made.items() if commit not in self._present]
        marks += [commit.mark for commit in self._graph.among(self._graph.only(made) & ~self._landed)]
        return reduce(or_, (self._by_mark.get(mark, 0) for mark in marks), self._graph.only(made))


def _is_news(change: Change, known: dict[tuple[str, str], set[str]]) -> bool:
    """A squash or a rebase takes a file from one content to another just as known commits did."""
    if len(set(change.olds)) > 1:
        return False  # a merge of two changes, each of which is judged in its own commit
    reached: set[str] = set()
    ahead = change.olds[:1]
    while ahead:
        fresh = known.get((change.path, ahead.pop()), set()) - reached
        reached |= fresh
        ahead += fresh
    return change.new not in reached
