"""Commands that sum up: what happened, and the counts."""

from waypost.cli.command import command, option
from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.hints import as_command
from waypost.operations import digest as digests
from waypost.render import digest as render
from waypost.render.layout import sheet_text


@command("waypost digest", "waypost digest --since 7d --markdown")
@option(
    "--since",
    metavar="WHEN",
    default=digests.SINCE,
    help=f"7d, yesterday, 18:00 or a date: local unless it names a zone. Default: {digests.SINCE}.",
)
@option("--markdown", is_flag=True, help="Print Markdown.")
@option(
    "-n",
    "--limit",
    type=int,
    default=digests.SHOWN,
    metavar="N",
    help=f"Show at most N of each list; 0 shows all. Default: {digests.SHOWN}.",
)
def digest(door: Door, since: str, markdown: bool, limit: int) -> None:
    """Sum up what needs you, what is stuck, and what was done lately."""
    if markdown and door.json:
        raise BadInput("--markdown and --json are two formats. Give one of them.")
    found = door.run(digests.digest, since, limit)
    if markdown:
        return door.say(found, render.markdown(found), bare=True)
    return door.say(found, lambda: sheet_text("", render.sheet(found), as_command))


@command("waypost stats")
def stats(door: Door) -> None:
    """Count the tasks by status, and the other records."""
    found = door.run(digests.stats)
    door.say(found, render.stats(found))
