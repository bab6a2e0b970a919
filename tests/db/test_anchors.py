"""The index of anchors answers as trying every pattern would, and follows the journal."""

from itertools import product

from waypost.db import anchors, audit, journal
from waypost.operations import knowledge, redacting
from waypost.util import globs

NAMES = ["src", "a.py", "*", "**", "*.py", "s?c", "[id]", "a*", "ü"]
PATTERNS = [".", "./src/", *("/".join(names) for n in (1, 2) for names in product(NAMES, repeat=n))]
PATTERNS += ["src/**/a.py", "**/src/*.py", "src/a**/a.py"]
FILES = ["/".join(names) for n in (1, 2, 3) for names in product(["src", "a.py", "[id]", "ü"], repeat=n)]


def on(session, *files):
    return [one.record for one in anchors.covering(session._store.sql, files)]


def test_the_index_finds_what_trying_every_pattern_finds(person):
    sql = person._store.sql
    with person._store.writing():
        for pattern in PATTERNS:
            anchors.keep(sql, "memory", pattern, {"withdrawn": False, "paths": [pattern], "version": 1})
    for file in FILES:
        assert set(on(person, file)) == {one for one in PATTERNS if globs.matches(one, file)}, file
    for asked, found in anchors.overlapping(sql, PATTERNS).items():
        assert {one.record for one in found} == {one for one in PATTERNS if globs.overlap([asked], [one])}


def test_the_most_specific_anchor_comes_first(person):
    for key, pattern in {"file": "src/db/a.py", "all": "**", "folder": "src/db", "kind": "*.py"}.items():
        person.run(knowledge.remember, key, key=key, paths=[pattern])
    assert on(person, "src/db/a.py") == ["file", "folder", "kind", "all"]


def test_only_what_is_in_force_has_anchors(person):
    old = person.run(knowledge.decide, "Old", why="Because", paths=["a.py"])
    new = person.run(knowledge.decide, "New", why="Because", paths=["a.py"], supersedes=old.id)
    person.run(knowledge.remember, "A fact", key="fact", paths=["a.py"])
    person.run(knowledge.forget, "fact")
    assert on(person, "a.py") == [new.id]
    person.run(redacting.redact, new.id)
    assert on(person, "a.py") == [old.id]
    assert person._store.sql("SELECT record FROM anchors").fetchall() == [(old.id,)]


def test_a_lost_or_stray_anchor_is_found_and_mended(person):
    person.run(knowledge.remember, "A fact", key="fact", paths=["a.py"])
    with person._store.writing():
        person._store.sql("UPDATE anchors SET record = 'stray'")
    assert audit.drift(person._store).rows == {("memory", "fact"), ("memory", "stray")}
    journal.rebuild(person._store)
    assert on(person, "a.py") == ["fact"]
