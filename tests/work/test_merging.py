"""Merging approved work, with real git."""

import os
import subprocess

import pytest

from tests.support import WAYPOST, commit, git, waypost, waypost_json
from tests.work.approved import approved, hook, picture
from waypost.errors import NotFound, Refused
from waypost.operations import merges, settings, status, undo


@pytest.fixture
def work(repo, person, agent):
    """Approved work that changes one file, adds two and deletes one, and a trunk that has moved on."""
    commit(repo, {"a.txt": "a\n", "b.txt": "b\n", "old.txt": "old\n", ".gitignore": "*.log\n"})
    done = approved(repo, person, agent, "login", {"a.txt": "A\n", "web/new.txt": "new\n", "old.txt": None})
    commit(repo, {"c.txt": "c\n"})
    return done


def refused(person, repo, task, **options):
    before = picture(repo)
    with pytest.raises(Refused) as caught:
        person.run(merges.merge, task, **options)
    assert picture(repo) == before
    return str(caught.value)


def test_a_merge_names_the_task_and_is_recorded(repo, work):
    old = git(repo, "rev-parse", "main")
    done = waypost_json("merge", work.task)
    assert git(repo, "log", "-1", "--format=%H %P %an %s") == (
        f"{done['commit']} {old} {work.commit} dev Merge {work.task}: Do login"
    )
    assert (git(repo, "status", "--short"), (repo / "a.txt").read_text()) == ("", "A\n")
    assert f"merged it into main as {done['commit'][:8]}" in waypost("history", work.task).stdout
    assert f"is already in main, as {done['commit'][:8]}" in waypost("merge", work.task).stdout


def test_a_squash_follows_the_setting_and_why_is_certain_of_it(repo, person, work):
    person.run(settings.change, "merge_squash", True)
    assert person.run(merges.plan, work.task, squash=False).method == "merge"
    old = git(repo, "rev-parse", "main")
    done = person.run(merges.merge, work.task)
    assert git(repo, "log", "-1", "--format=%P %s") == f"{old} Do login ({work.task})"
    assert "merged its approved work" in waypost("--json", "why", "a.txt:1").stdout
    commit(repo, {"a.txt": "later\n"})
    again = person.run(merges.merge, work.task)
    assert (again.state, again.commit) == ("already_merged", done.commit)
    with pytest.raises(Refused, match="git revert"):
        person.run(undo.undo)


def test_work_that_was_picked_by_hand_is_already_in(repo, person, work):
    git(repo, "cherry-pick", work.commit)
    assert person.run(merges.merge, work.task).state == "already_merged"


@pytest.mark.parametrize("where", ["here", "elsewhere", "nowhere"])
def test_unrelated_uncommitted_work_survives(repo, person, work, where):
    tree = repo
    if where != "here":
        git(repo, "switch", "-c", "side")
    if where == "elsewhere":
        git(repo, "worktree", "add", tree := repo.parent / "trunk", "main")
    for name, text in {"b.txt": "staged\n", "fresh.txt": "staged\n"}.items():
        (tree / name).write_text(text)
    git(tree, "add", "-A")
    for name in ("b.txt", "c.txt", "loose.txt", "run.log"):
        (tree / name).write_text("mine\n")
    before = [git(tree, *asked) for asked in (("diff",), ("diff", "--cached"), ("status", "-s", "--ignored"))]
    done = person.run(merges.merge, work.task)
    assert git(repo, "rev-parse", "main") == done.commit
    assert [
        git(tree, *one) for one in (("diff",), ("diff", "--cached"), ("status", "-s", "--ignored"))
    ] == before
    assert (tree / "a.txt").read_text() == ("a\n" if where == "nowhere" else "A\n")


