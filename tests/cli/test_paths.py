"""Path patterns, as commands take them."""


def test_an_empty_path_clears_those_of_a_memory_and_an_invariant(cli):
    assert cli.json("remember", "Use cents", "--key", "cents", "--path", "billing/**")["paths"] == [
        "billing/**"
    ]
    assert cli.json("remember", "Use whole cents", "--key", "cents")["paths"] == ["billing/**"]
    assert cli.json("remember", "Use whole cents", "--key", "cents", "--path", "")["paths"] == []
    rule = cli.json("invariant", "add", "Never round twice", "--path", "billing/**")["id"]
    assert cli.json("invariant", "edit", rule, "Round once")["paths"] == ["billing/**"]
    assert cli.json("invariant", "edit", rule, "Round once", "--path", "")["paths"] == []


def test_a_plans_paths_start_from_the_top(cli, person, repo):
    (repo / "plan.md").write_text(f"# Tax\n\n## Round\n\nPaths: {repo}/billing/tax.py, docs/tax.md\n")
    cli.text("plan", "create", "plan.md")
    (step,) = (task for task in cli.json("list")["items"] if task["title"] == "Round")
    assert sorted(cli.json("show", step["id"])["paths"]) == ["billing/tax.py", "docs/tax.md"]
