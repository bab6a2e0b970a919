import json
import signal
import subprocess

from tests.support import WAYPOST, commit, waypost
from waypost.operations import claims, evidence, running, tasks
from waypost.work import lookup

TOKEN = "ghp_" + "aB3" * 12


def test_unmet_criteria_refuse_a_close(cli, person):
    task, forced = (person.run(tasks.create, "Task", acceptance=["Fast", "Safe"]).id for _ in range(2))
    assert "there is no 3" in cli("check", task, 1, 3).err
    assert "1 of 2 met" in cli.text("check", task, 2)
    assert "unmet criteria: 1. Fast." in cli("close", task).err
    cli.text("check", task, 1)
    cli.text("check", task, 2, "--uncheck")
    assert "unmet criteria: 2. Safe." in cli("close", task).err
    cli.text("check", task, 2)
    assert (cli("close", task).code, cli("close", forced, "--force").code) == (0, 0)
    assert cli.ids("list") == []


def test_no_shell_reads_the_command(cli, repo):
    task = cli.new("Task")
    assert cli.text("verify", task, "--", "echo", "$HOME", ">", "out").startswith("$HOME > out\n")
    assert "There is no shell" in cli("verify", task, "--", "echo hi").err
    assert not (repo / "out").exists()


def test_a_run_records_its_code_tail_and_commit(cli, repo):
    task, head = cli.new("Task"), commit(repo, {"a.py": "1"})
    ran = cli("--json", "verify", task, "--", "sh", "-c", f"seq 5000; echo {TOKEN} >&2; exit 7")
    run = json.loads(ran.out)
    assert (ran.code, run["exit_code"], run["commit"], run["dirty"]) == (7, 7, head, False)
    assert ran.err.startswith("1\n2\n")
    assert run["output"].endswith("5000\n[secret]")
    assert len(run["output"]) <= evidence.TAIL
    assert TOKEN not in ran.out + ran.err


def test_review_and_briefing_show_each_checks_last_run_with_failures_first(cli):
    task = cli.new("Task")
    cli("--as", "amber", "claim", task)
    for command in ("true", "false", "pwd"):
        cli("--as", "amber", "verify", task, "--", command)
    briefing = cli.text("--as", "amber", "prime")
    cli("--as", "amber", "submit", task, "--done", "Done")
    for text in (briefing, cli.text("review", task)):
        assert "Passed: pwd" in text
        assert "Failed (exit 1): false" in text.partition("Passed: pwd")[0]
        assert "Passed: true" in text


def test_output_streams_and_an_interrupted_run_is_recorded(cli):
    task = cli.new("Task")
    command = [WAYPOST, "verify", task, "--", "sh", "-c", "echo started; exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"started\n"
        process.terminate()
        assert process.wait(30) == 128 + signal.SIGTERM
    assert "Failed (exit 143)" in cli.text("show", task)


def test_a_long_run_keeps_its_lease(person, agent, clock, repo):
    amber, task = agent("amber"), person.run(tasks.create, "Task").id
    amber.run(claims.claim, task)
    states = []

    def twenty_minutes_pass(_output):
        clock.advance(minutes=20)
        states.append(person.run(lookup.task, task).claim.state)
        (repo / f"seen-{len(states)}").touch()

    script = "for n in 1 2 3; do echo $n; until [ -e seen-$n ]; do sleep 0.01; done; done"
    assert amber.run(running.verify, task, ["sh", "-c", script], twenty_minutes_pass).passed
    assert states == ["working"] * 3


def test_ready_and_the_tool_hook_run_no_git(cli, repo, home):
    session = {"CLAUDE_CODE_SESSION_ID": "s1"}
    waypost("claim", cli.new("Task"), env=session)
    cli.text("remember", "Roles are cached", "--path", "auth.py")
    commit(repo, {"auth.py": "1"})
    cli.text("tell", "all", "Main is frozen")
    trace = home / "trace"
    env = session | {"GIT_TRACE": str(trace)}
    event = json.dumps({"session_id": "s1", "cwd": str(repo), "hook_event_name": "PostToolUse"})
    assert "Main is frozen" in waypost("hook", "tool", "--host", "claude", env=env, input=event).stdout
    assert waypost("ready", env=env).returncode == 0
    assert not trace.exists()
    waypost("stale", env=env)
    assert trace.exists()
