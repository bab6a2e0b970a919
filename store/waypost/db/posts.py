"""Posts of news: who should hear of an event, and who has heard.

The audience is settled as the event arrives, so that asking for news is one index probe.
"""

from collections.abc import Iterable, Sequence

from waypost.db import deliveries, leases
from waypost.db.events import AGENT, PERSON, UNDO, Event, to_json
from waypost.db.store import Store
from waypost.db.unheard import EVERYONE
from waypost.errors import StoreError
from waypost.records import ALL
from waypost.results import Receipt
from waypost.system.processes import this_machine

_BINDING = ("decision", "invariant")
_CORRECTABLE = ("memory", "document")
_ON_A_CLAIM = ("task", "link", "note", "checkpoint")
_QUIET_ACTIONS = ("endorse", "confirm", "seen", "absorb", "merge-earlier")
# For these kinds, the column that names who hears of each event.
_ADDRESSED = {"memo": '"to"', "question": "author", "proposal": "author"}

Holders = dict[str, str]


def holders(store: Store, events: Sequence[Event]) -> Holders:
    """Who holds, is meant to get, or has submitted the tasks that these events are about."""
    return _holders(store, [*{e.task for e in events if e.kind in _ON_A_CLAIM or e.action == "answer"}])


def _holders(store: Store, tasks: Sequence[str | None]) -> Holders:
    """Those who work in another of the team's stores are left out, since an agent here may have the name."""
    found = store.sql(
        """SELECT id, coalesce(holder, reserved_for, iif(status = 'review', handed_off_by, NULL)) AS name,
            store, machine,
            reserved_for IS NOT NULL OR claim IN (SELECT claim FROM leases WHERE task = id AND agent != '')
        FROM tasks
        WHERE id IN (SELECT value FROM json_each(?)) AND name IS NOT NULL""",
        to_json(tasks),
    )
    return {
        task: name
        for task, name, home, machine, is_for_here in found.fetchall()
        if is_for_here or not _is_elsewhere(store, name, home, machine)
    }


def _is_elsewhere(store: Store, name: str, home: str | None, machine: str | None) -> bool:
    if home is None:
        return machine not in (None, this_machine()) and _is_teammate(store, name, machine or "")
    from waypost.db import membership

    joined = membership.read(store.folder)
    return joined is not None and joined.store != home


def _is_here(store: Store, task: str) -> bool:
    return task in _holders(store, [task])


def post_overruled(store: Store, history: Sequence[Event], event: Event) -> None:
    """Post a claim that was granted elsewhere, once, for the agents whose work it overrules."""
    from waypost.db import fencing

    for name in {one.actor for one in fencing.overruled(history, event)}:
        store.sql(
            """INSERT INTO news (audience, actor, record, event) SELECT ?1, '', ?2, ?3
            WHERE NOT EXISTS (SELECT 1 FROM news WHERE record = ?2 AND audience = ?1 AND event = ?3)""",
            *(name, event.record, event.id),
        )


def post(
    store: Store,
    events: Sequence[Event],
    before: Holders,
    shifted: Iterable[tuple[str, str]],
    *,
    is_local: bool,
) -> None:
    """Post each event for those whom it concerns, and tell the holders of the `shifted` tasks.

    `before` has the holders from before the events. `shifted` are the claimed tasks that they held or freed.
    """
    after = holders(store, events)
    posts: list[tuple[str, str, str, str | None]] = []
    for event in events:
        # A `when` line, or its undoing, changes nothing that anyone must do.
        if (
            event.action in _QUIET_ACTIONS
            or (len(event.fields) == 1 and "when" in event.fields)
            or event.fields.get("with_verdict")  # the verdict's news lists these comments
            or _undoes_the_unsaid(store, event)
        ):
            continue
        if is_in_full(event):
            is_writer_here = is_local and event.actor_kind == AGENT
            deliveries.rewritten(store.sql, event.record, event.actor if is_writer_here else None)
        # The same name on another machine is another agent.
        is_from_here = is_local or event.actor_kind != AGENT or event.origin == this_machine()
        sender = event.actor if is_from_here else f"{event.actor}@{event.origin}"
        if _concerns_everyone(event):
            posts.append((EVERYONE, sender, event.record, event.id))
        if (addressee := _addressee(store, event)) not in (None, sender):
            posts.append((addressee or EVERYONE, sender, event.record, event.id))
        # The task may have changed hands since the question was asked.
        heir = after.get(event.task or "") if event.action == "answer" else None
        if heir and heir not in (addressee, sender):
            posts.append((heir, sender, event.record, event.id))
        if event.kind in _ON_A_CLAIM and event.task and (event.task in before or event.task in after):
            actor = event.actor if is_local else ""
            names = {before.get(event.task), after.get(event.task)} - {actor}
            posts += [(name, actor, event.task, event.id) for name in names if name]
    actors = {event.actor for event in events}
    posts += [
        (holder, "", task, None) for task, holder in shifted if actors != {holder} and _is_here(store, task)
    ]
    store.sql_each("INSERT INTO news (audience, actor, record, event) VALUES (?, ?, ?, ?)", posts)


