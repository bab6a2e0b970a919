"""Review comments: their places, drafts, delivery with a verdict, replies, and following the code."""

import pytest

from tests.support import commit, git, waypost, waypost_json, worktree
from waypost import Agent
from waypost.errors import BadInput, Refused, SecretFound
from waypost.operations import (
    briefing,
    claims,
    comments,
    diffs,
    handoffs,
    messages,
    queries,
    redacting,
    status,
    tasks,
    verdicts,
)
from waypost.operations.comments import Place
from waypost.operations.undo import undo
from waypost.views import news

CODE = "".join(f"line {number}\n" for number in range(1, 31))
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def tree(repo):
    commit(repo, {"old.py": "first\nsecond\n", "kept.py": "kept\n"})
    return worktree(repo, "passkeys")


@pytest.fixture
def amber(agent, tree):
    return agent("amber", tree)


@pytest.fixture
def task(person, amber, tree):
    task = amber.run(claims.claim, person.run(tasks.create, "Passkey login").id).id
    git(tree, "rm", "old.py")
    commit(tree, {"login.py": CODE})
    amber.run(handoffs.submit, task, done="All")
    return task


def told(session):
    return "\n".join(f"- {item.text}" for item in session.run(news.pending).items)


def places(session, task):
    return [(one.place, one.changed) for one in session.run(comments.in_diff, task)]


def test_drafts_are_told_to_nobody_until_they_go_back_with_their_code(person, amber, task):
    first = person.run(comments.draft, task, "Typo", Place("login.py", 3, 4))
    person.run(comments.edit_draft, first.id, "Rename this.\nIt misleads.")
    person.run(comments.delete_draft, person.run(comments.draft, task, "No", Place("login.py")).id)
    person.run(comments.draft, task, "Why did this go?", Place("old.py", 2, old_side=True))
    assert (told(amber), amber.run(comments.unresolved, task)) == ("", ())

    person.run(verdicts.reject, task)
    one, other = amber.run(comments.unresolved, task)
    items = (
        f"login.py:3-4 ({one.id}, by {one.author}): Rename this.\n    It misleads."
        "\n    > line 3\n    > line 4",
        f"old:old.py:2 ({other.id}, by {one.author}): Why did this go?\n    > second",
    )
    for text in (told(amber), amber.run(briefing.prime).briefing.text):
        assert [text.count(item.partition("\n")[0]) for item in items] == [1, 1]
        assert text.count("2 review comments are open") == 1
    assert all(item in told(amber) for item in items)


def test_one_undo_takes_the_verdict_back_and_returns_the_drafts(person, amber, task):
    before = [person.run(comments.draft, task, text, Place("login.py", 2)) for text in ("One", "Two")]
    person.run(verdicts.reject, task)
    person.run(undo)
    after = person.run(comments.unresolved, task)
    assert [(one.status, one.text, one.quote) for one in after] == [
        ("draft", x.text, "line 2") for x in before
    ]
    assert person.run(queries.task, task).status == "review"
    assert "note" not in told(amber)


def test_sending_back_needs_a_reason_or_a_comment(person, task):
    with pytest.raises(BadInput, match="reason is empty"):
        person.run(verdicts.reject, task)


@pytest.mark.parametrize("to", [None, "birch"])
def test_approving_or_reassigning_delivers_the_drafts_and_says_so(person, amber, birch, task, to):
    person.run(comments.draft, task, "A nit", Place("login.py", 2))
    reply = person.ask(verdicts.reject, task, to=to) if to else person.ask(verdicts.approve, task)
    assert any("1 draft comment went" in warning for warning in reply.warnings)
    assert [one.status for one in person.run(comments.unresolved, task)] == ["open"]
    assert "A nit" in (birch.run(briefing.prime).briefing.text if to else told(amber))


def test_reading_a_handoff_or_closing_the_task_delivers_the_drafts_too(person, amber, task):
    person.run(verdicts.reject, task, reason="More")
    handoff = amber.run(handoffs.hand_off, task, done="Half", next="The rest")
    for count, ending in enumerate(((verdicts.approve, handoff.id), (status.close, [task])), 1):
        person.run(comments.draft, task, "A nit", Place("login.py", 2))
        assert "Your 1 draft comment went with it." in person.ask(*ending).warnings
        assert [one.status for one in person.run(comments.unresolved, task)] == ["open"] * count


def test_a_second_round_takes_comments_on_both_sides_after_a_rebase(person, amber, task, tree, repo):
    person.run(messages.note, task, "Hm", at="login.py:20")
    person.run(verdicts.reject, task)
    commit(repo, {"other.py": "theirs\n"})
    git(tree, "rebase", "main")
    commit(tree, {"login.py": CODE.replace("line 3\n", "")})
    amber.run(handoffs.submit, task, done="Again")
    span = person.run(diffs.files, task, since_review=True).span
    assert (
        person.run(comments.draft, task, "Why?", Place("login.py", 3, old_side=True), span).quote == "line 3"
    )
    found = [(one.place, one.changed) for one in person.run(comments.in_diff, task, span)]
    assert found == [("login.py:19", False), ("old:login.py:3", False)]


def test_python_comments_and_resolves(task, repo):
    with Agent("birch", repo) as birch:
        one = birch.note(task, "Too long", at="login.py:7-8")
        assert (one.quote, birch.note(one.id, resolve=True).status) == ("line 7\nline 8", "resolved")


