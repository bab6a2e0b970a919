"""The agents that have been seen."""

from datetime import datetime
from typing import TYPE_CHECKING

from waypost.records import (
    ClaimState,
    Task,
)
from waypost.results.trails import Trail
from waypost.util.frozen import Frozen

if TYPE_CHECKING:
    from waypost.results.attention import Doing


class SeenAgent(Frozen):
    name: str
    host: str | None
    worktree: str | None
    state: ClaimState
    last_seen: datetime
    hooked: bool  # a hook has fired for it
    machine: str | None = None  # for an agent of another of the team's stores

    @property
    def address(self) -> str:
        """What tells it from an agent of the same name elsewhere."""
        return f"{self.name}@{self.machine}" if self.machine else self.name


class Member(SeenAgent):
    claims: tuple[Task, ...]
    trail: Trail | None = None  # the one that it added to last
    doing: "Doing | None" = None  # unless it has lapsed
    free: bool = False  # it is there, and has no work
