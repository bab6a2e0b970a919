"""Commands that make and edit tasks."""

from collections.abc import Callable
from typing import Any

import click

from waypost.cli import options
from waypost.cli.command import command
from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.operations import tasks
from waypost.records import STATUSES, TASK_TYPES
from waypost.render import replies


def _fields(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        options.paths,
        options.text("--prompt", help="Instructions for the agent that claims it."),
        options.many("--acceptance", metavar="TEXT", help="What must hold when it is done."),
        click.option("--parent", metavar="ID", help="The task or epic that it is part of."),
        options.many("-l", "--label", "--labels", "labels", metavar="LABEL", help="A label."),
        options.priority(),
        click.option("-t", "--type", metavar="TYPE", help=f"One of: {', '.join(TASK_TYPES)}."),
        options.file("description", "--body-file"),
        options.text("-d", "--description", "--body", "-m", help="Markdown; - reads stdin."),
        click.option("--title", help="One line."),
    ):
        function = option(function)
    return function


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    fields["description"] = options.given_or_read(fields["description"], fields.pop("file"), "description")
    given = {name: value for name, value in fields.items() if value not in (None, ())}
    # An empty value clears a list.
    lists = {name: tuple(filter(None, given[name])) for name in ("acceptance", "paths") if name in given}
    return given | lists | ({"labels": options.split(given["labels"])} if "labels" in given else {})


@command(
    'waypost create "Rotate refresh tokens" -p 1 -l auth --acceptance "Old tokens are refused"',
    'waypost create "Expiry drops the Secure flag" -t bug --deps discovered-from:wp-7k2m9qd4xe',
)
@click.argument("words", metavar="TITLE", required=False)
@_fields
@options.many(
    "--deps",
    metavar="[TYPE:]ID",
    help="A task that it waits on. Types: discovered-from, related, blocks (the new task blocks ID).",
)
@click.option("--silent", is_flag=True, help="Print only the id.")
def create(door: Door, words: str | None, deps: tuple[str, ...], silent: bool, **fields: Any) -> None:
    """Make a task."""
    if (words is None) == (fields["title"] is None):
        raise BadInput('Give one title, in quotes: waypost create "Fix the login form".')
    given = _given(fields)
    task = door.run(tasks.create, given.pop("title", words), deps=options.split(deps), **given)
    door.say(task, task.id if silent else replies.changed("Created", task, door.now), bare=silent)


@command("waypost update wp-7k2m9qd4xe -p 0 --add-label urgent")
@options.task_id
@_fields
@options.many("--add-label", "add_labels", metavar="LABEL", help="Add a label.")
@options.many("--remove-label", "remove_labels", metavar="LABEL", help="Remove a label.")
@click.option("-s", "--status", "new_status", metavar="STATUS", help=f"One of: {', '.join(STATUSES)}.")
@options.text("--reason", help="Why the status changes.", default="")
@click.option("--claim", is_flag=True, help="Claim it too.")
@click.option("--if-version", type=int, metavar="N", help="Refuse unless its `version` is still N.")
def update(door: Door, task_id: str, new_status: str | None, reason: str, claim: bool, **fields: Any) -> None:
    """Edit a task. Labels, criteria and paths replace the old ones; an empty value clears."""
    given = _given(fields | {name: options.split(fields[name]) for name in ("add_labels", "remove_labels")})
    new_status = new_status and new_status.replace("-", "_")
    if claim and new_status not in (None, "in_progress"):
        raise BadInput(f"--claim makes it in_progress, not {new_status[:60]}. Give one of them.")
    if not (given or claim or new_status is not None):
        raise BadInput("Nothing to change. `waypost update --help` lists the fields.")
    new_status = "in_progress" if claim else new_status
    from waypost.corrections import write_back

    task = door.run(write_back.update, task_id, status=new_status, reason=reason, **given)
    if new_status == "in_progress":
        from waypost.cli.working import say_claimed

        return say_claimed(door, task)
    return door.say(task, replies.changed("Updated", task, door.now))
