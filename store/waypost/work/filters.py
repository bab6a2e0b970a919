"""Narrowing a list of tasks, from flags or from a typed filter such as `label:auth p1 cookie`."""

import re
from typing import Any

from peewee import SQL, ModelSelect, fn

from waypost import limits
from waypost.db.call import Call
from waypost.db.tables import TaskRow
from waypost.errors import BadInput
from waypost.records import STATUSES
from waypost.util.frozen import Frozen
from waypost.util.text import encodable, fold
from waypost.work import lookup

_DESCENDANTS = """(
    WITH RECURSIVE below(id) AS (
        SELECT id FROM tasks WHERE parent = ? UNION SELECT tasks.id FROM tasks JOIN below ON parent = below.id
    ) SELECT id FROM below
)"""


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

    @classmethod
    def parse(cls, text: str) -> "TaskFilter":
        """Any text is a filter. A half-typed `status:` or `label:` matches everything."""
        named: dict[str, list[str]] = {"label": [], "type": [], "status": [], "by": []}
        words, priorities = [], []
        for term in encodable(text[: limits.TEXT]).split()[: limits.TERMS]:
            key, colon, value = term.partition(":")
            if colon and key.lower() in named:
                named[key.lower()] += [value] if value else []
            elif re.fullmatch("[pP][0-4]", term):
                priorities.append(int(term[1]))
            else:
                words.append(term)
        typed = [status.lower().replace("-", "_") for status in named["status"]]
        return cls(
            words=tuple(words),
            labels=tuple(named["label"]),
            types=tuple(kind.lower() for kind in named["type"]),
            statuses=tuple(next((s for s in STATUSES if s.startswith(start)), start) for start in typed),
            priorities=tuple(priorities),
            people=tuple(named["by"]),
        )


def checked_query(query: str) -> str:
    """Refuses what `parse` would cut short, as it must while a filter is being typed."""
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
    """Conditions on a folded column. `instr`, because LIKE would give % and _ a meaning."""
    return [fn.instr(column, fold(word)) > 0 for word in _checked(words)]


def named_in(columns: tuple[Any, ...], people: tuple[str, ...]) -> list[Any]:
    names = fn.lower(fn.printf(" ".join(["%s"] * len(columns)), *columns))
    return (
        [fn.max(0, *(fn.instr(names, fn.lower(person)) for person in _checked(people))) > 0] if people else []
    )


def narrow(call: Call, query: "ModelSelect[TaskRow]", wanted: TaskFilter) -> "ModelSelect[TaskRow]":
    conditions = containing(TaskRow.haystack, wanted.words)
    conditions += named_in((TaskRow.holder, TaskRow.author), wanted.people)
    for label in _checked(wanted.labels):
        has_label = "EXISTS (SELECT 1 FROM json_each(labels) WHERE value = ? COLLATE NOCASE)"
        conditions.append(SQL(has_label, [label]))
    if wanted.types:
        conditions.append(TaskRow.type.in_(_checked(wanted.types)))
    if wanted.priorities:
        conditions.append(TaskRow.priority.in_(sorted(set(wanted.priorities))))
    if wanted.statuses:
        shown = SQL("iif(status = 'deferred' AND until <= ?, 'open', status)", [call.now])
        conditions.append(shown.in_(_checked(wanted.statuses)))
    if wanted.assignee:
        conditions.append(fn.coalesce(TaskRow.holder, TaskRow.assignee) == limits.name(wanted.assignee))
    if wanted.parent is not None:
        conditions.append(TaskRow.id.in_(SQL(_DESCENDANTS, [lookup.require(call, wanted.parent).id])))
    return query.where(*conditions) if conditions else query
