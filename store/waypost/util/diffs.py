"""Compares two texts by line, in near linear time whatever they hold. `difflib` can take cubic time.

The method is Myers', which finds the shortest diff. Where that would take too long it settles for a good one.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

Match = tuple[int, int]
Pair = tuple[str | None, str | None]

# The search looks this many edits ahead, or further while lines times edits stay within the allowance.
_LEAST_REACH = 12
_ALLOWANCE = 1_000_000
_NO_NEWLINE = "\\ No newline at end of file"


def aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    """Every line of both, in order. A side is None where the other's line has no counterpart."""
    left = right = 0
    for old_at, new_at in matches(old, new):
        yield from zip_longest(old[left:old_at], new[right:new_at])
        yield old[old_at], new[new_at]
        left, right = old_at + 1, new_at + 1
    yield from zip_longest(old[left:], new[right:])


def marked(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Every line of both, after a space, a minus or a plus."""
    found: list[str] = []
    left = right = 0
    for old_at, new_at in (*matches(old, new), (len(old), len(new))):
        found += [f"-{line}" for line in old[left:old_at]] + [f"+{line}" for line in new[right:new_at]]
        if old_at < len(old):
            found.append(f" {old[old_at]}")
        left, right = old_at + 1, new_at + 1
    return found


def hunks(before: str, after: str, context: int = 3) -> Iterator[str]:
    """The lines of a unified diff, without the two that name its sides."""
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    if old and new and before.endswith("\n") != after.endswith("\n"):
        (new if before.endswith("\n") else old)[-1] += f"\n{_NO_NEWLINE}"
    body = marked(old, new)
    stretches: list[list[int]] = []
    for at in (at for at, line in enumerate(body) if line[0] != " "):
        if not stretches or at - context > stretches[-1][1]:
            stretches.append([max(at - context, 0), 0])
        stretches[-1][1] = at + context + 1
    left = right = done = 0
    for start, stop in stretches:
        left, right, done = left + start - done, right + start - done, stop
        signs = Counter(line[0] for line in body[start:stop])
        removed, added = signs[" "] + signs["-"], signs[" "] + signs["+"]
        yield f"@@ -{_range(left, removed)} +{_range(right, added)} @@"
        yield from "\n".join(body[start:stop]).split("\n")
        left, right = left + removed, right + added


def _range(lines_before: int, count: int) -> str:
    return str(lines_before + 1) if count == 1 else f"{lines_before + bool(count)},{count}"


def matches(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    """The places of the lines that stay, in order."""
    # A line that one side lacks cannot match, and most edits leave little to search without those.
    shared = set(old) & set(new)
    old_places, new_places = ([at for at, line in enumerate(side) if line in shared] for side in (old, new))
    these, those = [old[at] for at in old_places], [new[at] for at in new_places]
    reach = max(_LEAST_REACH, _ALLOWANCE // (len(these) + len(those) + 1))
    ends = len(these), len(those)
    found = _between(these, those, (0, 0), ends, reach)
    # A block that moved further than the search looks is found by the lines that occur once.
    if sum(ends) - 2 * len(found) > reach and (landmarks := _landmarks(these, those)):
        guided: list[Match] = []
        start = 0, 0
        for mark in landmarks:
            guided += [*_between(these, those, start, mark, reach), mark]
            start = mark[0] + 1, mark[1] + 1
        found = max(found, guided + _between(these, those, start, ends, reach), key=len)
    return [(old_places[left], new_places[right]) for left, right in found]


def _between(old: list[str], new: list[str], start: Match, stop: Match, reach: int) -> list[Match]:
    found: list[Match] = []
    while start[0] < stop[0] and start[1] < stop[1]:
        start, matched = _advance(old, new, start, stop, reach)
        found += matched
    return found


def _advance(
    old: list[str], new: list[str], start: Match, stop: Match, reach: int
) -> tuple[Match, list[Match]]:
    """The furthest that `reach` edits get from `start`, and the matches on the way."""
    old_stop, new_stop = stop
    last = old_stop - new_stop
    # For each count of edits, by diagonal: where its run of matches ends and starts, and the diagonal before.
    rounds: list[dict[int, tuple[int, int, int]]] = []
    entries = {start[0] - start[1]: (start[0], 0)}
    while True:
        runs, following = {}, dict[int, tuple[int, int]]()
        for diagonal, (first, previous) in entries.items():
            at = first
            while at < old_stop and at - diagonal < new_stop and old[at] == new[at - diagonal]:
                at += 1
            runs[diagonal] = at, first, previous
            if at - diagonal < new_stop and at >= following.get(diagonal - 1, (-1,))[0]:
                following[diagonal - 1] = at, diagonal
            if at < old_stop and at >= following.get(diagonal + 1, (-1,))[0]:
                following[diagonal + 1] = at + 1, diagonal
        rounds.append(runs)
        if len(rounds) > reach or (last in runs and runs[last][0] == old_stop):
            break
        entries = following
    diagonal = max(runs, key=lambda one: (2 * runs[one][0] - one, -abs(one - last)))
    end = runs[diagonal][0], runs[diagonal][0] - diagonal
    matched: list[Match] = []
    for runs in reversed(rounds):
        at, first, previous = runs[diagonal]
        matched += [(place, place - diagonal) for place in range(at - 1, first - 1, -1)]
        diagonal = previous
    return end, matched[::-1]


def _landmarks(old: list[str], new: list[str]) -> list[Match]:
    """The longest run, in the same order, of lines that each text has just once."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for at in (places[line] for line in old if line in places):
        length = bisect_left(ends, at)
        before[at] = ends[length - 1] if length else None
        ends[length : length + 1] = [at]
    in_order, last = [], ends[-1] if ends else None
    old_places = {line: at for at, line in enumerate(old)}
    while last is not None:
        in_order.append((old_places[new[last]], last))
        last = before[last]
    return in_order[::-1]
