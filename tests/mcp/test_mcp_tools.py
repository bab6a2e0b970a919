import pytest

from tests.support import commit
from waypost import Agent
from waypost.errors import Refused
from waypost.operations import claims, documents, tasks
from waypost.work import lookup


def test_a_task_from_claim_to_close(amber, serve):
    task = amber.make("Passkey login", priority=0, labels="auth", acceptance='["Works in Safari"]')
    release = amber.make("Release", deps=[task])
    amber("decide", choice="Keep the cookie", why="Pinned", rejected=["Rename: logs out"], task=task)
    briefing = amber("claim", next=True, labels=["auth"])
    assert briefing.startswith(f"Claimed {task}")
    assert "Rejected: Rename: logs out" in briefing
    amber("note", id=task, text="No attestation \x1b[31mhere")
    amber("checkpoint", id=task, next="Verify the chain")
    assert "Verify the chain" in amber("prime")
    shown = amber("show", id=task)
    assert ("No attestation" in shown, "Works in Safari" in shown, "\x1b" in shown) == (True, True, False)
    assert task in amber("list", kind="blocked")
    assert task in amber("show", id=release, view="tree")
    amber("handoff", id=task, done="Routes", next="Test it", tried="A cookie", to="wren")

    wren = serve("wren")
    assert "A cookie" in wren("claim", id=task)
    assert f'update(id="{task}", check=[N]). To close it anyway: add force=true' in wren(
        "close", ids=task, fails=True
    )
    assert "[x] Works in Safari" in wren("update", id=task, check=1)
    assert release in wren("close", ids=task, reason="Shipped").split("Unblocked:")[1]
    assert "wren" in wren("show", id=task, view="history").splitlines()[0]
    assert task not in wren("list")
    assert task in wren("list", status="closed")


def test_update_stands_for_the_small_verbs(amber, person, clock):
    task, other = amber.make("Task", labels=["a"]), amber.make("Other")

    def after(**arguments):
        amber("update", id=task, **arguments)
        return person.run(lookup.task, task)

    assert after(status="in_progress").assignee == "amber"
    assert after(status="blocked", reason="No keys").status == "blocked"
    assert after(status="unblocked").status == "in_progress"
    assert after(status="open").claim is None
    waiting = after(status="blocked", add_deps=[other])
    assert (waiting.status, waiting.blocked_by) == ("open", (other,))
    assert after(remove_deps=[other]).ready
    assert after(add_deps=[other], dep_type="related").ready
    assert not after(status="deferred", until="+2h").ready
    clock.advance(hours=3)
    assert task in amber("ready")
    assert after(status="closed").status == "closed"
    reopened = after(status="open", priority=0, labels=[], title=None)
    assert (reopened.status, reopened.priority, reopened.labels, reopened.title) == ("open", 0, (), "Task")


def test_update_does_all_or_nothing(amber, person):
    task, other = amber.make("Task"), amber.make("Other")
    amber("update", id=task, title="New", add_deps=[other], status="deferred", until="never", fails=True)
    unchanged = person.run(lookup.task, task)
    assert (unchanged.title, unchanged.blocked_by) == ("Task", ())


def test_update_takes_several_ids(amber, person):
    task, other = amber.make("Task"), amber.make("Other")
    assert "Nothing was changed" in amber("update", id=f"{task},{other}", parent=other, fails=True)
    assert amber("update", id=f"{task}, {other}", priority=0).count("Updated") == 2
    found = [person.run(lookup.task, one) for one in (task, other)]
    assert [(one.priority, one.parent) for one in found] == [(0, None)] * 2


def test_a_late_update_is_refused_and_its_reason_kept_once(amber, agent):
    task = amber.make("Task")
    amber("claim", id=task)
    agent("wren").run(claims.claim, task, take=True)
    assert "wren" in amber("update", id=task, status="closed", reason="All done", fails=True)
    assert amber("show", id=task, view="history").count("All done") == 1


def test_warnings_ride_on_the_reply(amber):
    epic = amber.make("Epic")
    amber.make("Part", parent=epic)
    assert "1 unfinished child" in amber("close", ids=[epic])