def test_an_agents_verdict_leaves_the_persons_drafts_alone(person, birch, task):
    person.run(comments.draft, task, "Mine", Place("login.py", 2))
    birch.run(verdicts.reject, task, reason="No tests")
    assert [one.status for one in person.run(comments.unresolved, task)] == ["draft"]


def test_many_comments_stay_within_the_budgets_and_say_where_the_rest_is(person, amber, task):
    span = person.run(diffs.files, task).span
    for number in range(40):
        person.run(comments.draft, task, f"Point {number} " * 60, Place("login.py", 1, 30), span)
    person.run(verdicts.reject, task)
    heard, briefed = told(amber), amber.run(briefing.prime).briefing
    assert len(heard.encode()) < 6_100 and "back: Deal with 40" in heard and "Point 0" in heard
    assert briefed.complete and briefed.bytes <= briefed.budget
    assert all(f"waypost review {task} --limit 0" in text for text in (heard, briefed.text))


def test_replies_resolve_and_reopen_and_submit_names_what_is_open(person, amber, birch, task):
    one, other = (birch.run(messages.note, task, "Check", at=f"login.py:{line}") for line in (5, 6))
    person.run(verdicts.reject, task)
    assert amber.run(messages.note, one.id, "Fixed", resolve=True).status == "resolved"
    assert amber.run(messages.note, other.id[:8], "It is meant").status == "open"
    (warning,) = amber.ask(handoffs.submit, task, done="Again").warnings
    assert f"1 review comment is still open: {other.id} (login.py: Check)." in warning
    reopened = person.run(messages.note, None, one.id, resolve=False)
    assert [(reply.text, reply.resolves) for reply in reopened.replies] == [("Fixed", True), ("", False)]
    assert f"Reopened the comment {one.id} (The comment, at login.py:5: Check)" in told(amber)
    with pytest.raises(Refused, match="already open"):
        person.run(messages.note, one.id, "", resolve=False)
    with pytest.raises(BadInput, match="Only a comment"):
        person.run(messages.note, task, "Done", resolve=True)


@pytest.mark.parametrize(
    ("at", "words"),
    [
        ("kept.py:1", "It changes login.py, old.py"),
        ("../outside.py", "does not change"),
        ("login.py:31", "has only 30 lines in this work"),
        ("old:login.py:1", "has no text before this work"),
        ("login.py:0", "count from 1"),
        ("login.py:9-3", "runs upwards"),
        (" ", "place is empty"),
    ],
)
def test_a_place_outside_the_work_is_refused_with_the_fix(person, task, at, words):
    with pytest.raises(BadInput, match=words):
        person.run(messages.note, task, "Hm", at=at)


def test_a_comment_follows_its_lines_or_says_that_they_changed(person, task, tree):
    for at in ("login.py:5-6", "login.py:10", "login.py:2", "login.py", "old.py:2"):
        person.run(messages.note, task, "Hm", at=at)
    person.run(verdicts.reject, task)
    git(tree, "mv", "login.py", "auth.py")
    edited = CODE.replace("line 10\n", "ten\n").replace("line 2\n", "")
    commit(tree, {"auth.py": f"a\nb\nc\n{edited}line 2\n"})
    assert places(person, task) == [
        *(("auth.py:7-8", False), ("auth.py:12", True), ("auth.py:33", False)),
        *(("auth.py", False), ("old:old.py:2", False)),
    ]
    git(tree, "rm", "auth.py")
    assert places(person, task)[0] == ("login.py:5-6", True)


def test_a_comment_on_uncommitted_lines_follows_them_too(person, task, tree):
    (tree / "new.py").write_text("one\ntwo\n")
    person.run(messages.note, task, "Hm", at="new.py:2")
    (tree / "new.py").write_text("zero\none\ntwo\n")
    assert places(person, task) == [("new.py:3", False)]
    assert any("new.py:3" in one.text for one in person.run(verdicts.concerns, [task]))


def test_the_quote_is_masked_bounded_and_redacted(person, task, tree):
    (tree / "login.py").write_text(f"token = '{TOKEN}'\n{'x' * 5_000}\n{CODE}")
    one = person.run(messages.note, task, "A secret", at="login.py:1-32")
    assert TOKEN not in one.quote and len(one.quote) < 400 and one.quote.endswith("line 10\n…")
    assert places(person, task) == [("login.py:1-32", False)]
    with pytest.raises(SecretFound):
        person.run(comments.draft, task, TOKEN, Place("login.py"))
    person.run(redacting.redact, one.id)
    (left,) = person.run(comments.in_diff, task)
    assert not any(word in repr(left) for word in ("token", "secret", "login.py"))


def test_the_command_line_comments_resolves_and_lists(person, task, tree):
    one = waypost_json("note", task, "Too long", "--at", "login.py:7", "--as", "birch")
    commit(tree, {"login.py": f"new\n{CODE}"})
    person.run(verdicts.reject, task)
    assert waypost("note", one["id"], "Split", "--resolve", "--as", "amber").stdout.startswith("Resolved")
    for command in ("show", "review"):
        text = waypost(command, task).stdout
        assert f"{one['id']}  login.py:8  (resolved" in text
        assert "> line 7\n    Too long\n    ↳ amber resolved it: Split" in text
