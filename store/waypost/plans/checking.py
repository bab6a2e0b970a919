"""From an outline to exactly what would be made: variables filled in, names looked up, limits applied."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from waypost import limits
from waypost.db import paths, rows
from waypost.db.call import Call
from waypost.db.paths import from_top
from waypost.db.prepared import prepared
from waypost.db.tables import DocumentRow, TaskRow
from waypost.errors import BadInput, NotFound, Refused, SecretFound
from waypost.hints import Hint
from waypost.knowledge import documents
from waypost.plans import fields, ordering, values, variables
from waypost.plans.outline import BadPlan, Said, blaming
from waypost.plans.parts import Outline, Part, Passage
from waypost.records import DEFAULT_PRIORITY, WORK_TYPES
from waypost.results.plans import NewGroup, NewPlan, NewStep
from waypost.util import credentials
from waypost.work import lookup

Value = TypeVar("Value")


def checked(
    call: Call, outline: Outline, given: Mapping[str, str], source: str, documents: Sequence[str]
) -> NewPlan:
    """The plan as it would be made. `given` are the variables' values, and every step reads `documents`."""
    checker = _Checker(call, given, source)
    if not call.allows_secrets:
        credentials.refuse(dict(given), "A variable")
    order = ordering.Order(outline.epic, checker.find_task)
    for part in (outline.epic, *outline.epic.below()):
        for passage in part.passages:
            outline.warnings += checker.keep_as_prose(part, passage, None if part is outline.epic else order)
    epic = checker.fields(outline.epic, DEFAULT_PRIORITY)
    named = (resolve_document(call, name, "") for name in limits.few(documents, "document"))
    epic["documents"] = tuple(dict.fromkeys((*epic["documents"], *named)))
    for name in epic["documents"]:
        require_room(call, name, checker.readers[name] or 1)
        checker.readers[name] = 1
    order.settle()
    if (waits := sum(map(len, (*order.after, *order.waits_on)))) > limits.WAITS:
        _, busiest = max(
            (len(order.after[at]), step.title.line) for at, step in enumerate(outline.epic.steps)
        )
        cause = f"A plan takes at most {limits.WAITS:,} dependencies, not {waits:,}."
        raise BadPlan(busiest, f"{cause} Let steps like this one wait on fewer.")
    steps: list[NewStep] = []
    groups: list[NewGroup] = []

    def add(part: Part, priority: int, group: int | None) -> None:
        own = checker.fields(part, priority)
        ticked = {node.line for one in part.passages for node in one.nodes if node.ticked}
        met = {variables.fill(said.text, given) for said in part["acceptance"] if said.line in ticked}
        own |= {
            "type": checker.single(part, "type", _type) or "task",
            "group": group,
            "finished": part.is_finished,
            "met": tuple(one for one in own["acceptance"] if one in met),
        }
        if part.parts:
            groups.append(NewGroup(**own, number=(number := len(groups) + 1), waits_on=()))
            for inner in part.parts:
                add(inner, own["priority"], number)
        else:
            place = len(steps)
            after = tuple(sorted(other + 1 for other in order.after[place]))
            steps.append(NewStep(**own, number=place + 1, after=after, waits_on=tuple(order.waits_on[place])))

    for part in outline.epic.parts:
        add(part, epic["priority"], None)
    return NewPlan(
        **epic,
        type="epic",
        waits_on=checker.blockers(outline.epic),
        workflow=checker.single(outline.epic, "workflow", limits.name) or checker.workflow(outline.epic),
        variables=dict(given),
        sections=tuple(variables.fill(heading, given) for heading in outline.kept),
        steps=tuple(steps),
        groups=tuple(groups),
    )