@pytest.mark.parametrize(
    ("mess", "named"),
    [
        ("echo x > a.txt", "uncommitted changes in {repo}: a.txt"),
        ("echo x > old.txt; git add old.txt", "uncommitted changes in {repo}: old.txt"),
        ("mkdir web; echo x > web/new.txt", "ignored files in {repo}: web/new.txt"),
        ("mkdir web; echo x > web/new.txt; echo web > .git/info/exclude", "web/new.txt"),
        ("mkdir -p web/new.txt; echo x > web/new.txt/run.log", "web/new.txt/run.log"),
        ("ln -s .. web", "ignored files in {repo}: web."),
        ("git update-index --assume-unchanged a.txt; echo xx > a.txt", "a.txt"),
        ("git switch -qc x @~; echo x > c.txt; git add .; git commit -qm x; git switch -q -; git merge x",
         "a merge is in progress, with conflicts in c.txt"),
        ("git rebase -x false HEAD~", "a rebase is in progress"),
        ("echo x > a.txt; git commit -qam x", "conflicts with main in a.txt"),
        ("git -C ../login commit -q --allow-empty -m more", "login has moved to"),
    ],
)  # fmt: skip
def test_a_refusal_names_what_is_in_the_way_and_changes_nothing(repo, person, work, mess, named):
    subprocess.run(mess, shell=True, cwd=repo, capture_output=True, check=False)
    assert named.format(repo=repo) in refused(person, repo, work.task)


def test_only_the_person_merges_and_only_approved_work(repo, person, agent, clock, work):
    assert "for the person" in refused(agent("amber"), repo, work.task)
    assert waypost("merge", work.task, env={"CLAUDECODE": "1"}).returncode == 3
    for name in ("nope", "main~1"):
        with pytest.raises(NotFound):
            person.run(merges.merge, work.task, into=name)
    clock.advance(seconds=1)
    person.run(status.reopen, work.task)
    assert "is not approved" in refused(person, repo, work.task)
    person.run(status.close, [work.task])
    assert "closed without a review" in refused(person, repo, work.task)


def test_a_check_runs_on_the_merged_result(repo, work):
    before = picture(repo)
    assert waypost("merge", work.task, "touch", repo / "ran").returncode == 2
    failed = waypost("merge", work.task, "--", "sh", "-c", "cat a.txt c.txt; touch junk; exit 7")
    assert (failed.returncode, failed.stdout, picture(repo)) == (3, "A\nc\n", before)
    assert "Nothing was merged. The check failed" in failed.stderr
    assert "failed with exit code 7" in waypost("history", work.task).stdout
    done = waypost_json("merge", work.task, "--", "echo", "$HOME")
    assert [done["check"][key] for key in ("output", "commit", "dirty")] == ["$HOME", done["commit"], False]
    assert "passed on the merged result" in waypost("--json", "show", work.task).stdout


def test_a_target_that_moves_is_merged_and_checked_again(repo, work):
    once = f"cat d.txt || (cd {repo} && echo d > d.txt && git add . && git commit -qm Meanwhile)"
    done = waypost_json("merge", work.task, "--", "sh", "-c", once)
    assert (done["check"]["output"], git(repo, "log", "-1", "--format=%s", "main^")) == ("d", "Meanwhile")
    assert git(repo, "status", "--short") == ""


def test_what_changes_during_the_check_is_noticed(repo, work):
    old = git(repo, "rev-parse", "main")
    for change, said in {
        f"git -C {repo} commit -q --allow-empty -m More": "moved during each of 3 tries",
        f"git -C {repo} reset -q {old}; echo mine > {repo}/a.txt": "uncommitted changes",
    }.items():
        assert said in waypost("merge", work.task, "--", "sh", "-c", change).stderr
    assert (git(repo, "rev-parse", "main"), (repo / "a.txt").read_text()) == (old, "mine\n")


def test_merges_at_once_take_turns(repo, person, agent, work):
    other = approved(repo, person, agent, "search", {"search.txt": "s\n"})
    started = [subprocess.Popen([WAYPOST, "merge", task]) for task in (work.task, other.task, work.task)]
    assert [one.wait(60) for one in started] == [0, 0, 0]
    assert (git(repo, "rev-list", "--merges", "--count", "main"), git(repo, "status", "-s")) == ("2", "")


@pytest.mark.parametrize("squash", [False, True])
@pytest.mark.parametrize("name", ["pre-merge-commit", "commit-msg", "reference-transaction"])
def test_a_hook_can_refuse(repo, person, work, name, squash):
    hook(repo, name, "echo Not on a Friday >&2; exit 1")
    said = refused(person, repo, work.task, squash=squash)
    assert said.startswith("Nothing was merged.")
    assert "Not on a Friday" in said


def test_the_hooks_are_the_persons_and_may_edit_the_message(repo, person, agent, work):
    git(repo, "config", "core.hooksPath", ".hooks")
    hook(repo, "commit-msg", 'git diff --cached --name-only >> "$1"', ".hooks")
    person.run(merges.merge, work.task)
    assert git(repo, "log", "-1", "--format=%B").endswith("a.txt\nold.txt\nweb/new.txt")


