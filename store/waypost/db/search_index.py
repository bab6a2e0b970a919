"""The full-text index. Like the tables it follows the journal, and can be rebuilt from it.

Knowledge is indexed apart from work, so that ranking it for a briefing never wades through the tasks.
"""

import re
import zlib
from collections.abc import Iterable

from waypost.db.record_row import Corpus
from waypost.db.store import Store
from waypost.util.text import encodable, fold

CORPORA: tuple[Corpus, ...] = ("knowledge", "work")

# Scripts written without spaces. Each character is indexed as a word, and a phrase matches any run of them.
_UNSPACED = (
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff])"
)
_MOST_TERMS = 24
# Ranking costs time for every match, so only the newest matches are ranked.
_MOST_RANKED = 1000
STRAY = "rowid NOT IN (SELECT id FROM search_entries)"
_COMMON = 200


def create(store: Store) -> None:
    """Make the index's tables, empty."""
    store.sql(
        """CREATE TABLE search_entries (
            id INTEGER PRIMARY KEY, record TEXT NOT NULL, kind TEXT NOT NULL, checksum INTEGER NOT NULL,
            UNIQUE (record, kind)
        )"""
    )
    for corpus in CORPORA:
        store.sql(f"CREATE VIRTUAL TABLE search_{corpus} USING fts5(title, body, tokenize = unicode61)")


def drop(store: Store) -> None:
    """Remove the index's tables."""
    for name in ("entries", *CORPORA):
        store.sql(f"DROP TABLE IF EXISTS search_{name}")


def compact(store: Store) -> None:
    """Rewrite the index, so that no removed word stays in its pages."""
    for corpus in CORPORA:
        store.sql(f"INSERT INTO search_{corpus} (search_{corpus}) VALUES ('optimize')")


def reindex(store: Store, corpus: str) -> None:
    """Make a damaged index anew from the texts that it holds."""
    store.sql(f"INSERT INTO search_{corpus} (search_{corpus}) VALUES ('rebuild')")
    store.sql(f"DELETE FROM search_{corpus} WHERE {STRAY}")


def distrust(store: Store, kind: str, record: str) -> None:
    """Have the next `index` write this entry, whatever it seems to hold."""
    store.sql("UPDATE search_entries SET checksum = -1 WHERE record = ? AND kind = ?", record, kind)


def index(store: Store, corpus: Corpus, kind: str, record: str, text: tuple[str, str] | None) -> None:
    """Make the record's entry hold this title and body, or remove it."""
    found = store.sql("SELECT id, checksum FROM search_entries WHERE record = ? AND kind = ?", record, kind)
    entry = found.fetchone()
    checksum = text and zlib.crc32("\0".join(text).encode())
    if entry and entry[1] == checksum:
        return
    if entry:
        store.sql(f"DELETE FROM search_{corpus} WHERE rowid = ?", entry[0])
        store.sql("DELETE FROM search_entries WHERE id = ?", entry[0])
    if text:
        added = store.sql("INSERT INTO search_entries VALUES (NULL, ?, ?, ?)", record, kind, checksum)
        insert = f"INSERT INTO search_{corpus} (rowid, title, body) VALUES (?, ?, ?)"
        store.sql(insert, added.lastrowid, *map(spaced, text))


def spaced(text: str) -> str:
    """The text as it is indexed: folded, and with each character of an unspaced script as a word."""
    return text.lower() if text.isascii() else re.sub(_UNSPACED, r" \1 ", fold(text))


def phrase(term: str, *, prefix: bool = False) -> str | None:
    """The term as a query that means only itself. None when it has no letter or digit to look for."""
    words = re.findall(r"[^\W_]+", spaced(encodable(term)))
    return f'"{" ".join(words[: _MOST_TERMS * 4])}"' + "*" * prefix if words else None


def ranked(
    store: Store, corpus: Corpus, query: str, limit: int, most: int = _MOST_RANKED
) -> list[tuple[str, str, float]]:
    """Kind, id and score of the best matches, best first."""
    table = f"search_{corpus}"
    return store.sql(
        f"""SELECT kind, record, score FROM (
            SELECT rowid AS entry, -bm25({table}, 4.0, 1.0) AS score FROM {table}
            WHERE {table} MATCH ? ORDER BY rowid DESC LIMIT ?
        ) JOIN search_entries ON id = entry ORDER BY score DESC, entry DESC LIMIT ?""",
        *(query, most, limit),
    ).fetchall()


def telling(store: Store, corpus: Corpus, phrases: Iterable[str | None]) -> list[str]:
    """The phrases that few records hold, or all if none is rare. Common ones would crowd out old matches."""
    table, given = f"search_{corpus}", list(filter(None, phrases))
    is_common = f"SELECT 1 FROM {table} WHERE {table} MATCH ? LIMIT 1 OFFSET {_COMMON}"
    return [one for one in given if not store.sql(is_common, one).fetchone()] or given


def count(store: Store, corpus: Corpus, query: str) -> int:
    """How many entries match the query."""
    return int(
        store.sql(f"SELECT count(*) FROM search_{corpus} WHERE search_{corpus} MATCH ?", query).fetchone()[0]
    )


def any_of(phrases: Iterable[str | None]) -> str:
    """A query that matches any of the first few phrases."""
    return " OR ".join([*dict.fromkeys(filter(None, phrases))][:_MOST_TERMS])
