"""From an outline to exactly what would be made: variables filled in, names looked up, limits applied."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from waypost import limits
from waypost.db import paths, rows
from waypost.db.call import Call
from waypost.db.events import ID_PREFIX
from waypost.db.prepared import prepared
from waypost.db.tables import DocumentRow, TaskRow
from waypost.errors import BadInput, NotFound, Refused
from waypost.hints import Hint
from waypost.knowledge import documents
from waypost.plans import variables
from waypost.plans.fields import Fields
from waypost.plans.markdown import unbold, walk
from waypost.plans.ordering import Order
from waypost.plans.outline import BadPlan, Said, blaming
from waypost.plans.parts import Part
from waypost.plans.reader import Outline
from waypost.plans.vocabulary import is_nothing, key
from waypost.records import DEFAULT_PRIORITY, WORK_TYPES
from waypost.results.plans import NewGroup, NewPlan, NewStep
from waypost.util import credentials
from waypost.util.text import one_line
from waypost.work import lookup

Value = TypeVar("Value")
_BORROWED_TITLE = 80
_PRIORITY_NOTE = re.compile(
    r"(?i)[(\[（](?:\w+[:：]\s*)?(P\d|(?<=Priority: )(?:[0-4]|high|medium|low))[)\]）]"
)
_PRIORITIES = {"critical": 0, "urgent": 0, "high": 1, "medium": 2, "normal": 2, "low": 3, "backlog": 4}
# Some tools count on past P4, the lowest here.
_PRIORITIES |= {str(level): level for level in range(5)} | {f"p{level}": min(level, 4) for level in range(20)}


class Checker:
    def __init__(self, call: Call, outline: Outline, source: str) -> None:
        self._call, self._outline, self._source = call, outline, source
        self._readers: Counter[str] = Counter()
        self._order = Order(outline.epic, self._find_task)
        self._converters: dict[str, Callable[[str], Any]] = {
            "priority": _priority,
            "type": lambda text: limits.one_of(key(text), WORK_TYPES, "type of step"),
            "labels": lambda text: limits.name(text, "label"),
            "paths": lambda text: paths.from_top(call, [limits.line(text, "path")])[0],
            "acceptance": lambda text: limits.line(text, "criterion", limit=limits.CRITERION),
            "documents": lambda text: resolve_document(call, text, source),
        }

    def plan(self, documents: Sequence[str]) -> NewPlan:
        """The plan as it would be made. Every step reads `documents`."""
        outline, epic = self._outline, self._outline.epic
        if not self._call.allows_secrets:
            credentials.refuse(outline.values, "A variable")
        named = [resolve_document(self._call, name, "") for name in limits.few(documents, "document")]
        groups = {part: at for at, part in enumerate((one for one in epic.below() if one.parts), 1)}
        parents = {part: group for group in (epic, *groups) for part in group.parts}
        made = {epic: self._fields(epic, DEFAULT_PRIORITY, named)}
        for part in epic.below():
            own = self._fields(part, made[parents[part]]["priority"], [])
            made[part] = own | {
                "group": groups.get(parents[part]),
                "finished": part.is_finished,
            }
        for number, (step, waits) in enumerate(zip(epic.steps, self._order.settled(), strict=True), 1):
            after = tuple(sorted(one + 1 for one in waits if isinstance(one, int)))
            made[step] |= {
                "number": number,
                "after": after,
                "waits_on": tuple(one for one in waits if isinstance(one, str)),
            }
        return NewPlan(
            **made[epic],
            workflow=self._workflow(),
            variables=outline.values,
            sections=tuple(variables.fill(heading, outline.values) for heading in outline.kept),
            steps=tuple(NewStep(**made[step]) for step in epic.steps),
            groups=tuple(NewGroup(**made[group], number=number) for group, number in groups.items()),
        )

    def _fields(self, part: Part, priority: int, documents: Sequence[str]) -> dict[str, Any]:
        """What the plan or a part takes from its own lines. `priority` is its parent's."""
        is_epic, (line, title) = part is self._outline.epic, part.title
        found: dict[str, list[tuple[int, Any]]] = defaultdict(list)

        def accept(name: str, said: Said) -> None:
            if name in self._converters:
                found[name].append((said.line, self._read(said, self._converters[name])))
            elif not is_epic:
                self._order.add(part, name, said)
            elif name == "parallel":
                self._order.set_free(said)
            elif not is_nothing(said.text):
                found[name] += [(said.line, task) for task in self._read(said, self._blockers)]

        fields = Fields(part, accept, is_epic=is_epic)
        self._outline.warnings += fields.warnings
        description, prompt = fields.texts()
        found["documents"] += [(line, name) for name in documents]
        for name in _each(found["documents"], "documents"):
            self._readers[name] += 1
            with blaming(found["documents"][0][0]):
                require_room(self._call, name, self._readers[name])
        note, title = _PRIORITY_NOTE.search(title), title or _borrowed_title(part, prompt or description)
        ticked = {node.line for node in walk(part.body) if node.ticked}
        return {
            "id": None,
            "title": self._read(Said(line, title), lambda text: limits.line(text, "title")),
            "description": self._read(Said(line, description), lambda text: limits.text(text, "description")),
            "prompt": self._read(Said(line, prompt), lambda text: limits.text(text, "prompt")),
            "priority": _single(
                found["priority"], "priority", _priority(note[1]) if note and not is_epic else priority
            ),
            "type": _single(found["type"], "type", "epic" if is_epic else "task"),
            "waits_on": _each(found["after"], "dependency"),
            **{name: _each(found[name], name) for name in ("labels", "paths", "acceptance", "documents")},
            **(
                {}
                if is_epic
                else {"met": _each([one for one in found["acceptance"] if one[0] in ticked], "")}
            ),
        }

    def _workflow(self) -> str | None:
        """A file with variables is a workflow. Unless it says, it is named after the file or its title."""
        if self._outline.workflow.text:
            return self._read(self._outline.workflow, limits.name)
        stem, extension = os.path.splitext(os.path.basename(self._source))
        name = stem if extension else variables.as_written(self._outline.epic.title.text)
        return limits.name(name[: limits.NAME], "workflow's name") if self._outline.values else None

    def _blockers(self, text: str) -> list[str]:
        words = text.replace(",", " ").replace("`", " ").split()
        if not any(word.startswith(ID_PREFIX) or self._find_task(word) for word in words[:1]):
            raise BadInput("The whole plan can wait only on tasks, by their ids.")
        return [lookup.require(self._call, word).id for word in words]

    def _find_task(self, text: str) -> str | None:
        row = rows.find(self._call, TaskRow, variables.fill(text, self._outline.values))
        return row.id if row else None

    def _read(self, said: Said, convert: Callable[[str], Value]) -> Value:
        with blaming(said.line):
            text = variables.fill(said.text, self._outline.values)
            if not self._call.allows_secrets:
                credentials.refuse(text, "What starts here")
            return convert(text)


