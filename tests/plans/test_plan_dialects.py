"""Plans as other tools write them, and the rule that holds for all: every line keeps its place."""

import random
import re
from itertools import count

import pytest

from waypost.operations import plans
from waypost.work import lookup


@pytest.fixture
def read(person):
    return lambda text, source="a.md": person.ask(plans.create, text, source=source, dry_run=True)


def drawn(plan):
    """Such as `Bench: >Sand✓ >Oil<1`: groups, depth, what is finished, and what each step waits on."""
    return " ".join(
        ">" * depth
        + part.title
        + ("✓" if part.finished else "")
        + ("".join(f"<{one}" for one in part.after) if hasattr(part, "after") else ":")
        for depth, part in plan.in_order()
    )


DIALECTS = {
    "-\xa0[\xa0]\xa01.\xa0Sand\n- [ ] 2. Oil": "Sand Oil<1",
    "### Task A1: Sand\n### Task B1: Oil\nAfter: none\n### Task B2: Wax\nAfter: A1": "Sand Oil Wax<1",
    "## Phase 1: Setup\nNothing to do.\n## Phase 2: Bench\n- [ ] T001 Sand": "Bench: >Sand",
    "- [ ] 1. Bench\n- [x] 1.1 Sand\n- [-] 1.2 Oil\n- [ ] 2. Stool\n- [ ]* 2.1 Paint": (
        "Bench: >Sand✓ >Oil<1 Stool: >Paint<2"
    ),
    "- [ ] 1. Bench\n  - [ ] 1.1 Sand\n    - Coarse first\n- [ ] 2. Oil": "Bench: >Sand Oil<1",
    "## 1. Bench\n- [x] 1.1 Sand\n## 2. Dependencies\n## 2. Dependencies\n- [ ] 2.1 Oil": (
        "Bench✓: >Sand✓ Dependencies: >Oil<1"
    ),
    "## Phase 1: Bench\n- [ ] T001 Plane\n- [ ] T002 [P] Sand\n## Phase 2: Stool\n### Tests\n"
    "- [ ] T003 [P] Sit\n- [ ] T004 [P] Rock (depends on T001)\n### Work\n- [ ] T005 [P] Glue\n"
    "## Strategy\n1. Do phase 1": "Bench: >Plane >Sand<1 Stool: >Sit<2 >Rock<1<2 >Glue<3<4",
    "### Task 1: Sand\n- [x] **Step 1: Coarse**\n### Task 2: Oil\n- [x] Once\n- [ ] Twice": "Sand✓ Oil<1",
    "### Task 1: Write\n```md\n### Task 7: No\n```sh\nls\n```\n### Task 8: No\n```\n### Task 2: Print": (
        "Write Print<1"
    ),
    "## Progress\n- [x] Measured\n## Decision Log\n- Oak\n## Concrete Steps\n1. Sand\n2. Oil": "Sand Oil<1",
    "## Progress\n- [x] Sand\n- [ ] Oil\n## Decision Log\n## Concrete Steps\n1. Run make": "Sand✓ Oil<1",
    "## Progress\n- [x] (May 1) Milestone 1 is in\n## Decision Log\n## Plan of Work\n"
    "### Milestone 1: Sand\n### Milestone 2: Oil": "Sand✓ Oil<1",
    "## Limits\n- Dependencies: no power tools.\n## Progress\n- [ ] Sand": "Sand",
    "## Context\n## Changes\n### 1. Sand\n### 2. Oil\n## Verification\n### 1. Touch it": "Sand Oil<1",
    "## Idea\n## Diary\n### Day 1: Sand\n### Day 2: Oil": "Day 1: Sand Day 2: Oil<1",
    "| # | Task | Depends on | Status |\n|-|-|-|-|\n| 1 | Sand | - | Done |\n| 2 | Oil | none | Not done |\n"
    "| 3 | Wax | 1, 2 | |": "Sand✓ Oil Wax<1<2",
    "## Phase 1: Bench\n| Task | Description | Completed |\n|-|-|-|\n| TASK-001 | Sand | ✅ |": (
        "Bench✓: >Sand✓"
    ),
    "## Part A — Bench\n### Task A1: Sand\n### Task A2: Oil\n## Part B — Stool\n### Task B3: Wax": (
        "Bench: >Sand >Oil<1 Stool: >Wax<2"
    ),
    "## Progress\n- [x] Sanded\n- [x] Oiled\n## Decision Log\n## Concrete Steps\n1. Sand\n2. Oil": (
        "Sanded✓ Oiled✓<1"
    ),
    "## Progress\n- [x] Sanded\n- [x] Oiled\n- [ ] Sit\n## Decision Log\n### Milestone 1: Sand\n"
    "### Milestone 2: Oil": "Sanded✓ Oiled✓<1 Sit<2",
    "## Progress\n- [x] Phase 1 is in\n## Phase 1: Bench\n### Task 1: Sand\n## Phase 2: Oil": (
        "Bench✓: >Sand✓ Oil<1"
    ),
    "## Step 1: Sand\n| Grit | Status |\n|-|-|\n| 80 | Done |\n## Step 2: Oil\n"
    "acceptance: dry\nstatus: done": "Sand Oil✓<1",
    "## Changes\n### 1. Sand\n### 2. Oil\n## Verification\n### Step 1: Touch it": "Sand Oil<1",
    "## Progress\n- [x] Milestone 1 is in\n## Decision Log\n## Plan of Work\n### Milestone 1: Sand\n"
    "### Milestone 1a: Dust\n### Milestone 2: Oil": "Sand✓ Dust✓<1 Oil<2",
    "## Prerequisite\n## Sand\n## Oil\n## Verification\n## Important notes": "Sand Oil<1",
    "## 変更\n### 1. Sand\n### 2. Oil\n## 検証手順\n### 1. Touch it": "Sand Oil<1",
    "## Steps\n### 1. Sand\n### 2. Oil\n### Verification": "Sand Oil<1",
    "## Progress\n- [x] 2031-05-01 Phase 1: sanded\n## Phase 1: Sand\n## Phase 2: Oil": "Sand✓ Oil<1",
    "## Phase 1\n### Notes\nSand it.\n## Phase 2: Oil": "Phase 1 Oil<1",
    "1. Sand\n2. Oil\n3. Wax\n   After: 1, 2, Type: chore": "Sand Oil<1 Wax<1<2",
    "- [ ] Sand\n- [x] Oil\n- [ ] Wax": "Sand Oil✓<1 Wax<1<2",
    "## 1. Bench\n### 1.1 Sand\n### 1.2 Oil\n## 2. Wax\n## 3. Sell\nAfter: 1": (
        "Bench: >Sand >Oil<1 Wax<2 Sell<1<2"
    ),
}


