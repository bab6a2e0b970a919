"""Each host's events in the order that it sends them, through the hooks that `setup` installs."""

import io
import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.hosts.test_hooks import name_in, shell
from tests.support import WAYPOST
from waypost.hosts import hook
from waypost.hosts.setup.layout import HOOKS
from waypost.hosts.setup.parts import Hook
from waypost.operations import claims, messages, tasks
from waypost.operations.briefing import prime
from waypost.session import Session
from waypost.work import agents, lookup, trails

_SHARED = (
    Hook("SessionStart", "start"),
    Hook("SubagentStart", "start"),
    Hook("UserPromptSubmit", "prompt"),
    Hook("PostToolUse", "tool"),
    Hook("Stop", "stop"),
    Hook("SubagentStop", "stop"),
    Hook("SessionEnd", "end"),
)
HOOKS_OF_0_1_0 = {
    "claude": (*_SHARED, Hook("PostToolUseFailure", "tool")),
    "codex": _SHARED,
    "gemini": (
        Hook("SessionStart", "start"),
        Hook("PreCompress", "start", "manual"),
        Hook("BeforeAgent", "prompt"),
        Hook("AfterTool", "tool"),
        Hook("AfterAgent", "stop"),
        Hook("SessionEnd", "end"),
    ),
}
either_setup = pytest.mark.parametrize("installed", [HOOKS, HOOKS_OF_0_1_0], ids=["today", "0.1.0"])
HELPER = {"agent_id": "h1", "agent_type": ""}


@pytest.fixture
def installed():
    return HOOKS


@pytest.fixture
def me(repo):
    """The person, on the real clock that the hooks use."""
    with Session.create(repo) as session:
        yield session


@pytest.fixture
def window(me, repo, installed, monkeypatch, capfd):
    class Window:
        def __init__(self, host, session="s1", source="startup"):
            self.host, self.session = host, session
            self.briefing = self.send("SessionStart", source=source)

        def reply(self, event, **payload):
            said = {"session_id": self.session, "cwd": str(repo), "hook_event_name": event, **payload}
            subject = said.get("tool_name") or said.get("trigger") or ""
            for one in installed[self.host]:
                if one.event == event and re.search(one.matcher or "", subject):
                    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(said).encode())))
                    hook.run([one.stage, "--host", self.host])
            out, err = capfd.readouterr()
            assert not err
            return json.loads(out)["hookSpecificOutput"] if out else {}

        def send(self, event, **payload):
            return self.reply(event, **payload).get("additionalContext", "")

        @property
        def name(self):
            return name_in(self.briefing)

        def claim(self):
            with Session.open(repo, self.name) as own:
                task = own.run(claims.claim, me.run(tasks.create, "Task").id).id
            return lambda: me.run(lookup.task, task).claim

    return Window


@either_setup
def test_claudes_helper_is_no_agent_and_leaves_a_waiting_agent_alone(me, window):
    claude = window("claude")
    claim = claude.claim()
    claude.send("Stop", last_assistant_message="Done")
    before = claim()
    claude.send("SubagentStop", **HELPER, last_assistant_message="run the tests")
    assert (claim().state, claim().expires_at) == ("waiting", before.expires_at)
    assert [one.name for one in me.run(agents.known)] == [claude.name]
    [trail] = me.run(trails.everyones)
    assert (trail.message.text, trail.summary) == ("Done", None)


@either_setup
@pytest.mark.parametrize(("trigger", "state"), [("manual", "waiting"), ("auto", "working")])
def test_a_compaction_keeps_the_state_and_its_summary_is_there_for_the_briefing(me, window, trigger, state):
    claude = window("claude")
    claim = claude.claim()
    claude.send("Stop" if trigger == "manual" else "UserPromptSubmit")
    claude.send("PreCompact", trigger=trigger)
    text = "<analysis>Hm</analysis>\n<summary>VAT is half done</summary>"
    claude.send("SubagentStop", **HELPER, last_assistant_message=text)
    assert me.run(trails.everyones)[0].summary.text == "VAT is half done"
    assert name_in(claude.send("SessionStart", source="compact")) == claude.name
    claude.send("PostCompact", trigger=trigger, compact_summary=text)
    assert claim().state == state


