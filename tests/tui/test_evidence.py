"""Criteria, verifications, stale records and collisions, as the person meets them."""

import threading

import pytest

from tests.support import commit
from tests.tui.driver import running
from waypost.operations import claims, documents, handoffs, knowledge, tasks
from waypost.operations import evidence as acceptance
from waypost.system import git
from waypost.views import listing
from waypost.work import lookup
from waypost_tui.live import upkeep

pytestmark = pytest.mark.anyio


def met(person, task):
    return [criterion.met for criterion in person.run(lookup.task, task).acceptance]


async def test_the_detail_and_the_review_show_the_evidence(person, agent, add, clock):
    plan = add("Migration", type="epic")
    task = add("Backfill", parent=plan, acceptance=["Rows match", "It can be undone"])
    person.run(documents.add, "Roles spec", text="Words", tasks=[plan])
    amber = agent("amber")
    amber.run(claims.claim, task)
    amber.run(acceptance.check, task, [1])
    for command, output in (("make old", "no such table"), ("make new", "[b]3 rows differ")):
        clock.advance(seconds=1)
        amber.run(acceptance.report, task, command, exit_code=2, output=output)
    evidence = (
        *("Roles spec  spec · inherited", "Acceptance  1 of 2", "✓ Rows match", "○ It can be undone"),
        *(
            "✗ exit 2 make new",
            "reported by amber",
            "[b]3 rows differ",
            "Last run of each check",
            "no such table",
        ),
    )
    async with running(person, (140, 50)) as ui:
        await ui.press("2")
        assert [words for words in evidence if words not in ui.text] == []
        await ui.press("L", "enter")
        assert "inherited" not in ui.text
        await ui.press("u", "8", "j", "j", "enter")
        assert "3 rows differ" in ui.text
        amber.run(handoffs.submit, task, done="All of it")
        await ui.press("5", "enter")
        assert [words for words in evidence if words not in ui.text] == []
        await ui.press("C")
        await ui.type(["1", "j", " ", "escape"])
        await ui.sees("✓ It can be undone")
    assert met(person, task) == [False, True]


async def test_closing_with_unmet_criteria_shows_them_and_asks(person, add):
    first = add("Ship", acceptance=["Tests pass", "Docs say so"])
    others = [add("Tidy"), add("Polish", acceptance=["It shines"])]
    async with running(person, (80, 24)) as ui:
        await ui.press("C")
        person.run(tasks.update, first, acceptance=["Docs say so", "Tests pass"])
        await ui.press("1", "escape", "x")
        assert met(person, first) == [False, True]
        assert "○ Docs say so" in ui.text
        assert "Tests pass" not in ui.text
        await ui.press("enter")
        assert person.run(lookup.task, first).status == "open"
        await ui.press("x", "y", "enter", " ", " ", "x")
        assert "○ Polish: It shines" in ui.text
        await ui.press("y", "enter")
    assert {person.run(lookup.task, task).status for task in (first, *others)} == {"closed"}


async def test_a_claim_warns_of_a_collision_and_a_close_names_what_it_touched(person, agent, add, repo):
    agent("amber").run(claims.claim, add("Theirs", paths=["auth/*"]))
    add("Mine", paths=["auth/roles.py"])
    person.run(knowledge.decide, "One role each", why="Simple", paths=["auth/roles.py"])
    async with running(person) as ui:
        await ui.press("c")
        await ui.sees("Its paths overlap")
        commit(repo, {"auth/roles.py": "many"})
        await ui.press("2", "G")
        if ui.selected.title != "Mine":
            await ui.press("g")
        await ui.press("x", "enter")
        (toast,) = ui.app._notifications
        assert "Closed “Mine”" in toast.message
        assert "One role each" in toast.message


async def test_stale_records_are_flagged_and_confirmed(person, repo, clock, monkeypatch):
    commit(repo, {"a.py": "one"})
    person.run(documents.add, "Roles spec", text="Words", paths=["a.py"])
    person.run(knowledge.add_invariant, "Deny by default", paths=["a.py"])
    monkeypatch.setattr(upkeep, "COMMITS_SECONDS", 0.05)
    async with running(person) as ui:
        await ui.press("3", "n")
        await ui.type([*"Roles", "tab", *"Why", "tab", "tab", *"a.py", "ctrl+s"])
        await ui.press("4", "n")
        await ui.type([*"Fact", "tab", "tab", *"a.py", "ctrl+s"])
        changed = commit(repo, {"a.py": "two"}, "Allow many roles")
        await ui.until(lambda: ui.text.count(" stale │") == 3)
        clock.advance(seconds=1)
        for route in (["3"], ["4", "g"], ["j"], ["7"]):
            await ui.press(*route)
            assert f"{changed[:8]} Allow many roles" in ui.text
            await ui.press("v")
            assert "Allow many roles" not in ui.text
    lists = ("decisions", "knowledge", "documents")
    assert [one.stale for name in lists for one in person.run(listing.page, name).items] == [False] * 4


async def test_git_is_asked_at_the_start_off_the_ui_thread_and_never_by_a_refresh(person, repo, monkeypatch):
    person.run(knowledge.remember, "Fact", paths=["a.py"])
    commit(repo, {"a.py": "one"})
    threads, ask = set(), git.ask
    monkeypatch.setattr(git, "ask", lambda *a, **k: threads.add(threading.current_thread()) or ask(*a, **k))
    async with running(person) as ui:
        await ui.sees(" stale │")
        await ui.press("4", "7", "1")
        await ui.app.ctx.live.catch_up()
    assert [thread.name for thread in threads] == ["waypost-upkeep_0"]
