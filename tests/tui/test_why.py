"""Asking why from the search, with real keys."""

import pytest

from tests.support import commit
from tests.tui.driver import running
from waypost.operations import claims, knowledge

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
