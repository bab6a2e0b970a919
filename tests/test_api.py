import subprocess
import sys

import pytest

import waypost
from tests.support import worktree
from waypost.operations import knowledge, messages


@pytest.fixture
def amber(person):
    with waypost.Agent("amber") as agent:
        yield agent


def test_every_public_name_loads_and_importing_the_package_loads_nothing():
    assert all(getattr(waypost, name) for name in waypost.__all__)
    code = "import sys, waypost; print([name for name in sys.modules if name.startswith('waypost.')])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_several_tasks_take_one_edit(amber):
    ids = [amber.create(title, labels=["old", "kept"]).id for title in "AB"]
    changed = amber.update_all(ids, add_labels=["new"], remove_labels=["old"])
    assert [set(task.labels) for task in changed] == [{"kept", "new"}] * 2


def test_opening_needs_a_store_and_a_name(repo):
    with pytest.raises(waypost.NoStore, match="create=True"):
        waypost.Agent("amber")
    for name in ("", None):
        with pytest.raises(waypost.BadInput, match="name is empty"):
            waypost.Agent(name, create=True)


def test_work_passes_from_one_worktree_to_another(repo, amber):
    task = amber.create("Passkey login", labels="auth", acceptance=["Works"]).id
    with waypost.Agent("birch", worktree(repo, "passkey")) as birch:
        assert birch.claim_next(labels="auth").claim.branch == "passkey"
        assert amber.claim_next() is None
        with pytest.raises(waypost.Refused, match="birch"):
            amber.claim(task)
        birch.note(task, "Safari differs")
        birch.checkpoint(task, next="Routes")
        birch.handoff(task, done="Routes", next="Verify the chain", to="amber")
        assert birch.heartbeat() == ()
    assert "Verify the chain" in amber.prime()
    assert amber.release(amber.claim(task).id).ready
    amber.claim(task)
    with pytest.raises(waypost.Refused, match="Works"):
        amber.close(task)
    assert amber.check(task, 1).acceptance[0].met
    assert amber.report(task, "pytest", exit_code=0).reported
    amber.submit(task, done="All")
    assert [one.id for one in amber.tasks("status:review").items] == [task]


def test_an_unknown_parent_is_not_an_empty_queue(amber):
    with pytest.raises(waypost.NotFound):
        amber.claim_next(parent="wp-nothing")


def test_organising(amber):
    epic = amber.create_plan("# Release {{v}}\n## Step 1: Tag\n## Step 2: Ship\n", variables={"v": "2"})
    tag, ship = amber.tasks(parent=epic.id).items
    assert (epic.title, amber.why_not_ready(ship.id)) == ("Release 2", (f"waits on {tag.id} (Tag)",))
    assert amber.unlink(ship.id, tag.id).ready
    assert amber.link(tag.id, ship.id).blocked_by == (ship.id,)
    assert amber.block(ship.id, reason="Keys").held and amber.unblock(ship.id).ready
    assert amber.defer(ship.id, until="+2h").deferred_until and amber.ready().total == 0
    assert amber.reopen(amber.close(ship.id).id).status == "open"
    with pytest.raises(waypost.Outdated):
        amber.update(ship.id, title="Publish", if_version=ship.version)
    assert amber.update(ship.id, title="Publish") == amber.task(ship.id)
    assert amber.search("publish").items[0].id == ship.id


def test_an_answer_is_news_once(person, amber):
    asked = amber.ask("Keep SMS?", options=["Keep", "Drop"])
    person.run(messages.answer, asked.id, "2")
    assert [one.record for one in amber.news()] == [asked.id]
    assert (amber.news(), amber.question(asked.id).answer) == ((), "Drop")
    assert amber.tell("person", "Done").to == "person"


def test_knowledge_keeps_the_stores_rules(person, amber):
    theirs = person.run(knowledge.decide, "Keep the old cookie name", why="Apps pin it")
    assert isinstance(amber.decide("Rename it", why="Tidy", supersedes=theirs.id), waypost.Proposal)
    made = amber.decide("Keep the old cookie name", why="Again", rejected="Rename: breaks apps")
    assert theirs.id in amber.warnings[0]
    assert amber.decisions("again").items == (made,) and amber.warnings == ()
    assert amber.invariants() == () and (amber.add_invariant("Cents only"),) == amber.invariants()
    before = amber.remember("Run make db", key="db", paths=["db/**"])
    amber.confirm("db")
    assert amber.recall("db").version > before.version
    amber.forget("db")
    assert amber.memories().total == 0
    assert amber.read_document(amber.add_document("Spec", "# Tokens").id) == "# Tokens"


def test_an_agent_merges_its_own_duplicate(amber):
    amber.remember("Tests need Postgres", key="kept")
    amber.remember("The tests need Postgres", key="again", paths=["tests"])
    amber.merge_duplicate("again", into="kept")
    assert [(one.key, one.paths) for one in amber.memories().items] == [("kept", ("tests",))]
