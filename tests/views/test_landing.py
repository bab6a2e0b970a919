"""Whether work merges, and whether approved work has landed, with real git."""

import os
import shutil

import pytest

from tests.support import commit, git, worktree
from waypost.operations import claims, handoffs, tasks, verdicts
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
    from waypost.views.landing import refresh

    person.run(refresh)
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
        '#!/bin/sh\ncase "$2" in version) echo git version 2.34.1;; merge-tree) exit 129;;\n'
        f'*) exec {shutil.which("git")} "$@";; esac\n'
    )
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{old.parent}:{os.environ['PATH']}")
    found = person.run(landing, task)
    assert found.state == "unmerged"
    assert "needs git 2.38 or later, and this is 2.34" in found.remarks[0]
