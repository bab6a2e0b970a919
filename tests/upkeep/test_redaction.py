import re
from contextlib import closing
from itertools import permutations

import pytest

from tests.db.clones import clone, foreign_line
from tests.support import Clock, waypost
from tests.upkeep.harm import ask, files_holding
from waypost.db import journal, redaction
from waypost.db.events import Event, imported
from waypost.db.store import Store
from waypost.errors import Outdated
from waypost.exchange import ingest
from waypost.operations import (
    claims,
    documents,
    handoffs,
    knowledge,
    queries,
    redacting,
    tasks,
    undo,
    verdicts,
)
from waypost.session import Session
from waypost.views import listing

WORD = "zanzibar"


@pytest.mark.parametrize(
    "command",
    [
        ("create", WORD, "--description", f"{WORD} " * 2000, "--label", WORD, "--acceptance", WORD),
        ("decide", WORD, "--why", WORD, "--rejected", f"{WORD}: {WORD}"),
        ("invariant", "add", WORD),
        ("remember", WORD, "--key", "door"),
        ("ask", WORD, "--as", "amber"),
        ("tell", "all", WORD),
    ],
    ids=lambda command: command[0],
)
def test_no_byte_of_the_text_is_left(cli, person, command):
    made = cli.json(*command)
    assert files_holding(person, WORD)
    cli.text("redact", made.get("id") or made["key"])
    assert files_holding(person, WORD) == []
    assert cli.json("doctor")["ok"]


def test_a_corrected_record_keeps_its_current_text(cli, person):
    task = cli.new(WORD, "--label", "billing")
    cli.text("update", task, "--title", "Round invoices")
    cli.text("redact", task, "--keep-current")
    assert files_holding(person, WORD) == []
    assert cli.ids("search", "invoices") == cli.ids("list", "--label", "billing") == [task]


def test_it_wins_in_any_arrival_order(cli, person, tmp_path):
    task = cli.new(WORD)
    cli.text("close", task, "--reason", WORD)
    earlier = [line for (line,) in ask(person, "SELECT line FROM events")]
    cli.text("redact", task)
    blanked = [line for (line,) in ask(person, "SELECT line FROM events")]
    for number, order in enumerate(permutations([*earlier, blanked[-1]])):
        with Session.create(environ={"WAYPOST_DIR": str(tmp_path / str(number))}) as other:
            for line in (*order, *earlier):
                other.run(ingest.take, [line])
            assert {line for (line,) in ask(other, "SELECT line FROM events")} == set(blanked)
            assert files_holding(other, WORD) == []


def test_it_reaches_other_clones_and_names_what_it_cannot_clean(team):
    ann, bob = team.join("ann"), team.join("bob")
    task = ann.create(WORD)
    ann.sync()
    bob.sync()
    bob.run(tasks.update, task, priority=0)
    assert "git history" in " ".join(ann.run(redacting.redact, task).not_cleaned)
    for member in (ann, bob, ann):
        member.sync()
    assert files_holding(ann.session, WORD) == files_holding(bob.session, WORD) == []
    assert ann.state() == bob.state()


def test_a_purge_that_a_reader_held_up_is_finished_by_doctor(cli, person, monkeypatch):
    monkeypatch.setattr(redaction, "_READER_PATIENCE_MS", 1)
    task = cli.new(WORD)
    with closing(Store(str(person.folder))) as reader, reader.reading():
        journal.last_seq(reader)
        assert "write-ahead log" in cli.text("redact", task)
    assert "Redacted text may" in cli("doctor").out
    cli.text("doctor", "--fix")
    assert files_holding(person, WORD) == []


def test_keeping_the_current_text_keeps_the_numbers_of_the_criteria(person):
    criteria = ["One", "Two", "Three"]
    task = person.run(tasks.create, "Round invoices", acceptance=criteria[:2]).id
    person.run(tasks.update, task, acceptance=criteria)
    person.run(redacting.redact, task, keep_current=True)
    assert [one.text for one in person.run(queries.task, task).acceptance] == criteria


def test_it_names_a_sync_branch_that_was_renamed(cli, person):
    cli.text("config", "set", "sync_branch", "memory")
    task = cli.new(WORD)
    cli.text("sync")
    assert "The git history of memory," in cli.text("redact", task)


def test_it_says_when_an_earlier_decision_stands_again(cli, person):
    old = cli.json("decide", "Use cookies", "--why", "Simple")["id"]
    new = cli.json("decide", WORD, "--why", "So", "--supersedes", old)["id"]
    assert person.ask(redacting.redact, new).warnings == (f"{old} stands again: Use cookies",)


