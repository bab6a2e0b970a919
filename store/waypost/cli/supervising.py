"""Commands for the person who supervises: the Inbox, reviews, verdicts and undo."""

import click

from waypost.cli import options
from waypost.cli.command import command
from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.operations import queries, supervision, verdicts
from waypost.operations import undo as undoing
from waypost.records import Page
from waypost.render import supervising
from waypost.render.layout import lines, listed
from waypost.util.text import counted


@command("waypost inbox", "waypost inbox --clear")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--clear", is_flag=True, help="Clear these items, or all that only inform. It approves nothing."
)
@options.limit
def inbox(door: Door, ids: tuple[str, ...], clear: bool, limit: int) -> None:
    """List what needs the person, with the most work waiting first."""
    if clear:
        cleared = door.run(verdicts.clear, ids or None)
        return door.say(Page(cleared, len(cleared)), f"Cleared {counted(len(cleared), 'item')}.")
    if ids:
        raise BadInput("Ids go with --clear. To read one item, use `waypost show ID`.")
    page, now = door.run(queries.page, "inbox", limit=limit), door.now
    return door.say(page, listed(page, lambda item: supervising.inbox_item(item, now), "Nothing needs you."))


@command("waypost review wp-7k2m9qd4xe", "waypost review wp-7k2m9qd4xe --diff")
@options.task_id
@click.option("--diff", is_flag=True, help="Print the diff of the work since the claim.")
def review(door: Door, task_id: str, diff: bool) -> None:
    """Show submitted or handed-off work with its commits, for a verdict."""
    if diff:
        found = door.run(supervision.diff, task_id)
        return door.say(found, supervising.diff(found), bare=True)
    work, changed = door.run(supervision.review, task_id), door.run(supervision.changes, task_id)
    return door.say(work, supervising.review(work, changed, door.now), changes=changed)


@command("waypost approve wp-7k2m9qd4xe")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@options.text("-r", "--reason", help="A closing word, for work.", default="")
def approve(door: Door, ids: tuple[str, ...], reason: str) -> None:
    """Close submitted work, apply a proposal, or endorse what an agent recorded."""
    given = door.run(verdicts.approve_all, ids, reason=reason)
    text = lines(*(supervising.verdict(one, door.now) for one in given))
    door.say_each(given, text)


@command('waypost reject wp-7k2m9qd4xe --reason "No test for a replayed challenge"')
@click.argument("record", metavar="ID")
@options.text("-r", "--reason", help="Why. Whoever it concerns is told.", default="")
@click.option("--to", metavar="NAME", help="Give the work to this agent instead.")
def reject(door: Door, record: str, reason: str, to: str | None) -> None:
    """Send work back, turn a proposal down, or withdraw any other record."""
    given = door.run(verdicts.reject, record, reason=reason, to=to)
    door.say(given, supervising.verdict(given, door.now))


@command("waypost agents")
@options.limit
def agents(door: Door, limit: int) -> None:
    """List the agents seen here, with their claims."""
    page, now = door.run(supervision.roster, limit), door.now
    empty = "No agent has called yet. `waypost setup HOST` connects one."
    door.say(page, listed(page, lambda one: supervising.member(one, now), empty))


@command("waypost undo")
def undo(door: Door) -> None:
    """Take back your last action. Again, the one before."""
    undone = door.run(undoing.undo).undone
    page = Page(undone[:10], len(undone))
    door.say(
        Page(undone, len(undone)),
        lines(
            *(f"Undone: {one.summary}" for one in page.items),
            page.total > 10 and f"and {page.total - 10:,} more",
        ),
    )
