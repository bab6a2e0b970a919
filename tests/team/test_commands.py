"""`waypost team`, run in this process against the real server."""

import io
import json
import shlex
import socket
from contextlib import chdir, redirect_stdout

import pytest

import waypost
from tests.promises import contract, surface, tour
from tests.support import repository
from tests.support import waypost as waypost_process
from tests.team.conftest import execute
from tests.team.fleet import until
from waypost.db import membership
from waypost.db.hub import connection
from waypost.team import link, replication
from waypost_tui.launch import root

PLAN = "# Policies\n## Step 1: Add the tables\n## Step 2: Switch over\n"


def text(line, cwd=".", code=0):
    with chdir(cwd), redirect_stdout(io.TextIOWrapper(io.BytesIO())) as output:
        exit_code = root.run(shlex.split(line))
    output.seek(0)
    said = output.read()
    assert exit_code == code, (line, said)
    return said


def run(line, cwd=".", code=0):
    return json.loads(text(f"--json {line}", cwd, code))


def refusal(line, cwd=".", code=1):
    message = run(line, cwd, code)["error"]["message"]
    assert "\n" not in message
    return message


def titles(cwd):
    return sorted(task["title"] for task in run("list --all", cwd)["items"])


@pytest.fixture
def no_relays(monkeypatch):
    """Only `create` and `join` move events then, which is quicker and leaves nothing to chance."""
    monkeypatch.setattr("waypost.team.starting._start", lambda *_: False)


@pytest.fixture
def clone(tmp_path):
    return repository(tmp_path / "clone")


def work_on_a_plan(cwd="."):
    """The first step is handed off, verified and closed. Returns the ids of the plan and its steps."""
    with waypost.Agent("amber", cwd, create=True) as amber, waypost.Agent("birch", cwd) as birch:
        plan = run_plan(cwd)
        first = plan[1]
        amber.claim(first)
        amber.note(first, "The index is slow")
        amber.handoff(first, done="The table", next="Add the index")
        birch.claim(first)
        birch.report(first, "pytest -q", exit_code=0)
        birch.decide("Keep tokens in SQL", why="It must be atomic", task=first)
        birch.close(first, reason="Done")
    return plan


def run_plan(cwd):
    with chdir(cwd):
        with open("plan.md", "w") as file:
            file.write(PLAN)
        made = run("plan create plan.md")
    return made["id"], *(step["id"] for step in made["steps"])


