"""Sessions that no hook serves, and servers that start outside their project."""

import anyio
import pytest
from mcp import types

from tests.support import waypost, waypost_json
from waypost.mcp import roots
from waypost.mcp.door import Project
from waypost.mcp.server import build
from waypost.operations import tasks
from waypost.session import Arrival, Session
from waypost.work import agents, lookup

BRIEFING = "Waypost briefing"
both_modes = pytest.mark.parametrize("mode", ["auto", "legacy"])


def test_each_server_names_its_session_and_briefs_it_once(person, repo, serve):
    (repo / "src").mkdir()
    one, two = serve(cwd=repo / "src"), serve()
    reply = one("create", title="Task")
    assert reply.startswith("Created")
    assert BRIEFING in reply
    task = reply.split()[1].rstrip(":")
    assert BRIEFING not in one("ready")
    one("claim", id=task)
    found = person.run(lookup.task, task)
    assert found.assignee == found.author != "agent"
    assert found.assignee in two("claim", id=task, fails=True)


def test_a_resource_that_the_model_may_never_see_is_no_briefing(person, serve):
    mcp = serve()
    mcp.read("waypost://prime")
    assert BRIEFING in mcp("ready")


@pytest.mark.parametrize("by", ["hook", "shell", "prime", "claim"])
def test_a_session_that_was_briefed_is_not_briefed_again(person, repo, serve, clock, by):
    env = {"CLAUDE_CODE_SESSION_ID": "s1"}
    mcp = serve(client="claude-code", env=env)
    if by == "hook":
        with Session.open(repo, None, clock, arrival=Arrival("hook", "claude", "s1")) as hooked:
            hooked.run(agents.known)
    elif by == "shell":
        waypost("prime", env=env)
    else:
        mcp(by, **({"id": person.run(tasks.create, "Task").id} if by == "claim" else {}))
    assert BRIEFING not in mcp("ready")


def test_the_shell_and_a_restarted_server_take_the_name_that_the_server_gave(person, spawn):
    env = {"GEMINI_CLI": "1"}
    first, second = (spawn(client="gemini-cli-mcp-client", mode="legacy", env=env) for _ in range(2))
    task = first.make("Task")
    claimed = waypost_json("claim", task, env=env)
    assert claimed["assignee"] == claimed["author"] != "gemini"
    assert second("close", ids=[task]).startswith("Closed")


@pytest.fixture
def outside(home, clock, connect):
    def outside(mode, *folders, answer=None, cwd=home):
        async def listed(_context):
            return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri()) for folder in folders])

        server = build(Project(str(cwd), "amber", {}, clock))
        return connect(server, "test", mode, list_roots_callback=answer or listed)

    return outside


@both_modes
def test_outside_a_project_the_one_root_with_a_store_is_served(person, repo, home, outside, mode):
    (inner := repo / "é x").mkdir()
    folders = (home, home / "gone", inner, repo)
    assert person.run(lookup.task, outside(mode, *folders).make("Task")).title == "Task"
    assert BRIEFING in outside(mode, *folders).read("waypost://prime")


@both_modes
def test_no_root_or_several_stores_are_explained(person, repo, outside, serve, home, mode):
    (other := repo.parent / "other").mkdir()
    Session.make_store(other, {})
    assert "no Waypost store" in outside(mode)("ready", fails=True)
    assert "no Waypost store" in serve(cwd=home)("ready", fails=True)
    refusal = outside(mode, repo, other)("ready", fails=True)
    assert all(words in refusal for words in (str(repo), str(other), "WAYPOST_DIR"))


def test_a_project_with_no_store_does_not_borrow_another(repo, outside):
    (other := repo.parent / "other").mkdir()
    Session.make_store(other, {})
    assert "no Waypost store" in outside("legacy", repo, other, cwd=repo)("ready", fails=True)


def test_a_client_that_fails_or_never_answers_holds_nothing_up(outside, monkeypatch):
    async def never(_context):
        await anyio.sleep_forever()

    async def fails(_context):
        return types.ErrorData(code=types.INTERNAL_ERROR, message="no")

    monkeypatch.setattr(roots, "PATIENCE_SECONDS", 0.05)
    for answer in (never, fails):
        assert "no Waypost store" in outside("legacy", answer=answer)("ready", fails=True)
