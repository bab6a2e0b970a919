"""The one ranking: which records bear on some text, paths and tasks, in order, and why.

Records made on a task nearby come first. The rest are ordered by their words and by their paths, each
weighted by how rare it is. docs/performance.md says how well that works.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from peewee import Value

from waypost.db import anchors, rows, search_index
from waypost.db.call import Call
from waypost.db.prepared import prepared
from waypost.db.record_row import Corpus
from waypost.db.tables import RECORD_TABLES, DecisionRow, KnowledgeRow, LinkRow, TaskRow
from waypost.knowledge import standing
from waypost.records import Task
from waypost.util.keywords import terms
from waypost.work import lookup

Key = tuple[str, str]  # a record's kind and id

# Where a decision was made, nearest first. A sibling's is often on another subject, so it only gains.
_LINKS = ("this task", "a parent task", "a linked task", "a sibling task")
_OWN, _ANCESTOR, _LINKED, _SIBLING = range(4)
# The best match by words scores 1. These are what the best match by paths, and a link, add to that.
_PATHS, _NEARBY = 0.6, 0.3
_TELLING_PATH = 0.4
_REVIEWED = 1.25
_CLEAR, _CHANCE = 0.6, 0.01
_MOST_TEXT = 4000
_MOST_WORDS = 64
_MOST_POSTINGS = 3000


class Match(NamedTuple):
    """A record that bears on what was asked, with the evidence."""

    kind: str
    id: str
    score: float  # orders the matches of one ranking, and means nothing outside it
    strength: float = 0.0  # of the shared words, on a scale that is the same in a store of any size
    link: str | None = None  # the task that it was made on, such as "this task"
    paths: tuple[str, ...] = ()  # its patterns that meet the paths asked about
    words: tuple[str, ...] = ()  # the shared words, most telling first
    when: tuple[str, ...] = ()  # those of them that are in its `when` line
    reviewed: bool = False  # a person wrote or approved it

    @property
    def is_clear(self) -> bool:
        """Whether it surely bears on what was asked, rather than sharing a word by chance."""
        return bool(self.paths) or self.is_linked or self.strength >= _CLEAR

    @property
    def is_chance(self) -> bool:
        """Whether it shares so little that it is best left out, even where there is room."""
        return not (self.paths or self.link) and self.strength < _CHANCE

    @property
    def is_linked(self) -> bool:
        """Whether it was made on the task, on one above it or on one linked to it."""
        return self.link in _LINKS[:_SIBLING]

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why it was chosen, a phrase for each kind of evidence."""
        words = [word for word in self.words if word not in self.when]
        found = (
            self.link and f"made on {self.link}",
            self.paths and f"path: {', '.join(self.paths[:3])}",
            self.when and f"when: {', '.join(self.when[:5])}",
            words and f"words: {', '.join(words[:5])}",
            self.reviewed and "a person wrote or approved it",
        )
        return tuple(reason for reason in found if isinstance(reason, str) and reason)