@dataclass
class _Checker:
    call: Call
    given: Mapping[str, str]
    source: str
    readers: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._converters: dict[str, Callable[[str], Any]] = {
            "priority": values.priority,
            "type": _type,
            "labels": lambda text: limits.name(text, "label"),
            "paths": lambda text: from_top(self.call, [limits.line(text, "path")])[0],
            "acceptance": lambda text: limits.line(text, "criterion", limit=limits.CRITERION),
            "documents": lambda text: resolve_document(self.call, text, self.source),
        }

    def keep_as_prose(self, part: Part, passage: Passage, order: ordering.Order | None) -> list[Said]:
        """Give up the values that a field cannot have, and keep its text. Returns the warnings.

        A number or an id can only be a mistake, and so can a lone name after Read: those are refused.
        """
        name, warnings, good = passage.field, [], []
        for said in passage.values if passage.word else ():
            try:
                self._try(part, name, said, order)
                good.append(said)
            except BadPlan as bad:
                is_reference = name in ("after", "blocks") and values.is_reference(said.text, steps=True)
                is_read = passage.word.lower() == "read" and not passage.is_text
                is_meant = is_read or (
                    is_reference and not (part.is_listed and passage.word.lower() != "after")
                )
                if is_meant or bad.kind is SecretFound or variables.has_placeholder(said.text):
                    raise
                warnings.append(Said(said.line, f"This was kept as text: {bad.cause}"))
        if warnings:
            passage.values, passage.is_text = good, True
        return warnings

    def _try(self, part: Part, name: str, said: Said, order: ordering.Order | None) -> None:
        if convert := self._converters.get(name):
            self._read(said, convert)
        elif order and part.parts and name != "after":
            raise BadPlan(said.line, "A group of steps takes only After.")
        elif order:
            order.require_known(part, said)
        elif name == "parallel":
            ordering.require_yes_or_no(said)
        elif not values.is_reference(said.text, steps=False) and not self.find_task(said.text):
            raise BadPlan(said.line, "The whole plan can wait only on tasks, by their ids.")

    def fields(self, part: Part, priority: int) -> dict[str, Any]:
        line = part.title.line
        name = "priority" if part["priority"] else "usual priority"
        own_priority = self.single(part, name, values.priority)
        description, prompt = fields.texts(part, is_step=not part.parts)
        documents = self._each(part, "documents")
        for name in documents:
            self.readers[name] += 1
            with blaming(part["documents"][0].line):
                require_room(self.call, name, self.readers[name])
        return {
            "id": None,
            "title": self._read(part.title, lambda text: limits.line(text, "title")),
            "description": self._read(Said(line, description), lambda t: limits.text(t, "description")),
            "prompt": self._read(Said(line, prompt), lambda text: limits.text(text, "prompt")),
            "priority": priority if own_priority is None else own_priority,
            **{name: self._each(part, name) for name in ("labels", "paths", "acceptance")},
            "documents": documents,
        }

    def single(self, part: Part, name: str, convert: Callable[[str], Value]) -> Value | None:
        found = [self._read(said, convert) for said in part[name]]
        for said, value in zip(part[name], found, strict=True):
            if value != found[0]:
                raise BadPlan(said.line, f"Line {part[name][0].line} gives another {name}. Keep one.")
        return found[0] if found else None

    def find_task(self, text: str) -> str | None:
        row = rows.find(self.call, TaskRow, variables.fill(text, self.given))
        return row.id if row else None

    def blockers(self, epic: Part) -> tuple[str, ...]:
        named = [
            Said(line, word)
            for line, text in epic["after"]
            if not values.is_nothing(text)
            for word in text.replace(",", " ").replace("`", " ").split()
        ]
        found = (self._read(said, lambda task: lookup.require(self.call, task).id) for said in named)
        return tuple(dict.fromkeys(found))

    def workflow(self, epic: Part) -> str | None:
        """A file with variables is a workflow, named after the file or else by its unfilled title."""
        stem, extension = os.path.splitext(os.path.basename(self.source))
        name = stem if extension else variables.as_written(epic.title.text)
        return limits.name(name[: limits.NAME], "workflow's name") if self.given else None

    def _each(self, part: Part, name: str) -> tuple[str, ...]:
        if len(part[name]) > limits.ITEMS:
            with blaming(part[name][limits.ITEMS].line):
                limits.few([said.text for said in part[name]], name)
        return tuple(dict.fromkeys(self._read(said, self._converters[name]) for said in part[name]))

    def _read(self, said: Said, convert: Callable[[str], Value]) -> Value:
        with blaming(said.line):
            text = variables.fill(said.text, self.given)
            if not self.call.allows_secrets:
                credentials.refuse(text, "What starts here")
            return convert(text)


def _type(text: str) -> str:
    return limits.one_of(values.word(text), WORK_TYPES, "type of step")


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
