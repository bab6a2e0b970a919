"""The tool that writes documents."""

from typing import Annotated

from waypost.errors import BadInput
from waypost.mcp.door import Door
from waypost.mcp.tool import Number, Paths, Texts, about, writes
from waypost.operations import documents
from waypost.records import DOCUMENT_TYPES
from waypost.render import knowledge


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
        if (text is None) == (points_to is None):
            raise BadInput("Give its text or points_to, and not both.")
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
    if (title, text, points_to, type, paths) == (None,) * 5 and not (tasks or remove_tasks):
        raise BadInput("Nothing to change. Give the new text or another field. To read it, use show.")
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


TOOLS = (doc,)
