"""Search over every kind of record, and completion of ids. Any text is a query, and so is a question."""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from peewee import fn

from waypost import limits
from waypost.db import anchors, rows, search_index, search_matches
from waypost.db.call import Call, reading
from waypost.db.events import ID_PREFIX, is_record_id
from waypost.db.paths import from_top
from waypost.db.record_row import RecordRow
from waypost.db.search_matches import Key
from waypost.db.tables import RECORD_TABLES, KnowledgeRow, TaskRow
from waypost.errors import BadInput
from waypost.records import Page, Stored
from waypost.results import Hit
from waypost.util.keywords import identifier_parts, terms
from waypost.util.text import one_line
from waypost.util.times import to_datetime
from waypost.views import highlights, kinds
from waypost.work import filters
from waypost.work.filters import TaskFilter, checked_query, narrow

# Scoring costs time for every match, so of the matches in work only the newest are scored.
_RANKED = 400
# Partial matches fill a search up to this many results, whatever its limit, so that its total is the same.
_ENOUGH = 20
# What binds future work comes before an equal match in finished work.
_WEIGHTS = {"knowledge": 1.3, "work": 1.0}
_IN_TITLE = 100.0


class _Term(NamedTuple):
    """One word of a query, and the ways in which a record can hold it."""

    query: str  # for the index
    subject: str  # what of it says something in a partial match
    named: set[Key]  # the records whose id it is, or starts
    anchored: list[Key]  # the records whose paths cover it, the most specific first


@reading
def search(
    call: Call, query: str, limit: int = 20, *, kind: str | None = None, is_finished: bool = True
) -> Page[Hit]:
    """Find the records that hold every word, then the best that hold some. `label:` keeps to tasks."""
    rows.require_range(limit)
    wanted = TaskFilter.parse(checked_query(query), is_finished=is_finished, keeps_flags=True)
    is_narrowed = wanted != TaskFilter(words=wanted.words)
    wanted = filters.checked(call, wanted)
    narrowing = " ".join(filters.TERMS.values())
    if kind is not None:
        limits.one_of(kind, tuple(RECORD_TABLES), "kind of record")
    if is_narrowed and kind not in (None, "task"):
        raise BadInput(f"Only tasks have {narrowing}. Leave those out, or the kind.")
    kind = "task" if is_narrowed else kind
    asked = _terms(call, wanted.words, kind)
    whole, total = _whole(call, asked, wanted.words, kind, 0 if is_narrowed else limit)
    if is_narrowed:
        whole = _narrowed(call, wanted, whole if asked else None)
        total = len(whole)
    if not total:
        filters.explain_no_match(call, wanted.words, f"words, or {narrowing}.")
    partial: list[Key] = []
    if total < _ENOUGH:
        partial = _partial(call, asked, kind, _RANKED if is_narrowed else _ENOUGH * 3)
        partial = _narrowed(call, wanted, partial) if is_narrowed else partial
        partial = [key for key in partial if key not in whole][: _ENOUGH - total]
    shown = (
        call.store.get(RECORD_TABLES[kind], record) for kind, record in [*whole, *partial][: limit or None]
    )
    return Page(_hits(call, [*filter(None, shown)], wanted.words, partial), total + len(partial))


@reading
def ids_among(call: Call, words: Sequence[str]) -> tuple[str, ...]:
    """The words that are some record's whole id, in their order."""
    if not words:
        return ()
    tables = (kind.table for kind in kinds.every())
    queries = (table.select(table.id).where(rows.among(table.id, words)) for table in tables)
    known = {record for query in queries for record in call.store.scalars(query)}
    return tuple(word for word in words if word in known)


@reading
def named(call: Call, ids: Sequence[str]) -> tuple[Hit, ...]:
    """The records with these ids, as hits."""
    return _hits(call, [row for record in ids if (row := kinds.find(call, record))], ())


