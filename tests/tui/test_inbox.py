"""Supervising from the Inbox. Where an agent's side matters, real processes play it."""

import asyncio
import shutil
import threading

import pytest

from tests.support import commit, waypost, worktree
from tests.tui import shop
from tests.tui.driver import running
from waypost.knowledge import decisions, invariants
from waypost.operations import claims, handoffs, knowledge, messages, settings
from waypost.views import diff_files, listing
from waypost.work import lookup, task_records

pytestmark = pytest.mark.anyio

SMALL = (80, 24)


async def says(name, *arguments, cwd=None):
    """All that the agent's own process prints."""
    done = await asyncio.to_thread(waypost, *arguments, cwd=cwd, env={"WAYPOST_AGENT": name})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def footer(ui):
    return ui.text.split("\n")[-1]


async def test_a_question_rings_is_answered_heard_and_made_a_decision(person, agent, add, monkeypatch):
    task, rung = add("Passkeys"), []
    agent("amber").run(claims.claim, task)
    async with running(person, SMALL) as ui:
        monkeypatch.setattr(ui.app, "bell", lambda: rung.append(True))
        await says("amber", "ask", "Keep SMS?", "--option", "Keep it", "--option", "Drop it", "--hold")
        await ui.sees("Inbox (1)")
        assert len(rung) == 1
        assert person.run(lookup.task, task).held
        await ui.type(["5", "a", "3", "2"])
        await ui.sees("Nothing needs you")
        assert not person.run(lookup.task, task).held
        assert "Drop it" in await says("amber", "ready")
        assert "A make it a decision" in footer(ui)
        await ui.press("A", "A")
        (made,) = person.run(listing.page, "decisions").items
        assert (made.choice, made.rejected[0].option) == ("Keep SMS? Drop it", "Keep it")
        await ui.press("u", "u")
        await ui.sees("Inbox (1)")
        assert len(rung) == 1

        person.run(settings.change, "notify", "false")
        agent("amber").run(messages.ask, "And email?", hold=True)
        await ui.sees("Inbox (2)")
        assert len(rung) == 1


async def test_work_is_read_sent_back_resubmitted_and_approved(person, repo, add):
    task = add("Passkeys", acceptance=["A replay is refused"])
    release = add("Release", deps=[task])
    tree = worktree(repo, "passkeys")
    await says("amber", "claim", task, cwd=tree)
    commit(tree, {"auth.py": "def verify(): [b]\x1b\n"}, "Add the route")
    (tree / "notes.txt").write_text("never committed\n")
    await says("amber", "submit", task, "--done", "The route", "--unsure", "Clock skew", cwd=tree)
    async with running(person, SMALL) as ui:
        await ui.press("5", "enter")
        for words in ("Clock skew", "A replay is refused", "Add the route", "auth.py  +1 -0", "notes.txt"):
            await ui.sees(words)
        await ui.press("d")
        await ui.sees("+def verify(): [b]␛")
        assert "+never committed" in ui.text
        await ui.press("R")
        await ui.type([*"No test", "enter"])
        await ui.sees("Nothing needs you")
        assert person.run(lookup.task, task).claim.worktree == str(tree)
        assert "No test" in await says("amber", "ready", cwd=tree)

        commit(tree, {"a_test.py": "assert verify\n"})
        await says("amber", "submit", task, "--done", "With a test", cwd=tree)
        await ui.sees("d diff")
        await ui.press("d")
        await ui.sees("+assert verify")
        await ui.press("a")
        await ui.sees("Criterion 1 is unmet: A replay is refused")
        await ui.press("y")
        await ui.sees("That frees “Release”")
    assert person.run(lookup.task, release).ready


async def test_agents_that_heard_a_decision_are_told_of_its_withdrawal(person, agent):
    await says("birch", "prime")
    agent("amber").run(knowledge.decide, "Store money as floats", why="Simple")
    assert "Store money as floats" in await says("birch", "prime")
    async with running(person, SMALL) as ui:
        await ui.press("3", "x")
        await ui.type([*"Rounding", "enter"])
        await ui.sees("u undoes it")
    heard = await says("birch", "ready")
    assert "Store money as floats" in heard
    assert "Rounding" in heard


