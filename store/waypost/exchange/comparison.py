"""Comparing what an import offers with the store: which events to write, and what they will change."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import chain, count, pairwise
from typing import Any

from waypost.db import journal
from waypost.db.call import Call
from waypost.db.events import IMPORT, MARK, Event, derived_id, imported
from waypost.db.local import EventRow
from waypost.db.merge import DELETED, STATE, merge, standing, values_of
from waypost.db.prepared import prepared
from waypost.db.staging import Staging
from waypost.db.store import Store
from waypost.db.tables import DecisionRow, InvariantRow, KnowledgeRow, LinkRow, MemoryRow, NoteRow, TaskRow
from waypost.exchange import undoing
from waypost.exchange.readers import Incoming, Progress, Topic
from waypost.util.times import DAY, SECOND

Values = Mapping[str, Any]
Offered = list[tuple[int, str]]  # one record's lines, each with its number in the staging
_MISSING = Topic("missing_target", "Links to an id that is not here were kept, and hold nothing")
_LOOP = Topic("loop", "Tasks that wait on each other in a loop stay blocked until a link is removed")
# Links before tasks, so that an agent at work meanwhile is not offered a task whose links are still to come.
_WRITING_ORDER = {LinkRow.kind: 0, TaskRow.kind: 1}
_DELETED = Topic("deleted", "Tasks that were deleted at the source stay deleted", skipped=True)
_REMOVED = Topic("removed", "Tasks deleted at the source since an earlier import go from here too")
_SPARED = Topic("deletion_ignored", "Tasks deleted at the source but changed here since were kept")
_GONE = Topic(
    "gone_from_source", "Records that the source no longer has, or has reworded or renamed, stay here"
)

_HISTORY = Topic("not_in_inbox", "Older decisions came in without waiting in the Inbox")
# Of an import's new decisions, the Inbox gets only the latest few, and only if they are recent.
_MOST_FOR_THE_INBOX = 5
_RECENT = 30 * DAY


class Comparison:
    """The events to write and what they will do, worked out by the merge itself so a dry run is exact."""

    def __init__(
        self, call: Call, incoming: Incoming, staging: Staging, check: Callable[[Event, str], None]
    ) -> None:
        """`check` is given each event that would be written, with its line, and may refuse it."""
        self.to_write = 0  # how many events of the source
        self.binding: list[str] = []  # what each decision or invariant says that would newly bind agents
        self.outcomes: Counter[tuple[str, str]] = Counter()  # by kind, and new, updated or unchanged
        self._call = call
        self._store = call.store
        self._incoming = incoming
        self._staging = staging
        self._check = check
        self._positions = count()
        self._changed_rules: dict[str, tuple[Event, Values, bool]] = {}  # each with whether it is new
        self._replaced: set[str] = set()  # the decisions that others supersede
        self._from_files: set[str] = set()

    def read(self) -> bool:
        """Stage all that the source offers, which validates it. False if it offers nothing."""
        listed = ((event, event.encode()) for event in map(self._under_former_key, self._incoming.events))
        is_any = False
        for step in journal.in_steps(chain(listed, self._incoming.stream), lambda one: len(one[1])):
            self._staging.offer(step)
            self._stage_remarks()
            is_any = True
        if self._incoming.is_journal:
            self._staging.drop_repeats()
        return is_any

    def compare(self, progress: Progress) -> None:
        """Work out what to write, a few hundred records at a time."""
        incoming, done = self._incoming, 0
        total, records = self._staging.by_record()
        for step in journal.in_steps(records, lambda offered: sum([len(line) for _, line in offered])):
            progress("Comparing", done, total)
            self._compare_step(step)
            self._stage_remarks()
            done += len(step)
        rules = [rule for record, rule in self._changed_rules.items() if record not in self._replaced]
        self.binding = [str(values.get("choice") or values.get("text")) for _, values, _ in rules]
        if incoming.is_journal:
            return  # it is taken as sync would take it
        self._spare_the_inbox([(event, values) for event, values, is_new in rules if is_new])
        for faults in journal.in_steps(self._link_faults(), len):
            for topic, subject in faults:
                incoming.remark(topic, subject)
            self._stage_remarks()
        if incoming.files:
            table, place = incoming.files
            for record in self._gone(table, place, self._from_files):
                incoming.remark(_GONE, record)

    def remarks(self, most: int) -> Iterator[tuple[Topic, int, tuple[str, ...]]]:
        """Each topic that came up, how many subjects it has, and the first of them."""
        self._stage_remarks()
        for number, topic in enumerate(self._incoming.remarks):
            yield topic, *self._staging.remarks(number, most)

    def _stage_remarks(self) -> None:
        for number, subjects in enumerate(self._incoming.remarks.values()):
            self._staging.add_remarks(number, subjects)
            subjects.clear()

    def _compare_step(self, step: list[Offered]) -> None:
        incoming = self._incoming
        decoded = [[Event.decode(line) for _, line in offered] for offered in step]
        histories = journal.histories(self._store, [(own[0].kind, own[0].record) for own in decoded])
        chosen, tasks, links = [], [], []
        for offered, events, ((kind, record), history) in zip(step, decoded, histories.items(), strict=True):
            if incoming.on_repeat and kind == TaskRow.kind and len(events) > 1:
                incoming.remark(incoming.on_repeat, record)
            added, values = self._compare(history, events)
            self.to_write += len(added)
            staged = {event.id: numbered for event, numbered in zip(events, offered, strict=True)}
            for event in added:
                number, line = staged.get(event.id) or self._kept(event)
                self._check(event, line)
                place = (0, number) if incoming.is_journal else self._next_place(event)
                chosen.append((*place, number))
            if kind == DecisionRow.kind and _stands(values) and isinstance(values.get("supersedes"), str):
                self._replaced.add(values["supersedes"])
            if incoming.files and kind == incoming.files[0].kind:
                self._from_files.add(record)
            if incoming.is_journal:
                continue
            is_alive = not values.get(DELETED)
            if kind == TaskRow.kind:
                is_open = is_alive and values.get(STATE, {}).get("status") != "closed"
                tasks.append((record, int(is_alive), int(is_open), values.get("parent", "")))
            elif kind == LinkRow.kind and is_alive:
                links.append((values["source"], values["target"], int(values["type"] == "blocks")))
        self._staging.choose(chosen)
        self._staging.add_graph(tasks, links)

    def _kept(self, event: Event) -> tuple[int, str]:
        """Stage an event that the source did not offer itself."""
        line = event.encode()
        return self._staging.keep([line])[0], line

    def _next_place(self, event: Event) -> tuple[int, int]:
        return _WRITING_ORDER.get(event.kind, len(_WRITING_ORDER)), next(self._positions)

    def _write_too(self, event: Event) -> None:
        self._staging.choose([(*self._next_place(event), self._kept(event)[0])])

    def _link_faults(self) -> Iterator[tuple[Topic, str]]:
        """Links to missing tasks and tasks that wait in a loop, which a user would otherwise find late."""
        for source, target, is_deleted in self._staging.loose_ends():
            if is_deleted or not self._store.exists(_task(target)):
                yield _MISSING, f"{source} -> {target}"
        for task in self._staging.looped():
            yield _LOOP, task

    def _under_former_key(self, event: Event) -> Event:
        """A topic takes the place of its line of the index, unless that was changed or forgotten here."""
        former = self._incoming.former_keys.get(event.record)
        if not former or standing(journal.events_of(self._store, event.kind, event.record)):
            return event
        known = standing(journal.events_of(self._store, event.kind, former))
        is_untouched = bool(known) and all(one.actor_kind == IMPORT for one in known)
        if not is_untouched and "topic" not in _values(known).get("extra", ()):
            return event
        return imported(
            event.kind, former, event.fields, at=event.at, actor=event.actor, source=event.origin, task=None
        )

    def _spare_the_inbox(self, new: list[tuple[Event, Values]]) -> None:
        dated = [(values.get("created_at") or event.at, event.record) for event, values in new]
        latest = sorted(dated)[-_MOST_FOR_THE_INBOX:]
        shown = {record for at, record in latest if at > self._call.now - _RECENT}
        for event, values in new:
            if event.kind == DecisionRow.kind and event.record not in shown:
                self._incoming.remark(_HISTORY, str(values.get("choice")))
                # Of a source of its own, or the next snapshot would clear it. It outlasts an undo.
                self._write_too(
                    event._replace(
                        clock=event.clock + 1,
                        id=derived_id("seen", event.id),
                        origin="inbox",
                        action="seen",
                        fields={"seen": True},
                    )
                )

    def _gone(self, table: type[KnowledgeRow], place: str, present: Container[str]) -> Iterator[str]:
        """The records in force that an earlier import took from this file or folder."""
        for row in self._store.rows(table.select().where(~table.withdrawn)):
            if row.id not in present:
                extra = _values(journal.events_of(self._store, table.kind, row.id)).get("extra")
                file = str(extra.get("file")) if isinstance(extra, dict) else None
                if file and (file.startswith(place) if place.endswith("/") else file == place):
                    yield row.id

    def _compare(self, history: list[Event], offered: list[Event]) -> tuple[list[Event], Values]:
        """Compare one record. Returns the events to add, and the values that it will then have."""
        kind, record = offered[0].kind, offered[0].record
        known = history and (history if self._incoming.is_journal else standing(history))
        before = _values(known)
        added = self._additions(known, offered)
        after = _values([*known, *added]) if added else before
        if added and len(known) < len(history):
            present = {event.id for event in history}
            again = {event.id: False for event in added if event.id in present}
            new = [event for event in added if event.id not in present]
            # The mark goes first, since a repeat would not write it after its record's events.
            self._write_too(undoing.mark(self._call, [*history, *new], again))
        if kind in (DecisionRow.kind, InvariantRow.kind) and before != after and _stands(after):
            self._changed_rules[record] = (offered[0], after, not before)
        if kind == TaskRow.kind and after.get(DELETED):
            self._incoming.remark(_REMOVED if before and not before.get(DELETED) else _DELETED, record)
            return added, after
        self._count(kind, before, after)
        if kind != LinkRow.kind and any("parent" in event.fields for event in offered):
            self._count(LinkRow.kind, before.get("parent"), after.get("parent"))
        return added, after

    def _additions(self, known: list[Event], offered: list[Event]) -> list[Event]:
        if self._incoming.is_journal:
            known_ids = {event.id for event in known}
            return [event for event in offered if event.id not in known_ids]
        if (
            not known
            and len(offered) == 1
            and offered[0].kind != NoteRow.kind
            and DELETED not in offered[0].fields
        ):
            return offered  # nothing below applies to it
        taken = [event for event in offered if not _would_bury_newer_work(self._store, event)]
        if len(taken) < len(offered):
            self._incoming.remark(_SPARED, offered[0].record)
        taken = [event for event in taken if not _is_own_export(self._store, known, event)]
        if self._incoming.files:
            taken = [event for event in taken if not _restates(known, event)]
        return _missing_events(known, taken) if taken else []

    def _count(self, kind: str, before: object, after: object) -> None:
        outcome = "unchanged" if before == after else "updated" if before else "new"
        self.outcomes[kind, outcome] += 1


def _stands(values: Values) -> bool:
    return bool(values) and not (values.get("withdrawn") or values.get(DELETED))


def _missing_events(known: Sequence[Event], snapshots: Sequence[Event]) -> list[Event]:
    """The events that the store lacks, each once."""
    if not known and len(snapshots) == 1:
        return list(snapshots)
    known_ids = {event.id for event in known}
    same_source = [e for e in known if e.actor_kind == IMPORT and e.origin == snapshots[0].origin]
    wanted = (*snapshots, *_clearings([*same_source, *snapshots]))
    return list({event.id: event for event in wanted if event.id not in known_ids}.values())


def _restates(known: Sequence[Event], snapshot: Event) -> bool:
    """Whether the source already said just this, and only the time of its file has moved on."""
    earlier = [e for e in known if e.origin == snapshot.origin and e.clock <= snapshot.clock]
    return bool(earlier) and max(earlier, key=lambda event: event.sort_key).fields == snapshot.fields


def _is_own_export(store: Store, known: Sequence[Event], snapshot: Event) -> bool:
    """Whether it only repeats work done here. An export says less, so a claim would lose its lease to it."""
    if snapshot.kind == NoteRow.kind and not known:
        same: list[NoteRow] = store.rows(_notes_saying(snapshot.task, snapshot.fields.get("text")))
        return any(
            note.author_kind != IMPORT
            and (note.author, note.created_at // SECOND) == (snapshot.actor, snapshot.at // SECOND)
            for note in same
        )
    made_here = [event for event in known if event.actor_kind != IMPORT]
    if not made_here or _is_deletion(snapshot):
        return False
    if snapshot.kind == MemoryRow.kind and max(known, key=lambda event: event.sort_key).actor_kind != IMPORT:
        merged = merge(list(known))
        return merged is not None and snapshot.fields.items() <= merged.values.items()
    is_dated = snapshot.kind in (TaskRow.kind, LinkRow.kind)
    return is_dated and any(event.at == snapshot.at for event in made_here)


def _is_deletion(event: Event) -> bool:
    return event.fields.get(DELETED) is True


def _would_bury_newer_work(store: Store, snapshot: Event) -> bool:
    """A deletion is a field of its own, so the merge alone would let it beat any later work on the task."""
    if not _is_deletion(snapshot):
        return False
    history = [Event.decode(line) for line in store.scalars(_lines_of_task(snapshot.record))]
    own = [event for event in history if (event.kind, event.record) == (snapshot.kind, snapshot.record)]
    if any(event.id == snapshot.id for event in standing(own)):
        return False
    work = (event for event in history if event.actor_kind != IMPORT and MARK not in event.fields)
    return any(event.clock > snapshot.clock for event in work)


def _clearings(events: Sequence[Event]) -> Iterator[Event]:
    """A snapshot leaves out what is empty, so a label that one has and the next lacks needs an event.

    They are derived from every snapshot so far, which makes the order of imports irrelevant.
    """
    moments: dict[int, list[Event]] = {}
    for event in sorted(events, key=lambda event: event.sort_key):
        if any(value is not None for value in event.fields.values()):
            moments.setdefault(event.at, []).append(event)
    stated: set[str] = set()
    for earlier, later in pairwise(moments.values()):
        stated.update(field for event in earlier for field in event.fields)
        if any(map(_is_deletion, later)):
            continue
        gone = stated.difference(*(event.fields for event in later))
        stated -= gone
        if gone:
            cause = later[0]
            fields = dict.fromkeys(sorted(gone))
            clearing = imported(
                cause.kind,
                cause.record,
                fields,
                at=cause.at,
                actor=cause.actor,
                source=cause.origin,
                task=cause.task,
            )
            # Just before the snapshot, so that another of the same time which has the field keeps it.
            yield clearing._replace(clock=cause.clock - 1)


def _values(events: list[Event]) -> dict[str, Any]:
    return {name: value for name, value in values_of(events).items() if value is not None} if events else {}


@prepared
def _task(task: str) -> Any:
    return TaskRow.select(TaskRow.id).where(TaskRow.id == task)


@prepared
def _notes_saying(task: str, text: str) -> Any:
    return NoteRow.select().where(NoteRow.task == task, NoteRow.text == text)


@prepared
def _lines_of_task(task: str) -> Any:
    return EventRow.select(EventRow.line).where(EventRow.task == task)
