import json
import os
import subprocess
import sys

import pytest

from tests.support import WAYPOST, waypost, waypost_json
from waypost.briefing.prime import prime
from waypost.hosts.answers import respond
from waypost.hosts.hook_input import Signal
from waypost.operations import claims, handoffs, knowledge, status, tasks
from waypost.session import Arrival, Session
from waypost.work import agents, lookup


def hook(stage, session="s1", host="claude", env=None, **payload):
    """Run the hook as its host would, and return the text that would reach the model."""
    done = waypost(
        "hook", stage, "--host", host, env=env, input=json.dumps({"session_id": session, **payload})
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def name_in(briefing):
    return briefing.split("You are ")[1].split(".")[0]


def shell(session):
    return {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session}


@pytest.fixture
def clocked_hook(person, repo, clock):
    """The hook's own logic, in this process and on the test's clock."""

    def run(stage, session="s1", host="claude", **payload):
        signal = Signal(stage, host, json.dumps({"session_id": session, **payload}).encode())
        with Session.open(
            repo, None, clock, arrival=Arrival("hook", host, session, signal.subagent)
        ) as caller:
            text, receipt = respond(caller, signal)
            caller.heard(receipt)
            return text

    return run


def test_a_killed_agents_replacement_resumes_from_the_start_hook_alone(person):
    passkey = person.run(tasks.create, "Passkey login").id
    release = person.run(tasks.create, "Release 2.4", deps=[passkey]).id
    free = person.run(tasks.create, "Paginate orders", priority=3).id
    first = name_in(hook("start", "s1", source="startup"))
    script = f"""set -e
        {WAYPOST} claim {passkey}
        {WAYPOST} decide "Keep the cookie" --why "Pinned" --rejected "Rename: logs out" --task {passkey}
        {WAYPOST} create "Expiry drops the Secure flag" -t bug --deps discovered-from:{passkey}
        {WAYPOST} checkpoint {passkey} --done "Challenge route" --next "Verify the attestation chain"
        kill -9 $$"""
    killed = subprocess.run(
        ["sh", "-c", script], env=os.environ | shell("s1"), capture_output=True, check=False
    )
    assert killed.returncode == -9
    person.run(tasks.update, passkey, priority=0)

    briefing = hook("start", "s2", source="startup")
    sections = {part.partition("\n")[0]: part for part in briefing.split("\n## ")}
    work = sections["Left in this worktree by another session"]
    assert f"Passkey login  [in progress, {first}]" in work
    assert "Verify the attestation chain" in work
    assert "dev changed priority to P0" in work
    assert "Expiry drops the Secure flag" in work.split("Discovered:")[1]
    assert "Rejected: Rename: logs out" in sections["Decisions: do not re-argue these"]
    assert f"{release}  Release 2.4: waits on {passkey}" in sections["Blocked"]
    assert free in sections["Ready to claim"]

    takeover = work.split("`waypost ")[1].partition("`")[0].split()
    assert waypost_json(*takeover, env=shell("s2"))["assignee"] == name_in(briefing) != first
    late = waypost("close", passkey, "--reason", "All done", env=shell("s1"))
    assert (late.returncode, "kept there as a note" in late.stderr) == (3, True)
    assert person.run(lookup.task, passkey).status == "in_progress"


@pytest.mark.parametrize("env", [{"CLAUDE_PID": "4242424"}, {}])
def test_a_name_outlives_clear_and_is_never_shared(person, env):
    name = name_in(hook("start", "s1", env=env, source="startup"))
    task = waypost_json("claim", person.run(tasks.create, "Task").id, env=shell("s1"))
    other = name_in(hook("start", "other", env={"CLAUDE_PID": "4343434"}, source="startup"))
    hook("end", "s1", env=env, reason="clear")
    assert person.run(lookup.task, task["id"]).claim.state == "working"
    assert name_in(hook("start", "s2", env=env, source="clear")) == name == task["assignee"] != other
    assert waypost_json("remember", "A fact", env=shell("s2"))["author"] == name


def test_a_host_that_gives_its_shells_no_id_is_known_by_its_process(person):
    host = f"""if True:
        import subprocess
        subprocess.run("{WAYPOST} hook start --host gemini", shell=True, input=b'{{"session_id": "g1"}}')
        subprocess.run("GEMINI_CLI=1 {WAYPOST} remember Fact --json", shell=True)"""
    started, remembered = map(json.loads, subprocess.check_output([sys.executable, "-c", host]).splitlines())
    assert remembered["author"] == name_in(started["hookSpecificOutput"]["additionalContext"])
    assert waypost_json("remember", "Other", env={"GEMINI_CLI": "1"})["author"] == "gemini"


def test_a_subagent_gets_its_own_name_and_keeps_its_parent_alive(person, agent, clocked_hook, clock):
    parent = name_in(clocked_hook("start"))
    task = agent(parent).run(claims.claim, person.run(tasks.create, "Task").id).id
    text = clocked_hook("start", agent_id="a1", hook_event_name="SubagentStart")
    assert f"--as {name_in(text)}" in text
    assert name_in(text) != parent
    for _ in range(3):
        clock.advance(minutes=20)
        clocked_hook("tool", agent_id="a1")
    clocked_hook("stop", agent_id="a1")
    assert person.run(lookup.task, task).claim.state == "working"
    assert {one.name: one.state for one in person.run(agents.known)}[name_in(text)] == "lapsed"


def test_a_lease_pauses_between_turns_for_a_day_and_ends_with_the_session(person, agent, clocked_hook, clock):
    task = agent(name_in(clocked_hook("start"))).run(claims.claim, person.run(tasks.create, "Task").id).id
    states = []
    for stage, hours in (("stop", 3), ("prompt", 0), ("stop", 25), ("prompt", 0), ("end", 0)):
        clocked_hook(stage)
        clock.advance(hours=hours)
        states.append(person.run(lookup.task, task).claim.state)
    assert states == ["waiting", "working", "lapsed", "working", "lapsed"]


def test_long_work_without_a_checkpoint_gets_one_reminder(person, agent, clocked_hook, clock):
    me = agent(name_in(clocked_hook("start")))
    task = me.run(claims.claim, person.run(tasks.create, "Task").id).id

    def reminded_after(minutes):
        clock.advance(minutes=minutes)
        return f"waypost checkpoint {task}" in clocked_hook("tool")

    assert [reminded_after(15) for _ in range(4)] == [False, True, False, False]
    me.run(handoffs.checkpoint, task, next="More")
    assert [reminded_after(15) for _ in range(3)] == [False, True, False]


def test_a_host_that_takes_no_text_after_compaction_is_briefed_by_the_next_hook(person, clocked_hook):
    clocked_hook("start", host="gemini")
    assert clocked_hook("start", host="gemini", hook_event_name="PreCompress") == ""
    assert [clocked_hook("tool", host="gemini")[:18] for _ in range(2)] == ["# Waypost briefing", ""]


def test_the_tool_hook_revives_delivers_and_is_otherwise_silent_and_light(person, agent):
    task = agent(name_in(hook("start"))).run(claims.claim, person.run(tasks.create, "Task").id).id
    hook("end", reason="other")
    script = "import sys; from waypost.hosts.hook import run; run(['tool']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], input=b'{"session_id": "s1"}').split()
    assert not {b"peewee", b"click", b"dataclasses", b"datetime"} & set(modules)
    assert person.run(lookup.task, task).claim.expires_at > person.now()
    person.run(status.block, task, reason="Legal review")
    assert [("Stop work" in hook("tool")) for _ in range(2)] == [True, False]


def test_cursor_is_answered_in_its_own_form_and_only_once(person, repo):
    person.run(knowledge.add_invariant, "Never log a token")
    said = json.dumps({"cursor_version": "3", "conversation_id": "c1", "workspace_roots": [str(repo)]})
    reply = json.loads(waypost("hook", "start", "--host", "claude", input=said, cwd=repo.parent).stdout)
    assert "You are cursor-" in reply["additional_context"]
    (repo / ".cursor").mkdir()
    (repo / ".cursor/hooks.json").write_text(
        '{"hooks": {"sessionStart": [{"command": "waypost hook start"}]}}'
    )
    assert waypost("hook", "start", "--host", "claude", input=said).stdout == ""


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["tool"], "not json"),
        (["start"], "[" * 100_000),
        (["prompt"], '{"session_id": 7, "cwd": "/nowhere\\u0000", "agent_id": "\\ud800"}'),
        (["stop"], json.dumps({"session_id": "x" * 5000})),
        (["bogus", "--what"], ""),
        ([], ""),
    ],
    ids=range(6),
)
def test_a_hook_exits_0_whatever_it_is_given(person, arguments, said):
    done = waypost("hook", *arguments, input=said)
    assert done.returncode == 0
    assert "Traceback" not in done.stderr


def test_hooks_are_silent_without_a_store_and_name_no_session_that_never_began(repo):
    assert (hook("start"), hook("tool")) == ("", "")
    assert not (repo / ".git/waypost").exists()
    with Session.create(repo) as person:
        hook("end")
        assert person.run(agents.known) == ()
        assert "You are dev" in person.run(prime).briefing.text


def test_a_damaged_store_is_reported_at_the_start(repo):
    Session.make_store(repo)
    (repo / ".git/waypost/waypost.db").write_bytes(b"garbage" * 1000)
    done = waypost("hook", "start", input="{}")
    assert (done.returncode, "damaged" in done.stdout) == (0, True)
