"""Commands on the links between tasks."""

import click

from waypost.cli import options
from waypost.cli.command import Family, command
from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.operations import links
from waypost.records import LINK_TYPES, Page
from waypost.render import replies, tasks
from waypost.work import relations

_TYPES = f"One of: {', '.join(LINK_TYPES)}."


@command("waypost dep add wp-7k2m9qd4xe wp-3hv8ze1c0n")
@click.argument("task_id", metavar="A")
@click.argument("other", metavar="B", required=False)
@click.option("-t", "--type", default="blocks", metavar="TYPE", help=f"{_TYPES} Default: blocks.")
@click.option("--blocked-by", "--depends-on", "blocker", hidden=True)
def add(door: Door, task_id: str, other: str | None, blocker: str | None, type: str) -> None:
    """A depends on B."""
    if (other is None) == (blocker is None):
        raise BadInput("Name two tasks: `waypost dep add A B` makes A depend on B.")
    if type == "parent-child":
        raise BadInput(f"A parent is not a link. Use `waypost update {task_id} --parent {other or blocker}`.")
    task = door.run(links.add, task_id, other or blocker or "", type)
    door.say(task, replies.changed("Linked", task, door.now))


@command("waypost dep remove wp-7k2m9qd4xe wp-3hv8ze1c0n")
@click.argument("task_id", metavar="A")
@click.argument("other", metavar="B")
@click.option("-t", "--type", metavar="TYPE", help=f"{_TYPES} Default: all.")
def remove(door: Door, task_id: str, other: str, type: str | None) -> None:
    """A no longer depends on B."""
    task = door.run(links.remove, task_id, other, type)
    door.say(task, replies.changed("Unlinked", task, door.now))


@command("waypost dep tree wp-7k2m9qd4xe")
@options.task_id
def tree(door: Door, task_id: str) -> None:
    """Show all that a task waits on: blockers and children."""
    branches = door.run(relations.tree, task_id)
    door.say(Page(branches, len(branches)), lambda: tasks.tree(branches))


dep = Family(
    "dep",
    "Link tasks, and see what waits on what.",
    add,
    remove,
    tree,
    aliases={"rm": "remove", "list": "tree"},
)
