"""Tools for questions, answers and memos."""

from typing import Annotated

from waypost.errors import BadInput
from waypost.mcp.door import Door
from waypost.mcp.tool import Texts, about, writes
from waypost.operations import messages
from waypost.render import replies


@writes
def ask(
    door: Door,
    text: str,
    options: Annotated[Texts, about("Answers to choose from")] = (),
    task: Annotated[str | None, about("Default: your claim")] = None,
    hold: Annotated[bool, about("Hold the task until it is answered")] = False,
) -> str:
    """Ask the person what you should not guess. The answer comes as news on a later call."""
    return replies.asked(door.run(messages.ask, text, task=task, options=options, hold=hold))


@writes
def tell(
    door: Door,
    text: str,
    to: Annotated[str | None, about("An agent's name, all, or person")] = None,
    answers: Annotated[str | None, about("Instead of to: a question's id")] = None,
) -> str:
    """Send a memo, or answer another agent's question."""
    if to is not None and answers is None:
        memo = door.run(messages.tell, to, text)
        return f"Told {memo.to} ({memo.id})."
    if answers is None or to is not None:
        raise BadInput("Give to (an agent's name, all or person) or answers (a question's id), and not both.")
    asked = door.run(messages.answer, answers, text)
    return f"Answered {asked.id}; {asked.author} will hear: {asked.answer}"


TOOLS = (ask, tell)
