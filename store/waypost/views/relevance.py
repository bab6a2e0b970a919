"""Which decisions and memories bear on some tasks."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from waypost.db import search_index
from waypost.db.call import Call
from waypost.db.events import to_json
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
    """By task links, ancestors, paths and shared words. What has no score does not bear on them."""
    found = Scores(Counter(), Counter())
    if not tasks:
        return found
    by_kind = {"decision": found.decisions, "memory": found.memories}
    nearness = _neighbours(call, tasks)
    made_on = "SELECT id, task FROM decisions WHERE task IN (SELECT value FROM json_each(?))"
    for decision, task in call.store.sql(made_on, to_json(list(nearness))):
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
        around = call.store.sql(
            f"""SELECT target, {_LINKED} FROM links WHERE source = ?1
            UNION ALL SELECT source, {_LINKED} FROM links WHERE target = ?1
            UNION ALL SELECT id, {_LINKED} FROM tasks WHERE parent = ?1
            UNION ALL SELECT id, {_SIBLING} FROM tasks WHERE parent = ?2 LIMIT {_MOST_NEIGHBOURS}""",
            *(task.id, task.parent),
        )
        above = ((ancestor, _ANCESTOR) for ancestor in lookup.ancestors(call, task.id))
        for other, score in ((task.id, _OWN), *above, *around):
            nearness[other] = max(nearness.get(other, 0), score)
    return nearness


def _anchored_to(call: Call, paths: list[str]) -> Iterator[tuple[str, str]]:
    for kind, table in (("decision", "decisions"), ("memory", "memories")) if paths else ():
        anchored = f"SELECT id, paths FROM {table} WHERE paths != '[]' ORDER BY version DESC LIMIT ?"
        for record, anchors in call.store.sql(anchored, _MOST_ANCHORED):
            if globs.overlap(paths, json.loads(anchors)):
                yield kind, record


def _matching(call: Call, tasks: Sequence[Task]) -> list[tuple[str, str, float]]:
    headlines = (" ".join((task.title, *task.labels)) for task in tasks)
    words = keywords(" ".join((*headlines, *(task.description[:300] for task in tasks))))[:_MOST_WORDS]
    phrases = (search_index.phrase(word, prefix=is_stem(word)) for word in words)
    query = search_index.any_of(search_index.telling(call.store, "knowledge", phrases))
    return search_index.ranked(call.store, "knowledge", query, _CANDIDATES) if query else []
