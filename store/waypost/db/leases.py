"""An agent's lease: renewing it, and finding the claims under it that are due a checkpoint.

The after-tool hook runs these on a bare connection, so this module imports nothing that is slow to load.
"""

from collections.abc import Callable

from waypost.db.location import Cursor

Sql = Callable[..., Cursor]

LEASE_MINUTES = 30
CHECKPOINT_MINUTES = 20
# A renewal is a write, so calls in quick succession share one; and a stuck writer must not stop reads.
RENEWAL_PATIENCE_SECONDS = 1.0
_RENEW_EVERY = 5_000
_MINUTE = 60_000


def _minutes(setting: str, default: int) -> str:
    stored = f"SELECT CAST(value AS INTEGER) FROM local_values WHERE key = 'setting.{setting}'"
    return f"(coalesce(({stored}), {default}) * {_MINUTE})"


def session_agent(sql: Sql, key: str) -> str | None:
    """The name given to a host's session, if any."""
    found = sql("SELECT agent FROM host_sessions WHERE key = ?", key).fetchone()
    return found[0] if found else None


def is_fresh(sql: Sql, name: str, now: int, *, hooked: bool = False) -> bool:
    """Whether renewing now would change nothing that matters."""
    fresh = sql(
        f"""SELECT 1 FROM agents WHERE name = ?1 AND ?2 - seen_at BETWEEN 0 AND {_RENEW_EVERY - 1}
        AND expires_at > ?2 AND waiting_since IS NULL AND prompt IS NULL AND hooked >= ?3""",
        *(name, now, hooked),
    )
    return fresh.fetchone() is not None


def renew(
    sql: Sql,
    name: str,
    host: str | None,
    worktree: str | None,
    now: int,
    *,
    hooked: bool = False,
    by_subagent: bool = False,
) -> None:
    """Restart the lease, which also revives the lapsed claims that nobody took.

    A call of the agent's own shows that its permission prompt is over.
    What was said to everyone before an agent came is no news to it: its briefing has that.
    """
    # The clock was set back: without this, a dead agent would keep its claims until it caught up.
    sql(
        f"""UPDATE agents SET expires_at = expires_at - (seen_at - ?1), seen_at = ?1,
        waiting_since = min(waiting_since, ?1) WHERE seen_at > ?1 + {_MINUTE}""",
        now,
    )
    sql(
        f"""INSERT INTO agents (name, host, worktree, seen_at, expires_at, hooked, heard_all)
        VALUES (?1, ?2, ?3, ?4, ?4 + {_minutes("lease_minutes", LEASE_MINUTES)}, ?5,
            (SELECT coalesce(max(id), 0) FROM news))
        ON CONFLICT (name) DO UPDATE SET host = coalesce(?2, host), worktree = coalesce(?3, worktree),
            seen_at = ?4, expires_at = excluded.expires_at, waiting_since = NULL, hooked = hooked OR ?5,
            prompt = CASE WHEN ?6 THEN prompt END""",
        *(name, host, worktree, now, hooked, by_subagent),
    )


def overdue_checkpoints(sql: Sql, name: str, now: int) -> list[tuple[str, int]]:
    """The agent's tasks that have gone long without a checkpoint or a reminder, each with since when."""
    patience = _minutes("checkpoint_minutes", CHECKPOINT_MINUTES)
    return sql(
        f"""SELECT id, recorded FROM (
            SELECT id, reminded_at, max(since, coalesce((
                SELECT max(created_at) FROM checkpoints WHERE task = tasks.id
            ), 0)) AS recorded
            FROM tasks JOIN leases ON leases.task = tasks.id AND leases.claim = tasks.claim
            WHERE leases.agent = ?1 AND held_until <= ?2
        ) WHERE {patience} > 0 AND recorded <= ?2 - {patience} AND reminded_at <= recorded""",
        *(name, now),
    ).fetchall()


def keeps_trail(sql: Sql) -> bool:
    """Whether the `trail` setting is on, as it is by default."""
    return not sql("SELECT 1 FROM local_values WHERE key = 'setting.trail' AND value = 'false'").fetchone()


def current_task(sql: Sql, name: str) -> str | None:
    """The task that the agent claimed last, of those that it holds."""
    held = """SELECT id FROM tasks WHERE claim IS NOT NULL AND holder = ?1
        AND (store IS NULL OR claim IN (SELECT claim FROM leases WHERE agent = ?1))
        ORDER BY since DESC LIMIT 1"""
    found = sql(held, name).fetchone()
    return found[0] if found else None
