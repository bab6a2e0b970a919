import re

from tests.support import git
from waypost.operations import knowledge, messages, verdicts


def id_in(reply):
    return re.search(r"wp-\w+", reply)[0]


def test_one_agent_reviews_anothers_work(amber, serve, repo):
    wren, task = serve("wren"), amber.make("Passkeys")
    release = amber.make("Release", deps=[task])
    amber("claim", id=task)
    (repo / "login.py").write_text("    verify()\n" * 4000 + "the_end()\n")
    git(repo, "add", "login.py")
    git(repo, "commit", "-m", "Verify the chain")
    amber("submit", id=task, done="Routes", unsure="Replays")
    assert "your own work" in amber("update", id=task, verdict="approve", fails=True)

    assert task in wren("list", kind="inbox")
    review = wren("show", id=task, view="review")
    assert ("Replays" in review, "Verify the chain" in review) == (True, True)
    cut = wren("show", id=task, view="diff")
    assert ("+    verify()" in cut, "the_end" in cut, "limit=0" in cut) == (True, False, True)
    assert "+the_end()" in wren("show", id=task, view="diff", limit=0)

    wren("update", id=task, verdict="reject", reason="No test for a replay")
    assert "No test for a replay" in amber("ready").split("Waypost news:")[1]
    assert task in wren("list", kind="agents")
    amber("submit", id=task, done="Tested")
    assert f'show(id="{task}", view="review", since_review=true)' in wren("show", id=task, view="review")
    assert "Nothing has changed since the last review" in wren(
        "show", id=task, view="review", since_review=True
    )
    assert "not among the files" in wren("show", id=task, file="other.py", fails=True)
    assert release in wren("update", id=task, verdict="approve").split("Unblocked:")[1]


def test_questions_answers_and_memos(amber, serve, person):
    wren, task = serve("wren"), amber.make("Passkeys")
    amber("claim", id=task)
    asked = id_in(amber("ask", text="Keep SMS?", options=["Keep", "Drop"], hold=True))
    assert task in wren("list", kind="blocked")
    person.run(messages.answer, asked, "2")
    assert "Drop" in amber("ready").split("Waypost news:")[1]

    wren("tell", answers=id_in(amber("ask", text="Which port?")), text="8443")
    wren("tell", to="amber", text="Main is frozen")
    news = amber("ready")
    assert ("8443" in news, "Main is frozen" in news) == (True, True)

    moot = id_in(amber("ask", text="Which host?"))
    assert "Only its author" in wren("update", id=moot, verdict="reject", fails=True)
    assert "Withdrew the question" in amber("update", id=moot, verdict="reject")
    assert moot not in amber("list", kind="inbox")
    done = amber("list", kind="activity", words="by:wren", since="1h")
    assert ("frozen" in done, "Which host" in done) == (True, False)


def test_when_is_given_and_changed_alone(amber):
    made = id_in(amber("decide", choice="Keep cents", why="Floats drift", when="refunds"))
    amber("remember", text="Run make db", key="db", when="setting up CI")
    assert "When: refunds" in amber("show", id=made)
    assert "When: setting up CI" in amber("show", id="db")
    amber("update", id=made, when="invoices")
    amber("remember", key="db", when="flaky tests")
    assert "When: invoices" in amber("show", id=made)
    assert "When: flaky tests" in amber("show", id="db")
    assert "takes only id" in amber("update", id=made, when="tax", title="Other", fails=True)


def test_proposals_likeness_and_search(amber, person):
    rule = person.run(knowledge.add_invariant, "Money is in cents")
    assert "still stands" in amber("invariant", id=rule.id, text="Money is a float")

    made = id_in(
        amber("decide", choice="Keep carts in Postgres", why="Backed up", rejected="Redis: more to run")
    )
    again = amber("decide", choice="Keep the carts in Postgres", why="Habit")
    assert made in again
    assert "Withdrew the decision" in amber("update", id=id_in(again), verdict="reject", reason="A repeat")
    person.run(verdicts.approve, made)
    assert "proposal" in amber("update", id=made, verdict="reject", reason="Too slow")
    assert made in amber("search", query="REDIS", kind="decision")
    assert amber("search", query='"zebra* (') == "Nothing matches."
