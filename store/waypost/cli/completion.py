"""Shell completion. Click completes commands and flags; this adds what the store knows."""

import re
from contextlib import suppress
from functools import partial

import click
from click.shell_completion import CompletionItem, get_completion_class, shell_complete

from waypost.cli.command import argument, command
from waypost.cli.door import Door
from waypost.cli.index import COMPLETION_VARIABLE
from waypost.errors import WaypostError
from waypost.operations import conflicts, supervision
from waypost.operations.settings import SETTINGS
from waypost.records import ALL, DOCUMENT_TYPES, LINK_TYPES, PERSON_NAME, STATUSES, TASK_TYPES
from waypost.session import Session

_KNOWLEDGE = ("decision", "invariant", "memory", "document")
_ANY = ("task", *_KNOWLEDGE, "question", "proposal")
# The kinds of record that a parameter takes, by its name.
_RECORDS = {
    **dict.fromkeys(("task_id", "task", "tasks", "add_tasks", "remove_tasks", "plan_id"), ("task",)),
    **dict.fromkeys(("parent", "on", "other", "deps", "sources"), ("task",)),
    **dict.fromkeys(("record", "ids"), _ANY),
    **dict.fromkeys(("document_id", "documents"), ("document",)),
    "invariant_id": ("invariant",),
    "question_id": ("question",),
    "supersedes": ("decision",),
    "key": ("memory",),
}
_RECORDS_OF = {("close", "ids"): ("task",), ("confirm", "ids"): _KNOWLEDGE}
_TYPES_OF = {"doc": DOCUMENT_TYPES, "dep": LINK_TYPES}
# Bash puts a completion on the command line unquoted.
_SAFE = re.compile(r"\w[\w.@/+-]*")
# Zsh has no `compdef` until its completion system is started, which a plain ~/.zshrc does not do.
_ZSH_START = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }"


@command("waypost completion bash")
@argument("shell", choices=("bash", "zsh", "fish"))
def completion(door: Door, shell: str) -> None:
    """Print the script that completes commands, ids and keys in a shell.

    \b
    In ~/.bashrc:    eval "$(waypost completion bash)"
    In ~/.zshrc:     eval "$(waypost completion zsh)"
    In config.fish:  waypost completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    script = completer(click.Command("waypost"), {}, "waypost", COMPLETION_VARIABLE).source()
    if shell == "zsh":
        script = script.replace("\n", f"\n{_ZSH_START}\n", 1)
    door.say({"shell": shell, "script": script}, script)


def answer(root: click.Group, request: str) -> int:
    """Reply to the script that `completion` printed."""
    _teach(root, click.Context(root), None)
    return shell_complete(root, {}, "waypost", COMPLETION_VARIABLE, request)


def _teach(one: click.Command, context: click.Context, family: str | None) -> None:
    for parameter in one.params:
        if parameter.type is click.STRING:
            vars(parameter)["shell_complete"] = partial(_complete, family or "", parameter)
    if isinstance(one, click.Group):
        for name in one.list_commands(context):
            if member := one.get_command(context, name):
                _teach(member, context, family or name)


def _complete(family: str, parameter: click.Parameter, _context: object, typed: str) -> list[CompletionItem]:
    if parameter.name in ("file", "path", "paths", "output", "points_to"):
        return [CompletionItem(typed, type="file")]
    if parameter.name == "directory":
        return [CompletionItem(typed, type="dir")]
    values: dict[str, str] = {}
    with suppress(WaypostError):  # a shell has nowhere to show it
        values = _values(family, parameter.name or "", typed)
    offered = (value for value in values if value.startswith(typed) and _SAFE.fullmatch(value))
    return [CompletionItem(value, help=values[value] or None) for value in offered]


def _values(family: str, name: str, typed: str) -> dict[str, str]:
    if (family, name) == ("config", "key"):
        return {key: setting.meaning for key, setting in SETTINGS.items()}
    if name in ("status", "new_status"):
        return dict.fromkeys(STATUSES, "")
    if name == "type":
        return dict.fromkeys(_TYPES_OF.get(family, TASK_TYPES), "")
    with Session.open() as session:
        if name in ("name", "to", "by", "assignee"):
            names = {agent.name: agent.state for agent in session.run(supervision.agents)}
            return dict.fromkeys((ALL, PERSON_NAME) if family == "tell" else (), "") | names
        if name == "conflict_id":
            return {one.id: "" for one in session.run(conflicts.conflicts, 0).items}
        return session.run(
            supervision.ids_starting, typed, _RECORDS_OF.get((family, name), _RECORDS.get(name, ()))
        )
