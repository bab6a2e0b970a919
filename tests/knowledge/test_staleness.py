import random
import subprocess

import pytest

from tests.support import commit, git, repository, worktree
from waypost.briefing.prime import prime
from waypost.db.caches import CommitRow
from waypost.db.local import StaleRow
from waypost.db.local_rest import LocalValueRow
from waypost.knowledge import history, outdating, staleness
from waypost.operations import claims, documents, handoffs, knowledge, status, tasks
from waypost.session import Session
from waypost.system.git import GitTimedOut
from waypost.views import listing
from waypost.views.review import stale

AUTH = ["auth/**"]
REFUSAL = "GIT_TEST_ASSUME_DIFFERENT_OWNER"


def flags(session):
    return {one.kind: [c.subject for c in one.record.stale_commits] for one in session.run(stale).items}


def remember(session):
    return session.run(knowledge.remember, "Roles are cached", key="roles", paths=AUTH)


def test_commits_flag_every_kind_until_it_is_confirmed_or_edited(person, repo):
    decision = person.run(knowledge.decide, "Use roles", why="Simple", paths=AUTH)
    rule = person.run(knowledge.add_invariant, "Deny by default", paths=AUTH)
    spec = person.run(documents.add, "Spec", text="One", paths=AUTH)
    remember(person)
    commit(repo, {"cart.py": "1"}, "Elsewhere")
    assert flags(person) == {}
    commit(repo, {"auth/a.py": "1"}, "First")
    commit(repo, {"auth/a.py": "2"}, "Second")
    kinds = ("decision", "invariant", "memory", "document")
    assert flags(person) == {kind: ["Second", "First"] for kind in kinds}

    person.run(knowledge.confirm, [rule.id])
    person.run(documents.edit, spec.id, text="Two")
    person.run(knowledge.remember, "Roles are read each time", key="roles")
    person.run(knowledge.decide, "Use policies", why="Finer", supersedes=decision.id)
    assert flags(person) == {}
    commit(repo, {"auth/a.py": "3"}, "Third")
    assert flags(person) == {kind: ["Third"] for kind in kinds}


def test_confirm_tells_a_memory_from_a_task_of_the_same_name(person, repo):
    task = person.run(tasks.create, "Task").id
    person.run(knowledge.remember, "A fact", key=task, paths=AUTH)
    commit(repo, {"auth/a.py": "1"})
    person.run(knowledge.confirm, [task], kind="memory")
    assert flags(person) == {}


def test_work_flags_nothing_until_it_lands_and_then_does_in_every_worktree(person, agent, repo):
    remember(person)
    there, behind = worktree(repo, "policies"), worktree(repo, "behind")
    commit(there, {"auth/a.py": "1"}, "On a branch")
    assert flags(agent("amber", there)) == flags(person) == {}
    git(repo, "merge", "--no-ff", "policies")
    assert flags(agent("birch", behind)) == flags(person) == {"memory": ["On a branch"]}
    agent("birch", behind).run(knowledge.confirm, ["roles"])
    assert flags(person) == {}


@pytest.mark.parametrize("finish", ["close", "submit"])
def test_finishing_names_the_records_that_the_work_touched(person, agent, repo, finish):
    remember(person)
    person.run(knowledge.remember, "Carts expire", key="carts", paths=["cart.py"])
    amber, task = agent("amber"), person.run(tasks.create, "Task").id
    person.run(knowledge.decide, "Use passkeys", why="No passwords", task=task, paths=AUTH)  # the task's own
    amber.run(claims.claim, task)
    commit(repo, {"auth/a.py": "1"})
    if finish == "close":
        (reminder,) = amber.ask(status.close, [task]).warnings
    else:
        (reminder,) = amber.ask(handoffs.submit, task, done="Done").warnings
    assert reminder.cause.splitlines()[1:] == ["  memory roles: Roles are cached"]


def test_finishing_goes_by_the_works_own_files_and_else_by_the_tasks_paths(person, agent, repo):
    def named(task, by):
        warnings = by.ask(status.close, [task]).warnings
        return [line.split()[1] for one in warnings for line in one.cause.splitlines()[1:]]

    remember(person)
    person.run(knowledge.remember, "Carts expire", key="carts", paths=["cart/**/*.py"])
    there = worktree(repo, "carts")
    amber = agent("amber", there)
    pulled, idle, unclaimed = (person.run(tasks.create, "Task", paths=AUTH).id for _ in range(3))
    amber.run(claims.claim, idle)
    assert named(idle, amber) == []

    amber.run(claims.claim, pulled)
    commit(repo, {"auth/a.py": "another's work"})
    git(there, "merge", "--ff-only", "main")
    (there / "cart/new").mkdir(parents=True)
    (there / "cart/new/total.py").touch()
    assert named(pulled, amber) == ["carts:"]
    assert named(unclaimed, person) == ["roles:"]


