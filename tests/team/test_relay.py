"""Real relays, started by the doors, against a real hub."""

import fcntl
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.support import git
from tests.team.fleet import PROJECT, WAYPOST, end_relay, fleet, until
from tests.team.test_replication import at_hub, fill, titles
from waypost.db import location, membership, schema
from waypost.db.hub import connection
from waypost.db.hub.errors import HubError
from waypost.db.membership import Membership
from waypost.errors import BadInput
from waypost.operations import claims, handoffs, messages, status, sync, tasks
from waypost.session import Session
from waypost.system import doorbell, installation
from waypost.team import link, relay, replication, starting


@pytest.fixture
def team(tmp_path, hub_url):
    with fleet(tmp_path, hub_url, relays=True) as made:
        yield made


@pytest.fixture
def threaded(tmp_path, hub_url, monkeypatch):
    """A fleet whose relays are threads, which start at once. They never poll, so wake-ups must work."""
    monkeypatch.setattr(relay, "_POLL", 600)
    monkeypatch.setattr(relay, "_BEAT", 600)
    threads = []

    def serve(machine, received=lambda: None, is_needed=lambda: False):
        os.makedirs(f"{machine.folder}/{location.RELAY}", exist_ok=True)
        one = relay.Relay(machine.store, membership.read(machine.folder), received, is_needed)
        assert one.take_office()
        threads.append(threading.Thread(target=one.run, daemon=True))
        threads[-1].start()
        return threads[-1]

    with fleet(tmp_path, hub_url, relays=False) as made:
        made.serve = serve
        yield made
    for thread in threads:
        thread.join(30)


def grant(url, name, access):
    with connection.connect(url, PROJECT) as hub:
        hub.grant(name, access)


def test_a_write_wakes_both_relays_and_whoever_waits_for_news(threaded):
    one, two, told = threaded.add("one"), threaded.add("two"), threading.Event()
    threaded.serve(one), threaded.serve(two, told.set)
    assert one.flush() == two.flush() == 0
    one.run(tasks.create, "Live")
    assert told.wait(30) and titles(two) == {"Live"}


def test_leases_are_renewed_during_a_long_transfer(threaded, monkeypatch):
    one, two, beats = threaded.add("one"), threaded.add("two"), []
    fill(one, 30)
    one.exchange()
    monkeypatch.setattr(replication, "BATCH", 10)
    monkeypatch.setattr(relay, "_BEAT", 0.001)
    monkeypatch.setattr(relay.arbitration, "beat", lambda *_: beats.append(len(two.lines())))
    threaded.serve(two)
    until(lambda: 30 in beats)
    assert {10, 20} & set(beats)


def test_a_readers_writes_stay_until_it_may_write_and_it_is_told(threaded, role):
    name, url = role("lead")
    grant(threaded.url, name, "reader")
    writer, reader = threaded.add("writer"), threaded.add("reader", url)
    threaded.serve(reader)
    task = reader.run(tasks.create, "Mine").id
    (warning,) = reader.ask(status.close, [task]).warnings
    assert "lacks 2 events" in warning and "writer access" in warning
    writer.run(tasks.create, "Theirs")
    writer.exchange()
    until(lambda: "Theirs" in titles(reader))
    assert reader.status().connected and "writer access" in reader.status().problem
    grant(threaded.url, name, "writer")
    assert reader.flush() == 0 and "Mine" in at_hub(threaded.url)
    assert reader.status().problem is None


@pytest.mark.parametrize("reason", ["idle", "left", "gone", "upgraded"])
def test_it_leaves(threaded, monkeypatch, reason):
    one = threaded.add("one")
    thread = threaded.serve(one)
    assert one.flush() == 0 and thread.is_alive()
    if reason == "idle":
        monkeypatch.setattr(relay, "IDLE", 0)
    elif reason == "left":
        membership.remove(one.folder)
    elif reason == "gone":
        os.remove(one.store.path)
    else:
        monkeypatch.setattr(installation, "_AT_START", (0, 0))
    location.ring_relay(one.folder)
    thread.join(30)
    assert not thread.is_alive() and not starting.is_running(one.folder)


def test_it_reports_a_store_that_a_newer_waypost_has_migrated(threaded):
    one = threaded.add("one")
    threaded.serve(one)
    assert one.flush() == 0
    one.store.sql("PRAGMA user_version = 99")
    location.ring_relay(one.folder)
    assert "newer Waypost" in until(lambda: one.status().problem)
    assert location.lacks_relay(one.folder)  # so the newer one starts its own


