"""Warnings that stay on a record, the list of what needs tending, and merging."""

import pytest

from tests.support import commit, git, waypost, waypost_json
from waypost.errors import BadInput, Refused
from waypost.operations import knowledge, queries, redacting, status, tasks, tending, undo, verdicts

RULE, SAME = "Truncate text by runes, not bytes", "Truncate text by rune rather than by byte"


def decide(session, choice, **more):
    return session.run(knowledge.decide, choice, why="It was measured.", **more).id


def listed(session, filter=""):
    return [(one.kind, one.id, one.finding.other) for one in session.run(tending.listed, filter).items]


def inbox(session):
    return [(one.kind, one.id) for one in session.run(queries.page, "inbox").items]


def heard(session):
    delivery = session.news()
    session.heard(delivery.receipt)
    return [one.text for one in delivery.items]


def test_an_agents_warnings_reach_the_inbox_and_both_details_as_ids(person, agent):
    old = decide(person, "Keep carts in Postgres", rejected=["A signed cookie: too small"])
    person.run(knowledge.remember, RULE, key="runes")
    new = decide(agent("amber"), "Keep carts in a signed cookie")
    agent("amber").run(knowledge.remember, SAME, key="strings")
    assert inbox(person) == [("contrary", new), ("duplicate", "strings")]
    (later,), (earlier,) = (person.run(queries.show, one).findings for one in (new, old))
    assert (later.other_text, later.rejected) == ("Keep carts in Postgres", "A signed cookie: too small")
    assert (earlier.other, earlier.is_later, earlier.warned) == (new, False, True)
    assert "Postgres" not in str(person.run(queries.history, new).items[0].fields)
    printed = waypost("inbox").stdout
    assert RULE in printed
    assert SAME in printed


@pytest.mark.parametrize("ruling", ["approve", "dismiss", "forget own", "forget other", "redact", "reword"])
def test_a_warning_ends_and_the_survey_does_not_bring_it_back(person, agent, ruling):
    person.run(knowledge.remember, RULE, key="old")
    agent("amber").run(knowledge.remember, SAME, key="new")
    assert listed(person) == [("duplicate", "new", "old")]
    operation, *arguments = {
        "approve": (verdicts.approve, "new"),
        "dismiss": (tending.dismiss, ["old"]),
        "forget own": (knowledge.forget, "new"),
        "forget other": (knowledge.forget, "old"),
        "redact": (redacting.redact, "old"),
        "reword": (lambda call: knowledge.remember(call, "Wrap at 80 columns", key="new"),),
    }[ruling]
    person.run(operation, *arguments)
    assert (
        inbox(person),
        listed(person),
        person.run(queries.show, "new" if ruling != "forget own" else "old").findings,
    ) == ([], [], ())


def test_clearing_the_inbox_is_no_ruling(person, agent):
    old, new = decide(person, RULE), decide(agent("amber"), SAME)
    person.run(verdicts.clear)
    assert (inbox(person), listed(person)) == ([], [("duplicate", new, old)])
    with pytest.raises(Refused, match="Only a person"):
        agent("amber").run(tending.dismiss, [new])


@pytest.mark.parametrize(
    ("one", "other", "found"),
    [
        (RULE, SAME, ["duplicate"]),
        ("No emoji in terminal output", "Use emoji in terminal output", ["contrary"]),
        ("Requests time out after 30 seconds", "Requests time out after 60 seconds", ["contrary"]),
        ("Labels are compared case-insensitively", "Labels are compared case-sensitively", ["contrary"]),
        ("Labels are compared case-insensitively", "Labels are sorted alphabetically", []),
        ("!", "?", []),
    ],
)
def test_the_survey_finds_what_no_agent_was_warned_of(person, one, other, found):
    decide(person, one)
    assert listed(person) == []
    decide(person, other)
    assert [kind for kind, *_ in listed(person)] == found
    assert inbox(person) == []


def test_a_decision_that_stands_again_is_surveyed(person):
    old = decide(person, RULE)
    successor = decide(person, "Never cut anything short", supersedes=old)
    twin = decide(person, SAME)
    assert listed(person) == []
    person.run(verdicts.reject, successor)
    assert listed(person) == [("duplicate", twin, old)]


