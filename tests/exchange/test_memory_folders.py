"""Importing Claude Code's memory folder, the rules of Claude Code and Cursor, and a memory bank."""

import subprocess
from pathlib import Path

import pytest

from tests.exchange.exports import remarks
from tests.exchange.markdown_files import save
from waypost import limits
from waypost.errors import BadInput
from waypost.exchange import memory_bank, memory_file, rules
from waypost.operations.imports import import_path
from waypost.operations.knowledge import forget
from waypost.views import listing

INDEX = "# Index\n\n- [Oven](oven.md) — how to light it\n"
OVEN = "---\nname: oven\ndescription: Lighting: the oven\ntype: project\n---\n\nOpen the flue.\n\nWait.\n"
LIT = "Oven — how to light it\n\nOpen the flue.\n\nWait."


def read(reader, path):
    return reader.read(reader.locate(Path(path).absolute()), lambda *_: None)


def texts(incoming):
    return [event.fields["text"] for event in incoming.events]


def paths(incoming):
    (event,) = incoming.events
    return [value[1] for name, value in event.fields.items() if name.startswith("paths/")]


def said(incoming):
    return {topic.code: set(subjects) for topic, subjects in incoming.remarks.items()}


def memories(session):
    return session.run(listing.page, "memories").items


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_topic_is_one_memory_that_outlasts_a_reworded_index(person):
    save("memory/oven.md", OVEN)
    index = save("memory/MEMORY.md", INDEX)
    person.run(import_path, index)
    assert [(one.text, one.when) for one in memories(person)] == [(LIT, "Lighting: the oven")]
    assert person.run(import_path, index.parent).memories.unchanged == 1
    save(index, "- [Stove](./oven.md#top): first thing\n", 2)
    assert person.run(import_path, index).memories.updated == 1
    assert len(memories(person)) == 1


@pytest.mark.parametrize("forgotten", [False, True])
def test_a_topic_takes_the_place_of_a_link_that_came_in_alone(person, forgotten):
    index = save("memory/MEMORY.md", INDEX)
    person.run(import_path, index)
    (link,) = memories(person)
    if forgotten:
        person.run(forget, link.key)
    save("memory/oven.md", OVEN)
    for _ in range(2):
        person.run(import_path, index)
        assert [(one.text, one.key == link.key) for one in memories(person)] == [(LIT, not forgotten)]


def test_links_are_followed_only_inside_the_folder_and_the_rest_are_named():
    outside = save("private.md", "Private.")
    for name in ("a b", "sub/wiki", "bare", "defined", "stray"):
        save(f"memory/{name}.md", f"In {name}.")
    Path("memory/linked.md").symlink_to(outside)
    index = f"""- See [this](a%20b.md), [[sub/wiki]], `bare.md` and [that][x]
- [Up](../private.md), [Whole]({outside}), [Linked](linked.md), [Lost](lost.md), [Self](MEMORY.md)

[x]: defined.md
"""
    incoming = read(memory_file, save("memory/MEMORY.md", index))
    assert set(texts(incoming)[3:]) == {"In a b.", "In sub/wiki.", "In bare.", "In defined."}
    assert said(incoming)["link_not_followed"] == {
        *(f"{name} (it is outside the folder)" for name in ("../private.md", outside, "linked.md")),
        "lost.md (there is no such file)",
    }
    assert {Path(file).name for file in incoming.passed_over} == {"linked.md", "stray.md"}


def test_a_project_is_no_memory_folder():
    save("shop/oven.py", "")
    assert memory_file.locate(save("shop/MEMORY.md", INDEX).parent) is None


@pytest.mark.parametrize(
    ("front", "expected"),
    [
        ('globs: "*.py"\nalwaysApply: false', ["*.py"]),
        ("globs: *.py,**/*.pyi , my docs/**", ["*.py", "**/*.pyi", "my docs/**"]),
        ("globs: *.c *.h", ["*.c", "*.h"]),
        ('globs: "*.c", "*.h"', ["*.c", "*.h"]),
        ("globs: [**/*.{c,h}, ./doc/*]", ["**/*.c", "**/*.h", "doc/*"]),
        ("globs: {a,b}/*.{c,h{,pp}}", [f"{top}/*.{end}" for top in "ab" for end in ("c", "h", "hpp")]),
        ("paths:\n  - 'app/\\[id\\]/**'\n  - **/*.c", ["app/[id]/**", "**/*.c"]),
        ("globs: *.py\nalwaysApply: true", []),
        ("globs: **/*", []),
        ("description:\nglobs:", []),
    ],
)
def test_globs_become_paths(front, expected):
    incoming = read(rules, save("dough.mdc", f"---\n{front}\n---\n- Rest it.\n- Fold it.\n"))
    assert (texts(incoming), sorted(paths(incoming))) == (["- Rest it.\n- Fold it."], sorted(expected))
    assert ("always_applied" in said(incoming)) == front.endswith("true")


