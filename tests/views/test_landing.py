"""Whether work merges, and whether approved work has landed, with real git."""

import os
import shutil

import pytest

from tests.support import commit, git, waypost, worktree
from waypost.errors import BadInput, Refused
from waypost.operations import claims, handoffs, queries, reviews, rulings, status, tasks, undo, verdicts
from waypost.system import git as system_git
from waypost.views.landing import landing

LINES = [f"line {number}\n" for number in range(30)]


def edited(**lines):
    return "".join(lines.get(f"l{number}", line[:-1]) + "\n" for number, line in enumerate(LINES))


@pytest.fixture
def submit(person, agent, repo):
    """`submit("amber", files, ...)` submits a commit of each on a branch of that agent's name."""
    commit(repo, {"cart.py": edited(), "pay.py": edited()})

    def submitted(name, *changes):
        tree = worktree(repo, name)
        author = agent(name, tree)
        task = author.run(claims.claim, person.run(tasks.create, f"Work of {name}").id).id
        for number, files in enumerate(changes):
            commit(tree, files, f"Step {number} of {name}")
        author.run(handoffs.submit, task, done="All")
        return task

    return submitted


def git_files(repo):
    found = (path for path in (repo / ".git").rglob("*") if path.is_file() and "waypost" not in path.parts)
    return {path: path.read_bytes() for path in found}


def test_a_review_names_conflicts_with_the_trunk_and_other_work_and_writes_nothing(person, submit, repo):
    first = submit("amber", {"cart.py": edited(l3="amber"), "pay.py": edited(l3="amber")})
    second = submit("birch", {"cart.py": edited(l3="birch")})
    apart = submit("cedar", {"cart.py": edited(l20="cedar")})
    person.run(verdicts.approve, second)
    commit(repo, {"pay.py": edited(l3="trunk")})
    before = git_files(repo)
    found = person.run(landing, first)
    assert (found.state, found.target, found.conflicts) == ("conflicts", "main", ("pay.py",))
    assert [(one.task, one.state, one.files) for one in found.clashes] == [(second, "approved", ("cart.py",))]
    assert (person.run(landing, apart).state, person.run(landing, apart).clashes) == ("clean", ())
    assert git_files(repo) == before


def test_a_merge_driver_never_runs_but_union_is_honoured(person, submit, repo, tmp_path):
    commit(repo, {".gitattributes": "cart.py merge=own\npay.py merge=union\n"})
    for scope in ("--local", "--global"):
        git(repo, "config", scope, "merge.own.driver", f"touch {tmp_path}/ran")
    task = submit("amber", {"cart.py": edited(l3="amber"), "pay.py": edited(l3="amber")})
    commit(repo, {"cart.py": edited(l3="trunk"), "pay.py": edited(l3="trunk")})
    assert person.run(landing, task).conflicts == ("cart.py",)
    assert not (tmp_path / "ran").exists()


WAYS = {
    "merge": [("merge", "--no-edit", "amber")],
    "squash": [("merge", "--squash", "amber"), ("commit", "-m", "Squashed (#1)")],
    "pick": [("cherry-pick", "amber~1", "amber")],
}


@pytest.mark.parametrize("way", WAYS)
def test_work_is_merged_however_it_got_there_and_whatever_came_after(person, submit, repo, way):
    task = submit(
        "amber", {"cart.py": edited(l3="draft")}, {"cart.py": edited(l3="amber"), "new.py": "new\n"}
    )
    commit(repo, {"cart.py": edited(l5="near")})
    assert person.run(landing, task).state == "clean"
    for command in WAYS[way]:
        git(repo, *command)
    commit(repo, {"cart.py": edited(l3="later", l5="near")})
    assert person.run(landing, task).state == "merged"


def test_work_of_which_only_a_part_was_picked_is_not_merged(person, submit, repo):
    task = submit("amber", {"cart.py": edited(l3="amber")}, {"pay.py": edited(l3="amber")})
    commit(repo, {"other.py": "other\n"})
    git(repo, "cherry-pick", "amber~1")
    assert person.run(landing, task).state == "clean"