def test_only_a_helpers_text_during_a_compaction_is_its_summary(me, window):
    claude, summaries = window("claude"), []
    for event, payload in (
        ("PreCompact", {"trigger": "auto"}),
        ("SubagentStop", HELPER | {"last_assistant_message": "Early"}),
        ("PostCompact", {"trigger": "auto", "compact_summary": "Late"}),
        ("SubagentStop", HELPER | {"last_assistant_message": "A suggestion"}),
    ):
        claude.send(event, **payload)
        summaries += [trail.summary.text for trail in me.run(trails.everyones)]
    assert summaries == ["Early", "Late", "Late"]


@pytest.mark.parametrize(
    ("host", "event", "payload", "state"),
    [
        ("claude", "StopFailure", {"last_assistant_message": "API Error: 400"}, "waiting"),
        ("claude", "PostCompact", {"trigger": "manual"}, "waiting"),
        ("codex", "Interrupt", {}, "waiting"),
    ],
)
def test_a_turn_that_ends_with_no_stop_leaves_the_agent_waiting(window, host, event, payload, state):
    one = window(host)
    claim = one.claim()
    one.send("UserPromptSubmit", prompt="Go")
    one.send(event, **payload)
    assert claim().state == state


def test_a_claude_subagents_mcp_call_gets_its_name_and_nothing_else(window):
    claude, sub = window("claude"), {"agent_id": "a1", "agent_type": "general-purpose"}
    name = name_in(claude.send("SubagentStart", **sub))

    def before(tool, given, **who):
        return claude.reply("PreToolUse", tool_name=tool, tool_input=given, **who)

    assert before("mcp__waypost__create", {"title": "T"}, **sub) == {
        "hookEventName": "PreToolUse",
        "updatedInput": {"title": "T", "agent": name},
    }
    assert before("mcp__waypost__create", {"title": "T"}) == {}
    assert before("mcp__waypost__create", {"title": "T", "agent": "chosen"}, **sub) == {}
    assert before("Bash", {"command": "waypost ready"}, **sub) == {}


def test_a_claude_subagents_shell_command_is_its_own(window, repo):
    claude = window("claude")
    name = name_in(claude.send("SubagentStart", agent_id="a1"))
    first, second = (f"{WAYPOST} remember '{text}' --json" for text in ("It is so", "Other"))

    def send(event, command, **who):
        claude.send(event, tool_name="Bash", tool_input={"command": command}, **who)

    def author(command):
        wrapped = ["bash", "-c", f"eval {shlex.quote(command)} < /dev/null && pwd -P > /dev/null"]
        environ = os.environ | shell("s1") | {"CLAUDE_PID": str(os.getpid())}
        return json.loads(subprocess.check_output(wrapped, env=environ))["author"]

    send("PreToolUse", first, agent_id="a1")
    send("PreToolUse", second)
    assert (author(first), author(second)) == (name, claude.name)
    send("PostToolUse", first, agent_id="a1")
    assert author(first.replace("It is so", "It is so again")) == claude.name
    for who in ("a1", "a2"):  # nothing tells these two apart
        send("PreToolUse", f"{WAYPOST} remember Same --json", agent_id=who)
    assert author(f"{WAYPOST} remember Same --json") == "claude"
    for who in ("a1", "a2"):
        claude.send("SubagentStop", agent_id=who, agent_type="general-purpose")
    claude.send("Stop")
    assert not list((repo / ".git/waypost/shell-commands").iterdir())


@either_setup
def test_codex_ending_the_old_thread_after_clear_lapses_nothing(window):
    old = window("codex")
    claim = old.claim()
    old.send("Stop")
    new = window("codex", "s2", "clear")
    new.send("UserPromptSubmit", prompt="Go on")
    new.send("Stop")
    before = claim()
    old.send("SessionEnd", reason="other")
    assert (new.name, claim().state, claim().expires_at) == (old.name, "waiting", before.expires_at)
    new.send("SessionEnd", reason="other")
    assert claim().state == "lapsed"