def test_a_rebased_away_commit_flags_only_later_work(person, repo, clock, monkeypatch):
    old = commit(repo, {"auth/a.py": "1"}, "Before")
    clock.advance(minutes=1)
    remember(person)
    git(repo, "commit", "--amend", "-m", "Before, reworded")
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "prune")
    with pytest.raises(subprocess.CalledProcessError):
        git(repo, "cat-file", "-e", old)
    assert flags(person) == {}
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"{int(clock()) + 60} +0000")
    commit(repo, {"auth/a.py": "2"}, "After")
    assert flags(person) == {"memory": ["After"]}


def test_a_shallow_clone_does_not_blame_its_first_commit(person, repo, clock, monkeypatch):
    commit(repo, {"auth/a.py": "1"})
    remember(person)
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"{int(clock()) + 60} +0000")
    commit(repo, {"cart.py": "1"})
    clone = repo.parent / "shallow"
    git(repo, "clone", "--depth=1", repo.as_uri(), clone)
    with Session.open(clone, None, clock, {"WAYPOST_DIR": str(person.folder)}) as there:
        assert flags(there) == {}
        commit(clone, {"auth/a.py": "2"}, "After")
        assert flags(there) == {"memory": ["After"]}


def test_outside_a_repository_nothing_is_stale(home):
    with Session.create(home) as session:
        remember(session)
        session.run(knowledge.confirm, ["roles"])
        task = session.run(tasks.create, "Task", paths=["auth/a.py"]).id
        assert flags(session) == {}
        assert "memory roles" in session.ask(status.close, [task]).warnings[0]


@pytest.mark.parametrize(("variable", "reason"), [("PATH", "Install git"), (REFUSAL, "safe.directory")])
def test_when_git_fails_it_is_said_and_the_last_flags_stay(person, repo, monkeypatch, variable, reason):
    remember(person)
    commit(repo, {"auth/a.py": "1"}, "First")
    flags(person)
    commit(repo, {"auth/a.py": "2"}, "Second")
    with monkeypatch.context() as broken:
        broken.setenv(variable, "1")
        assert flags(person) == {"memory": ["First"]}
        assert reason in person.ask(stale).warnings[0]
        assert reason in person.run(prime).briefing.text
    assert flags(person) == {"memory": ["Second", "First"]}


def test_git_is_asked_once_for_a_commit_and_never_by_a_list(person, repo, home, monkeypatch):
    remember(person)
    commit(repo, {"auth/a.py": "1"})
    trace = home / "trace"
    trace.touch()
    monkeypatch.setenv("GIT_TRACE", str(trace))
    for name in ("ready", "knowledge", "decisions", "documents", "inbox"):
        person.run(listing.page, name)
    assert trace.read_text() == ""
    assert flags(person) == flags(person) == {"memory": ["Change"]}
    assert trace.read_text().count("git diff-tree") == 1
    assert person.run(listing.page, "memories").items[0].stale


def land(repo, there, how):
    if how == "rebase":
        git(there, "rebase", "main")
    git(repo, "merge", {"merge": "--no-ff", "rebase": "--ff-only", "squash": "--squash"}[how], there.name)
    if how == "squash":
        git(repo, "commit", "-m", "Squashed")


@pytest.mark.parametrize("how", ["merge", "rebase", "squash"])
@pytest.mark.parametrize("closes_first", [True, False])
def test_a_tasks_own_commits_do_not_flag_what_it_recorded(person, agent, repo, how, closes_first):
    there = worktree(repo, "work")
    amber, task = agent("amber", there), person.run(tasks.create, "Task").id
    remember(person)
    amber.run(claims.claim, task)
    commit(there, {"auth/a.py": "1"}, "Own first")
    amber.run(knowledge.decide, "Use roles", why="Simple", paths=AUTH)
    commit(there, {"auth/a.py": "2"}, "Own second")
    commit(repo, {"auth/b.py": "1"}, "Another's")
    if closes_first:
        amber.run(status.close, [task])
    land(repo, there, how)
    assert flags(person)["decision"] == ["Another's"]
    assert len(flags(person)["memory"]) == (2 if how == "squash" else 3)
    if not closes_first:
        amber.run(status.close, [task])
    git(repo, "worktree", "remove", there)
    commit(repo, {"auth/a.py": "1"}, "Go back")
    assert flags(person)["decision"] == from_scratch(person)["decision"] == ["Go back", "Another's"]


def test_on_the_trunk_itself_a_claim_covers_commits_only_while_it_lasts(person, agent, repo):
    amber, task = agent("amber"), person.run(tasks.create, "Task").id
    amber.run(claims.claim, task)
    remember(amber)
    commit(repo, {"auth/a.py": "1"})
    assert flags(person) == {}
    amber.run(status.close, [task])
    commit(repo, {"auth/a.py": "2"}, "Later")
    assert flags(person) == from_scratch(person) == {"memory": ["Later"]}


