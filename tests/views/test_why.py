"""`why`, on real repositories."""

import pytest

import waypost
from tests.support import commit, git, waypost_json, worktree
from waypost.errors import BadInput
from waypost.operations import claims, evidence, handoffs, knowledge, reviews, status, tasks, verdicts, why
from waypost.render import paint
from waypost.render import why as rendered
from waypost.session import Session
from waypost.work import commits

CART = "src/cart.py"
BEFORE = "".join(f"first_{n} = {n}\n" for n in range(9))
AFTER = BEFORE + "KEEP_DAYS = 30\n"


@pytest.fixture
def tick(clock, monkeypatch):
    """Moves the store's clock and git's together."""

    def advance(minutes=1):
        clock.advance(minutes=minutes)
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(name, f"{int(clock.time)} +0000")

    return advance


@pytest.fixture
def work(repo, person, agent, tick):
    """`work(name, files)` claims a task on a branch of that name, commits and closes."""
    commit(repo, {CART: BEFORE}, "Open the shop")

    def do(name="amber", files=None, *, close=True):
        tick()
        tree = worktree(repo, name)
        session, task = agent(name, tree), person.run(tasks.create, f"Work of {name}").id
        session.run(claims.claim, task)
        for change in files or [{CART: AFTER}]:
            tick()
            commit(tree, change, f"Change by {name}")
        tick()
        if close:
            session.run(status.close, [task])
        tick()
        return task, session

    return do


def credited(session, target):
    return [(one.record.id, one.certainty) for one in session.run(why.why, target).tasks]


def said(session, target):
    return paint.finish(rendered.text(session.run(why.why, target), session.now(), why.SHOWN))


def test_a_merged_commit_is_certain_also_after_a_rename(repo, person, work):
    task, _ = work()
    rule = person.run(knowledge.remember, "Carts are swept at night", paths=[CART]).id
    git(repo, "merge", "--no-ff", "amber")
    assert credited(person, f"{CART}:10") == [(task, "certain")]
    git(repo, "mv", CART, "src/basket.py")
    git(repo, "commit", "-m", "Rename")
    for target in ("src/basket.py:10", "src/basket.py"):
        found = person.run(why.why, target)
        assert credited(person, target) == [(task, "certain")]
        assert [one.record.id for one in found.governing.items] == [rule]
        assert f"It was once named {CART}." in found.remarks
    assert credited(person, CART) == [(task, "certain")]
    assert "It has been deleted or moved." in said(person, f"{CART}:3")


@pytest.mark.parametrize("landing", ["rebase", "squash", "squash with git's message"])
def test_a_copy_is_likely(repo, person, work, landing):
    task, _ = work("amber", [{CART: AFTER}, {CART: AFTER + "SWEEP = True\n"}])
    commit(repo, {CART: "import os\n" + BEFORE}, "Move the trunk")
    if landing == "rebase":
        git(repo.parent / "amber", "rebase", "main")
        git(repo, "merge", "amber")
    else:
        git(repo, "merge", "--squash", "amber")
        git(repo, "commit", *(("-m", "Keep carts") if landing == "squash" else ("--no-edit",)))
    git(repo, "worktree", "remove", repo.parent / "amber")
    git(repo, "branch", "-D", "amber")
    assert credited(person, f"{CART}:11") == credited(person, CART) == [(task, "likely")]
    assert credited(person, f"{CART}:1") == []


@pytest.mark.parametrize("landing", ["cherry-pick", "squash"])
def test_whoever_lands_the_work_of_another_is_not_named_as_certain(repo, person, agent, work, tick, landing):
    task, _ = work()
    landing_task = person.run(tasks.create, "Land it").id
    agent("birch").run(claims.claim, landing_task)
    tick()
    if landing == "squash":
        git(repo, "merge", "--squash", "amber")
        git(repo, "commit", "-m", "Keep carts")
    else:
        git(repo, "cherry-pick", "amber")
    found = dict(credited(person, f"{CART}:10"))
    assert found[task] == "likely" and found[landing_task] != "certain"