def test_memories_and_invariants(amber):
    amber("remember", text="Tests need make db", key="test-db")
    assert "make db" in amber("show", id="test-db")
    assert "test-db" in amber("list", kind="memories", words="make")
    amber("remember", key="test-db", forget=True)
    assert amber("list", kind="memories") == "No memories."

    rule = amber("invariant", text="Money is in cents").split()[-1].rstrip(".")
    amber("invariant", id=rule, text="Money is in minor units")
    assert "minor units" in amber("list", kind="invariants")
    amber("invariant", id=rule, retire=True)
    assert amber("list", kind="invariants") == "No invariants."
    assert "retired" in amber("list", kind="invariants", all=True)


def test_a_cut_list_gives_the_true_total(amber, person):
    def fill(call):
        with call.writing():
            for number in range(233):
                tasks.create(call, f"Task {number}")

    person.run(fill)
    for tool in ("ready", "list"):
        *shown, last = amber(tool).splitlines()
        assert (len(shown), last.startswith("Showing 50 of 233")) == (50, True)
        assert len(amber(tool, limit=0).splitlines()) == 233


def test_tools_with_no_id_act_on_the_only_claim(amber, person):
    task, other = amber.make("Passkey login"), amber.make("Other")
    assert "no claim" in amber("note", text="Early", fails=True)
    amber("claim", id=task)
    amber("note", text="Safari differs")
    amber("checkpoint", done="Routes")
    amber("decide", choice="Keep the cookie", why="Pinned")
    amber("handoff", done="Forms", next="Test it")
    shown = amber("show", id=task)
    assert all(text in shown for text in ("Safari differs", "Keep the cookie", "Test it"))

    amber("claim", id=task)
    amber("claim", id=other)
    refusal = amber("close", reason="Shipped", fails=True)
    assert task in refusal and other in refusal
    amber("close", id=other, reason="Shipped")
    amber("close", reason="Shipped")
    assert person.run(lookup.task, task).status == "closed"


def test_a_review_names_the_documents_to_read(amber, person):
    epic = amber.make("Sign-in", type="epic")
    task = amber.make("Passkey login", parent=epic)
    document = person.run(documents.add, "Contract", text="# One", tasks=[epic]).id
    assert document in amber("show", id=task, view="review").split("Read first")[1]


def test_show_says_why_a_file_is_as_it_is(amber, repo):
    task = amber.make("Keep carts")
    commit(repo, {"cart.py": "KEEP_DAYS = 30\n"}, f"Store carts for {task}")
    text = amber("show", id="cart.py:1", view="why")
    assert f"Wrote line 1\n  Task: {task}" in text
    assert amber("show", id="cart.py:1") == text
    amber("remember", text="A key wins over a file", key="cart.py")
    assert "A key wins over a file" in amber("show", id="cart.py")


def test_an_agent_reviews_by_line_and_the_author_resolves(amber, serve, repo):
    task, wren = amber.make("Passkey login"), serve("wren")
    amber("claim", id=task)
    commit(repo, {"login.py": "one\ntwo\n"})
    amber("submit", done="All")
    comment = wren("note", id=task, text="Why two?", at="login.py:2").rpartition("(")[2].rstrip(").")
    wren("update", id=task, verdict="reject")
    briefing = amber("prime")
    assert briefing.count("Why two?") == 1 and 'note(id="COMMENT", text="TEXT", resolve=true)' in briefing
    assert f"Resolved {comment}" in amber("note", id=comment, text="Fixed", resolve=True)


def test_a_claim_with_the_hub_out_of_reach_names_offline_in_the_doors_own_words(serve, person, repo, no_hub):
    first, second = (person.run(tasks.create, title).id for title in "AB")
    amber = serve("amber")
    assert f'claim(id="{first}", offline=true)' in amber("claim", id=first, fails=True)
    assert "The hub was not asked" in amber("claim", next=True, offline=True)
    birch = Agent("birch", repo)
    with pytest.raises(Refused, match="offline=True"):
        birch.claim(second)
    assert birch.claim(second, offline=True).claim.holder == "birch"
