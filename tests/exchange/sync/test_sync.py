"""Sync with real git and a local bare remote, when all goes well."""

import json
import os
import shutil
import subprocess

import pytest

from tests.db.clones import foreign_line
from tests.support import WAYPOST, commit, git, waypost, waypost_json
from waypost.errors import BadInput, NotFound, Refused
from waypost.exchange.sync import segments
from waypost.operations import knowledge, links, redacting, settings, supervision, sync


def test_offline_work_of_two_clones_survives_once_and_the_checkout_is_untouched(team):
    one, other = team.join("one"), team.join("other")
    for member in one, other:
        first, second = member.create(f"{member.path.name} a"), member.create(f"{member.path.name} b\u2028c")
        member.run(links.add, second, first)
    (one.path / "staged").write_text("x")
    git(one.path, "add", "staged")
    untouched = {name: (one.path / ".git" / name).read_bytes() for name in ("HEAD", "index")}

    assert [(done.received, done.sent) for done in (one.sync(), other.sync(), one.sync(), other.sync())] == [
        (0, 3),
        (3, 3),
        (3, 0),
        (0, 0),
    ]
    assert one.state() == other.state() and len(one.titles()) == 4
    assert untouched == {name: (one.path / ".git" / name).read_bytes() for name in untouched}
    assert sorted(os.listdir(one.path)) == [".git", "staged"]
    assert git(one.path, "for-each-ref", "refs/waypost") == ""
    assert git(one.path, "rev-parse", "waypost") == git(team.remote, "rev-parse", "waypost")
    assert git(team.remote, "rev-list", "--count", "waypost") == "2"
    one.create("Later")
    assert (one.run(supervision.sync_status).remote, one.run(supervision.sync_status).unsent) == ("origin", 1)


@pytest.mark.parametrize("options", [(), ("--depth", "1"), ("--filter=blob:none",)], ids=str)
def test_init_in_a_fresh_clone_restores_everything(team, options):
    one = team.join("one")
    for title in "First", "Second":
        one.create(title)
        one.sync()
    path = team.clone("fresh", *options)
    (path / "src").mkdir()
    assert waypost_json("init", cwd=path / "src")["received"] == 2
    fresh = team.adopt(path)
    assert fresh.state() == one.state()
    fresh.create("Third")
    assert waypost("sync", cwd=path / "src").stdout == "Sent 1 event to origin.\n"
    assert one.sync().records == {"task": 1}


def test_with_no_remote_it_commits_locally_and_a_deleted_store_comes_back(team, repo):
    solo = team.adopt(repo)
    solo.create("Kept")
    assert (solo.sync().sent, solo.sync().sent) == (1, 0)
    solo.session.close()
    shutil.rmtree(solo.session.folder)
    assert "Received 1 event" in waypost("init", cwd=repo).stdout
    git(repo, "remote", "add", "home", team.remote)
    assert solo.sync().sent == 1
    other = team.join("other")
    other.sync()
    assert other.titles() == ["Kept"]


def test_a_copied_folder_is_a_clone_like_any_other(team):
    one = team.join("one")
    one.create("Sent")
    one.sync()
    one.create("Unsent")
    one.session.close()
    subprocess.run(["cp", "-r", one.path, team.root / "copy"], check=True)
    copy = team.adopt(team.root / "copy")
    one.create("From the original")
    copy.create("From the copy")
    assert [member.sync().sent for member in (one, copy, one)] == [2, 1, 0]
    assert one.state() == copy.state() and len(one.titles()) == 4


def test_six_racing_clones_all_get_through(team):
    members = [team.join(f"clone{number}") for number in range(6)]
    for member in members:
        member.create(member.path.name)
    racers = [
        subprocess.Popen([WAYPOST, "sync", "--json"], cwd=one.path, stdout=subprocess.PIPE) for one in members
    ]
    assert [json.loads(racer.communicate()[0]).get("sent") for racer in racers] == [1] * 6
    for member in members:
        member.sync()
    assert all(member.state() == members[0].state() for member in members)
    assert len(members[0].titles()) == 6


def test_events_of_a_newer_format_are_kept_and_passed_on_as_they_came(team):
    one = team.join("one")
    one.create("Old")
    one.sync()
    future = [
        foreign_line("task", "wp-future", {"title": "From the future"}, v=2, signature="abc"),
        foreign_line("sketch", "wp-sketch", {"strokes": [1, 2]}),
    ]
    with team.tampering() as path:
        for name, content in segments.pack(future):
            commit(path, {name: content.decode(), "index/of-a-later-version": "x"})
        (path / "README.md").write_text("Reworded")
    assert one.sync().received == 2 and "1 event came from a newer Waypost" in one.warnings
    git(team.remote, "branch", "-D", "waypost")
    one.sync()
    other = team.join("other")
    other.sync()
    assert set(future) < other.state()[0] and other.titles() == ["Old"]


def test_a_redaction_reaches_other_clones_and_their_files(team):
    one, other = team.join("one"), team.join("other")
    one.run(knowledge.remember, "The door code is zebrafish", key="door")
    one.sync()
    other.sync()
    assert "origin/waypost" in " ".join(one.run(redacting.redact, "door").not_cleaned)
    one.sync()
    other.sync()
    late = team.join("late")
    late.sync()
    for member in one, other, late:
        assert member.state() == one.state()
        # By another process: opening the files here would drop SQLite's locks.
        assert subprocess.run(["grep", "-r", "zebrafish", member.session.folder]).returncode == 1


def test_the_remote_is_remembered_and_never_guessed(team):
    one = team.join("one")
    one.create("Private")
    git(team.root, "init", "--bare", "private.git")
    git(one.path, "remote", "add", "private", team.root / "private.git")
    with pytest.raises(NotFound, match="It has origin, private"):
        one.sync("--upload-pack=x")
    one.sync("private")
    one.create("Also private")
    assert one.sync().remote == "private" and git(team.remote, "branch", "--list", "waypost") == ""

    other = team.join("other")
    git(other.path, "remote", "rename", "origin", "upstream")
    git(other.path, "remote", "add", "fork", "https://dev:hunter2@git.invalid/shop.git")
    with pytest.raises(BadInput, match="fork, upstream"):
        other.sync()
    assert other.run(sync.destination, "fork").address == "https://git.invalid/shop.git"


@pytest.mark.parametrize("where", ["remote", "local"])
def test_a_branch_that_is_not_ours_is_left_alone(team, where):
    path = team.clone("one")
    owner = team.remote if where == "remote" else path
    git(owner, "branch", "waypost", "main")
    assert waypost_json("init", cwd=path)["received"] == 0
    one = team.adopt(path)
    one.create("Task")
    with pytest.raises(Refused, match=r"not Waypost's.*sync_branch"):
        one.sync()
    one.run(settings.change, "sync_branch", "memory")
    assert one.sync().sent == 1
    assert git(owner, "rev-parse", "waypost") == git(owner, "rev-parse", "main")


def test_a_terminal_is_asked_before_the_first_push_only(team):
    one = team.join("one")

    def at_terminal(typed):
        one.create("Task")
        ours, theirs = os.openpty()
        os.write(ours, typed)
        code = subprocess.run(
            [WAYPOST, "sync"], cwd=one.path, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60
        ).returncode
        os.close(theirs)
        shown = os.read(ours, 4000).decode()
        os.close(ours)
        return code, str(team.remote) in shown, bool(git(team.remote, "branch", "--list", "waypost"))

    assert at_terminal(b"\n") == (3, True, False)
    assert at_terminal(b"y\n") == (0, True, True)
    assert at_terminal(b"") == (0, False, True)