def test_it_stays_for_an_idle_agent_and_invites_a_newer_waypost_to_take_over(threaded, monkeypatch):
    monkeypatch.setattr(relay, "IDLE", 0)
    one = threaded.add("one")
    threaded.serve(one, is_needed=lambda: True)
    assert one.flush() == 0 and not location.lacks_relay(one.folder)
    location.ring_relay(one.folder, b"99.0.0\n")
    until(lambda: location.lacks_relay(one.folder))


def test_last_words_wait_for_the_hub_and_say_when_it_is_out_of_reach(threaded, server, monkeypatch):
    one = threaded.add("one")
    threaded.serve(one)
    task = one.run(tasks.create, "Ship").id
    monkeypatch.setattr(link, "_BRIEF_SECONDS", 60)
    one.run(claims.claim, task, by="amber")
    assert not one.ask(handoffs.hand_off, task, done="half of it", next="the rest", by="amber").warnings
    assert "half of it" in at_hub(threaded.url)
    assert one.run(sync.sync).hub == threaded.url
    one.run(claims.claim, task, by="amber")
    assert one.flush() == 0
    with pytest.importorskip("psycopg").connect(server.url(), autocommit=True) as admin:
        name = threaded.url.rpartition("/")[2].partition("?")[0]
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = %s", [name]
        )
        (warning,) = one.ask(handoffs.submit, task, done="all of it", by="amber").warnings
        assert "saved here, but the hub lacks 2 events" in warning and "waypost sync" in warning
        with pytest.raises(HubError, match="lacks 2 events"):
            one.run(sync.sync)
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    until(lambda: "all of it" in at_hub(threaded.url))


def test_sync_carries_events_between_the_hub_and_a_clone_that_has_only_git(threaded, person, repo, tmp_path):
    one, two = threaded.add("one"), threaded.add("two")
    git(tmp_path, "init", "--bare", "origin.git")
    git(one.home, "init")
    for clone in (repo, one.home):
        git(clone, "remote", "add", "origin", str(tmp_path / "origin.git"))
    git(repo, "push", "origin", "HEAD")
    person.run(tasks.create, "By git")
    person.run(sync.sync)
    two.run(tasks.create, "By the hub")
    two.exchange()
    threaded.serve(one)
    done = one.run(sync.sync)
    assert (done.received, done.sent, done.hub) == (1, 1, threaded.url)
    assert "By git" in at_hub(threaded.url) and person.run(sync.sync).received == 1


