"""The doors' side of a claim in a team: ask the relay with no lock held, then run the operation again."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from waypost.db.call import Call, HubNeeded
from waypost.db.grants import Grant, Grants
from waypost.errors import NotFound, Refused, WaypostError
from waypost.team import link

Result = TypeVar("Result")

CLAIM, CATCH_UP, GIVE_BACK = "claim", "catch-up", "give-back"  # the kinds of request

PATIENCE_SECONDS = 5.0
_BRIEF_SECONDS = 2.0  # for a request that the call can do without
_MOST_ROUNDS = 12


def see_through(call: Call, grants: Grants, stop: Exception, operation: Callable[[], Result]) -> Result:
    """Get what stopped the operation from the hub, and run it again, until it succeeds or is refused."""
    try:
        for _ in range(_MOST_ROUNDS):
            if isinstance(stop, HubNeeded) and grants.wanted:
                _claim(call, grants)
            elif not (grants.is_caught_up or grants.failure):
                _catch_up(call, grants)
            else:
                raise stop from None
            call.restart()
            try:
                return operation()
            except (HubNeeded, Refused, NotFound) as again:
                for grant in grants.granted.values():
                    grant.is_used = False
                if not call.may_retry(again):
                    raise
                stop = again
        raise Refused("Others keep claiming the same work first, so nothing was changed. Try again.")
    finally:
        _give_back(call, grants)


def _claim(call: Call, grants: Grants) -> None:
    asked = [*grants.wanted, *grants.instead]
    began = time.monotonic()
    request = {"kind": CLAIM, "asked": asked, "any_one": bool(grants.instead)}
    try:
        ruling: dict[str, Any] = link.ask(call.store.folder, request, PATIENCE_SECONDS)
    except WaypostError as error:
        grants.failure = error
        return
    for one in asked:
        if fence := ruling["fences"].get(one["task"]):
            grants.granted[one["task"]] = Grant(one["token"], fence, began)
    grants.denied |= ruling["holders"]
    grants.is_caught_up = True


def _catch_up(call: Call, grants: Grants) -> None:
    """If the hub is out of reach, the store goes by what it knows."""
    grants.is_caught_up = True
    with suppress(WaypostError):
        link.ask(call.store.folder, {"kind": CATCH_UP}, _BRIEF_SECONDS)


def _give_back(call: Call, grants: Grants) -> None:
    if unused := [grant.token for grant in grants.granted.values() if not grant.is_used]:
        with suppress(WaypostError):  # the relay also finds them itself, a little later
            link.ask(call.store.folder, {"kind": GIVE_BACK, "tokens": unused}, _BRIEF_SECONDS)
