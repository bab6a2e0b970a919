"""Creating a plan: what is written, in what order, and what is refused."""

import json
import re
from pathlib import Path

import pytest

from tests.support import commit, waypost
from waypost import limits
from waypost.db import journal
from waypost.errors import BadInput, NotFound, SecretFound, WaypostError
from waypost.hints import Hint
from waypost.knowledge import documents
from waypost.operations import documents as documents_operations
from waypost.operations import status, tasks
from waypost.operations.plans import create
from waypost.operations.undo import undo
from waypost.work import lookup

MANUAL = (Path(__file__).parents[2] / "docs" / "plans.md").read_text(encoding="utf-8")
EXAMPLE, WORKFLOW = (found[2] for found in re.finditer(r"(?ms)^(`{3,})markdown\n(.*?)^\1$", MANUAL))


def events(session):
    return session.run(lambda call: journal.last_seq(call.store))


def in_list_order(session, where):
    query = f"SELECT title FROM tasks WHERE {where} ORDER BY place, id"
    return session.run(lambda call: [title for (title,) in call.store.sql(query)])


def unnamed(task):
    return {name: value for name, value in vars(task).items() if name not in ("id", "steps")}


def test_the_manuals_example_is_previewed_made_and_undone(person, repo):
    commit(repo, {"docs/policies.md": "# Policies"})
    before = events(person)
    preview = person.run(create, EXAMPLE, source="plan.md", dry_run=True)
    assert (preview.id, events(person)) == (None, before)

    plan, warnings = person.ask(create, EXAMPLE, source="plan.md")
    assert not warnings
    assert [*map(unnamed, (plan, *plan.steps))] == [*map(unnamed, (preview, *preview.steps))]
    epic = person.run(lookup.task, plan.id)
    tables, engine, manual, switch = (person.run(lookup.task, step.id) for step in plan.steps)
    assert (epic.type, epic.title, plan.workflow) == ("epic", "Move from roles to policies", None)
    assert epic.description.startswith("Replace every role check")
    assert "## Background\n\nRoles are" in epic.description and "## Risks\n\nSessions" in epic.description
    assert [one.text for one in tables.acceptance] == [
        "The migration runs forwards and backwards",
        "Every role has a matching policy",
    ]
    assert engine.prompt.endswith("```python\ndef allowed(user, action, resource) -> bool: ...\n```")
    assert (engine.paths, engine.priority, manual.type) == (("src/policy/**", "tests/policy/**"), 1, "chore")
    assert (switch.parent, switch.blocked_by) == (epic.id, (engine.id, manual.id))
    assert [one.file for one in person.run(documents.on, switch.id)] == ["docs/policies.md"]
    assert in_list_order(person, "offered") == [tables.title]

    person.run(undo)
    assert in_list_order(person, "true") == []


def test_steps_made_in_one_millisecond_keep_their_order(person):
    titles = [f"Move table {number}" for number in range(60, 0, -1)]
    person.run(create, "# Move\nParallel: yes\n\n" + "".join(f"1. {one}\n" for one in titles), source="a.md")
    assert in_list_order(person, "offered") == titles


def test_a_plan_and_its_steps_can_wait_on_existing_tasks_and_share_documents(person, repo):
    commit(repo, {"docs/api.md": "# API"})
    gate, other = (person.run(tasks.create, title) for title in ("Gate", "Other"))
    spec = person.run(documents_operations.add, "Spec", text="Words")
    text = f"# P\nAfter: {gate.id}\n\n1. A\n   Read: [API](api.md#auth)\n2. B\n   After: {other.id}\n"
    for _ in range(2):
        plan = person.run(create, text, source="docs/plan.md", documents=[spec.id])
    first, second = (person.run(documents.on, step.id) for step in plan.steps)
    assert ([one.title for one in first], [one.id for one in second]) == (["api.md", "Spec"], [spec.id])
    assert len(first[0].tasks) == 2  # one pointer, for both plans
    assert in_list_order(person, "offered") == ["Gate", "Other"]
    person.run(status.close, [gate.id])
    assert in_list_order(person, "offered") == ["Other", "A", "A"]


def test_a_workflow_keeps_its_name_and_values(person):
    plan, warnings = person.ask(create, WORKFLOW, source="Stdin", variables={"version": "2.1"})
    assert (plan.title, plan.steps[0].title, warnings) == ("Release 2.1", "Tag main as v2.1", ())
    assert plan.steps[1].acceptance == ("`pip download shop==2.1` works",)
    row = person.run(lookup.require, plan.id)
    assert (row.workflow, row.variables) == ("release", {"version": "2.1", "branch": "main"})
    with pytest.raises(BadInput, match=r"line 7: \{\{version\}\} has no value"):
        person.run(create, WORKFLOW, source="Stdin")
    with pytest.raises(BadInput, match=r"never uses the variable verison.*It uses: version, branch"):
        person.run(create, WORKFLOW, source="Stdin", variables={"version": "1", "verison": "1"})


def test_a_value_is_only_ever_text(person):
    value = "a, b\n```\n## Step 7: Sneak\nAfter: none\n- [ ] {{x}} \\1"
    text = "# P\n## Step 1: A\n## Step 2: B {{x}}\n{{x}}\n\nPaths: {{x}}\n## Step 3: C\n"
    plan = person.run(create, text, source="flows/sneak.md", variables={"x": value})
    step = plan.steps[1]
    assert [one.after for one in plan.steps] == [(), (1,), (2,)]
    assert (plan.workflow, step.prompt, step.acceptance, len(step.paths)) == ("sneak", value, (), 1)
    for value in ("none", "1", "A"):
        with pytest.raises(BadInput, match="line 4: The value of"):
            person.run(create, "# P\n1. A\n2. B\n   After: {{x}}", source="a.md", variables={"x": value})


