"""No argument of any door silently does harm. The real commands, tools and methods are gone through."""

import inspect
import re

import click
import pytest

from tests.cli.conftest import cli as cli
from tests.db.clones import foreign_line
from tests.mcp.conftest import connect as connect
from tests.mcp.conftest import serve as serve
from tests.support import every_command
from waypost import Agent
from waypost.db import journal
from waypost.errors import BadInput, WaypostError
from waypost.mcp.server import TOOLS
from waypost.operations import documents, evidence, knowledge, queries, tasks
from waypost.operations.queries import TaskFilter

# Prose adds up when it is repeated, and may be empty unless it is required.
PROSE = {"description", "prompt", "reason", "done", "next", "tried", "unsure", "why"}
# Lists and fields that an empty value clears, or leaves empty on a new record.
CLEARED = {
    "paths",
    "acceptance",
    "when",
    "create labels",
    "update labels",
    "update parent",
    "update_all parent",
}
# The empty value is the default, or says that there is none.
NOTHING = {"output", "rejected", "options", "list words", "query"}
SAYS_EMPTY = re.compile(r"is empty|''|Input should be")


def is_among(names, call, name):
    return name in names or f"{call} {name}" in names


def valued(command):
    return [one for one in command.params if isinstance(one, click.Option) and not one.is_flag]


def test_every_command_refuses_an_empty_value(cli):
    tried = 0
    for path, command in every_command():
        arguments = [one for one in command.params if isinstance(one, click.Argument)]
        # An id is looked up, and `verify` passes its words on as they are.
        looked_up = [one for one in arguments if one.required and one.metavar in ("ID", "ID...")]
        looked_up += [one for one in arguments if one.name in command.may_be_empty]
        places = [place for place, one in enumerate(arguments) if one not in looked_up]
        lines = [["x"] * place + [" "] for place in places]
        for one in valued(command):
            if not is_among(PROSE | CLEARED | {"create parent"}, path[0], one.name):
                lines += [[flag, blank] for flag in one.opts for blank in ("", " ")]
        for line in lines:
            ran = cli(*path, *line)
            assert ran.code == BadInput.exit_code and "is empty" in ran.err, (path, line)
            tried += 1
    assert tried > 500


def test_every_option_adds_up_or_refuses_a_second_value(cli):
    for path, command in every_command():
        for one in valued(command):
            if not one.multiple:
                assert one.name not in PROSE
                assert "takes one value" in cli(*path, one.opts[0], "1", one.opts[-1], "2").err, path
    assert "takes one value" in cli("--as", "amber", "list", "--actor", "birch").err
    assert cli("--as", "amber", "list", "--as", "amber", "-n", 1, "-n", 1).code == 0
    point = cli.json("checkpoint", "--done", "- a", "--done", "- b", "--done", "-", "--next", "n", stdin=b"c")
    assert point["done"] == "- a\n- b\nc"


@pytest.fixture
def samples(person):
    """A good value for each name that some call requires."""
    task, other = (person.run(tasks.create, title).id for title in ("One", "Two"))
    memory = person.run(knowledge.remember, "Kept").id
    texts = dict.fromkeys(
        ("title", "text", "done", "next", "choice", "why", "command", "reason", "query", "when"), "x"
    )
    ids = {"id": task, "task": task, "other": other, "record": memory, "into": memory, "ids": [task]}
    return (
        texts
        | ids
        | {
            "to": "all",
            "host": "claude",
            "url": "postgresql://hub.invalid/db",
            "exit_code": 0,
            "markdown": "# A\n## Step 1: B",
        }
    )


def test_every_tool_refuses_an_empty_value(person, serve, samples):
    amber, document = serve("amber"), person.run(documents.add, "Spec", text="x").id
    beside = {
        "claim": {"next": True},
        "claim id": {},
        "checkpoint": {"done": "x"},
        "list since": {"kind": "activity"},
        "update id": {"title": "x"},
        "update to": {"verdict": "reject"},
        "update duplicate_of": {"id": samples["record"], "verdict": "reject"},
        "note at": {"id": samples["id"]},
        "tell": {"to": "all"},
        "tell answers": {},
        "doc": {"title": "x", "text": "x"},
        "doc points_to": {"title": "x"},
        "doc remove_tasks": {"id": document},
        "plan": {"text": samples["markdown"]},
        "remember": {"text": "x"},
        "invariant": {"text": "x"},
    }
    escaped = []
    for tool in TOOLS:
        needed = {name: samples[name] for name in tool.listing().input_schema.get("required", ())}
        for name, json_type in tool.json_types.items():
            if not is_among(PROSE | CLEARED | NOTHING, tool.name, name):
                given = needed | beside.get(f"{tool.name} {name}", beside.get(tool.name, {}))
                for blank in {"string": [""], "array": ["", [""]]}.get(json_type, ()):
                    try:
                        assert SAYS_EMPTY.search(amber(tool.name, fails=True, **given | {name: blank}))
                    except AssertionError as error:
                        escaped.append((tool.name, name, str(error)[:200]))
    assert not escaped, "\n".join(map(str, escaped))


