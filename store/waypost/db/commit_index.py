"""The index from a commit to the tasks whose states name it. It follows the events, and only ever grows."""

from collections.abc import Iterable

from waypost.db.events import FORMAT, Event
from waypost.db.merge import STATE
from waypost.db.store import Store

MADE = "made"  # the key of a state that lists a claim's commits with their marks, once it has ended
MARK = "mark"
LEFT = "left"  # the commit that work was submitted or closed at
MERGED = "merged"  # the field of a task that says which commit its work was merged as, and where


def note(store: Store, events: Iterable[Event]) -> None:
    """File the commits that these events name."""
    for event in events:
        if event.kind == "task" and event.v <= FORMAT:
            named: list[tuple[str, object]] = []
            if isinstance(state := event.fields.get(STATE), dict):
                if isinstance(made := state.get(MADE), dict):
                    named += [*((MADE, one) for one in made), *((MARK, mark) for mark in made.values())]
                if state.get("status") in ("review", "closed"):
                    named.append((LEFT, state.get("commit")))
            if isinstance(merged := event.fields.get(MERGED), dict):
                named.append((MERGED, merged.get("commit")))
            for role, name in named:
                if isinstance(name, str) and name.isascii() and name.isalnum():
                    insert = "INSERT OR IGNORE INTO task_commits (role, name, at, task) VALUES (?, ?, ?, ?)"
                    store.sql(insert, role, name, event.at, event.record)
