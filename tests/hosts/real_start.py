"""Does an agent that `waypost start` opens get its briefing and its claim, in the real hosts' interfaces?"""

import json

from tests.hosts.real_hosts import host, model, on, output, prefix, task  # noqa: F401
from tests.hosts.rig.terminal import Terminal
from tests.support import git, waypost_json
from tests.tmux import AWKWARD
from waypost.operations import windows
from waypost.session import Session


@on("claude", "codex", "gemini")
def test_two_started_agents_each_hold_their_own_task(host, model, repo, monkeypatch):  # noqa: F811
    """The set-up is not committed, and the second Codex finds the first one's server running."""
    waypost_json("setup", host.name)
    host.trust_hooks()
    if host.name == "gemini":
        trusted = dict.fromkeys((str(repo), f"{repo}.worktrees"), "TRUST_FOLDER")
        (host.home / ".gemini/trustedFolders.json").write_text(json.dumps(trusted))
    with Terminal(host) as terminal, Session.open() as person:
        host.environ["TMUX"] = terminal.tmux("display-message", "-p", "#{socket_path},1,0").strip()
        monkeypatch.setenv("TMUX", host.environ["TMUX"])
        for number, title in enumerate((AWKWARD, "/quit")):
            description = f"Detail number {number}"
            made = json.loads(output(host.run("waypost", "create", "--json", "-d", description, "--", title)))
            heard = model.script(host.shell("waypost whoami"))
            started = json.loads(
                output(host.run("waypost", "start", made["id"], "--host", host.name, "--json"))
            )
            print(started)
            terminal.until_shown(started["pane"], "The script has ended.")
            assert f"{made['id']}: {made['title']}" in heard[0].text
            assert description in heard[0].text
            assert started["agent"] in heard[1].latest
            assert waypost_json("show", made["id"])["claim"]["holder"] == started["agent"]
            assert "The script has ended." in "\n".join(person.run(windows.last_lines, started["agent"]))
            assert git(started["worktree"], "status", "--porcelain") == ""
    assert not [*repo.parent.rglob("ran")]


@on("claude", "codex")
def test_the_pane_of_an_agent_opened_by_hand_is_found(host, model, task):  # noqa: F811
    with Terminal(host) as terminal, Session.open() as person:
        terminal.until_shown(terminal.open(host.name, "Hello."), "The script has ended.")
        (agent,) = waypost_json("agents")["items"]
        assert "The script has ended." in "\n".join(person.run(windows.last_lines, agent["name"]))