def test_the_commit_is_signed_as_the_person_has_set(repo, person, work, home):
    signer = home / "sign"
    signer.write_text("#!/bin/sh\nexit 1\n")
    signer.chmod(0o755)
    git(repo, "config", "commit.gpgSign", "true")
    git(repo, "config", "gpg.program", signer)
    assert "failed to sign" in waypost("merge", work.task).stderr
    signer.write_text("#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo Signed\n")
    person.run(merges.merge, work.task)
    assert "gpgsig Signed" in git(repo, "cat-file", "commit", "main")


def test_a_worktree_goes_only_when_it_is_clean_and_idle(repo, person, agent, clock, work):
    def kept():
        return person.run(merges.remove_worktree, work.task).kept_because

    with pytest.raises(Refused, match="not in main yet"):
        kept()
    assert person.run(merges.merge, work.task).cleanup.kept_because == "login may still be at work there"
    clock.advance(days=1)
    (work.tree / "notes.txt").write_text("mine")
    assert kept() == "it has uncommitted changes: notes.txt"
    (work.tree / "notes.txt").rename(work.tree / "run.log")
    git(work.tree, "commit", "--allow-empty", "-m", "More")
    assert kept() == "it has moved on from what was approved"
    git(work.tree, "reset", "HEAD~")
    offer = person.run(merges.merge, work.task).cleanup
    assert (offer.ignored, offer.kept_because, work.tree.exists()) == (("run.log",), "", True)
    (work.tree / "new.log").touch()
    assert "new.log" in person.run(merges.remove_worktree, work.task, shown=offer).kept_because
    assert person.run(merges.remove_worktree, work.task).removed
    assert (work.tree.exists(), git(repo, "branch", "--format=%(refname:short)")) == (False, "main")


def test_the_flag_removes_unasked_and_names_the_ignored_files(repo, person, agent, clock):
    clock.advance(days=-1)
    work = approved(repo, person, agent, "login", {".gitignore": "*.log\n"})
    (work.tree / "run.log").touch()
    what = f"the worktree {work.tree} and the branch login, with these ignored files: run.log."
    assert f"--remove to remove {what}" in waypost("merge", work.task).stdout
    assert "you are in it" in waypost("merge", work.task, "--remove", cwd=work.tree).stdout
    assert f"Removed {what}" in waypost("merge", work.task, "--remove").stdout
    assert not work.tree.exists()


def test_files_and_folders_change_places_and_odd_names_survive(repo, person, agent):
    odd = os.fsdecode(b"-caf\xe9 *\n.txt")
    commit(repo, {"file": "f\n", "folder/in.txt": "i\n"})
    work = approved(repo, person, agent, "one", {"file": None, "folder/in.txt": None, odd: "odd\n"})
    person.run(merges.merge, work.task)
    git(repo, "revert", "--no-edit", "-m1", "HEAD")
    (repo / "folder/run.log").touch()
    (repo / ".git/info/exclude").write_text("*.log")
    work = approved(repo, person, agent, "two", {"folder": None, "folder/": "", "file": None, "file/in": "i"})
    assert "folder/run.log" in refused(person, repo, work.task)
    (repo / "folder/run.log").unlink()
    person.run(merges.merge, work.task)
    assert (git(repo, "status", "-s"), git(repo, "ls-files")) == ("", "file/in\nfolder")


def test_a_sparse_target_stays_sparse_and_the_check_sees_everything(repo, work):
    git(repo, "sparse-checkout", "set", "docs")
    assert waypost_json("merge", work.task, "--", "cat", "web/new.txt")["check"]["output"] == "new"
    assert (git(repo, "status", "-s"), (repo / "web").exists()) == ("", False)


def test_another_branch_can_be_named(repo, person, work):
    git(repo, "branch", "release")
    before = git(repo, "rev-parse", "main")
    done = person.run(merges.merge, work.task, into="release")
    assert git(repo, "rev-parse", "main", "release").split() == [before, done.commit]


def test_ctrl_c_in_a_hook_merges_nothing(repo, work):
    hook(repo, "pre-merge-commit", "kill -s INT 0")
    before = picture(repo)
    done = subprocess.run(
        [WAYPOST, "merge", work.task], start_new_session=True, capture_output=True, check=False
    )
    assert (b"Nothing was merged." in done.stderr, picture(repo)) == (True, before)
