"""The ways that people write plans, and what each is read as."""

import random
import re

import pytest

from waypost.errors import WaypostError
from waypost.operations.plans import create
from waypost.render.data import to_json

# One plan, written in different ways.
SHAPES = {
    "headings": """
# Search
Find things.
## Step 1: Index
Use FTS5.
- [ ] Fast
- [ ] Small
Paths: src/**, db/x.sql
---
## Step Two — Page
After: none
## Risks
- [ ] Slow
""",
    "numbered under Steps": """
Search
======
## 1. Objective
Find things.
## 2. Steps
### 2.1 Index
#### Prompt
Use FTS5.
#### Acceptance Criteria
1. Fast
2. Small
#### Files
- `src/**`
- `db/x.sql`
### 2.2 Page
**Depends on:** None | **Type**: task
## 3. Risks
- [ ] Slow
""",
    "nested list": """
---
title: "Search"
objective: >
  Find
  things.
---
## Steps
1. **Index** — Use FTS5.
  - **Acceptance**:
      - Fast
      - Small
  - paths: `src/**` and `db/x.sql`
1. Page (after: none)

## Risks
- [ ] Slow
""",
    "checkboxes": """
# Search
**Goal:** Find things.

- [ ] Index
\t- Prompt: Use FTS5.
\t- [ ] Fast
\t- [ ] Small
\t- Files: src/**; db/x.sql
- [ ] Page
\t- after: -

Risks:
- [ ] Slow
""",
    "no headings, pasted with an indent": """
    Search

    Find things.

    Risks:
    - [ ] Slow

    **Step 1: Index**
    Use FTS5.

    Done when:
    * Fast
    * Small

    Paths:
    src/**
    db/x.sql

    **Step 2:** Page
    Depends\xa0on: nothing
""",
}


@pytest.fixture
def read(person):
    return lambda text: person.ask(create, text, source="a.md", dry_run=True)


def test_every_shape_gives_the_same_plan(read):
    for name, text in SHAPES.items():
        for saved in (text, "\ufeff" + text.replace("\n", "  \r\n")):
            plan, warnings = read(saved)
            assert (plan.title, warnings) == ("Search", ()), name
            assert re.fullmatch(r"Find things\.\s+[#3. ]*Risks:?\n- \[ \] Slow", plan.description), name
            assert [
                (s.title, s.prompt, s.description, s.acceptance, s.paths, s.after) for s in plan.steps
            ] == [
                ("Index", "Use FTS5.", "", ("Fast", "Small"), ("src/**", "db/x.sql"), ()),
                ("Page", "", "", (), (), ()),
            ], name


def test_which_lines_are_steps(read):
    for text in (
        "## Overview\n1. x\n2. y\n## Task 1: A\n**Step 1: x**\n1. y\n## Task 2: B\n## Task 3: C",
        "## Phase 1: x\n### Step 1: A\n### Step 2: B\n## Phase 2: y\n### Step 1: C",
        "## Phase 1: x\n1. A\n2. B\n## Phase 2: y\n3. C",
        "## Phase 1: A\n1. x\n## Phase 2: B\n1. y\n## Phase 3: C",
        "## Step 1: A\n### Step 2: B\n- x\n  ## Step 3: C",
        "## Step 1\nA\n## Step 2: B\n<context>\n## Step 3: C\n<!--\n## Step 4: x\n-->",
        "## 1. Background\n## 2. A\n## 3. B\n## 4. C\n## Notes\n1. x",
        "**Step 1: A**\n> x\n**Step 2: B**\n> y\n**Step 3: C**",
        "**Step 1: A**\n#### Acceptance\n- x\n\n**Step 2: B**\n**Step 3: C**",
        "## Steps\n- A\nAfter: none\n  - x\n- B\n- C",
        "## Steps\n### A\n### B\n### C\n### Notes",
        "## Steps\n1. A\n   ### Notes\n   1. x\n2. B\n\n**Later**\n\n3. C\n### Details",
        "## Plan\n- A\n  - x\n- B\n- C\n\nNotes:\n- y",
        "Acceptance:\n1. x\n\nSteps:\n1) A\n2) B\n3) C\n\nRisks:\n1. y",
        "## A\nPaths: x\n## B\nAfter: A\n## C\nPrompt: y\n## Thanks",
    ):
        assert [step.title for step in read("# P\n" + text).value.steps] == ["A", "B", "C"], text


def test_unmarked_steps_are_taken_with_a_warning(read):
    for text in ("# P\n- A\n- B", "# P\n## A\n- x\n## B\n## Risks"):
        plan, (warning,) = read(text)
        assert [step.title for step in plan.steps] == ["A", "B"]
        assert warning.startswith("a.md, line 2: Nothing is marked as a step")


