"""What an agent said before it was killed in mid-turn, which only its host's transcript holds."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from waypost.callers import presence
from waypost.db import leases
from waypost.db import trail as stored
from waypost.db.call import Call
from waypost.results import Captured, Trail
from waypost.util.times import to_datetime


def added_to(call: Call, trails: Iterable[Trail]) -> tuple[Trail, ...]:
    """The trails, each with its transcript's last message if its agent is not seen to be running."""
    return tuple(_completed(call, trail) for trail in trails)


def _completed(call: Call, trail: Trail) -> Trail:
    found = stored.read(call.store.folder, call.now, agent=trail.agent, task=trail.task)
    kept = next((one for one in found if one["task"] == trail.task and "transcript" in one), None)
    if not kept or not leases.keeps_trail(call.store.sql) or presence.of(call, trail.agent) == "running":
        return trail
    text, written_at = stored.last_words(kept)
    if not text or (trail.message and trail.message.text == text):
        return trail
    try:
        at = min(datetime.fromisoformat(written_at), to_datetime(call.now))
    except (ValueError, TypeError):
        at = trail.at
    return replace(trail, message=Captured(text=text, at=at))
