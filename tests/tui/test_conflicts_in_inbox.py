"""A conflict between two clones is read and settled in the Inbox."""

import pytest

from tests.db.clones import Clone
from tests.tui.driver import running
from waypost.db import journal
from waypost.knowledge import memories
from waypost.operations import knowledge

pytestmark = pytest.mark.anyio


async def test_both_sides_show_and_one_is_kept(person, clock, tmp_path):
    person.run(knowledge.remember, "Port 80", key="port")
    clock.advance(seconds=1)
    with Clone(str(tmp_path / "laptop"), clock).session() as laptop:
        laptop.run(knowledge.remember, "Port 443", key="port")
        lines = laptop.run(lambda call: [line for (line,) in call.store.sql("SELECT line FROM events")])
    person.run(lambda call: journal.receive(call.store, lines))
    async with running(person) as ui:
        await ui.press("5")
        assert [words for words in ("Side 1", "Port 443", "Side 2", "Port 80") if words not in ui.text] == []
        await ui.press("a")
        await ui.press("down", "enter")
        await ui.sees("Nothing needs you")
    assert person.run(memories.recall, "port").text == "Port 80"
