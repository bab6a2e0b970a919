"""Commands that block, defer, close and reopen."""

from waypost.cli import options
from waypost.cli.command import argument, command, option
from waypost.cli.door import Door
from waypost.operations import status
from waypost.render import replies


@command(
    'waypost block wp-7k2m9qd4xe --reason "Waiting for sandbox keys"',
    "waypost block wp-7k2m9qd4xe --on wp-3hv8ze1c0n",
)
@options.task_id
@options.text("-r", "--reason", help="What it waits for.", default="")
@option("--on", metavar="ID", help="The task that it waits for.")
def block(door: Door, task_id: str, reason: str, on: str | None) -> None:
    """Block a task for a reason, or until another task closes."""
    door.say_changed("Blocked", door.run(status.block, task_id, reason=reason, on=on))


@command("waypost unblock wp-7k2m9qd4xe")
@options.task_id
@option("--on", metavar="ID", help="Only stop waiting for this task.")
def unblock(door: Door, task_id: str, on: str | None) -> None:
    """End a task's block or deferral. If it has neither, stop it waiting for other tasks."""
    door.say_changed("Unblocked", door.run(status.unblock, task_id, on=on))


@command("waypost defer wp-7k2m9qd4xe --until +2h")
@options.task_id
@option("--until", metavar="WHEN", help="+2h, tomorrow, or a date or time: local unless it names a zone.")
@options.text("-r", "--reason", help="Why.", default="")
def defer(door: Door, task_id: str, until: str | None, reason: str) -> None:
    """Put a task aside until a time, or until it is unblocked."""
    door.say_changed("Deferred", door.run(status.defer, task_id, until=until, reason=reason))


@command('waypost close wp-7k2m9qd4xe --reason "Shipped behind the passkey flag"')
@argument("ids", metavar="[ID]...", multiple=True, may_be_empty=True)
@options.text("-r", "--reason", "-m", "--comment", "--resolution", "reason", help="How it ended.", default="")
@option("--suggest-next", is_flag=True, hidden=True, expose_value=False)
@option("-f", "--force", is_flag=True, help="Close even with unmet acceptance criteria.")
def close(door: Door, ids: tuple[str, ...], reason: str, force: bool) -> None:
    """Finish tasks, by default your only claim, and list the tasks that become ready."""
    closing = door.run(status.close, ids or None, reason=reason, force=force)
    door.say_each(closing.closed, replies.closed(closing, door.now), unblocked=closing.unblocked)


@command("waypost reopen wp-7k2m9qd4xe")
@options.task_id
@options.text("-r", "--reason", help="Why.", default="")
def reopen(door: Door, task_id: str, reason: str) -> None:
    """Open a closed task again."""
    door.say_changed("Reopened", door.run(status.reopen, task_id, reason=reason))