def test_an_agent_cannot_redact_away_what_the_person_laid_down(cli, person):
    rule = cli.json("invariant", "add", "Money is in cents")["id"]
    refused = cli("redact", rule, "--as", "amber")
    assert refused.code == 3 and "Only a person" in refused.err
    assert cli.ids("invariants") == [rule]
    cli.text("redact", cli.json("invariant", "add", WORD, "--as", "amber")["id"], "--as", "amber")
    assert files_holding(person, WORD) == []


def test_drafts_go_too_whatever_the_id_of_their_document(person):
    versions = [
        imported("document", "notes/a.md", {"text": text}, at=at, actor="ann", source="x", task=None).encode()
        for at, text in enumerate(("One", "Two"), 1)
    ]
    person.run(ingest.take, versions)
    with pytest.raises(Outdated):
        person.run(documents.edit, "notes/a.md", text=WORD, revision=1)
    person.run(redacting.redact, "notes/a.md")
    assert list((person.folder / "drafts").iterdir()) == []


@pytest.fixture
def pair():
    """Two clones that share a task, the second with a clock that is a year behind."""
    with clone(Clock(1_800_000_000)) as ann, clone(Clock(1_768_000_000)) as bob:
        task = ann.run(tasks.create, "Deploy", description=f"The staging password is {WORD}").id
        pull(bob, ann)
        yield ann, bob, task


def pull(copy, other, *, as_old_version=False):
    lines = other.lines()
    if as_old_version:
        lines = [Event.decode(line)._replace(carries=None, after=None).encode() for line in lines]
    return copy.session().ask(ingest.take, lines).warnings


def inbox(copy):
    return [(item.kind, item.id) for item in copy.run(listing.page, "inbox").items]


def test_edits_that_carry_the_text_on_are_blanked_as_they_arrive(pair):
    ann, bob, task = pair
    ann.run(redacting.redact, task)
    for text in (f"The staging password is {WORD}.", f"The staging password was {WORD}."):
        bob.run(tasks.update, task, description=text)
    assert "blanked too" in pull(ann, bob)[0]
    assert WORD not in "".join(ann.lines()) and inbox(ann) == []


@pytest.mark.parametrize("is_old", [False, True])
def test_where_it_cannot_be_known_the_person_is_told_until_the_writer_has_compared(pair, is_old):
    ann, bob, task = pair
    ann.run(redacting.redact, task)
    bob.run(tasks.update, task, **{"description" if is_old else "title": f"The staging password: {WORD}"})
    assert task in pull(ann, bob, as_old_version=is_old)[0]
    assert inbox(ann) == [("redaction", task)]
    pull(bob, ann)
    pull(ann, bob)
    assert WORD not in "".join(ann.lines() + bob.lines()) and inbox(ann) == inbox(bob) == []


def test_a_doubt_that_was_cleared_stays_cleared(pair):
    ann, bob, task = pair
    ann.run(redacting.redact, task)
    bob.run(tasks.update, task, description="Ask ops for access to staging")
    pull(ann, bob)
    assert [item.id for item in ann.run(verdicts.clear, [task])] == [task]
    ann.rebuilt()
    assert inbox(ann) == []
    assert ann.run(queries.task, task).description == "Ask ops for access to staging"


def test_other_text_survives_whether_written_apart_or_afterwards(pair):
    ann, bob, task = pair
    ann.run(tasks.update, task, description=f"Password: {WORD}")
    ann.run(redacting.redact, task)
    ann.run(tasks.update, task, acceptance=["The staging password is in the vault"])
    bob.run(tasks.update, task, description="Roll out on Fridays")
    assert pull(bob, ann) == pull(ann, bob) == ()
    kept = ann.run(queries.task, task)
    assert kept.description == "Roll out on Fridays" and len(kept.acceptance) == 1
    assert inbox(ann) == [] and ann.tables() == bob.tables()


def test_an_edit_of_the_corrected_text_survives(pair):
    ann, bob, task = pair
    ann.run(tasks.update, task, description="The staging password is elsewhere")
    pull(bob, ann)
    ann.run(redacting.redact, task, keep_current=True)
    bob.run(tasks.update, task, description="The staging password is elsewhere now")
    assert pull(bob, ann) == pull(ann, bob) == ()
    assert "elsewhere now" in "".join(ann.lines()) and WORD not in "".join(bob.lines())


