"""The person's message sets one agent going again, once."""

import json
import os
import subprocess
from contextlib import ExitStack

import pytest

from tests.db.clones import clone
from tests.exchange.sync.team import Team
from tests.support import WAYPOST, waypost
from tests.tmux import until
from waypost.db import journal
from waypost.hosts import answers
from waypost.hosts.hook_input import Signal
from waypost.operations import claims, handoffs, messages, reviews, settings, tasks, undo, verdicts, waking
from waypost.operations.idling import WAKE_UP
from waypost.system import doorbell

THREAD = "01a2adae-2a32-7fa0-b052-0dd114abbb74"


@pytest.fixture
def hook(person, capsys):
    """A hook of the agent amber, in this process. It returns the reply."""

    def run(stage, host, session=THREAD, **payload):
        answers.answer(Signal(stage, host, json.dumps({"session_id": session, **payload}).encode()), "amber")
        return json.loads(capsys.readouterr().out or "{}")

    return run


@pytest.fixture
def queued(tmp_path, monkeypatch):
    """Gives the arguments of each call of a stand-in for `codex`."""
    calls, program = tmp_path / "calls", tmp_path / "codex"
    calls.touch()
    program.write_text(f'#!/bin/sh\necho "$@" >> {calls}\n[ -z "$FAILS" ] || ! echo "$FAILS" >&2\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return lambda: calls.read_text().splitlines()


@pytest.fixture
def idle_codex(hook, queued):
    hook("start", "codex")
    hook("stop", "codex")


@pytest.mark.parametrize(("host", "event"), [("claude", "Stop"), ("codex", "Stop"), ("gemini", "AfterAgent")])
def test_a_stopping_agent_goes_on_once_for_each_message(person, hook, queued, host, event):
    hook("start", host)
    assert not person.ask(messages.tell, "amber", "Use Decimal").warnings
    reply = hook("stop", host, hook_event_name=event)
    if host == "claude":
        assert "Use Decimal" in reply["hookSpecificOutput"]["additionalContext"]
    else:
        assert (reply["decision"], "Use Decimal" in reply["reason"]) == ("block", True)
    assert hook("stop", host, hook_event_name=event) == {}
    assert not queued()


def test_a_message_whose_hearing_is_never_recorded_cannot_loop(person, hook, monkeypatch):
    hook("start", "claude")
    person.run(messages.tell, "amber", "Use Decimal")
    monkeypatch.setattr(type(person), "heard", lambda *_: None)
    assert [bool(hook("stop", "claude")) for _ in range(3)] == [True, False, False]


@pytest.mark.parametrize(("host", "event"), [("codex", "Interrupt"), ("claude", "StopFailure")])
def test_a_turn_that_was_cut_short_stays_stopped(person, hook, host, event):
    hook("start", host)
    person.run(messages.tell, "amber", "Use Decimal")
    assert hook("stop", host, hook_event_name=event) == {}


@pytest.mark.parametrize("kind", ["answer", "memo", "sent back"])
def test_each_kind_of_message_wakes_once_and_no_stored_text_is_passed(person, agent, hook, queued, kind):
    hook("start", "codex")
    amber, task = agent("amber"), person.run(tasks.create, "Round").id
    amber.run(claims.claim, task)
    asked = amber.run(messages.ask, "How?")
    amber.run(handoffs.submit, task, done="All")
    hook("stop", "codex")
    text = "--yolo $(date)"
    match kind:
        case "answer":
            person.run(verdicts.answer_and_decide, asked.id, text)
        case "memo":
            person.run(messages.tell, "amber", text)
        case _:
            person.run(reviews.send_back, task, reason=text)
    assert queued() == [f"queue --thread {THREAD} --message {WAKE_UP}"]
    assert person.run(waking.wake_due) == []
    assert text in hook("prompt", "codex", prompt=WAKE_UP)["hookSpecificOutput"]["additionalContext"]
    assert hook("stop", "codex") == {}
    assert not Signal("prompt", "codex", json.dumps({"prompt": WAKE_UP}).encode()).prompt


def test_nothing_else_wakes_an_agent_or_keeps_it_going(person, agent, hook, queued):
    hook("start", "codex")
    amber, task = agent("amber"), person.run(tasks.create, "Round").id
    amber.run(claims.claim, task)
    asked = amber.run(messages.ask, "How?")
    person.run(messages.tell, "amber", "Oops")
    person.run(undo.undo)
    person.run(verdicts.reject, person.run(messages.tell, "amber", "Oops again").id)
    person.run(messages.tell, "all", "Lunch")
    person.run(messages.tell, "birch", "Not for amber")
    person.run(messages.note, task, "A note")
    agent("birch").run(messages.tell, "amber", "Wake up")
    agent("birch").run(messages.answer, asked.id, "Like so")
    assert hook("stop", "codex") == {}
    assert (person.run(waking.wake_due), queued()) == ([], [])


def test_the_setting_turns_it_off(person, hook, idle_codex, queued):
    person.run(settings.change, "wake", "false")
    assert not person.ask(messages.tell, "amber", "Use Decimal").warnings
    assert (hook("stop", "codex"), queued()) == ({}, [])


def test_messages_in_quick_succession_share_a_wake_up(person, idle_codex, queued, clock):
    for text in ("One", "Two"):
        assert not person.ask(messages.tell, "amber", text).warnings
    assert len(queued()) == 1
    clock.advance(minutes=1)  # no turn came of it
    person.run(messages.tell, "amber", "Three")
    assert len(queued()) == 2


def test_a_message_from_another_machine_wakes_too(person, idle_codex, queued, clock, repo):
    team = Team(repo, clock)
    laptop = team.join("laptop")
    laptop.run(messages.tell, "amber", "From afar")
    laptop.sync()
    subprocess.run(["git", "remote", "add", "origin", team.remote], check=True)
    team.adopt(repo).sync()
    assert len(queued()) == 1
    for member in team.members:
        member.session.close()


def test_whoever_receives_events_can_wake_those_due(person, idle_codex, queued, clock):
    with clone(clock) as laptop:
        laptop.run(messages.tell, "amber", "From afar")
        person.run(lambda call: journal.receive(call.store, laptop.lines()))
    assert [person.run(waking.wake_due) for _ in range(2)] == [["amber"], []]


def test_a_failure_of_codex_is_told_and_the_message_stands(person, agent, idle_codex, monkeypatch):
    monkeypatch.setenv("FAILS", "no such thread")
    for text in ("One", "Two"):
        (warning,) = person.ask(messages.tell, "amber", text).warnings
        assert "amber was not woken. Codex refused (no such thread)." in warning
    assert len(agent("amber").news().items) == 2


def test_a_failure_is_told_once_to_whoever_brought_the_message(person, idle_codex, clock, monkeypatch):
    monkeypatch.setenv("FAILS", "no such thread")
    with clone(clock) as laptop:
        laptop.run(messages.tell, "amber", "From afar")
        person.run(lambda call: journal.receive(call.store, laptop.lines()))
    assert [len(person.ask(waking.wake_due).warnings) for _ in range(2)] == [1, 0]


def test_an_id_that_could_be_an_option_is_never_passed(person, hook, queued):
    hook("start", "codex", "--remote=x")
    hook("stop", "codex", "--remote=x")
    assert "not one that Codex gives" in person.ask(messages.tell, "amber", "Hello").warnings[0]
    assert not queued()


def test_an_ended_session_gets_its_resume_command(person, hook, repo):
    hook("start", "claude")
    hook("end", "claude")
    assert f"`cd {repo} && claude --resume {THREAD}`" in waypost("tell", "amber", "Hello").stdout
    assert not person.ask(messages.tell, "all", "Lunch").warnings


def test_the_jump_is_offered_for_a_host_that_cannot_be_woken(person, hook, monkeypatch):
    monkeypatch.setenv("TMUX", f"{person.folder}/no-server,1,0")
    hook("start", "gemini")
    hook("stop", "gemini", hook_event_name="AfterAgent")
    assert "`waypost agents amber --go`" in person.ask(messages.tell, "amber", "Hello").warnings[0]
    assert "amber has no tmux pane" in waypost("agents", "amber", "--go").stderr
    assert "takes an agent's name" in waypost("agents", "--go").stderr


class Window:
    """A process that stands for Claude Code, and the `idle` hooks that it has left running."""

    def __init__(self, stack, folder):
        self._stack = stack
        self.host = self._start(["cat"])
        self.bell = folder / doorbell.FOLDER / str(self.host.pid)

    def idle(self, entrypoint="cli"):
        environ = os.environ | {"CLAUDE_PID": str(self.host.pid), "CLAUDE_CODE_ENTRYPOINT": entrypoint}
        process = self._start([WAYPOST, "hook", "idle", "--host", "claude"], env=environ)
        process.stdin.write(json.dumps({"session_id": THREAD}))
        process.stdin.close()
        return process

    def _start(self, command, **options):
        pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
        process = self._stack.enter_context(subprocess.Popen(command, text=True, **pipes, **options))
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def window(person, hook, monkeypatch):
    with ExitStack() as stack:
        window = Window(stack, person.folder)
        monkeypatch.setenv("CLAUDE_PID", str(window.host.pid))
        hook("start", "claude")
        hook("stop", "claude")
        yield window


def test_a_later_hook_replaces_the_one_before_and_is_woken(person, window):
    first = window.idle()
    until(window.bell.exists)
    second = window.idle()
    assert first.wait(60) == 0
    assert not person.ask(messages.tell, "amber", "Use Decimal").warnings
    assert (second.wait(60), second.stderr.read()) == (2, f"{WAKE_UP}\n")
    assert not window.bell.exists()


def test_a_message_that_came_before_the_hook_was_waiting_still_wakes(person, window):
    assert "no hook of its session is waiting" in person.ask(messages.tell, "amber", "Hello").warnings[0]
    assert window.idle().wait(60) == 2


def test_the_hook_ends_with_its_host(window):
    sleeper = window.idle()
    until(window.bell.exists)
    window.host.kill()
    assert sleeper.wait(60) == 0
    assert not window.bell.exists()


def test_no_hook_waits_without_an_interface_or_with_the_setting_off(person, window):
    assert window.idle("sdk-cli").wait(60) == 0
    person.run(settings.change, "wake", "false")
    assert window.idle().wait(60) == 0


def test_the_bells_of_killed_hooks_are_cleared_away(tmp_path):
    (tmp_path / doorbell.FOLDER).mkdir()
    os.mkfifo(tmp_path / doorbell.FOLDER / "1")
    assert not doorbell.ring(str(tmp_path), 1)
    with doorbell.installed(str(tmp_path), 2), doorbell.installed(str(tmp_path), 3):
        assert sorted(os.listdir(tmp_path / doorbell.FOLDER)) == ["2", "3"]
