"""What waits for an agent: the posts that it has not heard, and a briefing that it is owed.

The tool hook runs these on a bare connection, so this module imports nothing that is slow to load.
"""

from waypost.db.leases import Sql

EVERYONE = ""  # the audience of a post for all agents


def has_news(sql: Sql, name: str) -> bool:
    """Whether any post for the agent, or for everyone, is unheard."""
    found = sql(
        """SELECT 1 FROM agents WHERE name = ?1 AND (
            EXISTS (SELECT 1 FROM news WHERE audience = ?1 AND id > heard_own)
            OR EXISTS (SELECT 1 FROM news WHERE audience = ?2 AND id > heard_all AND actor != ?1)
        )""",
        *(name, EVERYONE),
    )
    return found.fetchone() is not None


def not_woken(sql: Sql) -> list[str]:
    """The agents with a post of their own that they have neither heard nor been woken for."""
    found = sql(
        """SELECT name FROM agents WHERE hooked
        AND EXISTS (SELECT 1 FROM news WHERE audience = name AND id > max(heard_own, woken))"""
    )
    return [name for (name,) in found]


def may_wake(sql: Sql) -> bool:
    """Whether the `wake` setting is on, as it is by default."""
    return not sql("SELECT 1 FROM local_values WHERE key = 'setting.wake' AND value = 'false'").fetchone()


def owes_briefing(sql: Sql, name: str) -> bool:
    """Whether the agent is due a fresh briefing, as after a compaction or a restore."""
    return sql("SELECT 1 FROM agents WHERE name = ? AND owes_briefing", name).fetchone() is not None


def has_stand_in(sql: Sql, name: str) -> bool:
    """Whether a subagent is calling under the agent's name, so that replies do not reach the agent."""
    return sql("SELECT 1 FROM agents WHERE name = ? AND stand_ins > 0", name).fetchone() is not None


def posts(sql: Sql, name: str, limit: int, *, is_own: bool) -> tuple[list[tuple[int, str, str | None]], int]:
    """The newest unheard posts for the agent, or else for everyone, and how many there are in all.

    Each is its id, its record and its event's line, if it has one. The oldest comes first.
    """
    unheard = f"""news.audience = ?1 AND news.actor != ?2
        AND news.id > (SELECT {"heard_own" if is_own else "heard_all"} FROM agents WHERE name = ?2)"""
    asked = (name if is_own else EVERYONE, name)
    (total,) = sql(f"SELECT count(*) FROM news WHERE {unheard}", *asked).fetchone()
    found = sql(
        f"""SELECT news.id, news.record, line FROM news LEFT JOIN events ON events.id = event
        WHERE {unheard} ORDER BY news.id DESC LIMIT ?3""",
        *(*asked, limit),
    )
    return found.fetchall()[::-1], total