def test_a_clone_that_never_had_the_branch_knows_its_rebased_commits(person, agent, repo, clock):
    there = worktree(repo, "work")
    amber, task = agent("amber", there), person.run(tasks.create, "Task").id
    amber.run(claims.claim, task)
    commit(there, {"auth/a.py": "1"}, "Own")
    remember(amber)
    amber.run(status.close, [task])
    commit(repo, {"auth/b.py": "1"}, "Another's")
    land(repo, there, "rebase")
    git(repo, "clone", repo.as_uri(), repo.parent / "clone")
    with Session.open(repo.parent / "clone", None, clock, {"WAYPOST_DIR": str(person.folder)}) as other:
        assert flags(other) == {"memory": ["Another's"]}


def test_no_date_hides_a_change(person, repo, clock, monkeypatch):
    clock.advance(days=365)
    remember(person)
    for variable in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(variable, "2001-01-01T00:00:00Z")
    commit(repo, {"auth/a.py": "1"})
    git(repo, "pack-refs", "--all")
    assert flags(person) == {"memory": ["Change"]}


def test_a_submodules_move_flags_only_the_files_that_it_changed(person, repo):
    commit(library := repository(repo.parent / "library"), {"a.c": "1", "b.c": "1"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor")
    commit(repo, {})
    person.run(knowledge.remember, "About a", paths=["vendor/a.c"])
    person.run(knowledge.add_invariant, "About b", paths=["vendor/b.c"])
    commit(repo / "vendor", {"a.c": "2"})
    commit(repo, {}, "Move")
    assert flags(person) == {"memory": ["Move"]}


def test_only_what_is_new_is_judged(person, agent, repo, monkeypatch):
    for number in range(20):
        person.run(knowledge.remember, f"Fact {number}", key=f"k{number}", paths=[f"m{number}/**"])
    commit(repo, {f"m{number}/a": "1" for number in range(20)})
    flags(person)
    judged, judge = [], outdating.Judge.outdating
    monkeypatch.setattr(outdating.Judge, "outdating", lambda *a: judged.append(a[1].id) or judge(*a))
    commit(repo, {"m3/a": "2"})
    flags(person)
    remember(person)
    git(repo, "switch", "-c", "other")
    flags(agent("amber", worktree(repo, "new")))
    assert judged == ["k3"]


def test_a_check_that_is_cut_short_goes_on_from_there(person, repo, monkeypatch):
    remember(person)
    for number in range(12):
        commit(repo, {"auth/a.py": str(number)})
    ask, asked = history.History._ask, []

    def only_one_diff(self, *arguments, **options):
        if arguments[0] == "diff-tree":
            if self in asked:
                raise GitTimedOut
            asked.append(self)
        return ask(self, *arguments, **options)

    monkeypatch.setattr(history.History, "_ask", only_one_diff)
    assert "goes on with the next call" in person.run(staleness.refresh)
    assert person.run(staleness.refresh) is None
    assert len(flags(person)["memory"]) == 10


def from_scratch(session, read=flags):
    def forget(call):
        with call.store.writing():
            call.store.run(LocalValueRow.delete().where(LocalValueRow.key.startswith("stale.")))
            call.store.run(StaleRow.delete())
            call.store.run(CommitRow.delete())

    session.run(forget)
    return read(session)


@pytest.mark.parametrize("seed", range(3))
def test_following_the_trunk_equals_starting_from_scratch(person, agent, repo, seed):
    def commits(session):
        found = {one.record.id: one.record.stale_commits for one in session.run(stale).items}
        return {key: {one.id for one in named} if len(named) < 10 else "many" for key, named in found.items()}

    dice, there, start = random.Random(seed), worktree(repo, "work"), git(repo, "rev-parse", "HEAD")
    amber = agent("amber", there)
    amber.run(claims.claim, person.run(tasks.create, "Task").id)
    for key in "abc":
        dice.choice((person, amber)).run(knowledge.remember, f"About {key}", key=key, paths=[key])
    ever = {}
    for step in range(30):
        act = dice.choice(["commit", "commit", "commit", "land", "reset", "confirm"])
        if act == "commit":
            where = dice.choice((repo, there))
            commit(where, {f"{dice.choice('abc')}/{where.name}": str(step)}, f"Step {step}")
        elif act == "land":
            commit(there, {f"other/{step}": ""}, f"Step {step}")
            land(repo, there, dice.choice(["merge", "rebase", "squash"]))
            git(there, "reset", "--hard", "main")
        elif act == "reset" and git(repo, "rev-parse", "HEAD") != start:
            git(repo, "reset", "--hard", "HEAD~")
            git(there, "reset", "--hard", "main")
        else:
            dice.choice((person, amber)).run(knowledge.confirm, [dice.choice("abc")])
        followed = commits(person)
        ever |= followed
        if step % 3 == 2:
            assert followed == from_scratch(person, commits), step
    assert ever


def test_finishing_does_not_name_what_the_work_itself_recorded(person, agent, repo):
    amber, task = agent("amber"), person.run(tasks.create, "Task").id
    amber.run(claims.claim, task)
    amber.run(knowledge.decide, "Cache the roles", why="Slow", paths=["auth"])
    commit(repo, {"auth/a.py": "1"})
    assert amber.ask(status.close, [task]).warnings == ()
