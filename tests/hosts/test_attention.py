"""Which agents need the person, told from hooks' input as each host sends it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.hosts.test_hooks import clocked_hook, hook, name_in  # noqa: F401
from tests.hosts.test_trail import TOKEN, tool
from tests.support import commit, waypost, waypost_json
from waypost import Agent
from waypost.callers import host_sessions
from waypost.hosts.setup import check
from waypost.hosts.setup.install import install
from waypost.operations import claims, digest, queries, settings, supervision, tasks, verdicts
from waypost.render.digest import markdown
from waypost.system import activity, processes

REQUEST = {"hook_event_name": "PermissionRequest", **tool("Bash", command="make deploy")}
NOTICE = {"hook_event_name": "Notification", "notification_type": "permission_prompt"}
PROMPTS = {
    "claude": (REQUEST, NOTICE),
    "codex": (REQUEST,),
    "gemini": (NOTICE | {"notification_type": "ToolPermission", "details": {"command": "make deploy"}},),
}
FAILS = tool("Bash", command="pytest -q") | {"error": "Exit code 1\n1 failed"}


@pytest.fixture
def begin(person, agent, clocked_hook):  # noqa: F811
    """Start a hooked agent on a new task, and return the task's id."""

    def run(session="s1", host="claude", title="Add VAT"):
        name, task = name_in(clocked_hook("start", session, host)), person.run(tasks.create, title).id
        agent(name).run(claims.claim, task)
        return task

    return run


@pytest.fixture
def fire(clocked_hook, clock):  # noqa: F811
    def run(stage, *payloads, **shared):
        for payload in payloads or ({},):
            said = clocked_hook(stage, **shared, **payload)
            assert stage != "permission" or not said  # a reply could allow the call
            clock.advance(seconds=4)

    return run


def inbox(person):
    return [(one.kind, one.doing.subject) for one in person.run(queries.page, "inbox").items if one.doing]


def doing(person, task):
    return person.run(queries.show, task).doing


@pytest.mark.parametrize("host", PROMPTS)
@pytest.mark.parametrize("ending", ["tool", "stop", "prompt", "end"])
def test_a_prompt_stays_in_the_inbox_and_keeps_its_claim_until_the_next_event(
    person, begin, fire, clock, host, ending
):
    task = begin(host=host)
    fire("permission", *PROMPTS[host], host=host)
    assert inbox(person) == [("prompt", "make deploy")]
    if ending == "tool":
        clock.advance(hours=2)
        assert inbox(person) == [("prompt", "make deploy")]
        assert not person.run(queries.task, task).ready
    fire(ending, tool("Read"), host=host)
    assert inbox(person) == []


def test_a_request_that_nobody_is_shown_never_enters(person, begin, fire, clock):
    begin()
    fire("permission", REQUEST)
    clock.advance(minutes=2)
    assert inbox(person) == []


def test_a_request_that_codex_refuses_by_itself_never_enters(person, begin, fire, tmp_path):
    begin(host="codex")
    fire("permission", REQUEST, host="codex", transcript_path=str(transcript := tmp_path / "rollout.jsonl"))
    transcript.write_text(json.dumps({"output": 'exec_command failed: Rejected("approval request failed")'}))
    assert inbox(person) == []


def test_a_refusal_is_read_from_the_transcript_and_is_no_silence(person, begin, fire, clock, tmp_path):
    task, transcript = begin(), tmp_path / "session.jsonl"
    refusal = '{"type":"tool_result"}\n{"type":"text","text":"[Request interrupted by user for tool use]"}\n'
    transcript.write_text(earlier := refusal + '{"role":"assistant"}\n')
    fire("permission", REQUEST, NOTICE, transcript_path=str(transcript))
    assert inbox(person) == [("prompt", "make deploy")]
    transcript.write_text(earlier + refusal)
    clock.advance(hours=1)
    assert (inbox(person), doing(person, task).state) == ([], "interrupted")


def test_a_prompt_outlasts_the_work_of_a_subagent_and_a_subagents_ends_with_its_own(person, begin, fire):
    begin()
    fire("permission", REQUEST, NOTICE)
    fire("tool", tool("Read"), agent_id="a1")
    assert inbox(person) == [("prompt", "make deploy")]
    fire("tool", tool("Read"))
    fire("permission", REQUEST | {"agent_id": "a1"}, NOTICE)
    assert inbox(person) == [("prompt", "make deploy")]
    fire("tool", tool("Read"), agent_id="a1")
    assert inbox(person) == []


def test_a_long_command_is_neither_a_prompt_nor_silence(person, begin, fire, clock, monkeypatch):
    monkeypatch.setattr(activity, "_LEAST_AGE_SECONDS", 0)
    monkeypatch.setattr(activity, "_LISTING_SECONDS", 1e-6)
    task = begin()
    script = "import subprocess as s; input(); c = s.Popen('cat'); print(flush=True); c.wait()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1, bufsize=0) as host:
        key = processes.key_of(str(host.pid))
        host_sessions.begin(person._store, "claude", "s1", None, cleared=False, process=key, worktree="")
        fire("permission", REQUEST, NOTICE)
        assert inbox(person) == [("prompt", "make deploy")]
        host.stdin.write(b"\n")
        host.stdout.readline()
        assert (inbox(person), doing(person, task).state) == ([], "running")
        fire("tool", tool("Read"))
        clock.advance(minutes=20)
        assert (inbox(person), doing(person, task).state) == ([], "running")
        fire("permission", REQUEST, NOTICE)
    assert inbox(person) == []  # its host has gone
    clock.advance(minutes=10)
    assert inbox(person) == [("silent", "")]


