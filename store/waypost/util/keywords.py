"""The words of a text that say what it is about."""

import re

from waypost.util.text import fold

_EMPTY = """
    a about add after all also an and any are as at be because been before but by can do does each fix for
    from get has have how if in instead into is it its make more must need new no not of on one only or our
    over should so some than that the their them then there these they this to up use used uses using via
    was we were what when where which while will with would you
"""
_ENDINGS = ("ing", "ies", "ed", "es", "s", "e", "y")
_SHORTEST_STEM = 4
_WORD = "[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\\W_]+"


def keywords(text: str) -> list[str]:
    """The text's telling words, each once, cut to a stem so that "tokens" meets "token".

    Unspaced scripts give pairs of characters.
    """
    empty = set(_EMPTY.split())
    words = re.findall("[a-z0-9]+" if text.isascii() else _WORD, fold(text))
    return [*dict.fromkeys(_stem(word) for word in words if word not in empty and len(word) > 1)]


def is_stem(keyword: str) -> bool:
    """Whether it is long enough to stand for the words that start with it."""
    return len(keyword) >= _SHORTEST_STEM


def _stem(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM - (ending == "s"):
            return word.removesuffix(ending)
    return word
