"""What two clones did at once reaches the Inbox with both sides, and a choice settles it everywhere."""

import pytest

from waypost.errors import BadInput, NotFound, Refused
from waypost.operations import claims, knowledge, links, status, tasks
from waypost.operations import conflicts as resolving
from waypost.session import Session
from waypost.views import conflicts, listing
from waypost.work import lookup


@pytest.fixture
def pair(team):
    return team.join("desk"), team.join("laptop")


def meet(one, other):
    for member in one, other, one:
        member.sync()
    assert one.state() == other.state()
    one.clock.advance(seconds=1)


def only_conflict(member):
    (item,) = (item for item in member.run(listing.page, "inbox").items if item.kind == "conflict")
    return member.run(conflicts.conflict, item.id)


def ready(member):
    return [task.title for task in member.run(listing.page, "ready").items]


def test_a_double_claim_tells_the_loser_and_can_be_given_back(pair, clock, monkeypatch):
    desk, laptop = pair
    task = desk.create("Rotate tokens")
    meet(desk, laptop)
    with Session.open(desk.path, "amber", clock) as amber, Session.open(laptop.path, "birch", clock) as birch:
        for session, machine in (amber, "desk"), (birch, "laptop"):
            monkeypatch.setenv("WAYPOST_MACHINE", machine)
            clock.advance(seconds=1)
            session.run(claims.claim, task)
        meet(desk, laptop)
        found = only_conflict(desk)
        assert found.type == "double claim"
        assert [(side.author, side.machine, side.in_force) for side in found.sides] == [
            ("birch", "laptop", True),
            ("amber", "desk", False),
        ]
        assert "birch" in " ".join(item.text for item in amber.news().items)
        with pytest.raises(Refused):
            amber.run(status.close, [task])
        with pytest.raises(Refused, match="Only a person"):
            amber.run(resolving.resolve, found.id, 2)
        with pytest.raises(BadInput, match="1 to 2"):
            desk.run(resolving.resolve, found.id, 3)

        birch.heard(birch.news().receipt)
        desk.run(resolving.resolve, found.id, 2)
        meet(desk, laptop)
        assert laptop.run(lookup.task, task).claim.holder == "amber"
        assert "amber" in " ".join(item.text for item in birch.news().items)
        with pytest.raises(NotFound):
            laptop.run(resolving.resolve, found.id, 1)


def test_two_texts_of_one_field(pair, clock):
    desk, laptop = pair
    for member, text in zip(pair, ("Port 5432", "Port 6543"), strict=True):
        clock.advance(seconds=1)
        member.run(knowledge.remember, text, key="db")
    meet(desk, laptop)
    found = only_conflict(laptop)
    assert [side.text for side in found.sides] == ["Port 6543", "Port 5432"]
    laptop.run(resolving.resolve, "db", 2)
    meet(desk, laptop)
    assert [one.text for one in desk.run(listing.page, "memories").items] == ["Port 5432"]
    assert desk.run(conflicts.conflicts).total == 0


def test_a_forked_decision(pair, clock):
    desk, laptop = pair
    old = desk.run(knowledge.decide, "Use sessions", why="Simple").id
    meet(desk, laptop)
    for member, choice in zip(pair, ("Use JWT", "Use PASETO"), strict=True):
        clock.advance(seconds=1)
        member.run(knowledge.decide, choice, why="Stateless", supersedes=old)
    meet(desk, laptop)
    desk.run(resolving.resolve, only_conflict(desk).id, 1)
    meet(desk, laptop)
    assert [one.choice for one in laptop.run(listing.page, "decisions").items] == ["Use JWT"]


def test_a_merged_loop_holds_its_members_and_is_one_item_however_many_children_they_have(pair):
    desk, laptop = pair
    first, second = desk.create("First"), desk.create("Second")
    for number in range(3):
        desk.create(f"Part {number}", parent=first)
    meet(desk, laptop)
    desk.run(links.add, first, second)
    laptop.run(links.add, second, first)
    meet(desk, laptop)
    assert ready(desk) == []
    found = only_conflict(laptop)
    cut = next(side for side in found.sides if side.text.startswith(f"Cut: {second}"))
    laptop.run(resolving.resolve, found.id, cut.number)
    meet(desk, laptop)
    assert ready(desk) == ["Second"] and desk.run(conflicts.conflicts).total == 0


def test_a_loop_through_a_closed_task_shows_when_that_is_reopened(pair):
    desk, laptop = pair
    first, second = desk.create("First"), desk.create("Second")
    meet(desk, laptop)
    desk.run(tasks.update, first, parent=second)
    desk.run(status.close, [first])
    laptop.run(tasks.update, second, parent=first)
    meet(desk, laptop)
    assert desk.run(conflicts.conflicts).total == 0
    desk.run(status.reopen, first)
    assert only_conflict(desk).type == "loop"


def test_each_side_of_a_loop_is_dated_by_its_link_and_not_by_its_task(pair):
    desk, laptop = pair
    first, second = desk.create("First"), desk.create("Second")
    meet(desk, laptop)
    desk.run(tasks.update, first, parent=second)
    laptop.run(tasks.update, second, parent=first)
    meet(desk, laptop)
    made = desk.run(lookup.task, second).created_at
    assert [side.at > made for side in only_conflict(desk).sides] == [True, True]


def test_a_loop_that_came_in_an_interrupted_sync_is_found_by_the_next(pair):
    desk, laptop = pair
    first, second = desk.create("First"), desk.create("Second")
    meet(desk, laptop)
    desk.run(links.add, first, second)
    laptop.run(links.add, second, first)
    desk.sync()

    def interrupt(_count):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        laptop.sync(progress=interrupt)
    assert ready(laptop) == []
    laptop.sync()
    assert only_conflict(laptop).type == "loop"
