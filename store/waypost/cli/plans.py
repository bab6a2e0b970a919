"""Commands on plans."""

from waypost.cli import options
from waypost.cli.command import Family, argument, command, option
from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.operations import plans
from waypost.render import plans as rendered
from waypost.render import reports


@command("waypost plan show wp-7k2m9qd4xe")
@argument("plan_id", metavar="ID")
@options.limit
def show(door: Door, plan_id: str, limit: int) -> None:
    """Show a plan's progress, graph, critical path and timeline."""
    detail = door.run(plans.show, plan_id)
    door.say(plans.shortened(detail, limit), lambda: rendered.shown(detail, door.now, limit))


@command("waypost plan list", "waypost plan list --workflow release")
@options.words
@option("--all", "closed", is_flag=True, help="Include closed plans.")
@option("--workflow", metavar="NAME", help="Every run of this workflow, open or closed.")
@options.limit
def list_(door: Door, words: tuple[str, ...], closed: bool, workflow: str | None, limit: int) -> None:
    """List the plans, with their progress."""
    from waypost.operations import queries

    page = door.run(plans.listed, words=words, workflow=workflow, closed=closed, limit=limit)
    door.say(page, lambda: rendered.listed(page, door.now, door.run(queries.not_work, page.items)))


@command(
    "waypost plan create docs/policies-plan.md --dry-run",
    "waypost plan create release.md --var version=2.1 --doc docs/releasing.md",
)
@argument("file")
@options.many("--var", "variables", metavar="NAME=VALUE", help="Fill in {{NAME}}.")
@options.many("--doc", "documents", metavar="ID", help="A document, or a file, that every step must read.")
@option("--dry-run", is_flag=True, help="Show what it would make, and write nothing.")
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
        options.required_text(door, None, file, "plan"),
        source="Stdin" if file == "-" else file,
        variables=_named(variables),
        documents=documents,
        dry_run=dry_run,
    )
    door.say(plan, lambda: reports.created(plan))


def _named(pairs: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise BadInput(f"--var {pair[:60]!r} is not NAME=VALUE. Write it like --var version=2.1.")
        if values.setdefault(name, value) != value:
            raise BadInput(f"--var {name[:60]} is given two values. Give it one.")
    return values


plan = Family("plan", "Make plans and follow them.", create, show, list_)