async def test_a_huge_diff_a_slow_git_and_a_removed_worktree_leave_the_keys_working(
    person, agent, repo, add, monkeypatch
):
    task, tree = add("Vendor"), worktree(repo, "vendor")
    amber = agent("amber", tree)
    amber.run(claims.claim, task)
    commit(tree, {"a.txt": "short\n" + "x" * 100 + "tail\n", "b.txt": "a long line of a file\n" * 60_000})
    amber.run(handoffs.submit, task, done="Vendored")
    shutil.rmtree(tree)
    answers, files = threading.Event(), diff_files.files
    monkeypatch.setattr(diff_files, "files", lambda *arguments: answers.wait(10) and files(*arguments))
    async with running(person, SMALL) as ui:
        await ui.press("5")
        ui.send("d")
        await ui.sees("Asking git")
        ui.send("d")
        await ui.sees("Vendored")
        answers.set()
        await ui.press("d")
        await ui.sees("+60,000")
        assert "is not here any more" in " ".join(ui.text.replace("│", " ").split())
        await ui.press("w", "right", "right")
        assert "xtail" in ui.text
        await ui.press("]", "]")
        assert "b.txt · file 2 of 2" in ui.text
        await ui.press("w", "G")
        assert "60000 +a long line" in ui.text
        await ui.press("h")
        await ui.type([*"birch", "enter"])
    assert person.run(lookup.task, task).reserved_for == "birch"


async def test_a_mixed_inbox_is_emptied_with_keys_that_the_footer_shows(repo):
    steps = {
        "question": ("a answer", "a 1"),
        "review": ("a approve", "a y"),
        "unmerged": ("- clear", "minus"),
        "proposal": ("x turn down", "x enter"),
        "lapsed": ("r release", "r"),
        "handoff": ("a mark read", "a"),
        "memo": ("- clear", "minus"),
        "decision": ("X clear all", "X"),
    }
    with shop.build(repo, needy=True) as session:
        async with running(session, SMALL) as ui:
            await ui.press("5")
            met = set()
            while item := ui.app.screen.pane.selected:
                hint, keys = steps[item.kind]
                assert hint in footer(ui)
                await ui.press(*keys.split())
                await ui.until(lambda: ui.app.screen.pane.selected != item)
                met.add(item.kind)
            assert met == set(steps)
        assert session.run(listing.count, "inbox") == 0


async def test_reading_moves_on_after_a_proposal_is_approved_and_a_memo_gets_a_reply(person, agent):
    amber = agent("amber")
    rule = person.run(knowledge.add_invariant, "Use cents")
    amber.run(knowledge.edit_invariant, rule.id, "Use minor units")
    amber.run(messages.tell, "person", "Staging is down")
    async with running(person, SMALL) as ui:
        await ui.press("5", "enter")
        assert "- Use cents" in ui.text
        assert "+ Use minor units" in ui.text
        await ui.press("a")
        await ui.sees("amber to person")
        await ui.press("t")
        await ui.type([*"Use local", "enter"])
        await ui.sees("Told amber")
    assert person.run(invariants.invariant, rule.id).text == "Use minor units"
    assert "Use local" in " ".join(item.text for item in amber.news().items)


async def test_the_board_answers_in_words_shows_chains_and_warns_of_likeness(person, agent, add):
    amber, task = agent("amber"), add("Passkeys")
    asked = amber.run(messages.ask, "Which vendor?", task=task)
    old = amber.run(knowledge.decide, "Use JWT", why="Stateless")
    new = amber.run(knowledge.decide, "Use cookies", why="Simple", supersedes=old.id)
    person.run(knowledge.remember, "The staging database resets every night", key="staging")
    async with running(person) as ui:
        await ui.sees("? Which vendor?")
        await ui.press("a")
        await ui.type([*"2 of them", "enter"])
        await ui.sees("→ 2 of them")
        await ui.press("3", "a")
        assert "○ Use JWT  superseded" in ui.text
        await ui.press("4", "n")
        await ui.type([*"Staging database resets every night", "ctrl+s"])
        await ui.until(lambda: ui.app._notifications and "Remembered" in ui.text)
        (toast,) = ui.app._notifications
        assert (toast.severity, "The staging database" in toast.message) == ("warning", True)
    assert person.run(task_records.question, asked.id).answer == "2 of them"
    assert person.run(decisions.decision, new.id).reviewed


async def test_undo_names_the_task_and_is_not_offered_when_nothing_was_done(person, add):
    add("Ship it")
    person.run(knowledge.decide, "Use cents", why="No floats")
    async with running(person, SMALL) as ui:
        await ui.press("c", "3", "a")
        await ui.sees("already written or approved “Use cents”")
        assert "undoes it" not in ui.text
        await ui.press("u")
        await ui.sees("Undone: claimed “Ship it”")
        await ui.press("3", "x", "enter", "u")
        await ui.sees("Undone: withdrew the decision “Use cents”")
