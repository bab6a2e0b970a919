"""Lists, filters and history."""

import pytest

from waypost.errors import BadInput
from waypost.operations import claims, handoffs, knowledge, lists, messages, status, tasks
from waypost.views import history, listing
from waypost.work.filters import TaskFilter


def titles(session, wanted):
    return [task.title for task in session.run(listing.page, "all", wanted).items]


def test_a_cut_list_gives_its_total_and_pages_without_gaps(person):
    def fill(call):
        with call.writing():
            return [tasks.create(call, f"Task {number}").id for number in range(233)]

    made = person.run(fill)
    pages = [person.run(listing.page, "ready", "", 50, offset) for offset in range(0, 300, 50)]
    assert {page.total for page in pages} == {233}
    assert [task.id for page in pages for task in page.items] == made
    assert person.run(lists.browse, "ready").position(made[200]) == 200
    assert person.run(lists.browse, "blocked").position(made[200]) is None


def test_invariants_come_before_memories_across_pages(person):
    older, newer = (person.run(knowledge.remember, key, key=key).id for key in ("aaa", "zzz"))
    order = [*(person.run(knowledge.add_invariant, rule).id for rule in "abc"), newer, older]
    for offset, record in enumerate(order):
        page = person.run(listing.page, "knowledge", "", 2, offset)
        assert ([item.id for item in page.items], page.total) == (order[offset : offset + 2], 5)
        assert person.run(lists.browse, "knowledge").position(record) == offset


def test_a_filter_is_text_and_never_syntax(person):
    awkward = ["don't", "a/b", "c++", '"', "NOT", "%", "_", "[/dim]", "\\", "?1"]
    for text in awkward:
        person.run(tasks.create, text)
    for text in awkward:
        assert text in titles(person, text)
        assert text == "NOT" or titles(person, text) == [text]  # three letters can be part of an id
        assert titles(person, f"label:{text}") == titles(person, f"by:{text}") == []


@pytest.mark.parametrize("field", ["words", "labels", "types", "statuses", "people"])
def test_a_filter_that_is_not_utf8_is_refused(person, field):
    cause = {"types": "is not a task type", "statuses": "is not a status"}.get(field, "UTF-8")
    with pytest.raises(BadInput, match=cause):
        titles(person, TaskFilter(**{field: ("caf\udce9",)}))


def test_filter_terms_narrow_together(person, agent):
    epic = person.run(tasks.create, "Accounts", type="epic").id
    bug = person.run(tasks.create, "Café login", type="bug", priority=0, labels=["Auth"], parent=epic).id
    person.run(tasks.create, "Logout", labels=["auth"])
    agent("claude-amber").run(claims.claim, bug)
    for wanted in ("CAFE", "label:auth p0", "type:bug", "status:in", "by:amber", TaskFilter(parent=epic)):
        assert titles(person, wanted) == ["Café login"]
    assert len(titles(person, "status:")) == 3


def test_history_tells_a_tasks_story_in_harmless_lines(person, agent):
    amber = agent("amber")
    task = person.run(tasks.create, "Login").id
    amber.run(claims.claim, task)
    amber.run(messages.note, task, "\x1b[2J{it}\nsecond line")
    amber.run(knowledge.decide, "Cookies", why="Simple", task=task)
    amber.run(handoffs.hand_off, task, done="Route", next="Tests", to="birch")
    person.run(status.close, [task], reason="Shipped")
    assert [f"{c.actor} {c.summary}" for c in reversed(person.run(history.history, task).items)] == [
        "dev created it",
        "amber claimed it on main",
        "amber noted: ␛[2J{it} second line",
        "amber decided: Cookies",
        "amber passed it on",
        "amber handed it off to birch, next: Tests",
        "dev closed it: Shipped",
    ]


def test_only_what_others_changed_is_marked(person, agent):
    cursor = person.run(history.changed_since, None).cursor
    person.run(tasks.create, "Mine")
    theirs = agent("amber").run(tasks.create, "Theirs").id
    assert person.run(history.changed_since, cursor).records == {theirs}
