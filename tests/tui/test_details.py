"""What the Board says of claims, of who has heard what, and of a task's rarer fields."""

import re
from dataclasses import replace

import pytest

from tests.support import worktree
from tests.tui.driver import running
from waypost.operations import claims, hooks, knowledge
from waypost.session import Session
from waypost.views import detail
from waypost.work import lookup
from waypost_tui.drawing.details import describe

pytestmark = pytest.mark.anyio


async def test_claims_show_their_state_and_decisions_who_has_not_heard(person, repo, clock, add):
    task = add("Passkeys")
    with Session.open(worktree(repo, "login"), "claude-amber", clock) as amber:
        amber.run(claims.claim, task)
        person.run(knowledge.decide, "Keep the cookie", why="Sessions last", task=task)
        async with running(person, (160, 36)) as ui:
            assert re.search(r"● claude-amber  Passkeys +login", ui.text)
            await ui.press("2")
            await ui.sees("claude-amber · working")
            await ui.press("3")
            await ui.sees("Not yet heard by claude-amber")
            assert f"Passkeys  {task}" in ui.text
            amber.heard(amber.news().receipt)
            amber.run(hooks.wait)
            await ui.sees("◐ claude-amber")
            assert "waiting" in ui.text
            await ui.loses("Not yet heard")


async def test_editing_parent_paths_and_prompt_and_ctrl_c_spares_the_draft(person, add):
    task, epic = add("Ship"), add("Release")
    async with running(person) as ui:
        await ui.press("e")
        for tabs, text in ((6, ["enter", *epic, "enter"]), (2, "src"), (1, "Go")):
            await ui.type(["tab"] * tabs)
            await ui.type(text)
        await ui.press("ctrl+c", "ctrl+s")
        assert ui.app.return_code is None
        ui.send("ctrl+c")
        await ui.until(lambda: ui.app.return_code == 0)
    saved = person.run(lookup.task, task)
    assert (saved.parent, saved.paths, saved.prompt) == (epic, ("src",), "Go")


def test_imported_fields_show_but_not_the_importers_bookkeeping(person, add):
    extra = {"estimate": 30, "external_ref": "gh-9\x1b", "_beads": {"hidden": 1}}
    found = replace(person.run(detail.show, add("Ship")), extra=extra)
    lines = ["".join(text for text, _ in part.body) for part in describe(found, person.now())]
    start = lines.index("Imported fields  ")
    assert lines[start + 1 : start + 4] == ["estimate: 30", "external_ref: gh-9␛", ""]
