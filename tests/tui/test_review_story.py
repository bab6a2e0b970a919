"""One review from end to end. The person presses keys, and the agents use git and the command line."""

import re

import pytest

from tests.support import commit, git, waypost, worktree
from tests.tui.driver import running
from waypost.operations import tasks

pytestmark = pytest.mark.anyio

TOTAL = "def total(goods):\n    return goods\n"
COUPON = """\
def saving(cents, coupon, today):
    if today >= coupon.last_day:
        raise Expired(coupon.code)
    return round(cents * coupon.percent / 100)
"""
FIXED = """\
def saving(cents, coupon, today):
    if today > coupon.last_day:
        raise Expired(coupon.code)
    return cents * coupon.percent // 100
"""


class Agent:
    def __init__(self, name, repo, task):
        self.name, self.task, self.tree = name, task, worktree(repo, name)
        self.says("claim", task)

    def says(self, *words):
        done = waypost(*words, cwd=self.tree, env={"WAYPOST_AGENT": self.name})
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def submits(self, done, files):
        commit(self.tree, files, done)
        return self.says("submit", self.task, "--done", done)


async def comment(ui, code, text, *selecting):
    await ui.press("/")
    await ui.type(code)
    await ui.press("enter", "escape", *selecting, "m")
    await ui.type(text)
    await ui.press("ctrl+s")
    await ui.loses("ctrl+s")
    await ui.sees(text)


async def test_two_clashing_branches_are_reviewed_and_landed(repo, person):
    commit(repo, {"total.py": TOTAL})
    amber = Agent("amber", repo, person.run(tasks.create, "Accept coupons").id)
    birch = Agent("birch", repo, person.run(tasks.create, "Charge for delivery").id)
    amber.submits(
        "A coupon takes its percentage off",
        {
            "coupon.py": COUPON,
            "help.md": "Type your code in the cart.\n",
            "total.py": "def total(goods, off):\n    return goods - off\n",
        },
    )
    amber.says("verify", amber.task, "--", "cat", "help.md")
    birch.submits("Delivery is added", {"total.py": TOTAL.replace("return goods", "return goods + 490")})

    async with running(person, (80, 24)) as ui:
        await ui.press("5")
        await ui.click("review    Accept coupons")
        await ui.press("enter")
        await ui.sees("Merges cleanly into main")
        await ui.sees("Conflicts in total.py with “Charge for delivery”")

        # Three comments go back.
        await ui.press("d")
        await ui.sees("def saving")
        await comment(ui, "today >=", "This is a day early", "J")
        await comment(ui, "round(", "No floats")
        await comment(ui, "goods - off", "Never below zero")
        assert "No floats" not in amber.says("show", amber.task)
        await ui.press("R")
        await ui.sees("3 comments")
        await ui.press("ctrl+s")
        await ui.sees("back to amber")
        await ui.clear_toasts()

        news, briefing = amber.says("whoami"), amber.says("prime")
        for told in (news, briefing):
            for place, text, code in (
                ("coupon.py:2-3", "This is a day early", "raise Expired(coupon.code)"),
                ("coupon.py:4", "No floats", "return round(cents * coupon.percent / 100)"),
                ("total.py:2", "Never below zero", "return goods - off"),
            ):
                assert re.search(rf"{place} .*\n(.*>.*\n)*.*> +{re.escape(code)}\n", told), told
                assert text in told
        asked = re.findall(r"\.py:\d.*?(wp-\w+)", news)
        assert len(asked) == 3
        for one in asked:
            amber.says("note", one, "Done as asked", "--resolve")
        fixes = {"coupon.py": FIXED, "total.py": "def total(goods, off):\n    return max(goods - off, 0)\n"}
        assert "open" not in amber.submits("Fixed all three", fixes)

        # The second round shows only the fixes, under what was asked.
        await ui.click("review    Accept coupons")
        await ui.press("d")
        await ui.sees("Round 2")
        await ui.sees("coupon.py:4 No floats")
        await ui.sees("file 1 of 2")
        await ui.sees("-    if today >= coupon.last_day:")
        assert "+def saving" not in ui.text
        await ui.press("L")
        await ui.sees("file 1 of 3")

        # Its check ran before the fixes, so approving asks first until it has run again.
        await ui.press("a")
        await ui.sees("passed 1 commit ago")
        await ui.press("escape", "V")
        await ui.sees("cat help.md")
        await ui.press("y")
        await ui.sees("Passed")
        await ui.press("escape", "a")
        await ui.sees("unmerged")
        assert not (repo / "coupon.py").exists()
        await ui.sees("M merge")
        await ui.press("M")
        await ui.sees("goes into main")
        await ui.press("enter")
        await ui.sees("Nothing was pushed")
        await ui.press("escape")
        await ui.loses("unmerged")
        assert (repo / "coupon.py").read_text() == FIXED
        assert git(repo, "status", "--porcelain") == ""

        # The other branch now conflicts, and goes back with no typing.
        await ui.press("enter")
        await ui.sees("Conflicts in total.py with main")
        await ui.press("R", "ctrl+s")
        await ui.sees("Nothing needs you")

    assert re.search(r"conflicts with main in total\.py", birch.says("whoami"), re.IGNORECASE)
