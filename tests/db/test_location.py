"""Which store serves a directory."""

import os
import shutil

import pytest

from tests.support import git, worktree
from waypost.errors import NoStore, StoreError
from waypost.operations import claims, tasks
from waypost.session import Session
from waypost.work import lookup


def folder_for(cwd, **environ):
    with Session.open(cwd, "amber", environ=environ) as session:
        return session.folder


def test_every_worktree_and_subfolder_shares_the_store(person, repo):
    deep = worktree(repo, "passkey") / "src" / "auth"
    deep.mkdir(parents=True)
    (repo.parent / "alias").symlink_to(deep)
    assert {folder_for(cwd) for cwd in (repo, deep, repo.parent / "alias")} == {repo / ".git" / "waypost"}
    assert not Session.make_store(deep)
    assert git(repo, "status", "--porcelain", "--ignored") == ""


def test_a_claim_outlives_its_worktree_and_git_clean(person, agent, repo):
    task = person.run(tasks.create, "Login").id
    linked = worktree(repo, "passkey")
    agent("amber", linked).run(claims.claim, task)
    for command in (("status",), ("worktree", "remove", linked), ("clean", "-fdx")):
        git(repo, *command)
        with Session.open(repo) as fresh:
            claim = fresh.run(lookup.task, task).claim
        assert (claim.holder, claim.worktree, claim.branch) == ("amber", str(linked), "passkey")


def test_worktrees_of_a_bare_repository_share_one_store(repo):
    bare = repo.parent / "bare.git"
    git(repo, "clone", "--bare", repo, bare)
    one, two = worktree(bare, "one"), worktree(bare, "two")
    Session.make_store(one)
    assert folder_for(two) == bare / "waypost"


def test_a_store_made_before_git_init_stays_the_store(tmp_path):
    project = tmp_path.resolve() / "shop"
    project.mkdir()
    Session.make_store(project)
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Start")
    assert not Session.make_store(project)
    assert folder_for(worktree(project, "passkey")) == project / ".waypost"
    assert git(project, "status", "--porcelain") == ""


def test_a_repository_inside_another_has_no_store_until_it_makes_one(person, repo):
    git(repo, "init", "vendor")
    with pytest.raises(NoStore, match="waypost init"):
        Session.open(repo / "vendor")
    assert not (repo / "vendor" / ".git" / "waypost").exists()


def test_the_variable_overrides_discovery(person, repo, tmp_path):
    elsewhere = tmp_path / "odd ?name #1 100%"
    with pytest.raises(NoStore):
        folder_for(repo, WAYPOST_DIR=str(elsewhere))
    Session.make_store(repo, {"WAYPOST_DIR": str(elsewhere)})
    assert folder_for(repo, WAYPOST_DIR=str(elsewhere)) == elsewhere


@pytest.mark.parametrize("name", [".gitignore", "main.py"])
def test_a_store_in_a_folder_with_other_files_leaves_them_alone(repo, name):
    (repo / name).write_text("build/\n")
    Session.make_store(repo, {"WAYPOST_DIR": "."})
    assert (repo / name).read_text() == "build/\n"
    assert name in git(repo, "status", "--porcelain")


def test_a_worktree_whose_repository_moved_gets_no_second_store(person, repo):
    linked = worktree(repo, "passkey")
    person.close()
    shutil.move(repo, repo.parent / "moved")
    with pytest.raises(StoreError, match="git worktree repair"):
        Session.create(linked)
    assert not repo.exists()


@pytest.mark.skipif(os.geteuid() == 0, reason="root is not stopped by permissions")
def test_a_store_that_is_shut_names_the_fix_and_gets_no_second(person, repo):
    person.close()
    (repo / ".git").chmod(0)
    try:
        with pytest.raises(StoreError, match="writable folders"):
            Session.create(repo)
    finally:
        (repo / ".git").chmod(0o755)
    assert not (repo / ".waypost").exists()


def test_a_folder_whose_name_is_not_utf8_works(tmp_path):
    project = tmp_path / os.fsdecode(b"caf\xe9")
    try:
        project.mkdir()
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    git(project, "init", "-q")
    with Session.create(project, "amber") as amber:
        amber.run(tasks.create, "Login")
        assert amber.run(claims.claim_next).claim.branch == "main"
