import pytest

from tests.support import commit, worktree

TASK_KEYS = {
    "id",
    "title",
    "description",
    "status",
    "type",
    "priority",
    "labels",
    "assignee",
    "ready",
    "blocked_by",
}


def test_create_stores_every_field(cli):
    epic, blocker = cli.new("Passkeys", "-t", "epic"), cli.new("Storage")
    task = cli.json(
        *("create", "Login", "-d", "Body", "-t", "feature", "-p", "P1", "-l", "auth,web", "-l", "v2"),
        *("--parent", epic, "--deps", blocker, "--acceptance", "Works", "--acceptance", "Is tested"),
        *("--prompt", "Read the spec", "--path", "src/auth/**"),
    )
    assert set(task) >= TASK_KEYS
    assert (task["description"], task["type"], task["priority"]) == ("Body", "feature", 1)
    assert (task["labels"], task["parent"], task["blocked_by"]) == (["auth", "web", "v2"], epic, [blocker])
    assert [one["text"] for one in task["acceptance"]] == ["Works", "Is tested"]
    assert (task["prompt"], task["paths"], task["ready"]) == ("Read the spec", ["src/auth/**"], False)
    assert cli.json("show", task["id"].removeprefix("wp-"))["why_not_ready"] == [
        f"waits on {blocker} (Storage)"
    ]


def test_a_task_goes_from_claim_through_handoff_to_close(cli, repo, monkeypatch):
    first = cli.new("Storage")
    second = cli.new("Login", "--deps", first)
    monkeypatch.chdir(tree := worktree(repo, "passkey"))
    assert cli.json("claim", "--next", "--as", "amber")["claim"]["branch"] == "passkey"
    assert cli.ids("heartbeat", "--as", "amber") == [first]
    cli.text("--as", "amber", "checkpoint", first, "--next", "Add the index")
    assert cli.json("show", first)["checkpoint"]["next"] == "Add the index"
    head = commit(tree, {"store.py": "x"})
    (tree / "draft.py").write_text("y")
    handoff = cli.json(
        *("handoff", first, "--done", "Table", "--next", "Index", "--tried", "A trigger"),
        *("--to", "birch", "--as", "amber"),
    )
    assert (handoff["commit"], handoff["dirty_files"]) == (head, ["draft.py"])
    assert cli.ids("ready", "--as", "cedar") == []
    assert "Tried: A trigger" in cli.text("show", first)
    cli.text("update", first, "--claim", "--as", "birch")
    assert f"Unblocked:\n  {second}" in cli.text("close", first, "--reason", "Done", "--as", "birch")
    assert cli.json("history", first)["items"][0]["summary"] == "closed it: Done"
    assert cli.ids("list") == [second]
    assert cli.ids("list", "--all") == [second, first]
    assert cli.ids("list", "--status", "closed") == [first]
    assert cli.json("reopen", first)["status"] == "open"


def test_close_answers_as_a_list_and_for_one_id_as_the_record_too(cli):
    one, two, three = map(cli.new, "abc")
    assert cli.ids("close", one, two) == [one, two]
    closed = cli.json("done", three, "-m", "Fixed")
    assert (closed["id"], closed["reason"], closed["total"], closed["unblocked"]) == (three, "Fixed", 1, [])


def test_blocked_says_why(cli):
    by_hand, waiting, later = map(cli.new, ("Invoices", "Refunds", "Audit"))
    cli.text("block", by_hand, "--reason", "No sandbox keys")
    cli.text("block", waiting, "--on", by_hand)
    cli.text("defer", later, "--until", "2999-01-01")
    text = cli.text("blocked")
    assert "is blocked: No sandbox keys" in text
    assert f"waits on {by_hand} (Invoices)" in text
    assert "is deferred until 2999-01-01 00:00" in text
    for task in (by_hand, waiting, later):
        assert cli.json("unblock", task)["ready"]


def test_links_are_added_drawn_and_removed(cli):
    top, middle, bottom = map(cli.new, ("Release", "Login", "Storage"))
    cli.text("dep", "add", top, middle)
    cli.text("dep", "--json", "add", middle, "--blocked-by", bottom)
    assert cli.text("dep", "tree", top).splitlines() == [
        f"{top}  Release",
        f"  blocked by  {middle}  Login",
        f"    blocked by  {bottom}  Storage",
    ]
    assert cli.json("dep", "remove", top, middle)["ready"]


def test_update_replaces_adds_and_clears(cli):
    epic = cli.new("Epic", "-t", "epic")
    task = cli.new("Old", "-l", "a", "--parent", epic, "--path", "x")
    changed = cli.json(
        "update", task, "--title", "New", "-p", "0", "--add-label", "b", "--parent", "", "--path", ""
    )
    assert [changed[key] for key in ("title", "priority", "labels", "parent", "paths")] == [
        "New",
        0,
        ["a", "b"],
        None,
        [],
    ]
    assert cli("update", task, "-d", "Late", "--if-version", changed["version"] - 1).code == 3
    assert cli.json("update", task, "--status", "in-progress")["assignee"] == "dev"
    assert cli.json("release", task)["status"] == "open"


@pytest.mark.parametrize("flags", [("-l", "auth"), ("-t", "bug"), ("-p", "0,1")])
def test_lists_are_filtered(cli, flags):
    cli.new("Other")
    wanted = cli.new("Wanted", "-l", "auth", "-t", "bug", "-p", "1")
    assert cli.ids("ready", *flags) == cli.ids("list", *flags) == [wanted]


def test_a_cut_list_gives_its_true_size(cli, person):
    from waypost.operations import tasks

    def many(call):
        with call.writing():
            for number in range(233):
                tasks.create(call, f"Task {number}")

    person.run(many)
    page = cli.json("ready")
    assert (len(page["items"]), page["total"]) == (50, 233)
    assert "Showing 50 of 233" in cli.text("list")
    assert len(cli.ids("list", "--limit", "0")) == 233


def test_an_agent_keeps_its_own_state_without_a_task(cli):
    point = cli.json("checkpoint", "--next", "Pick up billing", "--as", "amber")
    assert (point["task"], point["author"]) == (None, "amber")
