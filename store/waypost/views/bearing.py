"""Which records a person's prompt clearly bears on. Most prompts bear on none."""

import math

from waypost.db.call import Call
from waypost.util.keywords import terms

# The words of steering any work. A small store cannot tell by their rarity that they say nothing.
_EVERYDAY = """
    actually add ahead already always another answer anything approach around ask away back bad best better between bit
    branch broken bug build call carry change check clean clear code come commit continue correct current
    day diff difference different doesn done double down easy else end error even ever every everything example explain
    fail failure file find fine finish first fixed fixes follow function give go going good got great happen
    help idea ignore isn issue keep know last later leave left less like line list little ll long look lot
    made main many maybe mean merge might mistake move much name never next nice nothing open option output
    part pass pick plan pr print problem project pull push put question quick re read ready really rebase
    remove rename repo request result review right run said say second see seem send short show simple
    small something sorry start step stop sure take task tell test thank thing think three time today top
    try two understand undo until update ve wait well whatever without won work write wrong yet
"""
_LONGEST = 2000
_MOST_WORDS = 40
_MOST_RECORDS = 2
_CANDIDATES = 5
_CLEAR = 0.6


def on_prompt(call: Call, prompt: str) -> list[tuple[str, str]]:
    """The kind and id of each, best first. They share several of its telling words, and a fair part of them."""
    words = telling(prompt)
    if len(words) < 2:
        return []
    from waypost.knowledge import relevance

    found = relevance.rank(call, " ".join(words), limit=_CANDIDATES)
    clear = [one for one in found if len(one.words) > 1 and one.strength >= _CLEAR]
    return [(one.kind, one.id) for one in clear[:_MOST_RECORDS]]


def telling(prompt: str) -> list[str]:
    everyday = set(_EVERYDAY.split())

    def is_everyday(word: str) -> bool:
        stems = (word.removesuffix(ending) for ending in ("s", "es", "ed", "ing", "er"))
        return any(not everyday.isdisjoint((stem, f"{stem}e", stem[:-1] * (stem[-1:] == stem[-2:-1]))) for stem in stems)

    return [word for word in terms(prompt[:_LONGEST]) if not (word.isdecimal() or is_everyday(word))][:_MOST_WORDS]
