"""Tools that record decisions, invariants and memories."""

from typing import Annotated

from waypost.errors import BadInput
from waypost.mcp.door import Door
from waypost.mcp.tool import Paths, Texts, about, writes
from waypost.operations import knowledge
from waypost.render import replies


@writes
def decide(
    door: Door,
    choice: str,
    why: str,
    rejected: Annotated[Texts, about("Each as OPTION: why not")] = (),
    task: Annotated[str | None, about("The task it was made for")] = None,
    supersedes: Annotated[str | None, about("The decision it replaces")] = None,
    paths: Paths = None,
) -> str:
    """Record a choice, its reason and what you rejected, so that nobody argues it again."""
    made = door.run(
        knowledge.decide, choice, why=why, rejected=rejected, task=task, supersedes=supersedes, paths=paths
    )
    return replies.recorded("Recorded the decision", made)


@writes
def remember(
    door: Door,
    text: str | None = None,
    key: Annotated[str | None, about("Overwrites that memory. Default: made from the text")] = None,
    paths: Paths = None,
    forget: Annotated[bool, about("Drop the memory with this key")] = False,
) -> str:
    """Keep a fact about this project for later sessions, or forget one."""
    if forget and key is not None and not (text or paths):
        return replies.recorded("Forgot", door.run(knowledge.forget, key))
    if forget or text is None:
        raise BadInput("Give text to remember, or only a key with forget=true.")
    return replies.recorded("Remembered", door.run(knowledge.remember, text, key=key, paths=paths))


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


TOOLS = (decide, remember, invariant)
