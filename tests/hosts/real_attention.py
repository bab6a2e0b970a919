"""Does a permission prompt in a real host, in real tmux, enter the Inbox and leave it? See real_hosts.py."""

import contextlib
import subprocess
import time

import pytest

from tests.hosts.real_hosts import host, model, on, prefix, task  # noqa: F401
from tests.hosts.rig.wire import Say, Use
from waypost.operations import queries, supervision
from waypost.session import Session

_PATIENCE_SECONDS = 90
_STARTS = {
    "claude": ("claude", "--permission-mode", "default", "Go"),
    "codex": ("codex", "Go"),
    "gemini": ("gemini", "-i", "Go"),
}
# It runs until the test lets it end, so no hook follows the approval.
_LONG = "python3 wait.py"
_WAIT = "import os, time\nopen('begun', 'w')\nwhile not os.path.exists('go'):\n    time.sleep(0.1)\n"


@contextlib.contextmanager
def window(host):  # noqa: F811
    def tmux(*arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", str(host.home / "tmux"), *arguments]
        return subprocess.run(command, env=host.environ, capture_output=True, text=True, check=False).stdout

    tmux("new-session", "-d", "-x", "130", "-y", "45", "-c", str(host.repo), *_STARTS[host.name])
    try:
        yield tmux
    finally:
        print(tmux("capture-pane", "-p").strip())
        tmux("kill-server")
        (host.repo / "go").touch()
        if host.name == "codex":
            host.run("codex", "app-server", "daemon", "stop")


def until(condition):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.3)


def asking(host):  # noqa: F811
    if host.name != "codex":
        return host.shell(_LONG)
    return Use(
        "exec_command",
        {
            "cmd": _LONG,
            "sandbox_permissions": "require_escalated",
            "justification": "May I?",
            "yield_time_ms": 30_000,
        },
    )


@on("claude", "codex", "gemini")
@pytest.mark.parametrize("key", ["Enter", "Escape"])
def test_a_prompt_enters_the_inbox_and_leaves_when_it_is_answered(host, model, task, repo, key):  # noqa: F811
    (repo / "wait.py").write_text(_WAIT)
    model.aside("Do not answer the request", Say('{"title": "Go"}'))
    model.script(host.shell(f"waypost claim {task}"), asking(host), Say("Done."))
    with Session.open(repo) as person, window(host) as tmux:

        def stuck():
            return [(one.kind, one.id, one.doing.subject) for one in person.run(supervision.holding_work)]

        def state():
            return person.run(queries.show, task).doing.state

        until(lambda: stuck() == [("prompt", task, _LONG)])
        assert _LONG in tmux("capture-pane", "-p")
        tmux("send-keys", key)
        pressed = time.monotonic()
        until(lambda: not stuck())
        print(f"It left after {time.monotonic() - pressed:.1f} s, as {state()}.")
        assert (repo / "begun").exists() == (key == "Enter")
        if key == "Enter":
            assert state() == "running"
            (repo / "go").touch()
            until(lambda: state() == "said")
        assert not stuck()


@on("claude", "codex", "gemini")
def test_a_headless_run_never_enters_the_inbox(host, model, task, repo):  # noqa: F811
    seen = []

    def think(_):
        time.sleep(8)  # longer than any host takes to tell of a prompt
        with Session.open(repo) as person:
            seen.append(person.run(supervision.holding_work))
        return Say("It was refused.")

    model.script(asking(host), think)
    host.prompt("Go")
    assert seen == [()]