def test_an_orphan_is_old_and_awaited_by_no_work(person, repo, clock):
    commit(repo, {"src/cart.py": "", "src/old.py": "", ".gitignore": ".env"})
    (repo / ".env").touch()
    anchors = {
        "gone": ["src/old.py"],
        "half": ["src/old.py", "src/*.py"],
        "env": [".env"],
        "due": ["api/*.py"],
    }
    for key, paths in anchors.items():
        person.run(knowledge.remember, key, key=key, paths=paths)
    task = person.run(tasks.create, "Add the API", paths=["api/orders.py"]).id
    git(repo, "rm", "-q", "src/old.py")
    git(repo, "commit", "-m", "Remove it")
    assert listed(person) == []
    clock.advance(days=4)
    assert listed(person) == [("orphan", "gone", None)]
    person.run(status.close, [task], reason="Not needed")
    assert {key for _, key, _ in listed(person)} == {"gone", "due"}
    person.run(tending.dismiss, ["due"])

    (repo / ".git" / "index").write_text("damaged")
    reply = person.ask(tending.listed)
    assert [one.id for one in reply.value.items] == ["gone"]
    assert "last known" in reply.warnings[0]


def test_a_record_is_unused_only_after_time_and_sessions(person, agent, clock):
    person.run(knowledge.remember, "Deploys wait for a tag", key="unused")
    listener = agent("amber")
    listener.run(queries.count, "all")
    decide(person, RULE)
    assert heard(listener)
    clock.advance(days=15)
    person.run(knowledge.remember, "Refunds take a week", key="young")
    assert listed(person) == []
    for name in "abcde":
        agent(name).run(queries.count, "all")
    assert listed(person) == [("unused", "unused", None)]
    assert listed(person, "type:orphan") == listed(person, "refunds") == []


def test_a_merge_is_one_action_one_piece_of_news_and_one_undo(person, agent):
    kept = decide(person, RULE, paths=["a.py"], rejected=["Graphemes: slow"], when="cutting titles")
    first = decide(person, "Cut wherever the buffer ends")
    more = {"paths": ["a.py", "b.py"], "rejected": ["graphemes: big", "Columns: vary"], "when": "previews"}
    ended = decide(person, SAME, supersedes=first, **more)
    before, amber = person.run(knowledge.decision, kept), agent("amber")
    amber.run(queries.count, "all")
    heard(amber)

    merged = person.run(verdicts.reject, ended, duplicate_of=kept).record
    assert (merged.paths, merged.when) == (("a.py", "b.py"), "cutting titles; previews")
    assert [one.option for one in merged.rejected] == ["Graphemes", "Columns"]
    assert [one.id for one in person.run(queries.page, "decisions").items] == [kept]
    assert person.run(knowledge.decision, ended).reason == f"Merged into {kept}."
    (news,) = heard(amber)
    assert f"Kept: {RULE}" in news
    assert "In force again" not in news

    person.run(undo.undo)
    after = person.run(knowledge.decision, kept)
    assert (after.paths, after.rejected, after.when) == (before.paths, before.rejected, before.when)
    assert person.run(knowledge.decision, first).status == "superseded"
    assert listed(person) == [("duplicate", ended, kept)]
    assert len(heard(amber)) == 1


def test_a_kept_decision_does_not_reject_its_own_choice(person):
    old = decide(person, "Keep carts in Postgres", rejected=["A signed cookie: small", "Redis: a service"])
    new = decide(person, "Keep carts in a signed cookie")
    assert [one.option for one in person.run(tending.merge, old, new).record.rejected] == ["Redis"]


def test_a_merge_that_would_lose_or_overrule_is_refused(person, agent):
    amber = agent("amber")
    theirs, own = decide(person, RULE, rejected=["Graphemes"]), decide(amber, SAME, paths=["a.py"])
    rule = person.run(knowledge.add_invariant, "Text stays valid").id
    person.run(knowledge.remember, "Mind the runes", key="runes")
    for session, ended, kept, why in (
        (amber, theirs, own, "only a person"),
        (amber, own, theirs, "only a person"),
        (person, theirs, "runes", "rejected options"),
        (person, rule, theirs, "Keep the invariant"),
        (person, own, own, "into itself"),
    ):
        with pytest.raises((Refused, BadInput), match=why):
            session.run(tending.merge, ended, kept)
    assert person.run(tending.merge, own, rule).record.paths == ()
    with pytest.raises(Refused, match="no longer in force"):
        person.run(tending.merge, theirs, own)


def test_the_command_line_lists_dismisses_and_merges(person):
    for key, text in (("old", RULE), ("new", SAME)):
        person.run(knowledge.remember, text, key=key)
    assert waypost_json("stale", "--tend")["items"][0]["finding"]["other"] == "old"
    assert waypost("stale", "--dismiss", "new").returncode == 0
    assert waypost("stale", "--tend").stdout == "Nothing needs tending.\n"
    assert waypost("reject", "new", "--duplicate-of", "old").stdout == "Merged it into the memory old.\n"
