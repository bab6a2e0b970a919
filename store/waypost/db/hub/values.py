"""What the hub is asked, and what it answers. This module needs no driver."""

from typing import Any, NamedTuple

# A place in the hub's journal, as "number:mark". The mark is random, so a restored hub that has used
# the number again does not match it.
Cursor = str
START: Cursor = ""

ADMIN, WRITER, READER = ACCESS = ("admin", "writer", "reader")
# What a wake-up can be about.
EVENTS, PRESENCE = "events", "presence"


def position(cursor: Cursor | None) -> int:
    """How many events lie before the cursor."""
    return int((cursor or "0").partition(":")[0])


class Fetched(NamedTuple):
    lines: list[str]
    cursor: Cursor
    is_all: bool
    total: int = 0  # the number of the hub's last event


class Asked(NamedTuple):
    """A claim to make. It is granted if the task has no live claim, or has this one.

    A live claim gives way only if it is `over_token`, and is either the asking store's own or is taken.
    """

    task: str
    token: str
    holder: str
    machine: str
    over_token: str | None = None
    take: bool = False
    lease_ms: int | None = None  # None never lapses
    over_fence: int = 0  # the highest fence that the store has seen on the task


class Held(NamedTuple):
    """A claim as the hub has it."""

    task: str
    token: str
    holder: str
    machine: str
    store: str
    fence: int
    ms_left: int | None  # zero or less once it has lapsed, and None if it never does


class Ruling(NamedTuple):
    fences: dict[str, int]  # by task; empty unless all were granted
    holders: list[Held]  # the claims that stood in the way
    fetched: Fetched  # the events after the cursor, read after the ruling


class Agent(NamedTuple):
    """An agent that a store reports. The hub fills in `store` and `machine`."""

    name: str
    ms_left: int
    details: Any = None  # any JSON
    store: str = ""
    machine: str = ""


class Replica(NamedTuple):
    """A store that has reported to the hub."""

    store: str
    machine: str
    role: str
    silent_ms: int


class Presence(NamedTuple):
    claims: list[Held]
    agents: list[Agent]
