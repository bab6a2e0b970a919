"""Asking why from the search, with real keys."""

import re

import pytest

from tests.support import commit
from tests.tui.driver import running
from waypost.operations import briefing, claims, knowledge

pytestmark = pytest.mark.anyio


async def test_a_path_in_the_search_opens_why_and_its_records_can_be_followed(repo, person, agent, add):
    task = add("Keep carts")
    commit(repo, {"cart.py": "KEEP_DAYS = 30\n"}, f"Store carts for {task}")
    person.run(knowledge.decide, "Use Postgres", why="We [b]run[/b] it", paths=["cart.py"])
    async with running(person, size=(80, 24)) as ui:
        await ui.press("s")
        await ui.type("cart.py:1")
        await ui.press("enter")
        await ui.sees("Wrote line 1")
        assert "We [b]run[/b] it" in ui.text
        await ui.press("f")
        assert "needs a record" not in ui.text
        await ui.type("Keep")
        await ui.press("enter")
        assert ui.app.screen.subject.id == task
        await ui.press("escape")
        await ui.click(task)
        assert ui.app.screen.subject.id == task
        await ui.press("backspace")
        agent("amber").run(claims.claim, task)
        await ui.sees("with amber")
        await ui.press("escape")
        assert not ui.in_dialog
        await ui.press("s")
        await ui.type("cart.py:7")
        await ui.press("enter")
        await ui.sees("cart.py has only 1 line")


async def test_the_briefing_says_why_each_record_was_chosen(person, add):
    task = add("Rotate tokens", paths=["src/auth.py"])
    person.run(knowledge.decide, "Use Postgres", why="We run it", task=task)
    person.run(knowledge.remember, "Clocks drift", key="clocks", paths=["src/auth.py"])
    async with running(person, size=(80, 24)) as ui:
        await ui.press("9")
        await ui.sees("↳ says why it was chosen, and is not sent")
        await ui.press("Y")
        assert ui.app.clipboard == person.run(briefing.preview, task=task).text
        seen = ""
        for _ in range(3):
            seen += ui.text
            await ui.press("pagedown")
    assert re.search(r"Why: We run it.*\n.*↳ made on this task", seen)
    assert re.search(r"Clocks drift.*\n.*↳ path: src/auth.py", seen)
