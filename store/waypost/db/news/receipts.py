"""The record of who has heard what."""

from waypost.db import leases
from waypost.db.call import Call
from waypost.db.news.unheard import EVERYONE
from waypost.errors import StoreError
from waypost.results import Receipt


def acknowledge(call: Call, receipt: Receipt) -> None:
    """Record that the calling agent has heard what the receipt covers."""
    store, name = call.store, call.caller.name
    if not call.caller.is_agent or receipt == Receipt():
        return
    try:
        with store.writing(durable=False, patience=leases.RENEWAL_PATIENCE_SECONDS):
            store.sql(
                """UPDATE agents SET heard_own = max(heard_own, ?), heard_all = max(heard_all, ?),
                owes_briefing = owes_briefing AND NOT ? WHERE name = ?""",
                *(receipt.own, receipt.general, receipt.briefed, name),
            )
            for record in receipt.records:
                store.sql(
                    "REPLACE INTO deliveries (record, agent, as_of) VALUES (?, ?, ?)",
                    record,
                    name,
                    receipt.as_of,
                )
            store.mark_changed()
    except StoreError:
        return  # the reply stands, and its news comes again


def last_post(call: Call) -> int:
    """The id of the newest post, or 0."""
    return int(call.store.sql("SELECT coalesce(max(id), 0) FROM news").fetchone()[0])


def unheard_by(call: Call, record: str) -> tuple[str, ...]:
    """The agents at work here that no news or briefing has told the record's latest change."""
    found = call.store.sql(
        """SELECT name FROM agents,
            (SELECT max(id) AS post, actor FROM news WHERE record = ?1 AND audience = ?2)
        WHERE expires_at > ?3 AND name != actor AND NOT EXISTS (
            SELECT 1 FROM deliveries WHERE record = ?1 AND agent = name AND as_of >= post
        ) ORDER BY name""",
        *(record, EVERYONE, call.now),
    )
    return tuple(name for (name,) in found)
