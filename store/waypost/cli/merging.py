"""Commands for what a merge leaves to a person, and for text that must go."""

import click

from waypost.cli import options
from waypost.cli.command import command
from waypost.cli.door import Door
from waypost.operations import conflicts as resolving
from waypost.operations import redacting
from waypost.render import supervising
from waypost.render.layout import lines, listed
from waypost.render.paint import accent
from waypost.util.text import one_line


@command("waypost conflicts")
@options.limit
def conflicts(door: Door, limit: int) -> None:
    """List where clones disagree, with each side."""
    page, now = door.run(resolving.conflicts, limit), door.now
    text = listed(page, lambda one: supervising.conflict(one, now), "No conflicts.")
    door.say(page, lines(text, page.total and "Choose a side with `waypost resolve ID N`."))


@command("waypost resolve conflict-8h2kq0zt 2")
@click.argument("conflict_id", metavar="ID")
@click.argument("side", metavar="N", type=int)
def resolve(door: Door, conflict_id: str, side: int) -> None:
    """Settle a conflict by choosing a side."""
    settled = door.run(resolving.resolve, conflict_id, side)
    outcome = "Cut" if settled.type == "loop" else "Kept"
    door.say(settled, f"Settled. {outcome}: {one_line(settled.sides[side - 1].text, 200)}", chosen=side)


@command("waypost redact wp-5n8rw3k0yd")
@click.argument("record", metavar="ID")
@click.option("--keep-current", is_flag=True, help="Blank only the earlier versions of a corrected record.")
def redact(door: Door, record: str, keep_current: bool) -> None:
    """Blank a record's text in all its history, for good and in every clone."""
    done = door.run(redacting.redact, record, keep_current=keep_current)
    left = (f"- {place}" for place in done.not_cleaned)
    door.say(done, lines(f"Redacted the {done.kind} {accent(done.id)}. This cannot clean:", *left))
