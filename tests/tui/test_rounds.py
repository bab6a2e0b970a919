"""A second round, and the records beside the code, with real keys on real git."""

import pytest

from tests.support import commit, git, worktree
from tests.tui.driver import running
from waypost.operations import briefing, claims, comments, handoffs, knowledge, reviews

pytestmark = pytest.mark.anyio

SMALL, LARGE = (80, 24), (200, 50)
CART = "".join(f"value_{number} = {number}\n" for number in range(1, 31))


@pytest.fixture
def tree(dated_repo):
    commit(dated_repo, {"cart.py": CART})
    return worktree(dated_repo, "charge")


@pytest.fixture
def amber(agent, tree):
    return agent("amber", tree)


@pytest.fixture
def task(person, amber, tree, add, clock):
    """Submitted work. Its agent was shown one decision in short, and not told of another."""
    task = add("Charge")
    person.run(knowledge.decide, "Cards go through the bank", why="Fees", paths=["pay.py"])
    amber.run(claims.claim, task)
    amber.heard(amber.run(briefing.prime).receipt)
    person.run(knowledge.decide, "Prices are whole cents", why="Rounding", paths=["cart.py"])
    commit(tree, {"cart.py": CART.replace("= 20\n", "= 0.2\n"), "pay.py": "charge(card)\n"})
    clock.advance(minutes=1)
    amber.run(handoffs.submit, task, done="Charged")
    return task


@pytest.fixture
def second_round(person, amber, task, tree, dated_repo, clock):
    answered = person.run(comments.add, task, "No floats here", "cart.py:20")
    person.run(comments.add, task, "What if it is declined?", "pay.py:1")
    person.run(reviews.send_back, task, reason="Mind the cents")
    clock.advance(minutes=5)
    commit(dated_repo, {"trunk.py": "theirs\n"})
    git(tree, "rebase", "main")
    commit(tree, {"cart.py": CART.replace("= 20\n", "= cents(20)\n")})
    amber.run(comments.reply, answered.id, "Now in cents", resolve=True)
    amber.run(handoffs.submit, task, done="Cents")


def files(ui):
    return [section.file.path for section in ui.app.screen.diff.sections]


async def test_a_second_round_opens_on_what_changed_and_one_key_shows_it_all(person, second_round):
    async with running(person, SMALL) as ui:
        await ui.type(["5", "d"])
        asked = (
            "Round 2",
            "Mind the cents",
            "No floats here",
            "amber: Now in cents",
            "declined?",
            "no answer",
        )
        assert all(map(ui.text.count, (*asked, "Diff since the last review", "L whole diff")))
        assert files(ui) == ["cart.py"]
        await ui.type("}j")
        assert "-value_20 = 0.2" in ui.text
        await ui.press("L")
        assert (files(ui), ui.app.screen.diff.place[:3]) == (["cart.py", "pay.py"], ("cart.py", "new", 20))
        assert "Diff since the claim" in ui.text
        await ui.press("L")
        assert files(ui) == ["cart.py"]


async def test_without_the_reviewed_commit_it_says_so_and_shows_it_all(person, second_round, dated_repo):
    git(dated_repo, "reflog", "expire", "--expire=now", "--all")
    git(dated_repo, "gc", "--prune=now")
    async with running(person, LARGE) as ui:
        await ui.type(["5", "d"])
        assert all(map(ui.text.count, ("cannot be worked out", "the whole diff instead", "Mind the cents")))
        assert files(ui) == ["cart.py", "pay.py"]


async def test_each_file_shows_its_records_and_which_the_agent_was_not_told(person, task):
    async with running(person, SMALL) as ui:
        await ui.type(["5", "d"])
        await ui.sees("§ decision Prices are whole cents  the agent was not told")
        (told,) = (line for line in ui.text.split("\n") if "Cards go through the bank" in line)
        assert "saw only its first line" in told
        await ui.press("L")
        await ui.sees("first review")
        await ui.press("d")
        await ui.sees("1 not heard")
