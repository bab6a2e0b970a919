"""The entries of the full-text index that match a search's query, and those that its ids name."""

import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing

from waypost.db.events import to_json
from waypost.db.record_row import Corpus
from waypost.db.store import Store

Key = tuple[str, str]  # a record's kind and id

_MOST_NAMED = 200
_MOST_STEMS = 20_000
_stems: dict[str, str] = {}


def _matching(corpus: Corpus, kind: str | None) -> str:
    """FROM and WHERE, for the query as ?1 and the kind as ?2."""
    of_kind = (
        f"(SELECT kind FROM search_entries WHERE id = search_{corpus}.rowid) = ?2" if kind else "?2 IS NULL"
    )
    return f"FROM search_{corpus} WHERE search_{corpus} MATCH ?1 AND {of_kind}"


def scored(
    store: Store, corpus: Corpus, query: str, kind: str | None, best: int, most: int
) -> dict[Key, float]:
    """The `best` of the newest `most` matches, with their scores, newest first. For either, -1 is all."""
    found = store.sql(
        f"""SELECT kind, record, score FROM (
            SELECT entry, score FROM (
                SELECT rowid AS entry, -bm25(search_{corpus}, 4.0, 1.0, 2.0, 1.0) AS score
                {_matching(corpus, kind)} ORDER BY rowid DESC LIMIT ?3
            ) ORDER BY score DESC, entry DESC LIMIT ?4
        ) JOIN search_entries ON id = entry ORDER BY entry DESC""",
        *(query, kind, most, best),
    )
    return {(own_kind, record): score for own_kind, record, score in found}


def count(store: Store, corpus: Corpus, query: str, kind: str | None) -> int:
    """How many entries match, of one kind or of any."""
    return int(store.sql(f"SELECT count(*) {_matching(corpus, kind)}", query, kind).fetchone()[0])


def among(store: Store, corpus: Corpus, query: str, keys: Collection[Key]) -> set[Key]:
    """Those of the records that match."""
    # The plus has the query run once, not once for each record.
    found = store.sql(
        f"""SELECT kind, record FROM search_entries WHERE id IN (
            SELECT rowid FROM search_{corpus} WHERE search_{corpus} MATCH ? AND +rowid IN (
                SELECT id FROM search_entries WHERE record IN (SELECT value FROM json_each(?))
            )
        )""",
        *(query, to_json([record for _, record in keys])),
    )
    return set(found).intersection(keys)


def with_id(store: Store, record: str, *, is_start: bool = False) -> set[Key]:
    """The findable records that have this id, or an id that starts with it."""
    query = "SELECT kind, record FROM search_entries WHERE record BETWEEN ? AND ? LIMIT ?"
    return set(store.sql(query, record, record + "~" * is_start, _MOST_NAMED))


def stems(words: Iterable[str]) -> dict[str, str]:
    """The stem that the index gives each of these lower-case English words."""
    if len(_stems) > _MOST_STEMS:
        _stems.clear()
    found = {word: _stems.get(word, "") for word in words}
    if new := [word for word, stem in found.items() if not stem]:
        with closing(sqlite3.connect(":memory:")) as scratch:
            scratch.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize = 'porter unicode61')")
            scratch.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
            scratch.executemany("INSERT INTO words (rowid, word) VALUES (?, ?)", enumerate(new))
            found |= {new[place]: stem for place, stem in scratch.execute("SELECT doc, term FROM stems")}
        _stems.update(found)
    return found
