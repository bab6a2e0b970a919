"""Tools that record decisions, invariants, memories, documents and plans."""

from typing import Annotated

from waypost.errors import BadInput
from waypost.mcp.door import Door
from waypost.mcp.tool import Number, Paths, Texts, about, writes
from waypost.operations import documents, knowledge, plans
from waypost.records import DOCUMENT_TYPES
from waypost.render import replies, reports
from waypost.render.knowledge import document

When = Annotated[
    str | None,
    about("Always give: the future tasks to show this to, in words they would use, not its own. ~25 words"),
]


@writes
def decide(
    door: Door,
    choice: str,
    why: str,
    rejected: Annotated[Texts, about("Each as OPTION: why not")] = (),
    task: Annotated[str | None, about("Default: your claim")] = None,
    supersedes: Annotated[str | None, about("The decision it replaces")] = None,
    paths: Paths = None,
    when: When = None,
) -> str:
    """Record a choice, its reason and what you rejected, so that nobody argues it again."""
    made = door.run(
        knowledge.decide,
        choice,
        why=why,
        rejected=rejected,
        task=task,
        supersedes=supersedes,
        paths=paths,
        when=when,
    )
    return replies.decided(made)


@writes
def remember(
    door: Door,
    text: str | None = None,
    key: Annotated[str | None, about("Overwrites that memory. Default: made from the text")] = None,
    paths: Paths = None,
    when: When = None,
    forget: Annotated[bool, about("Drop the memory with this key")] = False,
) -> str:
    """Keep a fact about this project for later sessions, or forget one."""
    if forget and key is not None and not (text or paths or when):
        return replies.recorded("Forgot", door.run(knowledge.forget, key))
    if key is not None and when is not None and text is None and paths is None and not forget:
        return replies.recorded("Updated", door.run(knowledge.set_when, key, when, kind="memory"))
    if forget or text is None:
        raise BadInput("Give text to remember, or only a key with forget=true.")
    return replies.recorded("Remembered", door.run(knowledge.remember, text, key=key, paths=paths, when=when))


@writes
def invariant(
    door: Door,
    text: str | None = None,
    id: Annotated[str | None, about("The one to reword or retire")] = None,
    paths: Paths = None,
    retire: bool = False,
) -> str:
    """Add, reword or retire a rule that every change must keep. Every agent's briefing opens with these."""
    if retire and id is not None and not (text or paths):
        return replies.recorded("Retired the invariant", door.run(knowledge.retire_invariant, id))
    if retire or text is None:
        raise BadInput("Give the rule's text, or only an id with retire=true.")
    if id is None:
        return f"Added the invariant {door.run(knowledge.add_invariant, text, paths=paths or ()).id}."
    return replies.recorded(
        "Reworded the invariant", door.run(knowledge.edit_invariant, id, text, paths=paths)
    )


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
            type="spec" if type is None else type,
            tasks=tasks,
            paths=paths or (),
        )
        return f"Added {document(added, door.now)}"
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
    return f"Saved {document(edited, door.now)}"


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


TOOLS = (decide, remember, invariant, doc, plan)