def test_two_claims_in_one_worktree_leave_it_open(repo, person, agent, work, tick):
    both = [person.run(tasks.create, name).id for name in ("amber", "birch")]
    agent("amber").run(claims.claim, both[0])
    tick()
    commit(repo, {CART: AFTER})
    assert credited(person, f"{CART}:10") == [(both[0], "certain")]
    tick()
    agent("birch").run(claims.claim, both[1])
    tick()
    commit(repo, {CART: AFTER + "SWEEP = True\n"})
    assert dict(credited(person, f"{CART}:11")) == dict.fromkeys(both, "likely")


def test_an_id_in_the_message(repo, person, work):
    one, other = (person.run(tasks.create, name).id for name in ("One", "Other"))
    commit(repo, {"a": "a\n"}, f"Add a ({one}).")
    commit(repo, {"b": "b\n"}, f"Add b\n\nFor {one} and {other}")
    assert credited(person, "a:1") == [(one, "likely")]
    assert dict(credited(person, "b:1")) == {one: "possible", other: "possible"}


def test_a_claim_that_listed_no_commits_is_possible(repo, person, work, monkeypatch):
    monkeypatch.setattr(commits, "under_claim", lambda call, row: {})  # as in 0.1.0
    task, _ = work("amber", [{CART: AFTER}, {"other": "x\n"}])
    git(repo, "merge", "amber")
    assert credited(person, f"{CART}:10") == [(task, "possible")]
    assert credited(person, f"{CART}:1") == []


def test_a_commit_just_after_the_close_is_possible(repo, person, agent, work, tick):
    task, amber = person.run(tasks.create, "Keep carts").id, agent("amber")
    tick()
    amber.run(claims.claim, task)
    amber.run(status.close, [task])
    tick()
    commit(repo, {CART: AFTER})
    assert credited(person, f"{CART}:10") == [(task, "possible")]


@pytest.mark.parametrize("is_submitted", [False, True])
def test_work_that_the_next_task_swept_up_is_not_certain(repo, person, agent, work, tick, is_submitted):
    first, second = (person.run(tasks.create, name).id for name in ("First", "Second"))
    amber = agent("amber")
    tick()
    amber.run(claims.claim, first)
    (repo / CART).write_text(AFTER)
    amber.run(handoffs.submit, first, done="Kept") if is_submitted else amber.run(status.close, [first])
    amber.run(claims.claim, second)
    tick(15 if is_submitted else 1)
    commit(repo, {"other": "x\n"})
    assert credited(person, f"{CART}:10") == [(second, "likely"), (first, "possible")]


def test_a_copy_and_a_deleted_folder_have_no_earlier_name(repo, person, work):
    commit(repo, {"old/copy.py": BEFORE}, "Copy")
    assert "once named" not in said(person, "old/copy.py")
    git(repo, "rm", "-r", "old")
    git(repo, "commit", "-m", "Drop")
    assert "deleted" in said(person, "old") and "once named" not in said(person, "old")


def test_it_says_what_still_stands(repo, person, work):
    task, amber = work(close=False)
    first = amber.run(
        knowledge.decide, "Use Postgres", why="We run it", rejected=["Redis: one more"], task=task
    )
    gone = amber.run(knowledge.decide, "Sweep hourly", why="Cheap", task=task)
    amber.run(evidence.report, task, "pytest", exit_code=0)
    amber.run(handoffs.submit, task, done="Kept")
    person.run(reviews.approve, task)
    git(repo, "merge", "amber")
    text = said(person, f"{CART}:9-10")
    for words in (
        "Wrote line 10",
        "Redis: one more",
        "(stands)",
        "\n  Passed, but cannot be confirmed: it was only reported · pytest",
        "Approved: by dev",
    ):
        assert words in text
    assert "“Open the shop”, which wrote line 9." in text
    second = person.run(knowledge.decide, "Use SQLite", why="Small", supersedes=first.id)
    third = person.run(knowledge.decide, "Use files", why="Smaller", supersedes=second.id)
    person.run(verdicts.reject, gone.id, reason="Too often")
    person.run(status.reopen, task)
    text = said(person, f"{CART}:10")
    for words in ("[superseded]", f"Now: {third.id}", "Withdrawn: Too often", "reopened, now open"):
        assert words in text
    assert "before it was reopened" in text and f"Now: {second.id}" not in text


