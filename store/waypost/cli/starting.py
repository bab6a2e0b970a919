"""The command that starts an agent on a task."""

from waypost.cli import options
from waypost.cli.command import argument, command, option
from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.hints import Hint
from waypost.operations import starting
from waypost.render.starts import started
from waypost.system import lifetime


@command(
    "waypost start wp-7k2m9qd4xe --host claude",
    "waypost start wp-7k2m9qd4xe --host codex -- wezterm cli spawn --",
)
@options.task_id
@argument("opener", metavar="[-- OPENER...]", multiple=True, may_be_empty=True)
@option("--host", choices=starting.HOSTS, help="The agent's host. It must be given.")
def start(door: Door, task_id: str, opener: tuple[str, ...], host: str | None) -> None:
    """Start an agent on a task, in a new worktree and tmux window.

    Outside tmux it prints the command that opens the host. OPENER is a program that opens the window in
    place of tmux: it gets that command as its last arguments.
    """
    if host is None:  # in other trackers `start` takes a task, and their agents bring the habit
        raise BadInput(
            "`start` opens another agent on a task, and needs its host.",
            Hint("work on it yourself", "claim", task_id),
            Hint("start an agent", "start", task_id, host="HOST"),
        )
    if len(opener) > (door.after_dashes or 0):
        raise BadInput("Start one task at a time, and put an opener after --.")
    with lifetime.interrupted_when_abandoned():
        done = door.run(starting.start, task_id, host=host, opener=opener)
    return door.say(done, started(done))
