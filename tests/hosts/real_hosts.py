"""What reaches the model in the real hosts, after `waypost setup`? Run by `make check-hosts`, not the suite.

The hosts come from npm, or from the npm prefix in HOSTS_PREFIX. The model is a script on loopback.
"""

import json
import os
import re
import shlex
import signal
import time
import uuid

import pytest

from tests.hosts.rig import hosts
from tests.hosts.rig.model import Model
from tests.hosts.rig.wire import Say, Use
from tests.support import commit, git, waypost, waypost_json, worktree
from waypost.hosts.setup.layout import HOOKS

INVARIANT = "Money is stored in integer cents"
TITLE = "Round the totals"
FAILING_TEST = """\
import unittest

class Totals(unittest.TestCase):
    def test_rounding(self):
        self.assertEqual(round(2.5), 3)
"""


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    if not (prefix := os.environ.get("HOSTS_PREFIX")):
        hosts.install(prefix := tmp_path_factory.mktemp("hosts"))
    return prefix


@pytest.fixture
def model():
    with Model() as model:
        yield model


@pytest.fixture
def host(request, prefix, home, repo, model):
    """The host that `on` names. It trusts the repository, where `setup` has not run."""
    return hosts.HOSTS[request.param](prefix, home, repo, model.url)


@pytest.fixture
def task(host, repo):
    """The id of the one task in a project that is set up for the host."""
    waypost_json("setup", host.name)
    host.trust_hooks()
    commit(repo, {"src/app.py": "", "test_totals.py": FAILING_TEST, ".gitignore": "__pycache__\n"})
    waypost_json("invariant", "add", INVARIANT)
    waypost_json("create", TITLE)
    return waypost_json("list")["items"][0]["id"]


def on(*names):
    return pytest.mark.parametrize("host", names, indirect=True)


def output(done):
    assert done.returncode == 0, done.stdout
    return done.stdout


def agents():
    return [agent["name"] for agent in waypost_json("agents")["items"]]


def holder():
    return waypost_json("list")["items"][0]["assignee"]


@on("claude", "codex", "gemini")
def test_the_next_session_is_told_what_a_killed_one_did(host, model, task, repo):
    print(output(host.run(host.name, "--version")))
    last_words = "Half to even is the cause, so Decimal comes next."
    # Without its interface a host leaves when its turn ends. This starts another, as a person would.
    go_on = json.dumps({"decision": "block", "reason": "Go on."})
    once = shlex.quote(str(host.home / "went-on"))
    host.set_hook(host.end_of_turn, f"if mkdir {once} 2>/dev/null; then echo {shlex.quote(go_on)}; fi")
    host.trust_hooks()
    # Codex's sandbox lets the tests run, but keeps git out of `.git`.
    host.allow("git commit", *([] if host.name == "codex" else ["python3 -m unittest"]))
    (repo / "src/app.py").write_text("total = 0\n")

    def kill(_request):
        host.kill()
        return Say("Nobody hears this.")

    first = model.script(
        host.shell(f"waypost claim {task}"),
        host.shell("git commit -am 'Start each total at zero'"),
        host.create("src/rounding.py", "PLACES = 2"),
        host.shell("python3 -m unittest test_totals"),
        Say(last_words),
        kill,
    )
    killed = host.prompt("Take the task.")
    assert killed.returncode == -signal.SIGKILL, killed.stdout
    assert len(first) == 6, killed.stdout
    assert INVARIANT in first[0].text
    assert holder(), first[1].latest
    assert git(repo, "log", "-1", "--format=%s") == "Start each total at zero", first[2].latest
    assert git(repo, "status", "--porcelain") == "?? src/rounding.py", first[3].latest
    assert "FAILED (failures=1)" in first[4].latest

    second = model.script(Say("I see."))
    output(host.prompt("Carry on."))
    # Claude Code tells the model of commits and changed files too, so only our own text counts.
    told = briefing(second[0])
    facts = ("Start each total at zero", "src/rounding.py", "python3 -m unittest test_totals", last_words)
    assert [fact for fact in facts if fact not in told] == [], told


@on("claude", "codex", "gemini")
def test_the_next_session_is_told_what_one_killed_in_mid_turn_last_said(host, model, task):
    last_words = "Half to even is the cause, so Decimal comes next."

    def kill(_request):
        time.sleep(1)  # the model is thinking, and the host writes its transcript meanwhile
        host.kill()
        return Say("Nobody hears this.")

    model.script(
        host.shell(f"waypost claim {task}")._replace(saying="I will take it."),
        host.create("src/rounding.py", "PLACES = 2")._replace(saying=last_words),
        kill,
    )
    killed = host.prompt("Take the task.")
    assert killed.returncode == -signal.SIGKILL, killed.stdout
    second = model.script(Say("I see."))
    output(host.prompt("Carry on."))
    assert last_words in briefing(second[0])


def briefing(request):
    (text,) = [piece for piece in request.pieces if INVARIANT in piece]
    return text


@on("claude")
def test_claude_may_use_our_tools_unasked_but_none_that_runs_or_pushes(host, model, task, repo):
    refused = [f"waypost verify {task} -- touch ran", "waypost sync"]
    requests = model.script(
        host.shell(f"waypost claim {task}"),
        Use("ToolSearch", {"query": "select:mcp__waypost__create"}),
        Use("mcp__waypost__create", {"title": "Made over MCP"}),
        *map(host.shell, refused),
        Say("Done."),
    )
    result = json.loads(output(host.prompt("Take the task.", "--output-format", "json")))
    assert [denial["tool_input"].get("command") for denial in result["permission_denials"]] == refused
    assert TITLE in requests[1].latest
    assert "Made over MCP" in requests[3].latest
    assert {one["title"] for one in waypost_json("list")["items"]} == {TITLE, "Made over MCP"}
    assert not (repo / "ran").exists()


