"""A clone that still runs the real release 0.1.0 syncs with today's, both ways, and nothing is lost."""

import json
import sqlite3
from contextlib import chdir, closing

from tests.promises import first_release, tour
from tests.promises.release import leaves, shown
from tests.support import commit, git
from waypost.db.events import BLANK
from waypost.db.tables import RECORD_TABLES
from waypost.session import Session


class Clone:
    """Call it with a command line. `run(folder, line)` is the release that it has installed."""

    def __init__(self, folder, run):
        self.folder, self.run = folder, run

    def __call__(self, line):
        return self.run(self.folder, line)

    def id(self, line):
        return self(line)["id"]

    def journal(self):
        with closing(sqlite3.connect(self.folder / ".git/waypost/waypost.db")) as database:
            return {id: json.loads(line) for id, line in database.execute("SELECT id, line FROM events")}

    def records(self):
        with Session.open(self.folder) as session:
            return dict(leaves(session.run(shown)))


def today(folder, line):
    with chdir(folder):
        return tour.Tour()(line)


def clone(folder, remote, run):
    git(folder.parent, "clone", remote, folder)
    made = Clone(folder, run)
    made("init")
    return made


def test_a_clone_on_the_first_release_loses_nothing_and_passes_everything_on(repo):
    """`new` and `far` run today's code. They share no remote, so everything passes through `old`."""
    variables = first_release.unpack(repo.with_name("release")) | {"WAYPOST_MACHINE": "old"}
    toured = dict(tour.take(repo))
    git(repo.parent, "clone", "--bare", "--single-branch", repo, "far.git")
    new, far = Clone(repo, today), clone(repo.with_name("far"), "far.git", today)
    new("sync")
    with first_release.running(variables) as first:
        old = clone(repo.with_name("old"), "remote.git", first)
        git(old.folder, "remote", "add", "far", "../far.git")

        def exchange():
            for one in (new, old, new, old):  # `new` may answer what it receives
                one("sync --remote origin")

        def pass_on():
            for one, remote in ((old, "far"), (far, "origin")):
                one(f"sync --remote {remote}")

        pass_on()
        assert {event["kind"] for event in old.journal().values()} == RECORD_TABLES.keys()
        assert new.journal() == old.journal() == far.journal()
        assert new.records() == far.records()
        assert _tasks(old) == _tasks(new)

        stories = [story(new, old, toured) for story in STORIES]
        for _ in range(2):  # each story acts, waits for an exchange, acts again, and waits for another
            for story in stories:
                next(story)
            exchange()
        for story in stories:
            assert next(story, "over") == "over"
        exchange()
        assert _tasks(old) == _tasks(new)
        assert old("doctor")["ok"]
        pass_on()

    old.run = today  # the upgrade
    assert old("sync --remote origin")["sent"] == 0
    assert new.journal().keys() == old.journal().keys() == far.journal().keys()
    assert old.records() == far.records()
    # 0.1.0 blanks the whole history of a redacted record, also the versions that today's would keep.
    redacted = {event["record"] for event in new.journal().values() if event["action"] == "redact"}
    spared = tuple(f"/task {record}/history/" for record in redacted)
    ours, theirs = new.records(), old.records()
    differing = {path for path in ours | theirs if ours.get(path) != theirs.get(path)}
    assert {path for path in differing if not (path.startswith(spared) and theirs[path] == BLANK)} == set()
    for one in (new, old, far):
        assert one("doctor")["ok"]
        assert "Swordfish" not in json.dumps(one.journal())


def _tasks(clone):
    keys = ("title", "status", "priority", "labels", "description")
    return {task["id"]: [task.get(key) for key in keys] for task in clone("list --all --limit 100")["items"]}


def concurrent_edits(new, old, toured):
    task = new.id("create 'Cache the prices' -l cache")
    yield
    new(f"update {task} --title 'Cache prices for a day' -p 0 --add-label new")
    old(f"update {task} --title 'Cache prices for an hour' -d 'From the old clone' --add-label old")
    yield
    for one in (new, old):
        found = one(f"show {task}")
        assert (found["priority"], found["description"]) == (0, "From the old clone")
        assert sorted(found["labels"]) == ["cache", "new", "old"]
        (conflict,) = (found for found in one("conflicts")["items"] if task in str(found))
        assert "for a day" in str(conflict) and "for an hour" in str(conflict)


def old_edits_of_records_with_new_fields(new, old, toured):
    merged = toured["merge"]["task"]
    assert toured["merge"]["commit"]
    before = new(f"show {merged}")
    old("remember 'Run make seeds' --key db")
    old(f"update {merged} --title 'Add the scopes'")
    yield
    yield
    assert (new("show db")["text"], new("show db")["when"]) == ("Run make seeds", "setting up CI")
    after = new(f"show {merged}")
    assert after["title"] == "Add the scopes"
    assert all(after[key] == before[key] for key in ("comments", "landing", "checkpoint", "verifications"))


