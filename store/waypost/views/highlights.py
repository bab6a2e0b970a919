"""Where a search's words are in a text, and the stretch of it that shows them best."""

import re
from collections.abc import Iterator, Sequence

from waypost.db import search_matches
from waypost.util.keywords import identifier_parts, terms
from waypost.util.text import fold, one_line

Span = tuple[int, int]

_SNIPPET = 140
_LEAD = 30
_MOST_WEIGHED = 100


def telling(words: Sequence[str]) -> tuple[str, ...]:
    """The words without filler such as "the" and "why", unless there are no others."""
    return tuple(word for word in words if not _is_filler(word)) or tuple(words)


def _is_filler(word: str) -> bool:
    plain = re.fullmatch(r"[(\"'“]?([a-z]+)(['\u2019][a-z]{1,2})?[)\"'”?!.,;:]*", word.lower())
    if not plain:
        return not re.search(r"[^\W_]", word)
    return (plain[2] or "")[1:] == "t" or (plain[1] in "ai" if len(plain[1]) == 1 else not terms(plain[1]))


def spans(text: str, words: Sequence[str]) -> list[Span]:
    """Where the words are in the text, whatever their case, accents and endings. No two places overlap."""
    # Letter by letter, so that places in the folded text are places in the text.
    folded = text.lower() if text.isascii() else "".join(fold(letter)[:1] or "\0" for letter in text)
    asked = " ".join(telling(words))
    parts = {*re.findall(r"[^\W_]+", fold(" ".join((asked, *identifier_parts(asked)))))}
    parts |= {term for term in terms(asked) if not term.isascii()}  # the pairs of an unspaced script
    found: list[Span] = []
    places = (*_starts(text, folded, parts), *_forms(text, folded, parts)) if parts else ()
    for start, stop in sorted(places):
        if found and start < found[-1][1]:
            found[-1] = found[-1][0], max(stop, found[-1][1])
        else:
            found.append((start, stop))
    return found


def _begins_a_word(text: str, folded: str, at: int) -> bool:
    if not (at and folded[at].isascii() and folded[at - 1].isascii() and folded[at - 1].isalnum()):
        return True
    return text[at].isupper() and (text[at - 1].islower() or text[at + 1 : at + 2].islower())


def _starts(text: str, folded: str, parts: set[str]) -> Iterator[Span]:
    pattern = "|".join("\0*".join(part[:100]) for part in sorted(parts, key=len, reverse=True))
    found = (one.span(1) for one in re.finditer(f"(?=({pattern}))", folded))
    return (span for span in found if _begins_a_word(text, folded, span[0]))


def _forms(text: str, folded: str, parts: set[str]) -> list[Span]:
    """The words, and the parts of identifiers, that have the stem of one of the parts."""
    english = {part for part in parts if re.fullmatch("[a-z]{3,40}", part)}
    if not english:
        return []
    # Stemming leaves a word's first two letters, so few words need it.
    pattern = f"(?=((?:{'|'.join(sorted({part[:2] for part in english}))})[a-z]{{1,40}}))"
    alike: dict[Span, str] = {}
    for one in re.finditer(pattern, folded):
        start, stop = one.span(1)
        if _begins_a_word(text, folded, start):
            hump = next((at for at in range(start + 1, stop) if _begins_a_word(text, folded, at)), stop)
            alike |= {(start, end): folded[start:end] for end in (hump, stop)}
    stems = search_matches.stems({*english, *alike.values()})
    wanted = {stems[part] for part in english}
    return [span for span, word in alike.items() if stems[word] in wanted]


def snippet(text: str, words: Sequence[str]) -> str:
    """A line of the text, from where it holds the most of the words."""
    found = [(start, fold(text[start:stop][:4])) for start, stop in spans(text, words)[:_MOST_WEIGHED]]

    def variety(first: int) -> int:
        return len({word for start, word in found if first <= start < first + _SNIPPET - _LEAD * 3 // 2})

    start = max(max((first for first, _ in found), key=variety, default=0) - _LEAD, 0)
    if start and " " in text[start : start + _LEAD]:
        start = text.index(" ", start) + 1
    return "…" * bool(start) + one_line(text[start : start + _SNIPPET * 2], _SNIPPET)
