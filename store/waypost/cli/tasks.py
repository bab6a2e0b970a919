"""Commands that make, edit and link tasks."""

from typing import Any

from waypost.cli import options
from waypost.cli.command import Family, argument, command, option
from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.operations import links, tasks
from waypost.records import LINK_TYPES, STATUSES, TASK_TYPES, Page
from waypost.render import replies
from waypost.render import tasks as rendered

_fields = options.together(
    option("--title", help="One line."),
    options.text("-d", "--description", "--body", "-m", help="Markdown; - reads stdin."),
    options.file("description", "--body-file"),
    option("-t", "--type", metavar="TYPE", help=f"One of: {', '.join(TASK_TYPES)}."),
    options.priority(),
    options.many("-l", "--label", "--labels", "labels", metavar="LABEL", help="A label.", may_be_empty=True),
    option("--parent", metavar="ID", help="The task or epic that it is part of.", may_be_empty=True),
    options.many("--acceptance", metavar="TEXT", help="What must hold when it is done.", may_be_empty=True),
    options.text("--prompt", help="Instructions for the agent that claims it."),
    options.paths,
)


def _given(door: Door, fields: dict[str, Any]) -> dict[str, Any]:
    fields["description"] = options.given_or_read(
        door, fields["description"], fields.pop("file"), "description"
    )
    given = {name: value for name, value in fields.items() if value not in (None, ())}
    return given | ({"labels": options.split(given["labels"])} if "labels" in given else {})


@command(
    'waypost create "Rotate refresh tokens" -p 1 -l auth --acceptance "Old tokens are refused"',
    'waypost create "Expiry drops the Secure flag" -t bug --discovered-from wp-7k2m9qd4xe',
)
@argument("words", metavar="TITLE", required=False)
@_fields
@options.many(
    "--deps",
    metavar="[TYPE:]ID",
    help="A task that it waits on. Types: discovered-from, related, blocks (the new task blocks ID).",
)
@options.many("--discovered-from", "sources", metavar="ID", help="The task that it was found during.")
@option(
    "--rework", metavar="ID", help="Make it a task to revisit the work done under this overruled decision."
)
@option("--silent", is_flag=True, help="Print only the id.")
def create(
    door: Door,
    words: str | None,
    deps: tuple[str, ...],
    sources: tuple[str, ...],
    rework: str | None,
    silent: bool,
    **fields: Any,
) -> None:
    """Make a task."""
    if (words is None) == (fields["title"] is None):
        raise BadInput('Give one title, in quotes: waypost create "Fix the login form".')
    given = _given(door, fields)
    deps = (*options.split(deps), *(f"discovered-from:{one}" for one in options.split(sources)))
    task = door.run(tasks.create, given.pop("title", words), deps=deps, rework=rework, **given)
    door.say(task, task.id if silent else replies.changed("Created", task, door.now), bare=silent)


@command(
    "waypost update wp-7k2m9qd4xe -p 0 --add-label urgent",
    "waypost update wp-7k2m9qd4xe wp-3hv8ze1c0n --parent wp-5d1rx8w6fg",
    'waypost update wp-9c4tq2m7ab --when "adding a currency, discounts or refunds"',
)
@argument("ids", metavar="ID...", multiple=True, required=True)
@_fields
@options.many("--add-label", "add_labels", metavar="LABEL", help="Add a label.")
@options.many("--remove-label", "remove_labels", metavar="LABEL", help="Remove a label.")
@option("-s", "--status", "new_status", metavar="STATUS", help=f"One of: {', '.join(STATUSES)}.")
@options.text("--reason", help="Why the status changes.", default="")
@option("--claim", is_flag=True, help="Claim it too.")
@option("--if-version", type=int, metavar="N", help="Refuse unless its `version` is still N.")
@options.when
def update(
    door: Door, ids: tuple[str, ...], new_status: str | None, reason: str, claim: bool, **fields: Any
) -> None:
    """Edit tasks, or the --when of a decision or memory.

    Labels, criteria and paths replace the old ones; an empty value clears.
    """
    if (when := fields.pop("when")) is not None:
        from waypost.operations.knowledge import set_when

        version = fields.pop("if_version")
        if new_status or reason or claim or any(value not in (None, ()) for value in fields.values()):
            raise BadInput(
                "--when is for a decision or a memory, and the other options for a task. Give it alone."
            )
        if len(ids) > 1:
            raise BadInput(f"--when belongs to one record, and {len(ids):,} were named. Name only one.")
        return door.say_recorded("Updated", door.run(set_when, ids[0], when, if_version=version))
    given = _given(
        door, fields | {name: options.split(fields[name]) for name in ("add_labels", "remove_labels")}
    )
    if claim and new_status is not None and not tasks.is_claiming(new_status):
        raise BadInput(f"--claim puts it in progress, not {new_status[:60]}. Give one of them.")
    changed = door.run(
        tasks.update_all, ids, status="in_progress" if claim else new_status, reason=reason, **given
    )
    if len(ids) > 1:
        return door.say_each(changed, replies.each_changed("Updated", changed, door.now))
    (task,) = changed
    if claim or tasks.is_claiming(new_status):
        from waypost.cli.working import say_claimed

        return say_claimed(door, task)
    return door.say_changed("Updated", task)


_TYPES = f"One of: {', '.join(LINK_TYPES)}."


@command("waypost dep add wp-7k2m9qd4xe wp-3hv8ze1c0n")
@argument("task_id", metavar="A")
@argument("other", metavar="B", required=False)
@option("-t", "--type", default="blocks", metavar="TYPE", help=f"{_TYPES} Default: blocks.")
@option("--blocked-by", "--depends-on", "blocker", hidden=True)
def add(door: Door, task_id: str, other: str | None, blocker: str | None, type: str) -> None:
    """Make task A depend on task B."""
    if (other is None) == (blocker is None):
        raise BadInput("Name two tasks: `waypost dep add A B` makes A depend on B.")
    door.say_changed("Linked", door.run(links.add, task_id, other or blocker or "", type))


@command("waypost dep remove wp-7k2m9qd4xe wp-3hv8ze1c0n")
@argument("task_id", metavar="A")
@argument("other", metavar="B")
@option("-t", "--type", metavar="TYPE", help=f"{_TYPES} Default: all.")
def remove(door: Door, task_id: str, other: str, type: str | None) -> None:
    """Remove task A's dependency on task B."""
    door.say_changed("Unlinked", door.run(links.remove, task_id, other, type))


@command("waypost dep tree wp-7k2m9qd4xe")
@options.task_id
@option(
    "-n",
    "--limit",
    type=int,
    metavar="N",
    help=f"Show the nearest N each way; 0 shows all. Default: {options.DEFAULT_LIMIT}, or all with --json.",
)
def tree(door: Door, task_id: str, limit: int | None) -> None:
    """Show all that a task waits on, and all that waits on it."""
    if limit is None:
        limit = 0 if door.json else options.DEFAULT_LIMIT
    graph = door.run(links.graph, task_id, limit)
    page = Page(graph.waits_on, len(graph.waits_on))
    door.say(page, lambda: rendered.graph(graph), holds_up=graph.holds_up[1:])


dep = Family(
    "dep",
    "Link tasks, and see what waits on what.",
    add,
    remove,
    tree,
    aliases={"rm": "remove", "list": "tree"},
)
