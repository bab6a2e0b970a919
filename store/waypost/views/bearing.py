"""Which records a person's prompt clearly bears on. Most prompts bear on none."""

from collections.abc import Iterator

from waypost.db.call import Call
from waypost.util.keywords import terms

# The words of steering any work. A small store cannot tell by their rarity that they say nothing.
_EVERYDAY = """
    actually add ahead already always another answer anything approach around ask away back bad best better
    between bit branch broken bug build call carry change check clean clear code come commit continue
    correct current day diff difference different doesn done double down easy else end error even ever every
    everything example explain fail failure file find fine finish first fixed fixes follow function give go
    going good got great happen help idea ignore isn issue keep know last later leave left less like line
    list little ll long look lot made main many maybe mean merge might mistake move much name never next
    nice nothing open option output part pass pick plan pr print problem project pull push put question
    quick re read ready really rebase remove rename repo request result review right run said say second see
    seem send short show simple small something sorry start step stop sure take task tell test thank thing
    think three time today top try two understand undo until update ve wait well whatever without won work
    write wrong yet
"""
_LONGEST = 2000
_MOST_WORDS = 40
_MOST_RECORDS = 2
_CANDIDATES = 5
# A long prompt shares a few words with anything, so a record must have this part of them, up to a point.
_SHARE, _ENOUGH_WORDS = 0.25, 32
_NEAR_THE_BEST = 0.7


def on_prompt(call: Call, prompt: str) -> list[tuple[str, str]]:
    """The kind and id of each, best first. Each shares several of the prompt's telling words."""
    words = _telling(prompt)
    if len(words) < 2:
        return []
    from waypost.knowledge import relevance

    found = relevance.rank(call, " ".join(words), limit=_CANDIDATES)
    least = max(1, _SHARE * min(len(words), _ENOUGH_WORDS))
    clear = [one for one in found if one.is_clear and len(one.words) > least]
    best = [one for one in clear if one.score >= _NEAR_THE_BEST * found[0].score]
    return [(one.kind, one.id) for one in best[:_MOST_RECORDS]]


def _telling(prompt: str) -> list[str]:
    everyday = set(_EVERYDAY.split())
    words = (word for word in terms(prompt[:_LONGEST]) if not word.isdecimal())
    return [word for word in words if everyday.isdisjoint(_roots(word))][:_MOST_WORDS]


def _roots(word: str) -> Iterator[str]:
    """What the word may be a form of: "making" of "make", and "running" of "run"."""
    yield word
    for ending in ("s", "es", "ed", "ing", "er"):
        if (root := word.removesuffix(ending)) != word:
            yield from (root, f"{root}e", root[:-1] if root[-1:] == root[-2:-1] else root)