def test_each_dialect(read):
    for text, expected in DIALECTS.items():
        assert drawn(read("# P\n" + text).value) == expected, text


def test_groups_are_parents_with_a_priority_and_ticked_work_is_closed(person):
    text = (
        "# P\n## Phase 1: Bench (Priority: P1)\nOak.\n- [x] T001 Sand\n- [ ] T002 Oil\n"
        "  - [x] Once\n  - [ ] Twice\n## Phase 2: Stool (Priority: P3)\n- [ ] T003 Glue"
    )
    plan = person.run(plans.create, text, source="a.md")
    bench, stool, sand, oil, glue = (person.run(lookup.task, one.id) for one in (*plan.groups, *plan.steps))
    assert (bench.parent, bench.description, sand.parent, glue.parent) == (
        plan.id,
        "Oak.",
        bench.id,
        stool.id,
    )
    assert [(one.status, one.priority) for one in (sand, oil, glue)] == [
        ("closed", 1),
        ("open", 1),
        ("open", 3),
    ]
    assert person.run(lookup.require, oil.id).met == ["Once"]
    assert person.run(plans.show, plan.id).ready_steps == (oil.id,)


def test_a_priority_past_the_lowest_is_the_lowest(read):
    plan = read("# P\n## Phase 1: Bench (Priority: P6)\n- [ ] T001 Sand\n- [ ] T002 Oil (P5)").value
    assert [step.priority for step in plan.steps] == [4, 4]


def test_a_plan_that_calls_itself_finished_is_warned_of_if_a_step_is_open(read):
    for head in ("---\nstatus: Completed\n---\n# P\n", "# P\n**Status:** Done\n\n"):
        (warning,) = read(head + "- [ ] Sand").warnings
        assert warning.startswith("a.md, line 2: The plan says that it is finished")
        assert not read(head + "- [x] Sand").warnings


