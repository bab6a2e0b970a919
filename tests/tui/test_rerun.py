"""Running a check again, and what is asked before approval."""

import os
import threading

import pytest

from tests.support import commit, git
from tests.tui.driver import running
from tests.work.test_checks import Work
from waypost.operations import claims, evidence, handoffs, tasks
from waypost.work import lookup

pytestmark = pytest.mark.anyio


@pytest.fixture
def work(repo, person, agent, clock):
    return Work(repo, person, agent, clock)


def status(person, task):
    return person.run(lookup.task, task).status


async def test_an_outdated_pass_is_asked_about_and_after_a_rerun_one_key_approves(work, person, clock):
    work.verify("sh", "-c", "seq 100; cat a.py")
    commit(work.tree, {"a.py": "[b]the end"})
    work.submit()
    clock.advance(seconds=1)
    async with running(person, (80, 24)) as ui:
        await ui.press("5", "enter")
        await ui.sees("Outdated: passed 1 commit ago")
        assert "✓ passed" not in ui.text and "V rerun" in ui.text
        await ui.press("a")
        assert "Approve anyway?" in ui.text and "! Outdated: passed 1 commit ago" in ui.text
        await ui.press("enter", "V")
        assert "sh -c 'seq 100; cat a.py'" in ui.text and "Folder" in ui.text
        await ui.press("enter")
        assert (status(person, work.id), work.summaries()) == ("review", ["outdated: passed 1 commit ago"])
        await ui.press("V", "y")
        await ui.sees("✓ Passed. It took")
        await ui.sees("[b]the end")
        await ui.press("g")
        await ui.sees("Command")
        assert "the end" not in ui.text
        await ui.press("escape")
        await ui.sees("✓ passed")
        await ui.press("a")
        await ui.sees("Approved")
    assert status(person, work.id) == "closed"


async def test_output_is_live_and_escape_stops_the_check(work, person):
    work.verify("true")
    work.verify("sh", "-c", "test -e c.py && echo under $((1+1)) way && sleep 600")
    commit(work.tree, {"c.py": "1"})
    work.submit()
    before = work.summaries()
    async with running(person, (80, 24)) as ui:
        await ui.press("5", "V")
        await ui.sees("failed (exit 1)")
        await ui.press("enter", "y")
        await ui.sees("under 2 way")
        await ui.press("q")
        assert "Running…" in ui.text
        await ui.press("escape")
        await ui.sees("Stopped. Nothing was recorded.")
    assert work.summaries() == before


async def test_nothing_runs_unread_or_without_its_worktree(work, person, repo):
    work.amber.run(evidence.report, work.id, "touch ran '" + "\n" * 40 + "hidden'", exit_code=0)
    work.submit()
    async with running(person, (80, 24)) as ui:
        await ui.press("5", "V", "y")
        assert "amber only reported this command" in ui.text and "Read to the end" in ui.text
        assert not (work.tree / "ran").exists()
        git(repo, "worktree", "remove", str(work.tree))
        await ui.press("escape", "V", "G", "y")
        assert "worktree is not here any more" in ui.text
    assert len(work.summaries()) == 1


async def test_marked_work_is_asked_about_once(work, person, agent):
    work.verify()
    work.submit()
    other, birch = person.run(tasks.create, "Unchecked", acceptance=["Fast"]).id, agent("birch")
    birch.run(claims.claim, other)
    birch.run(handoffs.submit, other, done="Done")
    async with running(person, (80, 24)) as ui:
        await ui.press("5", " ", " ", "a")
        for words in ("1 with something open", "! No check was recorded", "! Criterion 1 is unmet: Fast"):
            assert words in ui.text
        await ui.press("y")
        await ui.sees("Approved 2")
        assert "No check" not in ui.text and "unmet" not in ui.text
    assert status(person, work.id) == status(person, other) == "closed"


async def test_the_detail_asks_git_only_on_the_slow_thread(work, person, monkeypatch):
    work.verify()
    commit(work.tree, {"a.py": "1"})
    threads, start = set(), os.posix_spawnp

    def watched(*args, **options):
        threads.add(threading.current_thread().name)
        return start(*args, **options)

    monkeypatch.setattr(os, "posix_spawnp", watched)
    async with running(person, (140, 50)) as ui:
        await ui.press("2")
        await ui.sees("! Outdated: passed 1 commit ago")
    assert threads == {"waypost-slow-read_0"}
