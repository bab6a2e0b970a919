"""A review's diff file by file, and what changed since the last review."""

import os

import pytest

from tests.support import commit, git, waypost, worktree
from waypost.errors import BadInput, Refused
from waypost.operations import briefing, claims, diffs, handoffs, knowledge, reviews, supervision, tasks
from waypost.system import patches
from waypost.views import diff_files

LINES = "".join(f"line {number}\n" for number in range(1, 41))


@pytest.fixture
def tree(repo):
    commit(
        repo, {"app.py": LINES, "old.py": LINES.upper(), "gone.py": "bye\n", "run.sh": "run\n", "ln": "a\n"}
    )
    return worktree(repo, "passkeys")


@pytest.fixture
def amber(agent, tree):
    return agent("amber", tree)


@pytest.fixture
def task(person, amber):
    return amber.run(claims.claim, person.run(tasks.create, "Passkey login").id).id


@pytest.fixture
def read(person, task):
    """Each file of a diff with its changed lines."""

    def changed(**scope):
        listed = person.run(diffs.files, task, **scope)
        hunks = {file.path: person.run(diffs.file_diff, listed, file, 0).hunks for file in listed.files}
        return {path: [one.sign + one.text for hunk in hunks[path] for one in hunk.lines] for path in hunks}

    return changed


def edit(tree, old, new, path="app.py"):
    return commit(tree, {path: (tree / path).read_text().replace(f"{old}\n", f"{new}\n")}, new)


def commit_all(tree):
    git(tree, "add", "-A")
    git(tree, "commit", "-m", "All")


def only(person, task):
    (file,) = person.run(diffs.files, task).files
    return file


