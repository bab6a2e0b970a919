"""Sorting, grouping, exclusions and saved views."""

import random
from itertools import groupby

import pytest

from waypost.errors import BadInput, NotFound
from waypost.operations import claims, knowledge, lists, messages, queries, status, supervision, tasks
from waypost.operations.lists import Order, View
from waypost.operations.queries import TaskFilter

STATUSES = ["in_progress", "review", "open", "blocked", "deferred", "closed"]
SORTED_BY = {
    "rank": lambda task: 0,
    "priority": lambda task: task.priority,
    "created": lambda task: -task.created_at.timestamp(),
    "updated": lambda task: -task.updated_at.timestamp(),
    "title": lambda task: task.title.lower(),
    "type": lambda task: task.type,
    "status": lambda task: STATUSES.index(task.status),
    "holder": lambda task: (not task.assignee, task.assignee or ""),
    "id": lambda task: task.id,
}
GROUPED_BY = {
    None: lambda task: 0,
    "parent": lambda task: task.parent,
    "label": lambda task: frozenset(task.labels),
    "type": lambda task: task.type,
    "status": lambda task: task.status,
    "holder": lambda task: task.assignee,
}


@pytest.fixture
def epics(person, agent, clock):
    chance, holders, made = random.Random(3), [agent("amber"), agent("birch")], []
    for number in range(26):
        clock.advance(seconds=1)
        fields = {"type": "epic"}
        if number > 1:
            fields = {
                "type": chance.choice(["task", "bug"]),
                "priority": chance.randrange(3),
                "labels": chance.sample(["api", "ui"], chance.randrange(3)),
                "parent": chance.choice([None, *made[:2]]),
            }
        made.append(person.run(tasks.create, chance.choice(["apple", "Berry", "cherry"]), **fields).id)
    for number, task in enumerate(chance.sample(made[2:], 6)):
        clock.advance(seconds=1)
        if number < 4:
            holders[number % 2].run(claims.claim, task)
        else:
            person.run(status.block, task, reason="later")
    return made[:2]


@pytest.mark.parametrize("group", [None, *lists.GROUPS])
def test_pages_and_positions_agree_with_sorting_it_all(person, epics, group):
    for name in ("all", "claims"):
        usual = person.run(queries.page, name).items
        for number, sort in enumerate(lists.SORTS):
            order = Order(sort=sort, reverse=bool((number + len(group or "")) % 2), group=group)
            asked = (name, "", order, person.run(lists.groups, name, "", order))
            paged = [one for at in range(0, 30, 7) for one in person.run(lists.page, *asked, 7, at)]
            expected = sorted(usual, key=SORTED_BY[sort])[:: -1 if order.reverse else 1]
            runs = [(key, [*run]) for key, run in groupby(paged, GROUPED_BY[group])]
            assert len(paged) == len(usual)
            for key, run in runs:
                assert run == [task for task in expected if GROUPED_BY[group](task) == key], order
            assert [one.count for one in asked[-1]] == [len(run) for _, run in runs if group]
            for place in (0, len(paged) // 2, len(paged) - 1):
                assert person.run(lists.position, *asked, paged[place].id) == place, order


def test_an_exclusion_leaves_exactly_what_its_term_does_not_find(person, epics):
    def found(query):
        wanted = TaskFilter.parse(query, is_finished=True)
        return {task.id for task in person.run(queries.page, "all", wanted).items}

    for term in ("type:bug", "label:ui", "berry", "p1", "by:amber", "status:blo", f"parent:{epics[0]}"):
        assert set() < found(term) < found("")
        assert found(f"-{term}") == found("") - found(term)
    assert found("-type:bug -label:ui") == found("") - found("type:bug") - found("label:ui")
    for wrong in ("-type:bgu", "-label:", "-status:all"):
        with pytest.raises(BadInput):
            found(wrong)
    with pytest.raises(NotFound):
        found("-parent:wp-nothing")
    assert [person.run(queries.count, "all", half) for half in ("-", "-label:", "parent:wp")] == [26, 26, 0]
    assert "No task has the id" in person.run(queries.filter_problem, "all", "parent:wp", is_empty=True)


def test_other_lists_search_and_activity_take_exclusions(person, agent):
    epic = person.run(tasks.create, "Plan", type="epic").id
    task = person.run(tasks.create, "Cookie fails under rm -rf and -Werror", type="bug", parent=epic).id
    amber = agent("amber")
    amber.run(knowledge.decide, "Cookie stays strict", why="Safer.")
    amber.run(messages.ask, "Which font?")

    def inbox(query):
        return [item.kind for item in person.run(queries.page, "inbox", query).items]

    def hits(query):
        return sorted(hit.kind for hit in person.run(queries.search, query).items)

    def activity(query):
        return person.run(supervision.activity, supervision.ActivityFilter.of(query)).total

    assert inbox("-font") == inbox("-type:question") == ["decision"]
    assert inbox("-cookie") == inbox("-type:decision") == ["question"]
    assert person.run(queries.count, "decisions", "-by:amber") == 0
    assert "does not apply" in person.run(queries.filter_problem, "decisions", "-label:x", is_empty=False)
    assert person.run(queries.search, "cookie -Werror").items[0].id == task
    assert person.run(queries.count, "all", TaskFilter.of("cookie -Werror")) == 1
    assert hits("rm -rf") == hits("-Werror") == hits(f"cookie parent:{epic}") == ["task"]
    assert hits("cookie -type:bug") == []
    for term in ("by:amber", "kind:decision", f"task:{task}", f"parent:{epic}", "cookie"):
        assert 0 < activity(term) == activity("") - activity(f"-{term}")


def test_a_view_is_replaced_by_name_and_deleted(person):
    view = View(name="Bugs", listing="all", filter="type:bug", order=Order(sort="title", group="label"))
    assert not person.run(lists.save_view, View(name="bugs", listing="ready"))
    assert person.run(lists.save_view, view)
    for wrong in ({"name": " "}, {"name": "x" * 41}, {"listing": "inbox"}, {"order": Order(sort="size")}):
        with pytest.raises(BadInput):
            person.run(lists.save_view, View(**vars(view) | wrong))
    assert person.run(lists.views) == (view,)
    person.run(lists.delete_view, "BUGS")
    with pytest.raises(NotFound):
        person.run(lists.delete_view, "Bugs")
