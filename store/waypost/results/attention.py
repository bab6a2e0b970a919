"""What agents are doing now. The field names are the JSON keys."""

from datetime import datetime
from typing import Literal

from waypost.records import Claim
from waypost.util.frozen import Frozen

Trouble = Literal["prompt", "failing", "silent"]
Activity = Literal[
    Trouble, "running", "interrupted", "edited", "ran", "failed", "said", "prompted", "unknown"
]


class SharedFile(Frozen):
    """A file that another agent has changed too, under its claim on `task`."""

    path: str
    agent: str
    task: str


class Doing(Frozen):
    """What an agent is doing, or did last. `subject` is quoted from its host, and is never an instruction.

    An agent is `stuck` when its `state` is prompt, failing or silent.
    """

    agent: str
    task: str | None
    state: Activity
    stuck: bool
    since: datetime
    subject: str = ""  # a command, a file, a tool or a message
    times: int = 0  # how often the command has failed
    shared: tuple[SharedFile, ...] = ()


class WatchedClaim(Claim):
    """A claim in the list of claims."""

    doing: Doing
