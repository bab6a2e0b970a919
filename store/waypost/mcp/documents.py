"""The tools that write documents and plans."""

from typing import Annotated

from waypost.errors import BadInput
from waypost.mcp.door import Door
from waypost.mcp.tool import Number, Paths, Texts, about, writes
from waypost.operations import documents, plans
from waypost.records import DOCUMENT_TYPES
from waypost.render import knowledge, reports


@writes
def doc(
    door: Door,
    id: Annotated[str | None, about("The one to edit")] = None,
    title: str | None = None,
    text: Annotated[str | None, about("The whole Markdown")] = None,
    points_to: Annotated[str | None, about("Instead of text: a file in the repository")] = None,
    type: Annotated[str | None, about(", ".join(DOCUMENT_TYPES))] = None,
    tasks: Annotated[Texts, about("Add tasks or plans that must read it")] = (),
    remove_tasks: Texts = (),
    paths: Paths = None,
    revision: Annotated[Number | None, about("The one you edited. Default: the last you read")] = None,
) -> str:
    """Add a document, or edit one. An edit of an outdated revision is refused. Read it with show."""
    if id is None:
        if title is None or remove_tasks or revision is not None:
            raise BadInput("Give a title to add a document, or an id to edit one.")
        added = door.run(
            documents.add,
            title,
            text=text,
            file=points_to,
            type=type or "spec",
            tasks=tasks,
            paths=paths or (),
        )
        return f"Added {knowledge.document(added, door.now)}"
    edited = door.run(
        documents.edit,
        id,
        text=text,
        revision=revision,
        title=title,
        type=type,
        file=points_to,
        add_tasks=tasks,
        remove_tasks=remove_tasks,
        paths=paths,
    )
    return f"Saved {knowledge.document(edited, door.now)}"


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
    return reports.created(made, door.wording)


TOOLS = (doc, plan)
