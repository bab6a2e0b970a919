"""Which records have reached which agents: ever, and within the context that each has now.

The tool hook runs some of this on a bare connection, so this module imports nothing that is slow to load.
"""

from waypost.db.unheard import has_stand_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from waypost.db.leases import Sql

# The kinds that hooks bring up unasked, each with the field that holds what it says.
RECALLED = {"decision": "choice", "memory": "text"}


def is_recalling(sql: "Sql") -> bool:
    """Whether the `just_in_time` setting is on, as it is by default."""
    off = "SELECT 1 FROM local_values WHERE key = 'setting.just_in_time' AND value = 'false'"
    return not sql(off).fetchone()


def context_of(sql: "Sql", name: str) -> str:
    """The context that a reply to this name reaches: the agent's, or that of a subagent under its name."""
    return stand_in_for(name) if has_stand_in(sql, name) else name


def stand_in_for(name: str) -> str:
    return f"{name} (subagent)"


def deliver(sql: "Sql", agent: str, records: "Iterable[str]", as_of: int) -> None:
    """Record for good that the agent was told of these, as they stood at the post `as_of`."""
    for record in records:
        sql("REPLACE INTO deliveries (record, agent, as_of) VALUES (?, ?, ?)", record, agent, as_of)


def mention(sql: "Sql", agent: str, records: "Iterable[str]") -> None:
    """Record for good that the agent was shown the start of these."""
    for record in records:
        sql("INSERT OR IGNORE INTO mentions (record, agent) VALUES (?, ?)", record, agent)


def learn(sql: "Sql", context: str, records: "Iterable[str]", last_event: int) -> None:
    """The context now holds these in full, but for any that changed after `last_event`."""
    for record in records:
        sql(
            """INSERT OR IGNORE INTO known (context, record) SELECT ?1, ?2
            WHERE NOT EXISTS (SELECT 1 FROM events WHERE record = ?2 AND seq > ?3)""",
            *(context, record, last_event),
        )


def rewritten(sql: "Sql", record: str, writer: str | None) -> None:
    """The record says something new, which only the agent that wrote it here knows."""
    sql("DELETE FROM known WHERE record = ?", record)
    if writer:
        learn(sql, context_of(sql, writer), [record], last_event(sql))


def forget(sql: "Sql", context: str) -> None:
    """The context was compacted or cleared, so it may have lost any record."""
    sql("DELETE FROM known WHERE context = ?", context)


def knows(sql: "Sql", context: str, record: str) -> bool:
    return bool(sql("SELECT 1 FROM known WHERE context = ? AND record = ?", context, record).fetchone())


def last_event(sql: "Sql") -> int:
    """The place of the journal's newest event, or 0."""
    return int(sql("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0])
