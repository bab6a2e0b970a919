"""A damaged plan file is read or refused, and never ends in a traceback."""

import random

from tests.plans.test_plan_shapes import SHAPES
from waypost.errors import WaypostError
from waypost.operations.plans import create

SCRAPS = (
    *"\n\t\r\0\x0b\x0c\x1b\x85\xa0\u2028\ufeff #*_`[](){}|:,;.-\"'\\<>0²٣İ🔴",
    *("\n\n", "---\n", "```", "<!--", "-->", "{{x}}", "\\{{", "- [ ] ", "1. ", "9" * 12, "**", "===\n"),
    *(f"\n{name}: " for name in ("After", "Blocks", "Parallel", "Paths", "Read", "Priority", "variables")),
    *("\nAfter: 1-2", "\nAfter: 2-1", "\nAfter: all", " (parallel)", "\n## Step ", "\n## Phase 1\n"),
)


def damaged(chance):
    text = chance.choice(list(SHAPES.values()))
    for _ in range(chance.randint(1, 6)):
        at = chance.choice((0, len(text), *chance.choices(range(len(text) + 1), k=6)))
        scrap = chance.choice(SCRAPS) * chance.choice((0, 1, 1, 1, 2, 300))
        text = text[:at] + scrap + text[at + chance.choice((0, 0, 1, 5, 40, 400)) :]
    return text


def test_a_damaged_plan_is_read_or_refused_with_its_line(person):
    chance, accepted = random.Random(1), 0
    for _ in range(300):
        text = damaged(chance)
        try:
            plan = person.run(create, text, source="a.md", dry_run=True)
        except WaypostError as error:
            assert error.message.startswith(("a.md, line ", "The plan is empty")), text
        else:
            accepted += 1
            assert all(task.title.strip() for task in (plan, *plan.steps)), text
    assert accepted > 50
