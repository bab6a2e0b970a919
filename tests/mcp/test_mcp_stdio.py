import json
import os

import pytest

from tests.support import waypost, waypost_json
from waypost.operations import tasks
from waypost.work import lookup

both_modes = pytest.mark.parametrize("mode", ["auto", "legacy"])


def name_in(briefing):
    return briefing.split("You are ")[1].split(".")[0]


def shell(session):
    return {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session}


def hook(stage, session, pid=None, **payload):
    env = {"CLAUDE_PID": str(pid or os.getpid())}  # this process stands for the host
    given = json.dumps({"session_id": session, **payload})
    return waypost("hook", stage, "--host", "claude", env=env, input=given).stdout


@both_modes
def test_one_name_through_hook_shell_and_mcp_before_and_after_clear(person, spawn, mode):
    name = name_in(hook("start", "s1", source="startup"))
    other = name_in(hook("start", "other", pid=4343434, source="startup"))
    mcp = spawn(client="claude-code", mode=mode, env=shell("s1"))
    task = mcp.make("Passkey login")
    assert waypost_json("claim", task, env=shell("s1"))["assignee"] == name != other
    assert person.run(lookup.task, task).author == name

    hook("end", "s1", reason="clear")
    assert name_in(hook("start", "s2", source="clear")) == name
    assert name_in(mcp.read("waypost://prime")) == name
    assert name in mcp("close", ids=[task], agent=other, fails=True)
    assert mcp("close", ids=[task]).startswith("Closed")
    assert waypost_json("remember", "A fact", env=shell("s2"))["author"] == name


def test_codex_threads_are_told_apart_at_a_server_started_before_the_store(spawn):
    mcp = spawn(client="codex-mcp-client", mode="legacy")
    assert "`waypost init`" in mcp("ready", fails=True)
    waypost("init")
    first, second = (name_in(mcp("prime", meta={"threadId": thread})) for thread in ("t1", "t2"))
    assert waypost_json("remember", "A fact", env={"CODEX_THREAD_ID": "t1"})["author"] == first != second
    assert first.startswith("codex-")


def test_read_only_offers_and_takes_no_write(person, spawn):
    person.run(tasks.create, "Passkey login")
    mcp = spawn("--read-only", "--as", "amber", client="test", mode="auto")
    assert [tool.name for tool in mcp.tools()] == ["prime", "ready", "list", "search", "show"]
    assert "read-only" in mcp("create", title="Other", fails=True)
    assert len(mcp("list").splitlines()) == 1
    assert name_in(mcp("prime")) == "amber"
    assert mcp("prime").endswith('## Reading more\n- To read any record in full: show(id="ID")')
