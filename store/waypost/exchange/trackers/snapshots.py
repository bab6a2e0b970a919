"""Issues as events: the one path for every tracker but Beads, whose records must also be written back."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from waypost import limits
from waypost.db import journal
from waypost.db.call import Call
from waypost.db.events import ID_PREFIX, IMPORT, Event, derived_id, element_changes, imported
from waypost.db.merge import STATE, standing
from waypost.db.tables import DocumentRow, LinkRow, NoteRow, TaskRow
from waypost.errors import BadInput
from waypost.exchange import markdown_file
from waypost.exchange.readers import Incoming, Topic
from waypost.exchange.trackers.issue import Issue, Note
from waypost.util.times import iso, to_datetime

_CLAIMED = Topic("claimed", "Issues in progress stay claimed until released or taken")
_OTHER_STATUS = Topic("other_status", "Issues with a custom status are blocked, with it as the reason")
_OTHER_PRIORITY = Topic("other_priority", "Issues with a priority that Waypost does not know are P2")
_SHARED_ID = Topic("shared_id", "Issues whose id another one has were given a longer id")
_SELF_LINK = Topic("self_link", "Links from an issue to itself or its parent were left out", skipped=True)
_STATUSES = ("open", "in_progress", "blocked", "deferred", "closed")
_UPDATED = "updated"  # in `extra`: the source's own time, which the event's may be later than


class Snapshots:
    """Adds one source's records to `incoming`, each dated so that it follows what was imported before."""

    def __init__(self, call: Call, incoming: Incoming, source: str, scope: str) -> None:
        self._store, self._incoming, self._source, self._scope = call.store, incoming, source, scope
        self._file_time: Callable[[Path], int] = cache(markdown_file.changed_at)

    def add_issues(self, issues: Sequence[Issue], only: Container[Path] | None = None) -> None:
        """Add them all, or those of some files. Where two have one id, the first keeps it."""
        if any(self._is_anothers(self._id(issue.id)) for issue in issues):
            self._scope = self._id(self._source)
        seen: set[str] = set()
        for issue in issues:
            name = issue.id
            while name in seen:
                name += "-" + derived_id(issue.title, length=4)
            seen.add(name)
            if only is not None and issue.file not in only:
                continue
            if name != issue.id:
                self._incoming.remark(_SHARED_ID, self._id(name))
            try:
                self._add_issue(limits.line(self._id(name), "id", limit=limits.LINE), issue)
            except BadInput as error:
                raise BadInput(f"{issue.file}, {name[:100]}: {error.cause} Nothing was imported.") from None

    def add_document(self, file: Path, key: str, title: str, text: str) -> None:
        record = ID_PREFIX + derived_id(self._source, self._scope, key, length=10)
        text = limits.text(text, f"text of {file}", limit=limits.DOCUMENT)
        fields = {"title": limits.line(title, f"title of {file}"), "text": text, "seen": True}
        self._add(DocumentRow.kind, record, None, fields, file)

    def _id(self, name: str) -> str:
        """A name that starts with a slash is another source's, and has its scope already."""
        return f"{self._scope}-{name}" if self._scope and name[:1] != "/" else name.removeprefix("/")

    def _is_anothers(self, task: str) -> bool:
        known = standing(journal.events_of(self._store, TaskRow.kind, task))
        return bool(known) and all(event.origin != self._source for event in known)

    def _add_issue(self, task: str, issue: Issue) -> None:
        issue = _fitted(issue)
        labels = limits.lines(filter(str.strip, issue.labels), "labels")
        extra = {key: value for key, value in issue.extra.items() if value not in (None, "", [], {})}
        if "priority" in extra and issue.priority is None:
            self._incoming.remark(_OTHER_PRIORITY, task)
        if issue.updated_at:
            extra[_UPDATED] = iso(to_datetime(issue.updated_at))
        fields = {
            "title": limits.line(issue.title, "title"),
            "description": issue.description,
            "type": issue.type,
            "priority": issue.priority,
            "parent": self._id(issue.parent) if issue.parent not in ("", issue.id) else None,
            "assignee": ", ".join(issue.assignees),
            "author": issue.author,
            "created_at": issue.created_at or None,
            STATE: self._state(task, issue),
            "extra": extra,
            **element_changes("acceptance", (), issue.criteria),
        }
        # All in one place, so that an element does not look changed when its neighbours do.
        for name, texts in (("labels", labels), ("met", filter(issue.criteria.get, issue.criteria))):
            for text in texts:
                fields |= element_changes(name, (), [text])
        last = self._last(TaskRow.kind, task)
        if last and issue.updated_at and extra[_UPDATED] < last.fields.get("extra", {}).get(_UPDATED, ""):
            self._incoming.events.append(last)  # an older copy, whose notes are out of date too
            return
        at = self._add(TaskRow.kind, task, task, fields, issue.file, issue.updated_at, unsaid=issue.unsaid)
        for note in issue.notes:
            record = ID_PREFIX + derived_id(self._source, task, note.key, length=12)
            fields = {"task": task, "text": note.text, "created_at": note.at or None}
            self._add(NoteRow.kind, record, task, fields, issue.file, note.at or at, actor=note.author)
        pairs = [(task, self._id(other)) for other in issue.blockers]
        for waiting, blocker in dict.fromkeys(pairs + [(self._id(other), task) for other in issue.blocks]):
            # A parent waits for its children, so a child that waited for it would never start.
            if waiting == blocker or (issue.parent and (waiting, blocker) == (task, self._id(issue.parent))):
                self._incoming.remark(_SELF_LINK, task)
            else:
                # It says nothing of `deleted`, so a link that was removed here stays removed.
                link = {"source": waiting, "type": "blocks", "target": blocker}
                record = LinkRow.identity(waiting, "blocks", blocker)
                self._add(LinkRow.kind, record, waiting, link, issue.file, issue.created_at or at)

    def _state(self, task: str, issue: Issue) -> dict[str, Any]:
        """None of it comes from `updated_at`, or any edit at the source would undo a claim made here."""
        state: dict[str, Any] = {"status": issue.status, "reason": issue.reason}
        if issue.status == "closed":
            state["since"] = issue.closed_at
        elif issue.status == "in_progress":
            holder = limits.name(next(iter(issue.assignees), "unassigned"))
            state |= {"holder": holder, "claim": derived_id("claim", task, holder)}
            self._incoming.remark(_CLAIMED, task)
        elif issue.status not in _STATUSES:
            state = {"status": "blocked", "reason": f"its status at the source is {issue.status}"}
            self._incoming.remark(_OTHER_STATUS, task)
        return {key: value for key, value in state.items() if value}

    def _add(
        self,
        kind: str,
        record: str,
        task: str | None,
        fields: Mapping[str, Any],
        file: Path,
        stated: int = 0,
        *,
        actor: str = "",
        unsaid: Sequence[str] = (),
    ) -> int:
        """Add a snapshot, and return its time: the stated one, or else the file's."""
        said = {name: value for name, value in fields.items() if value not in (None, "", {})}
        at = stated
        if last := self._last(kind, record):
            said = _filled(said, last.fields, unsaid)
            if said == last.fields:
                self._incoming.events.append(last)
                return last.at
            if at <= last.at:  # edited by hand, which leaves the stated time as it was
                at = max(last.at + 1, self._file_time(file))
        at, actor = at or self._file_time(file), actor or self._source
        event = imported(kind, record, said, at=at, actor=actor, source=self._source, task=task)
        self._incoming.events.append(event)
        return at

    def _last(self, kind: str, record: str) -> Event | None:
        """The source's newest snapshot. Its other events only clear fields."""
        snapshots = (
            event
            for event in standing(journal.events_of(self._store, kind, record))
            if (event.actor_kind, event.origin) == (IMPORT, self._source)
            and any(event.fields.get(name) for name in ("title", "text", "target"))
        )
        return max(snapshots, key=lambda event: event.sort_key, default=None)