def test_every_kind_of_change_is_named_and_counted(person, task, tree):
    (tree / "app.py").write_text(LINES.replace("line 7\n", "++ seven\n-- more\n"))
    (tree / "old.py").rename(tree / "new.py")
    (tree / "gone.py").unlink()
    (tree / "run.sh").chmod(0o755)
    (tree / "ln").unlink()
    (tree / "ln").symlink_to("app.py")
    (tree / "logo.png").write_bytes(b"\0\1")
    (tree / "empty").touch()
    (tree / "uv.lock").write_text("a\n")
    (tree / "api.ts").write_text("b\n")
    (tree / ".gitattributes").write_text("api.ts linguist-generated\n")
    git(tree, "add", "-A")
    (tree / "lib").mkdir()
    git(tree, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    git(tree, "commit", "-m", "All")
    listed = person.run(diffs.files, task)
    assert {one.path: (one.kind, one.added, one.removed) for one in listed.files} == {
        ".gitattributes": ("added", 1, 0),
        "api.ts": ("added", 1, 0),
        "app.py": ("modified", 2, 1),
        "empty": ("added", 0, 0),
        "gone.py": ("deleted", 0, 1),
        "lib": ("submodule", 1, 0),
        "ln": ("symlink", 1, 1),
        "logo.png": ("binary", None, None),
        "new.py": ("renamed", 0, 0),
        "run.sh": ("mode", 0, 0),
        "uv.lock": ("added", 1, 0),
    }
    assert [one.path for one in listed.files if one.generated] == ["api.ts", "uv.lock"]
    shown = {one.path: person.run(diffs.file_diff, listed, one) for one in listed.files}
    assert {path: one.remarks for path, one in shown.items() if not one.hunks} == {
        "empty": ("The file is empty.",),
        "logo.png": ("A binary file was added.",),
        "new.py": ("Renamed from old.py.",),
        "run.sh": ("Its mode changed from 100644 to 100755.",),
    }
    assert [one.text for hunk in shown["ln"].hunks for one in hunk.lines] == ["a", "app.py"]


def test_lines_are_numbered_at_any_context(person, task, tree):
    edit(tree, "line 7", "seven\nand more")
    listed = person.run(diffs.files, task)
    (hunk,) = person.run(diffs.file_diff, listed, listed.files[0], 1).hunks
    assert [one[:4] for one in hunk.lines] == [
        (" ", 6, 6, "line 6"),
        ("-", 7, None, "line 7"),
        ("+", None, 7, "seven"),
        ("+", None, 8, "and more"),
        (" ", 8, 9, "line 8"),
    ]
    assert len(person.run(diffs.file_diff, listed, listed.files[0], diffs.WHOLE_FILE).hunks[0].lines) == 42


def test_odd_names_and_endings_read_the_same_untracked_and_committed(person, task, tree):
    names = ["a b", 'q"\\', "new\nline", "-", "-rf", "*", ":(top)x", "é", os.fsdecode(b"\xff")]
    for number, name in enumerate(names):
        (tree / name).write_bytes(b"%d\r\n\x0c\xff" % number)
    seen = []
    for is_committed in (False, True):
        listed = person.run(diffs.files, task)
        assert {one.uncommitted for one in listed.files} == {not is_committed}
        for file in listed.files:
            number = names.index(os.path.basename(person.run(diffs.path_on_disk, task, file)))
            (hunk,) = person.run(diffs.file_diff, listed, file).hunks
            assert [one[3:] for one in hunk.lines] == [(str(number), "\r\n"), ("\x0c\ufffd", "")]
        seen.append({one.path: one.content_id for one in listed.files})
        is_committed or commit_all(tree)
    assert (seen[0], len(seen[0]), "\\xff" in seen[0]) == (seen[1], len(names), True)


def test_settings_change_nothing_no_program_runs_and_the_index_stays(person, task, tree, read, monkeypatch):
    commit(tree, {".gitattributes": "*.py diff=x filter=x\n"})
    (tree / "app.py").write_text(LINES.replace("line 7\n", "\n"))
    os.utime(tree / "old.py", (1, 1))
    plain, ran = read(), tree.parent / "ran"
    for key in ("diff.external", "diff.x.command", "diff.x.textconv", "filter.x.clean", "core.fsmonitor"):
        git(tree, "config", key, f"touch {ran}; cat")
    for key in ("diff.noprefix", "diff.suppressBlankEmpty", "filter.x.required", "diff.mnemonicPrefix"):
        git(tree, "config", key, "true")
    git(tree, "config", "color.ui", "always")
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u9")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    index = tree / git(tree, "rev-parse", "--git-path", "index").strip()
    before = index.read_bytes()
    assert read() == plain == {".gitattributes": ["+*.py diff=x filter=x"], "app.py": ["-line 7", "+"]}
    assert "--- a/app.py" in person.run(supervision.diff, task).text
    assert (ran.exists(), index.read_bytes()) == (False, before)


def test_a_viewed_mark_outlasts_a_rebase_but_not_a_change(person, task, tree, repo):
    edit(tree, "line 30", "thirty")
    person.run(diffs.mark_viewed, task, only(person, task))
    edit(repo, "line 2", "two\nand more")
    git(tree, "rebase", "main")
    assert only(person, task).viewed
    edit(tree, "thirty", "30")
    assert not only(person, task).viewed
    person.run(diffs.mark_viewed, task, person.run(diffs.mark_viewed, task, only(person, task)), False)
    assert not only(person, task).viewed


def test_one_commit_is_shown_alone_and_a_merge_without_the_trunk(person, task, tree, repo, read):
    edit(tree, "line 30", "thirty")
    edit(tree, "line 20", "twenty")
    edit(repo, "line 2", "two")
    git(tree, "merge", "main", "-m", "Merge")
    commits = {one.subject: one.id for one in person.run(diffs.files, task).commits}
    assert read(commit=commits["thirty"][:7]) == {"app.py": ["-line 30", "+thirty"]}
    assert read(commit=commits["Merge"]) == {}
    with pytest.raises(BadInput, match="not the id of one commit"):
        read(commit="--all")


def test_large_diffs_are_cut_by_the_file_and_say_so(person, task, tree, monkeypatch):
    commit(tree, {"a.txt": LINES * 20, "b.txt": "small\n"})
    monkeypatch.setattr(diff_files, "FILE_BYTES", 1000)
    monkeypatch.setattr(diff_files, "_COUNTED_BYTES", 1000)
    listed = person.run(diffs.files, task)
    large, small = (person.run(diffs.file_diff, listed, one) for one in listed.files)
    assert (large.is_cut, small.is_cut, small.hunks[0].lines[0].text) == (True, False, "small")
    assert (large.file.added, "not counted" in listed.remarks[0]) == (None, True)
    assert large.hunks[0].lines[-1].text in LINES.split("\n")


def test_a_file_that_is_gone_or_leads_outside_is_not_opened(person, task, tree, repo):
    (tree / "gone.py").unlink()
    (tree / "out").symlink_to(repo / "app.py")
    gone, out = person.run(diffs.files, task).files
    for file in (gone, out):
        with pytest.raises(Refused, match="not a file in"):
            person.run(diffs.path_on_disk, task, file)


def test_a_failure_of_git_is_a_remark(person, task, tree, repo):
    edit(tree, "line 30", "thirty")
    listed, blob = person.run(diffs.files, task), git(tree, "rev-parse", "HEAD:app.py").strip()
    (repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    (tree / "app.py").unlink()
    assert "Git failed" in person.run(diffs.file_diff, listed, listed.files[0]).remarks[0]
    (tree / git(tree, "rev-parse", "--git-path", "index").strip()).write_text("damaged")
    assert "Git failed" in person.run(diffs.files, task).remarks[0]


def test_the_number_of_git_processes_does_not_grow_with_the_files(person, task, tree, monkeypatch):
    commit(tree, {f"f{number}": "new\n" for number in range(30)})
    started, real = [], os.posix_spawnp
    monkeypatch.setattr(os, "posix_spawnp", lambda *args, **more: started.append(args) or real(*args, **more))
    listed = person.run(diffs.files, task)
    person.run(diffs.file_diff, listed, listed.files[0])
    assert 0 < len(started) <= 11


# A second round
@pytest.fixture
def sent_back(person, amber, task, tree):
    commit(tree, {"login.py": "passkey\n"})
    edit(tree, "line 30", "thirty")
    amber.run(handoffs.submit, task, done="All")
    person.run(reviews.send_back, task, reason="Use digits")


@pytest.mark.parametrize("how", ["commit", "amend", "rebase", "merge", "squash", "rewritten trunk"])
def test_a_second_round_shows_only_the_agents_changes(person, amber, task, tree, repo, sent_back, read, how):
    began = git(repo, "rev-parse", "HEAD").strip()
    edit(repo, "line 2", "two")
    commit(repo, {"theirs.py": "trunk\n"})
    edit(tree, "thirty", "30")
    if how == "rewritten trunk":
        git(repo, "rm", "gone.py")
        git(repo, "reset", "--soft", f"{began}~")
        git(repo, "commit", "-m", "Anew")
        git(tree, "rebase", "--onto", "main", began)
    if how in ("rebase", "squash", "merge"):
        git(tree, *(("merge", "-m", "Merge") if how == "merge" else ("rebase",)), "main")
    if how in ("amend", "squash"):
        git(tree, "reset", "--soft", "main" if how == "squash" else "HEAD~2")
        git(tree, "commit", "-m", "Again")
    amber.run(handoffs.submit, task, done="Digits")
    refs = git(repo, "for-each-ref")
    assert read(since_review=True) == {"app.py": ["-thirty", "+30"]}
    this = person.run(diffs.files, task).round
    assert (this.number, this.asked.next, git(repo, "for-each-ref")) == (2, "Use digits", refs)


def test_a_rebase_onto_origin_is_left_out_though_the_main_checkout_lags(task, tree, repo, sent_back, read):
    edit(repo, "line 2", "two")
    git(repo, "update-ref", "refs/remotes/origin/main", "HEAD")
    git(repo, "reset", "--hard", "HEAD~")
    git(tree, "rebase", "origin/main")
    edit(tree, "thirty", "30")
    assert read(since_review=True) == {"app.py": ["-thirty", "+30"]}
    assert read()["app.py"] == ["-line 30", "+30"]


def test_once_merged_it_says_that_the_trunks_commits_may_show(person, task, tree, repo, sent_back):
    edit(tree, "thirty", "30")
    git(repo, "merge", "passkeys")
    assert "on the trunk already" in person.run(diffs.files, task, since_review=True).remarks[0]


def test_a_settled_conflict_is_shown_and_no_merge_driver_runs(person, task, tree, repo, sent_back, read):
    edit(repo, "line 30", "XXX")
    git(tree, "rebase", "-X", "theirs", "main")
    (repo / ".git/info/attributes").write_text("*.py merge=x\n")
    git(repo, "config", "merge.x.driver", f"touch {repo}/ran")
    assert "conflicted in app.py" in person.run(diffs.files, task, since_review=True).remarks[-1]
    assert ("-XXX" in read(since_review=True)["app.py"], (repo / "ran").exists()) == (True, False)


def test_it_says_why_a_second_round_cannot_be_worked_out(person, task, tree, repo, sent_back, monkeypatch):
    def why():
        listed = person.run(diffs.files, task, since_review=True)
        assert listed.span is None
        return listed.remarks[-1]

    edit(repo, "line 2", "two")
    git(tree, "rebase", "main")
    monkeypatch.setattr(patches.Reader, "can_replay", lambda _: False)
    assert "needs git 2.38" in why()
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "--prune=now")
    assert "the commit that was reviewed is not in this repository" in why()


def test_the_command_names_the_round_and_narrows_its_diff(amber, task, tree, repo, sent_back):
    edit(repo, "line 2", "two")
    git(tree, "rebase", "main")
    edit(tree, "thirty", "30")
    git(tree, "mv", "old.py", "new.py")
    commit_all(tree)
    (tree / "draft.py").write_text("draft\n")
    amber.run(handoffs.submit, task, done="Digits")

    def changed(*flags):
        lines = waypost("review", task, *flags).stdout.splitlines()
        return [line for line in lines if line.startswith(("+", "-", "rename to")) and line[1] not in "+-"]

    shown = waypost("review", task).stdout
    assert all(map(shown.count, ("Round 2", "Use digits", f"`waypost review {task} --since-review`")))
    assert changed("--since-review") == ["-thirty", "+30", "rename to new.py", "+draft"]
    assert changed("--diff", "--file", "app.py") == ["-line 30", "+30"]
    assert changed("--file", "new.py") + changed("--file", "./draft.py") == ["rename to new.py", "+draft"]
    assert changed("--commit", git(tree, "rev-parse", "HEAD~").strip()) == ["-thirty", "+30"]
    assert "not among the files" in waypost("review", task, "--file", "app").stderr


def test_a_review_says_which_governing_records_the_agent_was_told(person, amber, task, tree, clock):
    def decide(who, choice, path="app.py"):
        clock.advance(seconds=1)
        who.run(knowledge.decide, choice, why="Because", paths=[path])

    decide(person, "Told")
    amber.heard(amber.run(briefing.prime).receipt)
    decide(person, "Untold")
    decide(person, "Elsewhere", "old.py")
    decide(amber, "Its own")
    edit(tree, "line 30", "thirty")
    amber.run(handoffs.submit, task, done="All")
    decide(person, "Afterwards")

    def heard():
        rules = person.run(supervision.changes, task).governing
        assert rules == person.run(diffs.governing, person.run(diffs.files, task))
        return {one.record.choice: one.heard for one in rules}

    assert heard() == {"Told": "yes", "Untold": "no", "Its own": "yes", "Afterwards": "later"}
    assert "Untold  (app.py)  the agent was not told" in waypost("review", task).stdout
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("waypost.db.call.this_machine", lambda: "another")
        assert heard()["Untold"] == "unknown"
