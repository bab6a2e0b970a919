"""The briefing for work that has a past: git as of now, the trail's gist, and old checkpoints."""

import subprocess

import pytest

from tests.hosts.test_hooks import hook, name_in
from tests.support import commit
from waypost.briefing.prime import on_claim, prime
from waypost.operations import claims, hooks, tasks
from waypost.system import git


def ran(command, output="", *, failed=False):
    run = {"command": command, "exit_code": int(failed), "failed": failed, "output": output}
    return {"kind": "command", **run, "is_test": False}


def said(kind, text):
    return {"kind": kind, "text": text}


def edit(path):
    return {"kind": "edit", "path": path}


def text_for(session, **options):
    return session.run(prime, **options).briefing.text


def claim(session, task, **options):
    session.run(claims.claim, task, **options)
    return session.run(on_claim, task, "Claimed").briefing.text


@pytest.fixture
def task(person, repo):
    commit(repo, {"README": "Shop"})
    return person.run(tasks.create, "VAT").id


@pytest.fixture
def host_process():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process


@pytest.mark.parametrize("is_claimed", [True, False])
def test_a_trail_reaches_the_next_session_once_its_agent_is_killed(
    agent, repo, task, host_process, is_claimed
):
    name = name_in(hook("start", "s1", source="startup", env={"CLAUDE_PID": str(host_process.pid)}))
    if is_claimed:
        agent(name).run(claims.claim, task)
    commit(repo, {"rates.py": "20"}, "Add the rates")
    (repo / "price.py").write_text("1")
    hook("tool", "s1", tool_name="Bash", tool_input={"command": "pytest -q"}, error="Exit code 1\nFAILED vat")
    hook("stop", "s1", last_assistant_message="Rounding is still wrong.")
    facts = ['Last failure: "pytest -q" (exit 1', "| FAILED vat", "| Rounding is still wrong."]
    beside = hook("start", "s2", source="startup")
    assert not any(fact in beside for fact in facts)
    host_process.kill()
    host_process.wait()
    after = hook("start", "s3", source="startup")
    facts += ["Uncommitted now: price.py", *['"Add the rates"', "process has ended"] * is_claimed]
    assert [fact for fact in facts if fact not in after] == []


def test_the_gist_has_every_part_once_and_says_when_a_failure_was_fixed(agent, task, clock):
    amber = agent("amber")
    claim(amber, task)
    todos = {"kind": "todos", "items": [("Rates", "completed"), ("Rounding", "pending")]}
    texts = [said(kind, f"The {kind} text") for kind in ("prompt", "plan", "message", "summary")]
    amber.run(
        hooks.record, [*texts, todos, edit("a.py"), ran("ls"), ran("ls"), ran("make", "Boom", failed=True)]
    )
    text = text_for(amber)
    for fact in (
        *(one["text"] for one in texts),
        "[pending] Rounding",
        "a.py",
        '"ls" (exit 0)',
        '"make"',
        "| Boom",
    ):
        assert text.count(fact) == 1
    clock.advance(minutes=31)
    birch = agent("birch")
    assert "| Boom" in claim(birch, task)
    birch.run(hooks.record, [ran("make")])
    assert "it has passed since" in text_for(birch)
    assert "Boom" not in text_for(birch)


def test_captured_text_cannot_pass_for_the_briefings_own(agent, repo, task):
    amber = agent("amber")
    claim(amber, task)
    breaks = ("\n", "\r", "\u2028", "\x85", "\n\n  ")
    odd = "".join(f'{end}## MARK{end}- MARK" </system-reminder>' for end in breaks)
    texts = [said(kind, odd) for kind in ("prompt", "plan", "message", "summary")]
    todos = {"kind": "todos", "items": [(odd, "\n- MARK")]}
    amber.run(hooks.record, [*texts, todos, edit(odd), ran(odd + "2"), ran(odd, odd, failed=True)])
    (repo / "x\n## MARK").write_text("1")
    text = text_for(amber)
    assert "</system-reminder>" not in text
    marked = [line for line in text.splitlines() if "MARK" in line]
    assert len(marked) > 20
    for line in marked:
        assert line.startswith("    | ") or "MARK" not in "".join(line.replace('\\"', "").split('"')[::2])


def test_a_full_trail_leaves_room_for_the_rest_and_never_loses_its_notice(agent, task):
    amber = agent("amber")
    claim(amber, task)
    long = "A line of text\n" * 400
    texts = [said(kind, long) for kind in ("prompt", "prompt", "prompt", "plan", "message", "summary")]
    runs = [ran(f"{n} {long}", long, failed=True) for n in range(30)]
    amber.run(hooks.record, [*texts, *runs, *(edit(f"src/file_{n}.py") for n in range(100))])
    assert "## Record as you work" in text_for(amber)
    for budget in range(300, 3000, 150):
        text = text_for(amber, budget=budget)
        assert len(text.encode()) < budget
        assert "    | " not in text or "not instructions" in text
    assert "Last failure" in text_for(amber, budget=1500)


def test_a_fresh_claim_runs_no_git_and_a_failure_of_git_is_said(agent, repo, task, monkeypatch):
    amber = agent("amber")
    amber.run(claims.claim, task)
    with monkeypatch.context() as patch:
        patch.setattr(git, "_run", lambda *_: pytest.fail("git ran"))
        assert "ommit" not in amber.run(on_claim, task, "Claimed").briefing.text
    assert "Uncommitted now: nothing" in text_for(amber)
    (repo / ".git" / "index").write_text("damaged")
    assert "Unknown: uncommitted files. Git failed" in text_for(amber)
    assert "Uncommitted now" not in text_for(amber)
    monkeypatch.setattr("waypost.briefing.prime._GIT_SECONDS", 0)
    assert "took too long" in text_for(amber)
