"""What happened lately, the project's counts, and when the person was last at the workstation."""

from datetime import datetime

from waypost import limits
from waypost.db.call import Call, reading
from waypost.errors import BadInput
from waypost.operations import queries
from waypost.results.digest import Digest, Stats
from waypost.util.times import HOUR, local, parse_when, to_datetime, to_milliseconds
from waypost.views import digest as view

SHOWN = 10  # of each list, unless another limit is asked for
SINCE = "24h"
_AWAY_AFTER = 4 * HOUR
_PRESENT_AT = "present_at"


def digest(call: Call, since: str = SINCE, limit: int = SHOWN, *, fresh: bool = True) -> Digest:
    """What needs the person now, and what was done since a time as people type it, such as 7d."""
    limits.filled(since, "time to look back to")
    start = parse_when(since, call.now, past=True)
    if start > call.now:
        raise BadInput(
            f"{local(to_datetime(start))} is still to come. Give a time that has passed, such as 7d."
        )
    if fresh:
        queries.refresh_staleness(call)
        queries.refresh_unmerged(call, retry=True)
    return view.digest(call, start, limit)


def stats(call: Call) -> Stats:
    """How many tasks there are in each status, and how many other records are in force."""
    queries.refresh_unmerged(call, retry=True)
    return view.stats(call)


@reading
def away_since(call: Call) -> datetime | None:
    """When the person was last at the workstation, if that is long enough ago to count as time away."""
    last = call.store.local_value(_PRESENT_AT)
    return to_datetime(last) if last is not None and call.now - last >= _AWAY_AFTER else None


def mark_present(call: Call) -> None:
    """Note that the person is at the workstation. It does not wait for a busy store."""
    with call.store.writing(durable=False, patience=0):
        call.store.set_local_value(_PRESENT_AT, call.now)


def missed(call: Call, since: datetime) -> Digest | None:
    """The digest of the person's time away, or None if nobody else did anything in it."""
    found = view.digest(call, to_milliseconds(since), SHOWN)
    by_others = any(one.name != call.caller.name for one in found.by_agent.items)
    return found if by_others or view.is_anything_raised(call, since) else None
