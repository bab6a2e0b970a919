"""Which records a person's prompt clearly bears on. Most prompts bear on none."""

from waypost.db.call import Call
from waypost.knowledge import relevance


def on_prompt(call: Call, prompt: str) -> list[relevance.Key]:
    return [(one.kind, one.id) for one in relevance.rank(call, prompt, limit=3) if one.strength >= 1.5]
