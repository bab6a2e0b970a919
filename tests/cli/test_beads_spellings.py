import json
import re

import pytest

from waypost.cli import index

WORK = """
new Title --body Text -t bug -p P1 --labels a,b --deps discovered-from:{a} --silent
create --title Title -m Text --acceptance Works --parent {a} --deps blocks:{b} --actor amber
ready -n 5 -p 1 -t bug -l a --parent {a}
ready --claim
list -s open -a amber --all -n 5
list --ready
view {a} {b}
update {a} --claim
update {a} -s in_progress --add-label a --remove-label b
done {a} {b} --suggest-next -f --resolution Fixed
dep add {a} --blocked-by {b}
dep list {a}
comment {a} Text
heartbeat {a}
stats
"""
ADVISED = """
create Title -a amber; create Title --design D; create Title --notes N; create Title --stdin
create Title --defer +1h; create Title --due=tomorrow; new Title --id x
ready -u; ready --label-any a; ready --exclude-label a; ready -s oldest; ready --explain
list --exclude-type bug
show {a} --short; show {a} --long; view {a} --children; show --current
update {a} -a amber; update {a} --append-notes N; update {a} --defer +1h; update {a} --if-status open
close {a} --claim-next; dep {a} --blocks {b}; dep cycles; dep add {a} {b} -t parent-child
comments add {a} Text; comments {a}; reclaim; status; prime --full
"""


def typed(cli, line):
    return cli(*line.format(a=cli.new("A"), b=cli.new("B")).split())


@pytest.mark.parametrize("line", WORK.strip().splitlines())
def test_works(cli, line):
    ran = typed(cli, line)
    assert (ran.code, ran.err) == (0, "")


def test_the_rest_name_ours(cli):
    for line in re.split("[;\n]", ADVISED.strip()):
        ran = typed(cli, line)
        assert ran.code == 2 and "--help" not in ran.err, line
        assert re.search(r"`waypost (\w+)", ran.err)[1] in index.MODULES, line


def test_help_is_also_a_word(cli):
    assert cli.text("help") == cli.text("--help")
    assert cli.text("help", "dep", "add") == cli.text("dep", "add", "--help")


@pytest.mark.parametrize("line", ["update {a} --notes N", "create Title --estimate 3", "ready --sort id"])
def test_a_flag_that_means_something_else_is_not_suggested(cli, line):
    ran = typed(cli, line)
    assert ran.code == 2 and "Did you mean" not in ran.err


def test_a_redirected_export_says_where_the_export_went(cli):
    assert "waypost-beads.jsonl" in cli("export", "--format", "beads").err
    assert cli("export", "-o", "named.jsonl").err == cli("export", "--json").err == ""


def test_blocked_names_each_blocker_once(cli):
    first = cli.new("First")
    cli.new("Second", "--deps", first)
    assert cli.text("blocked").count(first) == 1


def test_an_imports_leftovers_do_not_crowd_the_briefing(cli, tmp_path):
    def issue(name, **fields):
        return json.dumps({"id": f"bd-{name}", "title": name, "updated_at": "2020-01-01T00:00:00Z", **fields})

    issues = [issue(f"old{n}", status="in_progress", assignee="gone") for n in range(10)]
    issues += [issue(f"wisp{n}", status="blocked", priority=0, is_template=True) for n in range(10)]
    (tmp_path / "issues.jsonl").write_text("\n".join(issues))
    cli.text("import", tmp_path / "issues.jsonl")
    live, held = cli.new("Live"), cli.new("Held")
    cli.text("claim", live)
    cli.text("block", held, "--reason", "No key yet")
    sections = cli.json("prime", "--as", "birch")["sections"]
    assert sections["others"]["items"][0]["id"] == live
    assert [line["id"] for line in sections["blocked"]["items"]] == [held]
    assert sections["blocked"]["total"] == cli.json("blocked")["total"] == 11
