"""The index of anchors: which knowledge in force names which paths. The projection keeps it.

Each pattern is filed under its stem, the path that all its files start with. So a file is tried against
only the patterns of the folders above it. The tool hook runs this on a bare connection, without Peewee.
"""

import json

from waypost.util import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from waypost.db.leases import Sql

KINDS = ("decision", "invariant", "memory", "document")
# Withdrawn records have no anchors. Whether one is superseded depends on another record, so it is asked.
_IN_FORCE = """(kind != 'decision' OR NOT EXISTS (
    SELECT 1 FROM decisions WHERE supersedes = anchors.record AND NOT withdrawn
))"""
_IS_NEW = """kind IN ('decision', 'memory')
    AND NOT EXISTS (SELECT 1 FROM known WHERE context = ? AND known.record = anchors.record)"""
_KEPT = "stem, pattern, clue, breadth, version"
_LAST_CHARACTER = "\U0010ffff"


class Anchor:
    """One pattern of one record, and the file or pattern asked about that it answers."""

    __slots__ = ("asked", "breadth", "kind", "pattern", "record", "version")

    def __init__(self, asked: str, pattern: str, kind: str, record: str, breadth: int, version: int) -> None:
        self.asked, self.pattern, self.kind, self.record = asked, pattern, kind, record
        self.breadth = breadth  # how many patterns the record has
        self.version = version  # of the record: a later change has a higher one


def covering(sql: "Sql", files: "Iterable[str]", *, new_to: str | None = None) -> list[Anchor]:
    """The anchors that cover these files: the most specific first, then those of records with few, then new.

    A record comes once for each of its patterns and each file. With `new_to`, they are only of the
    decisions and memories which that context does not hold.
    """
    found = [one for file in dict.fromkeys(files) for one in _covering(sql, file, new_to)]
    depths = {pattern: globs.specificity(pattern) for pattern in {one.pattern for one in found}}
    return sorted(found, key=lambda one: (-depths[one.pattern], one.breadth, -one.version))


def _covering(sql: "Sql", file: str, new_to: str | None) -> list[Anchor]:
    stems = globs.stems_above(file.encode(errors="replace").decode())
    near = sql(
        f"""SELECT pattern, kind, record, breadth, version FROM anchors
        WHERE stem IN ({",".join("?" * len(stems))}) AND instr(?, clue)
        AND {_IN_FORCE if new_to is None else f"CASE WHEN {_IS_NEW} THEN {_IN_FORCE} END"}""",
        *(*stems, stems[-1], *([] if new_to is None else [new_to])),
    ).fetchall()
    covers = {pattern: globs.matches(pattern, file) for pattern in {row[0] for row in near}}
    return [Anchor(file, *row) for row in near if covers[row[0]]]


def overlapping(sql: "Sql", patterns: "Iterable[str]") -> dict[str, list[Anchor]]:
    """For each of these patterns, the anchors that could share a file with it.

    The number of different records in a list says how rare that pattern is.
    """
    found = {}
    for asked in dict.fromkeys(patterns):
        start = globs.start(asked)
        near = sql(
            """SELECT pattern FROM anchors WHERE stem IN (SELECT value FROM json_each(?))
            UNION SELECT pattern FROM anchors WHERE stem BETWEEN ? AND ?""",
            *(json.dumps(globs.stems_above(globs.stem(asked))), start, start + _LAST_CHARACTER),
        )
        found[asked] = _of(sql, asked, [one for (one,) in near.fetchall() if globs.overlap([asked], [one])])
    return found


def near(sql: "Sql", paths: "Iterable[str]") -> list[str]:
    """The records with an anchor above or inside any of these paths or patterns, as `KIND ID`.

    It is a first sifting, in one query however many paths there are: some will not match.
    """
    starts = {globs.start(one.encode(errors="replace").decode()) for one in paths}
    stems = {stem for start in starts for stem in globs.stems_above(start)}
    found = sql(
        """SELECT kind || ' ' || record FROM anchors WHERE stem IN (SELECT value FROM json_each(?1))
        UNION SELECT kind || ' ' || record FROM json_each(?2) CROSS JOIN anchors
        WHERE stem BETWEEN value AND value || ?3""",
        *(json.dumps([*stems]), json.dumps([*starts]), _LAST_CHARACTER),
    )
    return [key for (key,) in found]


def _of(sql: "Sql", asked: str, patterns: list[str]) -> list[Anchor]:
    if not patterns:
        return []
    found = sql(
        f"""SELECT pattern, kind, record, breadth, version FROM anchors
        WHERE (stem, pattern) IN (SELECT value, key FROM json_each(?)) AND {_IN_FORCE}""",
        json.dumps({pattern: globs.stem(pattern) for pattern in patterns}),
    )
    return [Anchor(asked, *row) for row in found]


def keep(sql: "Sql", kind: str, record: str, row: "Mapping[str, Any] | None") -> None:
    """Make the record's anchors those of its row."""
    sql("DELETE FROM anchors WHERE record = ? AND kind = ?", record, kind)
    for anchor in _wanted(row):
        sql(
            f"INSERT INTO anchors (record, kind, {_KEPT}) VALUES (?, ?, ?, ?, ?, ?, ?)", record, kind, *anchor
        )


def are_kept(sql: "Sql", kind: str, record: str, row: "Mapping[str, Any] | None") -> bool:
    """Whether the record's anchors are those of its row."""
    return set(sql(f"SELECT {_KEPT} FROM anchors WHERE record = ? AND kind = ?", record, kind)) == _wanted(
        row
    )


def _wanted(row: "Mapping[str, Any] | None") -> set[tuple[str, str, str, int, int]]:
    if row is None or row["withdrawn"]:
        return set()
    patterns = set(row["paths"])
    return {(globs.stem(one), one, globs.clue(one), len(patterns), row["version"]) for one in patterns}