def rank(
    call: Call,
    text: str = "",
    *,
    paths: Sequence[str] = (),
    tasks: Sequence[Task] = (),
    kinds: Collection[str] = ("decision", "memory"),
    limit: int = 20,
    in_force: bool = True,
) -> list[Match]:
    """The best `limit` records of these kinds, best first. What shares nothing is left out.

    A task brings its links, its words and its paths. The first line of `text` counts as a title. Any kind
    that search finds can be ranked by words. With `in_force`, none is superseded or withdrawn.
    """
    title, _, body = text.strip()[:_MOST_TEXT].partition("\n")
    titles = " ".join((title, *(" ".join((task.title, *task.labels)) for task in tasks)))
    bodies = " ".join((body, *(task.description[: _MOST_TEXT // len(tasks)] for task in tasks)))
    corpora = {corpus for kind in kinds if (corpus := RECORD_TABLES[kind].corpus)}
    worded = [
        match
        for corpus in sorted(corpora)
        for match in _by_words(call, corpus, titles, bodies, kinds, limit * 3, in_force)
    ]
    anchored = _by_paths(call, [*paths, *(path for task in tasks for path in task.paths)], kinds)
    linked = _by_links(call, tasks) if "decision" in kinds else {}
    found = {(match.kind, match.id): match for match in worded}
    best = max((match.score for match in worded), default=1.0)
    scores = {key: match.score / best for key, match in found.items()}
    for key, (score, _) in anchored.items():
        scores[key] = scores.get(key, 0) + score * _PATHS
    for key in linked:
        scores[key] = scores.get(key, 0) + _NEARBY
    reviewed = _kept(call, (key for key in scores if key[0] in kinds), in_force)
    for key in reviewed:
        scores[key] *= _REVIEWED if reviewed[key] else 1
    order = sorted(reviewed, key=lambda key: (linked.get(key, _SIBLING), -scores[key], key))
    return [
        found.get(key, Match(*key, 0))._replace(
            score=scores[key],
            link=_LINKS[linked[key]] if key in linked else None,
            paths=tuple(sorted(anchored[key][1])) if key in anchored else (),
            reviewed=reviewed[key],
        )
        for key in order[:limit]
    ]


def _kept(call: Call, keys: Iterable[Key], in_force: bool) -> dict[Key, bool]:
    """Those that may be shown, each with whether a person wrote or approved it."""
    by_kind: dict[str, list[str]] = {}
    for kind, record in keys:
        by_kind.setdefault(kind, []).append(record)
    found: dict[Key, bool] = {}
    for kind, ids in by_kind.items():
        table = RECORD_TABLES[kind]
        if issubclass(table, KnowledgeRow):
            query = (standing.rows(table) if in_force else table.select()).select(table.id, table.reviewed)
            kept = call.store.tuples(query.where(rows.among(table.id, ids)))
            found |= {(kind, record): bool(reviewed) for record, reviewed in kept}
        else:
            found |= {(kind, record): False for record in ids}
    return found


def _by_words(
    call: Call, corpus: Corpus, title: str, body: str, kinds: Collection[str], limit: int, in_force: bool
) -> list[Match]:
    store, in_title = call.store, terms(title)
    asked = dict([*terms(f"{title} {body}").items()][:_MOST_WORDS])
    size = search_index.size(store, corpus) if asked else 0
    phrases = {word: phrase for word in asked if size and (phrase := search_index.phrase(word))}
    counts = {word: search_index.count(store, corpus, phrase) for word, phrase in phrases.items()}
    scores: dict[int, float] = {}
    shared: dict[int, list[tuple[float, str, bool, bool]]] = {}
    spent = 0
    for word in sorted(filter(counts.get, counts), key=lambda word: counts[word]):
        if spent > _MOST_POSTINGS:
            break
        spent += counts[word]
        rarity = math.log((size + 1) / (counts[word] + 0.5))
        weight = rarity * (math.sqrt(asked[word]) + (word in in_title) / 2)
        for entry, share, in_headline, in_when in search_index.holders(store, corpus, phrases[word], size):
            scores[entry] = scores.get(entry, 0) + weight * share
            shared.setdefault(entry, []).append((weight, word, in_headline, in_when))
    order = sorted(scores, key=lambda entry: (-scores[entry], -entry))
    found: list[Match] = []
    for start in range(0, len(order), max(limit, 100)):
        keys = search_index.records(store, batch := order[start : start + max(limit, 100)])
        kept = _kept(call, (key for key in keys.values() if key[0] in kinds), in_force)
        for entry in (entry for entry in batch if keys.get(entry) in kept):
            words = sorted(shared[entry], reverse=True)
            evidence = sum(1 if headline or when else 0.5 for _, _, headline, when in words)
            found.append(
                Match(
                    *keys[entry],
                    scores[entry],
                    (evidence - 0.5) / math.sqrt(len(asked)),
                    words=tuple(word for _, word, _, _ in words),
                    when=tuple(word for _, word, _, when in words if when),
                )
            )
        if len(found) >= limit:
            break
    return found


def _by_paths(call: Call, paths: Sequence[str], kinds: Collection[str]) -> dict[Key, tuple[float, set[str]]]:
    """The records in force on these paths, each with a score from 0 to 1 and its patterns that meet them."""
    if not paths:
        return {}
    size = search_index.size(call.store, "knowledge") + 1
    scores: dict[Key, float] = {}
    patterns: dict[Key, set[str]] = {}
    for met in anchors.overlapping(call.store.sql, paths).values():
        breadths = {(one.kind, one.record): one.breadth for one in met if one.kind in kinds}
        rarity = math.log(1 + size / max(len(breadths), 1)) / math.log(1 + size)
        for key, breadth in breadths.items():
            scores[key] = scores.get(key, 0) + rarity / math.sqrt(breadth)
        for one in met:
            patterns.setdefault((one.kind, one.record), set()).add(one.pattern)
    # A path that most records name says little, even when there is no better one.
    best = max((_TELLING_PATH, *scores.values()))
    return {key: (score / best, patterns[key]) for key, score in scores.items()}


def _by_links(call: Call, tasks: Sequence[Task]) -> dict[Key, int]:
    """The decisions made on these tasks or near them, each with how near."""
    nearness: dict[str, int] = {}
    for task in tasks:
        around = call.store.tuples(_around(task.id, task.parent))
        above = ((ancestor, _ANCESTOR) for ancestor in lookup.ancestors(call, task.id))
        for other, distance in ((task.id, _OWN), *above, *around):
            nearness[other] = min(nearness.get(other, _SIBLING), distance)
    made_on = call.store.tuples(_made_on(list(nearness))) if nearness else ()
    return {("decision", decision): nearness[task] for decision, task in made_on}


@prepared
def _made_on(tasks: Any) -> Any:
    return DecisionRow.select(DecisionRow.id, DecisionRow.task).where(rows.among(DecisionRow.task, tasks))


@prepared
def _around(task: Any, parent: Any) -> Any:
    return (
        LinkRow.select(LinkRow.target, Value(_LINKED)).where(LinkRow.source == task)
        + LinkRow.select(LinkRow.source, Value(_LINKED)).where(LinkRow.target == task)
        + TaskRow.select(TaskRow.id, Value(_LINKED)).where(TaskRow.parent == task)
        + TaskRow.select(TaskRow.id, Value(_SIBLING)).where(TaskRow.parent == parent)
    )