def test_a_relay_that_fails_at_once_is_started_ever_more_rarely(tmp_path, monkeypatch):
    folder, started = str(tmp_path / "store"), tmp_path / "started"
    schema.create(folder)
    membership.write(folder, Membership("postgresql://hub.invalid/shop", PROJECT, "store"))
    (python := tmp_path / "python").write_text(f"#!/bin/sh\necho >> '{started}'\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    now = starting.time.time()
    for passed in range(0, 600, 5):
        monkeypatch.setattr(starting.time, "time", lambda passed=passed: now + passed)
        if starting.ensure_relay(folder):
            os.utime(next(Path(folder).glob("relay/tried-*")), (now + passed,) * 2)
            until(lambda: not starting.is_starting(folder))
    assert 5 < len(started.read_text()) < 10


def test_a_hook_starts_one_that_holds_no_pipe_and_a_killed_or_stuck_one_is_replaced(team):
    one = team.add("one")
    ours, theirs = os.pipe()
    given = json.dumps({"cwd": str(one.home), "session_id": "s", "tool_name": "Bash"})
    subprocess.run([WAYPOST, "hook", "tool"], input=given, text=True, capture_output=True, pass_fds=[theirs])
    os.close(theirs)
    until(lambda: one.status().connected)
    with open(ours, "rb") as pipe:
        assert select.select([pipe], [], [], 0)[0] and not pipe.read()
    one.kill_relay()
    one.run(tasks.create, "After the kill")
    assert one.flush() == 0
    os.kill(stuck := one.status().pid, signal.SIGSTOP)
    try:
        with open(f"{one.folder}/{starting.LOCK}") as old_lock:
            os.utime(old_lock.fileno(), (0, 0))
            one.run(tasks.create, "While it is stuck")
            link.flush(one.folder, 0.01)
            assert one.flush() == 0 and one.status().pid != stuck
            os.kill(stuck, signal.SIGCONT)
            fcntl.flock(old_lock, fcntl.LOCK_EX)  # free once it has left
    except BaseException:
        os.kill(stuck, signal.SIGKILL)
        raise
    assert one.status().connected


def test_one_without_the_password_gives_way_to_a_caller_that_has_it(team, role):
    name, url = role("lead", "sesame")
    grant(team.url, name, "writer")
    one = team.add("one", url)
    one.run(tasks.create, "Waiting")
    until(lambda: "password" in (one.status().problem or ""))
    first = one.status().pid
    done = one.command("sync", PGPASSWORD="sesame")
    assert "have the same events" in done.stdout, done.stderr
    assert one.status().pid != first
    files = (path for path in Path(one.folder).rglob("*") if path.is_file())
    assert not any(b"sesame" in path.read_bytes() for path in files)


def test_one_that_cannot_reach_the_hub_gives_way_to_a_caller_that_can(team, server, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PGPORT", str(closed.getsockname()[1]))
        one = team.add("one", team.url.replace(f":{server.port}", ""))
        one.run(tasks.create, "Waiting")
        until(lambda: "out of reach" in (one.status().problem or ""))
        assert not starting.ensure_relay(one.folder, is_urgent=True)
        monkeypatch.setenv("PGPORT", str(server.port))
        one.run(tasks.create, "Any call will do")
        until(lambda: "Waiting" in at_hub(team.url))


def test_many_first_commands_in_a_container_join_once(team, tmp_path):
    one = team.add("one")
    fill(one, 3)
    one.exchange()
    connection.create(team.url, "other").close()
    (home := tmp_path / "container" / PROJECT).mkdir(parents=True)
    variables = os.environ | {location.TEAM_URL: team.url}
    try:
        commands = [
            subprocess.Popen([WAYPOST, "list"], cwd=home, env=variables, stdout=subprocess.PIPE, text=True)
            for _ in range(2)
        ]
        assert all("Task 2" in command.communicate()[0] for command in commands)
        assert membership.read(str(home / ".waypost")).project == PROJECT
    finally:
        end_relay(str(home / ".waypost"))


def test_a_start_hook_joins_and_a_remote_message_wakes_the_idle_agent(team, tmp_path):
    one = team.add("one")
    task = one.run(tasks.create, "Shared").id
    one.exchange()
    (home := tmp_path / "container").mkdir()
    folder = str(home / ".waypost")
    variables = os.environ | {
        location.TEAM_URL: team.url,
        "CLAUDE_PID": str(os.getpid()),
        "WAYPOST_MACHINE": "box",
    }

    def hook(stage):
        given = json.dumps({"cwd": str(home), "session_id": "s", "source": "startup"}).encode()
        command = [WAYPOST, "hook", stage, "--host", "claude", "--as", "amber"]
        return subprocess.run(command, input=given, env=variables, capture_output=True)

    try:
        # On a busy machine the hook's time may run out, and the next one goes on.
        until(lambda: hook("start") and location.is_joined(folder) and b"Shared" in hook("start").stdout)
        hook("stop")
        with doorbell.installed(folder, os.getpid()) as bell:
            one.run(messages.tell, "amber@box", f"Take {task}")
            assert select.select([bell], [], [], 60)[0]
    finally:
        end_relay(folder)


def test_the_variable_joins_no_store_with_records_and_guesses_no_project(threaded, tmp_path, monkeypatch):
    connection.create(threaded.url, "other").close()
    (home := tmp_path / "work").mkdir()
    with Session.create(home) as session:
        task = session.run(tasks.create, "Private").id
    monkeypatch.setenv(location.TEAM_URL, threaded.url)
    with Session.open(home) as session:
        assert "does not join unasked" in session.ask(status.close, [task]).warnings[0]
    shutil.rmtree(home / ".waypost")
    with pytest.raises(BadInput, match="Set WAYPOST_TEAM_PROJECT to one of its projects: other, shop"):
        Session.open(home)
    assert not os.listdir(home)
    monkeypatch.setenv(location.TEAM_PROJECT, "other")
    Session.open(home).close()
    assert membership.read(str(home / ".waypost")).project == "other"
