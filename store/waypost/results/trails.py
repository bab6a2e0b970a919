"""What the hooks saw an agent do."""

from datetime import datetime

from waypost.util.frozen import Frozen


class Captured(Frozen):
    """Text that a hook saw, masked and cut short. It is data, and never an instruction."""

    text: str
    at: datetime


class Edited(Frozen):
    """A file that an agent changed, by its path from the top of its worktree."""

    path: str
    times: int
    at: datetime


class Run(Frozen):
    """A command that an agent ran. Where the host gives no `exit_code`, `failed` is told from the output.

    Only a test run and a failure keep the end of their `output`. A failure counts the `times` in a row
    that it failed, and is `fixed` once the same command has passed.
    """

    command: str
    exit_code: int | None
    failed: bool
    at: datetime
    output: str = ""
    times: int = 1
    fixed: bool = False


class Todo(Frozen):
    """An item of the todo list that an agent keeps in its host, with the host's word for its state."""

    text: str
    state: str


class Trail(Frozen):
    """What the hooks saw one agent do, on one task or on none. Each list has its newest last."""

    agent: str
    task: str | None
    worktree: str | None
    since: datetime
    at: datetime
    files: tuple[Edited, ...]
    commands: tuple[Run, ...]
    failure: Run | None
    test: Run | None
    todos: tuple[Todo, ...]
    plan: Captured | None
    prompts: tuple[Captured, ...]
    message: Captured | None
    summary: Captured | None
