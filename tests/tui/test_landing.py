"""Conflicts and unmerged work in the Inbox and the review, with real keys and real git."""

import pytest

from tests.support import commit, git, worktree
from tests.tui.driver import running
from waypost.operations import claims, handoffs, queries, verdicts
from waypost_tui.live import upkeep

pytestmark = pytest.mark.anyio

SMALL = (80, 24)
REASON = "It conflicts with main in cart.py."


@pytest.fixture
def clashing(person, agent, add, repo, monkeypatch):
    monkeypatch.setattr(upkeep, "COMMITS_SECONDS", 0.2)
    commit(repo, {"cart.py": "total\n"})
    found = []
    for name in ("amber", "birch"):
        tree = worktree(repo, name)
        author = agent(name, tree)
        found.append(author.run(claims.claim, add(f"Totals by {name}")).id)
        commit(tree, {"cart.py": f"{name}\n"}, f"Total as {name} would")
        author.run(handoffs.submit, found[-1], done="All")
    return found


async def test_a_row_follows_the_trunk_and_its_conflict_goes_back_in_a_key(person, repo, clashing):
    first, second = clashing
    person.run(verdicts.approve_all, clashing)
    async with running(person, SMALL) as ui:
        await ui.press("5")
        assert ui.text.count("unmerged  Totals") == 2
        git(repo, "merge", "--squash", "amber")
        git(repo, "commit", "-m", "Totals")
        await ui.sees("conflicts in cart.py")
        assert "Totals by amber" not in ui.text
        await ui.press("g", "R")  # for a moment, keys stay with a row that left under the cursor
        await ui.sees(REASON)
        await ui.press("enter")
        await ui.sees("Nothing needs you")
        assert person.run(queries.task, second).claim.holder == "birch"
        assert person.run(queries.show, second).checkpoint.next.startswith(REASON)
        await ui.press("u")
        await ui.sees("conflicts in cart.py")
        await ui.press("enter")
        await ui.sees("Conflicts in cart.py with main.")
        await ui.press("R")
        await ui.sees(REASON)
        await ui.press("enter")
        await ui.sees("Nothing needs you")
    assert person.run(queries.task, first).status == "closed"


async def test_a_review_names_the_other_work_and_approval_says_what_is_next(person, clashing):
    async with running(person, SMALL) as ui:
        await ui.press("5", "enter")
        await ui.sees("Merges cleanly into main.")
        assert "Conflicts in cart.py with “Totals by birch”" in ui.text
        await ui.press("a")
        await ui.sees("Approve anyway?")
        await ui.press("y")
        await ui.sees("unmerged  Totals by amber")
        assert any("until it is merged" in toast.message for toast in ui.app._notifications)