@pytest.mark.usefixtures("no_relays", "person")
class TestJoining:
    def test_a_clone_is_filled_and_a_store_is_merged(self, hub_url, clone, tmp_path):
        run("create Ours")
        made = run(f"team create {hub_url}")
        assert (made["project"], made["created"], made["sent"]) == ("shop", True, 1)
        run("init", clone)
        run("create Theirs", clone)
        joined = run(f"team join {hub_url}", clone)
        assert (joined["sent"], joined["received"]) == (1, 1)
        fresh = repository(tmp_path / "fresh")
        assert "received 2" in text(f"team join {hub_url}", fresh)
        assert titles(clone) == titles(fresh) == ["Ours", "Theirs"]

    def test_a_transfer_that_was_cut_resumes(self, hub_url, monkeypatch):
        for number in range(5):
            run(f"create Task{number}")
        monkeypatch.setattr(replication, "BATCH", 2)
        monkeypatch.setattr(replication, "_BATCHES_ALONE", 1)
        send = connection.Hub.send

        def send_and_get_cut(hub, lines):
            send(hub, lines)
            execute(hub_url, "SELECT pg_terminate_backend(%s, 5000)", hub.db.connection().info.backend_pid)

        with monkeypatch.context() as patch:
            patch.setattr(connection.Hub, "send", send_and_get_cut)
            assert "repeat this to resume" in refusal(f"team create {hub_url}")
        assert run(f"team create {hub_url}")["sent"] == 3

    def test_projects_are_never_mixed_by_a_slip(self, hub_url, clone):
        run("create Ours")
        run(f"team create {hub_url}")
        assert "team join" in refusal(f"team create {hub_url} --project shop", clone, 3)
        run(f"team create {hub_url}", clone)
        assert "team leave" in refusal(f"team join {hub_url} --project clone", code=3)
        assert "team leave" in refusal(f"team create {hub_url} --project third", code=3)
        assert connection.projects(hub_url) == ["clone", "shop"]
        run("team leave")
        assert "--project NAME" in refusal(f"team join {hub_url}", code=2)

    def test_a_store_follows_its_hub_to_a_new_url_and_leaves_with_all_it_has(self, hub_url, role, person):
        run("create Ours")
        run(f"team create {hub_url}")
        first = membership.read(str(person.folder))
        name, url = role("builder")
        run(f"team grant {name} writer")
        run(f"team join {url}")
        assert vars(membership.read(str(person.folder))) == vars(first) | {"url": url}
        run("create Unsent")
        assert run("team leave")["unsent"] == 1
        assert run("team status")["joined"] is False
        assert run(f"team join {hub_url}")["sent"] == 1

    def test_each_fault_is_one_line_and_leaves_no_store(self, hub_url, role, clone, monkeypatch):
        run(f"team create {hub_url}")
        name, url = role("builder", "right")
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            down = f"postgresql://127.0.0.1:{closed.getsockname()[1]}/db"
        assert "out of reach" in refusal(f"team join {down}", clone)
        assert "spelling" in refusal("team join postgresql://hub.invalid/db", clone)
        assert "not a PostgreSQL URL" in refusal("team join hub.invalid", clone, 2)
        said = refusal(f"team join {url.replace('@', ':hunter2@')}", clone, 2)
        assert "~/.pgpass" in said and url in said and "hunter2" not in said
        monkeypatch.setenv("PGPASSWORD", "wrong")
        assert "password" in refusal(f"team join {url}", clone)
        monkeypatch.setenv("PGPASSWORD", "right")
        assert "reader access" in refusal(f"team join {url}", clone, 3)
        assert "GRANT CREATE" in refusal(f"team create {url}", clone, 3)
        run(f"team grant {name} writer")
        assert "admin access" in refusal(f"team retention 5 --url {url}", clone, 3)
        assert "admin access" in refusal(f"team grant {name} admin --url {url}", clone, 3)
        execute(hub_url, "UPDATE waypost_shop.project SET version = version + 1")
        assert "Upgrade Waypost" in refusal(f"team join {url}", clone)
        assert not (clone / ".git/waypost").exists()

    def test_a_reader_keeps_its_writes_until_it_may_send_them(self, hub_url, role, clone):
        run("create Ours")
        run(f"team create {hub_url}")
        with connection.connect(hub_url) as hub:
            hub.send(['{"id": "odd"}'])
        name, url = role("builder")
        run(f"team grant {name} reader")
        run("init", clone)
        run("create Theirs", clone)
        joined = run(f"team join {url}", clone)
        malformed, reading = joined["warnings"]
        assert "not a Waypost event" in malformed and "writer access" in reading
        assert (joined["sent"], titles(clone)) == (0, ["Ours", "Theirs"])
        run(f"team grant {name} writer")
        assert run(f"team join {url}", clone)["sent"] == 1

    def test_an_agent_changes_neither_access_nor_retention(self, hub_url):
        run(f"team create {hub_url}")
        for line in ("team grant builder admin", "team retention 1"):
            assert "Only a person" in refusal(f"{line} --as amber", code=3)
        for period in ("0", "soon", "99999"):
            assert "off" in refusal(f"team retention {period}", code=2)
        assert run("team retention --as amber")["days"] is None


@pytest.mark.usefixtures("no_relays")
def test_runs_are_read_with_no_clone_and_no_whole_journal(hub_url, role, repo, clone, home, monkeypatch):
    plan, first, second = work_on_a_plan()
    moved = run(f"create Moved --parent {plan}")["id"]
    other = run("create 'Other work' -d 'Nothing to do with plans'")["id"]
    run(f"dep add {second} {other}")
    run(f"update {moved} --parent {other}")
    run(f"create Deep --parent {second}")
    run("create Unrelated")
    local = run(f"plan show {plan}")
    run(f"team create {hub_url}")
    run("init", clone)
    hidden = run_plan(clone)[0]
    run(f"team create {hub_url}", clone)
    name, url = role("builder")
    run(f"team grant {name} reader")

    downloaded, check = [], waypost.exchange.envelope.check
    monkeypatch.setattr(
        "waypost.exchange.envelope.check", lambda line: downloaded.append(line) or check(line)
    )
    listed = run(f"team runs --url {hub_url}", home)["items"]
    counts = [(one["project"], one["id"], one["closed_count"], one["step_count"]) for one in listed]
    assert counts == [("clone", hidden, 0, 2), ("shop", plan, 1, 3)]
    assert run(f"team runs --url {hub_url} -n 1", home)["total"] == 2
    assert "1 of 3 steps closed" in (said := text(f"team runs --url {url}", home)) and hidden not in said
    shown = run(f"team runs {plan} --url {url}", home)
    assert (shown["steps"], shown["timeline"]) == (local["steps"], local["timeline"])
    assert shown["agents"] == ["amber", "birch"]
    assert [(one["task"], one["next"]) for one in shown["handoffs"]] == [(first, "Add the index")]
    said = text(f"team runs {plan[3:]} --url {url}", home)
    assert "Next: Add the index" in said and "pytest -q" in said
    assert not [line for line in downloaded if "Unrelated" in line or "atomic" in line]
    assert "team runs" in refusal(f"team runs {hidden} --url {url}", home, 4)
    assert "--url URL" in refusal("team runs", home, 2)
    assert not (home / ".waypost").exists()


