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
        (".", "anything", True),
    ],
)
def test_overlap_is_the_same_from_either_side(one, other, expected):
    assert globs.overlap([one], [other]) == globs.overlap([other], [one]) == expected