def test_code_keeps_its_own_braces(person):
    code = "```\n${HOME} ${x} ${{ x }} {{ a.b }} {{ other }} %s\n```"
    text = "# P\n## Step 1: \\{{x}} {{ x }}\n" + code % "\\{{x}} {{x}}"
    plan, warnings = person.ask(create, text, source="a.md", variables={"x": "1"})
    assert (plan.steps[0].title, plan.steps[0].prompt) == ("{{x}} 1", code % "{{x}} 1")
    assert [one.partition(". ")[0] for one in warnings] == [
        "a.md, line 4: {{other}} is in code and was left as written",
        "a.md, line 4: {{x}} is in code and was filled in",
    ]


BAD = {
    "# P\n\nOnly words.": "line 1: This plan has no steps",
    "# P\n## Step 1\n## Step 2: B": "line 2: This step has no title",
    "# P\n1. A\n2. \n3. C": "line 3: This step has no title",
    "# P\n1. A\n2. B\n2. C": "line 4: Step 2 is already on line 3",
    "# P\n1. A\n2. B\n   After: 1, 7": "line 4: '7' is no step",
    "# P\n1. A\n2. B\n   After:\n   - A\n   - wp-gone": "line 6: 'wp-gone' is no step",
    "# P\nAfter: wp-gone\n\n1. A": "line 2: No task has the id",
    "# P\n1. A\n   After: 1": "line 3: These steps wait in a loop: 1 after 1.",
    "# P\n1. A\n   After: 3\n2. B\n3. C": "line 3: These steps wait in a loop: 1 after 3 after 2 after 1. A",
    "# P\n## Step 1: A\n```\n## Step 2: B": "line 3: This code fence is never closed",
    "# P\n## Step 1: A\n<!--\n## Step 2: B": "line 3: This comment is never closed",
    "# P\n1. A\n" + "- " * 40 + "x\n\n2. B": "line 3: This is nested too deeply",
    "# P\n1. A\n   Priority: 1\n   Priority: 2": "line 4: Line 3 gives another priority",
    "# P\n1. A\n2. " + "b" * 501: "line 3: The title has 501 characters",
    "# P\n1. A\n   Read: docs/gone.md": "line 3: 'docs/gone.md' is neither",
    "# P\n1. A\n   Read: .git/config": "line 3: .*outside the project",
    "# P\n1. A\n" + "   - [ ] x\n" * 201: "line 203: A record takes at most 200",
    "# P\n" + "1. A\n" * (limits.STEPS + 1): "line 1002: A plan takes at most 1,000 steps",
    "# P\n1. A" + "\n" * limits.PLAN_LINES + "b": "line 50001: A plan takes at most 50,000 lines",
    "# P\n1. A\n" + "b" * (limits.TEXT + 1): "line 3: This line is over 100,000 characters",
    "# P\n" + "1. A (after: all)\n" * 102: "line 103: A plan takes at most 5,000 dependencies",
}


def test_a_bad_plan_names_its_line_and_makes_nothing(person):
    before = events(person)
    for text, message in BAD.items():
        with pytest.raises(WaypostError, match=f"^plan.md, {message}"):
            person.run(create, text, source="plan.md")
    with pytest.raises(BadInput, match="line 1: This plan has no title"):
        person.run(create, "1. A", source="Stdin")
    with pytest.raises(SecretFound, match="line 3"):
        person.run(create, "# P\n1. A\n2. Use ghp_" + "a" * 36, source="plan.md", dry_run=True)
    with pytest.raises(NotFound, match="wp-gone"):
        person.run(create, "# P\n1. A", source="plan.md", documents=["wp-gone"])
    assert events(person) == before


def test_the_command_reads_a_file_or_stdin(person, repo):
    (repo / "release.md").write_bytes(WORKFLOW.replace("\n", "\r\n").encode("utf-16"))
    preview = waypost("plan", "create", "release.md", "--var", "version=a=b", "--dry-run", cwd=repo)
    assert "2. Publish it · after 1\n  Acceptance:\n    [ ] `pip download shop==a=b` works" in preview.stdout
    made = waypost("plan", "create", "-", "--var", "version=3", "--json", cwd=repo, input=WORKFLOW)
    assert person.run(lookup.task, json.loads(made.stdout)["steps"][0]["id"]).title == "Tag main as v3"


def test_errors_and_warnings_keep_their_hints_beside_the_line_number(person):
    give = Hint("give tag a value", var="tag=VALUE")
    for step, hint in (
        ("Tag {{tag}}", give),
        ("Tag\n   Read: gone.md", Hint("see the documents", "doc list")),
    ):
        with pytest.raises(WaypostError, match=r"^p.md, line \d: ") as refused:
            person.run(create, f"# P\n1. {step}\n", source="p.md")
        assert refused.value.hints == (hint,)
    (warning,) = person.ask(create, "# P\n1. Run `git tag {{tag}}`\n", source="p.md").warnings
    assert warning.cause == "p.md, line 2: {{tag}} is in code and was left as written."
    assert warning.hints == (give,)