def test_a_codex_thread_that_starts_after_the_old_one_ended_carries_on(window):
    old = window("codex")
    claim = old.claim()
    old.send("SessionEnd", reason="other")
    assert (window("codex", "s2", "clear").name, claim().state) == (old.name, "working")


@pytest.mark.parametrize("cleared_one", ["is live", "has ended", "never started"])
def test_a_codex_window_does_not_take_anothers_name(window, cleared_one):
    other = window("codex", "other")
    if cleared_one != "never started":
        other.send("Stop")
        window("codex", "old").send("Stop" if cleared_one == "is live" else "SessionEnd")
    assert window("codex", "new", "clear").name != other.name


def test_a_codex_window_that_was_taken_for_cleared_gets_its_name_back(window):
    idle = window("codex", "idle")
    idle.send("Stop")
    new = window("codex", "new", "clear")
    idle.send("UserPromptSubmit", prompt="Still here")
    names = [name_in(one.send("SessionStart", source="compact")) for one in (idle, new)]
    assert names[0] == idle.name != names[1]


def test_a_codex_subagents_first_message_is_not_the_persons_prompt(me, window):
    codex = window("codex")
    codex.send("UserPromptSubmit", prompt="Fix VAT")
    codex.send("SubagentStart", agent_id="a1", agent_type="default")
    codex.send("UserPromptSubmit", agent_id="a1", agent_type="default", prompt="Look around")
    assert [one.text for trail in me.run(trails.everyones) for one in trail.prompts] == ["Fix VAT"]


@either_setup
def test_text_that_gemini_would_drop_comes_at_the_next_chance(me, window):
    old = window("gemini")
    me.run(messages.tell, old.name, "First memo")
    old.send("SessionEnd", reason="clear")
    new = window("gemini", "s2", "clear")
    briefing = new.send("BeforeAgent", prompt="Go")
    assert (new.briefing, name_in(briefing), "First memo" in briefing) == ("", old.name, True)
    me.run(messages.tell, old.name, "Second memo")
    assert new.send("AfterTool", tool_name="read_file", tool_response={"error": {"message": "Gone"}}) == ""
    assert "Second memo" in new.send("AfterTool", tool_name="read_file")


@pytest.mark.parametrize("then", [("AfterTool", "invoke_agent"), ("BeforeAgent", None)])
def test_geminis_subagent_leaves_the_parents_news_and_briefing(me, window, repo, then):
    gemini = window("gemini")
    gemini.send("PreCompress", trigger="manual")
    gemini.send("BeforeTool", tool_name="invoke_agent")
    me.run(messages.tell, gemini.name, "A memo")
    assert gemini.send("AfterTool", tool_name="read_file") == ""
    with Session.open(repo, gemini.name) as its_shell:
        assert not its_shell.news().items
        its_shell.heard(its_shell.run(prime).receipt)
    text = gemini.send(then[0], tool_name=then[1])
    assert text.startswith("# Waypost briefing")
    assert "A memo" in text


@either_setup
def test_gemini_ending_a_session_three_times_is_harmless(window):
    old = window("gemini")
    claim = old.claim()
    old.send("SessionEnd", reason="clear")
    new = window("gemini", "s2", "clear")
    for _ in range(2):
        old.send("SessionEnd", reason="clear")
    assert claim().state == "working"
    for _ in range(3):
        new.send("SessionEnd", reason="exit")
        assert claim().state == "lapsed"
    assert name_in(window("gemini", "s3", "clear").send("BeforeAgent")) != old.name


def test_a_hook_does_not_wait_for_a_host_that_leaves_its_input_open(me):
    whole = json.dumps({"session_id": "s1", "text": "}" * 200_000}).encode()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    running = [subprocess.Popen([WAYPOST, "hook", "start"], **pipes) for _ in range(3)]
    for process, data in zip(running, (whole, whole[:100], b""), strict=True):
        process.stdin.write(data)
        process.stdin.flush()
    assert [process.wait(60) for process in running] == [0, 0, 0]
    given, half, nothing = (process.communicate() for process in running)
    assert b"You are claude-" in given[0]
    assert (half[0], b"unfinished" in half[1]) == (b"", True)
    assert b"Waypost briefing" in nothing[0]
