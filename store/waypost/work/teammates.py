"""The agents on a team's other machines. One is addressed as NAME@MACHINE, since names repeat."""

from typing import TYPE_CHECKING

from waypost.db import membership
from waypost.db.call import Call, reading
from waypost.db.events import Event
from waypost.db.local import AgentRow, EventRow
from waypost.db.local_rest import NewsRow
from waypost.db.tables import TaskRow
from waypost.db.unheard import EVERYONE
from waypost.errors import BadInput, Refused
from waypost.util.text import one_line

if TYPE_CHECKING:
    from waypost.db.remote_agents import RemoteAgentRow


def is_joined(call: Call) -> bool:
    return membership.read(call.store.folder) is not None


def elsewhere(call: Call, machine: str | None) -> str | None:
    """The machine, if it is another of the team's. Its folders may be named like those here."""
    return machine if machine not in (None, call.machine) and is_joined(call) else None


def rows(call: Call) -> "list[RemoteAgentRow]":
    """All of them, most recent first. A store that has left its team has none."""
    if not is_joined(call):
        return []
    from waypost.db.remote_agents import RemoteAgentRow as Row

    with call.store.reading():
        return call.store.rows(Row.select().order_by(Row.seen_at.desc(), Row.name, Row.machine))


def address(row: "RemoteAgentRow") -> str:
    return f"{row.name}@{row.machine}"


@reading
def address_of(call: Call, name: str, record: str) -> str:
    """The agent of this name that last wrote to the record. Its machine is added where the team needs it."""
    if not (machines := {row.machine for row in rows(call) if row.name == name}):
        return name
    wrote = EventRow.select(EventRow.line).where(EventRow.record == record, EventRow.actor == name)
    task = call.store.get(TaskRow, record)
    if task and task.claim:
        machine = task.machine
    elif task and task.reserved_for:
        return name
    else:
        line = call.store.scalar(wrote.order_by(EventRow.seq.desc()).limit(1))
        machine = Event.decode(line).origin if line else None
    return f"{name}@{machine}" if machine in (*machines, call.machine) else name


def named(call: Call, name: str) -> "list[RemoteAgentRow]":
    """Those with this name or address."""
    return [row for row in rows(call) if name in (row.name, address(row))]


def local_name(call: Call, name: str) -> str:
    """The name without this machine's."""
    return name.removesuffix(f"@{call.machine}")


def recipient(call: Call, name: str) -> str:
    """Whom a memo to this name is for. A name that agents on two machines answer to is refused."""
    others = [row for row in rows(call) if row.name == name]
    if not others:
        return name
    leases = {address(row): row.expires_at for row in reversed(others)}
    is_own_name = call.caller.is_agent and call.caller.name == name
    if not is_own_name and (own := call.store.get(AgentRow, name)):
        leases[f"{name}@{call.machine}"] = own.expires_at
    found = sorted(one for one, end in leases.items() if end > call.now) or sorted(leases)
    if len(found) > 1:
        raise BadInput(f"{len(found)} agents are named {name}. Name one: {one_line(', '.join(found), 300)}.")
    return found[0] if leases[found[0]] > call.now else name  # one that has gone may come back elsewhere


@reading
def require_here(call: Call, name: str, consequence: str) -> str:
    """The agent's name on this machine. One that runs on another is refused, with the `consequence`."""
    own = local_name(call, name)
    if call.store.get(AgentRow, own) is None and (found := named(call, name)):
        machines = " and ".join(dict.fromkeys(row.machine for row in found))
        raise Refused(f"{found[0].name} runs on {one_line(machines, 200)}, so {consequence}.")
    return own if call.store.get(AgentRow, name) is None and is_joined(call) else name


def unheard_by(call: Call, record: str) -> list[str]:
    """Those at work that are not known to have heard the record's latest change."""
    if not (live := [row for row in rows(call) if row.expires_at > call.now]):
        return []
    posts = EventRow.select(EventRow.line).join(NewsRow, on=NewsRow.event == EventRow.id)
    latest = posts.where(NewsRow.record == record, NewsRow.audience == EVERYONE).order_by(NewsRow.id.desc())
    if not (line := call.store.scalar(latest.limit(1))):
        return []
    event = Event.decode(line)
    return sorted(address(row) for row in live if event.clock >= row.heard_from and event.id not in row.heard)