def test_a_priority_can_wear_a_symbol(read):
    assert read("# P\n1. A\n   **Priority:** 🔴 High").value.steps[0].priority == 1


def test_a_field_keeps_the_list_that_follows_it(read):
    head = "# P\nAcceptance: Fast\n- [ ] Small\n- [ ] Cheap\n\n"
    plan = read(head + "## Step 1: A\nType: bug | Files: a.py\n  - b.py").value
    assert (plan.acceptance, plan.description) == (("Fast", "Small", "Cheap"), "")
    assert (plan.steps[0].type, plan.steps[0].paths, plan.steps[0].prompt) == ("bug", ("a.py", "b.py"), "")


def test_code_is_never_structure(read):
    code = "````md\n## Step 2: No\n```\n\n\nAfter: 9\n- [ ] no\n````\n\n    Paths: no"
    (step,) = read(f"# P\n## Step 1: A\n{code}").value.steps
    assert (step.prompt, step.acceptance, step.paths) == (code, (), ())


def test_order(read):
    for said, expected in {
        ("", "", "", ""): "|1|2|3",
        ("", "After: none", "", "After: steps 1-3"): "||2|123",
        ("After: 2", "After: none", "Depends on step 1.", 'After: "Tea, and cake" and #3'): "2||1|23",
        ("", "", "After: Tea, and cake", "After: all"): "|1|2|123",
        ("", "", "After: parallel", ""): "|1|1|23",
        ("", "Parallel: yes", "Parallel: yes", ""): "|1|1|23",
        ("", "Parallel with: 3", "Parallel with: Step 2", ""): "|1|1|23",
        ("Blocks: 4", "", "Before: slow\nAfter: fast", "Needs: 2"): "|1|2|12",
    }.items():
        titles = ("A", "Tea, and cake", "C", "D")
        text = "".join(f"## {n}. {t}\n{s}\n" for n, (t, s) in enumerate(zip(titles, said, strict=True), 1))
        assert "|".join("".join(map(str, s.after)) for s in read("# P\n" + text).value.steps) == expected
    phased = "# P\n## Phase 1: x\n### 1. A\n### 2. B\n## Phase 2: y\n### 3. C\n### 4. D\nAfter: Phase 1"
    assert read(phased).value.steps[3].after == (1, 2)


def test_what_is_doubtful_is_kept_and_named(read):
    plan, warnings = read(
        "# P\n## Step 1: A\nAcceptence: works\nFiles: all the handlers\n- [x] Done\n"
        "## Clean up\n## Step 2: B\nFiles:\n- Modify: `a/{b,c}.py:1-9` (only `login()`)\n## Stpe 3: C\n"
        "## Dependencies\nStep 1 needs step 2."
    )
    assert [int(re.match(r"a.md, line (\d+)", one)[1]) for one in warnings] == [3, 4, 6, 10, 12]
    assert plan.sections == ("Clean up", "Stpe 3: C")
    assert plan.steps[0].prompt == "Acceptence: works\nFiles: all the handlers"
    assert plan.steps[1].paths == ("a/b.py", "a/c.py") and "only `login()`" in plan.steps[1].prompt


PIECES = (
    *("## Step {n}: @", "### {n}. @", "## @", "## Steps", "## Risks", "#### Acceptance", "## Phase {n}: @"),
    *("{n}. @", "- @", "- [ ] @", "**@**", "**Step {n}: @**", "- **@**: @", "@", "@", "", "", "---", "> @"),
    *("Prompt: @", "- Prompt:", "Goal: @", "Acceptance:", "- Acceptance: @", "Paths:", "Paths: @, `@` (@)"),
    *("Labels: @ | Files: @", "Read: @ @", "Steps:", "Notes:", "After: none", "```\n@\n```", "## Docs"),
)


def jumble(chance):
    lines = (
        chance.choice(("", "", "", "  ", "   ", "\t")) + chance.choice(PIECES).format(n=number)
        for number in range(1, chance.randint(3, 14))
    )
    words = (f"zz{first}{second}z" for first in "abcdefgh" for second in "abcdefgh")
    return re.sub("@", lambda _: next(words), "\n".join(("# P", *lines)))


def test_no_word_of_a_jumbled_plan_is_lost(read):
    chance, accepted = random.Random(1), 0
    for _ in range(300):
        text = jumble(chance)
        try:
            made = to_json(read(text).value)
        except WaypostError as error:
            assert error.message.startswith("a.md, line "), text
            continue
        accepted += 1
        assert [word for word in re.findall(r"zz\w\wz", text) if word not in made] == [], text
    assert accepted > 150
