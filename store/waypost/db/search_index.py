"""The full-text index. Like the tables it follows the journal, and can be rebuilt from it.

Knowledge is indexed apart from work, so that ranking it for a briefing never wades through the tasks. Words
are cut to their stems by FTS5's Porter stemmer, in the index and in queries alike.

The index keeps no copy of the texts. To remove an entry FTS5 must be told its words, which come from the
record's row. If that row was damaged, the words stay in the index until `doctor` rebuilds it.
No search shows such a stray entry. A change to what `indexed` returns needs a migration for the same reason.
"""

import math
import re
import zlib
from collections.abc import Iterable, Sequence

from waypost.db.events import to_json
from waypost.db.record_row import Corpus, RecordRow, SearchEntry
from waypost.db.store import Store
from waypost.util.keywords import UNSPACED, identifier_parts
from waypost.util.text import encodable, fold

CORPORA: tuple[Corpus, ...] = ("knowledge", "work")
Wanted = tuple[type[RecordRow], str, SearchEntry | None]  # a table, a record's id and its texts, if any

_COLUMNS = "title, body, cue, paths"
_MOST_TERMS = 24
# Ranking costs time for every match, so in work, which has no end, only a word's newest are ranked.
_MOST_RANKED = {"work": 1500, "knowledge": -1}
_NEXT_ENTRY = """SELECT 1 + max(
    (SELECT coalesce(max(id), 0) FROM search_entries),
    (SELECT coalesce(max(id), 0) FROM search_work_docsize),
    (SELECT coalesce(max(id), 0) FROM search_knowledge_docsize)
)"""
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
            id INTEGER PRIMARY KEY, record TEXT NOT NULL, kind TEXT NOT NULL,
            checksum INTEGER NOT NULL, indexed_checksum INTEGER NOT NULL, UNIQUE (record, kind)
        )"""
    )
    for corpus in CORPORA:
        store.sql(
            f"""CREATE VIRTUAL TABLE search_{corpus}
            USING fts5({_COLUMNS}, content = '', tokenize = 'porter unicode61')"""
        )


def drop(store: Store) -> None:
    """Remove the index's tables."""
    for name in ("entries", *CORPORA):
        store.sql(f"DROP TABLE IF EXISTS search_{name}")


def compact(store: Store) -> None:
    """Rewrite the index, so that no removed word stays in its pages."""
    for corpus in CORPORA:
        store.sql(f"INSERT INTO search_{corpus} (search_{corpus}) VALUES ('optimize')")


def index(store: Store, wanted: Sequence[Wanted]) -> None:
    """Make each record's entry hold its texts, or remove it. The tables must still have the earlier rows."""
    found = store.sql_among(
        "SELECT kind, record, id, checksum, indexed_checksum FROM search_entries WHERE record IN ()",
        {record for _, record, _ in wanted},
    )
    present = {entry[:2]: entry[2:] for entry in found}
    outdated, new = [], []
    for table, record, text in wanted:
        entry = present.get((table.kind, record))
        total = text and checksum(text)
        if entry and entry[1] != total:
            outdated.append((entry[0], entry[2], table, record))
        if text and not (entry and entry[1] == total):
            new.append((table, record, total, [*map(indexed, text)]))
    # Entries are numbered upwards, and past any stray. FTS5 is quickest when it gets them in that order.
    first = new and store.sql(_NEXT_ENTRY).fetchone()[0]
    _remove(store, sorted(outdated))
    numbered = [*enumerate(new, first or 0)]
    store.sql_each(
        "INSERT INTO search_entries VALUES (?, ?, ?, ?, ?)",
        [
            (entry, record, table.kind, total, checksum(words))
            for entry, (table, record, total, words) in numbered
        ],
    )
    for corpus in CORPORA:
        store.sql_each(
            f"INSERT INTO search_{corpus} (rowid, {_COLUMNS}) VALUES (?, ?, ?, ?, ?)",
            [(entry, *words) for entry, (table, _, _, words) in numbered if table.corpus == corpus],
        )


def _remove(store: Store, entries: list[tuple[int, int, type[RecordRow], str]]) -> None:
    store.sql_among("DELETE FROM search_entries WHERE id IN ()", [entry[0] for entry in entries])
    for entry, indexed_checksum, table, record in entries:
        words = _words_of_row(store, table, record)
        name = f"search_{table.corpus}"
        # Taking out words that are not there would corrupt the index.
        if checksum(words) == indexed_checksum:
            store.sql(
                f"""INSERT INTO {name} ({name}, rowid, {_COLUMNS})
                VALUES ('delete', ?, ?, ?, ?, ?)""",
                *(entry, *words),
            )


def _words_of_row(store: Store, table: type[RecordRow], record: str) -> list[str]:
    try:
        row = store.get(table, record)
    except ValueError:  # its JSON is damaged
        return []
    return [*map(indexed, table.search_entry(row.__data__ if row else None) or ())]


def checksum(texts: Sequence[str]) -> int:
    """What tells whether an entry holds these texts."""
    return zlib.crc32("\0".join(texts).encode())


def indexed(text: str) -> str:
    """The text as it is indexed. The parts of its identifiers come last, where they split no phrase."""
    return text and spaced(" ".join((text, *identifier_parts(text))))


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


def quick_size(store: Store, corpus: Corpus) -> int:
    """The same, from the count that FTS5 keeps, which takes no longer to read in a large index."""
    if store.is_writing:  # FTS5 may save it only at the commit
        return size(store, corpus)
    # It opens the "averages" record, seven bits to a byte.
    count = 0
    for (averages,) in store.sql(f"SELECT block FROM search_{corpus}_data WHERE id = 1").fetchall():
        for byte in averages:
            count = count << 7 | byte & 0x7F
            if byte < 0x80:
                break
    return count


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
