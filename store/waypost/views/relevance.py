"""Which decisions and memories bear on some tasks."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from peewee import Value

from waypost.db import conditions, rows, search_index
from waypost.db.call import Call
from waypost.db.prepared import prepared
from waypost.db.tables import DecisionRow, LinkRow, MemoryRow, TaskRow
from waypost.records import Task
from waypost.util import globs
from waypost.util.keywords import is_stem, keywords
from waypost.work import lookup

# What a decision scores for the task that it was made on.
_OWN, _ANCESTOR, _LINKED, _SIBLING = 100, 70, 50, 20
_SAME_PATHS = 60
_BEST_MATCH = 45
_CANDIDATES = 60
_MOST_ANCHORED = 300
_MOST_NEIGHBOURS = 200
_MOST_WORDS = 12


class Scores(NamedTuple):
    decisions: Counter[str]
    memories: Counter[str]


def scores(call: Call, tasks: Sequence[Task]) -> Scores:
    """Score knowledge by links, ancestors, paths and shared words. What has no score is unrelated."""
    found = Scores(Counter(), Counter())
    if not tasks:
        return found
    by_kind = {"decision": found.decisions, "memory": found.memories}
    nearness = _neighbours(call, tasks)
    made_on = DecisionRow.select(DecisionRow.id, DecisionRow.task).where(
        rows.among(DecisionRow.task, nearness)
    )
    for decision, task in call.store.tuples(made_on):
        found.decisions[decision] += nearness[task]
    for kind, record in _anchored_to(call, [path for task in tasks for path in task.paths]):
        by_kind[kind][record] += _SAME_PATHS
    matches = _matching(call, tasks)
    for kind, record, score in matches:
        if kind in by_kind:
            by_kind[kind][record] += 1 + round(_BEST_MATCH * score / matches[0][2])
    return found


def _neighbours(call: Call, tasks: Sequence[Task]) -> dict[str, int]:
    nearness: dict[str, int] = {}
    for task in tasks:
        around = call.store.tuples(_around(task.id, task.parent))
        above = ((ancestor, _ANCESTOR) for ancestor in lookup.ancestors(call, task.id))
        for other, score in ((task.id, _OWN), *above, *around):
            nearness[other] = max(nearness.get(other, 0), score)
    return nearness


@prepared
def _around(task: Any, parent: Any) -> Any:
    return (
        LinkRow.select(LinkRow.target, Value(_LINKED)).where(LinkRow.source == task)
        + LinkRow.select(LinkRow.source, Value(_LINKED)).where(LinkRow.target == task)
        + TaskRow.select(TaskRow.id, Value(_LINKED)).where(TaskRow.parent == task)
        + TaskRow.select(TaskRow.id, Value(_SIBLING)).where(TaskRow.parent == parent)
    ).limit(_MOST_NEIGHBOURS)


def _anchored_to(call: Call, paths: list[str]) -> Iterator[tuple[str, str]]:
    for table in (DecisionRow, MemoryRow) if paths else ():
        anchored = (
            table.select(table.id, table.paths).where(conditions.HAS_PATHS).order_by(table.version.desc())
        )
        for record, anchors in call.store.tuples(anchored.limit(_MOST_ANCHORED)):
            if globs.overlap(paths, json.loads(anchors)):
                yield table.kind, record


def _matching(call: Call, tasks: Sequence[Task]) -> list[tuple[str, str, float]]:
    headlines = (" ".join((task.title, *task.labels)) for task in tasks)
    words = keywords(" ".join((*headlines, *(task.description[:300] for task in tasks))))[:_MOST_WORDS]
    phrases = (search_index.phrase(word, prefix=is_stem(word)) for word in words)
    query = search_index.any_of(search_index.telling(call.store, "knowledge", phrases))
    return search_index.ranked(call.store, "knowledge", query, _CANDIDATES) if query else []