def test_the_most_specific_record_comes_first(repo, person, work):
    everywhere = person.run(knowledge.add_invariant, "Money is cents").id
    exact = person.run(knowledge.decide, "Keep carts", why="They return", paths=[CART]).id
    wide = person.run(knowledge.remember, "Source is typed", paths=["src/**"]).id
    person.run(knowledge.remember, "Docs are plain", paths=["docs"])

    def order(target):
        return [one.record.id for one in person.run(why.why, target).governing.items]

    assert order(CART) == [exact, wide, everywhere]
    assert order("src/") == [wide, exact, everywhere]
    assert order("src/new.py") == [wide, everywhere]
    assert len(order(".")) == 4
    by_file = person.run(why.governing, [CART, "README"], 1)
    assert [(len(page.items), page.total) for page in by_file.values()] == [(1, 2), (0, 0)]
    commit(repo, {CART: AFTER}, "Keep longer")
    assert "May be stale" in said(person, CART)
    assert "2 more records" in rendered.text(person.run(why.why, CART, 1), person.now(), 1)


def test_ways_to_name_a_place(repo, person, agent, work):
    commit(repo, {"at:12": "a\nb\n", "cart.py": "top\n", "docs/[id] é*.md": "x\n", "-n": "x\n"}, "Odd names")
    below = agent("amber", repo / "src")
    for session, target, place in (
        (below, "cart.py:2", (CART, 2, None)),
        (below, f"{CART}:2-4", (CART, 2, 4)),
        (below, "../cart.py", ("cart.py", None, None)),
        (below, "new.py", ("src/new.py", None, None)),
        (person, f"{repo}/{CART}:2:17:", (CART, 2, None)),
        (person, "at:12", ("at:12", None, None)),
        (person, "at:12:2", ("at:12", 2, None)),
        (person, "docs/[id] é*.md:1", ("docs/[id] é*.md", 1, None)),
        (person, "-n:1", ("-n", 1, None)),
    ):
        found = session.run(why.why, target)
        assert (found.path, found.line, found.end_line) == place
        assert found.remarks[0].startswith("No such" if target == "new.py" else "No task is known for commit")
    for target in ("", f"{CART}:0", f"{CART}:5-2", f"{CART}:99", "src:3", "../elsewhere", "a\0b", "x" * 501):
        with pytest.raises(BadInput):
            person.run(why.why, target)


def test_what_git_cannot_tell_gets_a_sentence(repo, person, work, tmp_path, monkeypatch):
    (repo / CART).write_text(AFTER)
    (repo / "new.py").write_text("x\n")
    assert "Line 10 is not committed yet" in said(person, f"{CART}:10")
    assert "It also has changes that are not committed yet." in said(person, CART)
    assert "It is not committed yet" in said(person, "new.py:1")
    (plain := tmp_path / "plain").mkdir()
    with Session.create(plain) as session:
        assert "This is not a git checkout" in said(session, "a.py:1")
    monkeypatch.setenv("PATH", str(plain))
    assert "Who changed it is unknown. Git failed to start" in said(person, f"{CART}:1")


def test_the_end_of_a_shallow_history_is_not_credited(repo, person, work):
    work()
    git(repo, "merge", "amber")
    (repo / ".git/shallow").write_text(git(repo, "rev-parse", "HEAD") + "\n")
    assert credited(person, f"{CART}:1") == []
    assert "shallow clone" in said(person, f"{CART}:1")


def test_the_command_and_python_agree(repo, person, work):
    task, _ = work()
    git(repo, "merge", "amber")
    [found] = waypost_json("why", f"{CART}:10")["tasks"]
    assert (found["id"], found["certainty"], found["lines"]) == (task, "certain", [10])
    with waypost.Agent("coral") as coral:
        assert coral.why(f"{CART}:10").tasks[0].record.id == task