def every_kind_from_the_old_clone(new, old, toured):
    task = old.id("create 'Send receipts' --acceptance Arrives")
    old(f"dep add {task} bd-1 -t related")
    old(f"claim {task} --as cedar")
    rule = old.id("invariant add 'Receipts are kept'")
    made = [
        old.id(line)
        for line in (
            f"note {task} 'By mail'",
            f"checkpoint {task} --done Template --next Sending --as cedar",
            f"verify {task} --as cedar -- true",
            "decide 'Use SMTP' --why Everywhere",
            "remember 'The relay is slow' --key relay",
            "doc add Receipts '# Receipts'",
            "ask 'Attach a PDF?' --as cedar",
            "tell cedar 'Keep it short'",
            f"invariant edit {rule} 'Receipts are kept for a year' --as cedar",
        )
    ]
    yield
    assert {event["kind"] for event in old.journal().values() if event["origin"] == "old"} == set(
        RECORD_TABLES
    )
    yield
    for record in (task, rule, *made):
        assert new(f"show {record}")["id"] == record
    assert new(f"show {task}")["claim"]["holder"] == "cedar"


def redactions(new, old, toured):
    ours = new.id("create 'Rotate the key' -d 'The password is Swordfish today'")
    edited = new.id("create 'Move the vault' -d 'The vault opens with Swordfish and nothing else'")
    theirs = new.id("remember 'Swordfish opens the door' --key door --when 'locked out'")
    yield
    new(f"update {ours} -d 'Ask for the password'")
    new(f"redact {ours} --keep-current")
    new(f"redact {edited}")
    old(f"update {edited} -d 'The vault opens with Swordfish and nothing more'")
    old(f"redact {theirs}")
    yield
    for one in (new, old):
        found = one(f"show {ours}")
        assert (found["title"], found["description"]) == ("Rotate the key", "Ask for the password")
    # 0.1.0 does not say whether an edit carries the old text on, so the person is asked.
    assert [item["id"] for item in new("inbox")["items"] if item["kind"] == "redaction"] == [edited]
    new(f"redact {edited}")


def unrelated_text_beside_a_redaction(new, old, toured):
    task = new.id("create 'Swordfish is the code'")
    yield
    new(f"redact {task}")
    old(f"update {task} -d 'Written meanwhile, about other things'")
    yield
    assert new(f"show {task}")["description"] == "Written meanwhile, about other things"


def undoing(new, old, toured):
    task = new.id("create 'Trim the logs'")
    yield
    for one, change in ((new, "-p 0"), (old, "--title 'Drop the logs'")):
        one(f"update {task} {change}")
        one("undo")
    yield
    for one in (new, old):
        assert (one(f"show {task}")["title"], one(f"show {task}")["priority"]) == ("Trim the logs", 2)


def undoing_an_import(new, old, toured):
    issues = ({**tour.BEADS_ISSUE, "id": id, "comments": []} for id in ("bd-gone", "bd-edited"))
    new.folder.with_name("more.jsonl").write_text("".join(json.dumps(issue) + "\n" for issue in issues))
    new("import ../more.jsonl")
    yield
    assert "bd-gone" in _tasks(old)
    new("import ../more.jsonl --undo")
    old("update bd-edited -d 'Worked on in the old clone'")
    yield
    assert "bd-gone" not in _tasks(old).keys() | _tasks(new).keys()
    for one in (new, old):
        assert one("show bd-edited")["description"] == "Worked on in the old clone"


def a_review_across_releases(new, old, toured):
    task = new.id("create 'Round the tax'")
    new(f"claim {task} --as dune")
    commit(new.folder, {"src/tax.py": "round\n"}, "Round the tax")
    new(f"submit {task} --done Rounded --as dune")
    comment = new.id(f"note {task} 'Half to even?' --at src/tax.py:1")
    yield
    assert "src/tax.py:1" in old(f"show {comment}")["text"]
    old(f"approve {task}")
    new(f"note {comment} Yes --resolve --as dune")
    yield
    found = new(f"show {task}")
    assert found["status"] == "closed"
    assert [(one["path"], one["line"], one["status"]) for one in found["comments"]] == [
        ("src/tax.py", 1, "resolved")
    ]


STORIES = (
    concurrent_edits,
    old_edits_of_records_with_new_fields,
    every_kind_from_the_old_clone,
    redactions,
    unrelated_text_beside_a_redaction,
    undoing,
    undoing_an_import,
    a_review_across_releases,
)