@on("claude")
def test_claude_in_a_subfolder_is_briefed_and_can_claim_once_allowed(host, model, task, repo):
    """It reads no project settings there, so neither our hooks nor our permissions."""
    requests = model.script(host.shell("waypost prime"), Say("I may not."))
    output(host.prompt("Take the task.", cwd=repo / "src"))
    assert "approval" in requests[1].latest

    host.allow("waypost")
    requests = model.script(host.shell("waypost prime"), host.shell(f"waypost claim {task}"), Say("Done."))
    output(host.prompt("Take the task.", cwd=repo / "src"))
    assert "waypost prime" in requests[0].text
    assert INVARIANT in requests[1].latest
    assert f"You are {holder()}." in requests[1].latest


@on("claude")
def test_claudes_compaction_leaves_its_summary_and_no_ghost(host, model, task):
    session, summary = str(uuid.uuid4()), "Totals go wrong only for refunds."
    model.aside("Respond with TEXT ONLY", Say(f"<summary>{summary}</summary>"))
    model.script(host.shell(f"waypost claim {task}"), Say("Claimed."))
    output(host.prompt("Take the task.", "--session-id", session))
    output(host.prompt("/compact", "--resume", session))
    assert agents() == [holder()]
    requests = model.script(Say("I see."))
    output(host.prompt("Carry on."))
    assert summary in briefing(requests[0])


@on("claude")
def test_a_claude_subagent_has_a_short_briefing_and_its_own_name(host, model, task):
    job = {"description": "Look", "prompt": "Look around.", "subagent_type": "general-purpose"}
    requests = model.script(
        host.shell(f"waypost claim {task}"),
        Use("Agent", {**job, "run_in_background": False}),
        Use("ToolSearch", {"query": "select:mcp__waypost__create"}),
        Use("mcp__waypost__create", {"title": "By MCP"}),
        host.shell("waypost create 'By shell'"),
        Say("I have looked."),
        Say("Done."),
    )
    output(host.prompt("Take the task."))
    (subagent,) = set(agents()) - {holder()}
    told = briefing(requests[2])
    assert subagent in told
    assert TITLE in told
    assert len(told) < len(briefing(requests[0]))
    authors = {one["title"]: one["author"] for one in waypost_json("list")["items"]}
    assert (authors["By MCP"], authors["By shell"]) == (subagent, subagent)


@on("gemini")
def test_news_that_gemini_drops_after_a_tool_error_arrives_later(host, model, task):
    memo = "Refunds are out of scope."

    def tell_then_fail(_request):
        waypost_json("tell", "all", memo)
        return Use("read_file", {"file_path": "src/missing.py"})

    requests = model.script(tell_then_fail, Use("read_file", {"file_path": "test_totals.py"}), Say("Done."))
    output(host.prompt("Look around."))
    assert "not found" in requests[1].latest
    assert memo not in requests[1].text
    assert memo in requests[2].latest


@on("claude", "gemini")
def test_connects_to_the_server(host, task):
    listed = output(host.run(host.name, "mcp", "list"))
    assert any("waypost mcp" in line and "Connected" in line for line in listed.splitlines()), listed
    assert "invalid" not in listed.lower(), listed


@on("claude")
def test_check_sees_that_hooks_have_fired(host, task):
    output(host.run("claude", "--init-only"))
    assert "Hooks have fired: claude-" in waypost("setup", "claude", "--check").stdout


@on("codex")
def test_codex_reads_the_server_and_the_instructions(host, task):
    assert re.search(r"waypost +waypost +mcp .* enabled", output(host.run("codex", "mcp", "list")))
    assert "waypost prime" in output(host.run("codex", "debug", "prompt-input"))


@on("codex")
def test_codex_parses_every_hook_without_a_warning(host, task):
    listed = host.list_hooks()
    assert (listed["warnings"], listed["errors"]) == ([], [])
    events = sorted(hook["eventName"].lower() for hook in listed["hooks"])
    assert events == sorted(hook.event.lower() for hook in HOOKS["codex"])


@on("codex")
@pytest.mark.parametrize("place", ["root", "worktree", "subfolder"])
def test_codex_sandbox_writes_to_the_store_only_after_setup(host, repo, place):
    def sandboxed(*command, cwd):
        return host.run("codex", "sandbox", "-c", "sandbox_mode=workspace-write", "--", *command, cwd=cwd)

    waypost_json("init")
    output(sandboxed("true", cwd=repo))
    assert sandboxed("waypost", "create", "Too early", cwd=worktree(repo, "before")).returncode == 1
    waypost_json("setup", "codex")
    commit(repo, {"src/app.py": ""})
    cwd = {"root": repo, "worktree": worktree(repo, "after"), "subfolder": repo / "src"}[place]
    output(sandboxed("waypost", "create", "From the sandbox", cwd=cwd))
    assert [task["title"] for task in waypost_json("list")["items"]] == ["From the sandbox"]


@on("claude", "codex", "gemini")
def test_a_memory_reaches_the_model_when_it_first_writes_a_file_under_it(host, model, task):
    choice = "Ledger rows are never updated"
    host.allow()  # writing files

    def remember_then_write(_request):
        # It comes after the briefing, and a new memory is no news, so only the file can bring it.
        waypost_json("remember", choice, "--key", "ledger", "--path", "src/ledger")
        return host.create("src/ledger/rows.py", "ROWS = []")

    told = model.script(remember_then_write, host.create("src/ledger/sums.py", "SUM = 0"), Say("Done."))
    output(host.prompt("Carry on."))
    assert [request.text.count(choice) for request in told] == [0, 1, 1], told[1].latest