@pytest.mark.usefixtures("no_relays")
def test_after_retention_a_fresh_clone_has_the_same_frontier_and_knowledge(hub_url, repo, clone, tmp_path):
    finished, first, second = work_on_a_plan()
    run(f"close {second} {finished}")
    _, step_of_open_plan, _ = work_on_a_plan()
    reopened, recent, unfinished = (run(f"create {title}")["id"] for title in ("Reopened", "Recent", "Open"))
    for task in (reopened, recent, unfinished):
        run(f"note {task} Kept")
    run(f"close {reopened}")
    run(f"reopen {reopened}")
    run("remember 'Run make db first'")
    run("invariant add 'Never log a token'")
    run(f"doc add Contract 'One token' --task {first}")
    run(f"team create {hub_url}")
    assert run("team retention 30 --dry-run")["tasks"] == 0  # only the server's clock counts
    execute(hub_url, "UPDATE waypost_shop.events SET received = received - interval '31 days'")
    run(f"close {recent}")
    run(f"team join {hub_url}")

    def dropped():
        return execute(hub_url, "SELECT count(*) FROM waypost_shop.events WHERE line IS NULL")[0][0]

    def history(task, cwd):
        return text(f"history {task}", cwd)

    dry = run("team retention 30 --dry-run")
    assert [dry[name] for name in ("tasks", "notes", "checkpoints", "verifications")] == [1, 1, 1, 1]
    assert (dropped(), run("team retention")["days"]) == (0, None)
    before = history(first, repo)
    assert run("team retention 30") == dry | {"dry_run": False}
    assert dropped() == 3

    # A store that has forgotten what it sent offers everything again.
    run(f"export -o {tmp_path}/all.jsonl")
    again = repository(tmp_path / "again")
    run("init", again)
    run(f"import {tmp_path}/all.jsonl", again)
    for store in (again, repo, clone):
        run(f"team join {hub_url}", store)
    assert dropped() == 3
    assert history(first, repo) == before != history(first, clone)
    for task in (step_of_open_plan, reopened, recent, unfinished):
        assert history(task, clone) == history(task, repo)
    for line in ("ready", "list --all", "decisions", "invariants", "memories", "doc list"):
        assert run(line, clone) == run(line, repo) and run(line, repo)["total"]
    assert "dropped 2 events" in text(f"team runs {finished}")


@pytest.mark.usefixtures("no_relays_left")
class TestWithRelays:
    def test_doctor_and_restore(self, hub_url, person, tmp_path):
        run("create Before")
        run(f"team create {hub_url}")
        run(f"backup {tmp_path}/old.db")
        run("create After")
        (found,) = [one for one in run("doctor")["findings"] if one["subject"] == "team"]
        assert found["state"] == "ok" and "nothing unsent" in found["message"]
        assert run(f"restore {tmp_path}/old.db")["team"] == "shop"
        assert link.flush(str(person.folder), 60) == 0
        assert titles(".") == ["After", "Before"]
        execute(hub_url, "UPDATE waypost_shop.project SET version = version + 1")
        run("create Queued")
        (found,) = [one for one in run("doctor")["findings"] if one["subject"] == "team"]
        assert found["state"] == "todo" and "1 event unsent" in found["message"]
        assert "Upgrade Waypost" in text("team status")

    def test_an_admins_relay_applies_retention_and_keeps_redactions(self, hub_url, person):
        task = run("create Done")["id"]
        run(f"note {task} Plain")
        run(f"redact {run(f'note {task} Private')['id']}")
        run(f"close {task}")
        with connection.create(hub_url, "shop") as hub:
            replication.exchange(person._store, hub)
        assert run(f"team retention 30 --url {hub_url}")["notes"] == 0
        execute(hub_url, "UPDATE waypost_shop.events SET received = received - interval '31 days'")
        run(f"team join {hub_url}")
        kept = "SELECT is_redaction FROM waypost_shop.events WHERE kind = 'note' AND line IS NOT NULL"
        until(lambda: execute(hub_url, kept) == [(True,)])

    def test_python_joins(self, hub_url, person, clone):
        connection.create(hub_url, "shop").close()
        with waypost.Agent("amber", clone, create=True) as amber:
            assert amber.team_status().joined is False
            state = amber.join_team(hub_url)
        assert (state.connected, state.project, state.access) == (True, "shop", "admin")

    def test_nothing_that_was_promised_is_gone(self, hub_url, role, repo):
        now = set(
            filter(tour.needs_a_hub, surface.promises(tour.take_team(repo, hub_url, role("builder")[0])))
        )
        assert now == set(filter(tour.needs_a_hub, contract.read())), (
            "Run `make contract` if they are to stay."
        )


def test_without_the_extra_it_says_how_to_install_it(repo, tmp_path):
    (tmp_path / "psycopg.py").write_text("raise ImportError")
    done = waypost_process("team", "join", "postgresql://hub.invalid/db", env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1 and "waypost[team]" in done.stderr