def is_in_full(event: Event) -> bool:
    """Whether the event holds what a decision or a memory says."""
    return deliveries.RECALLED.get(event.kind) in event.fields


def _undoes_the_unsaid(store: Store, event: Event) -> bool:
    """Whether it takes back what was never news."""
    if not event.batch.startswith(UNDO):
        return False
    undone = store.sql(
        """SELECT json_extract(line, '$.action'), json_extract(line, '$.fields.with_verdict') FROM events
        WHERE record = ? AND json_extract(line, '$.batch') = ?""",
        *(event.record, event.batch.removeprefix(UNDO)),
    ).fetchall()
    return bool(undone) and all(action in _QUIET_ACTIONS or with_verdict for action, with_verdict in undone)


def _concerns_everyone(event: Event) -> bool:
    is_correction = (
        event.kind in _CORRECTABLE
        and event.actor_kind == PERSON
        and bool(event.replaces or event.fields.get("withdrawn"))
    )
    return event.kind in _BINDING or is_correction


def _addressee(store: Store, event: Event) -> str | None:
    if event.kind not in _ADDRESSED:
        return None
    found = store.sql(
        f"SELECT {_ADDRESSED[event.kind]} FROM {event.kind}s WHERE id = ?", event.record
    ).fetchone()
    if found is None:
        return None
    if event.kind == "memo":
        return EVERYONE if found[0] == ALL else str(found[0]).removesuffix(f"@{this_machine()}")
    first = store.sql("SELECT line FROM events WHERE record = ? ORDER BY seq", event.record).fetchone()
    asked_on = Event.decode(first[0]).origin if first else event.origin
    # Whoever asks on one machine is not to hear of it under the same name on another.
    is_elsewhere = asked_on != this_machine() and (
        (event.origin, event.actor) == (asked_on, found[0]) or _is_teammate(store, found[0], asked_on)
    )
    return None if is_elsewhere else str(found[0])


def _is_teammate(store: Store, name: str, machine: str) -> bool:
    return bool(
        store.sql("SELECT 1 FROM remote_agents WHERE name = ? AND machine = ?", name, machine).fetchone()
    )


def acknowledge(store: Store, name: str, receipt: Receipt) -> None:
    """Record that the agent has heard what the receipt covers."""
    if receipt == Receipt():
        return
    try:
        with store.writing(durable=False, patience=leases.RENEWAL_PATIENCE_SECONDS):
            context = deliveries.context_of(store.sql, name)
            deliveries.deliver(store.sql, context, receipt.records, receipt.as_of)
            deliveries.mention(store.sql, context, receipt.mentioned)
            deliveries.learn(store.sql, context, receipt.in_full, receipt.last_event)
            if context != name:
                return
            store.sql(
                """UPDATE agents SET heard_own = max(heard_own, ?), heard_all = max(heard_all, ?),
                owes_briefing = owes_briefing AND NOT ?, briefed = briefed OR ? WHERE name = ?""",
                *(receipt.own, receipt.general, receipt.briefed, receipt.briefed, name),
            )
            store.mark_changed()
    except StoreError:
        return  # the reply stands, and its news comes again


def last_post(store: Store) -> int:
    """The id of the newest post, or 0."""
    return int(store.sql("SELECT coalesce(max(id), 0) FROM news").fetchone()[0])


def unheard_by(store: Store, record: str, now: int) -> tuple[str, ...]:
    """The agents at work here that no news or briefing has told the record's latest change."""
    found = store.sql(
        """SELECT name FROM agents,
            (SELECT max(id) AS post, actor FROM news WHERE record = ?1 AND audience = ?2)
        WHERE expires_at > ?3 AND name != actor AND NOT EXISTS (
            SELECT 1 FROM deliveries WHERE record = ?1 AND agent = name AND as_of >= post
        ) ORDER BY name""",
        *(record, EVERYONE, now),
    )
    return tuple(name for (name,) in found)
