"""What a sync did, in words."""

from waypost.hints import Hint, Wording, as_command
from waypost.render.layout import advice, joined, lines
from waypost.results import Destination, Synced
from waypost.util.text import counted, one_line

_PLURALS = {"memory": "memories"}


def consent(place: Destination) -> str:
    return (
        f"This pushes all of this project's memory to the branch {place.branch} at {place.remote} "
        f"({place.address}). Whoever can read that repository can read it."
    )


def synced(done: Synced, wording: Wording = as_command) -> str:
    events = counted(done.sent, "event")
    if done.remote is None:
        sent = done.sent and f"Committed {events} to the branch {done.branch}. There is no remote to push to."
    else:
        sent = done.sent and f"Sent {events} to {done.remote}."
    return lines(
        lines(received(done), sent) or f"Nothing new {f'at {done.remote}' if done.remote else 'to commit'}.",
        done.unsent and f"{counted(done.unsent, 'event')} not sent yet.",
        done.conflicts
        and advice(
            wording,
            f"{counted(done.conflicts, 'conflict')} to settle in the Inbox.",
            Hint("list them", "conflicts"),
        ),
    )


def received(done: Synced) -> str:
    if not done.received:
        return ""
    machines = one_line(", ".join(done.machines), 80)
    kinds = sorted(done.records.items(), key=lambda item: -item[1])
    records = (counted(count, one_line(kind, 30), _PLURALS.get(kind)) for kind, count in kinds[:12])
    source = machines and f" from {machines}"
    return f"Received {counted(done.received, 'event')}{source}: {joined(*records, by=', ')}."
