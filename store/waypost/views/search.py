"""Search over every kind of record, and completion of ids. Any text is a query."""

import re
from collections.abc import Sequence
from dataclasses import replace

from peewee import fn

from waypost import limits
from waypost.db import rows, search_index
from waypost.db.call import Call, reading
from waypost.db.record_row import RecordRow
from waypost.db.tables import RECORD_TABLES, KnowledgeRow, TaskRow
from waypost.errors import BadInput
from waypost.records import Page, Stored
from waypost.results import Hit
from waypost.util.text import fold, one_line
from waypost.util.times import to_datetime
from waypost.views import kinds
from waypost.work import filters
from waypost.work.filters import TaskFilter, checked_query, narrow

_SNIPPET = 140
_LEAD = 30
_RANKED = 400
# What binds future work comes before an equal match in finished work.
_WEIGHTS = {"knowledge": 1.3, "work": 1.0}
_IN_TITLE = 100.0


@reading
def search(
    call: Call, query: str, limit: int = 20, *, kind: str | None = None, is_finished: bool = True
) -> Page[Hit]:
    """Find the records that hold every word, whole or as a prefix. `label:` and the like keep to tasks."""
    rows.require_range(limit)
    wanted = TaskFilter.parse(checked_query(query), is_finished=is_finished)
    is_narrowed = wanted != TaskFilter(words=wanted.words)
    wanted = filters.checked(call, wanted)
    terms = " ".join(filters.TERMS.values())
    if kind is not None:
        limits.one_of(kind, tuple(RECORD_TABLES), "kind of record")
    if is_narrowed and kind not in (None, "task"):
        raise BadInput(f"Only tasks have {terms}. Leave those out, or the kind.")
    kind = "task" if is_narrowed else kind
    phrases = [
        search_index.phrase(word, prefix=bool(re.fullmatch(r"\w\w", word[-2:]))) for word in wanted.words
    ]
    match = " AND ".join(filter(None, phrases))
    found, total = _matches(call, match, kind, 0 if is_narrowed else limit) if match else ([], 0)
    if is_narrowed:
        found = _narrowed(call, wanted, found if match else None)
        total = len(found)
    elif (
        len(wanted.words) == 1
        and (exact := kinds.find(call, wanted.words[0], kind))
        and exact.is_findable(exact.__data__)
    ):
        total += (exact.kind, exact.id) not in found
        found = [*dict.fromkeys([(exact.kind, exact.id), *found])]
    if not total:
        filters.explain_no_match(call, wanted.words, f"words, or {terms}.")
    shown = (call.store.get(RECORD_TABLES[kind], record) for kind, record in found[: limit or None])
    return Page(_hits(call, [*filter(None, shown)], wanted.words), total)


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


def _matches(call: Call, match: str, kind: str | None, limit: int) -> tuple[list[tuple[str, str]], int]:
    """Rank and count the matches. Titles are ranked apart, so that newer mentions cannot crowd one out."""
    scores: dict[tuple[str, str], float] = {}
    total = 0
    for corpus in search_index.CORPORA:
        if kind and RECORD_TABLES[kind].corpus != corpus:
            continue
        most = max(limit, _RANKED) if limit and not kind else -1
        anywhere = search_index.ranked(call.store, corpus, match, most, most)
        total += search_index.count(call.store, corpus, match) if len(anywhere) == most else len(anywhere)
        in_title = (
            search_index.ranked(call.store, corpus, f"title: ({match})", most, most) if anywhere else []
        )
        for bonus, found in ((0.0, anywhere), (_IN_TITLE, in_title)):
            scores |= {
                (k, record): bonus + score * _WEIGHTS[corpus]
                for k, record, score in found
                if kind in (None, k)
            }
    return sorted(scores, key=lambda key: -scores[key]), len(scores) if kind else total


def _narrowed(call: Call, wanted: TaskFilter, found: list[tuple[str, str]] | None) -> list[tuple[str, str]]:
    tasks = narrow(call, TaskRow.select(TaskRow.id), replace(wanted, words=()))
    if found is None:
        return [("task", task) for task in call.store.scalars(tasks.order_by(TaskRow.place))]
    tasks = tasks.where(rows.among(TaskRow.id, (task for _, task in found)))
    kept = set(call.store.scalars(tasks))
    return [pair for pair in found if pair[1] in kept]


def _hits(call: Call, found: list[RecordRow], words: tuple[str, ...]) -> tuple[Hit, ...]:
    return tuple(_hit(row, one, words) for row, one in zip(found, kinds.records_of(call, found), strict=True))


def _hit(row: RecordRow, record: Stored, words: tuple[str, ...]) -> Hit:
    title = one_line(row.headline()[:1000], 160)
    text = " ".join(" ".join(row.searchable(row.__data__)).split())
    return Hit(
        id=row.id,
        kind=row.kind,
        title=title,
        snippet=_snippet(text.replace(title, "", 1).strip(" ·"), words),
        status=getattr(record, "status", None),
        task=getattr(row, "task", None),
        author=row.author,
        updated_at=to_datetime(row.updated_at),
    )


def _snippet(text: str, words: tuple[str, ...]) -> str:
    start = max(min((first for first, _ in spans(text, words)), default=0) - _LEAD, 0)
    if start and " " in text[start : start + _LEAD]:
        start = text.index(" ", start) + 1
    return "…" * bool(start) + one_line(text[start : start + _SNIPPET * 2], _SNIPPET)


def spans(text: str, words: tuple[str, ...]) -> list[tuple[int, int]]:
    """Where the words are in the text, whatever their case and accents."""
    # Letter by letter, so that places in the folded text are places in the text.
    folded = text.lower() if text.isascii() else "".join(fold(letter)[:1] or "\0" for letter in text)
    parts = sorted(
        {part for word in words for part in re.findall(r"[^\W_]+", fold(word))}, key=len, reverse=True
    )
    pattern = "|".join("(?<![a-z0-9])" * part[0].isascii() + "\0*".join(part[:100]) for part in parts)
    return [found.span() for found in re.finditer(pattern, folded)] if parts else []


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
