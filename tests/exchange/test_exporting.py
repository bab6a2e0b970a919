"""Exports, and the imports that read them back."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.exchange.exports import bring, day, edge, export, issue, memory
from tests.support import WAYPOST, git, waypost, waypost_json
from waypost.briefing.prime import prime
from waypost.db.all_tables import DERIVED_TABLES
from waypost.db.events import Event, imported
from waypost.errors import BadInput, Refused, StoreError
from waypost.exchange import ingest, writers
from waypost.operations import (
    claims,
    documents,
    exports,
    handoffs,
    knowledge,
    messages,
    redacting,
    status,
    tasks,
)
from waypost.operations.imports import import_path
from waypost.session import Session

FORGERY = (
    "Fine\n# Forged\nForged\n===\n- 09:00:00Z | close x | next: y\u2028## Forged\n```\n<h1>x</h1>\x1b[2J"
)
NAMES = ["../x", "/tmp/x", "..", "Amber", "amber", "AMBER", "con", "a/b", "a\\b", "é" * 100, "a" * 100]


def out(session, format, path=None):
    return session.run(exports.export, format, path)


def sql(session, statement):
    return session.run(lambda call: call.store.sql(statement).fetchall())


def contents(session):
    tables = {t: sorted(sql(session, f"SELECT * FROM {t._meta.table_name}"), key=str) for t in DERIVED_TABLES}
    return tables, sql(session, "SELECT line FROM events ORDER BY seq")


def files(done):
    root = Path(done.path)
    return {str(path.relative_to(root)): path.read_text() for path in root.rglob("*") if path.is_file()}


def records(done):
    return [json.loads(line) for line in Path(done.path).read_text().split("\n") if line]


def foreign(record, kind, fields, **more):
    event = Event(
        5, f"e-{kind}-{record}", "b", 5, "far", "bo", "agent", kind, record, "add", None, fields, {}
    )
    return json.dumps(event._asdict() | more)


@pytest.fixture
def other(tmp_path, clock):
    (tmp_path / "other").mkdir()
    git(tmp_path / "other", "init")
    with Session.create(tmp_path / "other", clock=clock) as session:
        yield session


@pytest.fixture
def task(person, agent):
    """A claimed step of a plan, in a store with some of everything."""
    amber = agent("amber")
    plan = person.run(tasks.create, "Checkout", type="epic")
    task = person.run(tasks.create, "Round the tax", parent=plan.id, acceptance=["It rounds"])
    person.run(knowledge.add_invariant, "Money is whole cents")
    person.run(knowledge.remember, "Tests need no network", key="tests")
    amber.run(knowledge.decide, "Round half up", why="The ledger does")
    amber.run(claims.claim, task.id)
    amber.run(messages.note, task.id, "Café \u2028 ☕")
    amber.run(handoffs.checkpoint, task.id, done="Found it", next="Write the test")
    return task.id


def test_the_journal_comes_back_whole_with_what_this_version_does_not_know(person, other, task):
    later = [foreign("p1", "poem", {"verse": [1]}, mood="new"), foreign("t9", "task", {"title": "T"}, v=2)]
    assert [r.code for r in person.run(import_path, export(*later)).remarks] == ["later_version"]
    bring(person, issue("bd-1", labels=["a"]))
    bring(person, issue("bd-1", updated=2))
    person.run(redacting.redact, "tests")
    path = out(person, "waypost").path
    assert set(later) < set(Path(path).read_text().split("\n"))

    dry = other.run(import_path, path, dry_run=True)
    assert (dry.format, dry.tasks.new, contents(other)[1]) == ("waypost", 3, [])
    other.run(import_path, path)
    assert contents(other) == contents(person)
    assert other.run(import_path, path).tasks.new == 0
    assert contents(other) == contents(person)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_journal_saved_on_windows_reads_alike(person, other, task, encoding):
    path = Path(out(person, "waypost").path)
    path.write_bytes(("\n" + path.read_text()).replace("\n", "\r\n").encode(encoding))
    other.run(import_path, path)
    assert contents(other) == contents(person)


def test_a_journal_cut_short_is_refused_whole(person, other, task):
    path = Path(out(person, "waypost").path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(BadInput, match=r"line \d+: this is not a Waypost event"):
        other.run(import_path, path)
    assert contents(other)[1] == []


def test_beads_records_go_back_as_they_came(person, other):
    comment = {"id": 7, "issue_id": "bd-2", "author": "al", "text": "Hm ", "created_at": day(2)}
    parent = edge("bd-1", "parent_child", issue_id="bd-2")
    source = [
        issue("bd-1", status="hooked", issue_type="story", priority=0, assignee="al", metadata={"a": [1]}),
        issue("bd-2", status="closed", issue_type="bug", priority=3, closed_at="2020-01-01T11:00:00.5+02:00")
        | {"design": "D", "notes": "N\n", "acceptance_criteria": "1. a\n2. b", "comments": [comment]}
        | {"dependencies": [parent, edge("bd-9", "tracks", issue_id="bd-2", thread_id="t")]},
        memory("key", "Text") | {"mood": "new"},
    ]
    bring(person, *source)
    done = out(person, "beads")
    assert [{k: v for k, v in one.items() if not k.endswith("_count")} for one in records(done)] == source
    other.run(import_path, done.path)
    assert contents(other) == contents(person)


def test_a_change_made_here_replaces_what_beads_had_said(person):
    bring(person, issue("bd-1", status="closed", closed_at=day(1), close_reason="Old", owner="al"))
    person.run(status.reopen, "bd-1")
    (one,) = records(out(person, "beads"))
    assert (one["status"], one["owner"], one["created_at"]) == ("open", "al", day(1))
    assert one["updated_at"] > day(1)
    assert not {"closed_at", "close_reason"} & set(one)


def test_work_made_here_survives_beads(person, other, task):
    other.run(import_path, out(person, "beads").path)
    for query in (
        "SELECT id, title, type, status, holder, since, parent, acceptance, author FROM tasks ORDER BY id",
        "SELECT task, author, text FROM notes",
        "SELECT id, text FROM memories",
    ):
        assert sql(other, query) == sql(person, query) != []


def test_markdown_changes_only_where_the_store_did(person, task, clock):
    written = files(out(person, "markdown"))
    assert "claimed by amber\n  - Next: Write the test" in written["state.md"]
    assert "## Round half up" in written["decisions.md"]
    assert any(f"- [ ] {task} Round the tax" in text for text in written.values())
    clock.advance(days=40)
    assert out(person, "markdown").written == ()
    person.run(knowledge.add_invariant, "No floats")
    assert out(person, "markdown").written == ("invariants.md",)


def test_only_our_own_files_are_removed_or_replaced(person):
    person.run(import_path, export(foreign("d1", "document", {"title": "Spec", "text": "# Spec"})))
    root = Path(out(person, "markdown").path)
    (root / "documents/copy.md").write_text((root / "documents/d1.md").read_text())
    person.run(import_path, export(foreign("d1", "document", {"withdrawn": True}, id="later", clock=9)))
    assert out(person, "markdown").removed == ("documents/d1.md",)
    assert os.listdir(root / "documents") == ["copy.md"]
    (root / "state.md").write_text("Mine")
    with pytest.raises(Refused, match="not written by an export"):
        out(person, "markdown")
    assert (root / "state.md").read_text() == "Mine"


@pytest.mark.parametrize("format", ["markdown", "three-file"])
def test_no_stored_name_leaves_the_folder_or_shares_a_file(person, format, tmp_path):
    lines = [foreign(name, "document", {"title": name, "text": "x"}, actor=name) for name in NAMES]
    person.run(import_path, export(*lines))
    done = out(person, format, str(tmp_path / "outer/inner"))
    assert os.listdir(tmp_path / "outer") == ["inner"]
    expected = 5 + len(NAMES) if format == "markdown" else 3 * len(NAMES)
    assert len({name.lower() for name in files(done)}) == done.files == expected


@pytest.mark.parametrize("link", ["documents", "state.md"])
def test_a_link_in_the_folder_is_not_followed(person, repo, tmp_path, link):
    person.run(documents.add, "Spec", text="x")
    (tmp_path / "elsewhere").mkdir()
    (repo / "out").mkdir()
    (repo / "out" / link).symlink_to(tmp_path / "elsewhere" / ("x" if "." in link else ""))
    with pytest.raises(Refused, match="symbolic link"):
        out(person, "markdown", "out")
    assert os.listdir(tmp_path / "elsewhere") == []


def test_stored_text_forges_no_heading_and_no_log_line(person, agent):
    amber = agent("amber")
    amber.run(knowledge.decide, "<h1>x</h1>", why=FORGERY)
    amber.run(knowledge.remember, FORGERY, key="# key")
    amber.run(knowledge.add_invariant, FORGERY)
    amber.run(handoffs.checkpoint, done=FORGERY, next=FORGERY)
    written = files(out(person, "markdown")) | files(out(person, "three-file"))
    for name, text in written.items():
        assert "\x1b" not in text
        if name.endswith(".md"):
            html = MarkdownIt().render(text)
            assert (html.count("<h1>"), html.count("Forged</h")) == (1, 0), name
    logged = [line for name, text in written.items() if "/log-" in name for line in text.splitlines()[4:]]
    assert [line.count(" | ") for line in logged] == [3] * 4


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def pieces():
        yield "half"
        raise KeyboardInterrupt

    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        writers.replace(tmp_path / "file", pieces())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "old")]


def test_a_place_that_will_not_do_is_named(person, repo):
    (repo / "file").write_text("")
    with pytest.raises(BadInput, match="inside the store"):
        out(person, "waypost", str(person.folder / "x"))
    with pytest.raises(BadInput, match="not a folder"):
        out(person, "markdown", "file")
    with pytest.raises(StoreError, match=r"Cannot write to .*file/x"):
        out(person, "beads", "file/x")


def test_an_agents_log_only_grows(person, agent, task):
    before = files(out(person, "three-file"))
    state = json.loads(before["amber/state.json"])
    assert (state["next"], state["tasks"][0]["id"]) == ("Write the test", task)
    log = max(name for name in before if "/log-" in name)
    assert before[log].endswith(f"Z | checkpoint {task} | result: Found it | next: Write the test\n")
    agent("amber").run(messages.note, task, "More")
    after = files(out(person, "three-file"))[log]
    assert after.startswith(before[log])
    assert after.count("\n") == before[log].count("\n") + 1


def test_exporting_is_not_hearing_or_working_even_in_the_agents_shell(person, agent, clock):
    clock.advance(minutes=-5)
    amber = agent("amber")
    amber.run(handoffs.checkpoint, next="Go on")
    person.run(messages.tell, "amber", "Mind the refunds")
    before = sql(person, "SELECT * FROM agents")
    done = waypost_json("export", "--format", "three-file", env={"WAYPOST_AGENT": "amber"})
    assert "Mind the refunds" in Path(done["path"], "amber/context-recovery.md").read_text()
    assert sql(person, "SELECT * FROM agents") == before
    assert "Mind the refunds" in amber.news().items[0].text


def resumed(session, name):
    with Session.open(session.cwd, name) as reader:
        return reader.run(prime).briefing.text


def test_our_three_files_let_the_agent_resume_elsewhere(person, other, task):
    path = out(person, "three-file").path
    summary = other.run(import_path, path)
    assert (summary.format, [r.code for r in summary.remarks]) == ("three-file", ["own_briefing"])
    assert "Write the test" in resumed(other, "amber")


def test_hand_written_files_come_in_once_and_follow_edits(person, repo):
    folder = repo / "notes/bo"
    folder.mkdir(parents=True)
    state = {"Current Task": "Refunds", "lastUpdated": "2020-01-02 09:00", "blockers": ["VAT", "keys"]}
    (folder / "state.json").write_bytes(json.dumps(state).encode("utf-16"))
    (folder / "log-2020-01-02.md").write_bytes(b"# Log\r\n- 09:00 ran tests, Next step: fix VAT\r\n")
    (folder / "context-recovery.md").write_text("Read billing/ first")
    assert person.run(import_path, "notes").documents.new == 2
    assert sql(person, 'SELECT author, "next", done, created_at FROM checkpoints') == [
        ("bo", "fix VAT", "Current Task: Refunds\nblockers: VAT; keys", 1577955600000)
    ]
    before = contents(person)
    os.utime(folder / "context-recovery.md", (2e9, 2e9))
    person.run(import_path, "notes/bo")
    assert contents(person) == before
    (folder / "state.json").write_text(json.dumps({"next_steps": ["Ship it"]}))
    os.utime(folder / "state.json", (2e9, 2e9))
    assert person.run(import_path, "notes").other.updated == 1
    assert "Ship it" in resumed(person, "bo")
    (folder / "state.json").write_text("{")
    with pytest.raises(BadInput, match=r"state\.json is not valid JSON"):
        person.run(import_path, "notes")


def test_a_dash_is_standard_output(person, task):
    assert waypost("export", "-o", "-").stdout == Path(out(person, "waypost").path).read_text()


def test_a_watch_follows_the_store_until_ctrl_c(person):
    command = [WAYPOST, "export", "--format", "markdown", "--watch", "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: (signal.signal(signal.SIGINT, signal.SIG_DFL), signal.alarm(60)),
    ) as watch:
        try:
            assert json.loads(watch.stdout.readline())["files"] == 5
            person.run(knowledge.add_invariant, "No floats")
            assert json.loads(watch.stdout.readline())["written"] == ["invariants.md"]
        finally:
            watch.send_signal(signal.SIGINT)
        assert (watch.wait(), watch.stderr.read()) == (0, "Watching for changes. Ctrl-C stops.\n")


def test_a_task_and_a_link_that_arrived_in_part_still_make_a_beads_export_that_reads(person, other):
    parts = (("task", "t-1", {"priority": 1}), ("link", "t-1 blocks t-2", {"source": "t-1"}))
    events = (imported(*part, at=1, actor="ann", source="x", task="t-1") for part in parts)
    person.run(ingest.take, [event.encode() for event in events])
    other.run(import_path, out(person, "beads").path)
    assert sql(other, "SELECT id, title, priority FROM tasks") == [("t-1", "(untitled)", 1)]


def test_a_file_time_in_the_future_hides_no_later_edit(person, repo):
    (repo / "notes/bo").mkdir(parents=True)
    (repo / "notes/bo/state.json").write_text(json.dumps({"next_steps": ["Ship it"]}))
    (briefing := repo / "notes/bo/context-recovery.md").write_text("Read billing/ first")
    os.utime(briefing, (4e9, 4e9))
    person.run(import_path, "notes")
    briefing.write_text("Read tax/ first")
    person.run(import_path, "notes")
    assert sql(person, "SELECT text FROM documents") == [("Read tax/ first",)]
