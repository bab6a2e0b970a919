"""A briefing, and what a reply told its agent."""

from collections.abc import Mapping

from waypost.records import (
    News,
)
from waypost.util.frozen import Frozen
from waypost.util.tuples import NamedTuple


class Line(Frozen):
    id: str | None
    text: str
    reasons: tuple[str, ...] = ()  # why a decision or a memory was chosen


class Part(Frozen):
    """One section as it was shown. `command` shows what was left out."""

    items: tuple[Line, ...]
    total: int
    left_out: int
    command: str


class Briefing(Frozen):
    """`complete` is False when even the invariants and the next step did not fit."""

    agent: str
    text: str
    bytes: int
    budget: int
    complete: bool
    sections: Mapping[str, Part]


class Receipt(NamedTuple):
    """What a reply told its agent. It is recorded once the reply is out, so a crash only repeats news."""

    own: int = 0  # the last post to this agent that it covered
    general: int = 0  # the last post to everyone
    records: tuple[str, ...] = ()  # those named, not merely counted
    as_of: int = 0
    briefed: bool = False
    in_full: tuple[str, ...] = ()  # the records whose whole text it gave
    last_event: int = 0  # the journal's end when they were read
    mentioned: tuple[str, ...] = ()  # the knowledge that a briefing gave only the start of

    def joined(self, other: "Receipt") -> "Receipt":
        """This one, with the records of another that goes out in the same reply."""
        first = min(
            (one for one in (self, other) if one.records), key=lambda one: one.last_event, default=self
        )
        return self._replace(
            records=self.records + other.records,
            in_full=self.in_full + other.in_full,
            as_of=first.as_of,
            last_event=first.last_event,
        )


class Delivery(NamedTuple):
    items: tuple[News, ...] = ()
    receipt: Receipt = Receipt()
