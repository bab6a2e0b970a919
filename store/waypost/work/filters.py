"""Narrowing a list of tasks, from flags or from a typed filter such as `label:auth p1 -type:bug cookie`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from peewee import ModelSelect, Negated, fn

from waypost import limits
from waypost.db import queries
from waypost.db.call import Call
from waypost.db.conditions import has_element
from waypost.db.tables import DocumentRow, TaskRow
from waypost.errors import BadInput, NotFound
from waypost.records import DOCUMENT_TYPES, STATUSES, TASK_TYPES
from waypost.util.frozen import Frozen
from waypost.util.text import encodable, fold
from waypost.work import lookup

# How each field is typed in a query, or named where it cannot be typed.
TERMS = {
    "labels": "label:",
    "types": "type:",
    "statuses": "status:",
    "people": "by:",
    "parents": "parent:",
    "priorities": "p0-p4",
}
_UNTYPED = ("assignee", "parent")
# What people take for a filter, from other trackers and from the flags.
_MISTAKEN = "assignee author by epic is kind label owner parent priority state status tag task type"


class TaskFilter(Frozen):
    """A task must match every word and label, and one value of each other field that is given."""

    words: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    priorities: tuple[int, ...] = ()
    people: tuple[str, ...] = ()  # any part of the holder's or author's name
    assignee: str | None = None
    parent: str | None = None  # at any depth
    parents: tuple[str, ...] = ()  # the same, as typed: under any of them
    without: tuple["TaskFilter", ...] = ()  # one term each; a task that matches any is left out

    @classmethod
    def of(cls, query: str) -> "TaskFilter":
        """Read a finished query. An empty `label:` is kept, for `checked` to refuse."""
        return cls.parse(checked_query(query), is_finished=True, keeps_flags=True)

    @classmethod
    def parse(cls, text: str, *, is_finished: bool = False, keeps_flags: bool = False) -> "TaskFilter":
        """Read a typed filter. Any text is one, and a half-typed `status:` or `label:` matches everything.

        With `keeps_flags`, `-Werror` is a word to find, and only a term such as `-type:bug` leaves out.
        """
        named: dict[str, list[str]] = {"label": [], "type": [], "status": [], "by": [], "parent": []}
        words, priorities, without = [], [], []
        for term in encodable(text[: limits.TEXT]).split()[: limits.TERMS]:
            key, colon, value = term.partition(":")
            if is_negated(term) and (not keeps_flags or (colon and key[1:].lower() in named)):
                without.append(cls.parse(term[1:], is_finished=is_finished))
            elif colon and key.lower() in named:
                named[key.lower()] += [value] if value or is_finished else []
            elif re.fullmatch("[pP][0-4]", term):
                priorities.append(int(term[1]))
            elif is_finished or term != "-":
                words.append(term)
        typed = [status.lower().replace("-", "_") for status in named["status"]]
        return cls(
            words=tuple(words),
            labels=tuple(named["label"]),
            types=tuple(kind.lower() for kind in named["type"]),
            statuses=tuple(
                next((s for s in STATUSES if start and s.startswith(start)), start) for start in typed
            ),
            priorities=tuple(priorities),
            people=tuple(named["by"]),
            parents=tuple(named["parent"]),
            without=tuple(one for one in without if one != cls()),
        )

    def takes_type(self, name: str) -> bool:
        """Whether a record of this type can pass."""
        return (not self.types or name in self.types) and all(name not in one.types for one in self.without)

    def excluding(self, terms: Sequence[str]) -> "TaskFilter":
        """The filter, less what matches any of these terms, such as `type:bug` or a word."""
        for term in terms:
            if len(term.split()) != 1 or term.startswith("-"):
                raise BadInput(f"Exclude one word or term at a time, such as type:bug, not {term[:60]!r}.")
        more = tuple(map(self.of, _checked(tuple(terms))))
        return replace(self, without=self.without + more) if more else self


def is_negated(term: str) -> bool:
    """Whether a term says what to leave out. `--force` and `->` are words."""
    return term[:1] == "-" and (term[1:2].isalnum() or term[1:2] == "_")


def checked(call: Call, wanted: TaskFilter) -> TaskFilter:
    """A filter on tasks as the store spells it, unless a value is empty or cannot be any task's."""
    require_filled(wanted)
    for priority in wanted.priorities:
        limits.one_of(str(priority), tuple("01234"), "priority")
    statuses = [status_named(name, (*STATUSES, "all")) for name in wanted.statuses]
    for name in (name for one in wanted.without for name in one.statuses):
        status_named(name)
    for parent in wanted.parents:
        lookup.require(call, parent)
    return replace(
        wanted,
        types=types_named(call, TaskRow, wanted.types),
        statuses=() if "all" in statuses else tuple(statuses),
        without=tuple(checked(call, one) for one in wanted.without),
    )


def require_filled(wanted: TaskFilter) -> None:
    """Refuse an empty value, which would match everything or nothing."""
    for field in ("words", "labels", "types", "statuses", "people", "parents", *_UNTYPED):
        for one in (wanted, *wanted.without):
            limits.filled(getattr(one, field), f"{TERMS.get(field, field).rstrip(':')} filter")


