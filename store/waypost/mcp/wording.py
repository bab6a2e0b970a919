"""Hints, worded as calls of the tools that this server offers."""

import json
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from waypost.hints import Hint, Message, in_a_terminal
from waypost.render import guesses

if TYPE_CHECKING:
    from waypost.mcp.tool import Tool

_LISTS = ("blocked", "decisions", "invariants", "memories", "stale", "inbox", "agents", "activity")
# For operations with no tool of their name: the tool, its names for their subjects, and what else it needs.
_OTHER_NAMES: dict[str, tuple[str, tuple[str, ...], dict[str, object]]] = {
    **{kind: ("list", ("words",), {"kind": kind}) for kind in _LISTS},
    "doc list": ("list", ("words",), {"kind": "documents"}),
    "plan list": ("list", ("words",), {"kind": "plans"}),
    "history": ("show", ("id",), {"view": "history"}),
    "why": ("show", ("id",), {"view": "why"}),
    "review": ("show", ("id",), {"view": "review"}),
    "dep tree": ("show", ("id",), {"view": "tree"}),
    "plan show": ("show", ("id",), {"view": "plan"}),
    "doc diff": ("show", ("id", "revision"), {"view": "diff"}),
    "doc show": ("show", ("id",), {}),
    "recall": ("show", ("id",), {}),
    "reopen": ("update", ("id",), {"status": "open"}),
    "release": ("update", ("id",), {"status": "open"}),
    "block": ("update", ("id",), {"status": "blocked"}),
    "unblock": ("update", ("id",), {"status": "unblocked"}),
    "defer": ("update", ("id",), {"status": "deferred"}),
    "check": ("update", ("id", "check"), {}),
    "dep add": ("update", ("id", "add_deps"), {}),
    "dep remove": ("update", ("id", "remove_deps"), {}),
    **{verdict: ("update", ("id",), {"verdict": verdict}) for verdict in ("approve", "reject", "confirm")},
    "checkpoint": ("checkpoint", ("id",), {}),
    "tell": ("tell", ("to", "text"), {}),
    "answer": ("tell", ("answers", "text"), {}),
    "forget": ("remember", ("key",), {"forget": True}),
    "invariant add": ("invariant", ("text",), {}),
    "doc add": ("doc", ("title",), {}),
    "doc edit": ("doc", ("id",), {}),
    "plan create": ("plan", ("text",), {}),
}
_OTHER_OPTIONS = {
    "as": "agent",
    "label": "labels",
    "option": "options",
    "path": "paths",
    "remove_task": "remove_tasks",
    "var": "variables",
}


def as_tool(offered: Mapping[str, "Tool"], current: "Tool", hint: Hint) -> str | None:
    """The call that does what the hint says, checked against the tool's real arguments."""
    name, subjects, fixed = _OTHER_NAMES.get(hint.operation, (hint.operation, None, {}))
    tool = offered.get(name) if hint.operation else current
    if tool is None:
        return in_a_terminal(hint)
    options = {_OTHER_OPTIONS.get(option, option): value for option, value in hint.options.items()}
    named = [*zip(subjects or tool.json_types, hint.subjects, strict=False)]
    given = dict(named[:1]) | fixed | dict(named[1:]) | options
    if not given.keys() <= tool.json_types.keys():
        return None
    arguments = ", ".join(f"{key}={_spelled(value, tool.json_types[key])}" for key, value in given.items())
    return f"{name}({arguments})" if hint.operation else f"add {arguments}"


def instead_of(offered: Mapping[str, "Tool"], name: str) -> str:
    """What to call in place of a tool that does not exist, after a space; or nothing."""
    hints = guesses.operations(name)
    if (command := name.replace("_", " ")) in _OTHER_NAMES:
        hints = (
            Hint("do that", command, *(one.upper() for one in _OTHER_NAMES[command][1] if one != "words")),
        )
    if said := Message("", hints, partial(as_tool, offered, next(iter(offered.values())))):
        return f" {said}"
    return "".join(f" Did you mean {close}?" for close in guesses.alike(name, offered)[:1])


def _spelled(value: object, json_type: str) -> str:
    if json_type == "object":
        key, _, value = str(value).partition("=")
        value = {key: value}
    text = "N" if value == "N" else json.dumps(value, ensure_ascii=False)
    return f"[{text}]" if json_type == "array" else text
