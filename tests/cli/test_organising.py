"""Updating several tasks at once, and the dependency graph."""

import pytest

from waypost.operations import links, tasks


def test_several_tasks_are_updated_at_once_and_undone_at_once(cli):
    epic, first, second = cli.new("Epic", "-t", "epic"), cli.new("A", "-l", "old"), cli.new("B")
    answer = cli.json("update", first, second, first, "-l", "web", "--parent", epic)
    assert [(one["id"], one["labels"], one["parent"]) for one in answer["items"]] == [
        (first, ["web"], epic),
        (second, ["web"], epic),
    ]
    assert answer["warnings"][0].startswith(f"{first}: This replaced the labels")
    cli.text("undo")
    assert cli.ids("list", "--parent", epic) == []
    assert "items" not in cli.json("update", first, "-p", 1)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (("--parent", "SECOND"), 3, "Nothing was changed. B: That would make a loop"),
        (("wp-nothing0", "-p", 0), 4, "No task has the id"),
        (("--title", "Same"), 2, "A title belongs to one task"),
        (("--if-version", 1, "-p", 0), 2, "A version belongs to one task"),
        (("--when", "ever"), 2, "--when belongs to one record"),
    ],
)
def test_one_refusal_changes_none(cli, arguments, code, words):
    first, second = cli.new("A"), cli.new("B")
    before = cli.json("list")
    ran = cli("update", first, second, *(second if one == "SECOND" else one for one in arguments))
    assert (ran.code, words in ran.err) == (code, True), ran.err
    assert cli.json("list") == before


def drawn(tree):
    return [(one.depth, one.relation, one.title) for one in tree[1:]]


def test_the_graph_goes_both_ways_and_through_parents(person):
    def new(title, **fields):
        return person.run(tasks.create, title, **fields).id

    design = new("Design", parent=new("Plain parent"))
    epic = new("Epic", type="epic", deps=[design])
    build = new("Build", parent=epic)
    test = new("Test", parent=epic, deps=[build])
    new("Launch", deps=[epic])
    graph = person.run(links.graph, test)
    assert drawn(graph.waits_on) == [
        (1, "blocked-by", "Build"),
        (1, "parent", "Epic"),
        (2, "blocked-by", "Design"),
    ]
    assert drawn(graph.holds_up) == [(1, "parent", "Epic"), (2, "blocks", "Launch")]
    assert drawn(person.run(links.graph, design).holds_up) == [
        (1, "blocks", "Epic"),
        (2, "blocks", "Launch"),
        (2, "child", "Build"),
        (3, "blocks", "Test"),
        (2, "child", "Test"),
    ]


def test_a_limit_keeps_the_nearest_links_and_says_where_it_cut(cli):
    far = cli.new("Far")
    near, other = cli.new("Near", "--deps", far), cli.new("Other")
    task = cli.new("Task", "--deps", near, "--deps", other)
    later = cli.new("Later", "--deps", task)
    assert cli.text("dep", "tree", task, "-n", 2).splitlines() == [
        f"{task}  Task",
        f"  blocked by  {near}  Near  (+1 more)",
        f"  blocked by  {other}  Other",
        "Waiting on it:",
        f"  blocks  {later}  Later",
        "Showing the nearest; a limit of 0 shows all.",
    ]
    answer = cli.json("dep", "tree", task)
    assert [one["id"] for one in answer["items"]] == [task, near, far, other]
    assert [one["id"] for one in answer["holds_up"]] == [later]


def test_an_epic_leads_with_its_progress_and_still_says_what_holds_it(cli):
    epic = cli.new("Epic", "-t", "epic")
    cli.new("Deep", "--parent", cli.new("Part", "--parent", epic))
    cli.text("close", cli.new("Done", "--parent", epic))
    shown = cli.text("show", epic)
    assert shown.split("\n\n")[1] == "  Progress: 1 of 3 steps closed"
    cli.text("block", epic, "--reason", "No budget")
    assert cli.text("show", epic).split("\n\n")[1].splitlines()[1:] == [
        "  Not ready: It is blocked: No budget."
    ]
