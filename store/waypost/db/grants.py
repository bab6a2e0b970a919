"""In a joined store, a new claim needs the hub's grant, and every state carries its task's fence.

Nothing here waits for the network. An operation that lacks a grant is rolled back, and run again with it.
"""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from waypost.db.events import random_id
from waypost.db.hub.errors import HubUnreachable
from waypost.db.tables import TaskRow
from waypost.errors import Refused, WaypostError
from waypost.hints import Hint

# A claimer uses its grant within this time or not at all, so that the relay can give back one that is older.
USABLE_SECONDS = 20.0
# These replace a claim only because it has lapsed, which for another store's is the hub's to say.
_OVER_THE_LAPSED = ("claim", "take", "reserve")

Asked = dict[str, Any]  # one claim of a request to the relay


class Grant:
    """The hub's word that a token holds a task, under a fence."""

    def __init__(self, token: str, fence: int, asked_at: float) -> None:
        self.token = token
        self.fence = fence
        self.asked_at = asked_at  # on the monotonic clock
        self.is_used = False


class Grants:
    """What one call wants of the hub and has had from it. It outlasts each run of the operation."""

    def __init__(self, store_id: str, machine: str) -> None:
        self.store_id = store_id
        self.machine = machine
        self.granted: dict[str, Grant] = {}
        self.denied: dict[str, str] = {}  # by task, who has it
        self.failure: WaypostError | None = None  # why the hub could not be asked
        self.is_caught_up = False
        self.begin_run()

    def begin_run(self) -> None:
        """Forget what the last run wanted, since it was rolled back."""
        self.wanted: list[Asked] = []
        self.instead: list[Asked] = []  # claims that would do as well as the one that is wanted, best first
        self.offline = False
        self.takes: set[str] = set()
        for grant in self.granted.values():
            grant.is_used = False

    def stamped(
        self, row: TaskRow | None, action: str, state: Mapping[str, Any] | None, *, is_here: bool
    ) -> dict[str, Any]:
        """The state with its fence and its store, and with the granted token if it brings a new claim.

        `is_here` says that the claim which the task has now was made in this store.
        """
        state = dict(state or {"status": "open"})
        state.pop("grant", None)
        fence = row.fence if row else 0
        if state.get("handed_off_by") and not state.get("claim"):
            state.setdefault("store", (row and row.store) or self.store_id)
        if row and (state.get("claim") not in (None, row.claim) or action == "reserve"):
            if state.get("machine") == self.machine:
                state.setdefault("store", self.store_id)
            if self.offline:
                _require_none_elsewhere(row, is_here)
            elif grant := self._grant(row, action, state, is_here):
                # Even a claim that is put back has a new token, since the hub may have heard the old one end.
                state["claim" if state.get("claim") else "grant"], fence = grant.token, grant.fence
        state.pop("fence", None)
        return state | {"fence": fence} if fence else state

    def accept_instead(self, rows: Sequence[tuple[TaskRow, bool]], holder: str) -> None:
        """Let the hub grant one of these if the wanted task is gone. Each comes with its `is_here`."""
        self.instead = [self._asked(row, "claim", {"holder": holder}, is_here) for row, is_here in rows]

    def _grant(self, row: TaskRow, action: str, state: Mapping[str, Any], is_here: bool) -> Grant | None:
        grant = self.granted.get(row.id)
        if grant and grant.fence > row.fence and time.monotonic() - grant.asked_at < USABLE_SECONDS:
            grant.is_used = True
            return grant
        if self.failure:
            raise self._unclaimed(row, action, self.failure)
        if row.id in self.denied:
            taking = [Hint("take it anyway", "claim", row.id, take=True)] * (action in ("claim", "take"))
            raise Refused(f"{row.id} is claimed by {self.denied[row.id]}. Pick other work.", *taking)
        self.wanted.append(self._asked(row, action, state, is_here))
        return None

    def _asked(self, row: TaskRow, action: str, state: Mapping[str, Any], is_here: bool) -> Asked:
        earlier = self.granted.get(row.id)
        replaced = row.claim if is_here or action not in _OVER_THE_LAPSED else None
        return {
            "task": row.id,
            "token": random_id(10),
            "holder": str(state.get("holder") or "a starting agent"),
            "machine": str(state.get("machine") or self.machine),
            "over": earlier.token if earlier and earlier.fence > row.fence else replaced,
            "take": row.id in self.takes,
            "fence": row.fence,
        }

    @staticmethod
    def _unclaimed(row: TaskRow, action: str, failure: WaypostError) -> Refused:
        hints = failure.hints
        if isinstance(failure, HubUnreachable) and action in ("claim", "take"):
            hints = (Hint("claim it unchecked, and yield to any rival", "claim", row.id, offline=True),)
        return Refused(f"{row.id} is unchanged, since a claim needs the team's hub. {failure.cause}", *hints)


def _require_none_elsewhere(row: TaskRow, is_here: bool) -> None:
    """Cut off from the hub, a store sees every other's lease run out, whether it has or not."""
    if row.claim and not is_here:
        raise Refused(
            f"{row.id} is claimed by {row.holder} on {row.machine}, and only the hub can give it to another. "
            "Pick other work."
        )
