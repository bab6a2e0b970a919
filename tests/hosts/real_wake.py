"""Does the person's message set a real host going again? Run by `make check-hosts`, not the suite.

IDLE_SECONDS sets how long the agent is left idle before its second answer. The default is ten minutes.
"""

# ruff: noqa: F811 (fixtures are imported)

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.hosts.real_hosts import TITLE, holder, host, model, on, output, prefix, task  # noqa: F401
from tests.hosts.rig.terminal import Terminal
from tests.hosts.rig.wire import Say
from tests.support import waypost, waypost_json
from waypost.operations import whereabouts
from waypost.session import Session

IDLE_SECONDS = int(os.environ.get("IDLE_SECONDS", "600"))


@pytest.fixture
def terminal(host, task):
    with Terminal(host) as terminal:
        yield terminal


def states():
    return [agent["state"] for agent in waypost_json("agents")["items"]]


def names():
    return [agent["name"] for agent in waypost_json("agents")["items"]]


def sleepers(host):
    """The host's `idle` hooks that are running."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_hook = b"\0hook\0idle\0" in (process / "cmdline").read_bytes()
            if is_hook and (process / "cwd").resolve() == host.repo:
                found.append(process.name)
    return found


@on("claude", "codex")
def test_one_key_answers_an_idle_agent(host, model, task, terminal):
    print(output(host.run(host.name, "--version")))
    requests = model.script(
        host.shell("waypost ask 'Which way do halves go?' --option Upwards --option 'To even'"),
        Say("I have asked about halves."),
        host.shell("waypost ask 'How many places?' --option Two --option Four"),
        Say("I have asked about places."),
        Say("That settles it."),
    )
    app = terminal.open("waypost")
    terminal.until_shown(app, TITLE)
    before = terminal.panes()
    terminal.press(app, "w")
    terminal.until_shown(app, "Start an agent")
    terminal.press(app, "1")
    (window,) = terminal.until(lambda: set(terminal.panes()) - set(before))

    def answer(question, idle_seconds):
        heard = len(requests)
        time.sleep(idle_seconds)
        assert (len(requests), states()) == (heard, ["waiting"])
        terminal.until_shown(app, question)
        terminal.press(app, "a")
        terminal.until_shown(app, " asks")
        terminal.press(app, "2")
        began = time.monotonic()
        terminal.until(lambda: len(requests) > heard)
        print(f"After {idle_seconds} s idle, the answer took {time.monotonic() - began:.1f} s.")
        return requests[heard].latest

    terminal.press(app, "2")
    terminal.until_shown(window, "I have asked about halves.")
    terminal.until(lambda: states() == ["waiting"])
    assert "To even" in answer("Which way do halves go?", 3)
    terminal.until_shown(window, "I have asked about places.")
    terminal.until(lambda: states() == ["waiting"])
    assert "Four" in answer("How many places?", IDLE_SECONDS)
    terminal.until_shown(window, "That settles it.")
    terminal.until(lambda: states() == ["waiting"])
    assert len(requests) == 5
    assert holder() == names()[0]
    assert terminal.typed_in == {app}


@on("claude", "codex", "gemini")
def test_a_stopping_agent_goes_on_once(host, model, task):
    def told_meanwhile(_request):
        waypost_json("tell", names()[0], "--", "--Round half to even $(exit 1)")
        return Say("I am done.")

    requests = model.script(told_meanwhile, Say("Now I am done."))
    output(host.prompt("Take the task."))
    assert len(requests) == 2
    assert "--Round half to even $(exit 1)" in requests[1].latest


@on("gemini")
def test_the_person_is_told_of_an_agent_that_cannot_be_woken_and_taken_there(model, terminal):
    requests = model.script(Say("I am idle."))
    window = terminal.open("gemini", "-i", "Take the task.")
    terminal.until_shown(window, "I am idle.")
    terminal.until(lambda: states() == ["waiting"])
    jump = f"waypost agents {names()[0]} --go"
    assert jump in waypost("tell", names()[0], "Hello").stdout
    terminal.open(*jump.split())
    terminal.until(lambda: terminal.tmux("display", "-p", "#{pane_id}").strip() == window)
    assert len(requests) == 1


@on("claude")
def test_one_hook_waits_for_each_window_and_ends_with_it(host, model, terminal):
    def session_id():
        with Session.open() as session:
            return session.run(whereabouts.of, names()[0]).session_id

    requests = model.script(Say("Turn one."), Say("Turn two."), Say("Turn three."))
    window = terminal.open("claude", "Take the task.")
    first = terminal.until(lambda: sleepers(host))
    terminal.press(window, "Go on.")
    terminal.until_shown(window, "Go on.")
    terminal.press(window, "Enter")
    terminal.until(lambda: len(now := sleepers(host)) == 1 and now != first)
    terminal.until(lambda: states() == ["waiting"])
    earlier = session_id()
    terminal.press(window, "/clear")
    terminal.until_shown(window, "/clear")
    terminal.press(window, "Enter")
    terminal.until(lambda: session_id() != earlier)
    assert "not woken" not in waypost("tell", names()[0], "Use Decimal").stdout
    terminal.until_shown(window, "Turn three.")
    assert "Use Decimal" in requests[2].text
    terminal.until(lambda: sleepers(host))
    os.kill(int(terminal.tmux("display", "-p", "-t", window, "#{pane_pid}")), signal.SIGKILL)
    terminal.until(lambda: not sleepers(host))
    terminal.until(lambda: "claude --resume" in waypost("tell", names()[0], "Hello").stdout)
