"""`plan show` and `plan list`."""

from itertools import pairwise

from tests.tui import migration
from waypost.db.tables import LinkRow, TaskRow
from waypost.operations import claims, plans, status
from waypost.views import plan_graph


def test_a_run_is_told_from_its_events(repo):
    with migration.build(repo) as dev:
        detail = dev.run(plans.show, dev.run(plans.listed).items[0].id)
    title = {step.id: step.title for step in detail.steps}
    assert (detail.record.closed_count, detail.record.step_count) == (3, 11)
    assert [title[one].split()[-3] for one in detail.ready_steps] == ["pages", "jobs", "in"]
    assert [title[one].split()[0] for one in detail.critical_path] == ["Move", "Compare", "Switch", "Drop"]
    assert [
        (one.kind, one.actor, one.until and (one.until - one.at).seconds // 60, one.text)
        for one in detail.timeline
    ] == [
        ("held", "claude-amber", 14, "closed"),
        ("held", "claude-amber", 9, "handed off"),
        ("handoff", "claude-amber", None, "to codex-birch, next: Add the index"),
        ("held", "codex-birch", 6, "closed"),
        ("held", "claude-amber", 19, "submitted"),
        ("failed", "claude-amber", None, "pytest tests/policy (exit 1, reported)"),
        ("sent_back", "dev", None, "Deny must win over allow"),
        ("held", "claude-amber", 8, "submitted"),
        ("held", "gemini-cedar", None, ""),
        ("closed", "dev", None, "approved"),
        ("held", "codex-birch", None, ""),
    ]


def test_a_lapsed_claim_stops_its_clock_and_can_run_again(person, agent, clock):
    plan, step = person.run(migration.make, "Plan", [("Only", ())])
    agent("amber").run(claims.claim, step)
    clock.advance(days=2)
    detail = person.run(plans.show, plan)
    (held,) = detail.timeline
    assert (detail.steps[0].state, detail.ready_steps, held.text) == ("lapsed", (step,), "lapsed")
    assert (held.until - held.at).days == 0


def test_nested_epics_outside_blockers_and_the_last_close(cli):
    plan, other = cli.new("Launch \x1b[31m", "-t", "epic"), cli.new("Legal")
    assert "To add a step" in cli.text("plan", "show", plan)
    first = cli.new("Design", "--parent", plan)
    inner = cli.new("Build", "-t", "epic", "--parent", plan, "--deps", first)
    part = cli.new("API", "--parent", inner, "--deps", other)
    shown = cli.json("plan", "show", plan)
    assert [(one["id"], one["after"]) for one in shown["steps"]] == [
        (first, []),
        (part, [first]),
        (inner, [first, part]),
    ]
    assert (shown["id"], shown["critical_path"], shown["ready_steps"]) == (plan, [first, part], [first])
    text = cli.text("plan", "show", plan)
    assert f"waits on {other} outside the plan" in text
    assert "\x1b" not in text
    assert "Showing 1 to 2 of 3" in cli.text("plan", "show", plan, "-n", 2)
    assert f"waypost plan show {inner}" in cli("plan", "show", part).err

    assert "All steps" not in cli.text("close", first, other)
    assert f"All steps of {inner} (Build) are closed" in cli.text("close", part)
    assert f"All steps of {plan}" in cli.text("close", inner)
    assert "[all 3 steps closed]" in cli.text("plan", "list")
    assert (cli.ids("plan", "list"), cli.ids("plan", "list", "--all")) == ([plan], [plan, inner])


def test_runs_of_a_workflow_are_listed_together(cli, person):
    runs = [
        person.run(migration.make, "Release", [], workflow="release", variables={"version": version})[0]
        for version in ("1", "2")
    ]
    person.run(migration.make, "Other", [])
    person.run(status.close, runs[:1])
    assert cli.ids("plan", "list", "--workflow", "Release") == runs[::-1]
    assert "(release version=2)" in cli.text("plan", "list", "rele")


def test_loops_that_a_merge_left_are_named(cli, person):
    plan, one, two, three = person.run(migration.make, "Knot", [("A", ()), ("B", (0,)), ("C", (1,))])

    def tangle(call):
        with call.writing():
            link = {"source": one, "type": "blocks", "target": two}
            call.emit(LinkRow, LinkRow.identity(*link.values()), "link", link, one)
            call.emit(TaskRow, plan, "update", {"parent": three})

    person.run(tangle)
    steps = cli.json("plan", "show", plan)["steps"]
    assert {step["id"]: step["in_loop"] for step in steps} == {one: True, two: True, three: False}
    assert "in a loop" in cli.text("plan", "show", plan)
    assert cli.json("plan", "list")["items"][0]["step_count"] == 3


def test_depth_is_no_limit():
    names = [f"s{number}" for number in range(5000)]
    nested = plan_graph.build("s0", {name: [names[at + 1]] for at, name in enumerate(names[:-1])}, {})
    assert list(nested.after) == names[:0:-1]
    chain = plan_graph.build("plan", {"plan": names}, {a: [b] for a, b in pairwise(names)})
    assert plan_graph.longest_chain(chain.after, set(names), ()) == names[::-1]


def test_a_limit_shortens_the_json_as_it_does_the_text(cli, person):
    plan = person.run(plans.create, "# P\n" + "1. A\n" * 5, source="a.md")
    ids = [step.id for step in plan.steps]
    for step in ids[:3]:
        cli.json("close", step)
    short, whole = (cli.json("plan", "show", plan.id, "-n", limit) for limit in ("2", "0"))
    assert [step["id"] for step in whole["steps"]] == ids
    assert [step["id"] for step in short["steps"]] == ids[2:4]
    assert short["timeline"] == whole["timeline"][-2:]
    assert (short["step_count"], short["timeline_count"]) == (5, 3)
