"""The one ranking: which records bear on some text, paths and tasks, in order, and why.

Records made on a task nearby come first. The rest are ordered by their words and by their paths, each
weighted by how rare it is. docs/performance.md says how well that works.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter

from waypost.db import anchors, knowledge_queries, search_index
from waypost.db.call import Call
from waypost.db.record_row import Corpus
from waypost.db.tables import RECORD_TABLES, KnowledgeRow
from waypost.records import Task
from waypost.util.keywords import terms
from waypost.util.tuples import NamedTuple
from waypost.work import lookup

Key = tuple[str, str]  # a record's kind and id

# Where a decision was made, nearest first. A sibling's is often on another subject, so it only gains.
_LINKS = ("this task", "a parent task", "a linked task", "a sibling task")
_OWN, _ANCESTOR, _LINKED, _SIBLING = range(4)
# The best match by words scores 1. These are what the best match by paths, and a link, add to that.
_PATHS, _NEARBY = 0.6, 0.3
# A best match counts in full only if it has this much: of a path that it alone names, or in rare words.
_TELLING_PATH, _TELLING_WORDS = 0.4, 3.5
_REVIEWED = 1.25  # what a person's word multiplies a score by
_CLEAR = 0.75  # one prompt in twenty that bears on nothing shares this much with some record
_USUAL_STORE = 200  # a word is rare if one record in so many holds it. A smaller store is padded to this.
_SPARE = 25
_MOST_TEXT, _MOST_WORDS = 4000, 64
_MOST_HOLDERS, _COMMON = 1600, 400


class Match(NamedTuple):
    """A record that bears on what was asked, with the evidence."""

    kind: str
    id: str
    score: float  # orders the matches of one ranking, and means nothing outside it
    strength: float = 0.0  # of the shared words, in a store of any size: 0 is chance, and 1 or more is clear
    words: tuple[str, ...] = ()  # the shared words, most telling first
    when: tuple[str, ...] = ()  # those of them that are in its `when` line
    link: str | None = None  # the task that it was made on, such as "this task"
    paths: tuple[str, ...] = ()  # its patterns that meet the paths asked about
    reviewed: bool = False  # a person wrote or approved it

    @property
    def is_clear(self) -> bool:
        """Whether it surely bears on what was asked, rather than sharing a word by chance."""
        return bool(self.paths) or self.is_linked or self.strength >= 1

    @property
    def is_chance(self) -> bool:
        """Whether it shares so little that it is best left out, even where there is room."""
        return not (self.paths or self.link or self.strength)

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
    words = _Words(call, titles, bodies, kinds)
    anchored = _by_paths(call, [*paths, *(path for task in tasks for path in task.paths)], kinds)
    linked = _by_links(call, tasks) if "decision" in kinds else {}
    # Each kind of evidence names its best, with some to spare, and those are scored by all of it.
    enough = limit + _SPARE
    reviewed = words.best(enough, in_force=in_force)
    others = {*heapq.nlargest(enough, anchored, key=lambda key: (anchored[key][0], key)), *linked}
    reviewed |= _kept(call, others - reviewed.keys(), in_force=in_force)
    words.look_up(reviewed)
    best = max((_TELLING_WORDS * words.most, *map(words.score, reviewed))) or 1
    scores = {
        key: (words.score(key) / best + _PATHS * anchored.get(key, (0,))[0] + _NEARBY * (key in linked))
        * (_REVIEWED if is_reviewed else 1)
        for key, is_reviewed in reviewed.items()
    }
    order = sorted(scores, key=lambda key: (linked.get(key, _SIBLING), -scores[key], -words.entry(key)))
    return [
        Match(
            key[0],
            key[1],
            scores[key],
            *words.evidence(key),
            _LINKS[linked[key]] if key in linked else None,
            tuple(sorted(anchored[key][1])) if key in anchored else (),
            reviewed[key],
        )
        for key in order[:limit]
    ]


def _kept(call: Call, keys: Iterable[Key], *, in_force: bool) -> dict[Key, bool]:
    """Those that may be shown, each with whether a person wrote or approved it."""
    by_kind: dict[str, list[str]] = {}
    for kind, record in keys:
        by_kind.setdefault(kind, []).append(record)
    found: dict[Key, bool] = {}
    for kind, ids in by_kind.items():
        table = RECORD_TABLES[kind]
        if issubclass(table, KnowledgeRow):
            kept = knowledge_queries.reviews(call.store, table, ids, only_in_force=in_force)
            found |= {(kind, record): reviewed for record, reviewed in kept.items()}
        else:
            found |= {(kind, record): False for record in ids}
    return found


class _Word(NamedTuple):
    weight: float
    text: str
    telling: float  # 1 for a rare word, and less as a larger share of the records hold it
    holders: dict[int, tuple[int, float, bool, bool]]


class _Words:
    """The index's entries that share words with a text, scored by BM25."""

    def __init__(self, call: Call, title: str, body: str, kinds: Collection[str]) -> None:
        self._call, self._kinds = call, kinds
        in_title = terms(title)
        self._asked = {
            word: math.sqrt(times) + (word in in_title) / 2
            for word, times in islice(terms(f"{title} {body}").items(), _MOST_WORDS)
        }
        corpora = {corpus for kind in kinds if (corpus := RECORD_TABLES[kind].corpus) and self._asked}
        self._found = [word for corpus in sorted(corpora) for word in self._search(corpus)]
        self._found.sort(key=lambda word: -word.weight)
        self._entries: dict[Key, int] = {}
        self._scores: dict[int, float] = defaultdict(float)
        for weight, _, _, holders in self._found:
            for entry, share, _, _ in holders.values():
                self._scores[entry] += weight * share
        self.most = self._found[0].weight if self._found else 0  # what the most telling word alone gives

    def _search(self, corpus: Corpus) -> Iterator[_Word]:
        """The rarest words first. The commonest say least and cost most, so a long text does without them."""
        store, room = self._call.store, _MOST_HOLDERS
        size = store.once(search_index.quick_size, corpus)
        phrases = {word: phrase for word in self._asked if size and (phrase := search_index.phrase(word))}
        counts = dict(
            zip(phrases, search_index.counts(store, corpus, phrases.values(), _COMMON), strict=True)
        )
        costs = {word: (n == _COMMON, n / self._asked[word] ** 2) for word, n in counts.items() if n}
        for word in sorted(costs, key=costs.__getitem__):
            # Counting stopped early for a common word, which may be in every record.
            is_optional = counts[word] == _COMMON and room < _MOST_HOLDERS
            if is_optional and search_index.count(store, corpus, phrases[word], room) == room:
                continue
            if not (holders := search_index.holders(store, corpus, phrases[word], size)):
                continue
            weight = self._asked[word] * math.log((size + 1) / (len(holders) + 0.5))
            telling = min(math.log((size + _USUAL_STORE) / len(holders), _USUAL_STORE), 1)
            yield _Word(weight, word, telling, dict(zip(map(itemgetter(0), holders), holders, strict=True)))
            if (room := room - len(holders)) < 0:
                return

    def best(self, count: int, *, in_force: bool) -> dict[Key, bool]:
        """At least so many of the best that may be shown, as `_kept` gives them."""
        order = sorted(sorted(self._scores, reverse=True), key=self._scores.__getitem__, reverse=True)
        found: dict[Key, bool] = {}
        while order and len(found) < count:
            batch, order = order[:count], order[count:]
            entries = search_index.records(self._call.store, batch)
            self._entries |= entries
            found |= _kept(self._call, (key for key in entries if key[0] in self._kinds), in_force=in_force)
        return found

    def look_up(self, keys: Iterable[Key]) -> None:
        """Find the entries of records that other evidence has named."""
        if missing := [record for kind, record in keys if (kind, record) not in self._entries]:
            self._entries |= search_index.entries(self._call.store, missing)

    def entry(self, key: Key) -> int:
        """The record's place in the index, where a later one was written later."""
        return self._entries.get(key, 0)

    def score(self, key: Key) -> float:
        return self._scores.get(self.entry(key), 0)

    def evidence(self, key: Key) -> tuple[float, tuple[str, ...], tuple[str, ...]]:
        """A match's `strength`, `words` and `when`."""
        entry = self.entry(key)
        shared = [
            (text, telling, *holders[entry][2:])
            for _, text, telling, holders in self._found
            if entry in holders
        ]
        if not shared:
            return 0, (), ()
        # A word in the body counts half, and half a word is chance. A longer text shares more by chance.
        total = sum([telling * (1 if stands_out else 0.5) for _, telling, stands_out, _ in shared])
        return (
            max(total - 0.5, 0) / len(self._asked) ** 0.3 / _CLEAR,
            tuple([text for text, _, _, _ in shared]),
            tuple([text for text, _, _, in_when in shared if in_when]),
        )


def _by_paths(call: Call, paths: Sequence[str], kinds: Collection[str]) -> dict[Key, tuple[float, set[str]]]:
    """The records in force on these paths, each with a score from 0 to 1 and its patterns that meet them."""
    if not paths:
        return {}
    size = call.store.once(search_index.quick_size, "knowledge") + 1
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
        near = knowledge_queries.tasks_around(call.store, task.id, task.parent)
        around = ((other, _SIBLING if is_sibling else _LINKED) for other, is_sibling in near)
        above = ((ancestor, _ANCESTOR) for ancestor in lookup.ancestors(call, task.id))
        for other, distance in ((task.id, _OWN), *above, *around):
            nearness[other] = min(nearness.get(other, _SIBLING), distance)
    made_on = knowledge_queries.made_on(call.store, list(nearness)) if nearness else {}
    return {("decision", decision): nearness[task] for decision, task in made_on.items()}
