"""Narrowing a list of tasks, from flags or from a typed filter such as `label:auth p1 cookie`."""

import re
from collections.abc import Sequence
from typing import Any

from peewee import ModelSelect, fn

from waypost import limits
from waypost.db import queries
from waypost.db.call import Call
from waypost.db.conditions import has_element
from waypost.db.tables import TaskRow
from waypost.errors import BadInput
from waypost.records import STATUSES
from waypost.util.frozen import Frozen
from waypost.util.text import encodable, fold
from waypost.work import lookup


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
        """Read a typed filter. Any text is one, and a half-typed `status:` or `label:` matches everything."""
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


def narrow(call: Call, query: "ModelSelect[TaskRow]", wanted: TaskFilter) -> "ModelSelect[TaskRow]":
    """The query, with the filter's conditions added."""
    conditions = containing(TaskRow.haystack, wanted.words)
    conditions += named_in((TaskRow.holder, TaskRow.author), wanted.people)
    conditions += [has_element(TaskRow.labels, label) for label in _checked(wanted.labels)]
    if wanted.types:
        conditions.append(TaskRow.type.in_(_checked(wanted.types)))
    if wanted.priorities:
        conditions.append(TaskRow.priority.in_(sorted(set(wanted.priorities))))
    if wanted.statuses:
        is_due = (TaskRow.status == "deferred") & (TaskRow.until <= call.now)
        shown = fn.iif(is_due, "open", TaskRow.status)
        conditions.append(shown.in_(_checked(wanted.statuses)))
    if wanted.assignee:
        conditions.append(fn.coalesce(TaskRow.holder, TaskRow.assignee) == limits.name(wanted.assignee))
    if wanted.parent is not None:
        conditions.append(TaskRow.id.in_(queries.descendants(lookup.require(call, wanted.parent).id)))
    return query.where(*conditions) if conditions else query


def status_named(given: str, choices: Sequence[str] = STATUSES) -> str:
    """The status, however it was typed: `in-progress` and `In progress` are `in_progress`."""
    return limits.one_of("_".join(given[:60].lower().replace("-", " ").split()), choices, "status")
