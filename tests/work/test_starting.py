"""Starting agents, and finding their panes, with real git and real tmux."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import WAYPOST, commit, git, waypost, worktree
from tests.tmux import AWKWARD, server, until
from waypost import Agent
from waypost.errors import NotFound, Refused
from waypost.hosts.setup import install
from waypost.operations import claims, handoffs, links, queries, starting, tasks, verdicts, windows
from waypost.render.starts import by_hand
from waypost.session import Session
from waypost.system import launching
from waypost.system.agent_hosts import HOOK_FILES


@pytest.fixture
def task(person, repo, stand_ins):
    """A task in a project whose set-up for Claude Code is not committed."""
    install.install(str(repo), "claude")
    return person.run(tasks.create, "Round the totals", description="Half up, please").id


def everything(person, repo, task, tmux):
    now = person.run(queries.task, task)
    return (
        (now.status, now.ready, now.reserved_for, now.claim and (now.claim.holder, now.claim.state)),
        [git(repo, *ask.split()) for ask in ("worktree list", "branch", "status --porcelain")],
        sorted(os.listdir(repo.parent)),
        tmux.windows(),
    )


@pytest.mark.parametrize("host", starting.HOSTS)
def test_the_agent_is_briefed_and_holds_the_claim(person, repo, task, tmux, stand_ins, host, monkeypatch):
    install.install(str(repo), host)
    tmux("set-environment", "-g", "WAYPOST_AGENT", "someone-else")
    started = person.run(starting.start, task, host=host)
    claim = person.run(queries.task, task).claim
    assert (started.state, claim.holder) == ("claimed", started.agent)
    assert (claim.worktree, claim.branch) == (f"{repo}.worktrees/{task}", f"{task}-round-the-totals")
    assert "Half up, please" in stand_ins.seen()["briefing"]
    assert (tmux.windows(), tmux.front()) == (["first", started.agent], "first")
    assert git(started.worktree, "status", "--porcelain") == ""
    assert launching.SETTINGS[host][0] == HOOK_FILES[host]
    assert person.run(windows.last_lines, started.agent) == ["Thinking [b]hard[/b]"]
    person.run(windows.go_to, started.agent)
    assert tmux.front() == started.agent


def test_a_title_and_a_folder_stay_text(person, repo, task, tmux, stand_ins, tmp_path):
    id = person.run(tasks.create, AWKWARD).id
    title = person.run(queries.task, id).title
    odd = repo.rename(repo.with_name("it's $(touch ran) #(touch ran) #{pane_id};"))
    done = waypost("start", id, "--host", "claude", "--json", cwd=odd)
    seen = stand_ins.seen()
    assert seen["folder"] == json.loads(done.stdout)["worktree"] == f"{odd}.worktrees/{id}"
    assert seen["arguments"][:-1] == [f"--mcp-config={odd}/.mcp.json", "--"]
    assert seen["arguments"][-1].startswith(f"Work on Waypost task {id}: {title}\n")
    assert "$(touch ran)" in title
    assert not [*tmp_path.rglob("ran"), *Path.home().rglob("ran")]


def test_without_tmux_the_printed_command_does_the_same(person, task, stand_ins, tmp_path):
    id = person.run(tasks.create, AWKWARD).id
    with Agent("orchestrator") as orchestrator:
        started = orchestrator.start(id, host="claude")
    assert (started.state, person.run(queries.task, id).reserved_for) == ("prepared", started.agent)
    with server() as tmux:
        tmux("new-window", "-d", "sh", "-c", by_hand(started))
        assert stand_ins.seen()["arguments"] == [*started.command[1:]]
        assert person.run(windows.last_lines, started.agent) == ["Thinking [b]hard[/b]"]
        with pytest.raises(Refused, match=r"This opens it: tmux -S .* attach -t %1"):
            person.run(windows.go_to, started.agent)
    assert person.run(queries.task, id).claim.holder == started.agent
    assert not [*tmp_path.rglob("ran")]


def test_another_program_can_open_the_window(person, task, stand_ins):
    with server() as tmux:
        opener = ("tmux", "-S", tmux.socket, "new-window", "-d", "--")
        started = person.run(starting.start, task, host="claude", opener=opener)
        assert (started.state, stand_ins.seen()["folder"]) == ("claimed", started.worktree)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("missing", "claude is not on the PATH"),
        ("no hooks", "claude has no hooks here"),
        ("ends", "claude ended at once, saying “Not logged in"),
        ("claims and ends", "claude ended at once"),
        ("checkout", "Git said: No disk"),
        ("in the way", "is in the way"),
        ("tmux", "Tmux said"),
        ("opener", "false ended at once"),
    ],
)
def test_a_failed_start_leaves_nothing(person, repo, task, tmux, stand_ins, monkeypatch, fault, said):
    (repo / "draft.txt").write_text("mine")
    match fault:
        case "missing":
            monkeypatch.setattr(shutil, "which", lambda name: None)  # the real one may be installed
        case "no hooks":
            install.remove(str(repo), "claude")
        case "ends":
            stand_ins.write("claude", "#!/bin/sh\necho Not logged in\n")
        case "claims and ends":
            script = (stand_ins.folder / "claude").read_text().replace("time.sleep(600)", "")
            stand_ins.write("claude", script)
            failure = launching.TmuxWindow.failure
            monkeypatch.setattr(launching.TmuxWindow, "failure", lambda it: until(lambda: failure(it)))
        case "checkout":
            stand_ins.write("post-checkout", "#!/bin/sh\necho No disk >&2\nexit 1\n")
            git(repo, "config", "core.hooksPath", stand_ins.folder)
        case "in the way":
            Path(f"{repo}.worktrees/{task}").mkdir(parents=True)
        case "tmux":
            monkeypatch.setenv("TMUX", f"{tmux.socket}-gone,1,0")
    before = everything(person, repo, task, tmux)
    with pytest.raises(Refused, match=said):
        person.run(starting.start, task, host="claude", opener=["false"] * (fault == "opener"))
    assert everything(person, repo, task, tmux) == before
    assert (repo / "draft.txt").read_text() == "mine"


def test_a_failed_start_gives_a_lapsed_claim_back(person, agent, clock, repo, task, tmux, stand_ins):
    commit(repo, {".claude/settings.json": "{}\n"})
    install.install(str(repo), "claude")
    agent("amber").run(claims.claim, task)
    clock.advance(minutes=60)
    stand_ins.write("claude", "#!/bin/sh\ngrep -c 'waypost hook start' .claude/settings.json\n")
    before = everything(person, repo, task, tmux)
    with pytest.raises(Refused, match=r"saying “[1-9]"):
        person.run(starting.start, task, host="claude")
    assert everything(person, repo, task, tmux) == before


def test_what_a_failed_host_wrote_stays_for_the_next(person, repo, task, tmux, stand_ins):
    stand_ins.write("claude", "#!/bin/sh\necho work > draft.txt\n")
    with pytest.raises(Refused, match="has uncommitted changes, so it stays"):
        person.run(starting.start, task, host="claude")
    stand_ins.write("claude", "#!/bin/sh\ncat draft.txt\n")
    with pytest.raises(Refused, match="saying “work"):
        person.run(starting.start, task, host="claude")
    assert Path(f"{repo}.worktrees/{task}/draft.txt").read_text() == "work\n"


def test_an_interrupted_start_leaves_nothing(person, repo, task, tmux, stand_ins):
    stand_ins.write("claude", '#!/bin/sh\ntouch "$0.began"\nexec sleep 600\n')
    before = everything(person, repo, task, tmux)
    with subprocess.Popen([WAYPOST, "start", task, "--host", "claude"]) as start:
        until((stand_ins.folder / "claude.began").exists)
        start.terminate()
    assert everything(person, repo, task, tmux) == before


def test_a_task_is_started_once(person, task):
    started = person.run(starting.start, task, host="claude")
    with pytest.raises(Refused, match=f"is reserved for {started.agent}"):
        person.run(starting.start, task, host="claude")


def test_it_warns_of_overlaps_and_unmerged_blockers(person, agent, repo, task):
    one, other = (person.run(tasks.create, "Pay", paths=[path]).id for path in ("src/**", "src/pay.py"))
    person.run(links.add, one, task)
    side = worktree(repo, "side")
    amber = agent("amber", side)
    amber.run(claims.claim, task)
    commit(side, {"totals.py": ""})
    amber.run(handoffs.submit, task, done="Rounded")
    person.run(verdicts.approve, task)
    overlap, blocker = person.run(starting.outlook, [one, other]).warnings
    assert overlap == f"{one} (Pay) and {other} (Pay) have overlapping paths: src/pay.py."
    assert blocker.startswith(f"{one} (Pay) builds on {task} (Round the totals), which is not merged")
    git(repo, "merge", "side")
    assert person.run(starting.outlook, [one]).warnings == ()


def test_a_pane_id_that_was_given_out_again_is_not_followed(person, repo, task, tmux):
    """The agent lives on outside tmux, and its old pane's id now belongs to something else."""
    with subprocess.Popen(["sleep", "600"]) as host:
        event = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": str(repo)}
        environ = {"CLAUDE_PID": str(host.pid), "TMUX_PANE": "%0", "WAYPOST_AGENT": "amber"}
        waypost("hook", "start", "--host", "claude", input=json.dumps(event), env=environ)
        try:
            with pytest.raises(NotFound, match="amber has no tmux pane"):
                person.run(windows.go_to, "amber")
        finally:
            host.kill()
    with pytest.raises(NotFound, match=r"has ended.*claude --resume s"):
        person.run(windows.last_lines, "amber")


def test_in_a_team_a_start_waits_for_the_hubs_grant(person, repo, task, no_hub, monkeypatch):
    with pytest.raises(Refused, match="needs the team's hub"):
        person.run(starting.start, task, host="claude")
    assert not os.path.exists(f"{repo}.worktrees")
    fences = iter((7, 8))
    granting = lambda *_: {"fences": {task: next(fences)}, "holders": {}}  # noqa: E731
    monkeypatch.setattr("waypost.team.link.ask", granting)
    started = person.run(starting.start, task, host="claude")
    with Session.open(started.worktree, started.agent) as arrived:
        arrived.run(starting.take_up, started.agent, task)
    assert (person.run(queries.task, task).claim.holder, list(fences)) == (started.agent, [])