def test_a_rule_that_was_rewritten_apart_stands(pair):
    ann, bob, _ = pair
    rule = ann.run(knowledge.add_invariant, WORD).id
    pull(bob, ann)
    ann.run(redacting.redact, rule)
    bob.run(knowledge.edit_invariant, rule, "Money is in cents")
    pull(ann, bob)
    assert [one.text for one in ann.run(listing.page, "invariants").items] == ["Money is in cents"]


def test_a_source_that_repeats_the_text_does_not_bring_it_back(person):
    def bring(at, **more):
        fields = {"title": WORD, **more}
        person.run(
            ingest.take, [imported("task", "bd-1", fields, at=at, actor="a", source="x", task=None).encode()]
        )

    bring(5)
    person.run(redacting.redact, "bd-1")
    person.run(tasks.update, "bd-1", title="Round invoices")
    bring(1)
    bring(4_000_000_000_000, priority=0)
    task = person.run(queries.task, "bd-1")
    assert (task.title, task.priority, files_holding(person, WORD)) == ("Round invoices", 0, [])


def test_a_redaction_that_names_nothing_blanks_every_earlier_event(pair):
    ann, _, task = pair
    ann.receive(foreign_line("task", task, {"redacted": True}, clock=1_800_000_001_000_000))
    assert WORD not in "".join(ann.lines())


def test_it_names_each_copy_and_no_other_record(cli):
    def named(record):
        said = [line for line in cli.text("redact", record).splitlines() if "What repeats" in line]
        return set(re.findall(r"wp-\w+", "".join(said)))

    cli.new("Paint the door", "--label", "billing")
    cli.text("remember", "Ours", "--key", "door")
    proposal = cli.json("remember", WORD, "--key", "door", "--as", "amber")["id"]
    cli.text("approve", proposal)
    cli.text("invariant", "add", "--from", "door")
    assert named("door") == {proposal, *cli.ids("invariants")}

    question = cli.json("ask", "Which?", "--as", "amber")["id"]
    cli.text("answer", question, "madagascar", "--decide")
    assert named(question) == set(cli.ids("decisions"))

    task = cli.new("Ship", "--label", "billing")
    cli.text("claim", task, "--as", "amber")
    cli.text("submit", task, "--done", "Used timbuktu", "--as", "amber")
    [submission] = cli.ids("search", "timbuktu")
    cli.text("reject", task, "--reason", "No test")
    copies = set(cli.ids("search", "timbuktu")) - {submission}
    assert named(submission) == copies and len(copies) == 1
    assert named(task) == set()


def test_a_removed_note_can_be_redacted(cli, person):
    note = cli.json("note", cli.new("Ship"), WORD)["id"]
    cli.text("undo")
    cli.text("redact", note)
    assert files_holding(person, WORD) == []


def test_the_inbox_lists_a_doubtful_record_once(pair):
    ann, bob, _ = pair
    rule = ann.session("amber").run(knowledge.add_invariant, f"The staging password is {WORD}").id
    pull(bob, ann)
    ann.run(redacting.redact, rule)
    bob.session("amber").run(knowledge.edit_invariant, rule, "Ask ops about staging")
    pull(ann, bob)
    assert inbox(ann) == [("redaction", rule)]


def test_undo_passes_over_a_follow_up(pair):
    ann, bob, task = pair
    ann.session("amber").run(redacting.redact, task)
    bob.run(tasks.update, task, description=f"The staging password is {WORD}.")
    other = bob.run(tasks.create, "A slip").id
    pull(bob, ann)
    assert [change.record for change in bob.run(undo.undo).undone] == [other]


@pytest.mark.parametrize("odd", [7, "x", [[1]], {"a": 1, "import": {"title": []}}, {"title": [None]}])
def test_marks_of_any_shape_apply_without_failing(pair, odd):
    ann, _, task = pair
    marks = dict.fromkeys(("blanks", "carries", "after"), odd)
    for fields in ({"title": "Other"}, {"redacted": True}):
        ann.run(ingest.take, [foreign_line("task", task, fields, **marks)])
    assert ann.tables() == ann.rebuilt()


@pytest.mark.parametrize("with_claim", [True, False])
def test_a_checkpoint_that_kept_the_next_step_is_named(person, agent, with_claim):
    amber = agent("amber")
    if with_claim:
        amber.run(claims.claim, person.run(tasks.create, "Add VAT").id)
    first = amber.run(handoffs.checkpoint, done="Routes", next=WORD)
    second = amber.run(handoffs.checkpoint, done="Forms")
    assert second.id in person.run(redacting.redact, first.id).not_cleaned[0]
    assert "Done before" not in waypost("prime", "--as", "amber").stdout
