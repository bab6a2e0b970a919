"""Where two clones disagree, with every side to choose from."""

from collections.abc import Iterator
from typing import Any, Literal

from peewee import fn

from waypost.db import journal, rows
from waypost.db.call import Call, reading
from waypost.db.events import Event, derived_id, to_json
from waypost.db.lookups import ConflictRow
from waypost.db.merge import STATE
from waypost.db.prepared import prepared
from waypost.db.tables import RECORD_TABLES, DecisionRow, LinkRow, TaskRow
from waypost.errors import BadInput, NotFound
from waypost.hints import Hint
from waypost.knowledge import decisions
from waypost.records import Page
from waypost.results import Conflict, Side
from waypost.util.text import one_line
from waypost.util.times import to_datetime
from waypost.work import cycles, lookup

_MOST_CUTS = 20
_disputed_fields = prepared(lambda: ConflictRow.select().order_by(ConflictRow.record, ConflictRow.field))


@prepared
def _superseded_twice() -> Any:
    old = DecisionRow.supersedes
    return (
        DecisionRow.select(old).where(old > "", ~DecisionRow.withdrawn).group_by(old).having(fn.count() > 1)
    )


@reading
def conflicts(call: Call, limit: int = 0) -> Page[Conflict]:
    """The open conflicts: disputed fields, then forked decisions, then cycles."""
    rows.require_range(limit)
    found = [*{one.id: one for one in (*_fields(call), *_forks(call), *_cycles(call))}.values()]
    return Page(tuple(found[: limit or None]), len(found))


@reading
def conflict(call: Call, conflict_id: str) -> Conflict:
    """One open conflict, by its own id or by its record's if that has just one."""
    names = rows.meant(call, RECORD_TABLES.values(), conflict_id)
    found = [one for one in conflicts(call).items if one.id in names or one.record in names]
    if not found:
        raise NotFound(f"There is no open conflict {conflict_id[:60]!r}.", Hint("list them", "conflicts"))
    if len(found) > 1:
        ids = ", ".join(one.id for one in found)
        raise BadInput(f"{found[0].record} has several conflicts. Name one: {ids}.")
    return found[0]


def _fields(call: Call) -> Iterator[Conflict]:
    disputed: list[ConflictRow] = call.store.rows(_disputed_fields())
    for kind, record, field in ((one.kind, one.record, one.field) for one in disputed):
        row = call.store.get(RECORD_TABLES[kind], record)
        merged = journal.merged_record(call.store, kind, record)
        if row is None or merged is None or getattr(row, "withdrawn", False):
            continue
        events = [merged.winners[field], *merged.rivals(field)]
        is_claim = field == STATE and all(
            isinstance(e.fields[STATE], dict) and e.fields[STATE].get("claim") for e in events
        )
        name = one_line(row.headline()[:400], 120) if row.corpus else record
        sides = [
            _side(number, _worded(field, one.fields[field]), one, one.id, number == 1)
            for number, one in enumerate(events, 1)
        ]
        if is_claim:
            yield _conflict(
                "double claim", f"Claimed twice: {name}", kind, record, field, events[0].task, sides
            )
        else:
            title = f"Two versions of the {'status' if field == STATE else field} of: {name}"
            yield _conflict("field", title, kind, record, field, events[0].task, sides)


def _forks(call: Call) -> Iterator[Conflict]:
    for old in call.store.scalars(_superseded_twice()):
        rivals = decisions.successors(call, [old])
        sides = [
            _side(number, f"{one.choice}\nWhy: {one.why}", _first_event(call, one.kind, one.id), one.id, True)
            for number, one in enumerate(rivals, 1)
        ]
        replaced = call.store.get(DecisionRow, old)
        title = f"Superseded twice: {one_line(replaced.choice, 120) if replaced else old}"
        yield _conflict("fork", title, "decision", old, None, rivals[0].task, sides)


def _cycles(call: Call) -> Iterator[Conflict]:
    def title(task: str) -> str:
        return one_line(lookup.require(call, task).title, 60)

    for loop in cycles.open_cycles(call):
        made = {edge: _maker(call, edge) for edge in loop}
        # Any cut frees it, and the link that closed it is among the newest.
        newest = set(sorted(loop, key=lambda edge: made[edge].sort_key)[-_MOST_CUTS:])
        sides = []
        for number, one in enumerate((edge for edge in loop if edge in newest), 1):
            text = f"Cut: {one.task} ({title(one.task)}) {one.how} {one.other} ({title(one.other)})"
            sides.append(_side(number, text, made[one], to_json(one), True))
        first = loop[0].task
        part = f" (showing the newest {len(sides)} of its {len(loop):,} links)" * (len(sides) < len(loop))
        yield _conflict("loop", f"A loop holds: {title(first)}{part}", "task", first, None, first, sides)


def _maker(call: Call, edge: cycles.Edge) -> Event:
    """The event that put this link in force."""
    if edge.how == "waits on":
        kind, record, field = LinkRow.kind, LinkRow.identity(edge.task, "blocks", edge.other), "target"
    else:
        kind, record, field = TaskRow.kind, edge.task if edge.how == "is under" else edge.other, "parent"
    merged = journal.merged_record(call.store, kind, record)
    return merged.winners[field] if merged and field in merged.winners else _first_event(call, kind, record)


def _first_event(call: Call, kind: str, record: str) -> Event:
    return min(journal.events_of(call.store, kind, record), key=lambda event: event.sort_key)


def _side(number: int, text: str, event: Event, source: str, in_force: bool) -> Side:
    return Side(
        number=number,
        text=text,
        author=event.actor,
        machine=event.origin,
        at=to_datetime(event.at),
        in_force=in_force,
        source=source,
    )


def _worded(field: str, value: Any) -> str:
    if field == STATE and isinstance(value, dict):
        leads = {"status": "", "holder": " by ", "reserved_for": " for ", "branch": " on ", "reason": ": "}
        text = "".join(f"{lead}{value[key]}" for key, lead in leads.items() if value.get(key))
        return text.replace("in_progress", "claimed", 1)
    return value if isinstance(value, str) else "(nothing)" if value is None else to_json(value)


def _conflict(
    type: Literal["field", "double claim", "fork", "loop"],
    title: str,
    kind: str,
    record: str,
    field: str | None,
    task: str | None,
    sides: list[Side],
) -> Conflict:
    last = max(sides, key=lambda side: side.at)
    return Conflict(
        # From its sides, so that a choice made on an old view of it finds nothing.
        id="conflict-" + derived_id([side.source for side in sides], field, length=8),
        author=last.author,
        author_kind="merge",
        created_at=last.at,
        updated_at=last.at,
        version=0,
        type=type,
        title=title,
        record=record,
        record_kind=kind,
        field=field,
        task=task,
        sides=tuple(sides),
    )
