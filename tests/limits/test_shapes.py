"""Graphs deeper than Python's stack. Cost is counted in statements, which no busy machine changes."""

import json
import sys

import pytest

from tests.tui.driver import running
from waypost.db.store import Store
from waypost.operations import status
from waypost.views import listing
from waypost.work import cycles

SIZE = 1_050
LAST = f"t-{SIZE}"


def issue(number, parent=None, blockers=()):
    edges = [("parent-child", parent)] * (parent is not None) + [("blocks", one) for one in blockers]
    return {
        "id": f"t-{number}",
        "title": f"Task {number}",
        "issue_type": "task" if number else "epic",
        "dependencies": [{"type": kind, "depends_on_id": f"t-{other}"} for kind, other in edges],
    }


@pytest.fixture
def bring(cli, repo):
    def bring(issues):
        (repo / "in.jsonl").write_text("\n".join(map(json.dumps, [issue(0), *issues])))
        assert cli("import", "in.jsonl").code == 0

    return bring


@pytest.mark.anyio
@pytest.mark.parametrize("shape", ["blockers", "parents"])
async def test_a_long_chain_works_everywhere(cli, person, bring, shape):
    assert sys.getrecursionlimit() < SIZE
    numbers = range(1, SIZE + 1)
    bring(issue(n, n - 1) if shape == "parents" else issue(n, 0, [n - 1] * (n > 1)) for n in numbers)

    refused = cli("dep", "add", "t-1", LAST)
    assert "would make a loop" in refused.err
    assert len(refused.err) < 500
    assert "would make a loop" in cli("update", "t-0", "--parent", LAST).err
    assert LAST in cli.text("dep", "tree", "t-0", "-n", 0)
    assert len({item["id"] for item in cli.json("dep", "tree", "t-0", "-n", 0)["items"]}) == SIZE + 1
    assert "Task 0" in cli.text("plan", "show", "t-0")
    assert cli.json("plan", "show", "t-0")["id"] == "t-0"

    first = LAST if shape == "parents" else "t-1"
    assert first in cli.text("--as", "amber", "prime")
    cli.text("defer", "t-0", "--until", "+1d")
    assert cli.ids("ready") == []
    cli.text("undo")
    assert cli.ids("ready") == [first]

    async with running(person) as ui:
        await ui.sees(f"Task {first[2:]}")
        await ui.press("6")
        await ui.sees("Task 0")


def test_listing_held_work_climbs_past_each_ancestor_once(person, bring, monkeypatch):
    bring(issue(number, number - 1) for number in range(1, 101))
    person.run(status.block, "t-0", reason="Waiting")
    statements, sql = [], Store.sql
    monkeypatch.setattr(Store, "sql", lambda *arguments: statements.append(1) or sql(*arguments))
    reasons = [one.why_not_ready for one in person.run(listing.held).items]
    assert reasons.count(("is under t-0, which is blocked: Waiting",)) == 100
    assert 100 < len(statements) < 1_000


def test_a_tangle_of_overlapping_loops_shows_its_shortest(person, bring):
    bring(issue(number, None, {1, number + 1} - {number}) for number in range(1, 200))
    assert person.run(cycles.open_cycles) == [[("t-1", "waits on", "t-2"), ("t-2", "waits on", "t-1")]]


def test_a_long_loop_offers_its_newest_links_and_any_of_them_frees_it(cli, bring):
    ring = [issue(number, None, [number % 300 + 1]) for number in range(1, 301)]
    ring[149]["dependencies"][0]["created_at"] = "2020-01-01T00:00:00Z"
    bring(ring)
    said = cli.text("conflicts")
    assert "the newest 20 of its 300 links" in said and len(said) < 3_000
    (found,) = cli.json("conflicts")["items"]
    (newest,) = (side for side in found["sides"] if side["text"].startswith("Cut: t-150 "))
    cli.text("resolve", found["id"], str(newest["number"]))
    assert cli.ids("ready") == ["t-150"] and cli.json("conflicts")["total"] == 0
