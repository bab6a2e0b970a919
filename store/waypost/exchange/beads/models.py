"""The lines of a Beads export, and its statuses and types in Waypost's terms.

Only the fields that Waypost reads are named; the rest pass through.
"""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from waypost import limits
from waypost.db.events import derived_id
from waypost.util.times import LAST_MOMENT, to_milliseconds


def _milliseconds(value: object) -> int:
    try:
        moment = datetime.fromisoformat(value.strip().upper() if isinstance(value, str) else "")
    except ValueError:
        raise ValueError("should be a time such as 2026-01-31T09:00:00Z") from None
    # Go writes an unset time as the year 1. A time without a zone must read alike on every machine.
    if not 1970 <= moment.year < 9999:
        return 0 if moment.year < 1970 else LAST_MOMENT
    return max(to_milliseconds(moment if moment.tzinfo else moment.replace(tzinfo=UTC)), 0)


def _word(value: str) -> str:
    if not value.isprintable() or len(value.split()) != 1:
        raise ValueError("should be one word, without spaces or control characters")
    return value.strip()


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("should have some text")
    return value


Time = Annotated[int, BeforeValidator(_milliseconds)]  # 0 when unknown
Name = Annotated[str, Field(max_length=limits.NAME)]
Line = Annotated[str, Field(max_length=limits.LINE)]
Text = Annotated[str, Field(max_length=limits.TEXT)]
Id = Annotated[Name, AfterValidator(_word)]

_DEFAULT_PRIORITY = 2


class _Record(BaseModel):
    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if None not in data.values() and "" not in data.values():
            return data
        named = cls.__pydantic_fields__
        return {key: value for key, value in data.items() if key not in named or value not in (None, "")}

    @property
    def unread(self) -> dict[str, Any]:
        return dict(self.__pydantic_extra__ or {})


class Dependency(_Record):
    depends_on_id: Annotated[Line, AfterValidator(_not_blank), AfterValidator(str.strip)]
    type: Name = "blocks"
    created_at: Time = 0
    created_by: Line = ""


class Comment(_Record):
    text: Text = ""
    author: Line = ""
    created_at: Time = 0


class Tombstone(_Record):
    id: Id
    updated_at: Time = 0
    deleted_at: Time = 0
    deleted_by: Line = ""


class Issue(_Record):
    id: Id
    title: Annotated[Line, AfterValidator(_not_blank)]
    description: Text = ""
    design: Text = ""
    acceptance_criteria: Annotated[str, Field(max_length=limits.DOCUMENT)] = ""  # all of them, as one text
    notes: Text = ""
    status: Name = "open"
    issue_type: Name = "task"
    priority: Annotated[int, Field(ge=0, le=4)] = 0  # Beads leaves a zero out
    assignee: Line = ""
    created_by: Line = ""
    created_at: Time = 0
    updated_at: Time = 0
    started_at: Time = 0
    closed_at: Time = 0
    defer_until: Time = 0
    close_reason: Text = ""
    parent: Line = ""
    labels: Annotated[list[Line], Field(max_length=limits.ITEMS)] = Field(default_factory=list)
    dependencies: list[Dependency] = Field(default_factory=list)
    comments: list[Comment] = Field(default_factory=list)
    pinned: bool = False
    is_template: bool = False
    ephemeral: bool = False
    wisp: bool = False

    @model_validator(mode="before")
    @classmethod
    def _empty_priority_is_the_default(cls, data: Any) -> Any:
        is_empty = isinstance(data, dict) and data.get("priority", 0) in (None, "")
        return data | {"priority": _DEFAULT_PRIORITY} if is_empty else data

    @property
    def changed_at(self) -> int:
        return max(self.created_at, self.updated_at, self.closed_at)


class Memory(_Record):
    key: Annotated[Line, AfterValidator(_not_blank)]
    value: Text = ""


UNASSIGNED = "unassigned"
PARENT = "parent-child"
STATUSES = ("open", "in_progress", "hooked", "blocked", "deferred", "pinned", "closed")

_TASK_TYPES = {
    **dict.fromkeys(("enhancement", "feat", "story", "user-story"), "feature"),
    **dict.fromkeys(("spike", "investigation", "timebox"), "task"),
    **dict.fromkeys(("milestone", "ms"), "epic"),
    **dict.fromkeys(("dec", "adr"), "decision"),
}
_LINK_TYPES = {
    **dict.fromkeys(("blocks", "conditional-blocks", "waits-for"), "blocks"),
    "discovered-from": "discovered-from",
}
_LIST_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[([ xX])\]\s+)?(.*)")


@lru_cache(maxsize=256)
def spelled(word: str) -> str:
    """Real files have both parent-child and parent_child."""
    return "-".join(word.lower().replace("_", " ").split())


def task_type(issue: Issue) -> str:
    word = spelled(issue.issue_type) or "task"
    return _TASK_TYPES.get(word, word)


def link_type(word: str) -> str:
    return _LINK_TYPES.get(spelled(word), "related")


def status(issue: Issue) -> str:
    return spelled(issue.status).replace("-", "_") or "open"


def is_workable(issue: Issue) -> bool:
    return not (
        issue.ephemeral or issue.wisp or issue.pinned or issue.is_template or status(issue) == "pinned"
    )


def state(issue: Issue) -> dict[str, Any]:
    """None of it comes from `updated_at`, or any edit in Beads would undo a claim or close made here."""
    found: dict[str, Any]
    match status(issue):
        case "closed":
            reason = limits.text(issue.close_reason, "close reason")
            found = {"status": "closed", "since": issue.closed_at, "reason": reason}
        case "in_progress" | "hooked":
            holder = " ".join(issue.assignee.split()) or UNASSIGNED
            claim = derived_id("claim", issue.id, holder, issue.started_at)
            found = {"status": "in_progress", "holder": holder, "claim": claim, "since": issue.started_at}
        case "open" | "pinned" if not issue.defer_until:
            found = {"status": "open"}
        case "open" | "pinned" | "deferred":
            found = {"status": "deferred", "until": issue.defer_until}
        case other:
            found = {"status": "blocked", "reason": f"its status in Beads is {other}"}
    return {key: value for key, value in found.items() if value}


def criteria(text: str) -> dict[str, bool]:
    """Each criterion, and whether it is ticked. An item of a list is one, as is a paragraph."""
    found: list[tuple[list[str], bool]] = []
    continues = False
    for line in text.splitlines():
        if item := _LIST_ITEM.fullmatch(line.strip()):
            found.append(([item[2]], item[1] in ("x", "X")))
        elif continues:
            found[-1][0].append(line)
        else:
            found.append(([line], False))
        continues = bool(line.strip())
    joined = ((" ".join(" ".join(lines).split()), met) for lines, met in found)
    return {criterion: met for criterion, met in joined if criterion}
