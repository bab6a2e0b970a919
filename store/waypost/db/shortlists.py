"""The few rows that can hold a filter's words, found through indexes so that the rest need not be read.

An index knows only where words and ids begin. The caller still tests each row of a shortlist.
None stands for a shortlist that would be too long to be of use.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from waypost.db import search_index
from waypost.db.events import ID_PREFIX, to_json
from waypost.db.record_row import RecordRow
from waypost.db.store import Store
from waypost.db.tables import TaskRow

_MOST_RECORDS = 2_000
_MOST_ENTRIES = 4_000
_FEW_ENTRIES = 300
_MOST_EVENTS = 20_000
_MOST_PREFIXES = 20
_NAMED = "events.actor != ''"  # the condition of the index of actors
_LAST = "\U0010ffff"
_LISTED = "(SELECT value FROM json_each(?))"


def records(store: Store, table: type[RecordRow], words: Sequence[str]) -> list[str] | None:
    """The ids of the records whose row in a list may hold all of the words."""
    if not (words := _telling(words)):
        return None
    name, index = table._meta.table_name, f"search_{table.corpus}"
    # A task's labels are indexed with its paths, and its row shows no description.
    query = f"{{title paths}}: ({_all_of(words)})" if table is TaskRow else _all_of(words)
    matching = f"""SELECT record FROM {index} CROSS JOIN search_entries ON id = {index}.rowid
        WHERE {index} MATCH ? AND kind = ? LIMIT ?"""
    found = store.sql(matching, query, table.kind, _MOST_RECORDS).fetchall()
    for start in _id_starts(store, words):
        named = f"SELECT id FROM {name} WHERE id BETWEEN ? AND ? LIMIT ?"
        found += store.sql(named, start, start + _LAST, _MOST_RECORDS)
    if len(found) >= _MOST_RECORDS:
        return None
    if table is TaskRow:  # a holder's name is in no index
        found += store.sql("SELECT id FROM tasks WHERE claim IS NOT NULL")
    return [record for (record,) in found]


def events(store: Store, actions: Mapping[str, Collection[str]]) -> list[int] | None:
    """The `seq` of the events whose actor, ids, record's text or task's title may hold all of the words.

    Each word comes with the actions that it names, such as `close` for "closed".
    Where every word is common, only a record that holds them all is found.
    """
    words, actors = _telling([*actions]), _actors(store)
    names = {word: [actor for actor in actors if word.lower() in actor.lower()] for word in words}
    if plain := [word for word in words if not (names[word] or actions[word])]:
        words = plain
    if not words:
        return None
    if len(words) > 1:
        rare = (word for word in words if _entries(store, _all_of([word]), _FEW_ENTRIES) is not None)
        words = next(([word] for word in rare), words if plain else words[:1])
    entries = _entries(store, query := _all_of(words), _MOST_ENTRIES)
    if entries is None:
        return None
    titled = _entries(store, f"title: ({query})", _MOST_ENTRIES) if entries else []
    among = f"(SELECT record FROM search_entries WHERE id IN {_LISTED})"
    ways = [(f"record IN {among}", [to_json(entries)]), (f"task IN {among}", [to_json(titled)])]
    ways += [(f"{_NAMED} AND actor = ?", [actor]) for actor in names[words[0]]]
    # No index knows of actions, but this reads the journal several times as fast as the filter would.
    ways += [("line GLOB ?", [f'*"action":"{action}*']) for action in actions[words[0]]]
    linking = "record IN (SELECT id FROM links WHERE target BETWEEN ? AND ?)"
    for start in _id_starts(store, words):
        ways += [
            (way, [start, start + _LAST])
            for way in ("record BETWEEN ? AND ?", "task BETWEEN ? AND ?", linking)
        ]
    found: list[int] = []
    for way, values in ways:
        found += (
            seq for (seq,) in store.sql(f"SELECT seq FROM events WHERE {way} LIMIT {_MOST_EVENTS}", *values)
        )
        if len(found) >= _MOST_EVENTS:
            return None
    return found


def _telling(words: Sequence[str]) -> list[str]:
    """The words to look up. One of a letter or two starts so many others that it is a last resort."""
    indexed = [word for word in words if search_index.phrase(word)]
    return [word for word in indexed if len(word.encode()) > 2] or indexed


def _all_of(words: Sequence[str]) -> str:
    return " AND ".join(filter(None, (search_index.phrase(word, prefix=True) for word in words)))


def _entries(store: Store, query: str, most: int) -> list[int] | None:
    each = (f"SELECT rowid FROM search_{one} WHERE search_{one} MATCH ?1" for one in search_index.CORPORA)
    found = [entry for (entry,) in store.sql(f"{' UNION ALL '.join(each)} LIMIT ?2", query, most)]
    return found if len(found) < most else None


def _actors(store: Store) -> list[str]:
    """Everyone who has written an event. It steps through the index from each name to the next."""
    names = f"""WITH RECURSIVE names(actor) AS (
        SELECT min(actor) FROM events WHERE {_NAMED}
        UNION ALL SELECT (SELECT min(actor) FROM events WHERE {_NAMED} AND actor > names.actor)
            FROM names WHERE actor IS NOT NULL
    ) SELECT actor FROM names WHERE actor IS NOT NULL"""
    return [actor for (actor,) in store.sql(names)]


def _id_starts(store: Store, words: Sequence[str]) -> set[str]:
    """How an id starts if one of the words begins it, with or without a prefix such as `wp-`."""
    prefixes = {"", ID_PREFIX, *_prefixes(store)}
    return {
        prefix + spelling
        for prefix in prefixes
        for word in words
        for rest in [word[len(prefix) :] if word.lower().startswith(prefix.lower()) else word]
        for spelling in (rest, rest.lower())
    }


def _prefixes(store: Store) -> Iterator[str]:
    after = ""
    for _ in range(_MOST_PREFIXES):
        (task,) = store.sql("SELECT min(id) FROM tasks WHERE id > ?", after).fetchone()
        if task is None:
            return
        yield (prefix := task[: task.rfind("-") + 1] or task[:1])
        after = prefix + _LAST
