"""What must be true of a team. Each check yields its problems.

They compare what agents were told with plain SQL on each database, and run none of Waypost's code.
"""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing


def query(folder, sql, *parameters):
    with closing(sqlite3.connect(folder / "waypost.db", timeout=60)) as connection:
        return connection.execute(sql, parameters).fetchall()


def journal(folder):
    return {line for (line,) in query(folder, "SELECT line FROM events")}


def two_holders(ledger, lines):
    """Neither the agents nor any journal may know of a second claim."""
    holders, claims = defaultdict(set), defaultdict(set)
    for who, task in ledger.told["holds"]:
        holders[task].add(who)
    for event in map(json.loads, lines):
        if event["record"] in holders and (token := event["fields"].get("state", {}).get("claim")):
            claims[event["record"]].add(token)
    for task, told in holders.items():
        if len(told) > 1 or len(claims[task]) > 1:
            yield f"{task} had two holders: {len(claims[task])} claims, and {sorted(told)} were told so"


def lost(ledger, name, folder):
    """A store has every write that any store acknowledged."""
    closed = query(folder, "SELECT reason, id FROM tasks WHERE status = 'closed'")
    missing = {
        "task": ledger.subjects("created") - {task for (task,) in query(folder, "SELECT id FROM tasks")},
        "note": ledger.subjects("noted") - {text for (text,) in query(folder, "SELECT text FROM notes")},
        "close": set(ledger.told["closed"]) - set(closed),
    }
    for kind, writes in missing.items():
        yield from (f"{name} lacks an acknowledged {kind}: {write}" for write in writes)


def unequal(journals):
    """`journals` has the lines of each store, and of the hub, by name."""
    everything = set().union(*journals.values())
    for name, lines in journals.items():
        if lacks := everything - lines:
            yield f"The journal of {name} lacks {len(lacks):,} of {len(everything):,} events: {min(lacks)}"


def tasks_differ(folders):
    states = "SELECT id, status, holder, claim, reason FROM tasks"
    (first, expected), *others = ((name, set(query(folder, states))) for name, folder in folders.items())
    for name, found in others:
        if found != expected:
            yield f"{name} and {first} differ on a task: {min(map(str, found ^ expected))}"
