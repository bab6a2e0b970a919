"""A permission prompt, as it is kept with its agent. What it asks for is in the trail."""

import json
from typing import NamedTuple

from waypost.db.local import AgentRow


class Prompt(NamedTuple):
    """No hook tells of a refusal, but the host then adds to its `transcript`, after the byte `start`."""

    at: int
    session_id: str | None
    is_shown: bool = False
    transcript: str = ""
    start: int = 0

    @classmethod
    def of(cls, agent: AgentRow) -> "Prompt | None":
        return cls(*json.loads(agent.prompt)) if agent.prompt else None

    def as_text(self) -> str:
        return json.dumps(self)
