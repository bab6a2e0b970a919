import json
import shutil

import pytest
from mcp import MCPError

from tests.support import worktree
from waypost.operations import knowledge, tasks
from waypost.session import Arrival, Session
from waypost.work import agents, lookup


def test_the_listing_is_small_and_plain(amber):
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in amber.tools()]
    listing = json.dumps(tools, separators=(",", ":"))
    assert len(tools) <= 21
    assert len(listing.encode()) < 16_000
    assert not any(noise in listing for noise in ('"title":"', "anyOf", "outputSchema", "$ref"))
    assert all(tool["description"] and "agent" in tool["inputSchema"]["properties"] for tool in tools)


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("create", {"title": "A", "priorty": 1}, "no argument 'priorty'"),
        ("create", {"title": "A", "priority": "high"}, "priority: Input should be a valid integer"),
        ("create", {"title": "A", "priority": True}, "priority: Input should be a valid integer"),
        ("create", {"title": "A", "priority": 9}, "priority"),
        ("create", {"title": "A", "deps": ["wp-nothing"]}, "wp-nothing"),
        ("create", {"title": " "}, "title is empty"),
        ("show", {"id": None}, "id is missing"),
        ("show", {"id": ""}, "No record has the id"),
        ("claim", {"id": None}, "claim(next=true)"),
        ("close", {"ids": []}, "at least one task"),
        ("list", {"kind": "memories", "labels": ["a"]}, "Only words"),
        ("ready", {"limit": -1}, "limit"),
        ("remember", {"forget": True}, "only a key"),
        ("tell", {"text": "Hello"}, "Give to"),
        ("update", {"id": "wp-1", "verdict": "approve", "title": "A"}, "A verdict takes only"),
        ("update", {"id": "wp-1", "to": "wren"}, "to goes with"),
        ("list", {"since": "2h"}, "since goes with"),
        ("ask", {"text": "Which?", "hold": True}, "can only hold a task"),
        ("delete", {}, "'delete' is not a tool"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(amber, tool, arguments, words):
    assert words in amber(tool, fails=True, **arguments)
    assert amber("list", all=True) == "No tasks match."


def test_news_rides_once_on_a_successful_reply(amber, person):
    amber("ready")
    person.run(knowledge.add_invariant, "Money is in cents")
    assert "cents" not in amber("show", id="nothing", fails=True)
    assert "cents" in amber.read("waypost://prime")
    assert "cents" in amber("ready").split("Waypost news:")[1]
    assert "cents" not in amber("ready")


def test_a_briefing_counts_as_hearing(amber, person):
    task = amber.make("Task")
    person.run(knowledge.add_invariant, "Money is in cents")
    assert "cents" in amber("claim", id=task)
    assert "cents" not in amber("ready")


def test_two_agents_in_one_directory_never_share_a_name(person, serve):
    one, two = (serve(client="claude-code", env={"CLAUDE_CODE_SESSION_ID": key}) for key in ("s1", "s2"))
    task = one.make("Task")
    one("claim", id=task)
    holder = person.run(lookup.task, task).assignee
    assert holder in two("claim", id=task, fails=True)
    assert person.run(lookup.task, two.make("Other")).author not in (holder, "dev")


def test_a_caller_with_no_id_at_a_shared_server_must_name_itself_to_claim(person, serve):
    mcp = serve(client="cursor-vscode")
    task = mcp.make("Task")
    assert person.run(lookup.task, task).author == "cursor"
    assert 'agent="NAME"' in mcp("claim", id=task, fails=True)
    mcp("claim", id=task, agent="wren")
    assert person.run(lookup.task, task).assignee == "wren"


def test_git_facts_come_from_the_callers_own_worktree(person, repo, serve, clock):
    mcp = serve(client="codex-mcp-client")
    here, there = mcp.make("Here"), mcp.make("There")
    with Session.open(worktree(repo, "passkeys"), None, clock, arrival=Arrival("hook", "codex", "t1")) as own:
        own.run(agents.known)
    for task, thread, branch in ((there, "t1", "passkeys"), (here, "t2", "main")):
        mcp("claim", id=task, meta={"threadId": thread})
        assert f"from the branch {branch}" in mcp(
            "handoff", id=task, done="A", next="B", meta={"threadId": thread}
        )


def test_a_store_that_is_made_deleted_or_replaced_is_noticed(home, serve):
    mcp = serve("amber", cwd=home)
    assert "`waypost init`" in mcp("prime", fails=True)
    with pytest.raises(MCPError, match="waypost init"):
        mcp.read("waypost://prime")
    Session.make_store(home)
    mcp.make("Old")
    shutil.rmtree(home / ".waypost")
    with Session.create(home) as session:
        session.run(tasks.create, "New")
        assert ("New" in mcp("list"), "Old" in mcp("list")) == (True, False)
        assert session.run(lookup.task, mcp.make("Newer")).title == "Newer"
    shutil.rmtree(home / ".waypost")
    assert "`waypost init`" in mcp("create", title="Lost", fails=True)
