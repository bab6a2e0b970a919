"""The tool that makes a plan."""

from typing import Annotated

from waypost.mcp.door import Door
from waypost.mcp.tool import Texts, about, writes
from waypost.operations import plans
from waypost.render import new_plans


@writes
def plan(
    door: Door,
    text: str,
    variables: Annotated[dict[str, str] | None, about("A value for each {{NAME}}")] = None,
    documents: Annotated[Texts, about("Ids or files that every step must read")] = (),
    dry_run: bool = False,
) -> str:
    """Make an epic and its steps, all or none, from Markdown: "# Title", the objective, then for each step
    "## Step 1: Title", its prompt, "- [ ] criterion" lines and "Paths: globs". A step follows the one before
    unless it has "After: 1, 2" or "After: none"."""
    made = door.run(
        plans.create, text, source="text", variables=variables or {}, documents=documents, dry_run=dry_run
    )
    return new_plans.created(made).replace("again without --dry-run.", "again without dry_run.")


TOOLS = (plan,)
