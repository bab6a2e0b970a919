"""Tending memory by its keys, from the Inbox and the Board's Tend tab."""

import threading

import pytest

from tests.tui.driver import running
from waypost.operations import knowledge, queries, tending

pytestmark = pytest.mark.anyio

RULE, SAME = "Truncate text by runes", "Truncate [b]text by rune"


def keys_in_force(person):
    return [one.id for one in person.run(queries.page, "memories").items]


async def test_the_inbox_shows_both_texts_and_merges_them(person, agent):
    person.run(knowledge.remember, RULE, key="old")
    agent("amber").run(knowledge.remember, SAME, key="new", paths=["text.py"])
    async with running(person, (80, 24)) as ui:
        await ui.press("5")
        await ui.sees(f"{SAME} = {RULE}")
        await ui.press("M", "escape")
        assert keys_in_force(person) == ["new", "old"]
        await ui.press("M")
        await ui.sees("1  The earlier memory, by dev")
        await ui.press("1")
        await ui.sees("Nothing needs you")
        assert (keys_in_force(person), person.run(knowledge.recall, "old").paths) == (["old"], ("text.py",))
        await ui.press("u")
        await ui.sees(f"{SAME} = {RULE}")


async def test_the_tend_tab_dismisses_and_retires(person):
    for key, text in (("old", RULE), ("new", SAME)):
        person.run(knowledge.remember, text, key=key)
    async with running(person) as ui:
        await ui.sees("Tend 1")
        await ui.press("3", "3")
        await ui.sees("May repeat")
        assert "M merge  x retire  - dismiss" in ui.text
        await ui.press("minus")
        await ui.sees("Nothing needs tending")
        assert not person.run(tending.listed).total
        await ui.press("u")
        await ui.sees("Tend 1")
        await ui.press("x")
        await ui.sees("Tend 0")
        assert keys_in_force(person) == ["old"]


async def test_marked_findings_are_dismissed_at_once(person):
    for key, text in (("a", RULE), ("b", SAME), ("c", "Refunds wait a week"), ("d", "A refund waits a week")):
        person.run(knowledge.remember, text, key=key)
    async with running(person) as ui:
        await ui.sees("Tend 2")
        await ui.press("3", "3", "space", "space", "minus")
        await ui.sees("Tend 0")
        await ui.press("u")
        await ui.sees("Tend 2")


async def test_the_tend_tab_says_that_it_is_looking_until_it_has_looked(person, monkeypatch):
    may_look, survey = threading.Event(), tending.survey
    monkeypatch.setattr(tending, "survey", lambda call, **how: may_look.wait(30) and survey(call, **how))
    person.run(knowledge.remember, RULE, key="old")
    async with running(person) as ui:
        await ui.press("3", "3")
        await ui.sees("Looking for records")
        assert "Tend 0" not in ui.text
        may_look.set()
        await ui.sees("Nothing needs tending")
        assert "Tend 0" in ui.text