def test_a_table_that_holds_no_steps_is_kept_as_written(read):
    table = "| File | Priority |\n|-|-|\n| a.py | high |"
    plan = read(f"# P\n{table}\n\n## Step 1: A\n{table}").value
    (step,) = plan.steps
    assert (plan.description, step.prompt, step.paths, step.priority) == (table, table, (), 2)


def test_a_wrapped_criterion_is_one(read):
    (step,) = read("# P\n## Step 1: A\nAcceptance: It bears\n  `80 kg` at least.").value.steps
    assert (step.acceptance, step.prompt) == (("It bears `80 kg` at least.",), "")


def test_a_missing_title_comes_from_the_file_or_its_folder(read):
    for source in ("plans/oak-bench.md", "changes/oak_bench/tasks.md"):
        assert read("## 1. Top\n- [ ] 1.1 Sand", source).value.title == "Oak bench"


def test_checkboxes_stay_above_their_own_text(read):
    body = "- [ ] **Step 1: Push it**\n\nIt rocks.\n\n- [ ] **Step 2: Wedge it**\n\nIt stands."
    assert read(f"# P\n### Task 1: Level\n\n{body}").value.steps[0].prompt == body


def test_prose_that_looks_like_a_field_stays_with_a_warning(read):
    for line in ("Priority: soon", "Type: oak", "Dependencies: no power tools", "Docs: `docs/new.md`"):
        plan, (warning,) = read(f"# P\n## Step 1: A\n## Step 2: B\n{line}")
        assert (plan.steps[1].prompt, plan.steps[1].after) == (line, (1,))
        assert warning.startswith("a.md, line 4: This was kept as text")
    plan, (warning,) = read("# P\n## Step 1: A\n## Docs\n- `docs/new.md` — to write")
    assert (plan.description, plan.documents) == ("## Docs\n- `docs/new.md` — to write", ())


# How a group and a step start, and how far a step's text is indented.
FORMS = (
    ("## Phase {g}: @", "### Task {n}: @", ""),
    ("## {g}. @", "### {g}.{n} @", ""),
    ("## {g}. @", "- [ ] {g}.{n} @", "  "),
    ("## Phase {g}: @", "- [x] T00{n} [P] @", "  "),
    ("- [ ] {g}. @", "  - [ ] {g}.{n} @", "    "),
    ("- [ ] {g}. @", "- [ ] {g}.{n} @", "  "),
)
BLOCKS = (
    *("@", "@\n@", "> @", "- @\n  - @", "```\n## Step 9: @\n- [ ] @\n```", "| @ |\n|-|\n| @ |", "<!-- @ -->"),
    *("Priority: @", "Dependencies: @ @", "**@**: @", "- @\n  - Files: @.py", "- [ ] @\n  - @"),
)


def written(chance):
    """A plan, and for the epic, each group and each step the words that are its own, in order."""
    group, step, indent = chance.choice(FORMS)
    numbers, words, lines, owned = count(1), count(), [], []

    def write(own, form, margin=""):
        text = re.sub("@", lambda _: f"Zz{next(words)}z", form)
        own += re.findall(r"Zz\d+z", text)
        lines.extend([*(margin + line for line in text.split("\n")), ""])

    def part(start, margin, blocks):
        owned.append(own := [])
        write(own, start)
        for block in chance.choices(blocks, k=chance.randint(0, 3)):
            write(own, block, margin)

    part("# @", "", BLOCKS[:7])
    for g in range(1, chance.randint(2, 4)):
        part(group.format(g=g), "  " * group.startswith("-"), BLOCKS[:3])
        for _ in range(chance.randint(1, 3)):
            part(step.format(g=g, n=next(numbers)), indent, BLOCKS)
    write(owned[0], "## Notes\n\n@\n\n### @\n\n- @")
    return "\n".join(lines), owned


def test_every_line_lands_once_in_its_order_under_its_own_heading_or_item(read):
    chance = random.Random(1)
    for _ in range(60):
        text, owned = written(chance)
        plan = read(text).value
        parts = (plan, *(part for _, part in plan.in_order()))
        assert [re.findall(r"Zz\d+z", one.title + one.description + one.prompt) for one in parts] == owned, (
            text
        )
