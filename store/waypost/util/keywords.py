"""The words of a text that say what it is about."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from waypost.util.text import fold

_EMPTY = """
    a about add after all also an and any are as at be because been before but by can do does each fix for
    from get has have how if in instead into is it its make more must need new no not of on one only or our
    over should so some than that the their them then there these they this to up use used uses using via
    was we were what when where which while will with would you
"""
# What a question or a request is wrapped in.
_CHAT = """
    again am could did doing don had he her here his just let me my now off ok okay other out please same she
    still such thanks those too us very want way who why yes your
"""
# Scripts written without spaces, or with endings joined on, as a character class.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
_TENSES = ("ing", "ed")
_ENDINGS = (*_TENSES, "s", "e", "y")
_DOUBLED = "bdgmnprt"  # before a tense, as in "running"
_SHORTEST_STEM = 4


def keywords(text: str) -> list[str]:
    """The text's telling words, each once, cut to a stem so that "tokens" meets "token"."""
    return [*_telling(text)]


def terms(text: str) -> dict[str, int]:
    """The telling words to look for, in the text's order, each with how often it or a form of it occurs.

    An identifier gives its parts as well.
    """
    return dict(_telling(" ".join((text, *identifier_parts(text)))).values())


def _telling(text: str) -> dict[str, tuple[str, int]]:
    """By stem, a word's first form and the count of all. Unspaced scripts give pairs of neighbours."""
    folded = fold(text)
    words = re.findall("[a-z0-9]+", folded) if folded.isascii() else _words_and_pairs(folded)
    found: dict[str, tuple[str, int]] = {}
    for word, times in Counter(words).items():
        if word not in _empty_words() and (len(word) > 1 or word >= "\u3400"):
            first, before = found.get(stem := _stem(word), (word, 0))
            found[stem] = first, before + times
    return found


@cache
def _empty_words() -> frozenset[str]:
    return frozenset((_EMPTY + _CHAT).split())


def identifier_parts(text: str) -> list[str]:
    """The words inside the text's camel-case names: "parseHTTPHeader" has "parse", "HTTP" and "Header"."""
    if text[1:].islower() or not text:
        return []
    # Splitting at spaces is quick, and leaves the pattern little to look at.
    mixed = " ".join(word for word in text.split() if not (word[1:].islower() or word.isupper()))
    names = (word for word in re.findall("[A-Za-z]{4,}", mixed) if not (word[1:].islower() or word.isupper()))
    return [part for name in names for part in re.findall("[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+", name)]


def _words_and_pairs(text: str) -> Iterator[str]:
    for place, piece in enumerate(re.split(f"([{UNSPACED}]+)", text)):
        if place % 2:
            yield from (piece[at : at + 2] for at in range(max(len(piece) - 1, 1)))
        else:
            yield from re.findall(r"[^\W_]+", piece)


def _stem(word: str) -> str:
    """What a word's forms share. Endings go one after another, so "deploys" is cut as far as "deploy" is."""
    if word.endswith(("ies", "ied")) and len(word) > _SHORTEST_STEM:
        word = f"{word[:-3]}y"
    elif word.endswith("s") and not word.endswith("ss") and len(word) >= _SHORTEST_STEM:
        word = word[: -2 if word.endswith("xes") else -1]
    while word.endswith(_ENDINGS) and not word.endswith("ss"):
        ending = next(filter(word.endswith, _ENDINGS))
        rest = word.removesuffix(ending)
        if len(rest) < _SHORTEST_STEM:
            return _short_verb(rest, word) if ending in _TENSES else word
        is_doubled = ending in _TENSES and rest[-1] == rest[-2] and rest[-1] in _DOUBLED
        word = rest[:-1] if is_doubled else rest
    return word


def _short_verb(rest: str, word: str) -> str:
    """The verb in "coding", "fixed" or "trying". There is none in "string" or "speed"."""
    shape = "".join("v" if letter in "aeiou" else "y" if letter in "wxy" else "c" for letter in rest)
    if shape in ("cvc", "yvc"):
        return f"{rest}e"
    return rest if shape in ("cvy", "ccy", "vcc") else word
