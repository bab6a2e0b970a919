import os
import subprocess

import pytest

from tests.hosts.test_hooks import hook, name_in
from waypost.callers import identity
from waypost.operations import whereabouts
from waypost.system import processes

IN_TMUX = {"TMUX": "/run/a, b/default,41,0", "TMUX_PANE": "%7"}


def test_the_start_hook_notes_the_session_and_its_pane(person, repo):
    name = name_in(hook("start", env=IN_TMUX | {"CLAUDE_PID": str(os.getpid())}))
    found = person.run(whereabouts.of, name)
    assert found == (name, "claude", "s1", str(repo), True, "/run/a, b/default", "%7", os.getpid())
    assert found.resume == ("claude", "--resume", "s1")
    assert found._replace(session_id="--yolo").resume is None
    hook("end")
    assert not person.run(whereabouts.of, name).is_open
    assert person.run(whereabouts.of, "nobody") is None


@pytest.mark.parametrize(("line", "pane"), [("codex\0app-server\0", ""), ("codex\0exec\0", "%7")])
def test_codexs_shared_server_gives_no_pane(monkeypatch, line, pane):
    monkeypatch.setattr(processes, "command_line", lambda _: line)
    assert identity._tmux("codex", "12@3", IN_TMUX) == f"{pane} /run/a, b/default"


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="It needs Linux.")
def test_a_process_that_has_ended_is_gone_before_its_parent_notices():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        key = processes.key_of(str(process.pid))
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert "@" in key and processes.key_of(str(process.pid)) != key
