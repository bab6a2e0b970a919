"""`plan create`."""

import click

from waypost.cli import options
from waypost.cli.command import command
from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.operations import plans
from waypost.render import new_plans


@command(
    "waypost plan create docs/policies-plan.md --dry-run",
    "waypost plan create release.md --var version=2.1 --doc docs/releasing.md",
)
@click.argument("file")
@options.many("--var", "variables", metavar="NAME=VALUE", help="Fill in {{NAME}}.")
@options.many("--doc", "documents", metavar="ID", help="A document, or a file, that every step must read.")
@click.option("--dry-run", is_flag=True, help="Show what it would make, and write nothing.")
def create(
    door: Door, file: str, variables: tuple[str, ...], documents: tuple[str, ...], dry_run: bool
) -> None:
    """Make an epic and its steps from a Markdown file, or from - for stdin.

    \b
    # The plan's title
    Its objective.
    ## Step 1: A title
    What to do.
    - [ ] An acceptance criterion
    Paths: src/auth/**
    ## Step 2: Another
    After: none

    A step follows the one before it, unless its After names steps (by number or title), tasks, or none.
    """
    plan = door.run(
        plans.create,
        options.required_text(None, file, "plan"),
        source="Stdin" if file == "-" else file,
        variables=_named(variables),
        documents=documents,
        dry_run=dry_run,
    )
    door.say(plan, lambda: new_plans.created(plan))


def _named(pairs: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise BadInput(f"--var {pair[:60]!r} is not NAME=VALUE. Write it like --var version=2.1.")
        if values.setdefault(name, value) != value:
            raise BadInput(f"--var {name[:60]} is given two values. Give it one.")
    return values
