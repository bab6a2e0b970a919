"""Commands for taking work, saying where it stands and passing it on."""

from waypost.cli import options
from waypost.cli.command import argument, command, option
from waypost.cli.door import Door
from waypost.operations import claims
from waypost.records import Page, Task
from waypost.render import replies, tasks
from waypost.render.layout import joined, lines
from waypost.render.paint import accent


@command("waypost claim --next -l auth", "waypost claim wp-7k2m9qd4xe")
@argument("task_id", metavar="[ID]", required=False)
@option("--next", "best", is_flag=True, help="Claim the best ready task. Exits 4 if there is none.")
@option("--take", is_flag=True, help="Take it even if someone else has claimed it.")
@option(
    "--offline",
    is_flag=True,
    help="In a team: claim without asking the hub. A claim that the hub granted wins.",
)
@option("--parent", metavar="ID", help="With --next: only under this task.")
@options.many("-l", "--label", metavar="LABEL", help="With --next: only with this label.")
def claim(
    door: Door,
    task_id: str | None,
    best: bool,
    take: bool,
    offline: bool,
    parent: str | None,
    label: tuple[str, ...],
) -> None:
    """Take a task and get its briefing. A task has one holder at a time."""
    among = claims.TaskFilter(labels=options.split(label), parent=parent)
    say_claimed(
        door, door.run(claims.claim_chosen, task_id, next=best, take=take, among=among, offline=offline)
    )


def say_claimed(door: Door, task: Task) -> None:
    """Answer a claim with its briefing."""
    from waypost.operations.briefing import on_claim

    briefed = door.run(on_claim, task.id, f"Claimed {tasks.named(task)}")
    door.brief(briefed, task, briefing=briefed.briefing.text)


@command("waypost release wp-7k2m9qd4xe")
@options.task_id
def release(door: Door, task_id: str) -> None:
    """Give up a claim. To also say where the work stands, use `handoff`."""
    door.say_changed("Released", door.run(claims.release, task_id))


@command("waypost heartbeat")
@argument("task_id", metavar="", required=False, expose_value=False)  # as in Beads; one lease covers all
def heartbeat(door: Door) -> None:
    """Renew your lease and list your claims. Any other call renews it too."""
    held = door.run(claims.heartbeat)
    page = Page(held, len(held))
    door.say_list(page, lambda task: tasks.line(task, door.now), "You hold no claim.")


@command("waypost whoami")
def whoami(door: Door) -> None:
    """Print the name that you act under, and your claims."""
    caller, held = door.session.caller, door.run(claims.heartbeat)
    facts = joined(caller.kind, caller.host, "unnamed, so it cannot claim" * caller.anonymous, by=", ")
    claimed = [tasks.line(task, door.now) for task in held] or ["You hold no claim."]
    fields = {"name": caller.name, "kind": caller.kind, "host": caller.host, "claims": held}
    door.say(fields, lines(f"{accent(caller.name)} ({facts})", *claimed))


@command(
    'waypost note wp-7k2m9qd4xe "Safari sends no attestation"',
    'waypost note "Chrome does"',
    'waypost note wp-7k2m9qd4xe "This can be replayed" --at src/login.py:40-44',
    'waypost note wp-5n8rw3k0yd "Each challenge is now used once" --resolve',
)
@options.own_task_id
@options.text_argument
@option(
    "--at",
    metavar="PATH[:LINE[-END]]",
    help="Comment on this place in the task's work. `old:PATH:LINE` is a line as it was before.",
)
@option("--resolve/--reopen", help="Resolve the comment ID, or open it again.")
def note(
    door: Door, task_id: str | None, text: str | None, file: str | None, at: str | None, resolve: bool | None
) -> None:
    """Add a note to a task, by default your only claim.

    With --at it is a review comment. Given a comment's id, it answers that comment.
    """
    from waypost.operations import messages

    added = door.run(
        messages.note, *options.id_and_text(door, task_id, text, file, "note"), at=at, resolve=resolve
    )
    door.say(added, replies.noted(added))


@command('waypost submit wp-7k2m9qd4xe --done "Passkey login, behind a flag"')
@options.own_task_id
@options.text("--done", help="What is finished.", required=True)
@options.text("--tried", help="What did not work.", default="")
@options.text("--unsure", help="What the reviewer should look at hardest.", default="")
def submit(door: Door, task_id: str | None, done: str, tried: str, unsure: str) -> None:
    """Give up a claim, by default your only one, and ask for a review."""
    from waypost.operations import handoffs

    point = door.run(handoffs.submit, task_id, done=done, tried=tried, unsure=unsure)
    door.say(point, replies.submitted(point))


@command('waypost checkpoint wp-7k2m9qd4xe --done "Challenge route" --next "Verify the chain"')
@argument("task_id", metavar="[ID]", required=False)
@options.text("--next", help="The very next step. Default: the last one stays.")
@options.text("--done", help="What is finished.", default="")
def checkpoint(door: Door, task_id: str | None, next: str | None, done: str) -> None:
    """Record what is done and what comes next, by default on your only claim.

    If you give no ID and have no claim or several, the checkpoint belongs to no task.
    """
    from waypost.operations import handoffs

    point = door.run(handoffs.checkpoint, task_id, next=next, done=done)
    door.say(point, replies.checkpointed(point))


@command(
    'waypost handoff wp-7k2m9qd4xe --done "Routes" --next "Verify the chain" --tried "A cookie: too big"'
)
@options.own_task_id
@options.text("--done", help="What is finished.", required=True)
@options.text("--next", help="The very next step.", required=True)
@options.text("--tried", help="What did not work, so that nobody repeats it.", default="")
@options.text("--unsure", help="What you doubt.", default="")
@option("--to", metavar="NAME", help="Reserve it for this agent, for one lease.")
def handoff(
    door: Door, task_id: str | None, done: str, next: str, tried: str, unsure: str, to: str | None
) -> None:
    """Give up a claim, by default your only one, and tell the next agent where it stands."""
    from waypost.operations import handoffs

    point = door.run(handoffs.hand_off, task_id, done=done, next=next, tried=tried, unsure=unsure, to=to)
    door.say(point, replies.handed_off(point))
