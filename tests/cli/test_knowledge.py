def test_a_decision_is_listed_with_its_alternatives_until_it_is_superseded(cli):
    old = cli.json("decide", "Keep the cookie", "--why", "Apps pin it", "--rejected", "Rename: logs all out")
    assert old["rejected"] == [{"option": "Rename", "why": "logs all out"}]
    assert "Rejected: Rename: logs all out" in cli.text("decisions")
    new = cli.json("decide", "Rename it", "--why", "-", "--supersedes", old["id"], stdin=b"Apps are updated")
    assert new["why"] == "Apps are updated"
    assert cli.ids("decisions") == [new["id"]]
    assert f"superseded by {new['id']}" in cli.text("decisions", "--all")
    assert cli.json("show", old["id"])["status"] == "superseded"


def test_an_invariant_is_added_reworded_and_retired(cli):
    rule = cli.json("invariant", "add", "Money is in cents")["id"]
    cli.text("invariant", "edit", rule, "Money is in minor units")
    assert "Money is in minor units" in cli.text("invariants")
    cli.text("invariant", "retire", rule)
    assert (cli.ids("invariants"), cli.ids("invariants", "--all")) == ([], [rule])


def test_a_memory_is_kept_edited_found_and_forgotten(cli):
    assert cli.json("remember", "Run make db first")["key"] == "run-make-db-first"
    cli.text("remember", "Run make fixtures", "--key", "run-make-db-first")
    cli.text("remember", "部署之前先备份数据库")
    assert cli.text("recall", "run-make-db-first") == "Run make fixtures\n"
    assert "Run make db first" in cli.text("show", "run-make-db-first")
    assert [one["text"] for one in cli.json("memories", "备份")["items"]] == ["部署之前先备份数据库"]
    cli.text("forget", "run-make-db-first")
    assert cli("recall", "run-make-db-first").code == 4


def test_settings_are_checked_and_kept(cli):
    assert cli("config", "set", "lease_minutes", "0").code == 2
    cli.text("config", "set", "lease_minutes", "45")
    assert cli.text("config", "get", "lease_minutes") == "45\n"
    assert "lease_minutes = 45" in cli.text("config", "list")


def test_when_is_given_changed_alone_and_shown(cli):
    made = cli.json("decide", "Keep cents", "--why", "Floats drift", "--when", "refunds")["id"]
    assert cli.json("remember", "Run make db", "--key", "db", "--when", "CI")["when"] == "CI"
    for record in (made, "db"):
        cli.text("update", record, "--when", "invoices")
        assert "When: invoices" in cli.text("show", record)
    assert "decided: Keep cents (when: refunds)" in cli.text("history", made)
    assert cli("update", made, "--when", "tax", "-p", "0").code == 2
    assert cli.json("update", made, "--when", "")["when"] == ""


def test_partial_matches_are_marked_in_text_and_json(cli):
    task = cli.new("Rotate keys")
    assert "[partial match]" in cli.text("search", "rotate", "certificates")
    assert "partial" not in cli.text("search", "rotating", "key")
    [hit] = cli.json("search", "rotate", "certificates")["items"]
    assert (hit["id"], hit["partial"]) == (task, True)
    assert cli.text("search", "where", "are", "certificates") == "Nothing matches.\n"
