"""The line diff is correct, short and near linear."""

import random
import re
import sys

import pytest

from waypost.util import diffs


def applied(before, diff):
    old, new, at = before.splitlines(), [], 0
    for line in diff:
        if header := re.match(r"@@ -(\d+)(,0)?\S* \+(\d+)(,0)?", line):
            start = int(header[1]) - (not header[2])
            new, at = new + old[at:start], start
            assert len(new) == int(header[3]) - (not header[4])
            continue
        if line[0] in " -":
            assert old[at] == line[1:]
            at += 1
        if line[0] in " +":
            new.append(line[1:])
    return text(new + old[at:])


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def shapes(size):
    chance, numbers = random.Random(1), [*range(size)]
    keyed = text(line for n in range(size // 4) for line in (f"f{n}:", "type", "required", f"doc: {n}"))
    same = ["x"] * size
    return {
        "renamed": (keyed, keyed.replace("doc:", "about:"), size // 2),
        "equal but one": (text(["y", *same]), text([*same, "y"]), 2),
        "moved": (text(numbers), text(numbers[size // 4 :] + numbers[: size // 4]), size // 2),
        "shuffled": (text(numbers), text(chance.sample(numbers, size)), 2 * size),
        "repeated": (text(chance.choices("abc", k=size)), text(chance.choices("abc", k=size)), size),
        "opposed": (text(sorted("ab" * (size // 2))), text(sorted("ab" * (size // 2))[::-1]), 2 * size),
    }


@pytest.mark.parametrize("reach", [1, 3, 100])
def test_applying_a_diff_gives_the_new_text(monkeypatch, reach):
    monkeypatch.setattr(diffs, "_ALLOWANCE", 0)
    monkeypatch.setattr(diffs, "_LEAST_REACH", reach)
    chance = random.Random(reach)
    for _ in range(300):
        words = ["", "-a", "@@", *"bcdefghijklmnopq"][: chance.randint(1, 19)]
        old = chance.choices(words, k=chance.randrange(40))
        new = old.copy()
        for _ in range(chance.randrange(12)):
            at = chance.randint(0, len(new))
            new[at : at + chance.randrange(4)] = chance.choices(words, k=chance.randrange(4))
        assert applied(text(old), diffs.hunks(text(old), text(new))) == text(new)


@pytest.mark.parametrize("shape", shapes(4))
def test_the_work_grows_with_the_length_and_the_diff_stays_short(monkeypatch, shape):
    monkeypatch.setattr(diffs, "_ALLOWANCE", 0)  # as for the longest texts

    def steps(size):
        before, after, most_changed = shapes(size)[shape]
        count, tracer = 0, sys.gettrace()

        def step(*_):
            nonlocal count
            count += 1
            return step

        sys.settrace(step)
        try:
            diff = [*diffs.hunks(before, after)]
        finally:
            sys.settrace(tracer)
        assert applied(before, diff) == after
        assert sum(line[0] in "+-" for line in diff) <= most_changed
        return count

    assert steps(3200) < 10 * steps(400)


def test_a_changed_last_newline_is_a_change():
    assert [*diffs.hunks("a\n", "a")] == ["@@ -1 +1 @@", "-a", "+a", "\\ No newline at end of file"]