def _terms(call: Call, words: Sequence[str], kind: str | None) -> list[_Term]:
    found = []
    for word in dict.fromkeys(highlights.telling(words)):
        bare = word.lstrip("(\"'`").rstrip(")\"'`?!.,;:")
        path = _as_path(call, bare)
        if not (query := _query(path or word)):
            continue
        covering = anchors.covering(call.store.sql, [path]) if path else ()
        anchored = [(one.kind, one.record) for one in covering if kind in (None, one.kind)]
        named = {key for key in _named_by(call, bare, query) if kind in (None, key[0])}
        # Folders, an extension and the prefix of ids are shared by much that is unrelated.
        subject = (
            path.rpartition("/")[2].rsplit(".", 1)[0] if path else word * (not bare.startswith(ID_PREFIX))
        )
        found.append(_Term(query, subject, named, [*dict.fromkeys(anchored)]))
    return found


def _query(word: str) -> str | None:
    """What matches the word, a word that it starts, or an identifier with the same parts."""
    query = search_index.phrase(word, prefix=bool(re.fullmatch(r"\w\w", word[-2:])))
    is_identifier = re.fullmatch(r"\W*[A-Za-z]+\W*", word) and len(parts := identifier_parts(word)) > 1
    return f"({query} OR {search_index.phrase(' '.join(parts))})" if is_identifier else query


def _as_path(call: Call, word: str) -> str | None:
    """The word as a path from the top of the repository, without a line number, if it looks like one."""
    path = re.sub(r"(:\d{1,9}){1,2}$", "", word[: limits.LINE + 1])
    if "://" not in path and re.search(r"/|\.[A-Za-z]\w{0,9}$", path):
        with suppress(BadInput):  # then it is only text
            return from_top(call, [path])[0].rstrip("/")
    return None


def _named_by(call: Call, word: str, query: str) -> set[Key]:
    store, (given, prefixed) = call.store, rows.spellings(word)
    found = search_matches.with_id(store, given) | search_matches.with_id(store, prefixed)
    start = re.fullmatch(f"{ID_PREFIX}([a-z0-9]{{2,}})|([a-z0-9]{{4,}})", given)
    if found or not start:
        return found
    begun = search_matches.with_id(store, ID_PREFIX + (start[1] or start[2]), is_start=True)
    # Among many ids, some start with a real word by chance.
    if (
        begun
        and given.isalpha()
        and any(search_index.count(store, one, query) for one in search_index.CORPORA)
    ):
        return set()
    return {key for key in begun if is_record_id(key[1])}


def _whole(
    call: Call, asked: Sequence[_Term], words: Sequence[str], kind: str | None, limit: int
) -> tuple[list[Key], int]:
    """The best records that hold every term, and how many do. Fewer than `_ENOUGH` are all listed."""
    if not asked:
        return [], 0
    store, match = call.store, " AND ".join(term.query for term in asked)
    # Titles are scored apart, so that newer mentions cannot crowd one out. One with the filler too is best.
    as_typed = " AND ".join(filter(None, map(_query, words)))
    in_titles = [f"title: ({query})" for query in dict.fromkeys((match, as_typed))]
    scores: dict[Key, float] = {}
    total, best = 0, max(limit, _ENOUGH) if limit else -1
    for corpus in search_index.CORPORA:
        if kind and RECORD_TABLES[kind].corpus != corpus:
            continue
        most = max(limit, _RANKED) if limit and corpus == "work" else -1
        titled = [search_matches.scored(store, corpus, one, kind, best, most) for one in in_titles]
        # Once titles fill the page, other matches need only be counted.
        is_full = len(titled[0]) == best
        anywhere = {} if is_full else search_matches.scored(store, corpus, match, kind, best, most)
        is_cut = is_full or len(anywhere) == best
        total += search_matches.count(store, corpus, match, kind) if is_cut else len(anywhere)
        for level, found in enumerate((anywhere, *titled)):
            scores |= {key: level * _IN_TITLE + score * _WEIGHTS[corpus] for key, score in found.items()}
    pointed = _pointed_at(call, asked)
    total += len(pointed) - len(_holding(call, match, pointed))
    return [*dict.fromkeys([*pointed, *sorted(scores, key=lambda key: -scores[key])])], total


def _pointed_at(call: Call, asked: Sequence[_Term]) -> list[Key]:
    """The records that some term points at by id or by path, and that hold the other terms."""
    found = _pointed(asked)
    for term in asked:
        own = {*term.named, *term.anchored}
        own |= _holding(call, term.query, [key for key in found if key not in own])
        found = [key for key in found if key in own]
    return found