@pytest.mark.parametrize("ending", ["pass", "commit", "prompt", "stop", "other work", "setting"])
def test_one_command_that_keeps_failing_enters_and_leaves(person, begin, fire, repo, ending):
    begin()
    between = tool("Bash", command="grep x y") | {"error": "Exit code 1"}
    fire("tool", FAILS, between, FAILS, tool("Edit", file_path="a.py"), FAILS, FAILS)
    assert inbox(person) == []
    fire("tool", FAILS)
    (first,) = person.run(supervision.holding_work)
    fire("tool", FAILS)
    (again,) = person.run(supervision.holding_work)
    assert (again.kind, again.doing.times, again.created_at) == ("failing", 6, first.created_at)
    match ending:
        case "pass":
            fire("tool", tool("Bash", command="pytest -q"))
        case "commit":
            commit(repo, {"a.py": "1"})
            assert inbox(person) == []
            fire("tool", FAILS)
        case "other work":
            fire("tool", *[tool("Bash", command="ls")] * 10)
        case "setting":
            person.run(settings.change, "stuck_failures", 0)
        case _:
            fire(ending, prompt="Try Decimal")
    assert inbox(person) == []


def test_only_a_hooked_agent_in_mid_turn_is_silent_and_it_ranks_by_all_it_holds_up(
    person, agent, begin, fire, clock
):
    lesser, greater = begin("s1"), begin("s2")
    begin("s3")
    fire("stop", session="s3")
    agent("by-hand").run(claims.claim, person.run(tasks.create, "No hooks").id)
    holder = person.run(queries.task, greater).assignee
    person.run(tasks.create, "Release", deps=[greater])
    agent(holder).run(claims.claim, latest := person.run(tasks.create, "Also").id)
    clock.advance(minutes=9)
    assert inbox(person) == []
    clock.advance(minutes=1)
    items = person.run(queries.page, "inbox").items
    assert [(one.kind, one.id, one.waiting) for one in items] == [
        ("silent", latest, 3),
        ("silent", lesser, 1),
    ]
    assert person.run(verdicts.clear) == ()
    person.run(verdicts.clear, [lesser])
    assert [one.id for one in person.run(queries.page, "inbox").items] == [latest]
    fire("tool", tool("Read"), session="s2")
    clock.advance(minutes=20)
    assert [one.kind for one in person.run(queries.page, "inbox").items] == ["silent", "lapsed", "lapsed"]


def test_a_file_that_two_agents_change_is_flagged_until_one_is_done(person, begin, fire):
    first, second = begin("s1"), begin("s2")
    fire("tool", tool("Edit", file_path="a.py"), tool("Edit", file_path="b.py"), session="s1")
    fire("tool", tool("Edit", file_path="a.py"), session="s2")
    assert [(one.path, one.task) for one in doing(person, first).shared] == [("a.py", second)]
    assert [(one.path, one.task) for one in doing(person, second).shared] == [("a.py", first)]
    person.run(claims.release, second)
    assert doing(person, first).shared == ()


def test_an_agent_with_no_claim_is_free_unless_it_is_at_work(person, begin, fire):
    begin("s1")
    fire("start", session="s2")
    assert len(person.run(supervision.free_agents)) == 1
    fire("tool", tool("Edit", file_path="a.py"), session="s2")
    assert person.run(supervision.free_agents) == ()
    fire("stop", session="s2")
    assert len(person.run(supervision.free_agents)) == 1
    fire("end", session="s2")
    assert person.run(supervision.free_agents) == ()


def test_every_door_tells_of_a_prompt_with_its_credential_masked(person, agent, begin, fire, clock):
    clock.advance(minutes=-1)
    task = begin(host="codex")
    fire("permission", REQUEST | tool("Bash", command=f"deploy {TOKEN}"), host="codex")
    for command in (["inbox"], ["agents"], ["show", task]):
        text = waypost(*command).stdout
        assert "asks permission for “deploy" in text and TOKEN not in text
    assert waypost_json("inbox")["items"][0]["doing"]["state"] == "prompt"
    with Agent("orchestrator") as python:
        assert [one.doing.task for one in python.agents() if one.doing.stuck] == [task]
        assert [one.kind for one in python.inbox()] == ["prompt"]
    hook("tool", host="codex", **tool("Read"))  # by the short cut
    assert waypost_json("inbox")["items"] == []


@pytest.mark.parametrize("host", PROMPTS)
def test_the_check_names_the_events_that_an_earlier_setup_lacks(repo, host):
    file = next(Path(one.path) for one in install(str(repo), host) if "waypost hook" in read(one.path))
    kept = json.loads(file.read_text())
    lacked = [event for event in ("PermissionRequest", "Notification") if kept["hooks"].pop(event, None)]
    file.write_text(json.dumps(kept))
    (found,) = (one for one in check.findings(str(repo), host) if one.subject == "hooks")
    assert found.state == "todo"
    assert f"lack {', '.join(lacked)}, so permission prompts miss the Inbox" in found.message


def read(path):
    return Path(path).read_text() if Path(path).is_file() else ""


def test_the_digest_says_why_an_agent_is_stuck(person, begin, fire):
    task = begin()
    fire("permission", *PROMPTS["claude"])
    found = person.run(digest.digest)
    assert ([one.id for one in found.stuck.items], found.needs_you.total) == ([task], 0)
    assert "asks permission for “make deploy”" in markdown(found)