def _filled(said: dict[str, Any], earlier: Mapping[str, Any], unsaid: Sequence[str]) -> dict[str, Any]:
    """The fields, with the earlier snapshot's in place of those that this one was not asked for."""
    kept = {name: value for name, value in earlier.items() if name.partition("/")[0] in unsaid}
    if "extra" in kept:
        kept["extra"] = kept["extra"] | said.get("extra", {})
    return said | kept


def _fitted(issue: Issue) -> Issue:
    """The issue within the store's limits, with what does not fit its field in further notes."""
    notes, criteria = list(issue.notes), issue.criteria
    if len(criteria) > limits.ITEMS or any(len(text) > limits.CRITERION for text in criteria):
        items = "\n".join(f"- [{'x' if met else ' '}] {text}" for text, met in criteria.items())
        notes, criteria = [Note("criteria", f"Acceptance criteria\n\n{items}"), *notes], {}
    start, *rest = [*_parts(Note("description", issue.description))] or [Note("", "")]
    parts = [*rest, *(part for note in notes for part in _parts(note))]
    counts: dict[str, int] = {}
    for place, part in enumerate(parts):
        counts[part.key] = count = counts.get(part.key, 0) + 1
        parts[place] = part._replace(key=f"{part.key} {count}")
    criteria = {limits.text(text, "criterion"): met for text, met in criteria.items()}
    return replace(issue, description=start.text, notes=parts, criteria=criteria)


def _parts(note: Note) -> Iterator[Note]:
    text = limits.text(note.text, "text", limit=limits.DOCUMENT)
    for start in range(0, len(text), limits.TEXT):
        yield note._replace(text=text[start : start + limits.TEXT])