def test_every_method_refuses_an_empty_value(samples):
    escaped = []
    with Agent("amber") as amber:
        for method, function in inspect.getmembers(amber, inspect.ismethod):
            parameters = inspect.signature(function).parameters
            texts = [
                name for name, one in parameters.items() if re.search(r"\bstr\b(?!,)", str(one.annotation))
            ]
            for name in () if method.startswith("_") or method == "create_plan" else texts:
                if is_among(PROSE | CLEARED | NOTHING, method, name):
                    continue
                needed = [key for key, one in parameters.items() if one.default is one.empty]
                needed += ["done"] * (method == "checkpoint")
                given = {key: samples[key] for key in needed if key in samples} | {name: ""}
                by_place = [
                    given.pop(key) for key, one in parameters.items() if key in given and not one.kind
                ]
                try:
                    escaped.append((method, name, function(*by_place, **given)))
                except WaypostError as error:
                    escaped += [] if SAYS_EMPTY.search(str(error)) else [(method, name, str(error))]
    assert not escaped


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("claim --next -l ,", "label filter is empty"),
        ("search x label:", "label filter is empty"),
        ("search status:", "status filter is empty"),
        ("ready -t bgu", "task, bug, feature, chore, epic"),
        ("ready --claim -t bgu", "not a task type"),
        ("blocked -t bgu", "not a task type"),
        ("search type:bgu", "not a task type"),
        ("search status:done", "open, in_progress"),
        ("search lable:auth", "label: type: status: by: parent: p0-p4"),
        ("search priority:1", "not a filter"),
        ("search p7", "not a filter"),
        ("search x label:a --kind decision", "Only tasks"),
        ("doc list type:bug", "spec, architecture"),
        ("doc list label:auth", "does not apply"),
        ("decisions label:auth", "not a filter"),
        ("plan list status:open", "not a filter"),
    ],
)
def test_a_filter_that_cannot_work_is_refused(cli, line, said):
    cli.new("Ready")
    ran = cli(*line.split())
    assert ran.code == BadInput.exit_code and said in ran.err


def test_colons_in_text_and_imported_types_still_find(cli, person):
    task = cli.new("See https://example.com/a and state:idle in std::map")
    for word in ("https://example.com/a", "state:idle", "std::map"):
        assert cli.ids("search", word) == [task]
    assert "warnings" not in cli.json("search", "https://example.com/b")
    assert "not a filter" in cli.json("search", "error:timeout")["warnings"][0]
    line = foreign_line("task", "bd-1", {"title": "Old", "type": "Story"})
    person.run(lambda call: journal.receive(call.store, [line]))
    assert cli.ids("list", "-t", "story") == cli.ids("search", "type:Story") == ["bd-1"]


def test_a_list_names_the_filter_that_it_would_ignore(person):
    for name in ("decisions", "knowledge", "documents", "inbox"):
        with pytest.raises(BadInput, match="label: does not apply"):
            person.run(queries.page, name, TaskFilter(labels=("auth",)))
        assert "p0-p4 does not apply" in person.run(queries.filter_problem, name, "p1", is_empty=False)
        assert not person.run(queries.filter_problem, name, "label: by:", is_empty=True)


@pytest.mark.parametrize(
    "field", sorted(tasks.Fields.__annotations__.keys() - {"type", "priority", "parent"})
)
def test_a_replacement_says_what_went_and_an_addition_says_nothing(person, field):
    shape = str if field in PROSE else str.split
    task = person.run(tasks.create, "One", **{field: shape("old")}).id
    assert not person.ask(tasks.update, task, **{field: shape("old more")}).warnings
    (warning,) = person.ask(tasks.update, task, **{field: shape("more")}).warnings
    assert '"old' in warning and "waypost undo" in warning


def test_replacing_criteria_keeps_ticks_and_a_number_is_not_one(cli, person):
    task = person.run(tasks.create, "One", acceptance=["A", "B"], labels=["x"]).id
    person.run(evidence.check, task, [1, 2])
    assert f"waypost check {task} 2" in cli("update", task, "--acceptance", "2").err
    after = cli.json("update", task, "--acceptance", "404", "--acceptance", "B", "--remove-label", "x")
    assert [(one["text"], one["met"]) for one in after["acceptance"]] == [("404", False), ("B", True)]
    (warning,) = after["warnings"]
    assert '"A" (met)' in warning


def test_overwriting_knowledge_says_what_went(person, agent):
    agent("amber").run(knowledge.remember, "Port 80", key="port", paths=["a"])
    rule = person.run(knowledge.add_invariant, "Rule", paths=["a"]).id
    spec = person.run(documents.add, "Spec", text="x", paths=["a"]).id
    paths, text = person.ask(knowledge.remember, "Port 81", key="port", paths=["b"]).warnings
    assert 'dropped "a"' in paths and 'by amber, which was: "Port 80"' in text
    assert person.ask(knowledge.edit_invariant, rule, "Rule", paths=["b"]).warnings == (paths,)
    assert person.ask(documents.edit, spec, paths=["b"]).warnings == (paths,)