def _pointed(asked: Sequence[_Term]) -> list[Key]:
    by_id = (key for term in asked for key in sorted(term.named))
    return [*dict.fromkeys((*by_id, *(key for term in asked for key in term.anchored)))]


def _holding(call: Call, query: str, keys: Sequence[Key]) -> set[Key]:
    corpora = {corpus for kind, _ in keys if (corpus := RECORD_TABLES[kind].corpus)}
    return {key for corpus in corpora for key in search_matches.among(call.store, corpus, query, set(keys))}


def _partial(call: Call, asked: Sequence[_Term], kind: str | None, limit: int) -> list[Key]:
    """The records that hold some of the terms, best first: by id, then by the one ranking, then by path."""
    text = " ".join(term.subject for term in asked)
    if len(asked) < 2 and len(terms(text)) < 2:
        return []
    from waypost.knowledge import relevance

    searched = [name for name, table in RECORD_TABLES.items() if table.corpus and kind in (None, name)]
    ranked = relevance.rank(call, text, kinds=searched, limit=limit, in_force=False)
    anchored = {key for term in asked for key in term.anchored}

    def score(match: relevance.Match) -> float:
        on_path = (match.kind, match.id) in anchored
        return (match.score + on_path / 2) * _WEIGHTS[RECORD_TABLES[match.kind].corpus or "work"]

    by_id = (key for term in asked for key in sorted(term.named))
    by_words = ((match.kind, match.id) for match in sorted(ranked, key=score, reverse=True))
    return [*dict.fromkeys((*by_id, *by_words, *_pointed(asked)))]


def _narrowed(call: Call, wanted: TaskFilter, found: list[Key] | None) -> list[Key]:
    tasks = narrow(call, TaskRow.select(TaskRow.id), replace(wanted, words=()))
    if found is None:
        return [("task", task) for task in call.store.scalars(tasks.order_by(TaskRow.place))]
    tasks = tasks.where(rows.among(TaskRow.id, (task for _, task in found)))
    kept = set(call.store.scalars(tasks))
    return [pair for pair in found if pair[1] in kept]


def _hits(
    call: Call, found: list[RecordRow], words: tuple[str, ...], partial: Container[Key] = ()
) -> tuple[Hit, ...]:
    pairs = zip(found, kinds.records_of(call, found), strict=True)
    return tuple(_hit(row, one, words, is_partial=(row.kind, row.id) in partial) for row, one in pairs)


def _hit(row: RecordRow, record: Stored, words: tuple[str, ...], *, is_partial: bool) -> Hit:
    title = one_line(row.headline()[:1000], 160)
    said = " ".join(" ".join(row.searchable({**row.__data__, "when": ""})).split()).replace(title, "", 1)
    when, paths = getattr(row, "when", ""), ", ".join(getattr(row, "paths", ()))
    text = " · ".join(filter(None, (said.strip(" ·"), when and f"When: {when}", paths)))
    return Hit(
        id=row.id,
        kind=row.kind,
        title=title,
        snippet=highlights.snippet(text, words),
        status=getattr(record, "status", None),
        task=getattr(row, "task", None),
        author=row.author,
        updated_at=to_datetime(row.updated_at),
        partial=is_partial,
    )


_MOST_SUGGESTED = 50


@reading
def ids_starting(call: Call, typed: str, kinds: tuple[str, ...]) -> dict[str, str]:
    """Ids that start with the typed text, each with its headline: tasks in list order, else newest first."""
    found = {}
    whole, prefixed = rows.spellings(typed)
    for table in (RECORD_TABLES[kind] for kind in kinds):
        query = table.select().where((fn.instr(table.id, whole) == 1) | (fn.instr(table.id, prefixed) == 1))
        if issubclass(table, KnowledgeRow):
            query = query.where(~table.withdrawn)
        order = TaskRow.place if table is TaskRow else table.version.desc()
        for row in call.store.rows(query.order_by(order).limit(_MOST_SUGGESTED)):
            # A shell drops whatever does not continue the typed text, and an id works without its prefix.
            spelled = row.id if row.id.startswith(typed) else typed + row.id[len(prefixed) :]
            found[spelled] = one_line(row.headline(), 60)
    return found
