"""What the hooks keep of an agent's work, from input shaped as each host sends it."""

import json

import pytest

from tests.hosts.test_hooks import clocked_hook, hook, name_in  # noqa: F401
from tests.support import waypost
from waypost.db import trail as stored
from waypost.operations import claims, settings, tasks
from waypost.work import trails

TOKEN = "ghp_" + "aB3" * 12
FAILURE = "FAILED tests/test_price.py::test_vat"
PATCH = "*** Begin Patch\n*** Update File: src/price.py\n@@\n-1\n+2\n*** End Patch\n"


def tool(name, response=None, **given):
    return {"tool_name": name, "tool_input": given, "tool_response": response or {}}


# For each host: an edit, a failing test, a todo list, and the key of its last message.
WORK = {
    "claude": (
        tool("Edit", file_path="REPO/src/price.py"),
        tool("Bash", command="pytest -q") | {"error": f"Exit code 1\n{FAILURE}"},
        tool("TodoWrite", todos=[{"content": "Add VAT", "status": "in_progress"}]),
        "last_assistant_message",
    ),
    "codex": (
        tool("apply_patch", "Success.", command=PATCH),
        tool("Bash", FAILURE, command="pytest -q"),
        tool("update_plan", plan=[{"step": "Add VAT", "status": "in_progress"}]),
        "last_assistant_message",
    ),
    "gemini": (
        tool("replace", file_path="src/price.py"),
        tool(
            "run_shell_command",
            {"llmContent": f"Output: {FAILURE}\nExit Code: 1\nProcess Group", "returnDisplay": FAILURE},
            command="pytest -q",
        ),
        tool("write_todos", todos=[{"description": "Add VAT", "status": "in_progress"}]),
        "prompt_response",
    ),
}


@pytest.mark.parametrize("host", WORK)
def test_each_hosts_work_is_kept_on_its_task_with_what_came_before_the_claim(person, agent, repo, host):
    *calls, message = WORK[host]
    name, task = name_in(hook("start", host=host)), person.run(tasks.create, "VAT").id
    hook("prompt", host=host, prompt="<hook_context>Our briefing</hook_context>\nAdd VAT to prices")
    agent(name).run(claims.claim, task)
    for call in calls:
        assert hook("tool", host=host, **json.loads(json.dumps(call).replace("REPO", str(repo)))) == ""
    hook("stop", host=host, **{message: "Rounding is still wrong."})
    (trail,) = person.run(trails.everyones)
    assert (trail.agent, trail.task, trail.worktree) == (name, task, str(repo))
    assert [one.path for one in trail.files] == ["src/price.py"]
    assert (trail.failure.command, trail.failure.output, trail.test.failed) == ("pytest -q", FAILURE, True)
    assert trail.failure.exit_code == (None if host == "codex" else 1)
    assert [(one.text, one.state) for one in trail.todos] == [("Add VAT", "in_progress")]
    assert [one.text for one in (*trail.prompts, trail.message)] == [
        "Add VAT to prices",
        "Rounding is still wrong.",
    ]


def test_plans_summaries_and_single_todos_are_kept_and_the_hosts_own_chatter_is_not(person, clocked_hook):  # noqa: F811
    clocked_hook("tool", **tool("ExitPlanMode", {"plan": "1. Raise it"}))
    for key in "12":
        clocked_hook("tool", **tool("TaskCreate", {"task": {"id": key}}, subject=f"Step {key}"))
    clocked_hook("tool", **tool("TaskUpdate", taskId="1", status="completed"))
    clocked_hook("tool", **tool("Edit", file_path="missing.py") | {"error": "No such file"})
    clocked_hook("prompt", prompt="<task-notification>done</task-notification>")
    clocked_hook("stop", last_assistant_message="API Error", hook_event_name="StopFailure")
    clocked_hook("stop", compact_summary="<summary>We raised it</summary>")
    (trail,) = person.run(trails.everyones)
    assert (trail.plan.text, trail.summary.text) == ("1. Raise it", "We raised it")
    assert [(one.text, one.state) for one in trail.todos] == [("Step 1", "completed"), ("Step 2", "pending")]
    assert (trail.files, trail.prompts, trail.message) == ((), (), None)