def require_only(wanted: TaskFilter, fields: Sequence[str]) -> None:
    """Refuse a filter on any other field, which the list would ignore."""
    for field in (*TERMS, *_UNTYPED):
        if field not in fields and any(getattr(one, field) for one in (wanted, *wanted.without)):
            usable = " ".join(TERMS[one] for one in fields)
            raise BadInput(f"{TERMS.get(field, field)} does not apply here. Use words, or {usable}")


def types_named(call: Call, table: type[TaskRow | DocumentRow], given: tuple[str, ...]) -> tuple[str, ...]:
    """The types, in whatever case they were typed. One that an import brought is as good as ours."""
    known: Sequence[str] = TASK_TYPES if table is TaskRow else DOCUMENT_TYPES
    if set(given) <= set(known):
        return given
    stored = call.store.scalars(table.select(table.type).distinct().order_by(table.type))
    known = [*dict.fromkeys([*known, *stored])]
    return tuple(
        found
        for name in given
        for found in [one for one in known if one.lower() == name.lower()]
        or [limits.one_of(name, known, f"{table.kind} type")]
    )


def explain_no_match(call: Call, words: Sequence[str], terms: str) -> None:
    """Nothing held these words. Refuse one that was surely meant as a filter, and warn of one that may be.

    A word with a colon is text as long as it finds something.
    """
    for word in words:
        if found := re.fullmatch(r"([A-Za-z]{2,20}):[^/:\\].*|[pP][5-9]", word):
            from difflib import get_close_matches

            said = f"Nothing holds {word[:60]!r}, and it is not a filter here. Use {terms}"
            if not found[1] or get_close_matches(found[1].lower(), _MISTAKEN.split(), cutoff=0.75):
                raise BadInput(said)
            call.warn(said)


def checked_query(query: str) -> str:
    """The query, or an error where `TaskFilter.parse` would silently cut it short."""
    query = limits.text(encodable(query), "query")
    _checked(tuple(query.split()))
    return query


def _checked(terms: tuple[str, ...]) -> list[str]:
    if len(terms) > limits.TERMS:
        raise BadInput(
            f"A search or filter takes at most {limits.TERMS} terms, not {len(terms):,}. Use fewer."
        )
    return [limits.text(term, "filter") for term in terms]


def containing(column: Any, words: tuple[str, ...]) -> list[Any]:
    """The conditions that a folded column holds each word. LIKE would give % and _ a meaning."""
    return [fn.instr(column, fold(word)) > 0 for word in _checked(words)]


def named_in(columns: tuple[Any, ...], people: tuple[str, ...]) -> list[Any]:
    """The condition that one of the columns holds part of one of the names, if any are given."""
    names = fn.lower(fn.printf(" ".join(["%s"] * len(columns)), *columns))
    return (
        [fn.max(0, *(fn.instr(names, fn.lower(person)) for person in _checked(people))) > 0] if people else []
    )


def meeting(wanted: TaskFilter, conditions_of: Callable[[TaskFilter], list[Any]]) -> list[Any]:
    """The filter's conditions, and the opposite of each exclusion's. One that has none is ignored."""
    excluded = (condition for one in wanted.without for condition in conditions_of(one))
    return [*conditions_of(wanted), *(Negated(condition) for condition in excluded)]


def shown_status(call: Call) -> Any:
    """A task's status as lists show it: one whose deferral is over is open."""
    return fn.iif((TaskRow.status == "deferred") & (TaskRow.until <= call.now), "open", TaskRow.status)


def narrow(call: Call, query: "ModelSelect[TaskRow]", wanted: TaskFilter) -> "ModelSelect[TaskRow]":
    """The query, with the filter's conditions added."""
    conditions = meeting(wanted, lambda one: _conditions(call, one))
    return query.where(*conditions) if conditions else query


def under(call: Call, column: Any, parents: Sequence[str]) -> Any:
    """The condition that the column names a task below one of these. A half-typed id has none."""
    found = None
    for given in parents:
        try:
            parent = lookup.require(call, given).id
        except (BadInput, NotFound):
            parent = given
        below = column.in_(queries.descendants(parent))
        found = below if found is None else found | below
    return found


def _conditions(call: Call, wanted: TaskFilter) -> list[Any]:
    conditions = containing(TaskRow.haystack, wanted.words)
    conditions += named_in((TaskRow.holder, TaskRow.author), wanted.people)
    conditions += [has_element(TaskRow.labels, label) for label in _checked(wanted.labels)]
    if wanted.types:
        conditions.append(TaskRow.type.in_(_checked(wanted.types)))
    if wanted.priorities:
        conditions.append(TaskRow.priority.in_(sorted(set(wanted.priorities))))
    if wanted.statuses:
        conditions.append(shown_status(call).in_(_checked(wanted.statuses)))
    if wanted.assignee:
        conditions.append(fn.coalesce(TaskRow.holder, TaskRow.assignee) == limits.name(wanted.assignee))
    if wanted.parent is not None:
        conditions.append(TaskRow.id.in_(queries.descendants(lookup.require(call, wanted.parent).id)))
    if wanted.parents:
        conditions.append(under(call, TaskRow.id, wanted.parents))
    return conditions


def status_named(given: str, choices: Sequence[str] = STATUSES) -> str:
    """The status, however it was typed: `in-progress` and `In progress` are `in_progress`."""
    return limits.one_of("_".join(given[:60].lower().replace("-", " ").split()), choices, "status")
