"""The Plans screen."""

import pytest

from tests.tui import migration
from tests.tui.driver import running
from waypost.operations import claims, status, tasks
from waypost.work import lookup

VIEWS = {
    "plans-80x24": ((80, 24), "6"),
    "plans-timeline-80x24": ((80, 24), "6 tab"),
    "plans-160x48": ((160, 48), "6"),
}


@pytest.mark.parametrize("view", VIEWS)
def test_view(view, repo, matches_snapshot):
    size, keys = VIEWS[view]
    with migration.build(repo) as session:
        assert matches_snapshot(session, size, keys)


@pytest.mark.anyio
async def test_the_boards_keys_carry_a_plan_through(person, clock):
    async with running(person, (80, 24)) as ui:
        await ui.press("6")
        assert "No plans yet" in ui.text
        _, stray = person.run(migration.make, "Earlier", [("Stray", ())])
        clock.advance(seconds=1)
        plan, first, second = person.run(migration.make, "Move [b]out", [("Pack", ()), ("Carry", (0,))])
        await ui.sees("Move [b]out")
        await ui.press("g")
        await ui.type(["j", "enter", "c"])
        assert person.run(lookup.task, first).claim.holder == "dev"
        assert person.run(lookup.task, stray).claim is None
        await ui.sees("0s so far")

        await ui.press("n")
        await ui.type([*"Unpack", "enter"])
        await ui.sees("Steps 3")
        screen = ui.app.screen
        added = screen.subject
        assert (added.title, added.parent) == ("Unpack", plan)
        await ui.press("]")
        assert [record.id for record in screen.steps.window.records] == [added.id]
        await ui.press("]", "/")
        await ui.type([*"carr wp-", "enter"])
        assert screen.steps.filter == "carr wp-"
        assert [record.id for record in screen.steps.window.records] == [second]

        person.run(status.close, [first, second, added.id])
        await ui.sees("all 3 steps closed")
        await ui.press("escape", "escape")
        assert screen.subject.id == plan


@pytest.mark.anyio
async def test_a_long_plan_opens_at_its_front_and_keeps_its_place(person, agent):
    chain = [(f"Step {number}", (number - 1,) if number else ()) for number in range(90)]
    plan, *steps = person.run(migration.make, "Long", chain)
    person.run(status.close, steps[:40])

    def line_of(words):
        return next(at for at, line in enumerate(ui.text.split("\n")) if words in line and line[0] == "│")

    async with running(person, (80, 24)) as ui:
        await ui.press("6")
        screen = ui.app.screen
        assert screen.subject.id == steps[40]
        await ui.press("pagedown", "pagedown", "k")
        selected = screen.subject
        line = line_of(selected.title)
        assert len(screen.steps.window.records) < 50

        amber = agent("amber")
        amber.run(claims.claim, steps[40])
        amber.run(tasks.create, "Comes first", parent=plan, deps=[f"blocks:{steps[41]}"])
        await ui.sees("Steps 91")
        await ui.sees("0s so far")
        assert (screen.subject.id, line_of(selected.title)) == (selected.id, line)
        await ui.press("tab")
        assert screen.subject.id == steps[40]


@pytest.mark.anyio
async def test_the_timeline_has_the_whole_width_and_only_one_pane_has_the_digit(repo):
    with migration.build(repo) as session:
        async with running(session, (120, 36)) as ui:
            await ui.press("6")
            assert ui.app.screen.timeline.outer_size.width == 120
            assert ui.text.count("╭─ 6 ") == 1
            await ui.press("tab")
            await ui.sees("handed off to codex-birch, next: Add the index")
            await ui.press("enter")
            await ui.sees("History")
            await ui.press("escape")
            assert ui.app.focused is ui.app.screen.timeline
