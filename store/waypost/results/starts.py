"""What starting an agent on a task did."""

from typing import Literal

from waypost.util.frozen import Frozen


class Start(Frozen):
    """An agent that was started.

    It is `claimed` once it holds the task, `opened` while its host runs but has not called in, and
    `prepared` if `command` is left for you to run.
    """

    task: str
    agent: str
    host: str
    state: Literal["claimed", "opened", "prepared"]
    worktree: str
    branch: str | None
    command: tuple[str, ...]
    pane: str | None = None
