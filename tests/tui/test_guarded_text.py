"""Insisting on text, redacting it, and raising a memory to a rule."""

import re

import pytest

from tests.tui.driver import running
from waypost.knowledge import documents as stored
from waypost.operations import claims, documents, knowledge, messages
from waypost.views import listing
from waypost.work import lookup

pytestmark = pytest.mark.anyio


async def test_a_credential_shape_is_saved_only_on_insisting_and_can_be_redacted(person):
    title = "AKIA" + "Q7" * 8
    async with running(person) as ui:
        await ui.press("n")
        await ui.type([*title, "ctrl+y", "enter"])
        await ui.sees("ctrl+y")
        assert title in ui.text and person.run(listing.count, "ready") == 0
        await ui.press("ctrl+y")
        await ui.until(lambda: ui.selected)
        task = ui.selected.id
        await ui.press("ctrl+p")
        await ui.type("Redact")
        await ui.sees("for good")
        await ui.press("enter")
        await ui.sees("cannot be undone")
        assert person.run(lookup.task, task).title == title
        await ui.press("y")
        await ui.sees("Redacted")
        await ui.loses(title)


async def test_a_memory_becomes_an_invariant_and_a_question_shows_as_asked(person, agent, add):
    person.run(knowledge.remember, "Money is cents", key="money")
    amber = agent("amber")
    amber.run(claims.claim, add("Ship"))
    amber.run(messages.ask, "Which port?", hold=True)
    async with running(person) as ui:
        await ui.press("2")
        assert re.search(r"amber .*Ship +main +shop +asked", ui.text) and "asked · P2" in ui.text
        await ui.press("4", "I")
        await ui.sees("§ Money is cents")


async def test_a_document_with_a_credential_shape_can_be_insisted_on(person, tmp_path, monkeypatch):
    spec = person.run(documents.add, "Spec", text="Plain").id
    editor = tmp_path / "editor"
    editor.write_text(f'#!/bin/sh\necho AKIA{"Q7" * 8} > "$1"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    async with running(person) as ui:
        await ui.press("7", "e")
        await ui.sees("save anyway")
        assert "AKIA" not in person.run(stored.read, spec).text
        await ui.press("ctrl+y")
        await ui.sees("Saved revision 2")


async def test_a_reason_for_blocking_can_be_insisted_on(person, add):
    task, reason = add("Ship"), "AKIA" + "Q7" * 8
    async with running(person) as ui:
        await ui.press("b")
        await ui.type([*reason, "ctrl+y", "enter"])
        await ui.sees("ctrl+y")
        assert "--" not in ui.text and person.run(lookup.task, task).status == "open"
        await ui.press("ctrl+y")
        await ui.sees("Blocked “Ship”")
        assert person.run(lookup.task, task).reason == reason
