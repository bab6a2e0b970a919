"""Comments in the review, with real keys and real git."""

import pytest

from tests.support import commit, worktree
from tests.tui.driver import running
from waypost.operations import claims, comments, handoffs, messages, queries, tasks, verdicts
from waypost.operations.comments import Place
from waypost.views import news

pytestmark = pytest.mark.anyio

CODE = "".join(f"step_{number}()\n" for number in range(1, 9))
OPEN = ("5", "d")


@pytest.fixture
def tree(repo):
    commit(repo, {"cart.py": "total = 1\n"})
    return worktree(repo, "passkeys")


@pytest.fixture
def amber(agent, tree):
    return agent("amber", tree)


@pytest.fixture
def task(person, amber, tree):
    task = amber.run(claims.claim, person.run(tasks.create, "Passkey login").id).id
    commit(tree, {"cart.py": "total = 2\n", "login.py": CODE})
    amber.run(handoffs.submit, task, done="All")
    return task


def said(person, task):
    return [(one.status, one.place, one.text) for one in person.run(comments.in_diff, task)]


async def write(ui, text):
    await ui.press("m")
    await ui.type(text)
    await ui.press("ctrl+s")


async def test_drafts_on_a_file_an_old_line_and_a_range_outlast_quitting_and_go_back(person, amber, task):
    async with running(person, (80, 24)) as ui:
        await ui.press(*OPEN)
        await write(ui, "Split it")
        await ui.press("right_curly_bracket")
        await write(ui, "Was right")
        await ui.press("]", "j", "j", "J", "m")
        await ui.type("[b]Too")
        await ui.press("enter")
        await ui.type("slow")
        await ui.press("ctrl+s")
        await ui.sees("step_3()")
    assert said(person, task) == [
        ("draft", "cart.py", "Split it"),
        ("draft", "old:cart.py:1", "Was right"),
        ("draft", "login.py:2-3", "[b]Too\nslow"),
    ]
    assert not amber.run(news.pending).items
    async with running(person) as ui:
        await ui.press(*OPEN)
        await ui.sees("✎2")
        lines = ui.text.split("\n")
        under = next(at for at, line in enumerate(lines) if "step_3()" in line)
        assert "draft · lines 2-3" in lines[under + 1] and "[b]Too" in lines[under + 2]
        await ui.press("R")
        await ui.sees("3 comments go with it")
        await ui.press("enter")
        assert "login.py:2-3" in " ".join(item.text for item in amber.run(news.pending).items)
        await ui.press("u")
    assert [status for status, *_ in said(person, task)] == ["draft"] * 3


async def test_keys_go_between_comments_and_edit_delete_resolve_and_reopen(person, amber, task, tree):
    first = person.run(messages.note, task, "Why two?", at="cart.py:1")
    person.run(verdicts.reject, task)
    person.run(comments.draft, task, "Slow", Place("login.py", 5))
    commit(tree, {"login.py": f"setup()\n{CODE}", "cart.py": "total = 3\n"})
    amber.run(messages.note, first.id, "It is three now", resolve=True)
    amber.run(handoffs.submit, task, done="Again")
    async with running(person) as ui:
        await ui.press(*OPEN, "right_parenthesis")
        await ui.sees("amber resolved it: It is three now")
        await ui.sees("the code has changed since")
        await ui.press("x")
        assert said(person, task)[0][0] == "open"
        await ui.press("u")
        assert said(person, task)[0][0] == "resolved"
        await write(ui, "Still wrong")
        await ui.sees("reopened it: Still wrong")
        await ui.press("left_parenthesis", "m", "ctrl+e")
        await ui.type(" here")
        await ui.press("ctrl+s", "u")
        assert said(person, task) == [("open", "cart.py:1", "Why two?"), ("draft", "login.py:6", "Slow here")]
        await ui.press("x", "y")
        await ui.loses("Slow here")
    assert len(said(person, task)) == 1


async def test_a_comment_becomes_a_decision_or_an_invariant_on_its_file(person, task):
    person.run(comments.draft, task, "Totals are in cents\nFloats round badly.", Place("cart.py", 1))
    async with running(person) as ui:
        await ui.press(*OPEN, "right_parenthesis", "D", "ctrl+s", "I", "ctrl+s")
        await ui.sees("Added the invariant")
    (decision,), (rule,) = (person.run(queries.page, name).items for name in ("decisions", "invariants"))
    assert (decision.choice, decision.why) == ("Totals are in cents", "Floats round badly.")
    assert (decision.paths, decision.task, rule.paths) == (("cart.py",), task, ("cart.py",))
    assert rule.text.startswith("Totals are in cents")