def test_what_a_memory_has_no_room_for_stays_in_its_text():
    description, many = "When baking. " * 30, "{a,b}" * 40
    front = f"description: {description}\nglobs: *.c, !old/*, {many}\nowner: Bakery"
    incoming = read(rules, save("dough.mdc", f"---\n{front}\n---\nRest it.\n"))
    assert texts(incoming) == [f"{description.strip()}\nowner: Bakery\nglobs: !old/*, {many}\n\nRest it."]
    assert (paths(incoming), len(said(incoming)["glob_not_kept"])) == (["*.c"], 2)
    assert len(incoming.events[0].fields["when"]) <= limits.WHEN


def test_claude_code_goes_by_the_paths_alone():
    rule = save(".claude/rules/a.md", "---\npaths: src/**\nalwaysApply: true\n---\nRest it.")
    assert paths(read(rules, rule)) == ["src/**"]


def test_a_package_s_rules_are_for_its_own_files():
    subprocess.run(["git", "init", "-q", "shop"], check=True)
    rule = save("shop/web/.cursor/rules/a.mdc", "---\nglobs: *.css, web/*.js\n---\nNo ids.")
    assert paths(read(rules, rule)) == ["web/*.css", "web/*.js"]


def test_a_folder_of_rules_is_safe_to_repeat_whole_or_in_part(person):
    rule = save(".claude/rules/deep/agents.md", "---\ndescription: Baking\npaths: [a/*, b/*]\n---\nRest it.")
    other = save(".claude/rules/other.md", "# Salt\n\n```\nnever closed")
    assert person.run(import_path, other.parent).memories.new == 2
    assert person.run(import_path, rule).memories.unchanged == 1
    save(rule, "---\npaths: b/*\n---\nRest it.", 2)
    other.unlink()
    summary = person.run(import_path, other.parent.parent)
    assert len(remarks(summary)["gone_from_source"]) == 1
    assert [(one.paths, one.when) for one in memories(person) if one.text == "Rest it."] == [(("b/*",), "")]


def test_files_that_give_no_rule_are_named():
    own = "---\ndescription: Waypost\n---\n<!-- waypost rules: begin -->\nText\n<!-- waypost rules: end -->\n"
    save(".cursor/rules/waypost.mdc", own)
    save(".cursor/rules/notes.json", "{}")
    Path(".cursor/rules/far.mdc").symlink_to(save("far.mdc", "Far."))
    incoming = read(rules, ".cursor/rules")
    assert (incoming.events, len(incoming.passed_over)) == ([], 3)
    with pytest.raises(BadInput, match=r"\.cursorrules, line 2"):
        read(rules, save(".cursorrules", "Fine\n\0"))


def test_a_long_page_is_cut_at_its_headings_and_loses_no_word():
    long = "Knead it well.\n" * 8_000
    page = f"# Bread\nIntro\n\n## Dough\n\n{long}\n## Oven\n\n```\n# hot\n```\n\n## Oven\nAgain\n## Empty\n"
    incoming = read(rules, save(".cursorrules", page, encoding="utf-16"))
    intro, start, end, *rest = texts(incoming)
    assert (intro, f"{start}\n{end}\n") == ("Bread:\nIntro", f"Bread > Dough:\n{long}")
    assert rest == ["Bread > Oven:\n```\n# hot\n```", "Bread > Oven:\nAgain", "Bread > Empty"]
    assert len(start) <= limits.TEXT
    assert len({event.record for event in incoming.events}) == 6


def test_each_section_of_a_memory_bank_is_a_memory(person):
    save("memory-bank/systemPatterns.md", "# Patterns\n\n- One oven bakes all.\n")
    now = save("memory-bank/activeContext.md", "# Monday\n\n## Focus\n\nRye\n\n### Why\n\nIt sells\n")
    assert person.run(import_path, now.parent).format == memory_bank.NAME
    assert {one.text for one in memories(person)} == {
        "Patterns:\n- One oven bakes all.",
        "Monday > Focus:\nRye\n\n### Why\n\nIt sells",
    }
    save(now, "# Tuesday\n\n## Focus\n\nSpelt\n\n## Next\n\nOats\n", 2)
    tally = person.run(import_path, now).memories
    assert (tally.new, tally.updated) == (1, 1)