def test_missing_commits_and_an_old_git_are_said(person, submit, repo, tmp_path, monkeypatch):
    gone, task = submit("amber", {"cart.py": "amber\n"}), submit("birch", {"pay.py": "birch\n"})
    git(repo, "worktree", "remove", repo.parent / "amber")
    git(repo, "branch", "-D", "amber")
    git(repo, "gc", "--prune=now")
    assert "not in this repository" in person.run(landing, gone).remarks[0]
    assert f"not tried against {gone}" in person.run(landing, task).remarks[0]
    commit(repo, {"other.py": "other\n"})
    old = tmp_path / "bin" / "git"
    old.parent.mkdir()
    old.write_text(
        '#!/bin/sh\ncase "$*" in *" version") echo git version 2.34.1;; *" merge-tree "*) exit 129;;\n'
        f'*) exec {shutil.which("git")} "$@";; esac\n'
    )
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{old.parent}:{os.environ['PATH']}")
    found = person.run(landing, task)
    assert found.state == "unmerged"
    assert "needs git 2.38 or later, and this is 2.34" in found.remarks[0]


def unmerged(session):
    return {
        item.id: item.landing.conflicts for item in session.run(queries.page, "inbox").items if item.landing
    }


def test_a_forges_squash_leaves_the_inbox_with_the_fetch(person, submit, repo, tmp_path, clock):
    task = submit("amber", {"cart.py": edited(l3="draft")}, {"cart.py": edited(l3="amber")})
    person.run(verdicts.approve, task)
    clock.advance(days=60)
    forge = tmp_path / "forge"
    git(tmp_path, "clone", repo, forge)
    git(forge, "merge", "--squash", "origin/amber")
    git(forge, "commit", "-m", "Work of amber (#7)")
    for number in range(8):
        commit(forge, {"cart.py": edited(l3=f"later {number}")})
    git(repo, "remote", "add", "origin", forge)
    assert unmerged(person) == {task: ()}
    git(repo, "fetch")
    assert unmerged(person) == {}


def test_a_rebase_that_settled_a_conflict_counts_as_merged(person, submit, repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "1700000000 +0000")
    task = submit("amber", {"cart.py": edited(l3="amber")})
    person.run(verdicts.approve, task)
    commit(repo, {"cart.py": edited(l3="trunk")})
    assert unmerged(person) == {task: ("cart.py",)}
    (repo / "cart.py").write_text(edited(l3="both"))
    git(repo, "commit", "-a", "-C", "amber")
    assert unmerged(person) == {}


def test_a_merge_that_is_reset_away_is_unmerged_again(person, submit, repo):
    task = submit("amber", {"cart.py": "amber\n"})
    person.run(verdicts.approve, task)
    git(repo, "merge", "--no-ff", "--no-edit", "amber")
    assert unmerged(person) == {}
    with pytest.raises(Refused, match="already in main"):
        person.run(verdicts.reject, task, reason="No")
    commit(repo, {"pay.py": "later\n"})
    assert unmerged(person) == {}
    git(repo, "reset", "--hard", "HEAD~2")
    assert unmerged(person) == {task: ()}


def test_only_recent_approvals_with_commits_off_the_trunk_are_listed(person, agent, submit, repo, clock):
    person.run(reviews.approve, submit("old", {"old.py": "old\n"}))  # as 0.1.0 did, asking git nothing
    clock.advance(days=30)
    person.run(verdicts.approve, submit("empty"))
    person.run(status.close, [submit("dropped", {"dropped.py": "no\n"})])
    here = agent("here")
    task = here.run(claims.claim, person.run(tasks.create, "On the trunk").id).id
    commit(repo, {"here.py": "here\n"})
    here.run(handoffs.submit, task, done="All")
    person.run(verdicts.approve, task)
    recent = submit("recent", {"recent.py": "recent\n"})
    person.run(reviews.approve, recent)
    assert unmerged(person) == {recent: ()}


