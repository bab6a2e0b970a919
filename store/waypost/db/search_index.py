"""The full-text index. Like the tables it follows the journal, and can be rebuilt from it.

Knowledge is indexed apart from work, so that ranking it for a briefing never wades through the tasks. Words
are cut to their stems by FTS5's Porter stemmer, in the index and in queries alike.
"""

import math
import re
import zlib
from collections.abc import Iterable

from waypost.db.events import to_json
from waypost.db.record_row import Corpus, SearchEntry
from waypost.db.store import Store
from waypost.util.keywords import UNSPACED, identifier_parts
from waypost.util.text import encodable, fold

CORPORA: tuple[Corpus, ...] = ("knowledge", "work")

_MOST_TERMS = 24
# Ranking costs time for every match, so in work, which has no end, only a word's newest are ranked.
_MOST_RANKED = {"work": 1500, "knowledge": -1}
STRAY = "rowid NOT IN (SELECT id FROM search_entries)"
# What a word counts for in each column of an entry.
_WEIGHTS = "2.0, 1.0, 2.0, 1.0"
# Each call of bm25 is slow, so one tells two columns apart: what is only in the title scores below this.
_FAINT = 1e-6
# The endings that the stemmer cuts, and that a word still being typed may have reached.
_ENDINGS = """
    ing ings ed ies ied er ers al ally ance ence able ible ably ant ent ently ment ement ion ions ation
    ational ator ate ated ating ative ize ized izing ization ism ity ility ality ivity ive ively ous ously
    ful fully ness ic ical ically ication
"""


def create(store: Store) -> None:
    """Make the index's tables, empty."""
    store.sql(
        """CREATE TABLE search_entries (
            id INTEGER PRIMARY KEY, record TEXT NOT NULL, kind TEXT NOT NULL, checksum INTEGER NOT NULL,
            UNIQUE (record, kind)
        )"""
    )
    for corpus in CORPORA:
        store.sql(
            f"""CREATE VIRTUAL TABLE search_{corpus}
            USING fts5(title, body, cue, paths, tokenize = 'porter unicode61')"""
        )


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


def index(store: Store, corpus: Corpus, kind: str, record: str, text: SearchEntry | None) -> None:
    """Make the record's entry hold these texts, or remove it."""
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
        insert = f"INSERT INTO search_{corpus} (rowid, title, body, cue, paths) VALUES (?, ?, ?, ?, ?)"
        store.sql(insert, added.lastrowid, *map(indexed, text))


def indexed(text: str) -> str:
    """The text as it is indexed. The parts of its identifiers come last, where they split no phrase."""
    return spaced(" ".join((text, *identifier_parts(text))))


def spaced(text: str) -> str:
    """The text folded, with each character of an unspaced script as a word: a phrase finds any run."""
    return text.lower() if text.isascii() else re.sub(f"([{UNSPACED}])", r" \1 ", fold(text))


def phrase(term: str, *, prefix: bool = False) -> str | None:
    """The term as a query that means only itself. None when it has no letter or digit to look for.

    With `prefix` its last word may be unfinished. That makes a group, so join such queries with AND.
    """
    words = re.findall(r"[^\W_]+", spaced(encodable(term)))
    if not words:
        return None
    text = " ".join(words[: _MOST_TERMS * 4])
    if not prefix:
        return f'"{text}"'
    # The stemmer turns a last y into i, so "key" alone would not lead to "keyboard".
    starts = [text, *(text + letter for letter in "abcdefghijklmnopqrstuvwxyz" * text.endswith("y"))]
    forms = (*(f'"{start}"*' for start in starts), *(f'"{whole}"' for whole in _finished(text)))
    return f"({' OR '.join(forms)})"


def _finished(text: str) -> list[str]:
    """What the text becomes if it stops inside an ending: "migrati" is no prefix of the stem "migrat"."""
    cuts = ((ending[:at], ending[at:]) for ending in _ENDINGS.split() for at in range(1, len(ending)))
    found = {text + rest for begun, rest in cuts if text.endswith(begun) and len(text) > len(begun) + 1}
    return sorted(found | ({f"{text}ing"} if text[-2:-1] == text[-1] else set()))


def size(store: Store, corpus: Corpus) -> int:
    """How many entries the corpus has."""
    return int(store.sql(f"SELECT count(*) FROM search_{corpus}_docsize").fetchone()[0])


def holders(store: Store, corpus: Corpus, word: str, among: int) -> list[tuple[int, float, bool, bool]]:
    """The entries that hold one phrase, in a corpus of `among` entries.

    Each comes with BM25's weight for how much of it the phrase is, from 0 to 2.2, with whether the phrase
    is in its title or its `when` line, and with whether it is in the latter.
    """
    table = f"search_{corpus}"
    found = store.sql(
        f"""SELECT rowid, bm25({table}, {_WEIGHTS}), bm25({table}, {_FAINT**2}, 0, 1, 0)
        FROM {table} WHERE {table} MATCH ? ORDER BY rowid DESC LIMIT ?""",
        *(word, _MOST_RANKED[corpus]),
    ).fetchall()
    held = count(store, corpus, word) if len(found) == _MOST_RANKED[corpus] else len(found)
    # FTS5's own measure of rarity is taken out again: in a small store it is nothing for most words.
    rarity = math.log((max(among - held, 0) + 0.5) / (held + 0.5))
    scale = -1 / (rarity if rarity > 0 else 1e-6)
    return [(entry, score * scale, place < 0, place * scale > _FAINT) for entry, score, place in found]


def records(store: Store, entries: Iterable[int]) -> dict[tuple[str, str], int]:
    """These entries, by the kind and id of their records."""
    found = store.sql(
        "SELECT id, kind, record FROM search_entries WHERE id IN (SELECT value FROM json_each(?))",
        to_json(list(entries)),
    )
    return {(kind, record): entry for entry, kind, record in found}


def entries(store: Store, ids: list[str]) -> dict[tuple[str, str], int]:
    """The entries of the records with these ids, by kind and id."""
    found = store.sql(
        "SELECT id, kind, record FROM search_entries WHERE record IN (SELECT value FROM json_each(?))",
        to_json(ids),
    )
    return {(kind, record): entry for entry, kind, record in found}


def count(store: Store, corpus: Corpus, query: str, most: int = -1) -> int:
    """How many entries match the query, counted no further than `most`."""
    matching = f"SELECT 1 FROM search_{corpus} WHERE search_{corpus} MATCH ? LIMIT ?"
    return int(store.sql(f"SELECT count(*) FROM ({matching})", query, most).fetchone()[0])


def counts(store: Store, corpus: Corpus, queries: Iterable[str], most: int) -> list[int]:
    """The `count` of each of these queries."""
    matching = f"SELECT 1 FROM search_{corpus} WHERE search_{corpus} MATCH asked.value LIMIT ?"
    each = f"SELECT (SELECT count(*) FROM ({matching})) FROM json_each(?) AS asked ORDER BY key"
    return [found for (found,) in store.sql(each, most, to_json(list(queries)))]