def _priority(text: str) -> int:
    if (said := key(text.partition(" (")[0])) not in _PRIORITIES or text.startswith("-"):
        raise BadInput(f"{text[:60]!r} is not a priority. Use 0 (most urgent) to 4, or high, medium or low.")
    return _PRIORITIES[said]


def _single(found: Sequence[tuple[int, Value]], name: str, default: Value) -> Value:
    for line, value in found:
        if value != found[0][1]:
            raise BadPlan(line, f"Line {found[0][0]} gives another {name}. Keep one.")
    return found[0][1] if found else default


def _each(found: Sequence[tuple[int, str]], name: str) -> tuple[str, ...]:
    if len(found) > limits.ITEMS:
        with blaming(found[limits.ITEMS][0]):
            limits.few([value for _, value in found], name)
    return tuple(dict.fromkeys(value for _, value in found))


def _borrowed_title(part: Part, text: str) -> str:
    """The title of a part that has only a number."""
    first = unbold(text.partition("\n")[0]).strip()
    if part.parts or (part.word and first and not first[0].isalnum()):
        return f"{part.word} {part.number}".strip().title()
    if not first[:1].isalnum():
        raise BadPlan(part.title.line, "This step has no title. Put one after its number.")
    return first if "{" in first else one_line(first, _BORROWED_TITLE)


def resolve_document(call: Call, given: str, source: str) -> str:
    """A stored document's id, or a path from the top of the project."""
    given = limits.line(given, "document's name")
    for spelling in rows.spellings(given):
        if row := call.store.get(DocumentRow, spelling):
            if row.withdrawn:
                raise Refused(f"{row.id} was withdrawn. Name another document.")
            return row.id
    # A Markdown link is relative to the file that holds it.
    for folder in (paths.top(call), os.path.join(call.cwd, os.path.dirname(source)), call.cwd):
        if os.path.isfile(path := os.path.join(folder, given)):
            return documents.file_name(call, path)
    raise NotFound(
        f"{given[:100]!r} is neither a document's id nor a file in the repository.",
        Hint("see the documents", "doc list"),
    )


def require_room(call: Call, name: str, readers: int) -> None:
    """Refuse to link a document to more tasks than the limit."""
    row = stored_document(call, name)
    if readers + (len(row.tasks) if row else 0) > limits.ITEMS:
        raise BadInput(
            f"{name} would be linked to more than {limits.ITEMS} tasks. Name it once, for the whole plan.",
            Hint("unlink an old task", "doc edit", "ID", remove_task="ID"),
        )


def stored_document(call: Call, name: str) -> DocumentRow | None:
    """The document with this id, or the oldest that points to this file."""
    return call.store.first(_document_named(name))


@prepared
def _document_named(name: str) -> Any:
    named = (DocumentRow.id == name) | (DocumentRow.file == name)
    return DocumentRow.select().where(~DocumentRow.withdrawn, named).order_by(DocumentRow.born).limit(1)
