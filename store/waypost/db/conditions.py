"""The conditions of the partial indexes, as Peewee nodes, and other terms that Peewee cannot spell.

SQLite uses a partial index only for a query that spells its condition alike, with no bound value in it.
The columns are unqualified, so in a join they must belong to one table alone.
"""

from typing import Any

from peewee import SQL, NodeList

# What was imported as ephemeral has its place beyond the closed tasks, where no list or count reaches.
FIRST_EPHEMERAL_PLACE = 12 * 2**58

# Tasks
OFFERED: Any = SQL("offered")
PLAINLY_OFFERED: Any = SQL("offered AND NOT held_until AND claim IS NULL AND NOT reserved_until")
CONDITIONALLY_OFFERED: Any = SQL("offered AND (held_until OR claim IS NOT NULL OR reserved_until)")
HELD: Any = SQL("held_until AND status != 'closed'")
CLAIMED: Any = SQL("claim IS NOT NULL")
LASTING: Any = SQL(f"+place < {FIRST_EPHEMERAL_PLACE}")
EPIC: Any = SQL("type = 'epic'")
IN_REVIEW: Any = SQL("status = 'review'")
# Checkpoints
UNREAD_HANDOFF: Any = SQL("type = 'handoff' AND NOT seen")
# Knowledge
HAS_PATHS: Any = SQL("paths != '[]'")
WITHDRAWN: Any = SQL("withdrawn")
WARNED: Any = SQL("(repeats != '[]' OR contradicts != '[]')")
RULED_ON: Any = SQL("ruled_on != '[]'")
REVIEWED: Any = SQL("reviewed")
UNREVIEWED: Any = SQL("NOT reviewed AND NOT seen AND NOT withdrawn")
# The decisions that are replaced. It is in most queries of them, and Peewee is slow to spell a subquery.
SUPERSEDED_IDS: Any = SQL("(SELECT supersedes FROM decisions WHERE supersedes > '' AND NOT withdrawn)")

ROWID: Any = SQL("rowid")  # the order in which rows were inserted


def unindexed(column: Any) -> Any:
    """The column as `+column`, which keeps SQLite from choosing its index over a better one."""
    return NodeList((SQL("+"), column), glue="")


def elements(json_list: Any) -> Any:
    """The values of a JSON list, such as a `TextsField`, as the right side of `in_`."""
    return NodeList((SQL("(SELECT value FROM json_each("), json_list, SQL("))")), glue="")


def has_element(json_list: Any, text: str) -> Any:
    """The condition that a JSON list holds this text, in any case."""
    return NodeList((SQL("? COLLATE NOCASE IN", [text]), elements(json_list)))