def test_git_runs_only_when_the_trunk_has_moved(person, submit, repo, monkeypatch):
    task = submit("amber", {"cart.py": edited(l3="amber")})
    person.run(verdicts.approve, task)
    ran, run = [], system_git._run
    monkeypatch.setattr(system_git, "_run", lambda *given: ran.append(given[1][0]) or run(*given))
    assert unmerged(person) == {task: ()}
    commit(repo, {"cart.py": edited(l3="trunk")})
    assert person.run(queries.page, "inbox", fresh=False).total == 1
    assert ran == []
    assert unmerged(person) == {task: ("cart.py",)}
    ran.clear()
    assert person.run(landing, task).conflicts == ("cart.py",)
    assert "merge-tree" not in ran


def test_unmerged_work_is_cleared_only_by_name_and_undo_brings_it_back(person, submit):
    task = submit("amber", {"cart.py": "amber\n"})
    person.run(verdicts.approve, task)
    assert person.run(verdicts.clear) == ()
    person.run(verdicts.clear, [task])
    assert unmerged(person) == {}
    assert "cleared the unmerged work" in person.run(undo.undo).undone[0].summary
    assert unmerged(person) == {task: ()}


def test_an_approved_conflict_goes_back_to_its_author_and_one_undo_returns_it(person, submit, repo):
    task = submit("amber", {"cart.py": edited(l3="amber")})
    assert "Merges cleanly into main." in waypost("review", task).stdout
    assert "stays in the Inbox until it is merged" in waypost("approve", task).stdout
    with pytest.raises(BadInput, match="reason"):
        person.run(verdicts.reject, task)
    commit(repo, {"cart.py": edited(l3="trunk")})
    assert "Conflicts in cart.py with main." in waypost("inbox").stdout
    assert waypost("reject", task).returncode == 0
    claim = person.run(queries.task, task).claim
    assert (claim.holder, claim.worktree, claim.branch) == ("amber", str(repo.parent / "amber"), "amber")
    told = waypost("prime", cwd=claim.worktree, env={"WAYPOST_AGENT": "amber"}).stdout
    assert "It conflicts with main in cart.py." in told
    assert unmerged(person) == {}
    person.run(undo.undo)
    assert unmerged(person) == {task: ("cart.py",)}


def test_approving_several_names_their_clash_and_marked_work_is_listed_at_once(person, submit):
    first, second = submit("amber", {"cart.py": "amber\n"}), submit("birch", {"cart.py": "birch\n"})
    assert f"cleanly into main, but conflicts with {second}." in waypost("approve", first, second).stdout
    third = submit("cedar", {"pay.py": "cedar\n"})
    person.run(rulings.rule, "approve", person.run(rulings.subjects, [(third, "task")]))
    assert {item.id for item in person.run(queries.page, "inbox", fresh=False).items} == {
        first,
        second,
        third,
    }


def test_work_that_stands_on_other_work_is_merged_once_both_are_squashed(person, agent, submit, repo):
    submit("amber", {"cart.py": edited(l3="amber")})
    tree = worktree(repo, "birch")
    git(tree, "merge", "amber")
    birch = agent("birch", tree)
    task = birch.run(claims.claim, person.run(tasks.create, "On top").id).id
    commit(tree, {"pay.py": edited(l3="draft")}, "Draft")
    commit(tree, {"pay.py": edited(l3="birch")}, "Finish")
    birch.run(handoffs.submit, task, done="All")
    commit(repo, {"cart.py": edited(l3="amber")}, "Amber's work (#1)")
    assert person.run(landing, task).state == "clean"
    commit(repo, {"pay.py": edited(l3="birch")}, "Birch's work (#2)")
    commit(repo, {"pay.py": edited(l3="later")}, "Later")
    assert person.run(landing, task).state == "merged"
