import random
import subprocess

import pytest

from waypost.util import globs


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("src/auth/**", "src/auth/session.py", True),
        ("src/auth", "./src/auth/deep/x.py", True),
        ("src/auth/", "src/authors.py", False),
        ("src/**/*.py", "src/x.py", True),
        ("src/**/*.py", "src/auth", True),
        ("src/auth/*.py", "src", True),
        ("src/*.py", "src/x.js", False),
        ("src/*.py", "src/*.js", False),
        ("src/**", "src/auth/*.js", True),
        ("src/auth/**", "src/billing/**", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("src/*/models", "src/*.py", True),
        ("src/**/test.py", "src/latest.py", False),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", True),
        (".", "anything", True),
    ],
)
def test_overlap_is_the_same_from_either_side(one, other, expected):
    assert globs.overlap([one], [other]) == globs.overlap([other], [one]) == expected


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src/**/test.py", "src/latest.py", False),
        ("src/**/test.py", "src/test.py", True),
        ("src/**/test_*.py", "src/test_data/x.py", False),
        ("*.py", "src/deep/x.py", True),
        ("src/*.py", "src/deep/x.py", True),
        ("src/**/models", "src/a/models/x.py", True),
        ("app/[id]/*.[jt]sx", "app/[id]/page.tsx", True),
        ("app/[[...slug]]/**", "app/[[...slug]]/page.tsx", True),
        ("app/[id]", "app/[slug]/page.tsx", False),
        ("a[/*", "a[/line\nbreak", True),
        ("*a" * 40 + "b", "b/" + "a" * 200, False),
    ],
)
def test_what_a_pattern_covers(pattern, path, expected):
    assert globs.matches(pattern, path) == bool(globs.Index([pattern]).matching(path)) == expected


def test_patterns_agree_with_git_with_the_index_and_with_overlap(tmp_path):
    chance = random.Random(12)
    folders, names = ["a", "b", "ab", "src"], ["a.py", "ba.py", "b.js", "test.py", "latest.py"]
    parts = [*folders, "**", "**", "*", "a*", "?", "[ab]", "[!a]*", "[a-c]b"]
    ends = [*parts, *names, "*.py", "*a.py", "?.js", "*test.*"]

    def some(count, middles, lasts):
        made = ([*chance.choices(middles, k=chance.randrange(4)), chance.choice(lasts)] for _ in range(count))
        return sorted({"/".join(path) for path in made})

    def git(*arguments, text=None):
        done = subprocess.run(
            ["git", *arguments], cwd=tmp_path, input=text, text=True, capture_output=True, check=True
        )
        return set(done.stdout.split())

    files, patterns = some(300, folders, names), some(150, parts, ends)
    git("init", "-q")
    git("update-index", "--index-info", text="".join(f"100644 {'1' * 40}\t{file}\n" for file in files))
    indexed = globs.Index(patterns).files_by_pattern(files)
    covered = {}
    for pattern in patterns:
        magic = ":(glob)" if "**" in pattern else ""
        covered[pattern] = git(
            "ls-files", "--", magic + pattern, f"{magic}{pattern}/{'**' if magic else '*'}"
        )
        assert {file for file in files if globs.matches(pattern, file)} == covered[pattern], pattern
        assert set(indexed.get(pattern, ())) == covered[pattern], pattern
    assert sum(map(bool, covered.values())) > 80
    for one in patterns:
        for other in patterns:
            assert globs.overlap([one], [other]) or not covered[one] & covered[other], (one, other)