def test_a_failure_counts_its_repeats_until_the_command_passes(person, clocked_hook):  # noqa: F811
    for _ in range(3):
        clocked_hook("tool", **WORK["claude"][1])
        clocked_hook("tool", **tool("Bash", {"stdout": "ok"}, command="grep -r pytest ."))
    (trail,) = person.run(trails.everyones)
    assert (trail.failure.times, trail.failure.fixed, trail.test.command) == (3, False, "pytest -q")
    clocked_hook("tool", **tool("Bash", {"stdout": "1 passed"}, command="pytest -q"))
    (trail,) = person.run(trails.everyones)
    assert (trail.failure.fixed, trail.test.failed, trail.test.output) == (True, False, "1 passed")


@pytest.mark.parametrize("before", [0, 290, 1480])
def test_credentials_are_masked_even_where_the_cut_falls_inside_one(person, clocked_hook, before):  # noqa: F811
    padding = "x" * before
    clocked_hook("prompt", prompt=f"{padding} {TOKEN}")
    clocked_hook("tool", **tool("Bash", command=f"{padding} {TOKEN}") | {"error": f"{TOKEN} {padding}"})
    (file,) = (person.folder / "trail").iterdir()
    assert "aB3" not in file.read_text()
    assert "ghp_" not in file.read_text()


def test_it_stays_on_this_machine_and_can_be_switched_off(person, tmp_path):
    hook("start")
    hook("prompt", prompt="A private remark")
    assert waypost("backup", tmp_path / "copy.db").returncode == 0
    assert b"private remark" not in (tmp_path / "copy.db").read_bytes()
    assert "private remark" not in waypost("export", "-o", "-").stdout
    person.run(settings.change, "trail", "false")
    hook("prompt", prompt="Another")
    hook("tool", **WORK["claude"][1])
    assert not [trail for trail in person.run(trails.everyones) if trail.commands or len(trail.prompts) > 1]


def test_it_is_bounded_by_count_size_and_age(person, clock, monkeypatch):
    monkeypatch.setattr(stored, "MOST_TRAILS", 3)

    def size_after(calls):
        for number in calls:
            long = f"{number:06} " * 2000
            seen = [{"kind": kind, "text": long} for kind in ("prompt", "plan", "message", "summary")]
            seen += [
                {"kind": "edit", "path": long},
                {"kind": "todo", "id": long, "text": long, "state": "open"},
            ]
            run = {"command": long, "exit_code": 1, "failed": True, "output": long, "is_test": True}
            agent = f"agent-{number // 110:03}"
            clock.advance(seconds=1)
            stored.record(
                str(person.folder), agent, None, "/", int(clock() * 1000), [*seen, {"kind": "command", **run}]
            )
        return sum(file.stat().st_size for file in (person.folder / "trail").iterdir())

    assert size_after(range(330)) == size_after(range(330, 550)) < 3 * 80_000
    clock.advance(days=stored.DAYS_KEPT + 1)
    assert person.run(trails.everyones) == ()
    size_after([999])
    assert len([*(person.folder / "trail").iterdir()]) == 1


def test_input_of_any_shape_and_a_damaged_trail_do_no_harm(person, clocked_hook):  # noqa: F811
    names = ("Bash", "Edit", "apply_patch", "TodoWrite", "TaskUpdate", "ExitPlanMode", "exit_plan_mode")
    keys = ("command", "file_path", "todos", "plan", "taskId", "llmContent", "returnDisplay", "error")
    for name in names:
        for odd in (None, 3, "\ud800\0", [None, {}], {"status": []}):
            clocked_hook("tool", tool_name=name, tool_input=odd, tool_response=odd)
            clocked_hook("tool", **tool(name, dict.fromkeys(keys, odd), **dict.fromkeys(keys, odd)))
    (file,) = (person.folder / "trail").iterdir()
    file.write_text('{"at": ')
    clocked_hook("prompt", prompt="Go on")
    assert [one.text for one in person.run(trails.everyones)[0].prompts] == ["Go on"]
