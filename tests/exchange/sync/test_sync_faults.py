"""Sync when git, the remote or the process fails. Each gives a clear message and loses nothing."""

import subprocess

import pytest

from tests.exchange.sync.team import hook
from tests.support import WAYPOST, commit, git, waypost
from waypost.errors import Refused, SyncFailed
from waypost.exchange.sync import segments
from waypost.operations import supervision


@pytest.fixture
def pair(team):
    one, other = team.join("one"), team.join("other")
    one.create("First")
    one.sync()
    other.sync()
    return one, other


def test_offline(team, pair):
    one, other = pair
    one.create("Made offline")
    fresh = team.clone("fresh")
    away = team.remote.rename(team.root / "away")
    done = waypost("sync", cwd=one.path)
    assert done.returncode == 1 and "Cannot reach origin" in done.stderr and "Nothing is lost" in done.stderr
    started = waypost("init", cwd=fresh).stdout
    assert "Received 1 event" in started and "origin did not answer" in started
    away.rename(team.remote)
    assert (one.sync().sent, other.sync().received) == (1, 1)


@pytest.mark.parametrize("name", ["pre-push", "pre-receive"])
def test_a_refused_push_is_shown_and_not_retried(team, pair, name):
    one, other = pair
    other.create("Incoming")
    other.sync()
    one.create("Outgoing")
    owner = one.path / ".git" if name == "pre-push" else team.remote
    refuser = hook(
        owner, name, f"echo try >> {team.root}/tries; echo 'Branch names need a ticket' >&2; exit 1"
    )
    with pytest.raises(SyncFailed, match=r"refused.*Branch names need a ticket"):
        one.sync()
    assert (team.root / "tries").read_text() == "try\n"
    assert "Incoming" in one.titles() and one.run(supervision.sync_status).unsent == 1
    refuser.unlink()
    assert one.sync().sent == 1


@pytest.mark.parametrize("how", ["deleted", "rolled back", "replaced"])
def test_a_rewritten_remote_branch_is_sent_what_it_lacks(team, pair, how):
    one, other = pair
    one.create("Second")
    one.sync()
    if how == "rolled back":
        git(team.remote, "branch", "-f", "waypost", "waypost~")
    else:
        git(team.remote, "branch", "-D", "waypost")
    if how == "replaced":
        other.create("Third")
        other.sync()
    assert one.sync().sent == (2 if how == "deleted" else 1) and "had lost events" in one.warnings
    fresh = team.join("fresh")
    for member in other, fresh:
        member.sync()
        assert member.state() == one.state() and "Second" in member.titles()


def test_a_damaged_segment_is_named_skipped_and_made_good(team, pair):
    one, _ = pair
    one.create("Second")
    one.sync()
    with team.tampering() as path:
        for name, content in segments.pack(["not json", "[" * 5000, '{"v": 1}']):
            commit(path, {name: content.decode()})
        (altered,) = (file for file in path.glob("j/*/*") if "Second" in file.read_text())
        altered.write_text(altered.read_text().replace("Second", "Sekond"))
    fresh = team.join("fresh")
    assert len(fresh.sync().damaged) == 2 and fresh.titles() == ["First"]
    assert altered.name in fresh.warnings and "line 1 is not an event" in fresh.warnings
    assert one.sync().sent == 1
    fresh.sync()
    assert fresh.state() == one.state()


@pytest.mark.parametrize(
    ("owner", "name"), [("clone", "reference-transaction"), ("clone", "pre-push"), ("remote", "post-receive")]
)
def test_a_kill_in_mid_sync(team, pair, owner, name):
    one, other = pair
    other.create("Incoming")
    other.sync()
    one.create("Outgoing")
    killer = hook(
        one.path / ".git" if owner == "clone" else team.remote,
        name,
        '[ "$1" = prepared ] && exit 0; kill -9 "$VICTIM"; exit 1',
    )
    killed = subprocess.run(["sh", "-c", f'export VICTIM=$$; exec "{WAYPOST}" sync'], cwd=one.path)
    assert killed.returncode == -9
    killer.unlink()
    assert one.sync().sent == (name != "post-receive")
    other.sync()
    assert one.state() == other.state() and one.titles() == ["First", "Incoming", "Outgoing"]


def test_a_sync_stopped_while_it_stores_events_resumes_and_sends_none_back(team, pair):
    one, other = pair
    for number in range(5):
        other.create(f"Task {number}")
    other.sync()

    def stop(_count):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        one.sync(progress=stop)
    assert one.sync().sent == 0 and one.state() == other.state()


def test_a_checked_out_branch_is_not_moved(team, pair):
    one, _ = pair
    git(one.path, "worktree", "add", team.root / "peek", "waypost")
    one.create("Second")
    with pytest.raises(Refused, match="checked out"):
        one.sync()
    assert git(team.root / "peek", "status", "--porcelain") == ""


def test_outside_git(home):
    waypost("init", cwd=home)
    done = waypost("sync", cwd=home)
    assert done.returncode == 3 and "git init" in done.stderr
